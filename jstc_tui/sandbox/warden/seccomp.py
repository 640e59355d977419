"""A filter on system calls, for what neither a read-only mount nor Landlock governs."""

import ctypes
import errno
import os
import struct

from . import landlock, metadata
from .calls import ARCHITECTURE, FIRST_UNKNOWN, NUMBERS
from .kernel import call

_Code = list[tuple[int, int, int, int]]  # each instruction is (operation, skip if true, skip if false, operand)

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data
_SET_FILTER, _NEW_LISTENER = 1, 8
_AF_INET, _AF_INET6, _AF_NETLINK, _SOCK_STREAM, _SOCK_SEQPACKET = 2, 10, 16, 1, 5
_IOCTL_KIND, _TERMINAL_IOCTLS, _SOCKET_IOCTLS = 0xFF00, 0x5400, 0x8900
_F_SETOWN, _F_SETOWN_EX = 8, 15


def _fail(error: int) -> _Code:
    return [(_RETURN, 0, 0, 0x00050000 | error)]


_ALLOW: _Code = [(_RETURN, 0, 0, 0x7FFF0000)]
_ASK_WARDEN: _Code = [(_RETURN, 0, 0, 0x7FC00000)]
_REFUSE = _fail(errno.EPERM)


def _when(argument: int, values: tuple[int, ...], then: _Code, otherwise: _Code, mask: int = 0xFFFFFFFF) -> _Code:
    code = [(_LOAD, 0, 0, _ARGUMENTS + 8 * argument), (_AND, 0, 0, mask)]
    for value in values:
        code += [(_IF_EQUAL, 0, len(then), value), *then]
    return code + otherwise


def _each(names: str, code: _Code) -> dict[str, _Code]:
    return dict.fromkeys(names.split(), code)


def _on_every_level() -> dict[str, _Code]:
    return {
        # Callers go on without what is merely unsupported.
        **_each("setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr", _fail(errno.EOPNOTSUPP)),
        # File systems' own ioctls set inode flags, and need no right to write.
        "ioctl": _when(1, (_TERMINAL_IOCTLS, _SOCKET_IOCTLS), _ALLOW, _fail(errno.ENOTTY), _IOCTL_KIND),
        **_each("utime utimes futimesat add_key request_key keyctl", _REFUSE),
        "io_uring_setup": _REFUSE,  # what goes through a ring passes no filter
        # A connected pair is a pipe to a child. A datagram pair could send to any named socket.
        "socketpair": _when(1, (_SOCK_STREAM, _SOCK_SEQPACKET), _ALLOW, _REFUSE, 0xF),
    }


def for_bubblewrap() -> dict[str, _Code]:
    # The network namespace bounds these families. It does not bound a Unix socket, which any path can lead to.
    return _on_every_level() | {"socket": _when(0, (_AF_INET, _AF_INET6, _AF_NETLINK), _ALLOW, _REFUSE)}


def for_landlock(abi: int) -> dict[str, _Code]:
    """With no namespaces, the user's other processes and their shared objects are within reach."""
    on_itself = _when(0, (0,), _ALLOW, _REFUSE)
    rules = _on_every_level() | {
        **_each("socket ioprio_set mq_open mq_unlink", _REFUSE),
        **_each("shmget shmat shmctl semget semop semctl semtimedop msgget msgsnd msgrcv msgctl", _REFUSE),
        **_each("setsid setpgid", _REFUSE),  # the tree stays one process group, which one signal ends
        **_each("prlimit64 sched_setaffinity sched_setparam sched_setscheduler sched_setattr", on_itself),
        "setpriority": _when(0, (os.PRIO_PROCESS,), _when(1, (0,), _ALLOW, _REFUSE), _REFUSE),
        "ioctl": _when(1, (_TERMINAL_IOCTLS,), _ALLOW, _fail(errno.ENOTTY), _IOCTL_KIND),
    }
    if abi < landlock.SCOPES_ABI:
        rules |= _each("kill tkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal", _REFUSE)
        rules["tgkill"] = _when(0, (os.getpid(),), _ALLOW, _REFUSE)
        rules["fcntl"] = _when(1, (_F_SETOWN, _F_SETOWN_EX), _REFUSE, _ALLOW)  # names who gets SIGIO
    if abi < landlock.TRUNCATE_ABI:
        rules |= {"truncate": _REFUSE, "openat2": _fail(errno.ENOSYS)}
        for name, flags in (("open", 1), ("openat", 2)):
            neither_writes = (os.O_TRUNC | os.O_RDONLY, os.O_TRUNC | os.O_ACCMODE)
            rules[name] = _when(flags, neither_writes, _REFUSE, _ALLOW, os.O_TRUNC | os.O_ACCMODE)
    return rules


def restrict(rules: dict[str, _Code]) -> list[int]:
    """Returns the descriptor on which the warden is asked to change metadata, if there can be one."""
    if not ARCHITECTURE:
        raise OSError(errno.ENOSYS, f"no seccomp filter for {os.uname().machine}")
    try:
        return [_install(rules | dict.fromkeys(metadata.CALLS, _ASK_WARDEN), _NEW_LISTENER)]
    except OSError:  # A process can have one listener, and some containers have taken it.
        _install(rules | dict.fromkeys(metadata.CALLS, _REFUSE), 0)
        return []


def _install(rules: dict[str, _Code], flags: int) -> int:
    program = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, ARCHITECTURE), *_REFUSE]
    program += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, FIRST_UNKNOWN), *_fail(errno.ENOSYS)]
    for name, code in rules.items():
        if name in NUMBERS:
            program += [(_IF_EQUAL, 0, len(code), NUMBERS[name]), *code]
    program += _ALLOW
    packed = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *instruction) for instruction in program))
    header = struct.pack("HP", len(program), ctypes.addressof(packed))
    return call("syscall", NUMBERS["seccomp"], _SET_FILTER, flags, header)
