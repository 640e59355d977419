"""What the tests have not reached yet, why, and the scenarios that aim at it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cached_property
from itertools import islice
from typing import Literal

from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.graph import Relations
from jstc_tui.domain.outcome import Goal, Goals
from jstc_tui.domain.records import record
from jstc_tui.domain.text import clip, source_lines
from jstc_tui.generation.scenarios import aimed_at, describe, is_guard

# The first two are functions that never ran; the others are gaps in functions that did.
GapKind = Literal["not invoked", "not exported", "branch", "error handling", "default parameter"]


@record
class Gap:
    kind: GapKind
    function: str  # the id of the innermost function that holds it
    goal: int
    file: str
    line: int
    text: str  # what a test must bring about


class Gaps:
    """Built for one index and its goals. `covered` is always every goal id reached so far."""

    def __init__(self, index: Index, graph: Relations, goals: Goals) -> None:
        self._index = index
        self._graph = graph
        self._goals = goals

    def find(self, function: Function, covered: Set[int], most: int | None = None) -> list[Gap]:
        """The gaps in a function, then in the unexported ones that it reaches. One for each place that is missed."""
        reached = (self._index.by_id[id] for id in self._graph.reached(function.id))
        gaps = (gap for holder in (function, *reached) for gap in self._within(holder, covered))
        return list({gap.goal: gap for gap in islice(gaps, most)}.values())

    def scenarios(self, function: Function, covered: Set[int]) -> list[Scenario]:
        """A scenario for each gap that a call to this public function may close. Its id is the same each time."""
        return [self._scenario(function, self._goals[gap.goal], gap.text) for gap in self.find(function, covered)]

    def at(self, file: str, line: int, covered: Set[int]) -> Scenario:
        """A scenario that reaches a line which the user points at. Raises JstcError where there can be none."""
        goals = [goal for goal in self._goals.within(file, line, line) if goal.kind != "mutant"]
        if not goals:
            raise JstcError(f"{file}:{line} starts no statement or branch. Point at a line that does.")
        holder = self._holder(file, line)
        routes = self._graph.routes(holder.id) if holder else []
        if not routes:
            raise JstcError(f"No exported function is known to reach {file}:{line}. Type a call that does.")
        goal = min(goals, key=lambda goal: (goal.id in covered, goal.kind != "branch"))
        return self._scenario(self._index.by_id[routes[0][0]], goal, self._gap(goal).text)

    def _within(self, function: Function, covered: Set[int]) -> Iterator[Gap]:
        goals = [g for g in self._goals.within(function.file, function.line, function.end_line) if g.kind != "mutant"]
        touched = {goal.line for goal in goals if goal.id in covered}
        explained = 0  # the last line of a function that never ran
        in_gap = False  # what follows a gap is most often missed for the same reason, until some line runs again
        line = 0
        for goal in sorted(goals, key=lambda goal: (goal.line, goal.kind != "function", goal.kind != "branch")):
            if goal.line != line:
                line, in_gap = goal.line, in_gap and goal.line not in touched
            if goal.id in covered or goal.line <= explained:
                continue
            if goal.kind == "function":
                explained = (self._holder(goal.file, goal.line) or function).end_line
            fork = goal.construct in ("catch", "switch") or (goal.kind == "branch" and goal.line in touched)
            if fork or not in_gap:
                yield self._gap(goal)
            in_gap = True

    def _gap(self, goal: Goal) -> Gap:
        holder = self._holder(goal.file, goal.line)
        assert holder is not None
        code = "".join(source_lines(holder, self._index)[goal.line - holder.line :][:1])
        kind: GapKind
        if goal.kind == "function":
            kind = "not invoked" if holder.public or holder.parent else "not exported"
            text = f"`{clip(code, 70)}` runs" if holder.parent and not holder.public else f"`{holder.name}` is called"
        elif goal.construct == "default":
            kind, text = "default parameter", describe(goal)
        elif goal.construct == "catch":
            kind, text = "error handling", f"an error is caught, and `{clip(code, 70)}` runs"
        elif goal.kind == "branch":
            kind, text = "error handling" if is_guard(goal, holder) else "branch", describe(goal)
        else:
            kind, text = "error handling" if goal.construct == "throw" else "branch", f"`{clip(code, 70)}` runs"
        return Gap(kind, holder.id, goal.id, goal.file, goal.line, text)

    def _scenario(self, function: Function, goal: Goal, text: str) -> Scenario:
        holder = self._holder(goal.file, goal.line)
        outside = goal.file != function.file or not function.line <= goal.line <= function.end_line
        if holder and outside and goal.kind != "function":
            text = f"{text} in `{holder.name}`"
        return aimed_at(function, goal, text)

    def _holder(self, file: str, line: int) -> Function | None:
        around = (function for function in self._by_file[file] if function.line <= line <= function.end_line)
        return min(around, key=lambda function: function.end_line - function.line, default=None)

    @cached_property
    def _by_file(self) -> dict[str, list[Function]]:
        functions = defaultdict(list)
        for function in self._index.functions:
            functions[function.file].append(function)
        return functions
