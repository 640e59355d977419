"""Stops and records what a saved test must never do. It is there to catch accidents; the sandbox is what confines."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any

from . import native
from .contacts import TEMPORARY, Guard, loader, note, own, place_of, within

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# Event -> the act, and the position of each path with that of the folder descriptor that it may be relative to.
_CHANGES: dict[str, tuple[str, dict[int, int]]] = {
    **dict.fromkeys(("os.remove", "os.rmdir", "shutil.rmtree"), ("deletes", {0: 1})),
    **dict.fromkeys(("os.rename", "os.link"), ("changes", {0: 2, 1: 3})),
    **dict.fromkeys(("os.chown", "os.utime"), ("changes", {0: 3})),
    **dict.fromkeys(("os.truncate", "os.setxattr", "os.removexattr", "os.chflags"), ("changes", {0: 9})),
    "os.chmod": ("changes", {0: 2}),
    "os.mkdir": ("writes", {0: 2}),
    "os.symlink": ("writes", {1: 2}),
}
_FORBIDDEN = {
    **dict.fromkeys(
        ("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn"), ("starts", "a program")
    ),
    **dict.fromkeys(("os.fork", "os.forkpty", "pty.spawn", "webbrowser.open"), ("starts", "a process")),
    **dict.fromkeys(("os.kill", "os.killpg", "signal.pthread_kill"), ("signals", "a process")),
    **dict.fromkeys(("socket.connect", "socket.sendto", "socket.sendmsg"), ("contacts", "a host")),
    **dict.fromkeys(("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"), ("contacts", "DNS")),
    "socket.bind": ("listens on", "a port"),
    "builtins.breakpoint": ("starts", "a debugger"),
}
_ON_DESCRIPTORS = ("fcntl.fcntl", "fcntl.ioctl", "fcntl.flock", "fcntl.lockf", "os.lockf")
_MADE = ("tempfile.mkdtemp", "tempfile.mkstemp")
_IN_MEMORY = re.compile(r"|:memory:|file:(:memory:.*|.*[?&]mode=memory.*)")
_WATCHED = frozenset({*_CHANGES, *_FORBIDDEN, *_ON_DESCRIPTORS, *_MADE, "open", "sqlite3.connect"})


class Ended(BaseException):
    """In place of os._exit and os.abort, which would take the test runner with them."""


faults: list[str] = []  # what was refused
real_exit = os._exit
_inherited: set[int] = set()  # descriptors that were open before any test
_fstat, _readlink = os.fstat, os.readlink


def refuse(act: str, subject: str, place: str = "", error: type[BaseException] = PermissionError) -> None:
    if Guard.lenient and error is PermissionError:
        return
    note(act, subject, place)
    if Guard.leaving and subject == "/dev/tty":
        Guard.leaving("getpass", True)
    faults.append(f"{act} {subject}")
    raise error(f"jstc: it {act} {subject}")


def _mode(descriptor: int) -> int | None:
    try:
        return _fstat(descriptor).st_mode
    except (OSError, OverflowError):
        return None


def use(descriptor: Any) -> None:
    """One that is not open here may well be under the user's test runner."""
    if isinstance(descriptor, int) and (descriptor in _inherited or _mode(descriptor) is None):
        refuse("uses", f"descriptor {int(descriptor)}")


def located(path: Any, folder: Any = None) -> tuple[str, str]:
    """A path or a descriptor as the code spelt it, and where it leads."""
    if isinstance(path, int):
        use(path)
        given = _readlink(f"/proc/self/fd/{int(path)}") if os.path.isdir("/proc/self") else f"/dev/fd/{int(path)}"
    else:
        given = os.fsdecode(path)
        if isinstance(folder, int) and folder >= 0:
            given = os.path.join(located(folder)[1], given)
    return given, os.path.realpath(given)


def _change(act: str, path: Any, folder: Any = None) -> None:
    given, real = located(path, folder)
    if (place := place_of(real)) != "own":
        refuse(act, given, place)


