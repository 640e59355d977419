"""Wall time. It only ever ends work: no other decision reads the clock."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from jstc_tui.session.state import State

_ENDING_SECONDS, _ENDING_SECONDS_PER_TEST = 2.5, 0.035
_MOST_SLOWNESS = 4.0
_MOST_FOR_ENDING = 0.5
_MOST_FOR_EXISTING_TESTS = 0.25
_MOST_FOR_KILLS, _MOST_SECONDS_FOR_KILLS = 0.2, 60.0
_LEAST_CONFIRM_SECONDS, _LEAST_CONFIRM_SECONDS_PER_TEST = 20.0, 0.15


@dataclass
class Budget:
    seconds: float
    started: float  # on `clock`
    clock: Callable[[], float] = time.monotonic

    @property
    def left(self) -> float:
        return self.seconds - (self.clock() - self.started)

    @contextmanager
    def paused(self) -> Iterator[None]:
        began = self.clock()
        try:
            yield
        finally:
            self.started += self.clock() - began

    def reserve(self, state: State) -> float:
        """What the ending needs: pruning, confirming and saving."""
        per_test = _ENDING_SECONDS_PER_TEST * min(max(state.slowness, 1.0), _MOST_SLOWNESS)
        guessed = per_test * len(state.tests)
        # A checkpoint shows what it really takes. Much of that is start-up, so scaling it errs on the long side.
        scaled = state.confirming_seconds * len(state.tests) / len(state.proven.tests) if state.proven.tests else 0
        confirming = max(_ENDING_SECONDS + min(guessed, scaled or guessed), state.confirming_seconds)
        return min(confirming, _MOST_FOR_ENDING * self.seconds)

    def for_existing_tests(self) -> "Budget":
        return Budget(min(self.left, _MOST_FOR_EXISTING_TESTS * self.seconds), self.clock(), self.clock)

    def for_kills(self) -> "Budget":
        """For trying the tests on disk against mutants."""
        return Budget(min(_MOST_FOR_KILLS * self.left, _MOST_SECONDS_FOR_KILLS), self.clock(), self.clock)

    def for_confirming(self, tests: int) -> float:
        """After this no further round starts. Each test that misbehaves costs one, and an overrun beats a loss."""
        return max(self.left, _LEAST_CONFIRM_SECONDS, _LEAST_CONFIRM_SECONDS_PER_TEST * tests)
