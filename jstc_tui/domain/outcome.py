"""What execution can reach, and what it showed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import Literal, NamedTuple

from jstc_tui.domain.case import Export, Func, Place, Ref, Scalar
from jstc_tui.domain.records import record
from jstc_tui.domain.safety import Contact
from jstc_tui.domain.snapshot import Snapshot


class Goal(NamedTuple):
    """Something a test can reach or, for a mutant, kill.

    A branch's `construct` is if, ternary, switch, logical or default; `text` is its condition, and `arm` is
    "true", "false", the case, or the operand. A statement's is "catch" or "throw" where that applies.
    A mutant replaces `text` with `arm`.
    """

    id: int
    kind: Literal["statement", "branch", "function", "mutant"]
    file: str
    line: int
    construct: str = ""
    text: str = ""
    arm: str = ""


@dataclass(frozen=True)
class Coverage:
    """Pairs of (reached, total). Mutants count once killed."""

    statements: tuple[int, int]
    branches: tuple[int, int]
    mutants: tuple[int, int]


def percent(share: tuple[int, int]) -> float:
    return round(100 * share[0] / share[1], 1) if share[1] else 100.0


class Goals:
    """Every goal of a project. An id is a position here, and holds until a source file changes."""

    def __init__(self, goals: Iterable[Goal] = ()) -> None:
        self.all = tuple(goals)
        self.mutants = frozenset(goal.id for goal in self.all if goal.kind == "mutant")
        self._by_file: dict[str, list[Goal]] = defaultdict(list)
        for goal in self.all:
            self._by_file[goal.file].append(goal)

    def __getitem__(self, id: int) -> Goal:
        return self.all[id]

    def within(self, file: str, first: int = 0, last: int = 1 << 30) -> list[Goal]:
        return [goal for goal in self._by_file.get(file, ()) if first <= goal.line <= last]


def coverage(goals: Iterable[Goal], reached: Set[int]) -> Coverage:
    counts = {kind: [0, 0] for kind in ("statement", "branch", "function", "mutant")}
    for goal in goals:
        counts[goal.kind][0] += goal.id in reached
        counts[goal.kind][1] += 1
    statements, branches, _, mutants = ((done, total) for done, total in counts.values())
    return Coverage(statements, branches, mutants)


@record
class Member:
    """A function that can be called on a value: the value itself if `path` is empty."""

    path: tuple[str, ...]
    file: str = ""
    line: int = 0


@record
class Result:
    """How one statement ended. `type` is one of code.TYPES or a class name."""

    how: Literal["returned", "threw", "resolved", "rejected", "pending"]
    type: str = ""
    text: str = ""  # the value or the error, short, for people; only `observe` fills it in for values
    # lazy: it does its work only when a test drives it, as a generator does
    traits: tuple[str, ...] = ()  # emitter, readable, writable; late: a promise that settled after its statement
    members: tuple[Member, ...] = ()  # of the value, or of the promise
    resolved_type: str = ""
    resolved_members: tuple[Member, ...] = ()
    callee: Member | None = None  # where the called function is defined
    spy: tuple[str, int] | None = None  # the named spy that was called last after the call returned, and its count
    garbled: bool = False  # the value is, or spells out, what a wrong input decays to, such as NaN
    busy: bool = False  # work went on after the promise settled or that spy was called
    status: int = 0  # of a driver's "reply" or "exit"

    @property
    def is_refusal(self) -> bool:
        """Whether it is a reply or an exit that reports an error."""
        return self.status >= (400 if self.type == "reply" else 1)


@record
class Hint:
    """Something that the code wanted from an input.

    missing: it read member `key`, absent from the Record at `place`; `type` or `constants` say what it expected.
        An empty `key` means the value at `place` itself or, for a Func, its result. Of a list, the key is ELEMENT.
    needed: the same, and that is what caused the accident. With no `place`, `key` names a parameter.
    compared: it compared `constants[0]` with `constants[1]`.   matched: it tested `constants[0]` against pattern `key`.
    received: the function at `place` got, as argument `key`, a function or an object with `members`.
    repeated: the double whose last reply is at `place` was called again after giving it.
    caught: where the reply at `place` was given, the code handles errors of class `type`.
    unset: it read a public field that has no value, of the object that statement `place` made. Member `key` sets it.
    absent: it found nothing at `key`, a path from the test's temporary folder.
    """

    kind: Literal["missing", "needed", "compared", "matched", "received", "repeated", "caught", "unset", "absent"]
    place: Place = ()
    key: str = ""
    type: str = ""
    constants: tuple[Scalar, ...] = ()
    members: tuple[Member, ...] = ()


@record
class Seam:
    """A call that a test could replace: one under way as a run tried to leave the process, or that checks a secret.

    injected: on an object of class `owner` that the case passed at `place`.   project: of its own, or of its models.
    library: the one that the project made into a dependency or the platform.
    """

    level: Literal["injected", "project", "library"]
    owner: Export | Ref
    member: str
    replies: tuple[Func, ...] = ()  # the usual success, then empty and failing ones, as far as the harness knows them
    place: Place = ()
    kind: str = "replace"  # of the fixture that replaces it
    defined_in: str = ""  # the project's file that has the function, where `owner` only imports it


class Comparison(NamedTuple):
    """One that had gone only one way so far, with its operands as text. `goal` is its mutant, or one on its line."""

    goal: int
    held: bool
    left: str
    right: str


Status = Literal[
    "ok",  # ran to its end, or its last call threw or rejected on purpose
    "failed",  # a check, or an assertion in opaque source, does not hold
    "accident",  # an error that nobody wrote, such as the engine's own complaint about a wrong type
    "crashed",  # an uncaught late error, an unhandled rejection, or the worker died
    "timeout",
    "unsafe",  # it tried something that a saved test must never do, or depends on this machine
]

Cause = Literal["import", "network", "resources", "file system", "syntax", "unknown name", "unknown member", ""]


@record
class Outcome:
    status: Status
    error: str = ""  # "TypeError: x is not a function", or what was unsafe
    results: tuple[Result, ...] = ()  # one for each statement that ran
    cause: Cause = ""  # of that error or of a thrown one, where its wording shows one
    covered: frozenset[int] = frozenset()
    infected: frozenset[int] = frozenset()  # mutants that would have changed a value on the way
    # clock, random, exit, input, output, globals, arguments: each has a control fixture. "clock NAME" says which one.
    # "platform NAME SOURCE": it chose by the platform, which SOURCE said is NAME.
    # chance: as random, where only a variation can move it.
    # "global NAME": it made that global variable.
    # date: it asked for the day, and not only for the time that has passed.
    uses: tuple[str, ...] = ()
    contacts: tuple[Contact, ...] = ()
    hints: tuple[Hint, ...] = ()
    seams: tuple[Seam, ...] = ()  # outermost first
    cost: int = 0  # rough microseconds, worked out from what ran: unlike time, it repeats
    ended_at: tuple[str, int] = ("", 0)  # the project's line that its error came from, or else the last that it ran
    comparisons: tuple[Comparison, ...] = ()
    # Only from `observe`:
    snapshot: Snapshot = Snapshot()  # empty in a variation of a case with checks
    broken: tuple[int, ...] = ()  # positions of the case's checks that do not hold
    output: str = ""
    stateful: bool = False  # it left its modules changed, where the harness can tell
    variations: int = 2  # how many of them a check must pass to be trusted

    @property
    def raised(self) -> bool:
        """Whether any statement threw or rejected."""
        return any(result.how in ("threw", "rejected") for result in self.results)

    @property
    def any_error(self) -> str:
        """The error that ended the run, whether or not it was thrown on purpose."""
        thrown = (result.text or result.type for result in self.results if result.how in ("threw", "rejected"))
        return self.error or next(thrown, "")
