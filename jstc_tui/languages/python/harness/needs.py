"""What a module needs in order to load: variables, and the belief that it has made its folders and log files."""

from __future__ import annotations

import contextlib
import os
import pathlib
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from .contacts import TEMPORARY, Guard, loader, place_of, within
from .guard import intercept, located, unwatched

WRITES = "="  # no variable has this name
by_module: dict[str, set[str]] = {}  # the variables that were read while its code ran, and WRITES
unset: dict[str, None] = {}  # those that were looked for in vain, the latest last. "*" stands for all


class Files:
    withheld = False  # the guard need not refuse folders and logs, since none is made


@contextlib.contextmanager
def supplied(settings: Mapping[str, str], withhold: bool = False) -> Iterator[None]:
    """What the runner's own set-up has set stays."""
    missing = [name for name in settings if unwatched(os.environ.get, name) is None]
    os.environ.update({name: settings[name] for name in missing})
    was_withheld, Files.withheld = Files.withheld, withhold
    try:
        yield
    finally:
        Files.withheld = was_withheld
        for name in missing:
            unwatched(os.environ.pop, name, None)


def _note(need: str) -> None:
    """For every module whose code is running: a cache may keep the next importer from reading it again."""
    frame: Any = sys._getframe()
    while frame:
        by_module.setdefault(frame.f_globals.get("__name__"), set()).add(need)
        frame = frame.f_back


def watch_variables() -> None:
    environment: Any = type(os.environ)
    get, iterate = environment.__getitem__, environment.__iter__

    def look(name: str, is_set: bool) -> None:
        if Guard.active and loader() != "dependency":
            _note(name)
            if not is_set:
                unset[name] = unset.pop(name, None)

    def read(variables: Any, name: Any) -> Any:
        look(os.fsdecode(name), variables.encodekey(name) in variables._data)
        return get(variables, name)

    def listed(variables: Any) -> Any:
        look("*", False)
        return iterate(variables)

    environment.__getitem__, environment.__iter__ = read, listed


def _is_withheld(path: Any) -> bool:
    """What the project's own set-up makes in the project is its business, but the sandbox cannot hold it."""
    real = unwatched(located, path)[1]
    if Guard.active and not Guard.lenient:
        is_refused = Files.withheld and place_of(real) != "own" and real != os.devnull
    else:
        is_refused = place_of(real) == "project" and not os.path.isdir(real)
    if is_refused and not within(TEMPORARY, real):
        _note(WRITES)
        return True
    return False


def withhold_files() -> None:
    """As the fixture in suite/own_copies.py does for a saved test."""
    import logging

    def make(original: Callable[..., None], /, path: Any, *args: Any, **keywords: Any) -> None:
        if keywords.get("dir_fd") is not None or not _is_withheld(path):
            original(path, *args, **keywords)

    def open_log(handler: Any, filename: Any, *args: Any, **keywords: Any) -> None:
        start(handler, os.devnull if _is_withheld(filename) else filename, *args, **keywords)

    intercept(os, "mkdir", make)
    if accessor := getattr(pathlib, "_NormalAccessor", None):  # Python 3.9 and 3.10 hold on to the original
        accessor.mkdir = os.mkdir
    start, logging.FileHandler.__init__ = logging.FileHandler.__init__, open_log  # type: ignore[method-assign,assignment]
