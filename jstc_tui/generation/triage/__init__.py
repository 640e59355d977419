"""Suspected bugs, in three stages: evidence without the noise, a vote by models, and the user's verdict."""

from jstc_tui.generation.triage.examiner import Triage
from jstc_tui.generation.triage.finding import alarming
from jstc_tui.generation.triage.report import report
from jstc_tui.generation.triage.votes import vote

__all__ = ["Triage", "alarming", "report", "vote"]
