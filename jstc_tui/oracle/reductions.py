"""Ways to make a case smaller and more natural, the largest first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from jstc_tui.cases.editing import (
    PLAIN,
    inputs,
    members_of,
    name_of,
    refitted,
    swapped,
    value_at,
    with_statement,
    with_value,
    without,
)
from jstc_tui.cases.input_profiles import InputProfiles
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
    Raw,
    Record,
    Ref,
    Value,
    class_defined,
    fixture_of,
    transform,
    type_of,
    walk,
)
from jstc_tui.domain.code import Function
from jstc_tui.domain.literals import as_json, in_json
from jstc_tui.domain.machines import usual_values
from jstc_tui.oracle.fitting import fitted

_PLAIN = PLAIN | {"array": ListOf((Lit(1), Lit(2)))}
_READABLE = re.compile(r"[\w.,:/=@#-]{0,14}|[A-Za-z]+,?( [A-Za-z]+){0,2}!?|(https?:)?[./]+[\w./?=&#-]{0,50}")


@dataclass(frozen=True)
class CallSignatures:
    """How a person would call each function of a case, by the name of the call's result."""

    functions: dict[str, Function]
    profiles: InputProfiles
    syntax: Syntax

    def reductions(self, case: Case) -> Iterator[Case]:
        """Arguments are fitted to their declared types, and no reduction may undo that."""
        misfits = list(fitted(case, self.functions))
        yield from misfits
        for smaller in _reductions(case, self):
            if not self.are_checked or len(list(fitted(smaller, self.functions))) <= len(misfits):
                yield smaller

    @cached_property
    def are_checked(self) -> bool:
        """Whether a compiler holds any of the calls to declared types."""
        return any(clue.required for one in self.functions.values() for param in one.params for clue in param.clues)

    def required(self, call: Call) -> int:
        params = self.functions[call.name].params if call.name in self.functions else ()
        return sum(not (param.optional or param.rest) for param in params)

    def forgotten(self, call: Call, is_last: bool) -> Value | None:
        """A plain value for the next required argument, where leaving it out would only give NaN or the like."""
        if len(call.args) >= self.required(call) or call.keywords:
            return None
        types = self.profiles.param(self.functions[call.name], len(call.args)).types
        likeliest = max(types, key=types.__getitem__, default="string")
        return _PLAIN.get(likeliest) if likeliest == "number" or (is_last and not call.args) else None

    def better_typed(self, call: Call, position: int) -> Value | None:
        """A plain value of the type that the parameter takes, if the argument is of another."""
        function = self.functions.get(call.name)
        names = [param.name for param in function.params] if function else []
        types = self.profiles.param(function, call.position_of(position, names)).types
        likeliest = max(types, key=types.__getitem__, default="")
        actual = type_of(argument := call.args[position])
        is_result = isinstance(argument, Ref) and argument.name in self.functions
        if isinstance(argument, Ref | Export) and likeliest in ("string", "number", "boolean"):
            return _PLAIN[likeliest]  # it reads better than another call's result, and may spare that call
        is_odd = is_result or any(isinstance(part, Func) for part in walk(argument))
        if is_odd and function and not likeliest:
            return _PLAIN["string"]
        return _PLAIN.get(likeliest) if actual and types.get(actual, 0) < types.get(likeliest, 0) / 2 else None


def _simpler(value: Value, keeps_type: bool) -> Iterator[Value]:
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
        case Lit(str()) if spelt := in_json(value):
            yield _PLAIN["string"]
            yield from map(as_json, _simpler(spelt, keeps_type))
        case Lit(str(text)) if not _READABLE.fullmatch(text):
            yield _PLAIN["string"]
            parts = re.split(r"(?<=[\s,;&])", text)
            parts = parts if len(parts) <= 8 else text.splitlines(keepends=True)
            if 1 < len(parts) <= 8:
                yield from (Lit("".join(parts[:at] + parts[at + 1 :])) for at in range(len(parts)) if parts[at])
        case Lit(int() | float() as number) if not isinstance(number, bool) and not 0 < number < 1e6:
            yield _PLAIN["number"]
            if number < -1:
                yield Lit(-1)
        case Raw() | Ref() if not keeps_type:
            yield Func() if isinstance(value, Raw) and value.type == "function" else _PLAIN["string"]


