"""Fills in the objects that a test builds by calls, and its stubs. replies.py does the same for doubles."""

from collections.abc import Mapping

from jstc_tui.cases.editing import inputs, with_statement, with_value
from jstc_tui.cases.replies import Replies
from jstc_tui.domain.case import Call, Case, Func, Lit, Ref, walk
from jstc_tui.domain.code import Function
from jstc_tui.domain.doubles import doubled, is_in_double
from jstc_tui.domain.text import words
from jstc_tui.oracle.aims import Works
from jstc_tui.oracle.worth import Worth

MOST_TRIED = 12
_ANSWER = "hello"
_SCALARS = {"string", "number"}


def with_shown_fields(case: Case, functions: Mapping[str, Function], worth: Worth, works: Works) -> Case:
    """With those that shrinking took, where the test would show them unset. `functions` are by their results' names."""
    unset = [
        (position, maker, param.name, profile)
        for position, call in enumerate(case.statements)
        if isinstance(call, Call) and (maker := functions.get(call.name)) and maker.generated
        for at, param in enumerate(maker.params)
        if param.named and param.name not in call.keywords
        if (profile := worth.contract.profiles.param(maker, at)).best_type in _SCALARS
    ]
    for position, maker, name, profile in unset[:MOST_TRIED]:
        call = case.statements[position]
        assert isinstance(call, Call)
        value = Replies(case).value(profile)
        named = call.named | {name: value}
        in_order = {param.name: named[param.name] for param in maker.params if param.name in named}
        fuller = with_statement(case, position, call.passing(call.positional, in_order))
        shown = (
            str(one.expected) for one in worth.appraised(fuller).effects if one not in worth.appraised(case).effects
        )
        if isinstance(value, Lit) and any(str(value.value) in text for text in shown) and works(fuller):
            case = fuller
    return case


def with_answers(case: Case, worth: Worth, works: Works) -> Case:
    """A stub that gives nothing gives a text, where the test can see it arrive. A predicate's would only be true."""
    for place in [place for place, value in inputs(case) if value == Func() and not is_in_double(case, place)][:3]:
        fuller = with_value(case, place, Func("returns", (Lit(_ANSWER),)))
        before, after = worth.appraised(case), worth.appraised(fuller)
        if str(after.says).count(_ANSWER) > str(before.says).count(_ANSWER) and works(fuller):
            case = fuller
    return case


def with_agreed_ids(case: Case, functions: Mapping[str, Function], worth: Worth, works: Works) -> Case:
    """An object that a double finds by its id has that id."""
    checked = worth.appraised(case).checked
    for double in (one for one in doubled(checked) if words(one.name)[-2:] == ("by", "id")):
        calls = (check.expected for check in checked.checks if check.subject == double.calls and check.op == "equals")
        asked = next((value for one in calls for value in walk(one) if isinstance(value, Lit)), None)
        found = [value for _, reply in double.replies for value in reply.values]
        for position, call in enumerate(case.statements):
            if asked and isinstance(call, Call) and Ref(call.name) in found and call.name in functions:
                names = [*(param.name for param in functions[call.name].params[: len(call.positional)]), *call.keywords]
                if "id" in names and works(agreed := with_value(case, (position, names.index("id") + 1), asked)):
                    case = agreed
    return case