def _open(path: Any, flags: int) -> None:
    if isinstance(path, int):
        use(path)
    elif flags & WRITING:
        real = located(path)[1]
        # tempfile opens its folder to get a file with no name.
        if real not in (os.devnull, TEMPORARY):
            _change("writes", path)


def _leave(event: str) -> None:
    if Guard.leaving:
        Guard.leaving(event.rpartition(".")[2], False)


def _check(event: str, args: tuple[Any, ...]) -> None:
    if event in _FORBIDDEN:
        if not (Guard.loading and loader() == "dependency"):  # some probe the machine as they load
            _leave(event)
            refuse(*_FORBIDDEN[event])
    elif event in _ON_DESCRIPTORS:
        use(args[0])
    elif event in _MADE:
        if within(real := located(args[0])[1], TEMPORARY):
            own.add(real)
    elif event == "open":
        _open(args[0], args[2])
    elif event == "sqlite3.connect":
        if not _IN_MEMORY.fullmatch(name := os.fsdecode(args[0])) and place_of(located(name)[1]) != "own":
            _leave(event)
            refuse("contacts", f"the database {name}")
    elif not (event == "os.mkdir" and within(TEMPORARY, located(args[0], args[2])[1])):  # those above it exist
        act, positions = _CHANGES[event]
        for path, folder in positions.items():
            _change(act, args[path], args[folder] if folder < len(args) else None)


def unwatched(action: Callable[..., Any], *args: Any) -> Any:
    was_active, Guard.active = Guard.active, False
    try:
        return action(*args)
    finally:
        Guard.active = was_active


def _audit(event: str, args: tuple[Any, ...]) -> None:
    # A fixture's folder is its test's own too, and its database has to be.
    if event in _WATCHED and (Guard.active or event in _MADE or (Guard.arranging and event == "sqlite3.connect")):
        unwatched(_check, event, args)


def _connecting(package: str, call: str) -> None:
    if Guard.active or Guard.arranging:
        unwatched(_leave, call)
        refuse("contacts", f"a host through {package}")


def _verifying(package: str, call: str) -> None:
    if Guard.active and Guard.leaving:
        Guard.leaving(call, True)


def intercept(owner: Any, name: str, call: Callable[..., Any]) -> None:
    """Has `call(original, ...)` stand in for a function, also in the sets that say what that function supports."""
    if original := getattr(owner, name, None):
        # Like the original, a partial object does not bind when a class holds it.
        setattr(owner, name, stand_in := update_wrapper(partial(call, original), original))
        for functions in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if original in functions:
                functions.add(stand_in)


def _checking(check: Callable[..., object]) -> Callable[..., Any]:
    def call(original: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
        if Guard.active and args:
            unwatched(check, *args)
        return original(*args, **keywords)

    return call


def _guard_unaudited() -> None:
    for name in ("close", "read", "lseek", "fsync", "fdatasync", "set_blocking", "set_inheritable", "pwrite"):
        intercept(os, name, _checking(lambda descriptor, *_: use(descriptor)))
    for name in ("write", "writev"):
        intercept(os, name, _checking(lambda descriptor, *_: None if descriptor in (1, 2) else use(descriptor)))
    intercept(os, "dup2", _checking(lambda _, target=-1, *__: use(target)))
    intercept(os, "closerange", _checking(lambda low, high: list(map(use, range(low, high)))))
    for name in ("mkfifo", "mknod"):
        intercept(os, name, _checking(lambda path, *_: _change("writes", path)))


def install() -> None:
    def end(*_: object) -> None:
        refuse("ends", "the process with os._exit or os.abort", error=Ended)

    os._exit, os.abort = end, end  # type: ignore[assignment]
    tempfile.gettempdir()  # it finds the folder by writing there
    _inherited.update({0, 1, 2}, (one for one in range(256) if _mode(one) is not None))
    _guard_unaudited()
    native.install(_connecting, _verifying)
    sys.addaudithook(_audit)
