"""What a host does for a worker. This one does nothing, and hosted.py has pytest's."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any


class Host:
    """The bare one."""

    cost = 0  # of each run
    problem = ""  # why no test can run
    error: BaseException | None = None  # behind that, if there is one
    fixtures: Mapping[str, Any] = {}  # the values of those that the running test has asked for

    def harmless_fixtures(self, in_use: Iterable[str]) -> list[str]:
        """Those of the project that a saved test may ask for. `in_use` are the names that its own tests ask for."""
        return []

    def expect(self, fixtures: Iterable[str]) -> None:
        """Tests will ask for these."""

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """In which to import the project's modules, as a file of tests does."""
        yield

    def get_ready(self) -> None:
        """Before a fork: sets up what all tests share."""

    def run(self, test: Callable[[], object], fixtures: Iterable[str] = ()) -> str:
        """Why its set-up or its tear-down failed, if either did."""
        test()
        return ""

    def leave(self) -> None:
        """At the end of a child."""
