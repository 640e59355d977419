"""Runs one step at a time. Every call blocks, so a UI makes them on a worker thread."""

from __future__ import annotations

import errno
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from jstc_tui.domain import events as ev
from jstc_tui.domain.addresses import without_credentials
from jstc_tui.domain.errors import Cancelled, JstcError, ModelError
from jstc_tui.domain.settings import LONGEST_RUN, Settings
from jstc_tui.domain.store import DiskError, Journal
from jstc_tui.engine import policy
from jstc_tui.engine.budget import Budget
from jstc_tui.engine.log import Log
from jstc_tui.engine.meter import Meter, MeteredModel
from jstc_tui.engine.ports import Ports
from jstc_tui.engine.progress import Attempt, StepRecord

if TYPE_CHECKING:
    from jstc_tui.engine.workshop import Workshop

Pause = Literal["dry", "deadline", "steps", "stopped", "breakpoint", "arrived"]
_MODEL_FAILURES = 3  # in a row, before a run goes on without the model
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class Machine(Log):
    def __init__(self, journal: Journal, settings: Settings, ports: Ports | None) -> None:
        """Without `ports` it only follows the journal."""
        super().__init__(journal)
        self.settings = settings
        self.meter = Meter(self.record, self.announce)
        self.running: ev.Step | None = None
        self.model: MeteredModel | None = None
        self._ports = ports
        self._workshop: Workshop | None = None
        self._budget: Budget | None = None
        self._turn = threading.RLock()
        self._depth = 0  # of calls that hold the turn
        self._stopping = self._halted = False  # plain flags: a signal handler must take no lock
        self._model_failures = 0
        if ports:
            self._open_model(settings.model)
            name = self.model.name if self.model else ""
            self.record(ev.Opened(ev.FORMAT, str(ports.project), without_credentials(settings), name))

    @property
    def read_only(self) -> bool:
        """A follower is: `refresh` it, and expect a JstcError from whatever would change it."""
        return self._ports is None

    @property
    def indexed(self) -> bool:
        """Whether this process has read the sources. Until then there is only what the journal holds."""
        return self._workshop is not None and self._workshop.ready

    @property
    def seconds_left(self) -> float | None:
        """At most, of the run in progress."""
        budget = self._budget
        return max(0.0, budget.left) if budget else None

    def next_step(self) -> ev.Step | None:
        """None when nothing is left to try, in the focused function if there is one."""
        with self.lock:
            return policy.next_step(self.state)

    def step(self) -> StepRecord | None:
        """Take the next step, if there is one. A stopped step returns too, with `end.stopped`."""
        with self._working():
            step = self.next_step()
            return self._take_step(step, self._stopped) if step else None

    def prepare(self) -> None:
        """Take the index steps that are due. Raises Cancelled if stopped."""
        with self._working():
            self._prepared()

    def read_sources(self) -> None:
        """Only as many of them as it takes to browse the project."""
        with self._working():
            while "sources" in self.state.chores:
                self._must(ev.Step("index", task=self.state.chores[0]))

    def run(self, until: ev.Stage | None = None, budget: Budget | None = None) -> Pause:
        """Take steps, and say why they ended. It arrives just before the next step of stage `until`. Saves nothing.

        With a `budget` nobody is watching, so it confirms tests as it goes.
        """
        confirms = budget is not None and self.settings.jobs == 1
        budget = budget or Budget(self.settings.budget or LONGEST_RUN, time.monotonic())
        with self._working(budget):
            previous: StepRecord | None = None
            taken = 0
            while not (pause := self._pause(until, budget, previous, taken)):
                step = self.next_step()
                assert step
                previous = self._take_step(step, self._stop_for(step, budget))
                taken += 1
                if confirms and policy.is_checkpoint(self.state) and budget.left > 2 * budget.reserve(self.state):
                    self._take_step(ev.Step("save", task="checkpoint"), self._stopped)
            return pause

    def stop(self, for_good: bool = False) -> None:
        """From any thread, or a signal handler: ends the step in progress at once, and the run with it.

        `for_good`, every later call raises Cancelled too.
        """
        self._halted |= for_good
        self._stopping = True

    def step_back(self, to: int | None = None) -> None:
        """Take back the last step, or step number `to` and all after it. What the user did or said stays."""
        with self._working():
            steps = self.state.steps
            number = len(steps) if to is None else to
            if not 1 <= number <= len(steps):
                raise JstcError(f"There is no step {number}." if steps else "No step has run yet.")
            if all(record.step.stage == "index" for record in steps[number - 1 :]):
                raise JstcError("Indexing cannot be taken back.")
            self.record(ev.Rewound(number))
            self._forget()

    def rerun(self, number: int | None = None) -> tuple[Attempt, Attempt]:
        """Go back to the attempt that step `number` is part of, and make it again with today's context.

        By default, the latest attempt that had a prompt. Returns the old attempt and the new one.
        """
        with self._working():
            old = self._attempt_at(number)
            self._prepared()
            self.step_back(old.number)
            return old, self._fulfil(old.step)

    def retry(self, function: str) -> tuple[Attempt, Attempt]:
        """Like `rerun`, for the function's latest request to the model, but no later attempt is taken back."""
        with self._working():
            self._prepared()
            old = next((attempt for attempt in reversed(self.state.work[function].attempts) if attempt.prompts), None)
            if old is None:
                raise JstcError("The model has not been asked about that function yet.")
            if all(record.attempt is old for record in self.state.steps[old.number - 1 :]) and not old.tests:
                return self.rerun(old.number)
            return old, self._fulfil(old.step)

    def fulfil(self) -> list[Attempt]:
        """Take steps until all that the user has asked for is done. Returns the attempts that were asked for."""
        with self._working():
            first = len(self.state.steps)
            while (self.state.requests or self.state.attempt) and (step := self.next_step()):
                self._must(step)
            started = (record.attempt for record in self.state.steps[first:] if record.step.stage == "generate")
            return [attempt for attempt in started if attempt and attempt.requested]

    def close(self) -> None:
        self.stop()
        with self._turn:
            for part in (self._workshop, self.model, self._ports):
                if part:
                    part.close()
            self._workshop = self.model = None
            super().close()

    def _stopped(self) -> bool:
        return self._stopping

    def _open_model(self, choice: str | None) -> None:
        model = self._outside().model(choice)
        if self.model:
            self.model.close()
        self.model = MeteredModel(model, self.meter) if model else None
        self._model_failures = 0

    def _outside(self) -> Ports:
        if self._ports is None:
            raise JstcError("This view is read-only. Make changes in the terminal that runs the session.")
        return self._ports

    @contextmanager
    def _working(self, budget: Budget | None = None) -> Iterator[Workshop]:
        """One caller at a time. A stop holds until the outermost call returns."""
        from jstc_tui.engine.workshop import Workshop  # most of the program: not needed for the first paint

        ports = self._outside()
        with self._turn:
            self._depth += 1
            if self._depth == 1:
                self._stopping = False
                self._budget = budget
            try:
                if self._halted:
                    raise Cancelled
                if not self.running and self.state.steps and self.state.steps[-1].end is None:
                    self.record(ev.StepEnded(stopped=True))  # the journal could not take it at the time
                self._workshop = self._workshop or Workshop(self, ports)
                yield self._workshop
            finally:
                self._depth -= 1
                if not self._depth:
                    self._budget = self.running = None

    def _prepared(self) -> None:
        while (step := self.next_step()) and step.stage == "index":
            self._must(step)

    def _must(self, step: ev.Step) -> StepRecord:
        record = self._take_step(step, self._stopped)
        if record.end and record.end.stopped:
            raise Cancelled
        return record

    def _fulfil(self, request: ev.Step) -> Attempt:
        """Take steps until the attempt that the user asks for is over."""
        if request not in self.state.requests:
            self.record(ev.Requested(request))
        attempt = None
        while (request in self.state.requests or self.state.attempt) and (step := self.next_step()):
            attempt = self._must(step).attempt or attempt
        assert attempt
        return attempt

    def _forget(self) -> None:
        if self._workshop and self._workshop.ready:
            self._workshop.forget()

    def _attempt_at(self, number: int | None) -> Attempt:
        steps = self.state.steps
        if number is None:
            mine = (r.attempt for r in reversed(steps) if r.attempt and self.state.focus in ("", r.step.function))
            attempts = list(mine)
            found = next((attempt for attempt in attempts if attempt.prompts), attempts[0] if attempts else None)
        elif 1 <= number <= len(steps):
            function = steps[number - 1].step.function
            found = next((r.attempt for r in steps[number - 1 :] if r.attempt and r.step.function == function), None)
        else:
            raise JstcError(f"There is no step {number}.")
        if found is None:
            raise JstcError("There is no attempt to rerun there. Step until tests have been generated.")
        if found.step.strategy in ev.MODEL_STRATEGIES and not self.model:
            raise JstcError("That attempt asked a model, and none is in use. Choose one first.")
        return found

    def _pause(self, until: ev.Stage | None, budget: Budget, previous: StepRecord | None, taken: int) -> Pause | None:
        step = self.next_step()
        if self._stopping:
            return "stopped"
        if previous and self._breaks(previous, step):
            return "breakpoint"
        if step is None:
            return "dry"
        if budget.left <= (budget.reserve(self.state) if self.indexed else 0):
            return "deadline"
        if previous and step.stage == until:
            return "arrived"
        spent = self.settings.steps is not None and taken >= self.settings.steps
        return "steps" if spent and step.stage != "index" and not self.state.attempt else None

    def _breaks(self, previous: StepRecord, step: ev.Step | None) -> bool:
        if not self.state.breakpoints:
            return False
        hit = {ev.Breakpoint("stage", step.stage)} if step else set()
        if step and step.function != previous.step.function:
            hit.add(ev.Breakpoint("function", step.function))
        for event in previous.events:
            if isinstance(event, ev.Assessed) and event.status in ("invalid", "failed"):
                hit.add(ev.Breakpoint("failure"))
            if isinstance(event, ev.Suspected) and event.alarming:
                hit.add(ev.Breakpoint("suspect"))
        return not hit.isdisjoint(self.state.breakpoints)

    def _stop_for(self, step: ev.Step, budget: Budget) -> Callable[[], bool]:
        if step.task == "existing tests":
            return self._stopped
        if step.stage == "index" and step.task != "stale tests":
            return lambda: self._stopping or budget.left <= 0
        return lambda: self._stopping or budget.left <= budget.reserve(self.state)

    def _take_step(self, step: ev.Step, stop: Callable[[], bool]) -> StepRecord:
        workshop = self._workshop
        assert workshop
        started, effort = time.monotonic(), workshop.effort
        stopped, error = False, ""
        self.running = step
        self.record(ev.StepStarted(step))
        record = self.state.steps[-1]
        try:
            for event in workshop.perform(step, stop, self._budget):
                self.record(event)
            if any(isinstance(event, ev.Replied) for event in record.events):
                self._model_failures = 0
        except Cancelled:
            stopped = True
        except (DiskError, KeyboardInterrupt):
            stopped = True  # not failed, so that it is taken again
            raise
        except ModelError as failure:
            error = str(failure)
            self._model_failed(error)
        except Exception as failure:
            if isinstance(failure, OSError) and failure.errno in _DISK_FAULTS:
                stopped = True
                raise DiskError(_unwritable(failure)) from failure
            error = str(failure) if isinstance(failure, JstcError) else traceback.format_exc()
            if step.stage in ("index", "save"):
                raise
            # One function's trouble must not cost the rest of the run.
            cause = error.strip().rpartition("\n")[2]
            self.record(ev.Notice(f"Step {record.number} ({step.stage} {step.function}) failed: {cause}", "warning"))
        finally:
            self.running = None
            for text in self._outside().warnings():
                self.record(ev.Notice(text, "warning"))
            spent = policy.STEP_EFFORT + max(0, workshop.effort - effort) * (step.stage != "index")
            self.record(ev.StepEnded(spent, round(time.monotonic() - started, 3), stopped, error))
        return record

    def _model_failed(self, error: str) -> None:
        self._model_failures += 1
        self.record(ev.Notice(f"The model did not answer: {error}", "warning"))
        if self._model_failures >= _MODEL_FAILURES:
            self._open_model("none")
            self.record(ev.ModelChanged(""))
            self.record(ev.Notice("The model keeps failing, so the run goes on without it.", "warning"))


def _unwritable(error: OSError) -> str:
    where = error.filename or "temporary files"
    return f"Cannot write {where}: {error.strerror}. Mend that, or set TMPDIR, and continue with --resume."
