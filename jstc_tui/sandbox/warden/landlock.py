"""Confines this process with Landlock, the fallback for bubblewrap."""

import os
import struct

from .kernel import call

TRUNCATE_ABI, SCOPES_ABI = 3, 6  # the versions that first govern truncation, and signals

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE, _IOCTL_DEV = 1, 2, 4, 8, 1 << 14, 1 << 15
_MAKE_DEVICES = 1 << 6 | 1 << 11
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL_DEV
_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16}  # how many bits of rights each version knows
_SIGNALS_AND_ABSTRACT_SOCKETS = 3
_CAPABILITY_VERSION = 0x20080522


def version() -> int:
    return call("syscall", _CREATE_RULESET, None, 0, 1)


def restrict(rules: list[str]) -> None:
    """Each rule is read:PATH, list:PATH or write:PATH."""
    abi = version()
    everything = (1 << _RIGHTS_BY_ABI[min(abi, max(_RIGHTS_BY_ABI))]) - 1
    rights = {"list": _READ_DIR, "read": _EXECUTE | _READ_FILE | _READ_DIR, "write": everything & ~_MAKE_DEVICES}
    handled = struct.pack("QQQ", everything, 0, _SIGNALS_AND_ABSTRACT_SOCKETS if abi >= SCOPES_ABI else 0)
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for rule in rules:
        kind, _, path = rule.partition(":")
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError:
            continue  # gone since the view was made
        allowed = rights[kind] if os.path.isdir(path) else rights[kind] & _FILE_RIGHTS
        call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, descriptor), 0)
        os.close(descriptor)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    call("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))  # matters as root, in containers
