"""The tools that steps work with. Unlike the state, they are rebuilt in each process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.context import Agents, Graph
from jstc_tui.context.retrieval import most_alike
from jstc_tui.domain.case import Case, Check
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.facts import Fact
from jstc_tui.domain.language import Language, Runner, for_file, never
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.set_ups import SetUp
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.store import VectorIndex
from jstc_tui.domain.suite import FileChange
from jstc_tui.domain.tests import Suspect
from jstc_tui.engine.budget import Budget
from jstc_tui.engine.facts import type_facts
from jstc_tui.engine.models import Models
from jstc_tui.engine.narrowing import Narrowing, stamps
from jstc_tui.engine.ports import Ports
from jstc_tui.engine.set_ups import SetUps
from jstc_tui.generation.gaps import Gaps
from jstc_tui.generation.prompts import DEFAULT_BUDGET, Prompts
from jstc_tui.generation.scenarios import examples
from jstc_tui.generation.search import Search
from jstc_tui.generation.suggestions import Suggestions
from jstc_tui.oracle import Keeper
from jstc_tui.oracle.suspects import Triage
from jstc_tui.oracle.worth import Worth
from jstc_tui.session.log import Log
from jstc_tui.session.state import State
from jstc_tui.suite import ProjectSuite

_RUNS_KEPT = 24


class Toolbox:
    def __init__(self, log: Log, ports: Ports, settings: Settings, models: Models) -> None:
        self.log, self.ports, self.settings, self.models = log, ports, settings, models
        self.ready = False  # the tools for an index exist
        self.stop: Stop = never  # of the step in progress
        self.budget: Budget | None = None
        self.may_send = False  # the step need not wait for the model's reply
        self.overhead = 0  # effort that neither the runner nor the model has counted
        self.writes: list[list[FileChange]] = []  # made by this process, for undo
        self.indexed_ahead: tuple[Narrowing | None, Index] | None = None  # by the step before the one that needs it
        self._focus = ""  # at the last step
        self._own_set_ups: list[SetUp] = []  # likewise

    @property
    def state(self) -> State:
        return self.log.state

    @property
    def language(self) -> Language:
        return self.ports.language()

    @property
    def runner(self) -> Runner:
        return self.language.runner

    @property
    def effort(self) -> int:
        return self.models.meter.effort + self.overhead + (self.runner.cost // 1000 if self.ready else 0)

    def begin_step(self, stop: Stop, budget: Budget | None, may_send: bool) -> None:
        self.stop, self.budget, self.may_send = stop, budget, may_send
        if self._focus not in ("", self.state.focus):
            self._restart_search()  # it reports a find once, and those outside the focus were not kept
        self._focus = self.state.focus
        if self._own_set_ups != self.state.set_ups:
            self._own_set_ups = self.state.set_ups
            self._restart_search()

    def load(self, index: Index) -> None:
        """Build the tools for an index that the runner has been prepared for."""
        analyser = self.language.analyser
        templates = analyser.tests_in(Path(self.settings.templates)) if self.settings.templates else []
        self.index, self.goals, self.graph = index, self.runner.goals, Graph(index)
        self.reader, suites = self.language.reader(index), self.language.suites(index)
        self.suite = ProjectSuite(self.ports.project, index, self.goals, suites, self.settings.from_nothing)
        self.vectors, count_tokens = _LazyVectors(self.ports), self.models.count_tokens
        self.agents = Agents(index, self.graph, analyser, self.reader, self.vectors, count_tokens, templates)
        self.prompts = Prompts(index, self.reader, count_tokens, self.settings.prompt_tokens or DEFAULT_BUDGET)
        self.gaps = Gaps(index, self.graph, self.goals)
        self.set_ups = SetUps(self.ports.project, index, self.reader, self.runner)
        self.previews: dict[tuple[str, frozenset[str]], tuple[Fact, ...]] = {}  # by function, and agents left out
        self.triage = Triage(index, self.runner, self._examples, lambda one: self._search(one).simple(one))
        self._outside = stamps(self.ports.project, index.outside)
        self.forget()
        self.ready = True

    def _examples(self, function: Function) -> list[Case]:
        return [one.case for one in examples(function, self.index, self.reader) if one.case]

    def tests_pinning(self, suspect: Suspect) -> tuple[str, ...]:
        """The ids of the kept tests that expect it."""
        kept = (entry.test for entry in self.state.tests.values() if entry.status == "kept")
        return tuple(test.id for test in kept if self.triage.pins(test.case, [suspect]))

    def _unsuspected(self, case: Case) -> tuple[Check, ...]:
        return self.triage.allowed(case, (entry.suspect for entry in self.state.raised_suspects()))

    def _recall_values(self) -> None:
        """Those that the model has suggested in this session."""
        for function in self.index.public:
            for attempt in self.state.work[function.id].attempts if function.id in self.state.work else ():
                if attempt.step.strategy == "model values" and attempt.replies:
                    self.suggestions.take(function, attempt.prompts[0], attempt.replies[0])

    def edited_sources(self) -> list[str]:
        """Since the index, to which those that it has left out would always seem new."""
        touched = {path for path, _ in stamps(self.ports.project, self.index.outside).items() ^ self._outside.items()}
        return sorted(touched | set(self.language.analyser.changed(self.index)).difference(self.index.outside))

    def forget(self) -> None:
        """Drop what search, the runs and the model have taught, apart from what the state still holds."""
        self.vocabulary = Vocabulary(self.index, self.ports.documents(), partial(most_alike, self.vectors))
        self._worth, self.suggestions = Worth(self.index, self.runner), Suggestions(self.index, self.vocabulary)
        self.keeper = Keeper(self.index, self.runner, self.vocabulary, self._worth, self._unsuspected)
        self._recall_values()
        self._restart_search()
        self.samples: dict[str, list[Case]] = {}  # valid calls, by function
        self.runs: dict[str, list[tuple[Case, Outcome]]] = {}  # the latest, as evidence for the agents

    def _restart_search(self) -> None:
        """It starts again from the tests that stand."""
        self._searches: dict[Runner, Search] = {}
        self._advice: dict[str, Sequence[Fact]] = {}

    def search(self, function: Function) -> Search:
        """Search, told all that the state knows about this function."""
        work, search = self.state.work[function.id], self._search(function)
        if function.id not in self._advice:
            for entry in self.state.tests_of(function.id):
                if entry.passing and not entry.test.case.opaque:
                    search.offer(Case(entry.test.case.statements), function.id)
        advice = type_facts(self.state, work)
        if self._advice.get(function.id) != advice:
            self._advice[function.id] = advice
            search.advise(function.id, advice)
        return search

    def _search(self, function: Function) -> Search:
        """One for each language, since a value of one means nothing in another."""
        runner = for_file(self.runner, function.file)
        if runner not in self._searches:
            files = {path: file for path, file in self.index.by_path.items() if for_file(self.runner, path) is runner}
            functions = tuple(one for one in self.index.functions if for_file(self.runner, one.file) is runner)
            index = replace(self.index, files=tuple(files.values()), functions=functions)
            self._searches[runner] = Search(index, runner, self.settings.seed, self.vocabulary, self._worth)
            self._searches[runner].build_on(self.set_ups.cases(self.state.set_ups, runner))
        return self._searches[runner]

    def offer(self, case: Case, function: str) -> None:
        if case.calls and function in self.index.by_id:
            self.saw(function, case, self._search(self.index.by_id[function]).offer(case, function))

    def saw(self, function: str, case: Case, outcome: Outcome) -> None:
        brief = Outcome(outcome.status, outcome.error, outcome.results)
        self.runs[function] = [*self.runs.get(function, [])[-_RUNS_KEPT:], (case, brief)]


class _LazyVectors:
    """A run that retrieves nothing never loads the embedder."""

    def __init__(self, ports: Ports) -> None:
        self._ports = ports

    def index(self, texts: Sequence[str]) -> VectorIndex:
        return self._ports.vectors().index(texts)
