"""What a new session takes over from earlier ones on the same project."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from pathlib import Path

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.store import DiskError, Sessions
from jstc_tui.session.log import Log, salvaged
from jstc_tui.session.state import State

_NO_INDEX = ev.Indexed("", (), (), ())  # tests that follow it are measured again


def inherit(sessions: Sessions, project: Path, new_id: str, renewed: Set[str]) -> Iterator[ev.Event]:
    """From the latest session that has anything to hand on, and from those that worked at the same time as it.

    An imported one counts only once it has been resumed. Functions in `renewed` start anew.
    """
    found: dict[str, State] = {}
    since = 0.0  # whatever happened before this, a session in `found` has inherited
    for info in sorted(sessions.list(project), key=lambda info: -info.updated):
        if info.updated < since:
            break
        if info.id == new_id:
            continue
        if info.live:
            yield ev.Notice(f"Session {info.id} is open on this project too. The next one carries over both.")
        try:
            state, whole = Log(sessions.open(info.id, False)).state, True
        except DiskError as error:
            yield ev.Notice(str(error), "warning")
            state, whole = salvaged(sessions.open(info.id, False)), False
        except JstcError as error:
            yield ev.Notice(f"{error} Its tests are not carried over.", "warning")
            continue
        if not whole or state.format < ev.FORMAT:
            _forget_goals(state)
        if not state.imported and state.index and any(_handed_on(state, renewed)):
            found[info.id] = state
            since = since or info.created * whole
    yield ev.Carried(next(iter(found), ""), tuple(joined((state, renewed) for state in reversed(found.values()))))


def _handed_on(state: State, renewed: Set[str]) -> Iterator[ev.Event]:
    """Its tests, suspects and advice, as events that follow its index."""
    marks: dict[tuple[ev.TestStatus, str], list[str]] = defaultdict(list)
    for id, entry in state.all_tests.items():
        if entry.status != "dropped" and entry.test.function not in renewed:
            yield ev.Kept(entry.test, entry.code)
            marks[entry.status, entry.reason].append(id)
    yield from (ev.Marked(tuple(ids), status, reason) for (status, reason), ids in marks.items() if status != "kept")
    handed = {id for ids in marks.values() for id in ids}
    for shelved in state.shelf.events():
        if ids := [id for id in shelved.tests if id in handed]:
            yield replace(shelved, tests=tuple(ids))
    suspects = (found for found in state.all_suspects.values() if found.suspect.function not in renewed)
    yield from (ev.Suspected(found.suspect, found.code, found.alarming) for found in suspects)
    for function, work in state.work.items():
        if function in renewed:
            continue
        yield from (ev.FactAdded(function, fact) for fact in work.added.values())
        yield from (ev.FactSet(function, fact, mode) for fact, mode in work.modes.items())
        yield from (ev.ScenarioAdded(scenario) for scenario in work.scenarios.values() if scenario.kind == "user")
        if work.obstacles:
            yield ev.Hindered(function, work.calls, work.obstacles)
        if work.prompt is not None:
            yield ev.PromptEdited(function, work.prompt)
    yield from map(ev.SetUpAdded, state.set_ups)
    for notes in state.notes.values():
        yield from notes
    if state.written:
        yield state.ever_written
    if state.revised:
        yield ev.Revised(tuple(sorted(state.revised)))


def _forget_goals(state: State) -> None:
    """Its tests are to run again: a damaged journal may have lost its index, and an older release had laxer rules."""
    state.index = _NO_INDEX
    state.shelf.forget_goals()
    for entry in state.tests.values():
        entry.test = replace(entry.test, covers=frozenset(), kills=frozenset())


def joined(parts: Iterable[tuple[State, Set[str]]]) -> Iterator[ev.Event]:
    """States, oldest first, each with the functions to leave out of it.

    A later one has the last word, except on what the user decided only in an earlier one.
    """
    notes: set[ev.Noted] = set()
    decided: set[str] = set()
    for state, renewed in parts:
        settled = decided - state.decided
        yield state.index or _NO_INDEX
        for event in _handed_on(state, renewed):
            match event:
                case ev.Noted() if event in notes:
                    pass
                case ev.Suspected() if event.suspect.id in settled:
                    pass
                case ev.Kept() if event.test.id in settled:
                    pass
                case ev.Marked() | ev.Shelved():
                    yield replace(event, tests=tuple(id for id in event.tests if id not in settled))
                case _:
                    yield event
        notes.update(*state.notes.values())
        decided |= state.decided
