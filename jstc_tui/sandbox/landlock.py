"""Confines itself with Landlock and seccomp, then becomes the command. The fallback for bubblewrap.

landlock.py read:PATH list:PATH write:PATH ... -- COMMAND...
"""

import ctypes
import errno
import os
import signal
import struct
import sys

_libc = ctypes.CDLL(None, use_errno=True)

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE, _IOCTL_DEV = 1, 2, 4, 8, 1 << 14, 1 << 15
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL_DEV
_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16}  # how many bits of rights each version knows
_SCOPES_ABI, _SIGNALS_AND_ABSTRACT_SOCKETS = 6, 3
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_FILTER = 22, 38, 2
_CAPABILITY_VERSION = 0x20080522

_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # column below, audit architecture
# What Landlock does not cover. Numbers on (x86_64, aarch64).
_REFUSED = {
    "socket": (41, 198),
    "io_uring_setup": (425, 425),  # can open sockets too
    # The tree stays one process group, which one signal ends.
    "setsid": (112, 157), "setpgid": (109, 154),
    # These change a file without opening it, and seccomp cannot read paths, so they fail in scratch as well.
    "truncate": (76, 45), "chmod": (90, None), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16), "removexattrat": (466, 466),
    # The user's keyrings and System V objects.
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219), "shmat": (30, 196), "shmctl": (31, 195),
    "msgsnd": (69, 189), "msgrcv": (70, 188), "msgctl": (71, 187), "semctl": (66, 191),
}  # fmt: skip
_SIGNALLING = {"kill": (62, 129), "tkill": (200, 130), "rt_sigqueueinfo": (129, 138), "pidfd_send_signal": (424, 424)}
_SOCKETPAIR, _UTIMENSAT = (53, 199), (280, 88)
_SOCK_STREAM = 1

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _SECOND_ARGUMENT = 0, 4, 24  # offsets in struct seccomp_data
_X32_CALLS = 0x40000000
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_REFUSE = (_RETURN, 0, 0, 0x00050000 | errno.EPERM)


def _call(function: str, *arguments: int | bytes | None) -> int:
    widened = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result = int(getattr(_libc, function)(*widened))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def restrict_files(rules: list[str], abi: int) -> None:
    everything = (1 << _RIGHTS_BY_ABI[min(abi, max(_RIGHTS_BY_ABI))]) - 1
    rights = {"list": _READ_DIR, "read": _EXECUTE | _READ_FILE | _READ_DIR, "write": everything}
    handled = struct.pack("QQQ", everything, 0, _SIGNALS_AND_ABSTRACT_SOCKETS if abi >= _SCOPES_ABI else 0)
    ruleset = _call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for rule in rules:
        kind, _, path = rule.partition(":")
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError:
            continue  # gone since the view was made
        allowed = rights[kind] if os.path.isdir(path) else rights[kind] & _FILE_RIGHTS
        _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, descriptor), 0)
        os.close(descriptor)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def restrict_calls(abi: int) -> None:
    column, architecture = _MACHINES[os.uname().machine]
    # Each instruction is (operation, skip if true, skip if false, operand).
    program = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, architecture), _REFUSE]
    program += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _X32_CALLS), _REFUSE]
    for numbers in [*_REFUSED.values(), *(_SIGNALLING.values() if abi < _SCOPES_ABI else ())]:
        if (number := numbers[column]) is not None:
            program += [(_IF_EQUAL, 0, 1, number), _REFUSE]
    # A stream pair is a pipe to a child. A datagram pair could send to any named socket.
    program += [(_IF_EQUAL, 0, 5, _SOCKETPAIR[column]), (_LOAD, 0, 0, _SECOND_ARGUMENT), (_AND, 0, 0, 0xF)]
    program += [(_IF_EQUAL, 0, 1, _SOCK_STREAM), _ALLOW, _REFUSE]
    # With a null path, utimensat works on an open file, as copying does.
    program += [(_IF_EQUAL, 0, 5, _UTIMENSAT[column]), (_LOAD, 0, 0, _SECOND_ARGUMENT), (_IF_EQUAL, 0, 2, 0)]
    program += [(_LOAD, 0, 0, _SECOND_ARGUMENT + 4), (_IF_EQUAL, 1, 0, 0), _REFUSE, _ALLOW]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *instruction) for instruction in program))
    _call("prctl", _PR_SET_SECCOMP, _SECCOMP_FILTER, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)


def main(arguments: list[str]) -> None:
    split = arguments.index("--")
    rules, command = arguments[:split], arguments[split + 1 :]
    if os.uname().machine not in _MACHINES:
        sys.exit(f"no seccomp filter for {os.uname().machine}")
    try:
        abi = _call("syscall", _CREATE_RULESET, None, 0, 1)
        _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        restrict_files(rules, abi)
        _call("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))  # matters as root, in containers
        restrict_calls(abi)
    except OSError as error:
        sys.exit(f"this kernel does not offer it: {error.strerror}")
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec would pass that on
        signal.signal(number, signal.SIG_DFL)
    os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
