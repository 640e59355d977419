"""Drops tests that later ones have made redundant."""

from collections import Counter
from collections.abc import Sequence, Set

from jstc_tui.cases.surroundings import Side, sides_set
from jstc_tui.domain.tests import Test


def _goals(test: Test) -> frozenset[int | Side]:
    return test.covers | test.kills | sides_set(test.function, test.case)


def prune(tests: Sequence[Test], keep: Set[str], done: Set[int]) -> list[Test]:
    """Every goal stays reached, beyond those `done` without these tests, and every function keeps a test.

    A function's last test that expects no error stays. So do documented examples, and tests whose ids are in `keep`.
    The longest go first.
    """
    reached_by = Counter(goal for test in tests for goal in _goals(test))
    tests_of = Counter(test.function for test in tests)
    returning = Counter(test.function for test in tests if not test.case.expects_error)
    dropped = set()
    for test in sorted(tests, key=lambda test: (test.origin != "search", -len(repr(test.case.statements)))):
        is_last = (tests_of if test.case.expects_error else returning)[test.function] == 1
        if test.id in keep or test.origin in ("documented", "user", "relation") or is_last:
            continue
        goals = _goals(test)
        if all(reached_by[goal] > 1 or goal in done for goal in goals):
            reached_by.subtract(goals)
            tests_of[test.function] -= 1
            returning[test.function] -= not test.case.expects_error
            dropped.add(test.id)
    return [test for test in tests if test.id not in dropped]
