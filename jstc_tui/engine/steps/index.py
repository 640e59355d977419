"""The index step: what an earlier session left, the sources, and stale tests."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from jstc_tui.domain import events as ev
from jstc_tui.domain import set_ups
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import Cancelled, NothingToTest
from jstc_tui.domain.outcome import Goal, Goals, Outcome
from jstc_tui.domain.shards import Shard
from jstc_tui.domain.sketch import among
from jstc_tui.domain.tests import Suspect
from jstc_tui.domain.text import is_comment
from jstc_tui.engine import policy
from jstc_tui.engine.narrowing import Narrowing
from jstc_tui.engine.toolbox import Toolbox
from jstc_tui.generation.use_cases.listing import match_use_cases, read_use_cases
from jstc_tui.session import scope
from jstc_tui.session.inheritance import inherit
from jstc_tui.session.share import Share
from jstc_tui.session.use_cases import use_case_standing

_GONE = "its function is gone"


def carry_over(tools: Toolbox, _: ev.Step) -> Iterator[ev.Event]:
    renewed, had_imported = set[str](), tools.state.foreign
    if tools.settings.fresh:  # A run on some functions starts anew on those alone: the others share their files.
        narrowing, index = tools.indexed_ahead = _indexed(tools)
        renewed.update(_targets(tools, index, narrowing))
    yield from inherit(tools.ports.sessions, tools.ports.project, tools.log.id, renewed)
    if tools.state.foreign != had_imported:  # such tests may need sources that were left out
        tools.indexed_ahead = None


def index_sources(tools: Toolbox, _: ev.Step) -> Iterator[ev.Event]:
    narrowing, index = _indexed(tools)
    _load(tools, index)
    if narrowing and not tools.settings.measures_all:
        _narrow_suite(tools, narrowing)
    index, within = tools.index, tools.suite.scope
    files, chosen = _tables(index, tools.goals), tuple(sorted(within.chosen)) if within else None
    edited = ({file.path: file for file in files}, chosen) != (tools.state.reach.files, tools.state.scope)
    outlines = (outline(function) for function in index.functions if function.public or not function.parent)
    unread = tuple((file, lines) for file, lines in _unread(tools, index) if not within or file in within.chosen)
    yield ev.Indexed(
        index.name, tuple(outlines), files, _targets(tools, index, narrowing), index.skipped, unread, chosen
    )
    if edited:
        yield from (ev.Cleared(id) for id, found in list(tools.state.suspects.items()) if _gone(tools, found.suspect))
    yield from (ev.Notice(text, "warning") for text in tools.set_ups.warnings(tools.state.set_ups))
    if tools.settings.use_cases:
        yield from _use_cases(tools, Path(tools.settings.use_cases))


def outline(function: Function) -> ev.Outline:
    place, handler = (
        (function.file, function.line, function.end_line),
        function.name * (function.shown != function.name),
    )
    return ev.Outline(
        function.id, function.shown, *place, function.kind, function.public, handler, bool(function.params)
    )


def _tables(index: Index, goals: Goals) -> tuple[ev.FileGoals, ...]:
    def table(path: str, digest: str, within: list[Goal]) -> ev.FileGoals:
        ids, lines = tuple(goal.id for goal in within), tuple(goal.line for goal in within)
        return ev.FileGoals(path, digest, ids, lines, "".join(goal.kind[0] for goal in within))

    return tuple(table(file.path, file.digest, goals.within(file.path)) for file in index.files)


def _unread(tools: Toolbox, index: Index) -> Iterator[tuple[str, int]]:
    for file in dict.fromkeys(one.file for one in index.skipped if not one.is_copy):
        if tools.suite.is_source(file) and not tools.goals.within(file):
            with suppress(OSError), open(tools.ports.project / file, encoding="utf-8", errors="replace") as lines:
                yield file, sum(bool(line.strip()) and not is_comment(line) for line in lines)


def _narrowing(tools: Toolbox) -> Narrowing | None:
    is_narrowed = tools.settings.changed is not None or tools.settings.only not in ((), ("*",))
    needs_all = tools.state.foreign or bool(tools.state.set_ups) or (tools.ports.project / set_ups.FILE).exists()
    return Narrowing(tools.ports, tools.settings, tools.stop, needs_all) if is_narrowed else None


def _indexed(tools: Toolbox) -> tuple[Narrowing | None, Index]:
    ahead, tools.indexed_ahead = tools.indexed_ahead, None
    if ahead and set(tools.language.analyser.changed(ahead[1])) <= set(ahead[1].outside):
        return ahead
    narrowing = _narrowing(tools)
    index = narrowing.index() if narrowing else tools.language.analyser.index(tools.stop)
    if not index.paths and not index.skipped:
        raise NothingToTest(f"{tools.ports.project} holds no source files. Give the folder with the project's code.")
    return narrowing, index


def _load(tools: Toolbox, index: Index) -> None:
    tools.ready = False
    tools.runner.prepare(index, tools.stop)
    tools.load(index)


def _narrow_suite(tools: Toolbox, narrowing: Narrowing) -> None:
    generated = tools.suite.generated_files()
    within = narrowing.scope(tools.index, generated)
    if narrowing.needs_whole_index(tools.index, within, generated):
        _load(tools, tools.language.analyser.index(tools.stop))
        within = narrowing.scope(tools.index, generated)
    tools.suite.scope = within


def _targets(tools: Toolbox, index: Index, narrowing: Narrowing | None) -> tuple[str, ...]:
    shard = Shard.parse(tools.settings.shard)
    loading = (f for f in scope.ordered(index) if f.file not in index.by_path or index.by_path[f.file].loads)
    wanted = (f.id for f in loading if shard.holds(f.file) and f.file not in index.left_out)
    return tuple(among(wanted, narrowing.targets(index) if narrowing else None))


def _gone(tools: Toolbox, suspect: Suspect) -> bool:
    marked = tools.state.all_tests.get(suspect.test) if suspect.function in tools.index.by_id else None
    return tools.runner.observe(marked.test.case).status != "ok" if marked else not tools.triage.stands(suspect)


def _use_cases(tools: Toolbox, path: Path) -> Iterator[ev.Event]:
    state = tools.state
    scenarios, unmatched = match_use_cases(read_use_cases(path), tools.index, tools.vectors)
    for case in unmatched:
        yield ev.Notice(f"No exported function fits the use case: {case}", "warning")
    met = {one.id for one in scenarios if use_case_standing(state, one).status != "untested"}
    queued = {step.subject for step in state.requests}
    for scenario in (one for one in scenarios if Share(state).holds(one.function)):
        if scenario.id not in state.work[scenario.function].scenarios:
            yield ev.ScenarioAdded(scenario)
        if state.model and scenario.id not in met | queued and scenario.function in state.targets:
            yield ev.Requested(policy.generate(state, scenario.function, "model test", scenario.id))
    if scenarios and not state.model:
        yield ev.Notice("Use cases need a model to become tests, and none is in use.", "warning")


def remeasure(tools: Toolbox, _: ev.Step) -> Iterator[ev.Event]:
    """A saved test that the session can no longer stand for stays in its file, where the real runner judges it."""
    state = tools.state
    failing = {test.id: test.reason for test in state.on_disk.failing}
    for id in list(state.stale):
        if tools.stop():
            raise Cancelled
        entry, is_saved = state.tests[id], id in state.saved
        unheld: ev.TestStatus = "released" if is_saved else "dropped"
        if entry.status == "rejected":
            outcome = (
                tools.runner.observe(Case(entry.test.case.statements))
                if entry.test.function in tools.index.by_id
                else None
            )
            yield ev.Kept(replace(entry.test, covers=outcome.covered if outcome else frozenset()), entry.code)
            continue
        if entry.test.function not in tools.index.by_id and entry.test.function not in tools.index.by_path:
            broken = any(entry.test.function.startswith(skipped.file) for skipped in tools.index.skipped)
            yield ev.Marked((id,), *(("changed", "its file cannot be read") if broken else (unheld, _GONE)))
            continue
        result = tools.keeper.remeasure(entry.test)
        if not isinstance(result, Outcome):
            yield ev.Kept(result, tools.suite.show_test(result))
        elif result.status == "unsafe":
            yield ev.Marked((id,), unheld, f"it is not safe to run: {result.error}")
            fate = "Delete it from its file" if is_saved else "It is dropped"
            yield ev.Notice(f'The test "{entry.test.title}" is not safe: {result.error}. {fate}.', "warning")
        elif entry.status == "insisted":
            yield ev.Marked((id,), "insisted", result.error)
        elif is_saved and id not in failing:
            yield ev.Marked((id,), "released", "its file has followed a source that moved")
        elif is_saved or entry.status != "kept":
            yield ev.Marked((id,), "changed", failing.get(id) or result.error or result.status)
        else:
            yield ev.Marked((id,), "dropped", f"it fails since an edit, and was never saved: {result.error}")
