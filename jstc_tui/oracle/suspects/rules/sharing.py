"""Rules against state that is shared: with a copy, with the caller, with the next call, or with all code."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

from jstc_tui.cases.editing import inserted, leading_to, name_of, renamed, with_statement, with_value, without_argument
from jstc_tui.domain.case import Call, Case, Check, Let, ListOf, Lit, Record, Ref, Statement, Value, children, type_of
from jstc_tui.domain.code import Function, Index, is_field
from jstc_tui.oracle.suspects.expectations import shown
from jstc_tui.oracle.suspects.experiments import PRIMITIVES
from jstc_tui.oracle.suspects.finding import ALARM, HARD, Finding
from jstc_tui.oracle.suspects.rules import promises
from jstc_tui.oracle.suspects.rules.samples import (
    RESULT,
    Rule,
    Sample,
    Variation,
    ending_in,
    near,
    other_name,
    three_items,
    under_other_names,
    works,
)

_MOST_WRITERS, _MOST_READERS = 6, 5
_ORIGINAL, _COPY = "original", "copy"
_NESTED = Record((("name", Lit("Ada")), ("tags", ListOf((Lit("news"),)))))
_EMPTY: dict[str, Value] = {"array": ListOf(), "set": ListOf(), "object": Record(), "map": Record()}
_DIGITS = re.compile(r"\d+")


def _filled(sample: Sample) -> Iterator[Variation]:
    """With more in each list and record, and in another order."""
    for given in sample.inputs:
        if isinstance(given.value, ListOf):
            yield sample.having(given, ListOf(three_items(given.value, given.profile)))
            yield sample.having(given, ListOf(given.value.items[::-1]))
        elif isinstance(given.value, Record) and not given.profile.is_checked:
            key = f"{given.profile.name}Extra" if given.value.fields else "tags"
            yield sample.having(given, Record((*given.value.fields, (key, ListOf((Lit("news"),))))))


def _now(sample: Sample, case: Case) -> Value | None:
    """What its check would have to expect for it to hold."""
    (check,) = case.checks
    state = sample.experiments.state(case, {getattr(check.subject, "name", "")})
    return next((one.expected for one in state if (one.subject, one.op) == (check.subject, check.op)), None)


def _difference(sample: Sample, case: Case) -> str:
    (check,), last = case.checks, case.statements[-1]
    path = getattr(check.subject, "path", ())
    if name_of(last) == getattr(check.subject, "name", "") != RESULT and isinstance(read := children(last)[0], Ref):
        path = (*read.path, *path)
    what = "the length of " * (check.op == "length") + (".".join(map(str, path)) or "it")
    now, was = _now(sample, case), shown(check.expected)
    return f"{what} is {shown(now)}, not {was}" if now else f"{what} is no longer {was}"


def _copied(sample: Sample) -> Case | None:
    """With the two objects named."""
    case, position = sample.case, len(sample.before)
    source = sample.receiver if sample.function.kind == "method" else next(iter(sample.call.args), None)
    if isinstance(source, ListOf | Record):
        case = inserted(with_value(case, (position, 1), Ref(_ORIGINAL)), position, [Let(_ORIGINAL, source)])
    elif isinstance(source, Ref) and not source.path:
        case = renamed(case, {_ORIGINAL: "source", source.name: _ORIGINAL})
    else:
        return None
    return renamed(case, {_COPY: "earlierCopy", RESULT: _COPY})


def _methods(sample: Sample) -> list[Function]:
    """Those of the class that it copies."""
    function, index = sample.function, sample.experiments.index
    made = [one.id for one in index.functions if one.kind == "constructor" and one.name == function.returns]
    owners = {function.owner, function.id, *made} - {""}
    return [one for one in index.public if one.owner in owners and one.kind == "method" and not promises.copies(one)]


def _writings(sample: Sample, case: Case) -> Iterator[tuple[Statement, ...]]:
    """Ways to change the copy: its own methods, then an item added to each list that it must not share."""
    experiments, index = sample.experiments, sample.experiments.index
    writers = [one for one in _methods(sample) if promises.is_command(one) or any(f.writes for f in near(one, index))]
    for writer in writers[:_MOST_WRITERS]:
        for plain in filter(None, (ending_in(writer, one, index) for one in experiments.calls(writer)[:2])):
            *before, call = under_other_names(plain, "given").statements
            assert isinstance(call, Call)
            on_copy = Case((*before, replace(call, name="", callee=Ref(_COPY, (writer.member,)))))
            yield leading_to(on_copy, len(before)).statements
    is_deep = promises.copies_deeply(sample.function)
    for check in experiments.state(case, {_COPY}):
        if isinstance(check.subject, Ref) and check.op == "equals":
            for path, items in _lists(check.expected, check.subject.path):
                if is_deep or not path:
                    yield (Call("", Ref(_COPY, (*path, sample.trials.append)), items[:1] or (Lit("new"),)),)


def _lists(value: Value, path: tuple[str | int, ...]) -> Iterator[tuple[tuple[str | int, ...], tuple[Value, ...]]]:
    steps: list[str | int] = [key for key, _ in value.fields] if isinstance(value, Record) else []
    if isinstance(value, ListOf):
        yield path, value.items
        steps = [0] * bool(value.items)
    for step, child in zip(steps, children(value), strict=False):
        yield from _lists(child, (*path, step))


def _readings(sample: Sample, case: Case, holder: str, writing: Call) -> list[Call | Let]:
    """What shows the state of an object: methods that only read, and fields. What is looked up is what was stored."""
    key, methods = tuple(one for one in writing.positional[:1] if isinstance(one, Lit)), _methods(sample)
    readers = (one for one in methods if not (one.writes or promises.is_command(one)) and one.style == "sync")
    needs = ((one.member, sum(not param.optional for param in one.params)) for one in readers)
    calls = (
        Call(f"seen{name.title().strip('_')}", Ref(holder, (name,)), key[:count])
        for name, count in needs
        if count <= len(key)
    )
    fields = (name.partition(".")[2] for one in methods for name in one.writes if re.fullmatch(r"\w+\.[a-z]\w*", name))
    lets = (Let(f"held{name.title()}", Ref(holder, (name,))) for name in fields)
    found: list[Call | Let] = [*islice(calls, _MOST_READERS), *islice(dict.fromkeys(lets), _MOST_READERS)]
    outcomes = sample.experiments.runner.probe([Case((*case.statements, one)) for one in found]) if found else []
    return list({one.name: one for one, outcome in zip(found, outcomes, strict=True) if works(outcome)}.values())


def _changes(sample: Sample, before: Case, after: Case, names: set[str], readings: list[Call | Let]) -> Iterator[Case]:
    """The second case, with each check that holds only after the first."""
    first, second = (Case((*one.statements, *readings)) for one in (before, after))
    for check in sample.experiments.changes(first, second, {*names, *(one.name for one in readings)}):
        needed = (one for one in readings if one.name == getattr(check.subject, "name", ""))
        yield Case((*after.statements, *needed), (check,))


def _shares_with_copy(sample: Sample) -> Finding | None:
    copied = _copied(sample) if sample.works else None
    if copied is None:
        return None
    *making, copying = copied.statements
    for writing in dict.fromkeys(_writings(sample, copied)):
        # What two objects share may only come to be once the original holds something.
        filling = renamed(under_other_names(Case(writing), "first"), {_COPY: _ORIGINAL}).statements
        for case in (copied, Case((*making, *filling, copying))):
            readings = _readings(sample, case, _ORIGINAL, Case(writing).calls[-1])
            shows = next(_changes(sample, case, Case((*case.statements, *writing)), {_ORIGINAL}, readings), None)
            if shows and not _any_other_would(sample, shows, Case(tuple(making))):
                reason = f"A change to what {sample.function.name} gives also changes the original"
                strength = HARD if promises.copies_deeply(sample.function) else ALARM
                return Finding(f"{reason}: {_difference(sample, shows)}.", strength, shows)
    return None


def _any_other_would(sample: Sample, shows: Case, making: Case) -> bool:
    """Whether the same change to an object that is no copy does it too, through what the whole class shares."""
    other = renamed(under_other_names(making, "other"), {other_name(_ORIGINAL, "other"): _COPY})
    statements = (
        one for old in shows.statements for one in (other.statements if getattr(old, "name", "") == _COPY else (old,))
    )
    return bool(sample.experiments.runner.observe(Case(tuple(statements), shows.checks)).broken)


def _copy_inputs(sample: Sample) -> Iterator[Variation]:
    yield from _filled(sample)
    if sample.function.kind == "function" and sample.arguments and not sample.arguments[0].profile.is_checked:
        yield sample.having(sample.arguments[0], _NESTED)


def _changes_argument(sample: Sample) -> Finding | None:
    kept = promises.unchanged(sample.function)
    for given in sample.arguments if sample.works else ():
        value, name = given.value, given.profile.name if given.profile.name != RESULT else "argument"
        if given.profile.name not in kept or given.type in (*PRIMITIVES, "function", "path"):
            continue
        if isinstance(value, Ref):
            before, after, held = Case(sample.before), sample.case, value.name
        else:
            before, held = Case((*sample.before, Let(name, value))), name
            after = Case((*before.statements, with_value(sample.case, given.place, Ref(name)).statements[-1]))
        for shows in _changes(sample, before, after, {held}, []):
            reason = f"{sample.function.name} changes its argument {name}: {_difference(sample, shows)}."
            return Finding(reason, ALARM, shows)
    return None


def _defaulted(function: Function) -> dict[str, Value]:
    """An empty collection for each parameter that has one by default."""
    clues = ((param, clue) for param in function.params if param.optional for clue in param.clues if not clue.path)
    return {param.name: _EMPTY[clue.type] for param, clue in clues if clue.type in _EMPTY}


def _may_remember(function: Function, index: Index) -> bool:
    """Whether it has anywhere to keep something, and no business to."""
    called, owner = near(function, index), index.by_id.get(function.owner)
    is_stateful = any(not is_field(name) for one in called for name in one.writes)
    if function.style != "sync" or promises.caches(function):
        return False
    if _defaulted(function) and not (is_stateful or owner):
        return True
    if promises.remembers(function) or function.kind == "constructor":
        return False
    if owner:
        uses_module = is_stateful or any(not is_field(name) for one in called for name in one.reads)
        return bool(function.writes) and not (uses_module or promises.remembers(owner) or _defaulted(owner))
    if is_stateful:
        return promises.is_question(function) and bool(function.params)
    return bool(function.params) and not promises.is_command(function) and any(one.needs for one in called)


def _barest(sample: Sample) -> Case:
    """With every default in use, and empty options."""
    case = sample.case
    for given in sorted(sample.inputs, key=lambda one: one.place, reverse=True):
        call = case.statements[given.place[0]]
        assert isinstance(call, Call)
        if given.param and given.param.optional and (given.param.named or given.place[1] == len(call.positional)):
            case = with_statement(case, given.place[0], without_argument(call, given.place[1] - 1))
        elif isinstance(given.value, Record) and not given.profile.required:
            case = with_value(case, given.place, Record())
    return case


def _after(earlier: Case, later: Case) -> Case:
    return Case((*under_other_names(earlier, "first").statements, *later.statements))


def _is_default_to_blame(sample: Sample, bare: Case) -> bool:
    """Whether a call repeats once it brings its own collections."""
    call, empty = bare.calls[-1], _defaulted(sample.function)
    left_out = [param for param in sample.function.params[len(call.positional) :] if param.name not in call.keywords]
    positional = (empty[param.name] for param in left_out[:1] if param.name in empty and not param.named)
    named = {param.name: empty[param.name] for param in left_out if param.name in empty and param.named}
    own = with_statement(
        bare, len(bare.statements) - 1, call.passing((*call.positional, *positional), call.named | named)
    )
    return own != bare and not sample.experiments.changes(own, _after(own, own), {RESULT})


def _shares_default(sample: Sample) -> Finding | None:
    """For a constructor."""
    bare = _barest(sample)
    first, second = (
        renamed(bare, {RESULT: _COPY}),
        renamed(under_other_names(bare, "second"), {"secondResult": "second"}),
    )
    for writing in dict.fromkeys(_writings(sample, first)):
        readings = _readings(sample, second, "second", Case(writing).calls[-1])
        untouched = Case((*first.statements, *second.statements))
        for shows in _changes(
            sample, untouched, Case((*first.statements, *writing, *second.statements)), {"second"}, readings
        ):
            reason = f"A change to one {sample.function.name} shows in the next: {_difference(sample, shows)}."
            return Finding(reason, ALARM, renamed(shows, {_COPY: "first"}))
    return None


def _depends_on_earlier_call(sample: Sample) -> Finding | None:
    function, outcome = sample.function, sample.outcome
    is_worldly = {"clock", "random", "chance"} & set(outcome.uses) or any(not one.loading for one in outcome.contacts)
    is_own = not function.owner or (sample.making and sample.making.calls[-1:] and sample.making.calls[-1].new)
    if not (sample.works and is_own) or is_worldly or sample.case.fixtures("file", "double", "environment", "set-up"):
        return None
    if function.kind == "constructor":
        return _shares_default(sample)
    holder, bare = sample.receiver.name if function.owner and sample.receiver else "", _barest(sample)
    readings = _readings(sample, sample.case, holder, sample.call) if holder else []
    for earlier, later in dict.fromkeys(((bare, bare), (sample.case, bare), (sample.case, sample.case))):
        for shows in _changes(sample, later, _after(earlier, later), {RESULT, holder} - {""}, readings):
            old, new = (_DIGITS.sub("", repr(one)) for one in (shows.checks[0].expected, _now(sample, shows)))
            is_numbered = old == new and not promises.is_question(function)  # as ids are
            may_be_meant = is_numbered or promises.remembers(function) or (promises.is_command(function) and not holder)
            if not may_be_meant or _is_default_to_blame(sample, bare):
                after = "After an earlier call" + " on another object" * bool(holder)
                return Finding(
                    f"{after}, {function.name} has another outcome: {_difference(sample, shows)}.", ALARM, shows
                )
    return None


def _intrusions(sample: Sample) -> Iterator[Variation]:
    for given, value in product(sample.arguments, sample.trials.intrusions):
        if given.type == type_of(value):
            yield sample.having(given, value, "an intrusion")


def _pollutes(sample: Sample) -> Finding | None:
    members = sample.trials.shared_members
    if not (members and sample.edge and "globals" in sample.outcome.uses):
        return None
    shows = Case(sample.case.statements, (Check(members, "equals", ListOf(), "predicted"),))
    reason = f"A key in its input makes {sample.function.name} add a member to every object."
    return Finding(reason, ALARM, shows) if sample.experiments.runner.observe(shows).broken else None


def _leaks_variable(sample: Sample) -> Finding | None:
    for name in (use.removeprefix("global ") for use in sample.outcome.uses if use.startswith("global ")):
        assigned = re.compile(rf"(?<![\w.$'\"]){re.escape(name)}\s*(=(?!=)|in\b|of\b)")
        if sample.trials.variable and any(
            assigned.search(one.source) for one in near(sample.function, sample.experiments.index)
        ):
            check = Check(sample.trials.variable(name), "type", Lit("undefined"), "predicted")
            reason = f"{sample.function.name} assigns to {name} without declaring it, which makes it a global variable."
            return Finding(reason, ALARM, Case(sample.case.statements, (check,)))
    return None


def _alters_process(sample: Sample) -> Finding | None:
    function, outcome = sample.function, sample.outcome
    altered = [one.subject for one in outcome.contacts if one.act == "alters" and not one.loading]
    altered += ["a built-in type or the environment"] * ("globals" in outcome.uses and not sample.edge)
    if not (altered and promises.is_question(function)) or promises.says(function, r"\b(sets?|environ|temporar)"):
        return None
    return Finding(f"{function.name} only seems to work something out, but it alters {altered[0]}.", ALARM, sample.case)


def _changes_globals(sample: Sample) -> Finding | None:
    return _pollutes(sample) or _leaks_variable(sample) or _alters_process(sample)


COPY = Rule(
    "copy",
    "a copy is independent of its original",
    lambda function, _: promises.copies(function) and function.style == "sync",
    _copy_inputs,
    _shares_with_copy,
    spreads=True,
)
ARGUMENT = Rule(
    "argument",
    "an argument stays as it is where the name, the documentation or the type says so",
    lambda function, _: promises.unchanged(function),
    _filled,
    _changes_argument,
    spreads=True,
)
REPEAT = Rule(
    "repeat",
    "the same call gives the same result",
    _may_remember,
    lambda sample: (one for one in _filled(sample) if one.given and one.given.value == Record()),
    _depends_on_earlier_call,
    is_general=True,
)
GLOBAL = Rule("global", "nothing global changes", lambda *_: True, _intrusions, _changes_globals, is_general=True)
