"""Runs the tests on disk with one mutant after another switched on."""

from __future__ import annotations

import json
import os
import signal
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import pytest

from . import guard, probes, pytest_session
from .loader import Project
from .probes import State

_HANG_SECONDS = 60
_PASSED, _FAILED = 0, 1


class _Run(NamedTuple):
    """Of a test that passes, with no mutant on."""

    position: int
    steps: int
    seconds: float
    infected: list[int]


def _in_child(work: Callable[[], bool]) -> bool:
    if child := os.fork():
        return os.waitpid(child, 0)[1] == _PASSED
    code = _FAILED
    try:
        code = _PASSED if work() else _FAILED
    finally:
        guard.real_exit(code)


def _end_after(seconds: float) -> None:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, seconds)


class _Judge(pytest_session.Stepping):
    def __init__(self, mutants: list[int], folder: str) -> None:
        self._mutants, self._folder = mutants, folder
        self._items: list[Any] = []
        self._sound: dict[tuple[int, ...], bool] = {}

    def _runs(self) -> list[_Run]:
        """A test that ends its process costs only itself."""
        wanted = set(self._mutants)
        with open(os.path.join(self._folder, "runs"), "a+", buffering=1, encoding="utf-8") as log:

            def logged() -> list[Any]:
                log.seek(0)
                return list(map(json.loads, log))

            def measure(start: int) -> bool:
                for position in range(start, len(self._items)):
                    probes.begin(float("inf"))
                    _end_after(_HANG_SECONDS)
                    began, following = time.monotonic(), self._items[position + 1 : position + 2] or [None]
                    failure = self.step(self._items[position], following[0])
                    run = position, len(probes.hits), time.monotonic() - began, list(probes.infected & wanted)
                    print(json.dumps(None if failure else run), file=log)
                return True

            while not _in_child(lambda: measure(len(logged()))):
                log.seek(0, os.SEEK_END)
                print("null", file=log)
            return [_Run(*run) for run in logged() if run]

    def _pass(self, runs: list[_Run], mutant: int = -1) -> bool:
        def work() -> bool:
            State.mutant = mutant
            items = [self._items[run.position] for run in runs]
            for run, item, following in zip(runs, items, [*items[1:], None]):
                probes.begin(20 * run.steps + 200_000)  # it may have to set up what an earlier test did
                _end_after(10 * run.seconds + 5)
                if self.step(item, following) or State.exhausted:
                    return False
            return True

        return _in_child(work)

    def _is_sound(self, runs: list[_Run]) -> bool:
        """Whether they pass without the tests between them."""
        key = tuple(run.position for run in runs)
        if key not in self._sound:
            self._sound[key] = self._pass(runs)
        return self._sound[key]

    def _is_killed(self, mutant: int, runs: list[_Run]) -> bool:
        if not runs or self._pass(runs, mutant):
            return False
        return self._is_sound(runs) or any(self._is_sound([run]) and not self._pass([run], mutant) for run in runs)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        self._items, ran_at_import = session.items, set(probes.infected)
        runs = self._runs()
        with open(os.path.join(self._folder, "verdicts"), "w", buffering=1, encoding="utf-8") as out:
            for mutant in self._mutants if runs else ():
                is_killed = self._is_killed(mutant, [run for run in runs if mutant in run.infected])
                if is_killed or mutant not in ran_at_import:  # which was over before it could be switched on
                    print(mutant, int(is_killed), file=out)
        guard.real_exit(0)


def main(folder: str) -> None:
    """Reads `plan.json` in the folder. Writes a line to `verdicts` for each mutant that it has judged."""
    with open(os.path.join(folder, "plan.json"), encoding="utf-8") as file:
        plan = json.load(file)
    pytest_session.run(Project(), plan, [_Judge(plan["mutants"], folder)])
