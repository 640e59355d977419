"""The parts of a session's state. Only the fold changes them."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

from jstc_tui.domain.case import Case
from jstc_tui.domain.events import Candidate, Event, Step, StepEnded, Strategy, TestStatus
from jstc_tui.domain.facts import Fact, Scenario
from jstc_tui.domain.obstacles import Obstacle
from jstc_tui.domain.tests import Suspect, Test


@dataclass
class Attempt:
    """One generate step, and the steps that follow its candidates up."""

    number: int  # of the generate step
    step: Step
    requested: bool = False  # the user asked for it
    prompts: list[str] = field(default_factory=list)  # the request, then each repair
    replies: list[tuple[str, ...]] = field(default_factory=list)  # the samples for each prompt
    candidates: list[Candidate] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    reached: set[int] = field(default_factory=set)  # goals that no earlier test covered
    killed: set[int] = field(default_factory=set)
    executions: int = 0
    errors: list[str] = field(default_factory=list)
    retries: int = 0
    effort: int = 0
    sent_at: int = 0  # the session's effort when its request was sent
    is_due: bool = False  # its reply is to be taken up next

    def having(self, *statuses: str) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.status in statuses]


@dataclass
class StepRecord:
    number: int  # from 1
    step: Step
    attempt: Attempt | None = None
    events: list[Event] = field(default_factory=list)  # its outputs
    end: StepEnded | None = None

    @property
    def started(self) -> Attempt | None:
        """The attempt that this is the first step of."""
        return self.attempt if self.attempt and self.attempt.number == self.number else None


@dataclass
class Yield:
    """What a strategy has brought, for one function or for all."""

    attempts: int = 0
    effort: int = 0
    gain: float = 0.0
    recent_effort: float = 0.0
    recent_gain: float = 0.0
    misses: int = 0  # attempts since the last gain

    def add(self, gain: float, effort: int, memory: float) -> None:
        self.attempts += 1
        self.effort += effort
        self.gain += gain
        self.recent_effort = memory * self.recent_effort + effort
        self.recent_gain = memory * self.recent_gain + gain
        self.misses = 0 if gain else self.misses + 1


@dataclass
class Work:
    """What is known and what has been tried, for one function."""

    facts: tuple[Fact, ...] | None = None  # from the agents; None until gathered
    deep: bool = False  # they are all there, not only the types
    inquired: bool = False
    receiver: Case | None = None
    scenarios: dict[str, Scenario] = field(default_factory=dict)
    planned: bool = False
    aimed: bool = False  # planned since its last attempt, so that the gaps are current
    tried: Counter[str] = field(default_factory=Counter)  # requests to the model, by scenario
    missing: int = 0
    survivors: int = 0
    obstacles: tuple[Obstacle, ...] = ()
    calls: int = 0  # that search had made when it reported those
    yields: defaultdict[Strategy, Yield] = field(default_factory=lambda: defaultdict(Yield))
    attempts: list[Attempt] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    # From the user:
    added: dict[str, Fact] = field(default_factory=dict)
    modes: dict[str, Literal["auto", "off", "pinned"]] = field(default_factory=dict)  # by fact id
    prompt: str | None = None

    @property
    def last_request(self) -> Attempt | None:
        """The latest attempt that asked the model for code."""
        asked = (attempt for attempt in reversed(self.attempts) if attempt.step.strategy != "model values")
        return next((attempt for attempt in asked if attempt.prompts), None)


@dataclass
class TestEntry:
    __test__ = False  # pytest would collect it

    test: Test
    code: str
    status: TestStatus = "kept"
    reason: str = ""
    branches: int = 0  # what it added when it was kept
    statements: int = 0
    kills: int = 0

    @property
    def passing(self) -> bool:
        return self.status in ("kept", "accepted")

    @property
    def wanted(self) -> bool:
        """Whether it belongs in the saved files."""
        return self.status in ("kept", "accepted", "changed", "insisted")


@dataclass
class SuspectEntry:
    suspect: Suspect
    code: str
    alarming: bool

    @property
    def raised(self) -> bool:
        """Whether the user should hear of it."""
        return self.suspect.verdict == "bug" or (self.alarming and self.suspect.verdict == "open")


@dataclass
class Usage:
    requests: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
