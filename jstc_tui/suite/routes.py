"""Tells when two tests are the same case with other values, so that a deleted one does not come back in disguise."""

import re

from jstc_tui.domain.code import Function
from jstc_tui.domain.generated import fingerprint
from jstc_tui.domain.outcome import Goals
from jstc_tui.domain.tests import Test


def route(test: Test, function: Function, goals: Goals) -> str:
    """The way that it takes through its function. That outlasts a move and a reformatting, but not an edit."""
    inside = (goal for goal in goals.within(function.file, function.line, function.end_line) if goal.kind != "mutant")
    taken = "".join(str(int(goal.id in test.covers)) for goal in inside)
    return fingerprint([any_route(function), taken, str(test.case.expects_error)])


def any_route(function: Function) -> str:
    """For a test that was saved before there was a record, and whose way is not known."""
    return fingerprint([function.name.rpartition(".")[2], *re.findall(r"\w+", function.source)])
