"""Runs one step at a time. Every call blocks, so a UI makes them on a worker thread."""

from __future__ import annotations

import errno
import math
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from jstc_tui.domain import events as ev
from jstc_tui.domain.addresses import without_credentials
from jstc_tui.domain.errors import Cancelled, JstcError, ModelError, Stop
from jstc_tui.domain.settings import LONGEST_RUN, Settings
from jstc_tui.domain.store import DiskError
from jstc_tui.engine import policy
from jstc_tui.engine.agenda import Agenda
from jstc_tui.engine.budget import Budget
from jstc_tui.engine.meter import MeteredModel
from jstc_tui.engine.models import Models
from jstc_tui.engine.ports import Ports
from jstc_tui.session import lookup
from jstc_tui.session.log import Log
from jstc_tui.session.progress import Attempt, StepRecord
from jstc_tui.session.state import State

if TYPE_CHECKING:
    from jstc_tui.engine.toolbox import Toolbox

Pause = Literal["dry", "deadline", "steps", "stopped", "breakpoint", "arrived"]
READ_ONLY = "This view is read-only. Make changes in the terminal that runs the session."
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class Machine:
    def __init__(self, log: Log, settings: Settings, ports: Ports | None) -> None:
        self._log, self.settings, self._agenda = log, settings, Agenda()
        self.models = Models(log, lambda choice: self.ports().model(choice), settings.judges)
        self.running: ev.Step | None = None
        self._ports = ports
        self._tools: Toolbox | None = None
        self._budget: Budget | None = None
        self._turn = threading.RLock()
        self._depth = 0  # of calls that hold the turn
        self._stopping = self._halted = False  # plain flags: a signal handler must take no lock
        if ports:
            name = self.models.choose(settings.model)
            self._log.record(ev.Opened(ev.FORMAT, str(ports.project), without_credentials(settings), name))

    @property
    def _state(self) -> State:
        return self._log.state

    @property
    def model(self) -> MeteredModel | None:
        return self.models.writer

    @property
    def asking(self) -> Attempt | None:
        """The attempt that the model is writing for."""
        attempt = self._state.attempt
        if self.running and self.running.stage in ("generate", "refine") and attempt and attempt.prompts:
            return attempt if len(attempt.prompts) > len(attempt.replies) else None
        return next(iter(self._state.awaited.values()), None) if self.models.sent else None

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
            return self._agenda.next_step(self._state)

    def step(self) -> StepRecord | None:
        """Take the next step, if there is one. A stopped step returns too, with `end.stopped`."""
        with self.working():
            self.models.withdraw()
            step = self.next_step()
            return self._take_step(step, self.is_stopping) if step else None

    def prepare(self) -> None:
        """Take the index steps that are due. Raises Cancelled if stopped."""
        with self.working():
            while (step := self.next_step()) and step.stage == "index":
                self.complete(step)

    @contextmanager
    def prepared(self) -> Iterator[Toolbox]:
        with self.working() as tools:
            self.prepare()
            yield tools

    def read_sources(self) -> None:
        """Only as many of them as it takes to browse the project."""
        with self.working():
            while "sources" in self._state.chores:
                self.complete(ev.Step("index", task=self._state.chores[0]))

    def run(self, until: ev.Stage | None = None, budget: Budget | None = None) -> Pause:
        """Take steps, and say why they ended. It arrives just before the next step of stage `until`. Saves nothing.

        With a `budget` nobody is watching, so it confirms tests as it goes. Only within this call do requests to the
        model run beside other steps, so whatever else the user does finds none in progress.
        """
        confirms = budget is not None and self.settings.jobs == 1
        budget = budget or Budget(self.settings.budget or LONGEST_RUN, time.monotonic())
        with self.working(budget):
            self.models.withdraw()
            with budget.paused():  # for downloads, and for the project's own build
                self.ports().language()
            try:
                return self._run(until, budget, confirms)
            finally:
                self.models.withdraw()

    def stop(self, for_good: bool = False) -> None:
        """From any thread, or a signal handler: ends the step in progress at once, and the run with it.

        `for_good`, every later call raises Cancelled too.
        """
        self._halted |= for_good
        self._stopping = True

    def fulfil(self) -> list[Attempt]:
        """Take steps until all that the user has asked for is done. Returns the attempts that were asked for."""
        with self.working():
            first = len(self._state.steps)
            while (self._state.requests or self._state.attempt) and (step := self.next_step()):
                self.complete(step)
            return [r.started for r in self._state.steps[first:] if r.started and r.started.requested]

    def gather(self, function: str) -> None:
        """Take the function's context step now, unless it has had it."""
        with self.working():
            self.read_sources()
            with self._log.lock:
                gathered = self._state.work[lookup.outline(self._state, function).id].deep
            if not gathered:
                self.complete(ev.Step("context", function, task="deep"))

    def use_model(self, choice: str) -> None:
        """An installed model's name, a GGUF file, or "none". A bad choice leaves the present model in place."""
        with self.working():
            self._log.record(ev.ModelChanged(self.models.choose(choice)))

    def notice_edits(self) -> list[str]:
        """Poll this. It returns the source files newly edited, and the next step then indexes them again."""
        if not self.indexed or "sources" in self._state.chores or not self._turn.acquire(blocking=False):
            return []
        try:
            files = self.tools.edited_sources()
            if files:
                self._log.record(ev.SourcesChanged(tuple(files)))
            return files
        finally:
            self._turn.release()

    def close(self) -> None:
        self.stop()
        with self._turn:
            self.models.close()
            if self._ports:
                self._ports.close()
            self._tools = None

    def is_stopping(self) -> bool:
        return self._stopping

    def ports(self) -> Ports:
        if self._ports is None:
            raise JstcError(READ_ONLY)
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
                if not self.running and self._state.steps and self._state.steps[-1].end is None:
                    self._log.record(ev.StepEnded(stopped=True))  # the journal could not take it at the time
                self._tools = self._tools or Toolbox(self._log, ports, self.settings, self.models)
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

    def _run(self, until: ev.Stage | None, budget: Budget, confirms: bool) -> Pause:
        previous: StepRecord | None = None
        steps_left = math.inf if self.settings.steps is None else self.settings.steps
        while True:
            self._call_in_reply(steps_left)
            state, step = self._state, self.next_step()
            if self._stopping:
                return "stopped"
            if previous and _hits_breakpoint(state, previous, step):
                return "breakpoint"
            if step is None:
                return "dry"
            if budget.left <= (budget.reserve(state) if self.indexed else 0):
                return "deadline"
            if previous and step.stage == until:
                return "arrived"
            if steps_left <= 0 and step.stage != "index" and not (state.attempt or state.awaited):
                return "steps"
            # Someone who follows one function, or waits for a pause, wants to see the steps in their order.
            is_followed = bool(until or state.focus or state.breakpoints)
            previous = self._take_step(step, self._stop_for(step, budget), may_send=not is_followed)
            steps_left -= 1
            if confirms and policy.is_checkpoint(state) and budget.left > 2 * budget.reserve(state):
                self._take_step(ev.Step("save", task="checkpoint"), self.is_stopping)

    def _call_in_reply(self, steps_left: float) -> None:
        """Journals that it is due, so that the policy need not ask the model or the clock."""
        if sent := self.models.sent:
            (attempt,) = self._state.awaited.values()
            fixed = steps_left <= 0 or policy.is_reply_due(self._state, attempt)
            if not attempt.is_due and (sent.reply.done() if self.settings.steps is None else fixed):
                self._log.record(ev.ReplyDue(attempt.step.function))

    def _stop_for(self, step: ev.Step, budget: Budget) -> Stop:
        if step.task == "existing tests":
            return self.is_stopping
        if step.stage == "index" and step.task != "stale tests":
            return lambda: self._stopping or budget.left <= 0
        return lambda: self._stopping or budget.left <= budget.reserve(self._state)

    def _take_step(self, step: ev.Step, stop: Stop, may_send: bool = False) -> StepRecord:
        from jstc_tui.engine.steps import perform

        tools = self._tools
        assert tools
        started, effort = time.monotonic(), tools.effort
        stopped, error = False, ""
        self.running = step
        self._log.record(ev.StepStarted(step))
        record = self._state.steps[-1]
        try:
            tools.begin_step(stop, self._budget, may_send)
            for event in perform(tools, step):
                self._log.record(event)
            if any(isinstance(event, ev.Replied) for event in record.events):
                self.models.failures = 0
        except Cancelled:
            stopped = True
        except (DiskError, KeyboardInterrupt):
            stopped = True  # not failed, so that it is taken again
            raise
        except ModelError as failure:
            error = str(failure)
            self.models.note_failure(error)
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


def _hits_breakpoint(state: State, previous: StepRecord, step: ev.Step | None) -> bool:
    hit = {ev.Breakpoint("stage", step.stage)} if step else set()
    if step and step.function != previous.step.function:
        hit.add(ev.Breakpoint("function", step.function))
    for event in previous.events:
        if isinstance(event, ev.Assessed) and event.status in ("invalid", "failed"):
            hit.add(ev.Breakpoint("failure"))
        if isinstance(event, ev.Suspected) and event.alarming:
            hit.add(ev.Breakpoint("suspect"))
    return not hit.isdisjoint(state.breakpoints)


def _unwritable(error: OSError) -> str:
    where = error.filename or "temporary files"
    return f"Cannot write {where}: {error.strerror}. Mend that, or set TMPDIR, and continue with --resume."
