"""When an attempt is over, and what it has gained. The journal does not say, so every replay works it out."""

from dataclasses import replace

from jstc_tui.domain.events import Step
from jstc_tui.session.progress import Attempt

MUTANT_GAIN = 0.3  # against 1 for a covered goal
MEMORY = 0.5  # what an attempt leaves of its function's record
PROJECT_MEMORY = 0.9  # and of its strategy's
RETRY_LIMIT = 2
FREE_REPAIRS, REPAIRS_PER_SUCCESS = 1, 4  # repairs go on only while some succeed


def follow_up(attempt: Attempt, may_repair: bool) -> Step | None:
    """None once the attempt is over."""
    step = replace(attempt.step, effort=0)
    if attempt.having("new"):
        return replace(step, stage="validate")
    if attempt.having("valid"):
        return replace(step, stage="execute")
    if may_repair and _needs_repair(attempt):
        return replace(step, stage="refine")
    return replace(step, stage="keep") if attempt.having("passed") else None


def gain(attempt: Attempt) -> float:
    return len(attempt.reached) + MUTANT_GAIN * len(attempt.killed)


def _needs_repair(attempt: Attempt) -> bool:
    if not attempt.step.asks_model or attempt.retries >= RETRY_LIMIT:
        return False
    return not attempt.having("passed", "kept", "dropped") and bool(attempt.having("invalid", "failed"))
