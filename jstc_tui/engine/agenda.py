"""Keeps the policy's rankings current, so that choosing a step does not scan the project."""

import heapq
from itertools import takewhile

from jstc_tui.domain.events import Indexed, Step
from jstc_tui.engine import policy
from jstc_tui.session.state import State


class Agenda:
    """Only a cache: a new one gives the same step for the same state."""

    def __init__(self) -> None:
        self._followed: tuple[State, Indexed | None] | None = None

    def next_step(self, state: State) -> Step | None:
        self._follow(state)
        rankings = (self._for_search, self._for_model, self._for_values)
        next_up = policy.NextUp(next(iter(self._unvisited), ""), *(ranking.best[1] for ranking in rankings))
        return policy.next_step(state, next_up)

    def _follow(self, state: State) -> None:
        if not (self._followed and self._followed[0] is state and self._followed[1] is state.index):
            self._followed, self._seen = (state, state.index), 0
            self._targets, self._unvisited = frozenset(state.targets), dict.fromkeys(state.targets)
            self._for_search, self._for_model, self._for_values = Ranking(), Ranking(), Ranking()
        news = list(takewhile(lambda id: state.touched[id] > self._seen, reversed(state.touched)))
        for function in (id for id in reversed(news) if id in self._targets):
            work = state.work[function]
            self._for_search.set(function, policy.search_score(state, work) if state.searches else 0)
            self._for_model.set(function, policy.model_score(state, work) * state.functions[function].takes_input)
            self._for_values.set(function, policy.values_score(state, work))
            if function in self._unvisited and policy.first_pass(state, function) is None:
                del self._unvisited[function]
        self._seen = state.touched[news[0]] if news else self._seen


class Ranking:
    """Functions by score, with the best one at hand."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, str]] = []
        self._current: dict[str, int] = {}  # function -> the serial number of its live entry
        self._serial = 0

    def set(self, function: str, score: float) -> None:
        """A score of 0 takes it out. Of equal scores, the one that has waited longest wins."""
        self._serial += 1
        self._current[function] = self._serial
        if score > 0:
            heapq.heappush(self._heap, (-score, self._serial, function))
        while self._heap and self._current[self._heap[0][2]] != self._heap[0][1]:
            heapq.heappop(self._heap)

    @property
    def best(self) -> tuple[float, str]:
        return (-self._heap[0][0], self._heap[0][2]) if self._heap else (0.0, "")