def _bypassed(case: Case, position: int, call: Call) -> Case:
    """Without one link of a chain: what used the call's result uses its receiver."""

    def relink(value: Value) -> Value:
        if isinstance(value, Ref) and value.name == call.name:
            if isinstance(call.callee, Ref):
                return replace(call.callee, path=(*call.callee.path[:-1], *value.path))
            return replace(call.callee, path=(*call.callee.path[:-1], *map(str, value.path)))
        return value

    return transform(Case(case.statements[:position] + case.statements[position + 1 :]), relink)


def _reductions(case: Case, signatures: CallSignatures) -> Iterator[Case]:
    for position in reversed(range(len(case.statements))):
        if (smaller := without(case, position)).calls:
            yield smaller
    for position, call in enumerate(case.statements):
        if definition := class_defined(call):
            for name in (members := members_of(definition)):
                others = Record(tuple((key, member) for key, member in members.items() if key != name))
                yield refitted(with_value(case, (position, 0, 2), others), position, name, {}, {})
        if variable := fixture_of(call, "set_variable"):
            usual = [Lit(value) for value in usual_values(str(getattr(variable.args[0], "value", "")))]
            if usual and variable.args[1] not in (*usual, Lit(None)):
                yield with_value(case, (position, 0, 1), usual[0])
        if isinstance(call, Call):
            uses = [value for value in case.values() if isinstance(value, Ref) and value.name == call.name]
            # A module may stand in for a receiver, but nobody passes one as an argument or an operand.
            are_members = all(use.path and not signatures.syntax.special.fullmatch(str(use.path[-1])) for use in uses)
            if uses and (isinstance(call.callee, Ref) or are_members):
                yield _bypassed(case, position, call)
            for keyword in call.keywords:
                named = {name: value for name, value in call.named.items() if name != keyword}
                yield with_statement(case, position, call.passing(call.positional, named))
            if len(call.positional) > signatures.required(call):
                yield with_statement(case, position, call.passing(call.positional[:-1], call.named))
            if forgotten := signatures.forgotten(call, call is case.calls[-1]):
                yield with_statement(case, position, replace(call, args=(*call.args, forgotten)))
            if not call.settle:
                yield with_statement(case, position, replace(call, settle=True))
    for place, value in inputs(case):
        statement = case.statements[place[0]]
        owner = value_at(case, place[:-1]) if len(place) > 2 else statement
        if isinstance(owner, Call) and (typed := signatures.better_typed(owner, place[1] - 1)):
            yield with_value(case, place, typed)
            if isinstance(value, Ref) and typed == _PLAIN["string"]:  # its wrong type may be the point
                yield with_value(case, place, _PLAIN["number"])
        is_fixed = isinstance(owner, Fixture) and place[-1] < owner.role.fixed and not isinstance(value, Record)
        if not (is_fixed or class_defined(statement)):
            keeps_type = isinstance(owner, Fixture | Let) or (
                isinstance(owner, Call) and place[1] <= signatures.required(owner)
            )
            yield from (with_value(case, place, simpler) for simpler in _simpler(value, keeps_type))


def reductions_with_checks(case: Case, inputs_too: bool) -> Iterator[Case]:
    """For a case whose checks must stay. A stated result is about its very inputs, and may rest on an earlier call."""
    used = {value.name for value in case.values() if isinstance(value, Ref)}
    for position, statement in enumerate(case.statements[:-1]):
        if isinstance(statement, (Let, Call) if inputs_too else Let) and name_of(statement) not in used:
            yield Case(case.statements[:position] + case.statements[position + 1 :], case.checks)
    names = {fixture.args[0] for fixture in case.fixtures("file") if fixture.args}
    for value in dict.fromkeys(value for _, value in inputs(case) if inputs_too and value not in names):
        yield from (swapped(case, value, simpler) for simpler in _simpler(value, keeps_type=True))
