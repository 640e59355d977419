"""What a session knows of the sources that a narrowed run leaves alone. No step sees it, so none can misjudge it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from jstc_tui.domain import events as ev
from jstc_tui.session.progress import SuspectEntry, TestEntry
from jstc_tui.session.reach import Reach


class Shelf:
    def __init__(self) -> None:
        self.tests: dict[str, TestEntry] = {}
        self.suspects: dict[str, SuspectEntry] = {}
        self._goals: dict[str, Reach] = {}  # by test: those whose ids it holds

    def put(self, entries: Iterable[TestEntry], goals: Reach) -> None:
        for entry in entries:
            self.tests[entry.test.id], self._goals[entry.test.id] = entry, goals

    def take(self, id: str) -> tuple[TestEntry, Reach]:
        return self.tests.pop(id), self._goals.pop(id)

    def forget_goals(self) -> None:
        """Its tests run again once they are in scope."""
        for entry in self.tests.values():
            entry.test = replace(entry.test, covers=frozenset(), kills=frozenset())

    def events(self) -> Iterator[ev.Shelved]:
        """They put its tests back here in a later session, with the tables of just the files that those run."""
        groups: dict[Reach, list[str]] = {}
        for id, goals in self._goals.items():
            groups.setdefault(goals, []).append(id)
        for goals, ids in groups.items():
            used = set[int]().union(*(self.tests[id].test.covers | self.tests[id].test.kills for id in ids))
            yield ev.Shelved(tuple(ids), tuple(file for file in goals.files.values() if not used.isdisjoint(file.ids)))
