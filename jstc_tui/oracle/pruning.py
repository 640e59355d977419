"""Drops tests that others have made redundant."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set

from jstc_tui.cases.surroundings import sides_set
from jstc_tui.domain.case import Lit, Ref, walk
from jstc_tui.domain.doubles import doubled
from jstc_tui.domain.tests import Test
from jstc_tui.oracle.assertions import DULL
from jstc_tui.oracle.effects import is_rich, reports_error
from jstc_tui.oracle.worth import GRAVE

WORTH_A_FLAW = 4  # goals that a test with a grave flaw must be alone in reaching; twice as many, with more
WORTH_A_LIKENESS = 6  # mutants that only it kills, if it reads like a sibling and reaches nothing more
_OPENING = 20  # characters
_OF_THE_SYSTEM = re.compile("E[A-Z]{4,}|(FileNotFound|Syntax|JSONDecode)Error")


def prune(
    tests: Sequence[Test], keep: Set[str], done: Set[int], alike: Set[str] = frozenset(), throws: Set[int] = frozenset()
) -> list[Test]:
    """Goals beyond those `done` stay reached, and so does each function's every aspect, unless by a poor test.

    The user's tests stay, and so do those in `keep`. The worst and longest go first, and those that read `alike` to a
    sibling. `throws` are the goals that throw an error.
    """
    repeats = _repeats(tests, keep, throws) | _passed_on(tests, throws)
    flaws = {test.id: test.flaws + GRAVE * (test.id in repeats) for test in tests}
    goals = {test.id: _goals(test, is_sound=flaws[test.id] < GRAVE) for test in tests}
    reached_by = Counter(goal for own in goals.values() for goal in own)
    tests_of, dropped = Counter(map(_name, tests)), set()

    def merit(test: Test) -> tuple[int, ...]:
        sound = flaws[test.id] < GRAVE, test.id not in alike
        return *sound, test.origin != "search", -flaws[test.id], -len(repr(test.case.statements))

    for test in sorted(tests, key=merit):
        if test.id in keep or test.origin == "user":
            continue
        own = {goal for goal in goals[test.id] if reached_by[goal] == 1 and goal not in done}
        if test.id in alike and len(own & test.kills) < WORTH_A_LIKENESS:
            own -= test.kills
        is_poor = flaws[test.id] > GRAVE or (flaws[test.id] == GRAVE and tests_of[_name(test)] > 1)
        if len(own) < (WORTH_A_FLAW * (1 + (test.flaws > GRAVE)) if is_poor else 1):
            tests_of[_name(test)] -= 1
            reached_by.subtract(goals[test.id])
            dropped.add(test.id)
    return [test for test in tests if test.id not in dropped]


def _name(test: Test) -> str:
    """Of its function, which shares it with its overloads."""
    return re.sub(r"\([^():]*\)$", "", test.function)


def _goals(test: Test, is_sound: bool) -> set[object]:
    merits = (*test.kills, *((test.function, aspect) for aspect in test.aspects)) if is_sound else ()
    return {*test.covers, *sides_set(test.function, test.case), *merits}


def _repeats(tests: Sequence[Test], keep: Set[str], throws: Set[int]) -> set[str]:
    """Those that a reader would take for a better one, whatever else they reach or kill."""
    seen: set[object] = set()
    repeats = set()
    for test in sorted(tests, key=lambda t: (t.id not in keep, t.flaws, -len(t.kills), len(repr(t.case.statements)))):
        likenesses = set(_likenesses(test, throws))
        if not seen.isdisjoint(likenesses):
            repeats.add(test.id)
        seen |= likenesses
    return repeats


def _passed_on(tests: Sequence[Test], throws: Set[int]) -> set[str]:
    """Those of an error that a test of another function shows in fewer steps, as a wrapper's of the guard behind it."""
    failing = [one for one in tests if one.case.expects_error and (one.covers & throws or any(doubled(one.case)))]

    def error(test: Test) -> object:
        """One helper may throw them all. A message goes on to quote its input."""
        marks = (dict(getattr(one.expected, "fields", ())) for one in test.case.checks if one.expects_error)
        if not test.covers & throws:  # it is a double's failure, as the code words it
            return tuple(one.expected for one in test.case.checks if one.expects_error)
        return test.covers & throws, *(str(getattr(one.get("message"), "value", ""))[:_OPENING] for one in marks)

    nearest = {error(test): test for test in sorted(failing, key=lambda test: -len(test.covers))}
    return {test.id for test in failing if nearest[error(test)].function != test.function}


def _likenesses(test: Test, throws: Set[int]) -> Iterator[object]:
    case = test.case
    if not (case.calls and case.checks) or case.opaque or case.fixtures("driver"):
        return
    if (case.expects_error or reports_error(case.checks, case)) and test.covers.isdisjoint(throws):
        marks = (one.value for check in case.checks for one in walk(check.expected) if isinstance(one, Lit))
        yield from ((_name(test), mark) for mark in marks if _OF_THE_SYSTEM.fullmatch(str(mark)))
    if case.expects_error and (any(doubled(case)) or (len(case.calls) > 2 and not case.fixtures("environment"))):
        worded = (one.expected for one in case.checks if "message" in dict(getattr(one.expected, "fields", ())))
        yield from ((_name(test), error) for error in worded)  # after another set-up
    if case.expects_error or case.fixtures("environment"):
        return
    if test.origin == "relation" and any(aspect.startswith("relation") for aspect in test.aspects):
        yield frozenset(test.calls[-2:])  # either way round
    elif not is_rich(case.checks, case) and _name(test) != test.function and len(case.calls) > 1:
        yield _name(test), tuple(check.expected in DULL for check in case.checks)  # another overload finds nothing
    elif all(check.op == "close" for check in case.checks):
        yield test.function, test.covers  # one formula, on other numbers
    elif is_rich(case.checks, case) and all(check.expected != Lit(True) for check in case.checks):
        firsts = tuple(call.args[:1] for call in case.calls)
        if not any(isinstance(arg, Ref) for args in firsts for arg in args):
            yield test.function, firsts, tuple(check.expected for check in case.checks)
