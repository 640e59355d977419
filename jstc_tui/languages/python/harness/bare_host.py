"""What a host does for a worker. This one does nothing, and hosted.py has pytest's."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator


class Host:
    """The bare one."""

    cost = 0  # of each run
    problem = ""  # why no test can run
    error: BaseException | None = None  # behind that, if there is one

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """In which to import the project's modules, as a file of tests does."""
        yield

    def get_ready(self) -> None:
        """Before a fork: sets up what all tests share."""

    def run(self, test: Callable[[], object]) -> str:
        """Why its set-up or its tear-down failed, if either did."""
        test()
        return ""

    def leave(self) -> None:
        """At the end of a child."""
