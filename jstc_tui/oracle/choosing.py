"""Chooses the few checks that say what a test is about and kill its mutants."""

from collections.abc import Iterator, Mapping

from jstc_tui.cases.editing import name_of
from jstc_tui.domain.case import Call, Case, Check, Export, Fixture, Let, ListOf, Lit, Raw, Ref, Statement

RESULT_CHECKS = 3
EFFECT_CHECKS = 3
MAX_CHECKS = 8


def _says_nothing(check: Check) -> bool:
    expected = check.expected
    return (isinstance(expected, Raw) and expected.type == "undefined") or check.op == "type"


def _reads_member(statement: Statement) -> bool:
    return isinstance(statement, Let) and isinstance(statement.value, Ref | Export)


def _effects(case: Case) -> Iterator[int]:
    """Callbacks that were called, events, changed arguments, files and output."""
    lets = {statement.name: statement.value for statement in case.statements if isinstance(statement, Let)}
    had_files = bool(case.fixtures("temp_file", "temp_folder"))
    for position, check in enumerate(case.checks):
        subject = check.subject
        is_empty = check.expected in (ListOf(), Lit("")) and not (had_files and subject == Fixture("list_files"))
        is_effect = isinstance(subject, Fixture) or (isinstance(subject, Ref) and subject.name in lets)
        is_stand_in = isinstance(subject, Ref) and getattr(lets.get(subject.name), "kind", "") == "inherit"
        if is_effect and not is_stand_in and not is_empty and not _says_nothing(check):
            yield position


def chosen_checks(
    case: Case, own: int, kills: Mapping[int, frozenset[int]]
) -> tuple[tuple[Check, ...], frozenset[int]]:
    """The checks that stay, and the mutants that they kill. The first `own` came with the case, and all stay."""
    positions = list(range(own)) if case.opaque else _positions(case, own, kills)
    killed = frozenset(mutant for mutant, failing in kills.items() if not failing or failing.intersection(positions))
    return tuple(case.checks[at] for at in positions), killed


def _positions(case: Case, own: int, kills: Mapping[int, frozenset[int]]) -> list[int]:
    checks = case.checks
    chosen = [position for position, check in enumerate(checks) if position < own or check.expects_error]
    last = next((name_of(s) for s in reversed(case.statements) if isinstance(s, Call) or _reads_member(s)), "")
    result = [at for at, check in enumerate(checks) if isinstance(check.subject, Ref) and check.subject.name == last]
    if not own:
        effects = list(_effects(case))[:EFFECT_CHECKS]
        telling = [position for position in result if not _says_nothing(checks[position])]
        chosen += effects + telling[: 1 if effects else RESULT_CHECKS]
    alive = [failing for failing in kills.values() if failing and failing.isdisjoint(chosen)]
    while alive and len(set(chosen)) < MAX_CHECKS + own:
        best = max(range(len(checks)), key=lambda position: sum(position in failing for failing in alive))
        chosen.append(best)
        alive = [failing for failing in alive if best not in failing]
    return sorted(set(chosen)) or result[:RESULT_CHECKS] or list(range(len(checks)))[-1:]
