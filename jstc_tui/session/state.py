"""A session's state: the fold of its events. Each event costs about as much as it holds."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from itertools import count

from jstc_tui.domain import events as ev
from jstc_tui.domain.code import Skipped
from jstc_tui.domain.set_ups import SetUp
from jstc_tui.domain.settings import Settings
from jstc_tui.session import attempts
from jstc_tui.session.progress import Attempt, StepRecord, Usage, Work, Yield
from jstc_tui.session.results import Results


class State(Results):
    def __init__(self) -> None:
        super().__init__()
        self.project = ""
        self.format = ev.FORMAT  # of the release that last opened it
        self.settings = Settings()
        self.model = ""  # its name; empty without one
        self.last_model = ""  # the same, or the one that was given up
        self.imported = False  # and no step has run here since: run nothing until the user asks
        self.chores: list[ev.Task] = []  # index steps that are due
        self.usage = Usage()
        self.notices: list[ev.Notice] = []
        # History:
        self.steps: list[StepRecord] = []
        self.attempt: Attempt | None = None  # the one in progress
        self.awaited: dict[str, Attempt] = {}  # set aside until the model replies, by function; one for each job
        self.rewound: list[Attempt] = []  # attempts that were taken back, for comparison
        # From the user:
        self.focus = ""
        self.requests: list[ev.Step] = []
        self.breakpoints: list[ev.Breakpoint] = []
        self.agents_off: set[str] = set()
        self.set_ups: list[SetUp] = []  # those that the project's file does not hold
        self.notes: defaultdict[str, list[ev.Noted]] = defaultdict(list)  # by function or test id
        # For the policy:
        self.touched: dict[str, int] = {}  # functions whose prospects have changed, in order, each with a serial number
        self.yields: defaultdict[ev.Strategy, Yield] = defaultdict(Yield)
        self.effort = self.model_effort = self.model_misses = self.repairs = 0
        self.mended: list[tuple[ev.Candidate, ev.Candidate]] = []  # failures, each with the repair that was kept
        self.confirming_seconds = 0.0  # the last time
        self._keeping_seconds = self._keeping_effort = 1.0
        self._serial = count(1)

    @property
    def patient(self) -> bool:
        return self.settings.budget is not None

    @property
    def slowness(self) -> float:
        """Milliseconds for a unit of effort, while keeping tests. It only sizes the reserve for saving."""
        return self._keeping_seconds / self._keeping_effort

    @property
    def absent_languages(self) -> list[Skipped]:
        """Those of a mixed project that could not be read or run, and so count in no total."""
        return [skipped for skipped in self.skipped if skipped.is_language]

    @property
    def searches(self) -> bool:
        return "search" not in self.agents_off

    def follow_up(self) -> ev.Step | None:
        """The next step of the attempt in progress."""
        assert self.attempt
        is_watched = self.attempt.requested or bool(self.focus)
        repairs_pay = self.repairs < attempts.FREE_REPAIRS + attempts.REPAIRS_PER_SUCCESS * len(self.mended)
        return attempts.follow_up(self.attempt, bool(self.model) and (is_watched or repairs_pay))

    def describe(self, step: ev.Step) -> str:
        detail = ", ".join(filter(None, (step.strategy, "" if step.task == "deep" else step.task)))
        return " ".join(filter(None, (step.stage, self.name(step.function), f"({detail})" if detail else "")))

    def comparison(self, function: str) -> tuple[Attempt, Attempt] | None:
        """Its latest attempt, after the one that it reran or else the one before it."""
        made = [attempt for attempt in self.work[function].attempts if attempt.step.strategy != "model values"]
        if not made:
            return None
        latest = self.work[function].last_request or made[-1]
        alike = [a for a in made if a.number < latest.number and bool(a.prompts) == bool(latest.prompts)]
        reran = [a for a in self.rewound if a.step.function == function and a.step.strategy == latest.step.strategy]
        same_place = [attempt for attempt in reran if attempt.number == latest.number]
        earlier = same_place or alike or reran
        return (earlier[-1], latest) if earlier else None

    def apply(self, event: ev.Event) -> None:
        """Rewinding and undoing are not applied: they pick the events to fold again."""
        if self.steps and self.steps[-1].end is None and not isinstance(event, ev.StepStarted | ev.StepEnded | ev.Edit):
            self.steps[-1].events.append(event)
        self._fold(event)

    def _fold(self, event: ev.Event) -> None:
        self._fold_session(event)
        self._fold_attempt(event)
        self._fold_tests(event, self.steps[-1].attempt if self.steps else None)
        self._fold_suspects(event)
        self._fold_decisions(event)
        self._fold_steering(event)
        if isinstance(event, ev.Opened | ev.ModelChanged | ev.Focused) and self.steps and self.steps[-1].end:
            self._close_if_over()  # a repair that was due may be so no longer

    def _fold_session(self, event: ev.Event) -> None:
        match event:
            case ev.Opened():
                # One that was killed before it had carried anything over still has that to do.
                new = not self.project or "earlier session" in self.chores
                carries = new and (not event.settings.fresh or event.settings.narrowed)
                self.chores = ["earlier session", "sources"] if carries else ["sources"]
                self.agents_off = (self.agents_off - set(self.settings.without)) | set(event.settings.without)
                self.project, self.settings, self.model = event.project, event.settings, event.model
                self.last_model, self.focus = event.model, ""
                self.foreign |= event.format > self.format  # today's rules may refuse what that release kept
                self.format = event.format
                self.requests = [step for step in self.requests if self._can(step)]
                if self.steps and self.steps[-1].end is None:
                    self._end(ev.StepEnded(stopped=True))  # its process was killed
                for function in list(self.awaited):
                    self._withdraw(function)
            case ev.Imported():
                self.project, self.imported, self.chores = event.project, True, ["sources"]
            case ev.Carried():
                for carried in event.events:
                    self._fold(carried)
                self.chores = ["sources"]
            case ev.SourcesChanged() | ev.Pasted() if "sources" not in self.chores:
                self.chores = ["sources"]
            case ev.Indexed():
                self._reindex(event)
            case ev.Baselined():
                self.chores = [chore for chore in self.chores if chore != "existing tests"]
            case ev.Written() if self.due_revisions and event.added is not None:
                self.chores = self.chores or ["existing tests"]  # what the tests on disk reach may have shrunk
            case ev.ModelChanged():
                self.model, self.model_misses = event.model, 0
                self.last_model = event.model or self.last_model
                self.requests = [step for step in self.requests if self._can(step)]
            case ev.Spent():
                self.usage.requests += 1
                self.usage.cached += event.cached
                self.usage.prompt_tokens += event.prompt_tokens
                self.usage.completion_tokens += event.completion_tokens
            case ev.Notice():
                self.notices.append(event)
            case ev.StepStarted():
                self._start(event.step)
            case ev.StepEnded():
                self._end(event)

    def _fold_attempt(self, event: ev.Event) -> None:
        attempt = self.attempt
        match event:
            case ev.Gathered():
                work = self.work[event.function]
                work.facts, work.receiver = event.facts, event.receiver
                work.deep |= event.task == "deep"
                work.inquired |= event.task == "inquire"
            case ev.Planned():
                work = self.work[event.function]
                work.scenarios.update((scenario.id, scenario) for scenario in event.scenarios)
                work.planned = work.aimed = True
            case ev.Surveyed():
                work = self.work[event.function]
                work.missing, work.survivors = event.missing, event.survivors
            case ev.Hindered():
                work = self.work[event.function]
                work.obstacles, work.calls = event.obstacles, event.calls
            case ev.Kept() if not self.work[event.test.function].tests:
                self._touch(event.test.function)
            case ev.Prompted() if attempt:
                attempt.prompts.append(event.prompt)
            case ev.Sent() if attempt:
                self.awaited[event.function], self.attempt = attempt, None
                attempt.sent_at, attempt.is_due = self.effort, False
            case ev.ReplyDue() if event.function in self.awaited:
                self.awaited[event.function].is_due = True
            case ev.Withdrawn() if event.function in self.awaited:
                self._withdraw(event.function)
            case ev.Replied() if attempt:
                attempt.replies.append(event.texts)
            case ev.Proposed() if attempt:
                attempt.candidates += event.candidates
                attempt.executions += event.executions
                attempt.errors += event.errors
            case ev.Assessed() if attempt:
                old = attempt.candidates[event.number]
                attempt.candidates[event.number] = replace(
                    old, status=event.status, reason=event.reason, failure=event.failure, test=event.test,
                    problems=old.problems + event.problems,
                )  # fmt: skip

    def _fold_steering(self, event: ev.Event) -> None:
        match event:
            case ev.Requested():
                self.requests.append(event.step)
            case ev.Focused():
                self.focus = event.function
            case ev.BreakpointSet():
                others = [point for point in self.breakpoints if point != event.breakpoint]
                self.breakpoints = [*others, event.breakpoint] if event.on else others
            case ev.AgentSwitched():
                (self.agents_off.discard if event.on else self.agents_off.add)(event.agent)
                for function, work in list(self.work.items()):
                    if event.on and all(fact.agent != event.agent for fact in work.facts or ()):
                        work.deep = False  # it was gathered without this agent
                    self._touch(function)
            case ev.FactSet():
                self._steered(event.function).modes[event.fact] = event.mode
            case ev.FactAdded():
                work, fact = self._steered(event.function), event.fact
                work.added = {id: old for id, old in work.added.items() if not fact.param or old.param != fact.param}
                work.added[fact.id] = fact
            case ev.PromptEdited():
                self._steered(event.function).prompt = event.text
            case ev.ScenarioAdded():
                self._steered(event.scenario.function).scenarios[event.scenario.id] = event.scenario
            case ev.SetUpAdded():
                self.set_ups = [*(one for one in self.set_ups if one != event.set_up), event.set_up]
                for function in list(self.work):
                    self._steered(function)
            case ev.SetUpDropped():
                self.set_ups = [one for one in self.set_ups if one != event.set_up]
            case ev.SetUpsShared():
                self.set_ups = [one for one in self.set_ups if one not in event.set_ups]
            case ev.Noted():
                self.notes[event.subject].append(event)

    def _can(self, step: ev.Step) -> bool:
        return bool(self.model) or not step.asks_model

    def _steered(self, function: str) -> Work:
        """New advice is a reason to try again."""
        for past in self.work[function].yields.values():
            past.misses = 0
        self.model_misses = 0
        self._touch(function)
        return self.work[function]

    def _start(self, step: ev.Step) -> None:
        self.imported = False
        number = len(self.steps) + 1
        requested = self.requests[:1] == [step]
        if requested:
            self.requests.pop(0)
        if step.task == "reply":
            self.attempt = self.awaited.pop(step.function, None)
        elif step.stage == "generate":
            self.attempt = Attempt(number, step, requested)
            self.work[step.function].attempts.append(self.attempt)
            self.work[step.function].tried[step.subject] += 1
        elif step.stage == "refine" and self.attempt:
            self.attempt.retries += 1
            self.repairs += 1
        self.steps.append(StepRecord(number, step, self.attempt if step.strategy else None))

    def _end(self, event: ev.StepEnded) -> None:
        record = self.steps[-1]
        record.end, step = event, record.step
        effort = 0 if step.task == "reply" else event.effort  # the model worked beside other steps
        self.effort += effort
        if step.stage == "keep" and step.strategy:
            self._keeping_seconds += event.seconds
            self._keeping_effort += event.effort / 1000
        if step.task == "checkpoint":
            self.confirming_seconds = event.seconds
        if step.asks_model or step.task in ("deep", "inquire", "vote"):
            self.model_effort += effort
        if step.task == "vote" and not event.stopped:
            self.unvoted.pop(step.subject, None)
        if event.error and step.stage in ("context", "plan"):  # go on without it, rather than try for ever
            work = self.work[step.function]
            work.facts, work.deep = work.facts or (), work.deep or step.task == "deep"
            work.inquired |= step.task == "inquire"
            work.planned = work.aimed = work.planned or step.stage == "plan"
        if (attempt := record.attempt) and attempt is self.attempt:
            attempt.effort += event.effort
            if event.stopped and not attempt.candidates:
                self.attempt = None  # it never came to anything, so it counts for nothing
                if attempt.prompts and not attempt.replies:
                    self.work[step.function].attempts.remove(attempt)
            else:
                self._close_if_over(bool(event.error))
        if step.function:
            self._touch(step.function)

    def _close_if_over(self, failed: bool = False) -> None:
        attempt = self.attempt
        if attempt and (failed or not self.follow_up()):
            self.attempt = None
            self._count(attempt)

    def _withdraw(self, function: str) -> None:
        attempt, work = self.awaited.pop(function), self.work[function]
        if attempt.replies:  # only its repair is given up
            self._count(attempt)
        else:
            work.attempts = [other for other in work.attempts if other is not attempt]
            work.tried[attempt.step.subject] -= 1
        self._touch(function)

    def _count(self, attempt: Attempt) -> None:
        work, strategy, gain = self.work[attempt.step.function], attempt.step.strategy, attempts.gain(attempt)
        assert strategy
        work.aimed = False
        work.yields[strategy].add(gain, attempt.effort, attempts.MEMORY)
        self.yields[strategy].add(gain, attempt.effort, attempts.PROJECT_MEMORY)
        if strategy in ev.MODEL_STRATEGIES:
            self.model_misses = 0 if gain else self.model_misses + 1
            if attempt.retries and (fixes := attempt.having("kept")):
                failures = [c for c in attempt.having("invalid", "failed") if c.number < fixes[0].number]
                self.mended += [(failure, fixes[0]) for failure in failures[-1:]]
        if attempt.step.asks_model and attempt.replies:
            work.yields["search"].misses = min(work.yields["search"].misses, 0 if gain else 1)  # it has new seeds

    def _touch(self, function: str) -> None:
        self.touched.pop(function, None)
        self.touched[function] = next(self._serial)

    def _reindex(self, index: ev.Indexed) -> None:
        scope = self.scope
        if self._take_index(index) or scope != index.scope:
            self.attempt = None
        self.chores = ["existing tests"]
        self.requests = [step for step in self.requests if step.function in self.functions]
        self.focus = self.focus if self.focus in self.functions else ""
        self.touched = {}
        for function in index.targets:
            if function in self.work:
                self._touch(function)
