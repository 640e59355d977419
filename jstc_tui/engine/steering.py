"""What the user can tell a session. These calls return at once, also while a step runs on another thread."""

from __future__ import annotations

import getpass
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.tests import Suspect
from jstc_tui.engine import policy
from jstc_tui.engine.facts import Context
from jstc_tui.engine.part import SessionPart
from jstc_tui.session import lookup

SWITCHES = ("library", "structural", "semantic", "examples", "search")


class Steering(SessionPart):
    """Functions are given by id, and bad input raises JstcError."""

    def context(self, function: str) -> Context:
        """It follows every edit at once, and runs nothing."""
        from jstc_tui.engine.prompting import preview

        tools = self._machine.tools if self._machine.indexed else None
        return preview(self._log, tools, lookup.outline(self._state, function).id)

    def call_opening(self, function: str) -> str:
        """The start of a call to it on one line, for the user to finish; empty if it is not exported."""
        found = self._function(function)
        if not found.public:
            return ""
        opening = self._machine.tools.reader.opening(found, "call", receiver=self._state.work[function].receiver)
        lines = opening.text.split("\n")
        return " ".join(lines[1:] or lines)  # the first line imports it, which typed code need not

    def models(self) -> list[str]:
        return self._machine.ports().installed_models()

    def focus(self, function: str | None) -> None:
        """Work only on this function, or on the public one that reaches it. None: on the whole project."""
        self._record(ev.Focused(self._public(function) if function else ""))

    def set_breakpoint(self, breakpoint: ev.Breakpoint, on: bool = True) -> None:
        if breakpoint.on == "stage":
            lookup.stage(breakpoint.value)
        if breakpoint.on == "function" and on:
            lookup.outline(self._state, breakpoint.value)
        self._record(ev.BreakpointSet(breakpoint, on))

    def set_fact(self, function: str, fact: str, mode: Literal["auto", "off", "pinned"]) -> None:
        """Switch the fact with this id off, pin it, or leave it to the budget again."""
        if all(use.fact.id != fact for use in self.context(function).facts):
            raise JstcError(f"{lookup.outline(self._state, function).name} has no fact {fact!r}.")
        self._record(ev.FactSet(function, fact, mode))

    def switch_agent(self, agent: str, on: bool) -> None:
        if agent not in SWITCHES:
            raise JstcError(f"There is no agent {agent!r}. Choose from {', '.join(SWITCHES)}.")
        self._record(ev.AgentSwitched(agent, on))

    def add_fact(self, function: str, text: str) -> None:
        """A fact or a hint in plain words. Every prompt about the function holds it."""
        fact = self._machine.tools.agents.user_fact(_filled(text, "hint"))
        self._record(ev.FactAdded(self._public(function), fact))

    def correct_type(self, function: str, param: str, types: str) -> None:
        """`types` is such as "string | number". It steers search as well as the model."""
        fact = self._machine.tools.agents.user_type(self._function(function), param, types)
        self._record(ev.FactAdded(function, fact))

    def edit_prompt(self, function: str, text: str | None) -> None:
        """Use this text, in the form of `Context.prompt`, for the function's requests. None goes back."""
        from jstc_tui.domain.model import Request
        from jstc_tui.generation.prompts import edited

        if text is not None:
            edited(Request("", ""), text)  # refuses it now rather than in mid-run
        self._record(ev.PromptEdited(lookup.outline(self._state, function).id, text))

    def add_scenario(self, function: str, text: str) -> None:
        """A scenario in plain words. The next steps ask the model for it."""
        from jstc_tui.generation.scenarios import user_scenario

        self._aim(user_scenario(self._function(self._public(function)), _filled(text, "scenario")))

    def aim_at(self, file: str, line: int) -> str:
        """Have the next steps try to reach this line. Returns the id of the public function that they call."""
        with self._log.lock:
            scenario = self._machine.tools.gaps.at(file, line, self._state.reach.done)
        self._aim(scenario)
        return scenario.function

    def ask(self, function: str, strategy: ev.Strategy) -> None:
        """Have the next steps make one attempt of this kind."""
        if strategy in ev.MODEL_STRATEGIES:
            self._need_model()
        with self._log.lock:
            function = self._public(function)
            aim = policy.model_request(self._state, function).subject if strategy in ev.MODEL_STRATEGIES else ""
            self._record(ev.Requested(policy.generate(self._state, function, strategy, aim)))

    def repair(self, attempt: int, candidate: int) -> None:
        """Have the next steps ask the model to mend a candidate. An attempt's number is that of its first step."""
        self._need_model()
        step = lookup.candidate(self._state, attempt, candidate)[0]
        mends = (attempt, candidate)
        self._record(ev.Requested(ev.Step("generate", step.function, "", "model test", step.subject, mends=mends)))

    def reject_test(self, test: str) -> None:
        self._record(ev.Decided(lookup.test(self._state, test).test.id, "rejected"))

    def mark_bug(self, test: str) -> None:
        """What a passing test expects is wrong. It is rejected, and its calls become a suspect."""
        found = lookup.test(self._state, test).test
        reason, calls = f"you marked this as wrong: {found.title}", Case(found.case.statements)
        suspect = Suspect(
            f"user-{test}", found.function, "expectation", reason, calls, strength=1.0, verdict="bug", test=test
        )
        self._record(ev.Reported(suspect, self._machine.tools.suite.show(found.case)))

    def keep_failing(self, test: str) -> None:
        """The answer "keep" to "behaviour changed": the test stays as it is, and fails until the code is mended."""
        if lookup.test(self._state, test).status != "changed":
            raise JstcError("That test is not waiting for a decision: it passed when it last ran.")
        self._record(ev.Decided(test, "insisted"))

    def rename_test(self, test: str, title: str) -> None:
        renamed = replace(lookup.test(self._state, test).test, title=" ".join(_filled(title, "title").split()))
        self._record(ev.Renamed(test, renamed.title, self._machine.tools.suite.show_test(renamed)))

    def note(self, subject: str, text: str) -> None:
        """On a function or a test, by id."""
        if subject not in self._state.tests:
            lookup.outline(self._state, subject)
        author = ""
        with suppress(OSError, KeyError):
            author = getpass.getuser()
        self._record(ev.Noted(subject, _filled(text, "note"), author))

    def _aim(self, scenario: Scenario) -> None:
        if scenario.kind == "user":
            self._need_model()
        with self._log.lock:
            self._record(ev.ScenarioAdded(scenario))
            strategies = [policy.best_form(self._state)] if self._machine.model else []
            if scenario.kind != "user":
                strategies.append("search" if self._state.searches else "simple")
            for strategy in strategies:
                self._record(ev.Requested(policy.generate(self._state, scenario.function, strategy, scenario.id)))

    def _need_model(self) -> None:
        self._machine.ports()
        if not self._machine.model:
            raise JstcError("That needs a model, and none is in use. Choose one, or run `jstc setup`.")

    def _public(self, function: str) -> str:
        outline = lookup.outline(self._state, function)
        if outline.public:
            return function
        routes = self._machine.tools.graph.routes(function)
        if not routes:
            raise JstcError(f"{outline.name} is not exported, and no exported function is known to call it.")
        return routes[0][0]


def _filled(text: str, what: str) -> str:
    if not text.strip():
        raise JstcError(f"The {what} is empty.")
    return text.strip()
