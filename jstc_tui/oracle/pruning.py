"""Drops tests that others have made redundant."""

from collections import Counter
from collections.abc import Sequence, Set

from jstc_tui.cases.surroundings import sides_set
from jstc_tui.domain.tests import Test
from jstc_tui.oracle.worth import GRAVE

WORTH_A_FLAW = 4  # goals that a test with a grave flaw must be alone in reaching


def _goals(test: Test) -> set[object]:
    aspects = ((test.function, aspect) for aspect in test.aspects)
    merits = (*test.kills, *aspects) if test.flaws < GRAVE else ()
    return {*test.covers, *sides_set(test.function, test.case), *merits}


def prune(tests: Sequence[Test], keep: Set[str], done: Set[int]) -> list[Test]:
    """Goals beyond those `done` stay reached, and so does each function's every aspect, unless by a poor test.

    The user's tests stay, and so do those in `keep`. The worst and longest go first.
    """
    reached_by = Counter(goal for test in tests for goal in _goals(test))
    tests_of, dropped = Counter(test.function for test in tests), set()
    for test in sorted(
        tests,
        key=lambda test: (test.flaws < GRAVE, test.origin != "search", -test.flaws, -len(repr(test.case.statements))),
    ):
        if test.id in keep or test.origin == "user":
            continue
        goals = _goals(test)
        only_here = sum(reached_by[goal] == 1 and goal not in done for goal in goals)
        is_poor = test.flaws > GRAVE or (test.flaws == GRAVE and tests_of[test.function] > 1)
        if only_here < (WORTH_A_FLAW if is_poor else 1):
            tests_of[test.function] -= 1
            reached_by.subtract(goals)
            dropped.add(test.id)
    return [test for test in tests if test.id not in dropped]
