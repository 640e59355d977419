"""Ways to make a case smaller and truer to the contract, the largest first. Its literals are left to naturals.py."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace

from jstc_tui.cases import typical_values
from jstc_tui.cases.contract import Contract, Input
from jstc_tui.cases.editing import (
    PLAIN,
    as_use,
    inputs,
    is_safeguard,
    members_of,
    name_of,
    refitted,
    swapped,
    value_at,
    with_argument,
    with_statement,
    with_value,
    without,
)
from jstc_tui.cases.input_profiles import InputProfile, is_options
from jstc_tui.cases.replies import class_named, is_collaborator
from jstc_tui.domain.abilities import Syntax
from jstc_tui.domain.case import (
    Call,
    Case,
    Export,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Place,
    Raw,
    Record,
    Ref,
    Value,
    children,
    class_defined,
    fixture_of,
    transform,
    type_of,
    walk,
)
from jstc_tui.domain.code import ELEMENT, RESULT
from jstc_tui.domain.doubles import double_of, doubled, is_double, is_in_double
from jstc_tui.domain.entries import GROUPS
from jstc_tui.domain.literals import as_json, in_json
from jstc_tui.domain.machines import usual_values
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.text import words
from jstc_tui.oracle.replies import smaller_doubles, without_reply

_PLAIN = PLAIN | {"array": ListOf((Lit(1), Lit(2)))}
_STORED = ("val", "value", "data", "item")
_WRONG = (Lit(42), Lit("abc"))  # for a test of the code's own check of a type
_READABLE = re.compile(r"[\w.,:/=@#-]{0,14}|[A-Za-z]+,?( [A-Za-z]+){0,2}!?|(https?:)?[./]+[\w./?=&#-]{0,50}")


def reductions(case: Case, outcome: Outcome, contract: Contract, syntax: Syntax) -> Iterator[Case]:
    for position in reversed(range(len(case.statements))):
        if (smaller := without(case, position)).calls:
            yield smaller
    yield from _without_links(case, syntax)
    for given in contract.inputs(case, outcome):
        if isinstance(given.value, Record) and (lacking := given.profile.required - dict(given.value.fields).keys()):
            # The members that it has may be what reaches the goal.
            yield with_value(case, given.place, Record((*_members(given.profile, lacking), *given.value.fields)))
    for breach in contract.breaches(case, outcome):
        fitting = _fitting(breach.profile) if breach.profile else [None]
        wrong = _WRONG[getattr(breach.profile, "best_type", "") == "number"]
        yield from (with_argument(case, breach.place, value) for value in (*fitting, wrong))
    functions = contract.functions(case, outcome)
    for position, call in enumerate(case.statements):
        yield from _with_less_set_up(case, position)
        if isinstance(call, Call):
            params = functions[position].params if position in functions else ()
            are_setters = position in functions and functions[position].generated
            required = {param.name for param in params if not (param.optional or are_setters)}.difference(GROUPS)
            named = reversed(list(enumerate(call.keywords, len(call.positional) + 1)))
            yield from (with_argument(case, (position, at), None) for at, name in named if name not in required)
            needed = sum(not (param.optional or param.rest or param.named) for param in params)
            is_loose = position not in functions or not (functions[position].strict or functions[position].typed)
            stands_for_none = call.positional[-1:] == (Lit(False),)
            # What sets the scene is given something to store, although it may do without.
            is_set_up = call is not case.calls[-1] and not call.new and any(one.name in _STORED for one in params[1:2])
            if len(call.positional) > (min(needed, 1 + is_set_up - stands_for_none) if is_loose else needed):
                yield with_argument(case, (position, len(call.positional)), None)
            elif is_set_up and len(call.args) == 1 < needed:
                yield with_argument(case, (position, 2), PLAIN["string"])
            if not call.settle:
                yield with_statement(case, position, replace(call, settle=True))
    # Data stays filled unless the aim needs it empty, or else the test would show no work done.
    data = {one.place: one for one in contract.inputs(case, outcome) if _is_data(one) and not outcome.raised}
    has_doubles = any(map(is_double, case.values()))
    for given in contract.inputs(case, outcome):
        if _is_handle(given) and not (isinstance(given.value, Record | Ref | Export) or is_double(given.value)):
            yield with_value(case, given.place, Record())
        yield from _with_plainer_path(case, given)
        yield from _with_fitting_file(case, given.place, given.profile.name)
        if has_doubles and (usual := _by_its_name(given)):
            yield with_value(case, given.place, usual)
        if isinstance(given.value, Record) and is_collaborator(given.profile):
            yield with_value(case, given.place, double_of(given.value, class_named(given.profile)))
        elif isinstance(given.value, Record) and any(map(_is_link, children(given.value))):
            yield with_value(case, given.place, _as_double(given.value))
        if _could_be_plainer(given, contract):
            yield from (with_value(case, given.place, value) for value in _fitting(given.profile)[:2])
        elif given.place in data and len(given.place) == 2 and not children(given.value):
            yield from (with_value(case, given.place, value) for value in _filled(given))
    yield from smaller_doubles(case)
    for place, reply in (one for one in inputs(case) if is_in_double(case, one[0])):
        for at, (key, _) in enumerate(getattr(reply, "fields", ())):
            yield from _with_fitting_file(case, (*place, at), key)
    files = {file.args[0]: file for file in reversed(case.fixtures("temp_file"))}  # one name is one file
    others = (file for file in case.fixtures("temp_file") if file not in files.values())
    yield from (swapped(case, file, files[file.args[0]]) for file in others)
    for place, value in inputs(case):
        statement = case.statements[place[0]]
        owner = value_at(case, place[:-1]) if len(place) > 2 else statement
        is_fixed = isinstance(owner, Fixture) and place[-1] < owner.role.fixed and not isinstance(value, Record)
        if not (is_fixed or class_defined(statement) or is_in_double(case, place)):
            kinds = ("number", "string") if isinstance(value, Record) else ("number", "string", "boolean", "null")
            least = 0 if place not in data else 2 if all(type_of(one) in kinds for one in children(value)) else 1
            yield from (with_value(case, place, one) for one in _smaller(value) if len(children(one)) >= least)


def _has_methods(value: Value) -> bool:
    return isinstance(value, Record) and any(isinstance(field, Func) for field in children(value))


def _is_link(value: Value) -> bool:
    """A method that gives an object with methods, as `db.collection()` does. Only a double records calls of those."""
    return isinstance(value, Func) and value.action in ("returns", "resolves") and any(map(_has_methods, value.values))


def _as_double(value: Value) -> Value:
    if isinstance(value, Func):
        return replace(value, values=tuple(map(_as_double, value.values)))
    if isinstance(value, Record) and _has_methods(value):
        return double_of(Record(tuple((key, _as_double(field)) for key, field in value.fields)))
    return value


def _is_data(given: Input) -> bool:
    """A list, or a record whose keys are the caller's to choose."""
    is_table = isinstance(given.value, Record) and not given.profile.keys and not is_options(given.profile.name)
    return (is_table and not _is_handle(given)) or isinstance(given.value, ListOf)


