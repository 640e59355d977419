"""Chooses what cases run in: the project's pytest, or nothing at all."""

from __future__ import annotations

import warnings
from collections.abc import Callable

from .bare_host import Host
from .loader import Project


def opened(project: Project) -> Callable[[Callable[[Host], None]], None]:
    """Gives what runs a server in the project's host. Open it before the clocks change, so that pytest's are real."""
    if not project.pytest:
        warnings.simplefilter("ignore")
        return lambda serve: serve(Host())
    from .hosted import Hosted

    return Hosted(project).start
