"""Reduces a case to the simplest natural one that still does its job."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from jstc_tui.domain.case import Call, Case, Fixture, Func, Let, ListOf, Lit, Raw, Record, Ref, Value
from jstc_tui.generation.editing import inputs, value_at, with_statement, with_value, without

MAX_TRIES = 90
# Not the smallest values: zero and the empty string hide too many faults.
PLAIN_STRINGS = ("hello", "abc")
PLAIN_NUMBERS = (2, 1, 3, 10, 0, -1)
_READABLE = re.compile(r"[\w.,:/=@#-]{0,14}|[A-Za-z]+,?( [A-Za-z]+){0,2}!?")


def _simpler(value: Value, in_fixture: bool) -> Iterator[Value]:
    match value:
        case Record(fields):
            if len(fields) > 3:
                yield Record(fields[: len(fields) // 2])
                yield Record(fields[len(fields) // 2 :])
            yield from (Record(fields[:at] + fields[at + 1 :]) for at in range(len(fields)))
        case ListOf(items) if len(items) > 1:
            yield from (ListOf(items[:at] + items[at + 1 :]) for at in range(len(items)))
        case Func() if value != Func():
            yield Func()
            if value.late:
                yield replace(value, late=False)
        case Lit(str(text)) if not _READABLE.fullmatch(text):
            yield from map(Lit, PLAIN_STRINGS[:1])
            parts = re.split(r"(?<=[\s,;&])", text)
            if 1 < len(parts) <= 8:
                yield from (Lit("".join(parts[:at] + parts[at + 1 :])) for at in range(len(parts)) if parts[at])
        case Lit(int() | float() as number) if not isinstance(number, bool) and abs(number) > 1000:
            yield from map(Lit, PLAIN_NUMBERS[:2])
        case Raw() | Ref() | Fixture() if not in_fixture:
            yield Func() if isinstance(value, Raw) and value.type == "function" else Lit(PLAIN_STRINGS[0])


def _reductions(case: Case, required: Callable[[Case, int], int]) -> Iterator[Case]:
    """Largest first."""
    for position in reversed(range(len(case.statements))):
        if (smaller := without(case, position)).calls:
            yield smaller
    for position, call in enumerate(case.statements):
        if isinstance(call, Call):
            if len(call.args) > required(case, position):
                yield with_statement(case, position, replace(call, args=call.args[:-1]))
            if not call.settle:
                yield with_statement(case, position, replace(call, settle=True))
    for place, value in inputs(case):
        owner = value_at(case, place[:-1]) if len(place) > 2 else None
        is_fixed = isinstance(owner, Fixture) or (owner is None and isinstance(case.statements[place[0]], Let))
        if not (isinstance(owner, Fixture) and place[-1] == 0):
            yield from (with_value(case, place, simpler) for simpler in _simpler(value, is_fixed))


def shrunk(case: Case, still_works: Callable[[Case], bool], required: Callable[[Case, int], int]) -> Case:
    """`required` gives the number of arguments that the call at a position keeps, as a person would pass them."""
    skip = 0
    for _ in range(MAX_TRIES):
        # Reductions before the last success have failed once, so they are not tried again.
        candidate = next((one for number, one in enumerate(_reductions(case, required)) if number >= skip), None)
        if candidate is None:
            break
        if still_works(candidate):
            skip = 0 if len(candidate.statements) < len(case.statements) else skip
            case = candidate
        else:
            skip += 1
    return case
