"""The one object that a view holds. See also its bases: Log (state), Machine (steps) and Steering (advice).

The calls here run code or touch files. They wait for the step in progress, and raise Cancelled when stopped.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.suite import FileChange
from jstc_tui.domain.tests import Origin, Suspect, Test
from jstc_tui.engine.budget import Budget
from jstc_tui.engine.log import standing
from jstc_tui.engine.steering import Steering


@dataclass(frozen=True)
class Trial:
    """Typed code, and what it did."""

    function: str
    case: Case
    title: str
    outcome: Outcome
    result: str  # for people, such as "returned 8080"
    new_goals: int


class Session(Steering):
    def gather(self, function: str) -> None:
        """Take the function's context step now, unless it has had it."""
        with self._working():
            self.read_sources()
            with self.lock:
                gathered = self.state.work[self._outline(function).id].deep
            if not gathered:
                self._must(ev.Step("context", function, task="deep"))

    def use_model(self, choice: str) -> None:
        """An installed model's name, a GGUF file, or "none". A bad choice leaves the present model in place."""
        with self._working():
            self._open_model(choice)
            self.record(ev.ModelChanged(self.model.name if self.model else ""))

    def try_call(self, code: str, function: str | None = None) -> Trial:
        """Run typed code in the sandbox. `function` is the one in view, whose name the code may use as it stands."""
        from jstc_tui.engine.checking import called, result_text

        with self._working() as shop:
            self._prepared()
            case, title = self._read(code, function)
            outcome = shop.runner.observe(case)
            target = called(case, shop.index, function)
            if target is None:
                raise JstcError(f"That calls none of the project's exported functions. {outcome.error}".strip())
            new = len(outcome.covered - self.state.reach.done)
            return Trial(target, case, title, outcome, result_text(outcome), new)

    def keep_trial(self, trial: Trial, title: str = "") -> Test:
        """Turn it into an accepted test, whether or not it adds coverage."""
        with self._working():
            return self._author(trial.case, trial.function, "user", title or trial.title)

    def accept_test(self, test: str) -> None:
        """An accepted test is never pruned. Where behaviour changed, the test takes on the new behaviour."""
        entry = self._test(test)
        if entry.status not in ("changed", "insisted"):
            self._say(ev.Decided(test, "accepted"))
            return
        with self._working():
            self._prepared()
            self._author(Case(entry.test.case.statements), entry.test.function, entry.test.origin, replaces=test)

    def editable(self, test: str) -> str:
        """The test's code, in the form that `edit_test` takes."""
        return self._ready().suite.show(self._test(test).test.case)

    def edit_test(self, test: str, code: str) -> Test:
        """Run the edited code, and keep it in the test's place if it passes. If not, the error says why."""
        with self._working() as shop:
            self._prepared()
            old = self._test(test).test
            case, title = self._read(code, old.function if old.function in self.state.functions else None)
            if not case.checks and not case.opaque:
                return self._author(case, old.function, "user", title or old.title, replaces=test)
            approved = Case(case.statements, tuple(replace(check, basis="approved") for check in case.checks))
            new = shop.keeper.remeasure(replace(old, case=approved, origin="user", title=title or old.title))
            if isinstance(new, Outcome):
                raise JstcError(f"The edited test does not pass, so the old one stays: {new.error or new.status}")
            self.record(ev.Authored(new, shop.suite.show_test(new), test))
            return new

    def accept_observed(self, attempt: int, candidate: int) -> Test:
        """Keep a failed candidate's calls, with what they really give."""
        with self._working():
            self._prepared()
            step, found = self._runnable(attempt, candidate)
            return self._author(Case(found.statements), step.function, self._candidate(attempt, candidate)[1].origin)

    def report_bug(self, attempt: int, candidate: int) -> Suspect:
        """Keep a failed candidate's expectation as a suspected bug."""
        with self._working() as shop:
            self._prepared()
            step, case = self._runnable(attempt, candidate)
            failed = self._candidate(attempt, candidate)[1]
            if failed.status != "failed":
                raise JstcError("Only a candidate that ran and failed can show a bug.")
            id = f"user-{len(self.events)}"
            suspect = Suspect(id, step.function, "expectation", failed.reason, case, strength=1.0, verdict="bug")
            self.record(ev.Reported(suspect, shop.suite.show(case)))
            return suspect

    def judge(self, suspect: str, verdict: Literal["open", "bug", "intended"]) -> None:
        """Intended behaviour becomes a test, where it can be one."""
        with self._working():
            found = self._suspect(suspect).suspect
            self.record(ev.Judged(suspect, verdict))
            if verdict == "intended" and self.indexed and found.function in self.state.functions:
                self._prepared()
                try:
                    self._author(Case(found.case.statements), found.function, "user")
                except JstcError as refusal:
                    self.record(ev.Notice(str(refusal)))

    def export_suspect(self, suspect: str, form: Literal["report", "test"], path: Path | None = None) -> str:
        """A Markdown report, or a file with a skipped test. It is also written to `path`, which must be new."""
        from jstc_tui.generation.triage import report

        with self._working() as shop:
            self._prepared()
            found = self._suspect(suspect).suspect
            text = shop.suite.show_suspect(found, skipped_test=form == "test")
            if form == "report":
                text = report(found, self._function(found.function), text)
        if path:
            _write_new(path, text)
        return text

    def diff(self, budget: Budget | None = None) -> list[FileChange]:
        """Exactly what `write` would do. The first call after a change prunes and confirms, which takes seconds."""
        from jstc_tui.engine.saving import update

        with self._working(budget) as shop:
            self._settle(budget)
            return shop.suite.plan(update(self.state), self._stopped).shown

    def write(self, budget: Budget | None = None) -> ev.Written:
        with self._working(budget):
            self._settle(budget)
            self._must(ev.Step("save", task="write"))
            assert self.state.written
            return self.state.written

    def undo(self) -> ev.Event:
        """Undo the user's last edit, verdict or write, or a step back that nothing has followed. Returns it."""
        from jstc_tui.engine.saving import unwrite

        with self._working() as shop:
            edits = [(position, event) for position, event in standing(self.events) if isinstance(event, ev.Edit)]
            if not edits and not isinstance(self.events[-1], ev.Rewound):
                raise JstcError("There is nothing to undo.")
            rewound = isinstance(self.events[-1], ev.Rewound)
            position, event = (len(self.events) - 1, self.events[-1]) if rewound else edits[-1]
            if isinstance(event, ev.Written):
                unwrite(shop)
            self.record(ev.Undone(position))
            return event

    def _settle(self, budget: Budget | None) -> None:
        if budget is None:  # with one, there is no time left to index again
            self.notice_edits()
            self._prepared()
        if "existing tests" in self.state.chores:
            self._must(ev.Step("index", task="existing tests"))
        if self.state.confirmed is None:
            for task in ("exports", "prune", "confirm"):
                self._must(ev.Step("save", task=task))

    def _read(self, code: str, function: str | None) -> tuple[Case, str]:
        if not code.strip():
            raise JstcError("Type a call, such as name(1, 'a').")
        snippets = self._ready().reader.read(code, self._function(function) if function else None)
        usable = next((snippet for snippet in snippets if snippet.case), None)
        problems = "; ".join(problem.message for snippet in snippets for problem in snippet.problems)
        if usable is None or usable.case is None:
            raise JstcError(f"Cannot read that code: {problems or 'it holds no call'}")
        return usable.case, usable.title

    def _runnable(self, attempt: int, candidate: int) -> tuple[ev.Step, Case]:
        step, found = self._candidate(attempt, candidate)
        if found.case is None:
            raise JstcError("That candidate holds no code that can run.")
        return step, found.case

    def _author(self, case: Case, function: str, origin: Origin, title: str = "", replaces: str = "") -> Test:
        shop = self._ready()
        if function in shop.index.by_path:
            test = shop.keeper.exports_test(function)
        else:
            done, stop = self.state.reach.done, self._stopped
            test = shop.keeper.keep(case, function, origin, done, title=title, force=True, stop=stop)
        if isinstance(test, str):
            raise JstcError(f"That cannot be kept as a test: {test}")
        self.record(ev.Authored(test, shop.suite.show_test(test), replaces))
        shop.offer(test.case, function)
        return test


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
