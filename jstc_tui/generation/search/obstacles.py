"""What search's runs show of why it gets no further. It only listens, and so changes nothing that search does."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass
from os.path import commonprefix
from typing import NamedTuple

from jstc_tui.domain import safety
from jstc_tui.domain.case import Call, Case
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.obstacles import Lack, Obstacle
from jstc_tui.domain.outcome import Comparison, Goal, Goals, Outcome
from jstc_tui.domain.text import clip

MOST_ERRORS, MOST_COMPARISONS = 3, 2  # that are reported, for a function and for a condition
_MOST_TALLIED = 100  # errors of one function
_NOTABLE = 0.1  # of the calls, for an error that is not the commonest
_CONDITION_LINES = 5
_LONGEST_TEXT, _LONGEST_CODE = 300, 600


@dataclass
class _Error:
    case: Case  # the first, since search starts with its plainest calls
    outcome: Outcome
    count: int = 0


class _Near(NamedTuple):
    distance: float
    comparison: Comparison
    case: Case


class Obstacles:
    def __init__(self, index: Index, goals: Goals) -> None:
        self._goals, self._names = goals, set(map(_called_as, index.public))
        self.calls: defaultdict[str, int] = defaultdict(int)  # by function
        self._errors: defaultdict[str, dict[object, _Error]] = defaultdict(dict)
        self._nearest: dict[int, _Near | None] = {}  # by goal; None once the comparison has gone both ways
        self._refusals: dict[int, tuple[str, Case]] = {}  # by goal

    def note(self, function: Function, case: Case, outcome: Outcome) -> None:
        self.calls[function.id] += 1
        if (text := _ending(outcome)) and not self._has_strayed(function, case, outcome):
            errors, key = self._errors[function.id], (outcome.ended_at, text.partition(":")[0])
            if key in errors or len(errors) < _MOST_TALLIED:
                errors.setdefault(key, _Error(case, outcome)).count += 1
        if outcome.status != "ok":
            self.refused(case, outcome.covered.difference(self._refusals), f"it then fails: {text}")
        for one in outcome.comparisons:
            self._compared(one, case)

    def refused(self, case: Case, goals: Iterable[int], reason: str) -> None:
        """It reaches these, and yet makes no test."""
        self._refusals.update(dict.fromkeys(goals, (reason, case)))

    def _has_strayed(self, function: Function, case: Case, outcome: Outcome) -> bool:
        """Whether it got as far as a last call of some other function."""
        last = case.statements[-1]
        name = last.callee.path[-1:] if isinstance(last, Call) and len(outcome.results) == len(case.statements) else ()
        return bool(name) and name in self._names and name != _called_as(function)

    def _compared(self, one: Comparison, case: Case) -> None:
        best = self._nearest.get(one.goal)
        if best is None:
            self._nearest.setdefault(one.goal, _Near(_distance(one), one, case))
        elif best.comparison.held != one.held:
            self._nearest[one.goal] = None
        elif one != best.comparison and (distance := _distance(one)) < best.distance:
            self._nearest[one.goal] = _Near(distance, one, case)

    def report(self, function: Function, gaps: Set[int], show: Callable[[Case], str]) -> Iterator[Obstacle]:
        """Those before `gaps`, which are the first goals of the places that tests miss."""

        def code(case: Case) -> str:
            return show(case)[:_LONGEST_CODE].rstrip()

        commonest = sorted(self._errors[function.id].values(), key=lambda error: -error.count)[:MOST_ERRORS]
        for error in commonest if gaps else ():
            if error is commonest[0] or error.count >= _NOTABLE * self.calls[function.id]:
                outcome = error.outcome
                text, lack = clip(_ending(outcome), _LONGEST_TEXT), _lack(function, outcome)
                yield Obstacle("error", text, *outcome.ended_at, code(error.case), error.count, *lack)
        for goal in (self._goals[id] for id in sorted(gaps)):
            if goal.id in self._refusals:
                reason, case = self._refusals[goal.id]
                yield Obstacle("refusal", clip(reason, _LONGEST_TEXT), goal.file, goal.line, code(case))
            elif goal.kind == "branch":
                for near in self._within(goal)[:MOST_COMPARISONS]:
                    yield Obstacle(
                        "comparison", self._told(near.comparison, goal), goal.file, goal.line, code(near.case)
                    )

    def _within(self, branch: Goal) -> list[_Near]:
        """The comparisons in its condition."""
        around = self._goals.within(branch.file, branch.line - _CONDITION_LINES, branch.line + _CONDITION_LINES)
        nearby = (one for one in around if one.kind == "mutant" and one.text and one.text in branch.text)
        own = [one for one in around if one.line == branch.line and self._nearest.get(one.id)] or nearby
        return [near for one in own if (near := self._nearest.get(one.id))]

    def _told(self, one: Comparison, branch: Goal) -> str:
        site = self._goals[one.goal]
        is_part = site.kind == "mutant" and site.text != branch.text
        return f"{one.left} against {one.right}" + f" in `{site.text}`" * is_part


def _called_as(function: Function) -> tuple[str, ...]:
    return (function.member,) if function.member or not function.access else function.access.path[-1:]


def _ending(outcome: Outcome) -> str:
    """Empty if the call went through."""
    if outcome.status != "ok" or outcome.raised:
        return outcome.any_error or outcome.status
    last = outcome.results[-1] if outcome.results else None
    if last and (last.is_refusal or last.status >= 300):
        return f"it {'replies' if last.type == 'reply' else 'exits with'} {last.status}"
    return ""


def _distance(one: Comparison) -> float:
    """Texts that start alike are near. A value that is missing, or of another type, is as far as can be."""
    try:
        distance = abs(float(one.left) - float(one.right))
    except ValueError:
        shared = len(commonprefix((one.left, one.right)))
        return 1 / shared if shared else math.inf
    return math.inf if math.isnan(distance) else distance


def _lack(function: Function, outcome: Outcome) -> tuple[Lack, str]:
    if (
        (outcome.seams and outcome.status != "ok")
        or outcome.cause == "network"
        or any(c.act in ("contacts", "starts") for c in outcome.contacts)
    ):
        return "dependency", outcome.seams[0].member if outcome.seams else ""
    if outcome.cause == "import":
        return "package", ""
    unset = (one.subject for one in safety.variables(outcome.contacts) if one.found is None and one.subject.isupper())
    name = next((name for name in unset if name in outcome.any_error or name in function.source), "")
    return "variable" if name else "", name