def _is_handle(given: Input) -> bool:
    """An object by its name, of which nothing else is known. The code may only pass it on."""
    is_unknown = len(given.place) == 2 and not (given.profile.declared or given.profile.likely)
    return is_unknown and typical_values.is_handle(given.profile.name)


def _with_plainer_path(case: Case, given: Input) -> Iterator[Case]:
    """A path that is never opened needs no file, and a full one needs no working folder."""
    entered = [files for one in case.fixtures("enter_folder") for files in walk(one) if isinstance(files, Record)]
    if not entered and (file := fixture_of(given.value, "temp_path", "temp_file", "temp_folder")):
        yield with_value(case, given.place, file.args[0])
    elif entered and isinstance(given.value, Lit) and "path" in given.profile.types:
        prefix, is_folder = f"{given.value.value}/", re.search("(?i)dir|folder", given.profile.name)
        inside = Record(tuple((key.removeprefix(prefix), text) for key, text in entered[0].fields if prefix in key))
        name = Lit("docs" if is_folder or inside.fields else "copy.txt")
        path = Fixture("temp_folder", (name, inside)) if inside.fields else Fixture("temp_path", (name,))
        if all(one.args[:1] != (name,) for one in case.fixtures("file")):
            moved = with_value(case, given.place, path)
            yield Case(tuple(one for one in moved.statements if not fixture_of(one, "enter_folder")))


def _with_fitting_file(case: Case, place: Place, name: str) -> Iterator[Case]:
    """A folder where the name asks for one, and a file where it asks for that."""
    value, named = value_at(case, place), set(words(name))
    if fixture_of(value, "temp_file") and not named.isdisjoint(("dir", "directory", "folder")):
        fitting = Fixture("temp_folder", (Lit("docs"), Record()))
    elif fixture_of(value, "temp_folder") and not named.isdisjoint(("file", "filename", "script")):
        fitting = Fixture("temp_file", (Lit("notes.txt"), Lit("hello\n")))
    else:
        return
    if all(one.args[0] != fitting.args[0] for one in case.fixtures("file")):
        yield with_value(case, place, fitting)


