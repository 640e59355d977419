"""The part of the index step that runs the tests on disk, and brings the session's own in line with them."""

from collections.abc import Iterator, Set
from dataclasses import replace
from pathlib import Path

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import Cancelled
from jstc_tui.domain.suite import Baseline
from jstc_tui.domain.tests import OnDisk
from jstc_tui.engine.toolbox import Toolbox
from jstc_tui.session.state import State
from jstc_tui.suite import Known

_MOST_MUTANTS = 200


def measure_existing(tools: Toolbox, _: ev.Step) -> Iterator[ev.Event]:
    """Generated files run whatever the budget: without their result, a run would add their tests once more."""
    own = _own_tests(tools)
    if own.problem:
        yield ev.Notice(own.problem, "warning")
    on_disk, covered = tools.suite.survey(known(tools.state), tools.stop)
    marks = list(_reconciled(tools.state, on_disk))
    covered |= own.covered
    kills = _kills(tools, tools.state.unknown_mutants(covered, own.passed + own.failed, on_disk))
    killed = frozenset(mutant for mutant, is_killed in kills.items() if is_killed)
    # Where someone has deleted a test, the gap that it leaves is their choice.
    declined = {route.partition(" ")[2] for route in on_disk.declined}
    survived = frozenset(mutant for mutant in kills.keys() - killed if tools.goals[mutant].file not in declined)
    elsewhere = tools.suite.scope.tested_elsewhere if tools.suite.scope else ()
    left = frozenset(goal.id for file in elsewhere for goal in tools.goals.within(file))
    yield ev.Baselined(own.passed, own.failed, covered, on_disk, killed, survived, left)
    yield from marks


def known(state: State) -> Known:
    written = state.ever_written
    tests = [entry.test for entry in state.tests.values() if entry.status != "dropped"]
    released = (id for id, entry in state.tests.items() if entry.status == "released")
    return Known(tests, frozenset((*written.tests, *released)), frozenset(map(Path, written.files)))


def _own_tests(tools: Toolbox) -> Baseline:
    allowed = tools.budget.for_existing_tests() if tools.budget else None
    try:
        found = tools.suite.baseline(lambda: tools.stop() or bool(allowed and allowed.left <= 0))
    except Cancelled:
        if tools.stop():
            raise
        return Baseline(problem="The project's own tests take too long for this budget, so they are not counted.")
    return replace(found, problem=found.problem and f"The project's own tests: {found.problem}")


def _kills(tools: Toolbox, mutants: Set[int]) -> dict[int, bool]:
    """With `--steps` a number of mutants bounds it, and not the clock, so that a seed repeats."""
    files = {tools.index.by_id[id].file for id in tools.state.targets}
    wanted = {id for id in mutants if not tools.settings.narrowed or tools.goals[id].file in files}
    counts = tools.settings.steps is not None
    allowed = tools.budget.for_kills() if tools.budget and not counts else None
    kills = tools.suite.kills(
        wanted, None if allowed else _MOST_MUTANTS, lambda: tools.stop() or bool(allowed and allowed.left <= 0)
    )
    if tools.stop():
        raise Cancelled
    return kills


def _reconciled(state: State, on_disk: OnDisk) -> Iterator[ev.Marked]:
    """A test whose whole file is gone is unsaved again, so that the next write brings it back if it passes."""
    unedited, recorded = set(on_disk.unedited), set(on_disk.recorded)
    marks: dict[tuple[ev.TestStatus, str], list[str]] = {}
    for id, entry in state.tests.items():
        if id in recorded and id not in unedited and entry.wanted and id not in state.revised:
            marks.setdefault(("released", "it was edited or deleted in its file"), []).append(id)
        elif id not in recorded and (entry.status == "released" or (entry.status == "changed" and id in state.saved)):
            marks.setdefault(("dropped", ""), []).append(id)
    return (ev.Marked(tuple(ids), status, reason) for (status, reason), ids in marks.items())
