"""Tells a test that hangs from a machine that is slow."""

import time
from collections.abc import Callable
from pathlib import Path


class Stall:
    """Notices that a runner's log has stopped growing while `is_in_test()`. Starting and loading may take long."""

    def __init__(self, log: Path, seconds: float, is_in_test: Callable[[], bool]) -> None:
        self._log, self._seconds, self._is_in_test = log, seconds, is_in_test
        self._size, self._since = 0, time.monotonic()

    def __call__(self) -> bool:
        size, now = self._log.stat().st_size, time.monotonic()
        if size != self._size:
            self._size, self._since = size, now
        return now - self._since > self._seconds and self._is_in_test()
