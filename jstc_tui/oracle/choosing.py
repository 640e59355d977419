"""Chooses the few checks that say what a test is about and kill its mutants."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from jstc_tui.cases.editing import name_of
from jstc_tui.domain.case import Case, Check, Fixture, Lit, Raw, Ref, Value, fixture_of, type_of, walk
from jstc_tui.oracle.effects import is_result, is_rich, is_whole_result
from jstc_tui.oracle.verifying import effects_on_doubles, recorded_calls

RESULT_CHECKS = 3
EFFECT_CHECKS = 2
MAX_CHECKS = 4


def chosen_checks(
    case: Case,
    own: int,
    effects: Sequence[Check],
    kills: Mapping[int, frozenset[int]],
    central: Set[int],
    main: Sequence[Check] = (),
) -> tuple[tuple[Check, ...], frozenset[int]]:
    """The checks that stay, and the mutants that they kill. The first `own` came with the case, and all stay.

    A check of an empty value is added only for the `central` mutants, which are in the function under test.
    Where a driver has its `main` checks, the choice starts from those.
    """
    effects = [check for check in effects if not _is_repeat(check, effects)]
    rich = {at for at, check in enumerate(case.checks) if is_rich([check], case) and check in effects}
    void = {at for at, check in enumerate(case.checks) if type_of(check.expected) == "undefined"}
    killers = [failing - void if mutant in central else failing & rich for mutant, failing in kills.items()]
    positions = list(range(own)) if case.opaque else _positions(case, own, effects, killers, main)
    killed = frozenset(mutant for mutant, failing in kills.items() if not failing or failing.intersection(positions))
    return tuple(case.checks[at] for at in positions), killed


def _positions(
    case: Case, own: int, effects: Sequence[Check], killers: Sequence[frozenset[int]], main: Sequence[Check]
) -> list[int]:
    checks = case.checks
    chosen = [position for position, check in enumerate(checks) if position < own or check.expects_error]
    chosen += [] if own else effects_on_doubles(case)
    if case.expects_error and not own:
        return chosen
    if main and not own:
        chosen += map(checks.index, main)
    elif not own:
        calls = recorded_calls(case)
        telling = [position for position, check in enumerate(checks) if check in effects and position not in calls]
        rich = [position for position in telling if is_rich([checks[position]], case)]
        result = [
            at for at in telling if is_result(checks[at], case) and (at in rich or is_whole_result(checks[at], case))
        ]
        others = [at for at in rich or telling if not is_result(checks[at], case)]
        others = [at for at in others if not _is_background(checks[at], case)] or ([] if result else others)
        if others and case.calls[-1].new:
            result = []
        chosen += others[:EFFECT_CHECKS] + result[: 1 if others else RESULT_CHECKS] or telling[:RESULT_CHECKS]
    chosen = chosen or [at for at, check in enumerate(checks) if check in effects][:1]
    alive = [failing for failing in killers if failing and failing.isdisjoint(chosen)]
    while alive and len(set(chosen)) < MAX_CHECKS + own:
        best = max(range(len(checks)), key=lambda at: (sum(at in failing for failing in alive), checks[at] in effects))
        chosen.append(best)
        alive = [failing for failing in alive if best not in failing]
    wholes = [checks[at].subject for at in chosen if checks[at].op == "equals"]
    return sorted({at for at in chosen if not any(_is_part(checks[at].subject, whole) for whole in wholes)})


def _is_repeat(check: Check, checks: Sequence[Check]) -> bool:
    """An earlier member of the same object holds the same, as where one is worked out from the other."""

    def gist(one: Check) -> tuple[object, ...] | None:
        parts = [part for part in walk(one.expected) if isinstance(part, Raw) or type_of(part) == "string"]
        is_member = isinstance(one.subject, Ref) and all(isinstance(step, str) for step in one.subject.path or (0,))
        return (getattr(one.subject, "name", ""), one.op, *parts) if is_member and set(parts) - {Lit("")} else None

    return gist(check) is not None and gist(check) in map(gist, checks[: checks.index(check)])


def _is_part(subject: Value, whole: Value) -> bool:
    if (counted := fixture_of(subject, "on_screen")) and (stated := fixture_of(whole, "on_screen")):
        # To look at an element's state is to find it.
        return counted != stated and counted.args == (*stated.args[:2], Lit("count"))
    if not (isinstance(subject, Ref) and isinstance(whole, Ref)) or subject == whole:
        return False
    return replace(subject, path=subject.path[: len(whole.path)]) == whole


def _is_background(check: Check, case: Case) -> bool:
    """Events and the list of files are asserted where nothing says more."""
    watchers = {name_of(one) for one in case.statements if fixture_of(one, "watch_events")}
    return check.subject == Fixture("list_files") or getattr(check.subject, "name", None) in watchers
