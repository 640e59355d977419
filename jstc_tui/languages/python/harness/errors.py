"""Tells errors that somebody wrote from accidents."""

from __future__ import annotations

import dis
import re
from typing import Any

from .contacts import is_project_file

_RAISE = dis.opmap["RAISE_VARARGS"]
_EXPECTED = (ValueError, FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError, StopIteration)
_MISUSE = re.compile(r"unpack|null byte|dictionary update|format code|format specifier|empty sep|empty seq|is empty")
THROWN_ON_REQUEST = "_jstc_thrown"


def last_step(error: BaseException) -> Any:
    step = error.__traceback__
    while step and step.tb_next:
        step = step.tb_next
    return step


def error_kind(error: BaseException) -> str:
    """deliberate: the project raised it.   platform: Python or a library refused a value.   accident: the rest."""
    if isinstance(error, SystemExit) or hasattr(error, THROWN_ON_REQUEST):
        return "deliberate"
    step = last_step(error)
    if step is None or isinstance(error, (RecursionError, MemoryError)) or not isinstance(error, Exception):
        return "accident"
    code = step.tb_frame.f_code
    if is_project_file(code.co_filename) and code.co_code[step.tb_lasti] == _RAISE:
        return "deliberate"
    outer, reached = error.__traceback__, False
    while outer:
        reached, outer = reached or is_project_file(outer.tb_frame.f_code.co_filename), outer.tb_next
    is_library_error = "site-packages" in code.co_filename and type(error).__module__ != "builtins"
    is_refusal = isinstance(error, _EXPECTED) and not _MISUSE.search(message_of(error))
    return "platform" if reached and (is_library_error or is_refusal) else "accident"


def message_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def error_text(error: BaseException) -> str:
    message = message_of(error)[:300].encode(errors="replace").decode()
    return f"{type(error).__name__}: {message}" if message else type(error).__name__
