"""A journal and the state that it folds into."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.records import dumps, from_data
from jstc_tui.domain.store import DiskError, Journal
from jstc_tui.session.state import State

Listener = Callable[[ev.Event], None]
_MISFITS = (LookupError, ValueError, AssertionError)  # what the fold raises for an event that is out of place


def decode(entries: Iterable[bytes], where: str) -> list[ev.Event]:
    events = []
    try:
        for entry in entries:
            data = json.loads(entry)
            if isinstance(data, dict) and data.get("_") == "Opened" and data.get("format", 0) > ev.FORMAT:
                formats = f"in format {data['format']}; this one reads up to {ev.FORMAT}"
                raise JstcError(f"{where} was made by a newer jstc, {formats}. Upgrade to open it.")
            events.append(from_data(data, ev.Event))
    except (ValueError, TypeError) as error:
        raise JstcError(f"{where} is damaged: {error}") from error
    return events


def standing(events: list[ev.Event]) -> list[tuple[int, ev.Event]]:
    """The events that have been neither undone nor taken back, each with its position in the journal."""
    undone = {event.position for event in events if isinstance(event, ev.Undone)}
    kept: list[tuple[int, ev.Event]] = []
    starts: list[int] = []  # where each step begins in `kept`
    for position, event in enumerate(events):
        if position in undone or isinstance(event, ev.Undone):
            continue
        if isinstance(event, ev.Rewound):
            cut = starts[event.step - 1]
            kept[cut:] = [pair for pair in kept[cut:] if isinstance(pair[1], ev.Lasting)]
            del starts[event.step - 1 :]
            continue
        if isinstance(event, ev.StepStarted):
            starts.append(len(kept))
        kept.append((position, event))
    return kept


def salvaged(journal: Journal) -> State:
    """The state of a damaged journal, without the events that are lost and those that make no sense without them."""
    gap = dumps(ev.Notice("An event is lost.", "warning"))  # an undo names its event by position
    events = decode((entry or gap for entry in journal.salvage()), f"Session {journal.id}")
    state = State()
    try:
        events = [event for _, event in standing(events)]
    except IndexError:  # a step back to a step whose start is lost
        events = [event for event in events if not isinstance(event, ev.Rewound | ev.Undone)]
    for event in events:
        with suppress(*_MISFITS):
            state.apply(event)
    return state


class MemoryJournal:
    """For a session that is not worth keeping."""

    id = "unsaved"

    def __init__(self) -> None:
        self._entries: list[bytes] = []

    def append(self, entry: bytes) -> None:
        self._entries.append(entry)

    def read(self, start: int = 0) -> list[bytes]:
        return self._entries[start:]

    def salvage(self) -> list[bytes | None]:
        return [*self._entries]

    def close(self) -> None:
        self._entries = []


class Log:
    """Any thread may read `state` while it holds `lock`. No step holds the lock while it works."""

    def __init__(self, journal: Journal) -> None:
        self.lock = threading.RLock()
        self.state = State()  # a step back or an undo replaces it, so do not keep it
        self.events: list[ev.Event] = []
        self._journal = journal
        self._listeners: list[Listener] = []
        self.refresh()

    @property
    def id(self) -> str:
        return self._journal.id

    def scenarios(self, function: str | None = None) -> list[tuple[Scenario, list[str]]]:
        """Those of a function, or else all, each with the ids of the passing tests that bear it out."""
        from jstc_tui.generation.scenarios import passing
        from jstc_tui.session.use_cases import use_case_standing

        with self.lock:
            works = [self.state.work[function]] if function else self.state.work_in_scope()
            planned = [scenario for work in works for scenario in work.scenarios.values()]
            tests = [entry.test for entry in self.state.tests.values() if entry.passing]
            met = passing(planned, tests)
            met |= {one.id: list(use_case_standing(self.state, one).tests) for one in planned if one.kind == "user"}
        return [(scenario, met[scenario.id]) for scenario in planned]

    def subscribe(self, listener: Listener) -> None:
        """It gets each new event once the state has it, on the thread that caused it, and must not block."""
        self._listeners.append(listener)

    def refresh(self) -> list[ev.Event]:
        """Take in what another process has added to the journal."""
        with self.lock:
            events = decode(self._journal.read(len(self.events)), f"Session {self.id}")
            try:
                for event in events:
                    self._take(event)
            except _MISFITS as error:
                raise DiskError(f"Session {self.id} is damaged: its events do not fit together.") from error
        for event in events:
            self.announce(event)
        return events

    def record(self, event: ev.Event) -> None:
        with self.lock:
            self._journal.append(dumps(event))
            self._take(event)
        self.announce(event)

    def announce(self, event: ev.Event) -> None:
        for listener in self._listeners:
            listener(event)

    def close(self) -> None:
        self._journal.close()

    def _take(self, event: ev.Event) -> None:
        self.events.append(event)
        if not isinstance(event, ev.Rewound | ev.Undone):
            self.state.apply(event)
            return
        old, new = self.state, State()
        for _, kept in standing(self.events):
            new.apply(kept)
        new.rewound = old.rewound
        if isinstance(event, ev.Rewound):
            new.rewound += [step.started for step in old.steps[event.step - 1 :] if step.started]
        new.imported = old.imported
        self.state = new
