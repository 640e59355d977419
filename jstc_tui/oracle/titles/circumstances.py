"""Ways to say when a behaviour shows."""

import re
from collections.abc import Iterator, Sequence

from jstc_tui.cases.surroundings import LATER, NEVER_UNSET, mentions, variables_set
from jstc_tui.domain.case import Call, Case, Export, Fixture, ListOf, Lit, Record, Ref, Value
from jstc_tui.domain.outcome import Goal
from jstc_tui.oracle.titles.focal_call import FocalCall, label
from jstc_tui.oracle.titles.wording import LONGEST, SOMETHING, article, brief, describe, is_function, listing

_LONGEST_CONDITION = 44
_VAGUE = (SOMETHING, "a function", "an object")
_FLAG = re.compile(r"(!|not )?([\w$]+(?:\??\.[\w$]+)*)")


def circumstances(focal: FocalCall, gained: Sequence[Goal]) -> Iterator[str]:
    """The best first."""
    setting = _surroundings(focal)
    if setting:
        yield from (f"{text} {setting}" for text in _of_the_call(focal, gained) if not text.startswith("when "))
        yield setting
    yield from _of_the_call(focal, gained)


def _surroundings(focal: FocalCall) -> str:
    """The variables that the test gives a value or the function names, and the time that passes."""
    states = []
    for name, value in variables_set(focal.case).items():
        if value == Lit(None):
            states += [f"{name} is not set"] * mentions(focal.function, name)
        elif mentions(focal.function, name) or name not in NEVER_UNSET:
            states.append(f"{name} is {brief(value) or 'set'}")
    clocks = focal.case.fixtures("fix_clock")
    later = [LATER.get(str(getattr(clock.args[0], "value", "")), "") for clock in clocks]
    return " ".join(filter(None, (*later[1:][-1:], f"when {listing(states[:2])}" if states else "")))


def _of_the_call(focal: FocalCall, gained: Sequence[Goal]) -> Iterator[str]:
    given = [(focal.noun(at), focal.resolved(arg)) for at, arg in enumerate(focal.call.args)]
    given = [(name, value) for name, value in given if not is_function(value)]
    steps = [label(call) for call in focal.earlier if _is_step(focal, call)]
    after = f"after {listing(list(dict.fromkeys(steps)))}" if steps and all(steps) else ""
    inputs = _inputs(focal, given)
    exact = f"{'for' if len(inputs) == len(given) else 'given'} {listing(inputs)}" if inputs else ""
    match given:
        case [(name, Lit(int(number) | float(number)))] if number < 0:
            exact = f"when {name} is negative" if name else "for a negative number"
        case _ if focal.receiver and (definition := focal.own_class()):
            exact = f"for {describe(definition)}"
        case [] if not focal.call.args and focal.parameter(0):
            exact = "given no arguments"
        case [] if not after and (receiver := _receiver(focal)):
            exact = f"for {receiver}"
    plain = all(brief(value) or isinstance(value, Fixture) for _, value in given)
    conditions = [text for text, clear in _conditions(focal, gained) if clear]
    # A condition explains an error, but a result also depends on the inputs.
    yield from conditions[: 0 if exact and plain and len(given) < (2 if focal.fails else 4) else 1]
    if not plain and len(given) == 1 and (whole := brief(given[0][1], LONGEST)):
        yield f"for {whole} {after}".strip()
    yield from filter(None, (f"{exact} {after}".strip(), *conditions, exact))
    if len(inputs) > 1:
        yield from (f"given {text}" for text in reversed(inputs))
    yield from filter(None, [after])


def differences(focal: FocalCall, gained: Sequence[Goal], namesakes: Sequence[Case]) -> Iterator[str]:
    """What is so of this case, and of none that has the same title."""
    conditions = list(_conditions(focal, gained))
    yield from (text for text, clear in conditions if clear)
    theirs = {
        detail
        for case in namesakes
        for detail in _details(FocalCall(case, focal.function, focal.outcome, (), focal.syntax))
    }
    yield from (detail for detail in _details(focal) if detail not in theirs)
    yield from (text for text, _ in conditions)


