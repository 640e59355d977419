"""Finds the calls that a test could replace, at the moment when a run tries to leave the process."""

from __future__ import annotations

import builtins
import contextlib
import gc
import inspect
import sys
import traceback
import types
from collections.abc import Iterator
from itertools import islice
from typing import Any

from . import clients
from .contacts import is_project_file
from .loader import Project
from .probes import State
from .sites import Site, sites_at

Node = dict[str, Any]

_ABSENT = object()
_WRAPPERS = 4  # frames that may lie between a call and the function that it names
_RAW_BODIES = {"text", "content", "read", "iter_content", "iter_lines"}  # the members that give one
_TEXT_OPTIONS = ("text", "universal_newlines", "encoding")


def seams(project: Project, called: str, is_trivial: bool) -> list[Node]:
    """Outermost first. `called` names a function with no frame. A trivial one is replaced itself or not at all."""
    stacks = map(_stack, (sys._getframe(), *sys._current_frames().values()))  # a name is looked up in another thread
    frames = next(filter(None, stacks), None) or _suspended()
    own = [at for at, frame in enumerate(frames) if frame.f_code.co_filename in project.paths]
    found: list[Node] = []
    for at in own[-1:] if is_trivial else own:
        with contextlib.suppress(Exception):  # the objects are the project's, and may refuse to be looked at
            found += _Call(project, frames[at], frames[at + 1 :], called, at != own[-1]).seams()
    return found


def failed_seams(project: Project, error: BaseException | None) -> list[Node]:
    """The call that no argument may help: of a method that is left for the project's users to write, or of a
    function of another module that looks in the user's home or finds its files wanting.
    """
    steps = State.trace.at_home or list(traceback.walk_tb(error.__traceback__ if error else None))
    own = [at for at, (frame, _) in enumerate(steps) if frame.f_code.co_filename in project.paths]
    if isinstance(error, NotImplementedError) and not State.trace.at_home:
        callers = own[-2:-1]
    else:
        files = [steps[at][0].f_code.co_filename for at in own]
        leaving = (pair for pair, file in zip(zip(own, own[1:]), files[1:]) if file != files[0])
        callers = [at for at, inner in islice(leaving, 1) if steps[inner][0].f_code in State.trace.file_users]
    for at in callers:
        below = [frame for frame, _ in steps[at + 1 :]]
        with contextlib.suppress(Exception):
            return list(_Call(project, steps[at][0], below, "", True, steps[at][1]).seams())
    return []


def _stack(frame: Any) -> list[Any]:
    """Empty if the project has no part in it."""
    frames = []
    while frame:
        frames.append(frame)
        frame = frame.f_back
    return frames[::-1] if any(is_project_file(one.f_code.co_filename) for one in frames) else []


def _suspended() -> list[Any]:
    """An event loop connects in a task of its own, while the project's coroutines wait."""

    def chain(coroutine: Any) -> Iterator[Any]:
        while getattr(coroutine, "cr_frame", None):
            yield coroutine.cr_frame
            coroutine = coroutine.cr_await

    waiting = (one for one in gc.get_objects() if type(one) is types.CoroutineType)
    return max((list(chain(one)) for one in waiting if is_project_file(one.cr_code.co_filename)), key=len, default=[])


def _member(holder: Any, name: str) -> Any:
    """Without running a property."""
    found = inspect.getattr_static(holder, name, _ABSENT)
    return _ABSENT if isinstance(found, property) else getattr(found, "__func__", found)


def _receiver(frame: Any) -> Any:
    return frame.f_locals.get("self", _ABSENT)


class _Call:
    """The one that a frame of the project is making."""

    def __init__(
        self, project: Project, frame: Any, below: list[Any], called: str, is_inner: bool, line: int = 0
    ) -> None:
        """With a `line`, the call has failed there."""
        self._line = line
        self._project, self._frame, self._below, self._is_inner = project, frame, below, is_inner
        near = below[:_WRAPPERS]
        made = (type(_receiver(one)).__name__ for one in near if one.f_code.co_name == "__init__")
        self._names = [*(one.f_code.co_name for one in near), *made, called]

    def seams(self) -> Iterator[Node]:
        for site in sites_at(self._frame, self._line):
            holder, function = self._resolved(site)
            if function is not _ABSENT and {site.names[-1], getattr(function, "__name__", "")} & {*self._names}:
                return self._seams(site, holder, function)
        return iter(())

    def _resolved(self, site: Site) -> tuple[Any, Any]:
        """What holds the callee, unless it is a plain name, and the callee."""
        first, *rest = site.names
        holder, value = _ABSENT, {**vars(builtins), **self._frame.f_globals, **self._frame.f_locals}.get(first, _ABSENT)
        for name in rest:
            holder, value = value, _ABSENT if value is _ABSENT else _member(value, name)
        if rest and holder is _ABSENT and self._below:  # it is the result of a call, or of a property
            holder = _receiver(self._below[0])
            value = _member(holder, rest[-1])
        return holder, value

    def _seams(self, site: Site, holder: Any, function: Any) -> Iterator[Node]:
        module = sys.modules.get(getattr(function, "__module__", None) or "")
        home = self._project.files.get(getattr(module, "__name__", ""), "")
        name = site.names[-1]
        given = State.trace.places.get(id(holder))
        if given and len(given[0]) > 1 and (cls := self._project.export_of(type(holder))):
            yield {"_": "Seam", "level": "injected", "owner": cls, "member": name, "place": given[0]}
        if holder is _ABSENT and name not in self._frame.f_globals:  # it was imported there, or passed in
            holder, name = module, function.__name__
        # A library that calls the project back is no way out, and neither is the object under test.
        is_own = holder is not _ABSENT and holder is _receiver(self._frame) and not self._line
        if name[0] != "_" and bool(home) == self._is_inner and not is_own and (owner := self._owner(site, holder)):
            seam = {"_": "Seam", "level": "project" if home else "library", "owner": owner, "member": name}
            yield {**seam, "replies": self._replies(site, function), "defined_in": home}

    def _owner(self, site: Site, holder: Any) -> Node | None:
        project, importer = self._project, self._frame.f_globals["__name__"]
        if holder is _ABSENT:
            return project.export_of(sys.modules[importer])
        if isinstance(holder, (type, types.ModuleType)):
            return project.export_of(holder)
        return project.export_of(type(holder))

    def _replies(self, site: Site, function: Any) -> list[Node]:
        package = str(getattr(function, "__module__", "")).partition(".")[0]
        is_text = any(one.f_locals.get(option) for one in self._popens() for option in _TEXT_OPTIONS)
        names = set(self._frame.f_code.co_names)
        answers = clients.answers(package, function.__name__, is_text, "json" in names or not names & _RAW_BODIES)
        if isinstance(function, type) and (cls := self._project.export_of(function)):
            answers = [clients.double_of(cls)]
        gives, fails = ("resolves", "rejects") if site.is_awaited else ("returns", "throws")
        replies = [{"action": fails if one.get("type") == "error" else gives, "values": [one]} for one in answers]
        return [{"_": "Func", **reply} for reply in replies or [{"action": gives}]]

    def _popens(self) -> Iterator[Any]:
        return (one for one in self._below if one.f_code.co_name == "__init__" and "universal_newlines" in one.f_locals)
