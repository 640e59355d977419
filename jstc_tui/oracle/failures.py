"""Why a candidate failed, and whether the code under test had any part in it."""

from jstc_tui.domain.outcome import Outcome

_BY_STATUS = {"ok": "error", "failed": "assertion", "accident": "wrong input", "crashed": "crash"}
_NOISE = frozenset({"import", "network", "resources", "file system", "unsafe"})


def classify(outcome: Outcome) -> str:
    """One of: passed, error (thrown on purpose), assertion, wrong input, unknown name, unknown member, syntax,
    import, file system, network, resources, crash, timeout, unsafe."""
    if outcome.status in ("timeout", "unsafe"):
        return outcome.status
    if outcome.status == "ok" and not outcome.raised:
        return "passed"
    if outcome.broken and not outcome.raised:
        return "assertion"  # Its message quotes values, which may look like any error.
    return outcome.cause or _BY_STATUS[outcome.status]


def is_noise(outcome: Outcome) -> bool:
    """The machine or the sandbox decided the result, so it says nothing about the code."""
    return classify(outcome) in _NOISE
