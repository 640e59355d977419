"""What cases run in: the project's pytest (hosted.py), or nothing at all."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterator

from .loader import Project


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


def opened(project: Project) -> Callable[[Callable[[Host], None]], None]:
    """Gives what runs a server in the project's host. Open it before the clocks change, so that pytest's are real."""
    if not project.pytest:
        warnings.simplefilter("ignore")
        return lambda serve: serve(Host())
    from .hosted import Hosted

    return Hosted(project).start
