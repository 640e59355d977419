"""Wall time. It only ever ends work: no other decision reads the clock."""

import time
from collections.abc import Callable
from dataclasses import dataclass

_ENDING_SECONDS, _ENDING_SECONDS_PER_TEST, _ENDING_SECONDS_PER_FILE = 2.5, 0.035, 0.03
_MOST_SLOWNESS = 4.0
_MOST_FOR_ENDING = 0.5
_MOST_FOR_EXISTING_TESTS = 0.25
_LEAST_CONFIRM_SECONDS, _LEAST_CONFIRM_SECONDS_PER_TEST = 20.0, 0.15


@dataclass(frozen=True)
class Budget:
    seconds: float
    started: float  # on `clock`
    clock: Callable[[], float] = time.monotonic

    @property
    def left(self) -> float:
        return self.seconds - (self.clock() - self.started)

    def reserve(self, tests: int, files: int, slowness: float = 1.0) -> float:
        """What the ending needs: tests of exports, pruning, confirming and saving."""
        per_test = _ENDING_SECONDS_PER_TEST * min(max(slowness, 1.0), _MOST_SLOWNESS)
        needed = _ENDING_SECONDS + per_test * tests + _ENDING_SECONDS_PER_FILE * files
        return min(needed, _MOST_FOR_ENDING * self.seconds)

    def for_existing_tests(self) -> "Budget":
        return Budget(min(self.left, _MOST_FOR_EXISTING_TESTS * self.seconds), self.clock(), self.clock)

    def for_confirming(self, tests: int) -> float:
        """An overrun is better than losing tests that nobody has confirmed. Each that misbehaves costs a round."""
        return max(self.left, _LEAST_CONFIRM_SECONDS, _LEAST_CONFIRM_SECONDS_PER_TEST * tests)
