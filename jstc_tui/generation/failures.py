"""Why a candidate failed, and whether the code under test had any part in it."""

import re

from jstc_tui.domain.outcome import Outcome

_CAUSES = {
    "import": r"cannot find (module|package)|no module named|MODULE_NOT_FOUND|does not provide an export|ImportError",
    "network": r"\bE(CONN\w+|NOTFOUND|AI_AGAIN|NETUNREACH|HOSTUNREACH|ADDR\w+|TIMEDOUT)\b|socket hang up|fetch failed",
    "resources": r"\bE(MFILE|NOMEM|NOSPC|AGAIN)\b|out of memory|MemoryError",
    "file system": r"\bE(NOENT|ACCES|PERM|ROFS|ISDIR|NOTDIR|EXIST|NOTEMPTY|BADF)\b|no such file|permission denied",
    "syntax": r"^SyntaxError(?!.*JSON)",
    "unknown name": r"is not defined|before initialization",
    "unknown member": r"is not a (function|constructor)|has no attribute|is not callable",
}
_PATTERNS = {cause: re.compile(pattern, re.IGNORECASE) for cause, pattern in _CAUSES.items()}
_BY_STATUS = {"ok": "error", "failed": "assertion", "accident": "wrong input", "crashed": "crash"}
_NOISE = frozenset({"import", "network", "resources", "file system", "unsafe"})


def error_of(outcome: Outcome) -> str:
    """The error that ended the run, whether or not it was thrown on purpose."""
    thrown = (result.text or result.type for result in outcome.results if result.how in ("threw", "rejected"))
    return outcome.error or next(thrown, "")


def classify(outcome: Outcome) -> str:
    """One of: passed, error (thrown on purpose), assertion, wrong input, unknown name, unknown member, syntax,
    import, file system, network, resources, crash, timeout, unsafe."""
    if outcome.status in ("timeout", "unsafe"):
        return outcome.status
    if outcome.status == "ok" and not outcome.raised:
        return "passed"
    if outcome.broken and not outcome.raised:
        return "assertion"  # Its message quotes values, which may look like any error.
    error = error_of(outcome)
    return next((cause for cause, pattern in _PATTERNS.items() if pattern.search(error)), _BY_STATUS[outcome.status])


def is_noise(outcome: Outcome) -> bool:
    """The machine or the sandbox decided the result, so it says nothing about the code."""
    return classify(outcome) in _NOISE
