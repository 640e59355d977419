"""A session's state: the fold of its events. Each event costs about as much as it holds."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from jstc_tui.domain import events as ev
from jstc_tui.domain.code import Skipped
from jstc_tui.domain.outcome import Coverage
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.tests import Test
from jstc_tui.engine import policy
from jstc_tui.engine.progress import Attempt, StepRecord, SuspectEntry, TestEntry, Usage, Work, Yield
from jstc_tui.engine.ranking import Ranking
from jstc_tui.engine.reach import Reach


class State:
    def __init__(self) -> None:
        self.project = ""
        self.settings = Settings()
        self.model = ""  # its name; empty without one
        self.last_model = ""  # the same, or the one that was given up
        self.imported = False  # and no step has run here since: run nothing until the user asks
        self.chores: list[ev.Task] = []  # index steps that are due
        # The project:
        self.index: ev.Indexed | None = None
        self.functions: dict[str, ev.Outline] = {}
        self.reach = Reach()
        self.baseline = ev.Baselined(0, 0, frozenset())
        # Results:
        self.work: defaultdict[str, Work] = defaultdict(Work)  # by function id
        self.tests: dict[str, TestEntry] = {}
        self.stale: dict[str, None] = {}  # tests to measure again, in order
        self.unreliable: set[str] = set()  # tests that the real runner has failed
        self.suspects: dict[str, SuspectEntry] = {}
        self.confirmed: ev.Confirmed | None = None  # None while a test has changed since
        self.written: ev.Written | None = None
        self.unsaved = False
        self.usage = Usage()
        self.notices: list[ev.Notice] = []
        # History:
        self.steps: list[StepRecord] = []
        self.attempt: Attempt | None = None  # the one in progress
        self.rewound: list[Attempt] = []  # attempts that were taken back, for comparison
        # From the user:
        self.focus = ""
        self.requests: list[ev.Step] = []
        self.breakpoints: list[ev.Breakpoint] = []
        self.agents_off: set[str] = set()
        self.notes: defaultdict[str, list[ev.Noted]] = defaultdict(list)  # by function or test id
        # For the policy:
        self.unvisited: dict[str, None] = {}  # functions that await their first pass, in order
        self.unvoted: dict[str, None] = {}
        self.for_search, self.for_model = Ranking(), Ranking()
        self.yields: defaultdict[ev.Strategy, Yield] = defaultdict(Yield)
        self.effort = self.model_effort = self.model_misses = self.repairs = 0
        self.mended: list[tuple[ev.Candidate, ev.Candidate]] = []  # failures, each with the repair that was kept
        self._targeted: frozenset[str] = frozenset()

    @property
    def targets(self) -> tuple[str, ...]:
        return self.index.targets if self.index else ()

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return self.index.skipped if self.index else ()

    @property
    def patient(self) -> bool:
        return self.settings.budget is not None

    @property
    def searches(self) -> bool:
        return "search" not in self.agents_off

    def coverage(self, function: str | None = None) -> Coverage:
        """Of a function, or else the project, by the kept tests and the project's own."""
        if function is None:
            return self.reach.total
        outline = self.functions[function]
        return self.reach.within(outline.file, outline.line, outline.end_line)

    def tests_of(self, function: str) -> list[TestEntry]:
        return [self.tests[id] for id in self.work[function].tests] if function in self.work else []

    def wanted_tests(self) -> list[Test]:
        return [entry.test for entry in self.tests.values() if entry.wanted]

    def raised_suspects(self) -> list[SuspectEntry]:
        """Best evidence first."""
        raised = [entry for entry in self.suspects.values() if entry.raised]
        return sorted(raised, key=lambda entry: (not entry.suspect.hard, -entry.suspect.strength))

    def comparison(self, function: str) -> tuple[Attempt, Attempt] | None:
        """Its latest attempt, after the one that it reran or else the one before it."""
        attempts = self.work[function].attempts
        if not attempts:
            return None
        latest = next((attempt for attempt in reversed(attempts) if attempt.prompts), attempts[-1])
        alike = [a for a in attempts if a.number < latest.number and bool(a.prompts) == bool(latest.prompts)]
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
        for fold in (self._fold_session, self._fold_attempt, self._fold_results, self._fold_steering):
            fold(event)

    def _fold_session(self, event: ev.Event) -> None:
        match event:
            case ev.Opened():
                carries = not event.settings.fresh and not self.project
                self.chores = ["earlier session", "sources"] if carries else ["sources"]
                self.agents_off = (self.agents_off - set(self.settings.without)) | set(event.settings.without)
                self.project, self.settings, self.model = event.project, event.settings, event.model
                self.last_model, self.focus = event.model, ""
                self.requests = [step for step in self.requests if self._can(step)]
                if self.steps and self.steps[-1].end is None:
                    self.steps[-1].end = ev.StepEnded(stopped=True)  # its process was killed
            case ev.Imported():
                self.project, self.imported = event.project, True
            case ev.Carried():
                for carried in event.events:
                    self._fold(carried)
                self.chores = ["sources"]
            case ev.SourcesChanged() if "sources" not in self.chores:
                self.chores = ["sources"]
            case ev.Indexed():
                self._reindex(event)
            case ev.Baselined():
                self.baseline = event
                self.chores = [chore for chore in self.chores if chore != "existing tests"]
                self.reach.add(event.covered)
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
            case ev.Prompted() if attempt:
                attempt.prompts.append(event.prompt)
            case ev.Replied() if attempt:
                attempt.replies.append(event.texts)
            case ev.Proposed() if attempt:
                attempt.candidates += event.candidates
                attempt.executions += event.executions
            case ev.Assessed() if attempt:
                old = attempt.candidates[event.number]
                attempt.candidates[event.number] = replace(
                    old, status=event.status, reason=event.reason, failure=event.failure, test=event.test,
                    problems=old.problems + event.problems,
                )  # fmt: skip

    def _fold_results(self, event: ev.Event) -> None:
        match event:
            case ev.Kept():
                self._keep(event.test, event.code, self.steps[-1].attempt if self.steps else None)
            case ev.Authored():
                if event.replaces != event.test.id:
                    self._mark([event.replaces], "rejected", "replaced by an edit")
                self._keep(event.test, event.code, None)
                self._mark([event.test.id], "accepted")
                self._recount()
            case ev.Marked():
                self._mark(list(event.tests), event.status, event.reason)
            case ev.Refuted():
                self.unreliable.update(event.failures)
                self._mark(list(event.failures), "dropped")
                for id, reason in event.failures.items():
                    self.tests[id].reason = f"it fails under the real runner: {reason}"
            case ev.Decided():
                self._mark([event.test], event.status)
            case ev.Renamed() if event.test in self.tests:
                entry = self.tests[event.test]
                entry.test, entry.code = replace(entry.test, title=event.title), event.code
                self._mark([event.test], "accepted" if entry.status == "kept" else entry.status, entry.reason)
            case ev.Confirmed():
                self.confirmed = event
            case ev.Written():
                self.written, self.unsaved = event, False
            case ev.Suspected() | ev.Reported():
                suspect = event.suspect
                self.suspects[suspect.id] = SuspectEntry(suspect, event.code, getattr(event, "alarming", True))
                if not suspect.votes and suspect.verdict == "open":
                    self.unvoted[suspect.id] = None
                self.confirmed = None
            case ev.Judged() if event.suspect in self.suspects:
                found = self.suspects[event.suspect]
                found.suspect = replace(found.suspect, verdict=event.verdict)
                self.unvoted.pop(event.suspect, None)
                self.confirmed = None
            case ev.Cleared():
                self.suspects.pop(event.suspect, None)
                self.unvoted.pop(event.suspect, None)

    def _fold_steering(self, event: ev.Event) -> None:
        match event:
            case ev.Requested():
                self.requests.append(event.step)
            case ev.Focused():
                self.focus = event.function
            case ev.BreakpointSet():
                self.breakpoints = [b for b in self.breakpoints if b != event.breakpoint] + [
                    event.breakpoint
                ] * event.on
            case ev.AgentSwitched():
                (self.agents_off.discard if event.on else self.agents_off.add)(event.agent)
                for function, work in list(self.work.items()):
                    if event.on and all(fact.agent != event.agent for fact in work.facts or ()):
                        work.deep = False  # it was gathered without this agent
                    self._rank(function)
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
            case ev.Noted():
                self.notes[event.subject].append(event)

    def _can(self, step: ev.Step) -> bool:
        return bool(self.model) or step.strategy not in ev.MODEL_STRATEGIES

    def _steered(self, function: str) -> Work:
        """New advice is a reason to try again."""
        for past in self.work[function].yields.values():
            past.misses = 0
        self.model_misses = 0
        self._rank(function)
        return self.work[function]

    def _start(self, step: ev.Step) -> None:
        self.imported = False
        number = len(self.steps) + 1
        requested = self.requests[:1] == [step]
        if requested:
            self.requests.pop(0)
        if step.stage == "generate":
            self.attempt = Attempt(number, step, requested)
            self.work[step.function].attempts.append(self.attempt)
            self.work[step.function].tried[step.subject] += 1
        if step.stage == "refine" and self.attempt:
            self.attempt.retries += 1
            self.repairs += 1
        self.steps.append(StepRecord(number, step, self.attempt if step.strategy else None))

    def _end(self, event: ev.StepEnded) -> None:
        record = self.steps[-1]
        record.end, step = event, record.step
        self.effort += event.effort
        if step.strategy in ev.MODEL_STRATEGIES or step.task in ("deep", "inquire", "vote"):
            self.model_effort += event.effort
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
                    self.work[step.function].attempts.pop()
            elif event.error or policy.follow_up(self, attempt) is None:
                self._close(attempt)
        if step.function:
            self._rank(step.function)

    def _close(self, attempt: Attempt) -> None:
        self.attempt = None
        work, strategy, gain = self.work[attempt.step.function], attempt.step.strategy, policy.gain(attempt)
        assert strategy
        work.aimed = False
        work.yields[strategy].add(gain, attempt.effort, policy.MEMORY)
        self.yields[strategy].add(gain, attempt.effort, policy.PROJECT_MEMORY)
        if strategy in ev.MODEL_STRATEGIES:
            self.model_misses = 0 if gain else self.model_misses + 1
            if attempt.retries and (fixes := attempt.having("kept")):
                failures = [c for c in attempt.having("invalid", "failed") if c.number < fixes[0].number]
                self.mended += [(failure, fixes[0]) for failure in failures[-1:]]
            work.yields["search"].misses = min(work.yields["search"].misses, 0 if gain else 1)  # it has new seeds

    def _rank(self, function: str) -> None:
        if function not in self._targeted:
            return
        work = self.work[function]
        self.for_search.set(function, policy.search_score(self, work) if self.searches else 0)
        self.for_model.set(function, policy.model_score(self, work))
        if function in self.unvisited and policy.first_pass(self, function) is None:
            del self.unvisited[function]

    def _keep(self, test: Test, code: str, attempt: Attempt | None) -> None:
        if test.id not in self.tests:
            self.tests[test.id] = TestEntry(test, code)
            self.work[test.function].tests.append(test.id)
        entry = self.tests[test.id]
        self.stale.pop(test.id, None)
        if entry.status == "rejected":
            entry.test = test
            return
        self.unsaved |= entry.status != "kept" or entry.code != code or test is entry.test
        entry.test, entry.code, entry.reason, self.confirmed = test, code, "", None
        entry.status = "accepted" if entry.status in ("accepted", "insisted") else "kept"
        reached, killed = self.reach.add(test.covers), self.reach.add(test.kills)
        counts = self.reach.count(reached)
        entry.branches, entry.statements, entry.kills = counts["b"], counts["s"], len(killed)
        if attempt:
            attempt.tests.append(test.id)
            attempt.reached |= reached
            attempt.killed |= killed

    def _mark(self, ids: list[str], status: ev.TestStatus, reason: str = "") -> None:
        entries = [self.tests[id] for id in ids if id in self.tests]
        recount = False
        for entry in entries:
            was_passing, was_wanted = entry.passing, entry.wanted
            entry.status, entry.reason = status, reason
            recount |= entry.passing != was_passing and entry.test.id not in self.stale
            if entry.passing and not was_wanted and not entry.test.covers:
                self.stale[entry.test.id] = None
            elif not entry.passing:
                self.stale.pop(entry.test.id, None)
            self.unsaved, self.confirmed = True, None
        if recount:
            self._recount()

    def _recount(self) -> None:
        self.reach.clear()
        self.reach.add(self.baseline.covered)
        for entry in self.tests.values():
            if entry.passing:
                self.reach.add(entry.test.covers | entry.test.kills)

    def _reindex(self, index: ev.Indexed) -> None:
        """Whatever touches only unchanged files stands, under its goals' new ids. The rest is stale."""
        old, self.reach = self.reach, Reach(index.files)
        self.index, self.functions = index, {function.id: function for function in index.functions}
        self.chores, self.baseline = ["existing tests"], ev.Baselined(0, 0, frozenset())
        self.requests = [step for step in self.requests if step.function in self.functions]
        self.focus = self.focus if self.focus in self.functions else ""
        if old.files != self.reach.files:
            self._renumber(old)
        self._recount()
        self._targeted, self.unvisited = frozenset(index.targets), dict.fromkeys(index.targets)
        self.for_search, self.for_model = Ranking(), Ranking()
        for function in index.targets:
            if function in self.work:
                self._rank(function)

    def _renumber(self, old: Reach) -> None:
        ids = old.renumbering(self.reach)
        self.attempt = self.confirmed = None
        touched = {id for id in self.work if id not in self.functions}
        for id, entry in self.tests.items():
            test = entry.test
            if test.covers and all(goal in ids for goal in test.covers | test.kills):
                covers, kills = (frozenset(ids[goal] for goal in goals) for goals in (test.covers, test.kills))
                entry.test = replace(test, covers=covers, kills=kills)
            else:
                entry.test = replace(test, covers=frozenset(), kills=frozenset())
                touched.add(test.function)
                if entry.wanted:
                    self.stale[id] = None
        edited = {path for path, file in self.reach.files.items() if old.files.get(path, file).digest != file.digest}
        for id, work in self.work.items():
            work.scenarios = {key: replace(s, goal=None) for key, s in work.scenarios.items() if s.kind == "user"}
            work.planned = False
            if id in touched or self.functions[id].file in edited:
                work.facts, work.deep, work.inquired = None, False, False
                work.yields.clear()
