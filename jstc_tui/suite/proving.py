"""Proves a set-up: a test that cannot be wrong takes the way of every other, up to the project's runner."""

from jstc_tui.domain.case import Case, Check, Let, Lit, Ref
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.suite import Conditions, Suite
from jstc_tui.domain.tests import Test
from jstc_tui.suite.measuring import run
from jstc_tui.suite.working_copy import WorkingCopy

_TRIVIAL = Case((Let("one", Lit(1)),), (Check(Ref("one"), "equals", Lit(1)),))


def fault_in_set_up(suite: Suite, stop: Stop) -> str:
    """Why that test does not pass. Empty if it does. The suite must have a source, and nothing is saved."""
    working = WorkingCopy([])
    test = Test("trivial", suite.index.files[0].path, "runs", _TRIVIAL, "user")
    key = working.add(suite, [test], False, {})[test.id]
    trial = run(working, suite, Conditions(), stop)
    faults = (*trial.unloaded.values(), *trial.failed.values(), *trial.misbehaved.values(), trial.problem)
    return next(filter(None, faults), "" if key in trial.passed else "the runner passes over it")
