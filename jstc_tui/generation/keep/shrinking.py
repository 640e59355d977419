"""Reduces a case to the simplest natural one that still does its job."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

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
    transform,
    walk,
)
from jstc_tui.domain.code import Function
from jstc_tui.domain.literals import as_json, in_json
from jstc_tui.generation.editing import (
    inputs,
    members_of,
    refitted,
    type_of,
    value_at,
    with_statement,
    with_value,
    without,
)
from jstc_tui.generation.input_profiles import InputProfiles
from jstc_tui.generation.keep.fitting import fitted

MAX_TRIES = 90
# Not the smallest values: zero and the empty string hide too many faults.
PLAIN_STRING = "hello"
PLAIN_NUMBER = 2
_PLAIN: dict[str, Value] = {
    "string": Lit(PLAIN_STRING),
    "number": Lit(PLAIN_NUMBER),
    "boolean": Lit(True),
    "array": ListOf((Lit(1), Lit(2))),
    "object": Record(),
    "function": Func(),
}
_READABLE = re.compile(r"[\w.,:/=@#-]{0,14}|[A-Za-z]+,?( [A-Za-z]+){0,2}!?|(https?:)?[./]+[\w./?=&#-]{0,50}")


@dataclass(frozen=True)
class CallSignatures:
    """How a person would call each function of a case, by the name of the call's result."""

    functions: dict[str, Function]
    profiles: InputProfiles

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
            yield Lit(PLAIN_STRING)
            yield from map(as_json, _simpler(spelt, keeps_type))
        case Lit(str(text)) if not _READABLE.fullmatch(text):
            yield Lit(PLAIN_STRING)
            parts = re.split(r"(?<=[\s,;&])", text)
            if 1 < len(parts) <= 8:
                yield from (Lit("".join(parts[:at] + parts[at + 1 :])) for at in range(len(parts)) if parts[at])
        case Lit(int() | float() as number) if not isinstance(number, bool) and not 0 < number < 1e6:
            yield Lit(PLAIN_NUMBER)
            if number < -1:
                yield Lit(-1)
        case Raw() | Ref() if not keeps_type:
            yield Func() if isinstance(value, Raw) and value.type == "function" else Lit(PLAIN_STRING)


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
    """Largest first."""
    for position in reversed(range(len(case.statements))):
        if (smaller := without(case, position)).calls:
            yield smaller
    for position, call in enumerate(case.statements):
        if definition := class_defined(call):
            for name in (members := members_of(definition)):
                others = Record(tuple((key, member) for key, member in members.items() if key != name))
                yield refitted(with_value(case, (position, 0, 2), others), position, name, {}, {})
        if isinstance(call, Call):
            uses = [value for value in case.values() if isinstance(value, Ref) and value.name == call.name]
            # A module may stand in for a receiver, but nobody passes one as an argument or an operand.
            are_members = all(use.path and not str(use.path[-1]).startswith("__") for use in uses)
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
        is_fixed = isinstance(owner, Fixture) and place[-1] < {"fix_arguments": 0, "fix_clock": 99}.get(owner.kind, 1)
        if not (is_fixed or class_defined(statement)):
            keeps_type = isinstance(owner, Fixture | Let) or (
                isinstance(owner, Call) and place[1] <= signatures.required(owner)
            )
            yield from (with_value(case, place, simpler) for simpler in _simpler(value, keeps_type))


def _improvements(case: Case, signatures: CallSignatures) -> Iterator[Case]:
    """Arguments are fitted to their declared types, and no reduction may undo that."""
    misfits = list(fitted(case, signatures.functions))
    yield from misfits
    for smaller in _reductions(case, signatures):
        if not signatures.are_checked or len(list(fitted(smaller, signatures.functions))) <= len(misfits):
            yield smaller


def _links(case: Case) -> int:
    """With a statement or a use of one gone, other statements may be free to go."""
    return len(case.statements) + sum(isinstance(value, Ref) for value in case.values())


def shrunk(case: Case, still_works: Callable[[Case], bool], signatures: CallSignatures) -> Case:
    skip = 0
    for _ in range(MAX_TRIES):
        # Reductions before the last success have failed once, so they are not tried again.
        candidate = next((one for number, one in enumerate(_improvements(case, signatures)) if number >= skip), None)
        if candidate is None:
            break
        if still_works(candidate):
            skip = 0 if _links(candidate) < _links(case) else skip
            case = candidate
        else:
            skip += 1
    return case
