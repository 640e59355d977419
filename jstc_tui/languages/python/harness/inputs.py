"""Notes the paths and the variables that code looks at, and the project's modules that it fails to find."""

from __future__ import annotations

import builtins
import importlib.util
import io
import os
import pathlib
import re
import stat
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from typing import Any, cast

from .contacts import PROJECT, Guard, contacts, is_asked_by_code, note, place_of
from .guard import WRITING, intercept, located, unwatched, use
from .machine import decoy_for, tempting_value
from .probes import State
from .world import World

_PRIVATE_MODULE = re.compile(r"(^|_)(local|secrets?|private|credentials)($|_)")


def _found_at(real: str) -> str | None:
    """A file that the sandbox masks is not found."""
    try:
        mode = os.stat(real).st_mode
        if stat.S_ISDIR(mode):
            names = [name for name in os.listdir(real) if not name.startswith(".")]
            return "package" if "__init__.py" in names else "folder" if names else "empty folder"
        if stat.S_ISREG(mode):
            os.close(os.open(real, os.O_RDONLY))
            return "file"
    except (OSError, ValueError):
        pass
    return None


def _trace(real: str, place: str) -> None:
    trace, steps = State.trace, list(traceback.walk_stack(sys._getframe()))[::-1]
    trace.file_users.update(frame.f_code for frame, _ in steps)
    if place == "own" and not os.path.lexists(real):
        trace.absent.append(real)
    elif place == "home" and not any(name == "HOME" for _, name, *_ in contacts):  # else a test can move it
        trace.at_home = trace.at_home or steps


def _look(act: str, path: Any, folder: Any, wants_content: bool, asks_to_write: bool) -> Any:
    """Gives the path to use."""
    if isinstance(path, int):
        use(path)
        return path
    try:
        given, real = located(path, folder)
    except (TypeError, ValueError):
        return path  # the real function has its own words for that
    place = place_of(real)
    if State.looks and place != "installed":
        _trace(real, place)
    if place == "own" or real == os.devnull or not given:
        return path
    found = None if asks_to_write else _found_at(real)  # only the sandbox keeps it from being written
    note(act, given, place, found)
    if Guard.leaving and os.path.dirname(given) in os.get_exec_path():
        Guard.leaving("which", True)
    return decoy_for(given, place, found, wants_content) or path


def _looking(act: str, parameter: str = "path") -> Callable[..., Any]:
    def call(original: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
        if not (Guard.active and is_asked_by_code()):
            return original(*args, **keywords)
        path, *rest = args or [keywords.pop(parameter, ".")]
        opens, mode = original.__name__ == "open", rest[0] if rest else keywords.get("mode", keywords.get("flags", 0))
        writes = bool(mode & WRITING if isinstance(mode, int) else set(str(mode)) & set("wax+"))
        if not (opens and writes):  # that is for the guard
            asks_to_write = original.__name__ == "access" and isinstance(mode, int) and bool(mode & os.W_OK)
            shown = unwatched(_look, act, "." if path is None else path, keywords.get("dir_fd"), opens, asks_to_write)
            path = path if path is None else shown
        return _resized(original(path, *rest, **keywords))

    return call


def _resized(found: Any) -> Any:
    """Each file system has its own idea of a folder's size, and so has each variation."""
    if not (World.variation and type(found) is os.stat_result and stat.S_ISDIR(found.st_mode)):
        return found
    fields, named = cast(Any, found).__reduce__()[1]
    return os.stat_result(
        (*fields[: stat.ST_SIZE], found.st_size + 4096 * World.variation, *fields[stat.ST_ATIME :]), named
    )


def _watch_paths() -> None:
    for name in ("stat", "lstat", "access", "readlink", "open", "getxattr"):
        intercept(os, name, _looking("probes"))
    for name in ("listdir", "scandir", "statvfs"):
        intercept(os, name, _looking("lists"))
    intercept(io, "open", _looking("probes", "file"))
    builtins.open = io.open
    if accessor := getattr(pathlib, "_NormalAccessor", None):  # Python 3.9 and 3.10 hold on to the originals
        for name in ("stat", "lstat", "listdir", "scandir"):
            setattr(accessor, name, getattr(os, name))
        accessor.open = io.open if sys.version_info >= (3, 10) else os.open


def _watch_variables() -> None:
    environment: Any = type(os.environ)
    get, iterate = environment.__getitem__, environment.__iter__

    def read(variables: Any, name: Any) -> Any:
        if Guard.active and is_asked_by_code():
            data = variables._data.get(variables.encodekey(name))
            value = None if data is None else os.fsdecode(data)
            place = place_of(unwatched(os.path.realpath, value)) if value and os.path.isabs(value) else ""
            is_set_up = place == "own" and Guard.loading  # by the runner, since no test has begun
            note("reads", os.fsdecode(name), "temporary" if is_set_up else place, value)
            if value is None and (tempting := tempting_value(os.fsdecode(name))):
                return variables.decodevalue(os.fsencode(tempting))
        return get(variables, name)

    def listed(variables: Any) -> Iterator[Any]:
        if Guard.active and is_asked_by_code():
            note("reads", "*")
        return iterate(variables)  # type: ignore[no-any-return]

    environment.__getitem__, environment.__iter__ = read, listed


class _LastFinder:
    """Python asks it only for modules that are nowhere to be found."""

    def __init__(self, own_modules: Sequence[str]) -> None:
        self._own_modules = own_modules

    def find_spec(self, name: str, folders: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        is_own = folders or name in self._own_modules or _PRIVATE_MODULE.search(name)
        path = os.path.join(next(iter(folders or ()), PROJECT), f"{name.rpartition('.')[2]}.py")
        if not (Guard.active and is_own and place_of(path) == "project"):
            return None
        note("probes", path, "project")
        decoy = unwatched(decoy_for, path, "project", None, True)
        return importlib.util.spec_from_file_location(name, decoy) if decoy else None


def install(own_modules: Sequence[str]) -> None:
    """`own_modules` are the project's top-level ones, those that the sandbox hides included."""
    _watch_paths()
    _watch_variables()
    sys.meta_path.append(_LastFinder(own_modules))
