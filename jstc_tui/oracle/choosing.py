"""Chooses the few checks that say what a test is about and kill its mutants."""

from collections.abc import Mapping, Sequence

from jstc_tui.domain.case import Case, Check, Fixture, Ref
from jstc_tui.oracle.effects import is_result, is_rich

RESULT_CHECKS = 3
EFFECT_CHECKS = 2
MAX_CHECKS = 5


def chosen_checks(
    case: Case, own: int, effects: Sequence[Check], kills: Mapping[int, frozenset[int]]
) -> tuple[tuple[Check, ...], frozenset[int]]:
    """The checks that stay, and the mutants that they kill. The first `own` came with the case, and all stay."""
    positions = list(range(own)) if case.opaque else _positions(case, own, effects, kills)
    killed = frozenset(mutant for mutant, failing in kills.items() if not failing or failing.intersection(positions))
    return tuple(case.checks[at] for at in positions), killed


def _positions(case: Case, own: int, effects: Sequence[Check], kills: Mapping[int, frozenset[int]]) -> list[int]:
    checks = case.checks
    chosen = [position for position, check in enumerate(checks) if position < own or check.expects_error]
    if case.expects_error and not own:
        return chosen
    if not own:
        telling = [position for position, check in enumerate(checks) if check in effects]
        rich = [position for position in telling if is_rich([checks[position]], case)]
        result = [at for at in telling if is_result(checks[at], case) and (at in rich or _is_whole(checks[at]))]
        others = [at for at in rich or telling if not is_result(checks[at], case)]
        if any(getattr(checks[at].subject, "kind", "") == "read_file" for at in others):
            others = [at for at in others if checks[at].subject != Fixture("list_files")]
        chosen += others[:EFFECT_CHECKS] + result[: 1 if others else RESULT_CHECKS] or telling[:RESULT_CHECKS]
    alive = [failing for failing in kills.values() if failing and failing.isdisjoint(chosen)]
    while alive and len(set(chosen)) < MAX_CHECKS + own:
        best = max(range(len(checks)), key=lambda at: (sum(at in failing for failing in alive), checks[at] in effects))
        chosen.append(best)
        alive = [failing for failing in alive if best not in failing]
    return sorted(set(chosen))


def _is_whole(check: Check) -> bool:
    return isinstance(check.subject, Ref) and not check.subject.path
