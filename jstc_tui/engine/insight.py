"""What a session can tell a person about one function: why it lacks tests, and what the agents know of it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import Stop
from jstc_tui.engine import policy
from jstc_tui.engine.part import SessionPart
from jstc_tui.session import lookup, why

if TYPE_CHECKING:
    from jstc_tui.generation.gaps import Gap

_MOST_GAPS = 60
_MOST_EFFORT = 2_000


class Insight(SessionPart):
    def why(self, function: str) -> list[why.Finding]:
        """From what has been tried so far. It runs nothing."""
        with self._log.lock:
            has_fixtures = self._machine.indexed and bool(self._machine.tools.index.fixtures)
            return why.findings(self._state, function, self._caller(function), self._gaps(function), has_fixtures)

    def can_search(self, function: str) -> bool:
        """Whether it has gaps that search has not yet given up on."""
        with self._log.lock:
            return bool(self._gaps(function)) and self._next_attempt(function) is not None

    def search(self, function: str) -> None:
        """Go on with it, without the model, until it gives up on what is left or has kept someone waiting enough."""
        with self._machine.prepared():
            enough = self._state.effort + _MOST_EFFORT
            while self._state.effort < enough and self._gaps(function) and (step := self._next_attempt(function)):
                if self._state.focus != step.function:  # or tests of whatever search wanders into would be kept
                    self._record(ev.Focused(step.function))
                self._record(ev.Requested(step))
                self._machine.fulfil()

    def preview_facts(self, function: str, stop: Stop) -> None:
        """For `Steering.context`, until a step gathers them. Any thread may call it, and nothing is journalled."""
        tools, without = self._machine.tools, frozenset(self._state.agents_off)
        previews = tools.previews  # of this index, if another takes its place meanwhile
        previews[function, without] = tuple(tools.agents.facts(self._function(function), without, stop))

    def _next_attempt(self, function: str) -> ev.Step | None:
        state, caller = self._state, self._caller(function)
        if caller not in state.targets:
            return None
        has_hope = state.searches and policy.search_score(state, state.work[caller]) > 0
        return policy.first_pass(state, caller) or (policy.generate(state, caller, "search") if has_hope else None)

    def _gaps(self, function: str) -> list[Gap] | None:
        tools = self._machine.tools if self._machine.indexed else None
        if tools is None or self._state.chores[:1] == ["sources"]:
            return None
        return tools.gaps.find(self._function(function), self._state.reach.done, _MOST_GAPS)

    def _caller(self, function: str) -> str:
        """The exported function through which tests reach it; empty if there is none."""
        if lookup.outline(self._state, function).public or not self._machine.indexed:
            return function
        return next((route[0] for route in self._machine.tools.graph.routes(function)), "")
