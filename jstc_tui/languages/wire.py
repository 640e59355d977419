"""The wire format that every harness speaks: one JSON request a line, and one reply a line for each case or mutant.

This is its schema, and every reply is read through it. Cases (domain/case.py) and snapshots (domain/snapshot.py)
travel as tagged records.
"""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from msgspec import Struct

from jstc_tui.domain.case import TOLERANCE, Case
from jstc_tui.domain.outcome import Comparison, Hint, Status

# Every request carries these as "bounds". The first is for `close` checks, and the others keep a snapshot small.
BOUNDS = {
    "tolerance": TOLERANCE,
    "values": 200,  # for each variable, the outermost first
    "parts": 36,  # of each value, and files
    "levels": 12,  # of any values, one inside another. It also ends a cycle
    "depth": 2,  # of objects that no literal equals, one inside another
    "text": 5000,
}


class Probe(TypedDict):
    op: Literal["probe"]
    cases: Sequence[Case]
    describe: bool


class Observe(TypedDict):
    op: Literal["observe"]
    case: Case
    variation: int
    fresh: bool


class Glance(TypedDict):
    op: Literal["glance"]
    cases: Sequence[Case]


class Kills(TypedDict):
    op: Literal["kills"]
    case: Case
    mutants: Sequence[int]


Members = tuple[tuple[tuple[str, ...], int | None], ...]  # each function's path, and the goal of entering it


class Ending(Struct, forbid_unknown_fields=True, rename="camel"):
    """A `Result`. The fields from `traits` on come only with `describe`, and from `observe`."""

    how: Literal["returned", "threw", "resolved", "rejected", "pending"]
    type: str
    text: str
    resolved_type: str = ""
    garbled: bool = False
    status: int = 0
    traits: tuple[str, ...] = ()
    members: Members = ()
    resolved_members: Members = ()
    callee: int | None = None  # the goal of entering it
    spy: tuple[str, int] | None = None
    busy: bool = False


class Reply(Struct, forbid_unknown_fields=True):
    """An `Outcome`. For a mutant, only the fields up to `contacts` matter."""

    status: Status
    cost: int
    error: str = ""
    broken: tuple[int, ...] = ()
    spoiled: bool = False  # the worker must be replaced
    contacts: tuple[tuple[Any, ...], ...] = ()  # each the fields of a `Contact`
    unloadable: bool = False  # a module of the case does not load
    results: tuple[Ending, ...] = ()
    hits: frozenset[int] = frozenset()
    infected: frozenset[int] = frozenset()
    uses: tuple[str, ...] = ()
    hints: tuple[Hint, ...] = ()
    received: tuple[tuple[tuple[int, ...], int, Members], ...] = ()  # a callback's place, and what an argument offers
    seams: tuple[dict[str, Any], ...] = ()  # tagged records
    end: int | tuple[str, int] | None = None  # a goal, or a file and a line
    comparisons: tuple[Comparison, ...] = ()
    output: str = ""
    stateful: bool = False
    snapshot: dict[str, Any] | None = None  # from `glance`, and from `observe` with no variation or no checks
