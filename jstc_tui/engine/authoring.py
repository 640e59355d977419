"""Tests that the user types, edits and saves. These calls run code or touch files, so they wait for the step in
progress, and raise Cancelled when stopped.
"""

from __future__ import annotations

import hashlib
import os
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case
from jstc_tui.domain.differences import Comparison, Difference
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.facts import Evidence
from jstc_tui.domain.language import syntax_of
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.records import dumps
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.store import Overtaken
from jstc_tui.domain.suite import FileChange
from jstc_tui.domain.tests import Suspect, Test
from jstc_tui.engine.budget import Budget
from jstc_tui.engine.part import SessionPart
from jstc_tui.session import lookup
from jstc_tui.session.log import standing

if TYPE_CHECKING:
    from jstc_tui.engine.trying import TypedCall


class Authoring(SessionPart):
    def try_call(self, code: str, function: str | None = None) -> TypedCall:
        """Run typed code in the sandbox. `function` is the one in view, whose name the code may use as it stands."""
        from jstc_tui.engine.trying import tried

        with self._machine.prepared() as tools:
            return tried(tools, code, self._function(function) if function else None, self._machine.is_stopping)

    def keep_trial(self, trial: TypedCall, title: str = "") -> Test:
        """Turn it into an accepted test, whether or not it adds coverage."""
        with self._machine.working():
            return self._author(_passing(trial).case, trial.function, title or trial.title)

    def keep_file(self, trial: TypedCall) -> str:
        """Save a trial that has a `file`, and return where. Its tests count as the project's own from then on."""
        assert trial.file
        with self._machine.working() as tools:
            try:
                tools.writes.append(tools.suite.add_file(trial.file, _passing(trial).text))
            except Overtaken as error:
                raise JstcError(f"{error.path} has appeared since the test ran. Try the test again.") from error
            self._record(ev.Pasted(saved := os.path.relpath(trial.file, tools.ports.project)))
            self._machine.prepare()
            return saved

    def accept_test(self, test: str) -> None:
        """An accepted test is never pruned. Where behaviour changed, the test takes on the new behaviour."""
        entry = lookup.test(self._state, test)
        if entry.status not in ("changed", "insisted"):
            self._record(ev.Decided(test, "accepted"))
            return
        with self._machine.prepared():
            self._author(Case(entry.test.case.statements), entry.test.function, replaces=test)

    def editable(self, test: str) -> str:
        """The test's code, in the form that `edit_test` takes."""
        return self._machine.tools.suite.show(lookup.test(self._state, test).test.case)

    def edit_test(self, test: str, code: str) -> Test:
        """Run the edited code, and keep it in the test's place if it passes. If not, the error says why.

        Where only its inputs have changed, its checks and its title follow what it now does.
        """
        with self._machine.prepared() as tools:
            old = lookup.test(self._state, test).test
            function = old.function if old.function in self._state.functions else None
            case, title = self._read(code, function)
            shown = tools.reader.read(self.editable(test), self._function(function) if function else None)
            if any(one.case and _has_other_inputs(case, one.case) for one in shown):
                return self._author(Case(case.statements), old.function, title, replaces=test)
            if not case.checks and not case.opaque:
                return self._author(case, old.function, title or old.title, replaces=test)
            approved = Case(case.statements, tuple(replace(check, basis="approved") for check in case.checks))
            new = tools.keeper.remeasure(replace(old, case=approved, origin="user", title=title or old.title))
            if isinstance(new, Outcome):
                from jstc_tui.engine.trying import failure

                why = failure(approved, new, tools.runner)
                raise JstcError(f"The edited test does not pass, so the old one stays: {why}")
            self._record(ev.Authored(new, tools.suite.show_test(new), test))
            return new

    def accept_observed(self, attempt: int, candidate: int) -> Test:
        """Keep a failed candidate's calls, with what they really give."""
        with self._machine.prepared():
            step, found, case = self._runnable(attempt, candidate)
            return self._author(Case(case.statements), step.function)

    def report_bug(self, attempt: int, candidate: int) -> Suspect:
        """Keep a failed candidate's expectation as a suspected bug."""
        with self._machine.prepared() as tools:
            step, failed, case = self._runnable(attempt, candidate)
            if failed.status != "failed":
                raise JstcError("Only a candidate that ran and failed can show a bug.")
            id = f"user-{len(self._log.events)}"
            suspect = Suspect(id, step.function, "expectation", failed.reason, case, strength=1.0, verdict="bug")
            suspect = replace(suspect, pinned_by=tools.tests_pinning(suspect))
            self._record(ev.Reported(suspect, tools.suite.show(case)))
            return suspect

    def compare(self, revision: str) -> Comparison:
        """How the working tree behaves differently from that revision. A stop gives what has been found so far."""
        from jstc_tui.diff import compare

        settings = replace(self._machine.settings, steps=None)
        with self._machine.working(), self._machine.ports().versions(revision) as versions:
            budget = Budget(settings.budget or LONGEST_RUN, time.monotonic())
            return compare(versions, settings, lambda: budget.left, self._machine.is_stopping)

    def accept_difference(self, difference: Difference) -> Test:
        """Keep its input as a test of what the code does now, and above all of the part that differs."""
        from jstc_tui.oracle.assertions import Assertions

        with self._machine.prepared() as tools:
            case = self._callable(difference)
            snapshot = tools.runner.observe(Case(case.statements)).snapshot
            now = Assertions(case, snapshot, syntax_of(case, tools.runner)).all()
            checks = tuple(one for one in now if any(one.subject == old.subject for old in case.checks))
            test = self._author(Case(case.statements, checks), difference.function)
            if _suspect_id(case) in self._state.suspects:
                self._record(ev.Judged(_suspect_id(case), "intended"))
            return test

    def suspect_difference(self, difference: Difference, revision: str) -> Suspect:
        """Keep what the code did at that revision as what it should do."""
        with self._machine.prepared() as tools:
            case, evidence = self._callable(difference), Evidence(difference.file, difference.line)
            id, reason = _suspect_id(case), f"Now: {difference.new}. At {revision}: {difference.old}."
            suspect = Suspect(id, difference.function, "expectation", reason, case, evidence, 1.0, verdict="bug")
            self._record(ev.Reported(suspect, tools.suite.show(case)))
            return suspect

    def _callable(self, difference: Difference) -> Case:
        if difference.case is None or difference.function not in self._machine.tools.index.by_id:
            raise JstcError(
                f"{difference.name} is gone, does not load or is outside this session: no test can call it."
            )
        return difference.case

    def judge(self, suspect: str, verdict: Literal["open", "bug", "intended"]) -> None:
        """Intended behaviour becomes a test, where it can be one."""
        with self._machine.working() as tools:
            found = lookup.suspect(self._state, suspect).suspect
            can_tell = verdict == "bug" and self._machine.indexed and not self._state.chores
            pinned_by = tools.tests_pinning(replace(found, verdict=verdict)) if can_tell else ()
            self._record(ev.Judged(suspect, verdict, pinned_by))
            if verdict == "intended" and self._machine.indexed and found.function in self._state.functions:
                self._machine.prepare()
                try:
                    self._author(Case(found.case.statements), found.function)
                except JstcError as refusal:
                    self._record(ev.Notice(str(refusal)))

    def export_suspect(self, suspect: str, form: Literal["report", "test"], path: Path | None = None) -> str:
        """A Markdown report, or a file with a skipped test. It is also written to `path`, which must be new."""
        from jstc_tui.oracle.suspects import report

        with self._machine.prepared() as tools:
            found = lookup.suspect(self._state, suspect).suspect
            text = tools.suite.show_suspect(found, skipped_test=form == "test")
            if form == "report":
                text = report(found, self._function(found.function), text)
        if path:
            _write_new(path, text)
        return text

    def diff(self, budget: Budget | None = None) -> list[FileChange]:
        """Exactly what `write` would do. The first call after a change prunes and confirms, which takes seconds."""
        from jstc_tui.engine.steps.save import update

        with self._machine.working(budget) as tools:
            self._settle(budget)
            return tools.suite.plan(update(self._state), self._machine.is_stopping).shown

    def write(self, budget: Budget | None = None) -> ev.Written:
        with self._machine.working(budget):
            self._settle(budget)
            self._machine.complete(ev.Step("save", task="write"))
            assert self._state.written
            return self._state.written

    def undo(self) -> ev.Event:
        """Undo the user's last edit, verdict or write, or a step back that nothing has followed. Returns it."""
        from jstc_tui.engine.steps.save import unwrite

        with self._machine.working() as tools:
            edits = [(position, event) for position, event in standing(self._log.events) if isinstance(event, ev.Edit)]
            if not edits and not isinstance(self._log.events[-1], ev.Rewound):
                raise JstcError("There is nothing to undo.")
            rewound = isinstance(self._log.events[-1], ev.Rewound)
            position, event = (len(self._log.events) - 1, self._log.events[-1]) if rewound else edits[-1]
            if isinstance(event, ev.Written | ev.Pasted | ev.SetUpsShared):
                unwrite(tools)
            self._record(ev.Undone(position))
            if isinstance(event, ev.Pasted | ev.SetUpsShared):
                self._record(ev.SourcesChanged(()))  # so that the project is read again
                self._machine.prepare()
            return event

    def _settle(self, budget: Budget | None) -> None:
        if budget is None:  # with one, there is no time left to index again
            self._machine.notice_edits()
            self._machine.prepare()
        if "existing tests" in self._state.chores:
            self._machine.complete(ev.Step("index", task="existing tests"))
        if self._state.confirmed is None:
            for task in ("prune", "confirm"):
                self._machine.complete(ev.Step("save", task=task))

    def _read(self, code: str, function: str | None) -> tuple[Case, str]:
        if not code.strip():
            raise JstcError("Type a call, such as name(1, 'a').")
        snippets = self._machine.tools.reader.read(code, self._function(function) if function else None)
        usable = next((snippet for snippet in snippets if snippet.case), None)
        problems = "; ".join(problem.message for snippet in snippets for problem in snippet.problems)
        if usable is None or usable.case is None:
            raise JstcError(f"Cannot read that code: {problems or 'it holds no call'}")
        return usable.case, usable.title

    def _runnable(self, attempt: int, candidate: int) -> tuple[ev.Step, ev.Candidate, Case]:
        step, found = lookup.candidate(self._state, attempt, candidate)
        if found.case is None:
            raise JstcError("That candidate holds no code that can run.")
        return step, found, found.case

    def _author(self, case: Case, function: str, title: str = "", replaces: str = "") -> Test:
        """The user has seen it, so it is kept as it is, whatever jstc would make of it."""
        if not case.statements:
            raise JstcError("That cannot be kept as a test: it calls nothing.")
        tools = self._machine.tools
        done, stop = self._state.reach.done, self._machine.is_stopping
        test = tools.keeper.keep(case, function, "user", done, title=title, force=True, stop=stop)
        if isinstance(test, str):
            raise JstcError(f"That cannot be kept as a test: {test}")
        self._record(ev.Authored(test, tools.suite.show_test(test), replaces))
        tools.offer(test.case, function)
        return test


def _passing(trial: TypedCall) -> TypedCall:
    if trial.outcome.status != "ok":
        raise JstcError(f"That cannot be kept as a test: {trial.result}")
    return trial


def _suspect_id(case: Case) -> str:
    return f"change-{hashlib.sha256(dumps(case)).hexdigest()[:8]}"


def _has_other_inputs(edited: Case, old: Case) -> bool:
    return not edited.opaque and edited.checks == old.checks and edited.statements != old.statements


def _write_new(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
        try:
            path.write_text(text, "utf-8", "replace")
        except BaseException:
            path.unlink()
            raise
    except OSError as error:
        raise JstcError(f"Cannot write {path}: {error.strerror}.") from error
