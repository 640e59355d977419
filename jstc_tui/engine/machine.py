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
from jstc_tui.domain.store import DiskError
from jstc_tui.engine import policy
from jstc_tui.engine.agenda import Agenda
from jstc_tui.engine.budget import Budget
from jstc_tui.engine.meter import Meter, MeteredModel
from jstc_tui.engine.ports import Ports
from jstc_tui.session import lookup
from jstc_tui.session.log import Log
from jstc_tui.session.progress import Attempt, StepRecord

if TYPE_CHECKING:
    from jstc_tui.engine.toolbox import Toolbox

Pause = Literal["dry", "deadline", "steps", "stopped", "breakpoint", "arrived"]
_MODEL_FAILURES = 3  # in a row, before a run goes on without the model
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class Machine:
    def __init__(self, log: Log, settings: Settings, ports: Ports | None) -> None:
        self._log, self.settings, self._agenda = log, settings, Agenda()
        self.meter = Meter(self._log.record, log.announce)
        self.running: ev.Step | None = None
        self.model: MeteredModel | None = None
        self._ports = ports
        self._tools: Toolbox | None = None
        self._budget: Budget | None = None
        self._turn = threading.RLock()
        self._depth = 0  # of calls that hold the turn
        self._stopping = self._halted = False  # plain flags: a signal handler must take no lock
        self._model_failures = 0
        if ports:
            self._open_model(settings.model)
            name = self.model.name if self.model else ""
            self._log.record(ev.Opened(ev.FORMAT, str(ports.project), without_credentials(settings), name))

    @property
    def read_only(self) -> bool:
        """A follower is: `refresh` it, and expect a JstcError from whatever would change it."""
        return self._ports is None

    @property
    def indexed(self) -> bool:
        """Whether this process has read the sources. Until then there is only what the journal holds."""
        return self._tools is not None and self._tools.ready

    @property
    def tools(self) -> Toolbox:
        self.ports()
        if not (self._tools and self._tools.ready):
            raise JstcError("The project is not indexed yet. Take a step first.")
        return self._tools

    @property
    def seconds_left(self) -> float | None:
        """At most, of the run in progress."""
        budget = self._budget
        return max(0.0, budget.left) if budget else None

    def next_step(self) -> ev.Step | None:
        """None when nothing is left to try, in the focused function if there is one."""
        with self._log.lock:
            return self._agenda.next_step(self._log.state)

    def step(self) -> StepRecord | None:
        """Take the next step, if there is one. A stopped step returns too, with `end.stopped`."""
        with self.working():
            step = self.next_step()
            return self._take_step(step, self.is_stopping) if step else None

    def prepare(self) -> None:
        """Take the index steps that are due. Raises Cancelled if stopped."""
        with self.working():
            while (step := self.next_step()) and step.stage == "index":
                self.complete(step)

    def read_sources(self) -> None:
        """Only as many of them as it takes to browse the project."""
        with self.working():
            while "sources" in self._log.state.chores:
                self.complete(ev.Step("index", task=self._log.state.chores[0]))

    def run(self, until: ev.Stage | None = None, budget: Budget | None = None) -> Pause:
        """Take steps, and say why they ended. It arrives just before the next step of stage `until`. Saves nothing.

        With a `budget` nobody is watching, so it confirms tests as it goes.
        """
        confirms = budget is not None and self.settings.jobs == 1
        budget = budget or Budget(self.settings.budget or LONGEST_RUN, time.monotonic())
        with self.working(budget):
            previous: StepRecord | None = None
            taken = 0
            while not (pause := self._pause(until, budget, previous, taken)):
                step = self.next_step()
                assert step
                previous = self._take_step(step, self._stop_for(step, budget))
                taken += 1
                if (
                    confirms
                    and policy.is_checkpoint(self._log.state)
                    and budget.left > 2 * budget.reserve(self._log.state)
                ):
                    self._take_step(ev.Step("save", task="checkpoint"), self.is_stopping)
            return pause

    def stop(self, for_good: bool = False) -> None:
        """From any thread, or a signal handler: ends the step in progress at once, and the run with it.

        `for_good`, every later call raises Cancelled too.
        """
        self._halted |= for_good
        self._stopping = True

    def step_back(self, to: int | None = None) -> None:
        """Take back the last step, or step number `to` and all after it. What the user did or said stays."""
        with self.working():
            steps = self._log.state.steps
            number = len(steps) if to is None else to
            if not 1 <= number <= len(steps):
                raise JstcError(f"There is no step {number}." if steps else "No step has run yet.")
            if all(record.step.stage == "index" for record in steps[number - 1 :]):
                raise JstcError("Indexing cannot be taken back.")
            self._log.record(ev.Rewound(number))
            self._forget()

    def rerun(self, number: int | None = None) -> tuple[Attempt, Attempt]:
        """Go back to the attempt that step `number` is part of, and make it again with today's context.

        By default, the latest attempt that had a prompt. Returns the old attempt and the new one.
        """
        with self.working():
            old = self._attempt_at(number)
            self.prepare()
            self.step_back(old.number)
            return old, self._fulfil(old.step)

    def retry(self, function: str) -> tuple[Attempt, Attempt]:
        """Like `rerun`, for the function's latest request to the model, but no later attempt is taken back."""
        with self.working():
            self.prepare()
            old = next(
                (attempt for attempt in reversed(self._log.state.work[function].attempts) if attempt.prompts), None
            )
            if old is None:
                raise JstcError("The model has not been asked about that function yet.")
            if all(record.attempt is old for record in self._log.state.steps[old.number - 1 :]) and not old.tests:
                return self.rerun(old.number)
            return old, self._fulfil(old.step)

    def fulfil(self) -> list[Attempt]:
        """Take steps until all that the user has asked for is done. Returns the attempts that were asked for."""
        with self.working():
            first = len(self._log.state.steps)
            while (self._log.state.requests or self._log.state.attempt) and (step := self.next_step()):
                self.complete(step)
            started = (record.attempt for record in self._log.state.steps[first:] if record.step.stage == "generate")
            return [attempt for attempt in started if attempt and attempt.requested]

    def gather(self, function: str) -> None:
        """Take the function's context step now, unless it has had it."""
        with self.working():
            self.read_sources()
            with self._log.lock:
                gathered = self._log.state.work[lookup.outline(self._log.state, function).id].deep
            if not gathered:
                self.complete(ev.Step("context", function, task="deep"))

    def use_model(self, choice: str) -> None:
        """An installed model's name, a GGUF file, or "none". A bad choice leaves the present model in place."""
        with self.working():
            self._open_model(choice)
            self._log.record(ev.ModelChanged(self.model.name if self.model else ""))

    def notice_edits(self) -> list[str]:
        """Poll this. It returns the source files newly edited, and the next step then indexes them again."""
        if not self.indexed or "sources" in self._log.state.chores or not self._turn.acquire(blocking=False):
            return []
        try:
            files = self.tools.language.analyser.changed(self.tools.index)
            if files:
                self._log.record(ev.SourcesChanged(tuple(files)))
            return files
        finally:
            self._turn.release()

    def close(self) -> None:
        self.stop()
        with self._turn:
            for part in (self._tools, self.model, self._ports):
                if part:
                    part.close()
            self._tools = self.model = None

    def is_stopping(self) -> bool:
        return self._stopping

    def _open_model(self, choice: str | None) -> None:
        model = self.ports().model(choice)
        if self.model:
            self.model.close()
        self.model = MeteredModel(model, self.meter) if model else None
        self._model_failures = 0

    def ports(self) -> Ports:
        if self._ports is None:
            raise JstcError("This view is read-only. Make changes in the terminal that runs the session.")
        return self._ports

    @contextmanager
    def working(self, budget: Budget | None = None) -> Iterator[Toolbox]:
        """One caller at a time. A stop holds until the outermost call returns."""
        from jstc_tui.engine.toolbox import Toolbox  # most of the program: not needed for the first paint

        ports = self.ports()
        with self._turn:
            self._depth += 1
            if self._depth == 1:
                self._stopping = False
                self._budget = budget
            try:
                if self._halted:
                    raise Cancelled
                if not self.running and self._log.state.steps and self._log.state.steps[-1].end is None:
                    self._log.record(ev.StepEnded(stopped=True))  # the journal could not take it at the time
                self._tools = self._tools or Toolbox(self._log, ports, self.settings, self.meter, lambda: self.model)
                yield self._tools
            finally:
                self._depth -= 1
                if not self._depth:
                    self._budget = self.running = None

    def complete(self, step: ev.Step) -> StepRecord:
        """Take this step, within `working`. Raises Cancelled if it is stopped."""
        record = self._take_step(step, self.is_stopping)
        if record.end and record.end.stopped:
            raise Cancelled
        return record

    def _fulfil(self, request: ev.Step) -> Attempt:
        """Take steps until the attempt that the user asks for is over."""
        if request not in self._log.state.requests:
            self._log.record(ev.Requested(request))
        attempt = None
        while (request in self._log.state.requests or self._log.state.attempt) and (step := self.next_step()):
            attempt = self.complete(step).attempt or attempt
        assert attempt
        return attempt

    def _forget(self) -> None:
        if self._tools and self._tools.ready:
            self._tools.forget()

    def _attempt_at(self, number: int | None) -> Attempt:
        steps = self._log.state.steps
        if number is None:
            mine = (r.attempt for r in reversed(steps) if r.attempt and self._log.state.focus in ("", r.step.function))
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
        if budget.left <= (budget.reserve(self._log.state) if self.indexed else 0):
            return "deadline"
        if previous and step.stage == until:
            return "arrived"
        spent = self.settings.steps is not None and taken >= self.settings.steps
        return "steps" if spent and step.stage != "index" and not self._log.state.attempt else None

    def _breaks(self, previous: StepRecord, step: ev.Step | None) -> bool:
        if not self._log.state.breakpoints:
            return False
        hit = {ev.Breakpoint("stage", step.stage)} if step else set()
        if step and step.function != previous.step.function:
            hit.add(ev.Breakpoint("function", step.function))
        for event in previous.events:
            if isinstance(event, ev.Assessed) and event.status in ("invalid", "failed"):
                hit.add(ev.Breakpoint("failure"))
            if isinstance(event, ev.Suspected) and event.alarming:
                hit.add(ev.Breakpoint("suspect"))
        return not hit.isdisjoint(self._log.state.breakpoints)

    def _stop_for(self, step: ev.Step, budget: Budget) -> Callable[[], bool]:
        if step.task == "existing tests":
            return self.is_stopping
        if step.stage == "index" and step.task != "stale tests":
            return lambda: self._stopping or budget.left <= 0
        return lambda: self._stopping or budget.left <= budget.reserve(self._log.state)

    def _take_step(self, step: ev.Step, stop: Callable[[], bool]) -> StepRecord:
        from jstc_tui.engine.steps import perform

        tools = self._tools
        assert tools
        started, effort = time.monotonic(), tools.effort
        stopped, error = False, ""
        self.running = step
        self._log.record(ev.StepStarted(step))
        record = self._log.state.steps[-1]
        try:
            tools.begin_step(stop, self._budget)
            for event in perform(tools, step):
                self._log.record(event)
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
            self._log.record(
                ev.Notice(f"Step {record.number} ({step.stage} {step.function}) failed: {cause}", "warning")
            )
        finally:
            self.running = None
            for text in self.ports().warnings():
                self._log.record(ev.Notice(text, "warning"))
            spent = policy.STEP_EFFORT + max(0, tools.effort - effort) * (step.stage != "index")
            self._log.record(ev.StepEnded(spent, round(time.monotonic() - started, 3), stopped, error))
        return record

    def _model_failed(self, error: str) -> None:
        self._model_failures += 1
        self._log.record(ev.Notice(f"The model did not answer: {error}", "warning"))
        if self._model_failures >= _MODEL_FAILURES:
            self._open_model("none")
            self._log.record(ev.ModelChanged(""))
            self._log.record(ev.Notice("The model keeps failing, so the run goes on without it.", "warning"))


def _unwritable(error: OSError) -> str:
    where = error.filename or "temporary files"
    return f"Cannot write {where}: {error.strerror}. Mend that, or set TMPDIR, and continue with --resume."
