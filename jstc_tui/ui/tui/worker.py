"""The one thread on which the session works, so that the screen never waits."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Job:
    label: str
    run: Callable[[], None]
    stopped: bool = False


class Worker:
    def __init__(self, interrupt: Callable[[], None], changed: Callable[[], None]) -> None:
        self._interrupt, self._changed = interrupt, changed
        self._jobs: deque[Job] = deque()  # the first is running
        self._lock = threading.Lock()

    @property
    def label(self) -> str:
        """Of the job in progress; empty when idle."""
        with self._lock:
            return self._jobs[0].label if self._jobs else ""

    def submit(self, job: Job) -> None:
        """`job.run` must not raise."""
        with self._lock:
            self._jobs.append(job)
            if len(self._jobs) == 1:
                threading.Thread(target=self._drain, name="session", daemon=True).start()
        self._changed()

    def stop(self, only: str = "") -> None:
        """End the job in progress and drop those that wait, or `only` those with that label."""
        with self._lock:
            for job in self._jobs:
                job.stopped |= only in ("", job.label)
        self.insist()

    def insist(self) -> None:
        """Call this often: a session forgets a stop that comes just before it starts a call."""
        with self._lock:
            if self._jobs and self._jobs[0].stopped:
                self._interrupt()

    def _drain(self) -> None:
        more = True
        while more:
            if not self._jobs[0].stopped:
                self._jobs[0].run()
            with self._lock:
                self._jobs.popleft()
                more = bool(self._jobs)
            self._changed()
