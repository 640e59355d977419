"""Changes a file's mode, owner or times on behalf of confined code, if the file is in its scratch folder.

Owning a file is enough for these calls. Landlock does not govern them, and bubblewrap cannot mount a device read-only.
A filter cannot tell one file from another, so it hands them to the warden. The caller's own call never runs, which
leaves it nothing to swap after the check.
"""

import errno
import fcntl
import os
import struct

from .calls import NUMBERS
from .kernel import call

# The arguments of each. `start` is a descriptor: of the folder that `path` starts from, or else of the file itself.
CALLS = {
    "chmod": "path mode", "fchmod": "start mode", "fchmodat": "start path mode", "fchmodat2": "start path mode flags",
    "chown": "path user group", "lchown": "path user group", "fchown": "start user group",
    "fchownat": "start path user group flags", "utimensat": "start path times flags",
}  # fmt: skip
_NAMES = {NUMBERS[name]: name for name in CALLS if name in NUMBERS}
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST, _REPLY = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW = -100, 0x100
_PATH_BYTES, _TIMES_BYTES = 4096, 32


def serve(listener: int, scratch: str) -> None:
    """Answers one waiting call."""
    request = bytearray(_REQUEST.size)
    try:
        fcntl.ioctl(listener, _RECEIVE, request)
        id, pid, _, number, _, _, *arguments = _REQUEST.unpack(request)
        error = _attempt(pid, _NAMES[number], arguments, scratch)
        fcntl.ioctl(listener, _SEND, _REPLY.pack(id, 0, -error, 0))
    except OSError:
        return  # the caller was interrupted or killed


def _attempt(pid: int, name: str, arguments: list[int], scratch: str) -> int:
    """The call's error number, or 0."""
    given = dict(zip(CALLS[name].split(), arguments, strict=False))
    follows = name != "lchown" and not given.get("flags", 0) & _AT_SYMLINK_NOFOLLOW
    try:
        file = _open_within(os.path.realpath(scratch), _real_path(pid, given, follows))
        try:
            _change(f"/proc/self/fd/{file}", pid, given)
        finally:
            os.close(file)
    except OSError as error:
        return error.errno or errno.EPERM
    except (OverflowError, RecursionError):
        return errno.EINVAL
    return 0


def _real_path(pid: int, given: dict[str, int], follows: bool) -> str:
    """Every level keeps paths as they are, so the caller's mean the same here."""
    start = _integer(given.get("start", _AT_FDCWD))
    origin = f"/proc/{pid}/cwd" if start == _AT_FDCWD else f"/proc/{pid}/fd/{start}"
    if not given.get("path"):
        return os.readlink(origin)
    path = os.fsdecode(_read(pid, given["path"], _PATH_BYTES).partition(b"\0")[0])
    if not path and not given.get("flags"):
        raise OSError(errno.ENOENT, path)
    path = os.path.join(origin, path)
    if path.startswith("/proc/self/"):  # how the C library names a descriptor
        path = path.replace("self", str(pid), 1)
    folder, name = os.path.split(path)
    if follows or name in ("", ".", ".."):
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(folder), name)


def _open_within(scratch: str, path: str) -> int:
    """Step by step and through no link, since the caller may be moving them meanwhile."""
    steps = os.path.relpath(path, scratch).split("/")
    if not os.path.isabs(path) or steps[0] in (".", ".."):  # a pipe's name is not a path
        raise OSError(errno.EPERM if os.path.lexists(path) or not os.path.isabs(path) else errno.ENOENT, path)
    file = os.open(scratch, os.O_PATH)
    for step in steps:
        folder = file
        try:
            file = os.open(step, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
        finally:
            os.close(folder)
    return file


def _change(file: str, pid: int, given: dict[str, int]) -> None:
    if "mode" in given:
        os.chmod(file, given["mode"] & 0o7777)
    elif "times" in given:
        times = _read(pid, given["times"], _TIMES_BYTES).ljust(_TIMES_BYTES, b"\0") if given["times"] else None
        call("utimensat", _AT_FDCWD, file.encode(), times, 0)
    else:
        user, group = _integer(given["user"]), _integer(given["group"])
        if user not in (-1, os.geteuid()) or group not in (-1, os.getegid()):  # the warden may be root
            raise OSError(errno.EPERM, file)
        os.chown(file, user, group)


def _read(pid: int, address: int, size: int) -> bytes:
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)


def _integer(argument: int) -> int:
    """A C `int` from a 64-bit register."""
    return int.from_bytes((argument & 0xFFFFFFFF).to_bytes(4), signed=True)
