"""Runs the project's fixtures under the guard, since no guard stops one that a saved test asks for."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Iterator
from typing import Any

import pytest

from . import contacts, guard, needs
from .contacts import Guard


class Vetting:
    """A plugin, for one child. `is_in_use`: the project's own tests ask for the fixture, so it runs in any case."""

    def __init__(self, is_in_use: bool) -> None:
        self._is_in_use = is_in_use
        self._watched: list[tuple[Any, Any]] = []
        guard.faults.clear()
        contacts.take()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Iterator[None]:
        code = getattr(inspect.unwrap(fixturedef.func), "__code__", None)
        if not (Guard.arranging and code and contacts.is_project_file(code.co_filename)):
            yield
            return
        self._watched.append((fixturedef, request))
        tear_down = contextlib.ExitStack()
        fixturedef.addfinalizer(tear_down.close)  # finalizers run in reverse, so these two surround its own
        with self._guarded():
            yield
        fixturedef.addfinalizer(lambda: tear_down.enter_context(self._guarded()))

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        was_active = Guard.active
        with needs.supplied({}, withhold=self._is_in_use):
            Guard.active = Guard.vetting = True
            try:
                yield
            finally:
                Guard.active = Guard.vetting = was_active

    def passes(self) -> bool:
        """Once the test has run. It tears down those that outlast a test."""
        for fixturedef, request in reversed(self._watched):
            fixturedef.finish(request)
        return not guard.faults and (self._is_in_use or not any(map(_is_in_vain, contacts.take())))


def _is_in_vain(contact: contacts.Contact) -> bool:
    """A look for a variable or a path that the user may have, and that may lead to their data."""
    act, _, place, found, loading = contact
    return act in ("reads", "probes", "lists") and found is None and place != "installed" and loading != "dependency"
