"""Runs the generated files under the real runner, to learn which tests fail and what they all reach."""

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.suite import Conditions, Suite, Trial
from jstc_tui.suite.tree import Tree

_MOST_RUNS = 6


def run(tree: Tree, suite: Suite, conditions: Conditions, stop: Stop) -> Trial:
    files = tree.texts(suite)
    return suite.run({**files, **suite.companions(files)}, conditions, stop) if files else Trial()


def measure(tree: Tree, suite: Suite, stop: Stop) -> Trial:
    """A test that hangs, or a file that does not load, may keep others from running. Those get another run."""
    whole, tree = Trial(), tree.copy()
    for _ in range(_MOST_RUNS):
        trial = run(tree, suite, Conditions(measured=True), stop)
        failed = trial.failed | trial.misbehaved
        whole.failed |= failed
        whole.unloaded |= trial.unloaded
        whole.runs |= trial.runs
        whole.covered |= trial.covered
        whole.passed = {key: time for key, time in (whole.passed | trial.passed).items() if key not in whole.failed}
        whole.problem = trial.problem
        if not (trial.problem and (failed or trial.unloaded)):
            break
        tree.remove(failed)
        for path in trial.unloaded:
            del tree.files[path]
    return whole