def _filled(given: Input) -> Iterator[Value]:
    item = given.profile.member(ELEMENT)
    if isinstance(given.value, Record) and not item.best_type:
        yield Record((("name", Lit("Ada")), ("age", Lit(36))))
    pair = {"number": (Lit(3), Lit(2)), "": (Lit(3), Lit(2)), "string": (Lit("hello"), Lit("abc"))}.get(item.best_type)
    if pair:
        yield (
            ListOf(pair)
            if isinstance(given.value, ListOf)
            else Record(tuple(zip(("apples", "pears"), pair, strict=True)))
        )


def constructed(case: Case, outcome: Outcome, makers: Mapping[str, Call]) -> Iterator[Case]:
    """With an object from its constructor, where it came by a roundabout way."""
    for position, (call, result) in enumerate(zip(case.statements[:-1], outcome.results, strict=False)):
        if isinstance(call, Call) and not call.new and isinstance(call.callee, Export) and result.type in makers:
            yield with_statement(case, position, replace(makers[result.type], name=call.name))


def sampled(case: Case, outcome: Outcome, contract: Contract, samples: Mapping[str, Sequence[Value]]) -> Iterator[Case]:
    """With a real error where a text or a number stands in for one."""
    for given in contract.inputs(case, outcome):
        if isinstance(given.value, Lit) and given.value.value and given.profile.best_type == "error":
            yield from (with_value(case, given.place, error) for error in samples.get("error", ())[:1])


def undoubled(case: Case, fixtures: Set[str]) -> Iterator[Case]:
    """With a library's real object, if one can be had for the asking and stays in the process."""
    for place, value in inputs(case) if "instance" in fixtures else ():
        double = fixture_of(value, "double")
        if double and isinstance(cls := double.args[0], Export) and cls.external and not is_in_double(case, place):
            yield with_value(case, place, Fixture("instance", (cls, Record())))


def with_fewer_steps(case: Case, syntax: Syntax) -> Iterator[Case]:
    """A step may take with it the first of a double's replies."""
    shorter = list(_with_one_step_less(case, syntax))
    yield from shorter
    for one in shorter:
        for double in (double for double in doubled(one) if len(double.replies) > 1):
            yield without_reply(one, double, double.replies[0][0])


def _with_one_step_less(case: Case, syntax: Syntax) -> Iterator[Case]:
    for position, statement in reversed(list(enumerate(case.statements))):
        if (isinstance(statement, Call) or name_of(statement)) and (smaller := without(case, position)).calls:
            yield smaller
    yield from _without_links(case, syntax)


def _without_links(case: Case, syntax: Syntax) -> Iterator[Case]:
    """What used the result of a call or of a property uses its receiver."""
    callees = [call.callee for call in case.calls]
    for position, call in enumerate(map(as_use, case.statements)):
        if call and isinstance(call.callee, Ref) and len(call.callee.path) > 1:
            yield with_value(case, (position, 0), replace(call.callee, path=call.callee.path[1:]))
        if call:
            uses = [value for value in case.values() if isinstance(value, Ref) and value.name == call.name]
            # A module may stand in for a receiver or be called, but nobody passes one as an argument or an operand.
            members = (use for use in uses if use.path or callees.count(use) < uses.count(use))
            are_members = all(use.path and not syntax.special.fullmatch(str(use.path[-1])) for use in members)
            if uses and (isinstance(call.callee, Ref) or (call.callee.path and are_members)):
                yield _bypassed(case, position, call)


def _bypassed(case: Case, position: int, call: Call) -> Case:
    def relink(value: Value) -> Value:
        if isinstance(value, Ref) and value.name == call.name:
            if isinstance(call.callee, Ref):
                return replace(call.callee, path=(*call.callee.path[:-1], *value.path))
            return replace(call.callee, path=(*call.callee.path[:-1], *map(str, value.path)))
        return value

    return transform(Case(case.statements[:position] + case.statements[position + 1 :]), relink)


def _with_less_set_up(case: Case, position: int) -> Iterator[Case]:
    if definition := class_defined(case.statements[position]):
        for name in (members := members_of(definition)):
            others = Record(tuple((key, member) for key, member in members.items() if key != name))
            yield refitted(with_value(case, (position, 0, 2), others), position, name, {}, {})
    if context := fixture_of(case.statements[position], "request_context"):
        yield from _with_plainer_settings(case, (position, 0, 1), context.args[1])
    if variable := fixture_of(case.statements[position], "set_variable"):
        usual = [Lit(value) for value in usual_values(str(getattr(variable.args[0], "value", "")))]
        if usual and variable.args[1] not in (*usual, Lit(None)):
            yield with_value(case, (position, 0, 1), usual[0])


def _with_plainer_settings(case: Case, place: Place, groups: Value) -> Iterator[Case]:
    """Where code only asks whether one is on, search may have left anything there."""
    for group, settings in enumerate(children(groups)):
        for at, (key, value) in enumerate(getattr(settings, "fields", ())):
            if not isinstance(value, Lit) or value.value in typical_values.STRINGS[1:]:
                for plain in (*typical_values.named(key)[:1], True):
                    yield with_value(case, (*place, group, at), Lit(plain))


