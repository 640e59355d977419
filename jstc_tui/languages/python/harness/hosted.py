"""The project's pytest as the host: a plugin that makes each case the body of a test."""

from __future__ import annotations

import contextlib
import gc
import inspect
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pytest

from . import guard, probes, pytest_session, world
from .bare_host import Host
from .contacts import Guard, is_project_file
from .errors import error_text
from .loader import Project
from .vetting import Vetting

_STEP_LIMIT, _SECONDS = 20_000_000, 30.0  # of the project's own set-up
_MARKERS = ("_fixture_function_marker", "_pytestfixturefunction")  # of a fixture, since pytest 8.4 and before
_USUAL = ("app", "client", "db")
_MOST_FIXTURES = 30


class Hosted(Host, pytest_session.Stepping):
    cost = 1000

    def __init__(self, project: Project) -> None:
        self._project = project
        self._items: list[Any] = []
        self._filters: list[Any] = []
        self._test: Callable[[], object] = lambda: None
        self._wanted: Iterable[str] = ()  # the fixtures of that test
        self._expected: set[str] = set()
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
            # pytest-django makes a test database only if a collected test asks for it, and else opens the real one.
            self._items[-1].fixturenames = [*self._items[-1].fixturenames, "db"]
            self._serve(self)
            guard.real_exit(0)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: Any) -> bool:
        Guard.arranging = True
        try:
            self.fixtures = {name: pyfuncitem._request.getfixturevalue(name) for name in self._wanted}
        finally:
            Guard.arranging = False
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

    def harmless_fixtures(self, in_use: Iterable[str]) -> list[str]:
        if self.problem or not self._items:
            return []
        plugins = self._items[0].config.pluginmanager
        modules = (one for one in plugins.get_plugins() if is_project_file(getattr(one, "__file__", None) or ""))
        own = dict(one for module in modules for one in _fixtures_in(module))
        django = getattr(sys.modules.get("django.conf"), "settings", None) if plugins.has_plugin("django") else None
        names = [*sorted(own), *(("client", "db") if django and django.configured else ())]
        if "db" in names and {"db", "django_db_setup"}.isdisjoint(own):
            self.expect(["db"])
        likeliest = sorted(dict.fromkeys(names), key=lambda name: name not in _USUAL)[:_MOST_FIXTURES]
        used = _with_requested(in_use, own)
        return [name for name in likeliest if self._is_harmless(name, name in used)]

    def _is_harmless(self, name: str, is_in_use: bool) -> bool:
        """In a child, so that nothing which one fixture has set or cached hides what the next would do."""
        self.get_ready()
        if child := os.fork():
            return not os.waitpid(child, 0)[1]
        passes = False
        try:
            self._items[0].config.pluginmanager.register(vetting := Vetting(is_in_use))
            passes = not self.run(lambda: None, [name]) and vetting.passes()
            self.leave()
        finally:
            guard.real_exit(not passes)

    def expect(self, fixtures: Iterable[str]) -> None:
        if not self._expected.issuperset(fixtures):
            self._expected.update(fixtures)
            self._is_ready = False

    def get_ready(self) -> None:
        if self._is_ready or self.problem:
            return
        self._is_ready = True
        self.problem, self._holds_fixtures = self.run(lambda: None), True
        if self._expected and not self.problem:  # so that no child has to make the test database
            self.run(lambda: None, sorted(self._expected))
        if threading.active_count() > 1:  # no thread lives through a fork, so each child starts its own
            self._release()
        gc.freeze()

    def leave(self) -> None:
        if not (self._holds_fixtures or self.problem):
            self._holds_fixtures = True
            self._release()

    def run(self, test: Callable[[], object], fixtures: Iterable[str] = ()) -> str:
        """Fixtures wider than one test last, since another is said to follow."""
        self._test, self._wanted = test, fixtures
        _allow_set_up()
        return self.step(self._items[0], self._items[-1])

    def _release(self) -> None:
        if self._holds_fixtures:
            self._holds_fixtures, self._test, self._wanted = False, lambda: None, ()
            _allow_set_up()
            self.step(self._items[0], None)


def _fixtures_in(module: Any) -> Iterator[tuple[str, list[str]]]:
    """The name of each, with those that it asks for."""
    for name, value in vars(module).items():
        markers = (inspect.getattr_static(value, attribute, None) for attribute in _MARKERS)
        if marker := next(filter(None, markers), None):
            yield marker.name or name, [*inspect.signature(inspect.unwrap(value)).parameters]


def _with_requested(names: Iterable[str], requests: dict[str, list[str]]) -> set[str]:
    pending, found = [*names], set[str]()
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += requests.get(name, ())
    return found


def _allow_set_up() -> None:
    probes.begin(_STEP_LIMIT)
    world.World.slept = -_SECONDS
