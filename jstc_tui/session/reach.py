"""The goals of the indexed sources, and which of them are reached."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Set
from itertools import groupby
from typing import Literal

from jstc_tui.domain.code import Function
from jstc_tui.domain.events import FileGoals, Outline
from jstc_tui.domain.outcome import Coverage, Goal, coverage
from jstc_tui.domain.sketch import among

_KINDS: dict[str, Literal["statement", "branch", "function", "mutant"]] = {
    "s": "statement", "b": "branch", "f": "function", "m": "mutant",
}  # fmt: skip


class Reach:
    def __init__(
        self, files: Iterable[FileGoals] = (), unread: Iterable[tuple[str, int]] = (), scope: Set[str] | None = None
    ) -> None:
        self.files = {file.path: file for file in files}
        self.counted = among(self.files, scope)  # of the others, only some of the tests have run
        self.unread = dict(unread)  # lines of code, by file. Each counts as a statement that has not run
        self.done: set[int] = set()  # covered or killed
        counted = (self.files[path] for path in self.counted)
        self._kinds = {id: kind for file in counted for id, kind in zip(file.ids, file.kinds, strict=True)}
        self._totals = Counter(self._kinds.values())
        self._totals["s"] += sum(self.unread.values())
        self._counts: Counter[str] = Counter()
        self._sorted: dict[str, list[Goal]] = {}

    def add(self, goals: frozenset[int]) -> frozenset[int]:
        """Returns those that are new."""
        new = goals - self.done
        self.done |= new
        self._counts += self.count(new)
        return new

    def clear(self) -> None:
        self.done = set()
        self._counts = Counter()

    def count(self, goals: Iterable[int]) -> Counter[str]:
        """By the first letter of their kind."""
        return Counter(self._kinds.get(id, "") for id in goals)

    @property
    def total(self) -> Coverage:
        return Coverage(*((self._counts[kind], self._totals[kind]) for kind in "sbm"))

    def goals(self, file: str, first: int = 0, last: int = 1 << 30) -> list[Goal]:
        """By line, and without their text, which only the runner has."""
        if file not in self._sorted:
            table = self.files.get(file, FileGoals(file, ""))
            rows = sorted(zip(table.lines, table.ids, table.kinds, strict=True))
            self._sorted[file] = [Goal(id, _KINDS[kind], file, line) for line, id, kind in rows]
        goals = self._sorted[file]
        return goals[bisect_left(goals, first, key=_line) : bisect_right(goals, last, key=_line)]

    def entries(self, function: Outline | Function) -> set[int]:
        """The goals for entering it, or a function within it."""
        goals = self.goals(function.file, function.line, function.end_line)
        return {goal.id for goal in goals if goal.kind == "function"}

    def within(self, file: str, first: int = 0, last: int = 1 << 30) -> Coverage:
        return coverage(self.goals(file, first, last), self.done)

    def mutants_beside(self, covered: frozenset[int]) -> frozenset[int]:
        """Those whose nearest statement, on their line or above it, is among `covered`."""
        found = []
        for path in (path for path, file in self.files.items() if not covered.isdisjoint(file.ids)):
            ran = False
            for _, group in groupby(self.goals(path), _line):
                goals = list(group)
                if plain := [goal.id for goal in goals if goal.kind != "mutant"]:
                    ran = not covered.isdisjoint(plain)
                found += [goal.id for goal in goals if ran and goal.kind == "mutant"]
        return frozenset(found)

    def renumbering(self, newer: Reach) -> dict[int, int]:
        """The new ids of the goals in files that have not changed."""
        ids: dict[int, int] = {}
        for path, old in self.files.items():
            new = newer.files.get(path)
            if new and (new.digest, new.kinds) == (old.digest, old.kinds):
                ids.update(zip(old.ids, new.ids, strict=True))
        return ids


def _line(goal: Goal) -> int:
    return goal.line