def _by_its_name(given: Input) -> Value | None:
    """A double takes anything, so only the name says what an argument that is handed on to one should be."""
    value, profile = given.value, given.profile
    is_plain = type_of(value) in ("string", "number") and value not in (Lit(""), Lit(0))
    is_filled = isinstance(value, Record) and words(profile.name)[-1:] != ("id",)
    if is_plain or is_filled or profile.declared or profile.likely or len(given.place) != 2:
        return None
    return next(map(Lit, typical_values.named(profile.name)), None)


def _fitting(profile: InputProfile) -> list[Value]:
    """Plain values that keep to the contract. The later ones may still reach a check."""
    type = profile.best_type or "string"
    if is_collaborator(profile):
        return [double_of(Record(), class_named(profile))]
    if members := profile.members_of(type):
        return [*map(Lit, members[:3])]
    if type == "object":
        return [Record(_members(profile, profile.required))]
    if type == "function" and profile.member(RESULT).is_checked:
        return [Func("returns", (result,)) for result in _fitting(profile.member(RESULT))]
    others = {"string": [Lit("")], "number": [Lit(-1), Lit(0), Lit(2.5)], "boolean": [Lit(False)]}.get(type, [])
    return [_PLAIN[type], *others] if type in _PLAIN else []


def _members(profile: InputProfile, keys: Set[str]) -> tuple[tuple[str, Value], ...]:
    return tuple((key, value) for key in sorted(keys) for value in _fitting(profile.member(key))[:1])


def _could_be_plainer(given: Input, contract: Contract) -> bool:
    """It is strange, or not of the type that the parameter mostly takes."""
    types, best = given.profile.types, given.profile.best_type
    if not isinstance(given.value, Lit | ListOf | Record) and not contract.allows(given):
        return True
    if isinstance(given.value, Ref | Raw) and best in ("string", "number", "boolean") and given.type != "regexp":
        return True
    if not (best or given.profile.keys) and given.value in (Record(), double_of(Record())) and len(given.place) > 2:
        return True
    return bool(best) and given.type not in ("", "path", "url") and types.get(given.type, 0) < types[best] / 2


def _smaller(value: Value) -> Iterator[Value]:
    match value:
        case Record(fields):
            if len(fields) > 3:
                yield Record(fields[: len(fields) // 2])
                yield Record(fields[len(fields) // 2 :])
            yield from (Record(fields[:at] + fields[at + 1 :]) for at in range(len(fields)))
        case ListOf((ListOf() as inner,)):
            yield inner
        case ListOf(items) if len(items) > 1:
            yield from (ListOf(items[:at] + items[at + 1 :]) for at in range(len(items)))
        case Func() if value != Func():
            yield Func()
            if value.late:
                yield replace(value, late=False)
        case Raw(type="function"):
            yield Func()
        case Lit(int() | float() as number) if number < -1:
            yield Lit(-1)
        case Lit(str(text)) if spelt := in_json(value):
            yield from (Lit(f"{as_json(one).value}{text[len(text.rstrip()) :]}") for one in _smaller(spelt))


def _plainer(value: Value) -> Iterator[Value]:
    match value:
        case Lit(str(text)) if not _READABLE.fullmatch(text) and not in_json(value):
            yield _PLAIN["string"]
            parts = re.split(r"(?<=[\s,;&])", text)
            parts = parts if len(parts) <= 8 else text.splitlines(keepends=True)
            if 1 < len(parts) <= 8:
                yield from (Lit("".join(parts[:at] + parts[at + 1 :])) for at in range(len(parts)) if parts[at])
        case Lit(int() | float() as number) if not isinstance(number, bool) and not 0 < number < 1e6:
            yield _PLAIN["number"]


def reductions_with_checks(case: Case, inputs_too: bool) -> Iterator[Case]:
    """For a case whose checks must stay. A stated result is about its very inputs, and may rest on an earlier call."""
    used = {value.name for value in case.values() if isinstance(value, Ref)}
    for position, statement in enumerate(case.statements[:-1]):
        is_idle = name_of(statement) not in used and not is_safeguard(statement)
        if isinstance(statement, (Let, Call) if inputs_too else Let) and is_idle:
            yield Case(case.statements[:position] + case.statements[position + 1 :], case.checks)
    names = {fixture.args[0] for fixture in case.fixtures("file") if fixture.args}
    for value in dict.fromkeys(value for _, value in inputs(case) if inputs_too and value not in names):
        yield from (swapped(case, value, other) for other in (*_smaller(value), *_plainer(value)))
