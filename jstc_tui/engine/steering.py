"""What the user can tell a session. These calls return at once, also while a step runs on another thread."""

from __future__ import annotations

import getpass
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from jstc_tui.domain import events as ev
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.outcome import Goals
from jstc_tui.engine import policy
from jstc_tui.engine.machine import Machine
from jstc_tui.engine.progress import SuspectEntry, TestEntry
from jstc_tui.engine.scope import find_function

if TYPE_CHECKING:
    from jstc_tui.context import FactUse, Graph
    from jstc_tui.engine.workshop import Workshop

SWITCHES = ("library", "structural", "semantic", "examples", "search")


@dataclass(frozen=True)
class Context:
    """What the next request about a function would hold."""

    facts: list[FactUse]
    prompt: str  # before this process has indexed: the last one in the journal
    room: int  # tokens for facts
    gathered: bool  # if not, `Session.gather` brings the agents' facts
    edited: bool

    @property
    def tokens(self) -> int:
        return sum(use.fact.tokens for use in self.facts if use.used)


class Steering(Machine):
    """Functions are given by id, and bad input raises JstcError."""

    @property
    def index(self) -> Index | None:
        """This, `graph` and `goals` are None until `indexed`. `state.functions` and `state.reach` never are."""
        return self._ready().index if self.indexed else None

    @property
    def graph(self) -> Graph | None:
        return self._ready().graph if self.indexed else None

    @property
    def goals(self) -> Goals | None:
        return self._ready().goals if self.indexed else None

    def find(self, name: str) -> str:
        """The id of the function with this name, the end of one, an id or FILE:LINE."""
        with self.lock:
            return find_function(name, self.state.functions).id

    def source(self, file: str) -> str:
        """The text of an indexed file as it is now; empty if it cannot be read."""
        project = Path(self.state.project)
        with suppress(OSError, ValueError):
            if file in self.state.reach.files and not Path(file).is_absolute() and ".." not in Path(file).parts:
                return (project / file).read_text("utf-8-sig", "replace")
        return ""

    def context(self, function: str) -> Context:
        """It follows every edit at once, and runs nothing."""
        from jstc_tui.engine.briefing import preview

        return preview(self, self._workshop if self.indexed else None, self._outline(function).id)

    def scenarios(self, function: str | None = None) -> list[tuple[Scenario, list[str]]]:
        """Those of a function, or else all, each with the ids of its passing tests."""
        from jstc_tui.generation.scenarios import passing

        with self.lock:
            works = [self.state.work[function]] if function else list(self.state.work.values())
            planned = [scenario for work in works for scenario in work.scenarios.values()]
            tests = [entry.test for entry in self.state.tests.values() if entry.passing]
        met = passing(planned, tests)
        return [(scenario, met[scenario.id]) for scenario in planned]

    def call_opening(self, function: str) -> str:
        """The start of a call to it on one line, for the user to finish; empty if it is not exported."""
        found = self._function(function)
        if not found.public:
            return ""
        lines = (
            self._ready().reader.opening(found, "call", receiver=self.state.work[function].receiver).text.split("\n")
        )
        return " ".join(lines[1:] or lines)  # the first line imports it, which typed code need not

    def models(self) -> list[str]:
        return self._outside().installed_models()

    def focus(self, function: str | None) -> None:
        """Work only on this function, or on the public one that reaches it. None: on the whole project."""
        self._say(ev.Focused(self._public(function) if function else ""))

    def set_breakpoint(self, breakpoint: ev.Breakpoint, on: bool = True) -> None:
        if breakpoint.on == "stage" and breakpoint.value not in ev.STAGES:
            raise JstcError(f"There is no step {breakpoint.value!r}. The steps are {', '.join(ev.STAGES)}.")
        if breakpoint.on == "function" and on:
            self._outline(breakpoint.value)
        self._say(ev.BreakpointSet(breakpoint, on))

    def set_fact(self, function: str, fact: str, mode: Literal["auto", "off", "pinned"]) -> None:
        """Switch the fact with this id off, pin it, or leave it to the budget again."""
        work = self.state.work[self._outline(function).id]
        if fact not in work.added and all(known.id != fact for known in work.facts or ()):
            raise JstcError(f"{self._outline(function).name} has no fact {fact!r}.")
        self._say(ev.FactSet(function, fact, mode))

    def switch_agent(self, agent: str, on: bool) -> None:
        if agent not in SWITCHES:
            raise JstcError(f"There is no agent {agent!r}. Choose from {', '.join(SWITCHES)}.")
        self._say(ev.AgentSwitched(agent, on))

    def add_fact(self, function: str, text: str) -> None:
        """A fact or a hint in plain words. Every prompt about the function holds it."""
        fact = self._ready().agents.user_fact(_filled(text, "hint"))
        self._say(ev.FactAdded(self._public(function), fact))

    def correct_type(self, function: str, param: str, types: str) -> None:
        """`types` is such as "string | number". It steers search as well as the model."""
        self._say(ev.FactAdded(function, self._ready().agents.user_type(self._function(function), param, types)))

    def edit_prompt(self, function: str, text: str | None) -> None:
        """Use this text, in the form of `Context.prompt`, for the function's requests. None goes back."""
        from jstc_tui.domain.model import Request
        from jstc_tui.generation.prompts import edited

        if text is not None:
            edited(Request("", ""), text)  # refuses it now rather than in mid-run
        self._say(ev.PromptEdited(self._outline(function).id, text))

    def add_scenario(self, function: str, text: str) -> None:
        """A scenario in plain words. The next steps ask the model for it."""
        from jstc_tui.generation.scenarios import user_scenario

        self._aim(user_scenario(self._function(self._public(function)), _filled(text, "scenario")))

    def aim_at(self, file: str, line: int) -> str:
        """Have the next steps try to reach this line. Returns the id of the public function that they call."""
        with self.lock:
            scenario = self._ready().gaps.at(file, line, self.state.reach.done)
        self._aim(scenario)
        return scenario.function

    def ask(self, function: str, strategy: ev.Strategy) -> None:
        """Have the next steps make one attempt of this kind."""
        if strategy in ev.MODEL_STRATEGIES:
            self._need_model()
        with self.lock:
            function = self._public(function)
            aim = policy.model_request(self.state, function).subject if strategy in ev.MODEL_STRATEGIES else ""
            self._say(ev.Requested(policy.generate(self.state, function, strategy, aim)))

    def repair(self, attempt: int, candidate: int) -> None:
        """Have the next steps ask the model to mend a candidate. An attempt's number is that of its first step."""
        self._need_model()
        step = self._candidate(attempt, candidate)[0]
        mends = (attempt, candidate)
        self._say(ev.Requested(ev.Step("generate", step.function, "", "model test", step.subject, mends=mends)))

    def reject_test(self, test: str) -> None:
        self._say(ev.Decided(self._test(test).test.id, "rejected"))

    def keep_failing(self, test: str) -> None:
        """The answer "keep" to "behaviour changed": the test stays as it is, and fails until the code is mended."""
        if self._test(test).status != "changed":
            raise JstcError("That test is not waiting for a decision: it passed when it last ran.")
        self._say(ev.Decided(test, "insisted"))

    def rename_test(self, test: str, title: str) -> None:
        renamed = replace(self._test(test).test, title=" ".join(_filled(title, "title").split()))
        self._say(ev.Renamed(test, renamed.title, self._ready().suite.show_test(renamed)))

    def note(self, subject: str, text: str) -> None:
        """On a function or a test, by id."""
        if subject not in self.state.tests:
            self._outline(subject)
        author = ""
        with suppress(OSError, KeyError):
            author = getpass.getuser()
        self._say(ev.Noted(subject, _filled(text, "note"), author))

    def notice_edits(self) -> list[str]:
        """Poll this. It returns the source files newly edited, and the next step then indexes them again."""
        if not self.indexed or "sources" in self.state.chores or not self._turn.acquire(blocking=False):
            return []
        try:
            files = self._ready().language.analyser.changed(self._ready().index)
            if files:
                self._say(ev.SourcesChanged(tuple(files)))
            return files
        finally:
            self._turn.release()

    def _aim(self, scenario: Scenario) -> None:
        if scenario.kind == "user":
            self._need_model()
        with self.lock:
            self._say(ev.ScenarioAdded(scenario))
            strategies = [policy.best_form(self.state)] if self.model else []
            if scenario.kind != "user":
                strategies.append("search" if self.state.searches else "simple")
            for strategy in strategies:
                self._say(ev.Requested(policy.generate(self.state, scenario.function, strategy, scenario.id)))

    def _say(self, event: ev.Event) -> None:
        self._outside()
        self.record(event)

    def _ready(self) -> Workshop:
        self._outside()
        if not (self._workshop and self._workshop.ready):
            raise JstcError("The project is not indexed yet. Take a step first.")
        return self._workshop

    def _need_model(self) -> None:
        self._outside()
        if not self.model:
            raise JstcError("That needs a model, and none is in use. Choose one, or run `jstc setup`.")

    def _outline(self, function: str) -> ev.Outline:
        if function not in self.state.functions:
            raise JstcError(f"There is no function {function!r}.")
        return self.state.functions[function]

    def _function(self, function: str) -> Function:
        return self._ready().index.by_id[self._outline(function).id]

    def _public(self, function: str) -> str:
        outline = self._outline(function)
        if outline.public:
            return function
        routes = self._ready().graph.routes(function)
        if not routes:
            raise JstcError(f"{outline.name} is not exported, and no exported function is known to call it.")
        return routes[0][0]

    def _test(self, test: str) -> TestEntry:
        if test not in self.state.tests:
            raise JstcError(f"There is no test {test!r}.")
        return self.state.tests[test]

    def _suspect(self, suspect: str) -> SuspectEntry:
        if suspect not in self.state.suspects:
            raise JstcError(f"There is no suspect {suspect!r}.")
        return self.state.suspects[suspect]

    def _candidate(self, attempt: int, number: int) -> tuple[ev.Step, ev.Candidate]:
        found = self.state.steps[attempt - 1].attempt if 1 <= attempt <= len(self.state.steps) else None
        if found is None or not 0 <= number < len(found.candidates):
            raise JstcError(f"Step {attempt} has no candidate {number}.")
        return found.step, found.candidates[number]


def _filled(text: str, what: str) -> str:
    if not text.strip():
        raise JstcError(f"The {what} is empty.")
    return text.strip()
