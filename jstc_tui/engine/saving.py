"""The save steps: tests of exports, pruning, confirming with the real runner, and writing."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import Cancelled, JstcError
from jstc_tui.domain.language import FileChange, History
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.shards import Shard
from jstc_tui.engine import checking
from jstc_tui.engine.share import Share
from jstc_tui.engine.state import State
from jstc_tui.generation.keep import prune

if TYPE_CHECKING:
    from jstc_tui.engine.workshop import Workshop


def test_exports(shop: Workshop, _: ev.Step) -> Iterator[ev.Event]:
    """For each file that no test loads. Entry modules go first, since they load many others."""
    state, index = shop.state, shop.index
    if shop.settings.narrowed or state.focus:
        return
    entries = {file for _, file in index.entries}
    shard = Shard.parse(shop.settings.shard)
    for file in sorted(index.files, key=lambda file: (file.path not in entries, -len(file.imports))):
        goals = [goal.id for goal in state.reach.goals(file.path) if goal.kind == "statement"]
        if not file.loads or not goals or not shard.holds(file.path) or not state.reach.done.isdisjoint(goals):
            continue
        if shop.stop():
            raise Cancelled
        if shop.budget and shop.budget.left <= shop.budget.reserve(len(state.tests), 0, state.slowness):
            return
        test = shop.keeper.exports_test(file.path)
        if isinstance(test, str) or test.id in state.unreliable:
            continue
        if test.id not in state.tests or state.tests[test.id].status == "dropped":
            yield ev.Kept(test, shop.suite.show_test(test))


def prune_tests(shop: Workshop, _: ev.Step) -> Iterator[ev.Event]:
    """What the user chose stays, and so does what is saved already, so that files do not churn."""
    state = shop.state
    free = [entry.test for entry in state.tests.values() if entry.status == "kept"]
    if pinning := tuple(test.id for test in free if checking.pins(shop, test.case)):
        yield ev.Marked(pinning, "dropped", "it would record a suspected bug as expected")
    passing = [entry for entry in state.tests.values() if entry.passing]
    meant = {
        id
        for work in state.work.values()
        for id, s in work.scenarios.items()
        if s.kind in ("user", "twin", "round trip")
    }
    protected = {entry.test.id for entry in passing if entry.status == "accepted" or entry.test.scenario in meant}
    protected.update(state.written.tests if state.written else ())
    left = {test.id for test in prune([entry.test for entry in passing], protected, state.baseline.covered)}
    if redundant := tuple(entry.test.id for entry in passing if entry.test.id not in left):
        yield ev.Marked(redundant, "dropped", "other tests reach all that it does")


def confirm(shop: Workshop, _: ev.Step) -> Iterator[ev.Event]:
    tests = Share(shop.state).passing_tests()
    if not tests:
        yield ev.Confirmed(shop.suite.runner_name)
        return
    seconds = shop.budget.for_confirming(len(tests)) if shop.budget else LONGEST_RUN
    verdict = shop.suite.confirm(tests, seconds, shop.stop)
    if verdict.failures:
        yield ev.Refuted(verdict.failures)
    yield ev.Confirmed(shop.suite.runner_name, verdict.isolate)


def saved_here(state: State) -> frozenset[str]:
    """The tests that are in files of this project. Those of merged shards are not, until the merge is written."""
    return frozenset(state.written.tests if state.written and state.written.files else ())


def pending_changes(shop: Workshop) -> list[FileChange]:
    """Generated files that this session knows nothing of are never removed on its account.

    A run on some functions does not replace them either, since it would lose the other functions' tests.
    A shard removes nothing, since the folder is also the other shards'.
    """
    state, tests = shop.state, Share(shop.state).wanted_tests()
    ours = frozenset(map(Path, state.own_files))
    # An accepted test may have taken on new behaviour, and so be in its file without looking like itself.
    revised = {id for id, entry in state.tests.items() if entry.status == "accepted"}
    saved = saved_here(state) - revised
    shared = shop.settings.shard is not None
    history = History(saved, ours if shop.settings.narrowed else None, shared)
    changes = shop.suite.changes(tests, bool(state.confirmed and state.confirmed.isolate), history)
    return [change for change in changes if change.after is not None or (change.path in ours and not shared)]


def write(shop: Workshop, _: ev.Step) -> Iterator[ev.Event]:
    state, changes = shop.state, pending_changes(shop)
    share = Share(state)
    tests = share.wanted_tests()
    yield ev.Writing(tuple(str(change.path) for change in changes if change.after is not None))
    shop.suite.apply(changes)
    shop.writes.append(changes)
    # An imported session also lists what it wrote where it came from.
    folders = (shop.ports.project, *(change.path.parent for change in changes))
    earlier = (file for file in state.own_files if Path(file).exists())
    files = {file for file in earlier if any(map(Path(file).is_relative_to, folders))}
    files |= {str(change.path) for change in changes}
    files -= {str(change.path) for change in changes if change.after is None}
    command, advice = (shop.suite.command(tests), shop.suite.advice(tests)) if tests else ("", [])
    saved = saved_here(state)
    ids = (test.id for test in state.wanted_tests() if test.id in saved or share.holds(test.function))
    yield ev.Written(tuple(sorted(files)), tuple(ids), command, tuple(advice))


def unwrite(shop: Workshop) -> None:
    if not shop.writes:
        raise JstcError("The last thing to undo is a write by an earlier run of jstc, which cannot be undone.")
    for change in shop.writes[-1]:
        now = change.path.read_text("utf-8", "replace") if change.path.is_file() else None
        if now != (change.after and change.after.replace("\r\n", "\n")):
            raise JstcError(f"{change.path} has been edited since it was written, so the write stays.")
    shop.suite.apply([FileChange(change.path, change.after, change.before) for change in shop.writes[-1]])
    shop.writes.pop()
