"""Suspected bugs, in three stages: evidence without the noise, a vote by models, and the user's verdict."""

from jstc_tui.oracle.suspects.finding import alarming
from jstc_tui.oracle.suspects.report import report
from jstc_tui.oracle.suspects.triage import Triage
from jstc_tui.oracle.suspects.votes import vote

__all__ = ["Triage", "alarming", "report", "vote"]
