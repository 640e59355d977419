"""Tells when two tests are the same case with other values, so that a deleted one does not come back in disguise."""

from jstc_tui.domain.code import Function
from jstc_tui.domain.generated import fingerprint
from jstc_tui.domain.outcome import Goals
from jstc_tui.domain.tests import Test


def route(function: Function, goals: Goals, test: Test | None = None) -> str:
    """The way that a test takes through its function, or without one, any way.

    It outlasts a move, a reformatting and any edit that adds or removes no statement or branch.
    """
    inside = [goal for goal in goals.within(function.file, function.line, function.end_line) if goal.kind != "mutant"]
    way = [str(goal.id in test.covers) for goal in inside] + [str(test.case.expects_error)] if test else []
    return fingerprint([function.name.rpartition(".")[2], str(len(inside)), *way])
