"""The one object through which the engine reaches the tests of all languages."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from jstc_tui.domain.case import Case, Export, Let
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.outcome import Goals
from jstc_tui.domain.suite import Baseline, Conditions, FileChange, Suite, Trial
from jstc_tui.domain.tests import OnDisk, Suspect, Test
from jstc_tui.sandbox.scratch import locked, sweep
from jstc_tui.suite import disk, record
from jstc_tui.suite.confirming import Confirmation, Verdict
from jstc_tui.suite.files import SavedFile
from jstc_tui.suite.linking import Known, link
from jstc_tui.suite.moves import follow
from jstc_tui.suite.record import Entry
from jstc_tui.suite.routes import route
from jstc_tui.suite.scope import Scope
from jstc_tui.suite.strength import spread
from jstc_tui.suite.survey import Survey
from jstc_tui.suite.working_copy import WorkingCopy


@dataclass(frozen=True)
class Update:
    """What a session wants of the files."""

    known: Known
    tests: Sequence[Test] = ()  # to add, unless the files have or had them
    revised: Set[str] = frozenset()  # ids that the user has ruled on: the saved copy goes, if nobody has edited it
    isolate: bool = False
    shared: bool = False  # other shards save beside it, so a file that all need must be the same from each


@dataclass(frozen=True)
class Plan:
    changes: list[FileChange]
    added: tuple[str, ...]
    saved: tuple[str, ...]  # ids of all the tests that then stand as they were written
    files: tuple[Path, ...]
    command: str
    advice: tuple[str, ...]

    @property
    def shown(self) -> list[FileChange]:
        return [change for change in self.changes if change.path.name != record.NAME]


class ProjectSuite:
    """`suites` has each language's, with the id of its first goal. With `from_nothing`, generated files are ignored."""

    def __init__(
        self, project: Path, index: Index, goals: Goals, suites: Sequence[tuple[Suite, int]], from_nothing: bool = False
    ) -> None:
        self._project, self._index, self._goals, self._from_nothing = project, index, goals, from_nothing
        self._first_goal = dict(suites)
        self._suites = list(self._first_goal)
        self._survey = Survey()
        self.scope: Scope | None = None  # of a narrowed run

    @property
    def runner_name(self) -> str:
        return " and ".join(suite.runner_name for suite in self._suites)

    def show(self, case: Case, function: str = "") -> str:
        return self._for(case, function).show(case)

    def free_place(self, function: Function) -> Path:
        """For a file of the user's own tests of it."""
        test = Test(
            "typed", function.id, "typed", Case((Let("subject", function.access or Export(function.file)),)), "user"
        )
        places = self._for(test.case, function.id).places([test])
        pairs = ((path, self._as_own(path)) for path in places)
        return next(pair[1] for pair in pairs if not any(map(os.path.lexists, pair)))

    def _as_own(self, path: Path) -> Path:
        """Only generated tests are looked for in a folder that is named after jstc."""
        is_ours = path.parent.name == "jstc" and self._project in path.parents[2:]
        return path.parents[1] / path.name if is_ours else path

    def try_file(self, path: Path, text: str, stop: Stop) -> Trial:
        """Runs it as the project's own tests are run, with the goals in the ids of the whole project."""
        suite = self._for(Case(()), path.name)
        trial = suite.run({path: text, **suite.companions({path: text})}, Conditions(measured=True), stop)
        return replace(trial, covered=self._shifted(suite, trial.covered))

    def add_file(self, path: Path, text: str) -> list[FileChange]:
        files = {path: text, **self._for(Case(()), path.name).companions({path: text})}
        changes = [FileChange(one, None if one == path else disk.read(one), files[one]) for one in files]
        with locked(self._project):
            disk.apply(changes)
        return changes

    def show_test(self, test: Test) -> str:
        return self._for(test.case, test.function).show_test(test)

    def show_suspect(self, suspect: Suspect, skipped_test: bool = False) -> str:
        return self._for(suspect.case, suspect.function).show_suspect(suspect, skipped_test)

    def is_source(self, file: str) -> bool:
        return any(file.endswith(suite.suffixes) for suite in self._suites)

    def is_declined(self, test: Test, on_disk: OnDisk) -> bool:
        """Whether the files hold this test, or someone has deleted it or its like."""
        function = self._index.by_id.get(test.function)
        ways = (test, None) if on_disk.declined else ()
        alike = [f"{route(function, self._goals, way)} {function.file}" for way in ways if function]
        if test.id in on_disk.recorded or any(one in on_disk.declined for one in alike):
            return True
        return self._survey.working.holds(self._for(test.case, test.function), test)

    def generated_files(self) -> Set[Path]:
        return WorkingCopy(self._suites, self._idle).files.keys()

    def baseline(self, stop: Stop) -> Baseline:
        """Of the tests that jstc did not generate."""
        passed_over = {*self.generated_files(), *(self._idle or ())}
        found = {suite: suite.baseline(passed_over, stop) for suite in self._suites}
        return Baseline(
            passed=sum(one.passed for one in found.values()),
            failed=sum(one.failed for one in found.values()),
            covered=frozenset().union(*(self._shifted(suite, one.covered) for suite, one in found.items())),
            problem=" ".join(one.problem for one in found.values() if one.problem),
        )

    def survey(self, known: Known, stop: Stop) -> tuple[OnDisk, frozenset[int]]:
        """Runs the generated files, as they will be once they have followed their sources. Also gives their goals."""
        self._survey = Survey.take(self._project, self._load(known), self._suites, stop, self.scope)
        covered = (self._shifted(suite, trial.covered) for suite, trial in self._survey.trials.items())
        return self._survey.on_disk(self._project, self._ownership(known)), frozenset().union(*covered)

    def kills(self, mutants: Set[int], most: int | None, stop: Stop) -> dict[int, bool]:
        """Whether the tests on disk kill each, for as many as there is time for. Call `survey` first."""
        found: dict[int, bool] = {}
        for suite, first in self._first_goal.items():
            goals = (self._goals[id] for id in sorted(mutants) if self._goals[id].file in suite.index.by_path)
            own = [id - first for id in spread(goals, suite.index)[:most]]
            if own and not stop():
                files = self._survey.working.texts(suite)
                judged = suite.kills({**files, **suite.companions(files)} if files else {}, own, stop)
                found |= {id + first: is_killed for id, is_killed in judged.items()}
        return found

    def confirm(self, update: Update, seconds: float, stop: Stop) -> Verdict:
        working, verdict = self._revised(update), Verdict()
        working.remove(self._survey.failing)
        for suite in self._suites:
            if tests := self._new(working, suite, update):
                found = Confirmation(working, suite, seconds, stop).verdict(tests)
                verdict.failures |= found.failures
                verdict.unconfirmed |= found.unconfirmed
                verdict.isolate |= found.isolate
        return verdict

    def plan(self, update: Update, stop: Stop) -> Plan:
        working, added, commands, advice = self._revised(update), list[str](), list[str](), list[str]()
        for suite in self._suites:
            tests = self._new(working, suite, update)
            added += working.add(suite, tests, update.isolate, {test.id: self._route(test) for test in tests}, stop)
            if files := working.texts(suite):
                sources = {use.source for file in working.of(suite) for use in file.uses}
                commands += filter(None, [suite.command(files, sources)])
                advice += suite.advice(files, sources)
        changes = working.changes(update.shared, stop)
        written = {change.path for change in changes if change.after and change.path.name != record.NAME}
        paths = sorted(written.union(*map(working.texts, self._suites)))
        return Plan(changes, tuple(added), working.unedited_ids(), tuple(paths), " && ".join(commands), tuple(advice))

    def write(self, update: Update, stop: Stop) -> Plan:
        """Runs on one project take turns, and each plans from what the one before has left."""
        with locked(self._project):
            plan = self.plan(update, stop)
            disk.apply(plan.changes)
            for folder in {path.parent for path in plan.files}:
                sweep(folder)
        return plan

    def undo(self, changes: Sequence[FileChange]) -> None:
        with locked(self._project):
            disk.apply([FileChange(change.path, change.after, change.before) for change in changes])

    def _for(self, case: Case, function: str = "") -> Suite:
        """The first language stands in where a case says nothing."""
        file = case.file or function.partition(":")[0]
        return next((suite for suite in self._suites if file.endswith(suite.suffixes)), self._suites[0])

    def _share(self, suite: Suite, tests: Iterable[Test]) -> list[Test]:
        return [test for test in tests if self._for(test.case, test.function) is suite]

    def _shifted(self, suite: Suite, goals: Iterable[int]) -> set[int]:
        return {goal + self._first_goal[suite] for goal in goals}

    @property
    def _idle(self) -> Set[Path] | None:
        return self.scope.idle if self.scope else None

    def _ownership(self, known: Known) -> Callable[[SavedFile], bool]:
        scope, ids = self.scope, {test.id for test in known.tests}
        return lambda file: scope is None or scope.owns(file, ids)

    def _load(self, known: Known) -> WorkingCopy:
        working = WorkingCopy([] if self._from_nothing else self._suites, self._idle)
        for suite in self._suites:
            link(working, suite, replace(known, tests=self._share(suite, known.tests)), self._route)
        return working

    def _route(self, test: Test) -> str:
        function = self._index.by_id.get(test.function)
        return route(function, self._goals, test if test.covers else None) if function else ""

    def _revised(self, update: Update) -> WorkingCopy:
        """The record keeps the entry of a test that the user took out, so that it stays out."""
        working, wanted = self._load(update.known), {test.id for test in update.tests}
        follow(working, self._survey.moves)
        is_owned, is_moved = self._ownership(update.known), working.is_changed
        working = working.only(lambda file: is_owned(file) or is_moved(file))
        working.closed = self._survey.unloaded
        for file in list(working.files.values()):
            names = {name for entry, name in file.unedited.items() if entry.id in update.revised}
            file = file.recording(self._routed(file)).without(names)
            anew = [entry for entry in file.deleted if entry.id in update.revised and entry.id in wanted]
            working.put(replace(file, entries=tuple(entry for entry in file.entries if entry not in anew)))
        return working

    def _routed(self, file: SavedFile) -> Iterable[Entry]:
        for entry, name in file.unedited.items():
            if not entry.route and (functions := file.functions(name)):
                yield replace(entry, route=route(functions[0], self._goals))

    def _new(self, working: WorkingCopy, suite: Suite, update: Update) -> list[Test]:
        recorded = working.recorded_ids(suite)
        return [test for test in self._share(suite, update.tests) if test.id not in recorded]
