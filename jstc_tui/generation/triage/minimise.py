"""The smallest case that still shows a finding."""

from collections.abc import Callable, Iterator
from itertools import islice

from jstc_tui.domain.case import Call, Case, Let, ListOf, Lit, Record, Ref, Value
from jstc_tui.generation.triage.experiments import swapped
from jstc_tui.generation.triage.finding import Finding

_TRIES = 24


def minimise(finding: Finding, find: Callable[[Case], Finding | None], values_too: bool) -> Finding:
    """Values stay as they are unless `values_too`: a stated result is about that very input."""
    tries = _TRIES
    while True:
        for smaller in islice(_smaller_cases(finding.case, values_too), tries):
            tries -= 1
            if (found := find(smaller)) and found.strength >= finding.strength:
                finding = found
                break
        else:
            return finding


def _smaller_cases(case: Case, values_too: bool) -> Iterator[Case]:
    used = {value.name for value in case.values() if isinstance(value, Ref)}
    for position, statement in enumerate(case.statements[:-1]):
        # An earlier call may be what makes a stated result true.
        if (isinstance(statement, Let) or (values_too and isinstance(statement, Call))) and statement.name not in used:
            yield Case(case.statements[:position] + case.statements[position + 1 :], case.checks)
    if values_too:
        for value in dict.fromkeys(case.values()):
            for smaller in _smaller_values(value):
                yield swapped(case, value, smaller)


def _smaller_values(value: Value) -> Iterator[Value]:
    match value:
        case ListOf(items):
            yield from (ListOf(items[:n] + items[n + 1 :]) for n in range(len(items)))
        case Record(fields):
            yield from (Record(fields[:n] + fields[n + 1 :]) for n in range(len(fields)))
        case Lit(str(text)) if len(lines := text.splitlines(keepends=True)) > 1:
            yield from (Lit("".join(lines[:n] + lines[n + 1 :])) for n in range(len(lines)))