def _is_step(focal: FocalCall, call: Call) -> bool:
    """Whether an earlier call is there for what it does, rather than to make an input."""
    if any(isinstance(arg, Ref) and arg.name == call.name for arg in map(focal.resolved, focal.call.args)):
        return False
    unused = all(not isinstance(v, Ref) or v.name != call.name for v in Case(focal.case.statements).values())
    return isinstance(call.callee, Ref) or call in focal.own or unused


def _details(focal: FocalCall) -> Iterator[str]:
    for position, arg in enumerate(map(focal.resolved, focal.call.args)):
        if not isinstance(arg, Record) and (text := brief(arg, 40) or describe(arg)) != SOMETHING:
            yield f"given {text} as {focal.noun(position)}" if focal.noun(position) else f"given {text}"
    yield from (f"after {_written(call, 40)}" for call in focal.earlier if label(call))
    for driver in focal.case.fixtures("driver"):
        if said := " ".join(str(arg.value) for arg in driver.args if isinstance(arg, Lit)):
            yield f"for {said!r}"
    records = (value for value in Case(focal.case.statements).values() if isinstance(value, Record))
    for key, value in (field for record in records for field in record.fields if field[0].isprintable()):
        yield f"with {key} {brief(value)}".strip()
    yield from (f"before {_written(call, 40)}" for call in focal.later if label(call))


def _inputs(focal: FocalCall, given: Sequence[tuple[str, Value]]) -> list[str]:
    texts = [_input(focal, value) for _, value in given]
    inputs = []
    for (name, value), text in zip(given, texts, strict=True):
        if text in _VAGUE:
            continue
        if name and (len(given) > 1 or focal.call.keywords) and text == brief(value):
            text = f"{name} {text}"
        elif name and texts.count(text) > 1:
            text = f"{text} as {name}"
        inputs.append(text)
    return inputs


def _input(focal: FocalCall, value: Value) -> str:
    match value:
        case Fixture("temp_path") if not focal.earlier:
            return "a missing path"
        case Ref(variable, (), awaited):
            for call in focal.earlier:
                if call.name == variable:
                    shown = isinstance(call.callee, Export) and label(call) and brief(ListOf(call.args), 20)
                    return _written(call, 20) if shown else article(focal.type_of(call, awaited))
    return focal.describe(value)


def _receiver(focal: FocalCall) -> str:
    """How it was made, if that took arguments that are short enough to show."""
    makers = (call for call in focal.earlier if call.name == focal.receiver and call.args and label(call))
    return next((_written(call, 30) for call in makers if brief(ListOf(call.args), 30)), "")


def _written(call: Call, longest: int) -> str:
    arguments = brief(ListOf(call.args), longest)
    return f"{label(call)}({arguments[1:-1]})" if arguments else label(call)


def _conditions(focal: FocalCall, gained: Sequence[Goal]) -> Iterator[tuple[str, bool]]:
    """Each branch that the call is the first to take, and whether a caller would understand its condition."""
    function = focal.function
    if function is None or len(focal.own) != 1:
        return
    parameters = {param.name for param in function.params if len(param.name) > 1}
    for goal in gained:
        inside = goal.file == function.file and function.line <= goal.line <= function.end_line
        if not (inside and goal.kind == "branch" and 0 < len(goal.text) <= _LONGEST_CONDITION):
            continue
        # Both arms of a loop's branch can be taken in one call, and then neither describes it.
        twin = any(o is not goal and (o.kind, o.line, o.text) == (goal.kind, goal.line, goal.text) for o in gained)
        if (
            twin
            or not goal.text.isprintable()
            or not (text := _condition(goal, focal.syntax.receiver.sub("", goal.text)))
        ):
            continue
        public = focal.syntax.receiver.search(goal.text) or parameters.intersection(
            re.findall(r"(?<![.\w])\w+", goal.text)
        )
        yield f"when {text}", bool(public) and goal.arm != "false" and not re.search(r"(?<!\w)[_#]\w", goal.text)


def _condition(goal: Goal, text: str) -> str:
    if goal.construct == "switch":
        return f"{text} is {goal.arm.removeprefix('case ')}" if goal.arm != "default" else ""
    if goal.construct not in ("if", "ternary"):
        return ""
    if (flag := _FLAG.fullmatch(text)) and not text.endswith(".length"):
        return f"{flag[2]} is {'set' if (goal.arm == 'true') != bool(flag[1]) else 'not set'}"
    return text if goal.arm == "true" else ""
