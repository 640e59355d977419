"""What one line of enquiry found, and how much that counts."""

from dataclasses import dataclass

from jstc_tui.domain.case import Case
from jstc_tui.domain.tests import Suspect

HARD = 0.9  # the project contradicts itself
ALARM = 0.6  # from here up, the user is told
DOUBTFUL = 0.45  # there is an innocent explanation
GUESS = 0.2  # a model's word against the code's


@dataclass(frozen=True)
class Finding:
    reason: str
    strength: float
    case: Case


def alarming(suspect: Suspect) -> bool:
    """Whether to tell the user, and to keep the behaviour out of saved tests. The user's verdict overrides all."""
    if suspect.verdict != "open":
        return suspect.verdict == "bug"
    return suspect.hard or suspect.strength >= ALARM
