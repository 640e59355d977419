"""The project's pytest as the host: a plugin that makes each case the body of a test."""

from __future__ import annotations

import contextlib
import gc
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import pytest

from . import guard, probes, pytest_session, world
from .bare_host import Host
from .errors import error_text
from .loader import Project

_STEP_LIMIT, _SECONDS = 20_000_000, 30.0  # of the project's own set-up


class Hosted(Host, pytest_session.Stepping):
    cost = 1000

    def __init__(self, project: Project) -> None:
        self._project = project
        self._items: list[Any] = []
        self._filters: list[Any] = []
        self._test: Callable[[], object] = lambda: None
        self._is_ready = self._holds_fixtures = False

    def start(self, serve: Callable[[Host], None]) -> None:
        self._serve = serve
        self._project.watch_set_up()
        _allow_set_up()
        said: Any = sys.stderr
        try:
            self.error = pytest_session.run(self._project, self._project.pytest, [self])[1]
        except BaseException as error:
            self.error = error
        cause = error_text(self.error) if self.error else said.getvalue().strip().rpartition("\n")[2]
        self.problem = self.problem or cause or "it runs no test"
        serve(self)

    def pytest_itemcollected(self, item: Any) -> None:
        self._items += [item] * isinstance(item, pytest.Function)
        self._filters = list(warnings.filters)

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.problem = self.problem or pytest_session.last_line(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> bool:
        if self._items:
            self._serve(self)
            guard.real_exit(0)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self) -> bool:
        self._test()
        _allow_set_up()
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> None:
        self.error = call.excinfo.value if call.excinfo else self.error

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """Files of tests are imported before any fixture is set up."""
        self._release()
        self._is_ready = False
        with warnings.catch_warnings():
            warnings.resetwarnings()
            warnings.filters.extend(self._filters)  # type: ignore[attr-defined]
            yield

    def get_ready(self) -> None:
        if self._is_ready or self.problem:
            return
        self._is_ready = True
        self.problem, self._holds_fixtures = self.run(lambda: None), True
        if threading.active_count() > 1:  # no thread lives through a fork, so each child starts its own
            self._release()
        gc.freeze()

    def leave(self) -> None:
        if not (self._holds_fixtures or self.problem):
            self._holds_fixtures = True
            self._release()

    def run(self, test: Callable[[], object]) -> str:
        """Fixtures wider than one test last, since another is said to follow."""
        self._test = test
        _allow_set_up()
        return self.step(self._items[0], self._items[-1])

    def _release(self) -> None:
        if self._holds_fixtures:
            self._holds_fixtures, self._test = False, lambda: None
            _allow_set_up()
            self.step(self._items[0], None)


def _allow_set_up() -> None:
    probes.begin(_STEP_LIMIT)
    world.World.slept = -_SECONDS
