"""Candidates on their way to being kept, kept tests, and suspected bugs."""

from __future__ import annotations

from typing import Literal

from jstc_tui.domain.case import Case
from jstc_tui.domain.facts import Evidence
from jstc_tui.domain.records import record

Origin = Literal["documented", "model call", "model test", "search", "relation", "user"]
SuspectKind = Literal[
    "example", "twins", "round trip", "type", "crash", "hang", "double callback", "expectation",
    # The rules that need no stated result:
    "copy", "argument", "global", "repeat", "hash", "order", "normal form", "letter case",
    "edge case", "error", "accident",
]  # fmt: skip


@record
class Feedback:
    """One finding of the validator, or one repair that a rule made."""

    code: str  # unknown name, unknown member, no assertion, tautology, syntax, target not called, ...
    message: str


@record
class Snippet:
    """One test, read from a reply, an example or the user's typing."""

    text: str
    case: Case | None  # None: nothing usable, and `problems` says why
    title: str = ""
    repairs: tuple[Feedback, ...] = ()
    problems: tuple[Feedback, ...] = ()
    seeds: tuple[Case, ...] = ()  # further calls found in parts that stayed opaque or were dropped


@record
class Test:
    __test__ = False  # pytest would collect it

    id: str  # a digest of the statements
    function: str  # an id; in a stored session, also a file's path for a test of its exports
    title: str
    case: Case
    origin: Origin
    covers: frozenset[int] = frozenset()  # goal ids, those passed while its modules load included
    kills: frozenset[int] = frozenset()
    calls: tuple[str, ...] = ()  # ids of the public functions that it calls itself
    scenario: str = ""
    stateful: bool = False  # it needs freshly loaded modules, or leaves them changed
    aspects: frozenset[str] = frozenset()  # of its function: see oracle/worth.py
    flaws: int = 0  # odd inputs and dull results, which count against it where another test does its job


@record
class Suspect:
    id: str
    function: str  # an id
    kind: SuspectKind
    reason: str
    case: Case  # a minimal reproduction; its checks say what should hold
    evidence: Evidence = Evidence()
    strength: float = 0.5  # for ranking
    hard: bool = False  # the project contradicts itself, so no vote can hide it
    related: str = ""  # the id of the twin or the inverse
    votes: tuple[tuple[str, bool], ...] = ()  # (judge, "it is a bug")
    verdict: Literal["open", "bug", "intended"] = "open"
    test: str = ""  # the id of the test that expects the wrong behaviour, where the user has marked one
    call: Case = Case(())  # the valid call that a rule was tried on
    pinned_by: tuple[str, ...] = ()  # the ids of the tests that expect it, and that could not be dropped at once


@record
class Failing:
    """A generated test that fails in its file. It is left as it is."""

    file: str
    name: str
    reason: str
    functions: tuple[str, ...] = ()  # ids of those that it names
    id: str = ""  # empty once it has been edited


@record
class Followed:
    """The tests of a module that is no longer where they look for it."""

    module: str
    source: str  # the file that they move to; empty if they are removed
    tests: int


@record
class OnDisk:
    """What the generated files hold, whichever session wrote them."""

    passed: int = 0
    failing: tuple[Failing, ...] = ()
    skipped: tuple[str, ...] = ()  # ids of the functions that have a test which someone has switched off
    unedited: tuple[str, ...] = ()  # ids of tests that stand as they were written
    recorded: tuple[str, ...] = ()  # those, and the edited and deleted ones
    declined: tuple[str, ...] = ()  # the route of each deleted test, with each source that it may have tested
    followed: tuple[Followed, ...] = ()

    @property
    def failing_functions(self) -> set[str]:
        return {function for test in self.failing for function in test.functions}
