"""The half of the state that holds results: the project's goals, tests and suspects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from functools import cache

from jstc_tui.domain import events as ev
from jstc_tui.domain.code import Skipped
from jstc_tui.domain.outcome import Coverage
from jstc_tui.domain.tests import OnDisk, Suspect, Test
from jstc_tui.session.progress import Attempt, SuspectEntry, TestEntry, Work
from jstc_tui.session.reach import Reach
from jstc_tui.session.scope import file_of
from jstc_tui.session.shelf import Shelf

_NO_BASELINE = ev.Baselined(0, 0, frozenset())


class Results:
    def __init__(self) -> None:
        self.index: ev.Indexed | None = None
        self.functions: dict[str, ev.Outline] = {}
        self.reach = Reach()
        self.baseline = _NO_BASELINE
        self._left_to_own_tests: frozenset[int] = frozenset()
        self.work: defaultdict[str, Work] = defaultdict(Work)  # by function id
        self.tests: dict[str, TestEntry] = {}
        self.stale: dict[str, None] = {}  # tests to measure again, in order
        self.replaced: set[str] = set()  # tests that the user has edited into others
        self.unreliable: set[str] = set()  # tests that the real runner has failed
        self.suspects: dict[str, SuspectEntry] = {}
        self.unvoted: dict[str, None] = {}
        self.decided: set[str] = set()  # tests and suspects that the user has ruled on in this very session
        self.confirmed: ev.Confirmed | None = None  # None while a test has changed since
        self.written: ev.Written | None = None
        self.ever_written = ev.Written((), (), "")  # the same, with what narrowed writes have passed over
        self.shelf = Shelf()
        self.on_disk = OnDisk()  # the generated files, as they were last run
        self.saved: set[str] = set()  # ids of the tests that stand in them as they were written
        self.revised: set[str] = set()  # tests that the user has ruled on since the last write
        self.proven = ev.Proven(())
        self.is_proven_as_titled = True  # titles decide names and tables, so new ones have to be run
        self._lagging = False  # the files have yet to follow their sources
        self.foreign = False  # the tests were imported, so what is recorded of them proves nothing here

    @property
    def targets(self) -> tuple[str, ...]:
        return self.index.targets if self.index else ()

    @property
    def scope(self) -> tuple[str, ...] | None:
        """The sources that a narrowed run answers for, and that its figures are of."""
        return self.index.scope if self.index else None

    @property
    def all_tests(self) -> dict[str, TestEntry]:
        return self.tests | self.shelf.tests

    @property
    def all_suspects(self) -> dict[str, SuspectEntry]:
        return self.shelf.suspects | self.suspects

    @property
    def due_revisions(self) -> set[str]:
        """Those of `revised` that a write carries out. The rest wait for a run that has their files in scope."""
        if self.scope is None:
            return self.revised
        return {id for id in self.revised if id in self.tests or id in self.saved} - self.shelf.tests.keys()

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return self.index.skipped if self.index else ()

    @property
    def unsaved(self) -> bool:
        return self._lagging or bool(self.revised & self.saved or self.to_write())

    @property
    def on_hold(self) -> set[str]:
        """Functions whose tests fail or are skipped. A new test would record the behaviour that is in question."""
        failing = (entry.test.function for entry in self.tests.values() if entry.status in ("changed", "insisted"))
        return {
            *failing,
            *self.on_disk.skipped,
            *(id for test in self.on_disk.failing if test.id not in self.revised for id in test.functions),
        }

    @property
    def existing(self) -> tuple[int, int]:
        """How many tests on disk pass and fail, besides those that this session holds."""
        held = {
            id for id in self.on_disk.unedited if id in self.revised or (id in self.tests and self.tests[id].wanted)
        }
        failing = [test.id in held for test in self.on_disk.failing]
        passed = self.on_disk.passed - (len(held) - sum(failing))
        return self.baseline.passed + max(passed, 0), self.baseline.failed + failing.count(False)

    @property
    def test_count(self) -> int:
        """Of generated tests: this session's, and the others that pass on disk."""
        return len(self.wanted_tests()) + self.existing[0] - self.baseline.passed

    @property
    def settled(self) -> Set[int]:
        """Goals that need no new test. A mutant in code that unknown tests run is left to those, unless it survived."""
        return self.reach.done | self._left_to_own_tests if self._left_to_own_tests else self.reach.done

    def unknown_mutants(self, covered: frozenset[int], own_tests: int, on_disk: OnDisk) -> frozenset[int]:
        """Those in the code that the tests on disk run, unless this session made them all and so knows their kills."""
        mine = sum(self.tests[id].passing for id in self.tests.keys() & on_disk.unedited)
        has_unknown = own_tests + on_disk.passed > mine or on_disk.declined
        return self.reach.mutants_beside(covered) if has_unknown else frozenset()

    def enters_held_code(self, test: Test) -> bool:
        held = [self.functions[id] for id in self.on_hold if id in self.functions]
        return any(f.id in (test.function, *test.calls) or self.reach.entries(f) & test.covers for f in held)

    def is_entered(self, function: str) -> bool:
        """By any test, whoever wrote it."""
        return not self.reach.done.isdisjoint(self.reach.entries(self.functions[function]))

    def name(self, function: str) -> str:
        """Its id, if it is gone."""
        return self.functions[function].name if function in self.functions else function

    def coverage(self, function: str | None = None) -> Coverage:
        """Of a function, or else the project, by the kept tests and the project's own."""
        if function is None:
            return self.reach.total
        outline = self.functions[function]
        return self.reach.within(outline.file, outline.line, outline.end_line)

    def work_in_scope(self) -> list[Work]:
        files = None if self.scope is None else set(self.scope)
        return [work for id, work in self.work.items() if files is None or file_of(id, self.functions) in files]

    def tests_of(self, function: str) -> list[TestEntry]:
        return [self.tests[id] for id in self.work[function].tests] if function in self.work else []

    def wanted_tests(self) -> list[Test]:
        return [entry.test for entry in self.tests.values() if entry.wanted]

    def to_write(self) -> list[Test]:
        """The tests that the files lack. One that fails is written only at the user's word."""
        entries = (e for id, e in self.tests.items() if id not in self.saved or id in self.revised)
        return [entry.test for entry in entries if entry.wanted and entry.status != "changed"]

    def raised_suspects(self) -> list[SuspectEntry]:
        """Best evidence first."""
        raised = [entry for entry in self.suspects.values() if entry.raised]
        return sorted(raised, key=lambda entry: (not entry.suspect.hard, -entry.suspect.strength))

    def _fold_tests(self, event: ev.Event, attempt: Attempt | None) -> None:
        match event:
            case ev.Baselined():
                self._take_baseline(event)
            case ev.Imported():
                self.foreign, self.confirmed = True, None
            case ev.Kept():
                self._keep(event.test, event.code, attempt)
            case ev.Authored():
                self._mark([event.replaces, event.test.id], "dropped", "replaced by an edit")
                self._keep(event.test, event.code, None)
                self._mark([event.test.id], "accepted")
                self.replaced.add(event.replaces)
                self.revised |= {event.test.id, event.replaces} - {""}
            case ev.Marked():
                self._mark(event.tests, event.status, event.reason)
            case ev.Retitled():
                self.is_proven_as_titled = False
                for id in event.tests.keys() & self.tests.keys():
                    entry, (title, code) = self.tests[id], event.tests[id]
                    entry.test, entry.code = replace(entry.test, title=title), code
            case ev.Refuted():
                self.unreliable.update(event.failures)
                self._mark(event.failures, "dropped")
                for id in event.failures.keys() & self.tests.keys():
                    self.tests[id].reason = f"it fails under the real runner: {event.failures[id]}"
            case ev.Decided() if event.test in self.tests:
                if "rejected" in (event.status, self.tests[event.test].status):
                    self.revised.add(event.test)
                self._mark([event.test], event.status)
            case ev.Reported() if event.suspect.test:
                self._fold_tests(ev.Decided(event.suspect.test, "rejected"), None)
            case ev.Renamed() if event.test in self.tests:
                entry = self.tests[event.test]
                entry.test, entry.code = replace(entry.test, title=event.title), event.code
                self._mark([event.test], "accepted" if entry.status == "kept" else entry.status, entry.reason)
                self.revised.add(event.test)
            case ev.Revised():
                self.revised.update(event.tests)
            case ev.Proven():
                self.proven, self.is_proven_as_titled = event, True
            case ev.Confirmed():
                self.confirmed = event
            case ev.Written():
                self._take_written(event)
            case ev.Shelved():
                self.shelf.put([self._let_go(id) for id in event.tests if id in self.tests], Reach(event.files))

    def _take_written(self, event: ev.Written) -> None:
        self.revised = self.revised - self.due_revisions
        self.written, self.saved, self._lagging = event, set(event.tests if event.files else ()), False
        before = event if self.scope is None else self.ever_written
        files, tests = dict.fromkeys(before.files + event.files), dict.fromkeys(before.tests + event.tests)
        self.ever_written = replace(event, files=tuple(files), tests=tuple(tests), added=None)

    def _take_baseline(self, event: ev.Baselined) -> None:
        self.baseline = event
        if found := event.generated:
            self.on_disk, self.saved, self._lagging = found, set(found.unedited), bool(found.followed)
        unknown = self.unknown_mutants(event.covered, event.passed + event.failed, self.on_disk)
        self._left_to_own_tests = unknown - event.survived | event.left
        self._recount()

    def _fold_suspects(self, event: ev.Event) -> None:
        match event:
            case ev.Suspected() | ev.Reported():
                suspect, alarming = event.suspect, isinstance(event, ev.Reported) or event.alarming
                self.shelf.suspects.pop(suspect.id, None)
                self.suspects[suspect.id] = SuspectEntry(suspect, event.code, alarming)
                if not suspect.votes and suspect.verdict == "open":
                    self.unvoted[suspect.id] = None
                self.confirmed = None
            case ev.Judged() if event.suspect in self.suspects:
                found = self.suspects[event.suspect]
                pinned_by = tuple(dict.fromkeys(found.suspect.pinned_by + event.pinned_by))
                found.suspect = replace(found.suspect, verdict=event.verdict, pinned_by=pinned_by)
                self.unvoted.pop(event.suspect, None)
                self.confirmed = None
            case ev.Cleared():
                self.suspects.pop(event.suspect, None)
                self.unvoted.pop(event.suspect, None)

    def _fold_decisions(self, event: ev.Event) -> None:
        match event:
            case ev.Decided() | ev.Renamed():
                self.decided.add(event.test)
            case ev.Authored():
                self.decided.update((event.test.id, event.replaces))
            case ev.Judged():
                self.decided.add(event.suspect)

    def _keep(self, test: Test, code: str, attempt: Attempt | None) -> None:
        if test.id not in self.tests:
            self._hold(self.shelf.take(test.id)[0] if test.id in self.shelf.tests else TestEntry(test, code))
        entry = self.tests[test.id]
        self.stale.pop(test.id, None)
        if entry.test.case != test.case and test.id in self.proven.tests:
            self.proven = replace(self.proven, tests=tuple(id for id in self.proven.tests if id != test.id))
        entry.test, entry.code = test, code
        if entry.status == "rejected":
            return
        entry.status = "accepted" if entry.status in ("accepted", "insisted") else "kept"
        entry.reason, self.confirmed = "", None
        reached, killed = self.reach.add(test.covers), self.reach.add(test.kills)
        counts = self.reach.count(reached)
        entry.branches, entry.statements, entry.kills = counts["b"], counts["s"], len(killed)
        if attempt:
            attempt.tests.append(test.id)
            attempt.reached |= reached
            attempt.killed |= killed

    def _hold(self, entry: TestEntry) -> None:
        self.tests[entry.test.id] = entry
        self.work[entry.test.function].tests.append(entry.test.id)

    def _let_go(self, id: str) -> TestEntry:
        self.stale.pop(id, None)
        self.work[self.tests[id].test.function].tests.remove(id)
        return self.tests.pop(id)

    def _mark(self, ids: Iterable[str], status: ev.TestStatus, reason: str = "") -> None:
        recount = False
        for id in ids:
            if (entry := self.tests.get(id)) is None:
                continue  # a step back has taken it away
            was_passing = entry.passing
            entry.status, entry.reason, self.confirmed = status, reason, None
            recount |= entry.passing != was_passing and bool(entry.test.covers)
            if not entry.passing:
                self.stale.pop(id, None)
            elif not was_passing and not entry.test.covers:
                self.stale[id] = None
        if recount:
            self._recount()

    def _recount(self) -> None:
        self.reach.clear()
        self.reach.add(self.baseline.covered | self.baseline.killed)
        for entry in self.tests.values():
            if entry.passing:
                self.reach.add(entry.test.covers | entry.test.kills)

    def _take_index(self, index: ev.Indexed) -> bool:
        """Returns whether any source has changed."""
        scope = None if index.scope is None else set(index.scope)
        old, self.reach = self.reach, Reach(index.files, index.unread, scope)
        self.index, self.functions = index, {function.id: function for function in index.functions}
        self.baseline, self._left_to_own_tests, self.proven = _NO_BASELINE, frozenset(), ev.Proven(())
        outside = [id for id, entry in self.tests.items() if not self._is_in(scope, entry.test)]
        self.shelf.put(map(self._let_go, outside), old)
        if changed := old.files != self.reach.files:
            self._renumber(old)
        self._sort_shelf(scope)
        self._mark([id for id, entry in self.tests.items() if entry.status == "postponed"], "kept")
        if self.foreign:
            self.foreign = False
            self.shelf.forget_goals()
            for entry in self.tests.values():
                self._outdate(entry)
        self._recount()
        return changed

    def _is_in(self, scope: Set[str] | None, one: Test | Suspect) -> bool:
        """One that needs a source which is there but not indexed can be neither run nor shown."""
        if scope is None:
            return True
        needed = (
            {*one.case.modules, file_of(one.related, self.functions)} if isinstance(one, Suspect) else one.case.modules
        )
        is_at_hand = all(path in self.reach.files or path in scope for path in needed if path)
        return is_at_hand and file_of(one.function, self.functions) in scope

    def _sort_shelf(self, scope: Set[str] | None) -> None:
        """Takes back the tests that are in scope again, and sorts the suspects."""
        renumbering = cache(lambda goals: goals.renumbering(self.reach))
        for id in [id for id, entry in self.shelf.tests.items() if self._is_in(scope, entry.test)]:
            entry, goals = self.shelf.take(id)
            self._hold(entry)
            self._follow_ids(entry, renumbering(goals))
            self.confirmed = None
        suspects = self.all_suspects
        self.suspects = {id: found for id, found in suspects.items() if self._is_in(scope, found.suspect)}
        self.shelf.suspects = {id: found for id, found in suspects.items() if id not in self.suspects}

    def _follow_ids(self, entry: TestEntry, ids: Mapping[int, int]) -> bool:
        """Returns whether it stands. If it has run a file that has changed, it is stale."""
        test = entry.test
        if not (test.covers and all(goal in ids for goal in test.covers | test.kills)):
            self._outdate(entry)
            return False
        covers, kills = (frozenset(ids[goal] for goal in goals) for goals in (test.covers, test.kills))
        entry.test = replace(test, covers=covers, kills=kills)
        return True

    def _outdate(self, entry: TestEntry) -> None:
        entry.test = replace(entry.test, covers=frozenset(), kills=frozenset())
        if entry.wanted or entry.status == "rejected":  # its like is known by the way that it takes
            self.stale[entry.test.id] = None

    def _renumber(self, old: Reach) -> None:
        """Whatever touches only unchanged files stands, under its goals' new ids. The rest is stale."""
        ids = old.renumbering(self.reach)
        self.confirmed = None
        touched = {id for id in self.work if id not in self.functions}
        touched.update(entry.test.function for entry in self.tests.values() if not self._follow_ids(entry, ids))
        edited = {path for path, file in self.reach.files.items() if old.files.get(path, file).digest != file.digest}
        for id, work in self.work.items():
            work.scenarios = {key: scenario for key, scenario in work.scenarios.items() if scenario.kind == "user"}
            work.planned, work.obstacles = False, ()
            if id in touched or self.functions[id].file in edited:
                work.facts, work.deep, work.inquired = None, False, False
                work.yields.clear()
