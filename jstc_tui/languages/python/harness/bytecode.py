"""Spares a process what earlier ones have compiled. In the sandbox, Python cannot write a __pycache__."""

from __future__ import annotations

import marshal
import os
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from os import lseek, write
from types import CodeType
from typing import Any

_MOST_BYTES = 32 << 20  # from one process
_HARNESS = os.path.dirname(__file__) + os.sep  # never taken from there, since the project's code can write the log


def _known(folder: str) -> dict[bytes, bytes]:
    known = {}
    for name in os.listdir(folder):
        with open(os.path.join(folder, name), "rb") as file:
            try:
                while True:
                    key, code = marshal.load(file)
                    known[key] = code
            except (EOFError, ValueError, TypeError):  # its end, which a kill may have cut short
                continue
    return known


def install() -> None:
    """Reads the folder JSTC_BYTECODE, and logs what is new in the file JSTC_NEW_BYTECODE, if there is to be one."""
    if "JSTC_BYTECODE" not in os.environ:
        return
    known, new = _known(os.environ.pop("JSTC_BYTECODE")), os.environ.pop("JSTC_NEW_BYTECODE", "")
    log = os.open(new, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600) if new else None
    compile_source = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, data: Any, path: Any, *rest: Any, **options: Any) -> CodeType:
        if options or not isinstance(data, bytes) or os.fsdecode(path).startswith(_HARNESS):
            return compile_source(loader, data, path, *rest, **options)
        key = source_hash(os.fsencode(path) + b"\0" + data)
        if key not in known:
            known[key] = marshal.dumps(compile_source(loader, data, path, *rest))
            try:
                if log is not None and lseek(log, 0, os.SEEK_END) < _MOST_BYTES:
                    write(log, marshal.dumps((key, known[key])))
            except OSError:
                pass  # the project's code has closed it
        return marshal.loads(known[key])  # type: ignore[no-any-return]

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment]
