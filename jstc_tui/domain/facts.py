"""What a model is told, and why."""

from __future__ import annotations

import hashlib
from typing import Literal

from jstc_tui.domain.case import Case
from jstc_tui.domain.records import record

Agent = Literal["library", "structural", "semantic", "examples", "user"]
SET_UP, WORKING_CALL = "set-up", "working call"  # the kinds that have a case. No prompt holds the first


@record
class Evidence:
    """A place in the project, or the run that showed it."""

    file: str = ""
    line: int = 0
    note: str = ""


@record
class Fact:
    agent: Agent
    kind: str  # signature, type, constraint, twin, caller, receiver, summary, example, style, hint, ...
    text: str
    evidence: Evidence = Evidence()
    confidence: float = 1.0
    tokens: int = 0
    score: float | None = None  # retrieval similarity, where retrieval found it
    param: str = ""  # for a type: the parameter, and what it takes
    types: tuple[str, ...] = ()
    by_model: bool = False
    refuted: bool = False  # execution contradicts it, so no prompt holds it
    case: Case | None = None  # a call that has worked, of which the model's calls get this agent's part

    @property
    def id(self) -> str:
        """A working call keeps its id as better ones take its place, so that one which is switched off stays off."""
        return hashlib.sha256(f"{self.agent}\0{self.kind if self.case else self.text}".encode()).hexdigest()[:8]


@record
class Scenario:
    """What a test should check. One with a `case` needs no model."""

    id: str
    function: str
    kind: Literal["typical", "example", "branch", "error", "default", "twin", "round trip", "pipeline", "state", "user"]
    text: str
    line: int = 0  # the line that it should reach, in `file`
    file: str = ""
    goal: int | None = None
    related: str = ""  # the id of the other function in a twin, round trip, pipeline or state scenario
    case: Case | None = None


@record
class PastError:
    """A failed candidate and, once known, the code that mended it."""

    kind: str
    error: str
    code: str
    fix: str = ""
