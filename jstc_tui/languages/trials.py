"""Runs a test runner in the sandbox, and reads from its log which tests passed, failed or hung.

A harness appends one line of JSON to the log for each event: its kind, the ids of the tests concerned, and a detail.

    started, ended   a test, or a hook of several
    passed           with its milliseconds
    failed           with the reason
    unsafe, late     with the reason: the guard objected, or an error was not caught

Other kinds are between an adapter and its harness.
"""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.suite import Conditions, Key, Trial
from jstc_tui.sandbox import Finished, Jail, Sandbox

HANG_SECONDS = 60  # in one test, under a runner that has no timeout of its own


class Event(NamedTuple):
    kind: str
    ids: list[str]
    detail: Any


@dataclass(frozen=True)
class LoggedRun:
    runner: str
    events: list[Event]
    finished: Finished | None  # None if a test hung

    @property
    def ended_in_a_test(self) -> bool:
        return [event.kind for event in self.events if event.kind in ("started", "ended")][-1:] == ["started"]

    @property
    def interruption(self) -> str:
        """Why the runner was stopped, if it was."""
        if self.finished is None:
            return "the test runner stopped responding"
        return f"{self.runner} did not finish in {LONGEST_RUN:g} s" if self.is_overdue else ""

    @property
    def is_overdue(self) -> bool:
        """The run as a whole took too long, which is no test's fault."""
        return self.finished is not None and self.finished.ended == "timeout"

    def details(self, kind: str) -> list[Any]:
        return [event.detail for event in self.events if event.kind == kind]

    def add_to(self, trial: Trial, key_of: Callable[[str], Key | None]) -> None:
        """A test's first fault stands."""
        last: list[Key] = []
        disturbed = False
        for kind, ids, detail in self.events:
            tests = list(filter(None, map(key_of, ids)))
            if kind == "started":
                last = tests
            elif kind == "passed":
                trial.note_pass(tests[0], float(detail) / 1000)
            elif kind in ("unsafe", "late"):
                trial.misbehaved = dict.fromkeys(tests, detail) | trial.misbehaved
                disturbed |= kind == "late" and bool(tests)
            elif kind == "failed" and not disturbed:  # after an uncaught error, a runner abandons the test it was in
                trial.failed = dict.fromkeys(tests, detail) | trial.failed
        if self.finished is None:
            trial.misbehaved = dict.fromkeys(last, "it does not finish in time") | trial.misbehaved
        elif self.ended_in_a_test and not disturbed and not self.is_overdue:
            trial.misbehaved = dict.fromkeys(last, "it ends the test process") | trial.misbehaved


def under(conditions: Conditions, jail: Jail, env: Mapping[str, str] | None = None) -> Jail:
    return replace(jail, env={**jail.env, **conditions.env, **(env or {})}, shows_ignored=conditions.shows_ignored)


def run_logged(
    runner: str, sandbox: Sandbox, command: Sequence[str], jail: Jail, stop: Stop, hang_seconds: float = HANG_SECONDS
) -> LoggedRun:
    """The variable JSTC_LOG names the log. Starting and loading may take long, so only a test can hang."""
    log = jail.scratch.resolve() / "log"
    log.touch()
    size, grown_at = 0, time.monotonic()

    def hangs() -> bool:
        nonlocal size, grown_at
        if size != (size := log.stat().st_size):
            grown_at = time.monotonic()
        return time.monotonic() - grown_at > hang_seconds and any(one.kind == "started" for one in _events(log)[-1:])

    finished, jail = None, replace(jail, env={**jail.env, "JSTC_LOG": str(log)})
    with suppress(Cancelled):
        finished = sandbox.run(command, jail, LONGEST_RUN, lambda: stop() or hangs())
    if stop():
        raise Cancelled
    return LoggedRun(runner, _events(log), finished)


def _events(log: Path) -> list[Event]:
    events = []
    for line in log.read_bytes().splitlines():
        with suppress(ValueError):  # the last line of a killed process may be cut short
            events.append(Event(*json.loads(line)))
    return events
