"""What the wording of a platform's error says about its cause."""

import re
from functools import lru_cache

from jstc_tui.domain.outcome import Cause

_WORDINGS: dict[Cause, str] = {
    "import": r"cannot find (module|package)|no module named|MODULE_NOT_FOUND|does not provide an export|ImportError"
    r"|window is not defined",
    "network": r"\bE(CONN\w+|NOTFOUND|AI_AGAIN|NETUNREACH|HOSTUNREACH|ADDR\w+|TIMEDOUT)\b|socket hang up|fetch failed",
    "resources": r"\bE(MFILE|NOMEM|NOSPC|AGAIN)\b|out of memory|MemoryError",
    "file system": r"\bE(NOENT|ACCES|PERM|ROFS|ISDIR|NOTDIR|EXIST|NOTEMPTY|BADF)\b|no such file|permission denied",
    "syntax": r"^SyntaxError(?!.*JSON)",
    "unknown name": r"is not defined|before initialization",
    "unknown member": r"is not a (function|constructor)|has no attribute|is not callable",
}


@lru_cache(4096)
def cause_of(error: str) -> Cause:
    return next((cause for cause, wording in _WORDINGS.items() if re.search(wording, error, re.IGNORECASE)), "")
