"""Drops tests that later ones have made redundant."""

from collections import Counter
from collections.abc import Sequence, Set

from jstc_tui.domain.tests import Test


def prune(tests: Sequence[Test], keep: Set[str], done: Set[int]) -> list[Test]:
    """Every goal stays reached, beyond those `done` without these tests, and every function keeps a test.

    Tests whose ids are in `keep` stay, as do documented examples. The longest go first.
    """
    reached_by = Counter(goal for test in tests for goal in test.covers | test.kills)
    tests_of = Counter(test.function for test in tests)
    dropped = set()
    for test in sorted(tests, key=lambda test: (test.origin != "search", -len(repr(test.case.statements)))):
        if test.id in keep or test.origin in ("documented", "user", "relation") or tests_of[test.function] == 1:
            continue
        goals = test.covers | test.kills
        if all(reached_by[goal] > 1 or goal in done for goal in goals):
            reached_by.subtract(goals)
            tests_of[test.function] -= 1
            dropped.add(test.id)
    return [test for test in tests if test.id not in dropped]
