"""Runs the generated files under the real runner, to learn which tests fail and what they all reach."""

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.suite import Conditions, Suite, Trial
from jstc_tui.suite.working_copy import WorkingCopy

_MOST_RUNS = 6


def run(working: WorkingCopy, suite: Suite, conditions: Conditions, stop: Stop) -> Trial:
    files = working.texts(suite)
    return suite.run({**files, **suite.companions(files)}, conditions, stop) if files else Trial()


def measure(working: WorkingCopy, suite: Suite, stop: Stop) -> Trial:
    """A test that hangs, or a file that does not load, may keep others from running. Those get another run."""
    whole, working = Trial(), working.copy()
    for _ in range(_MOST_RUNS):
        trial = run(working, suite, Conditions(measured=True), stop)
        failed = trial.failed | trial.misbehaved
        whole.failed |= failed
        whole.unloaded |= trial.unloaded
        whole.runs |= trial.runs
        whole.covered |= trial.covered
        whole.passed = {key: time for key, time in (whole.passed | trial.passed).items() if key not in whole.failed}
        whole.problem = trial.problem
        if not (trial.problem and (failed or trial.unloaded)):
            break
        working.remove(failed)
        for path in trial.unloaded:
            del working.files[path]
    return whole
