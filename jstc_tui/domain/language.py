"""What a language adapter provides. Each is built for one project."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, TypeVar, cast

from jstc_tui.domain.abilities import Abilities, Syntax
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Example, Function, Index, Library
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.outcome import Goals, Outcome
from jstc_tui.domain.sketch import Sketch
from jstc_tui.domain.suite import Suite
from jstc_tui.domain.tests import Snippet

T = TypeVar("T")
Form = Literal["call", "test"]


def never() -> bool:
    return False


def for_file(tool: T, file: str) -> T:
    """A reader or a runner as the language of `file` has it. Only those of a project in several have `of`."""
    return cast(T, tool.of(file)) if hasattr(tool, "of") else tool


def syntax_of(case: Case, runner: Runner) -> Syntax:
    return for_file(runner, case.file).abilities.syntax


def observed_alone(case: Case, runner: Runner) -> Outcome:
    """Untouched by earlier runs. The modules are loaded again only where that takes it."""
    return runner.observe(case, fresh=not for_file(runner, case.file).abilities.forks)


class Analyser(Protocol):
    def sketch(self) -> Sketch:
        """Cheap enough for a project of any size."""

    def index(self, stop: Stop = never, within: Set[str] | None = None) -> Index:
        """Parse, then confirm exports in the sandbox. Only what changed since any earlier call is redone.

        It may leave out the sources and tests that are not `within`.
        """

    def changed(self, index: Index) -> list[str]:
        """Source files edited, added or removed since `index`. Cheap enough to poll."""

    def library(self, name: str, importer: str) -> Library:
        """The signatures of a dependency, as the file `importer` resolves it. Cached by package and version."""

    def tests_in(self, path: Path) -> list[Example]:
        """The single tests in a file of tests, such as a user's template."""


@dataclass(frozen=True)
class Opening:
    """The start of a reply, which the model continues."""

    text: str
    open_brackets: int
    stop: tuple[str, ...] = ()
    literals: tuple[tuple[str, str], ...] = ()  # (type, how a first argument of that type starts), for an open call


class UserCode(Protocol):
    """What the user writes. `function` is the one in view, and the names of its file need no import."""

    comment: str  # what starts one

    def guide(self, function: Function) -> list[str]:
        """A few short lines on how to write a set-up."""

    def set_up(self, text: str, function: Function) -> Snippet:
        """Every line as a statement that search can go on from, or else the line that has no such form."""

    def replacement(self, name: str, reply: str, function: Function) -> str:
        """A set-up in which the function of that name gives this reply, or throws it. Raises JstcError."""

    def test_file(self, text: str, function: Function, path: Path) -> str:
        """Tests, or the lines of one, with what they lack to stand at `path`, which starts in the project."""


class Reader(Protocol):
    """Turns code into cases, repairing by rule what it can. It refuses with `problems` and never raises."""

    language: str  # for prompts: "JavaScript"
    fence: str  # for Markdown: "js"

    @property
    def user_code(self) -> UserCode: ...

    def opening(self, function: Function, form: Form, title: str = "", receiver: Case | None = None) -> Opening:
        """Imports, a receiver if it is a method, and then the open call or the open test."""

    def read(self, text: str, function: Function | None) -> list[Snippet]:
        """An opening plus its reply, or code that the user typed. Its assertions become `predicted` checks."""

    def read_example(self, example: Example, function: Function | None) -> list[Snippet]:
        """Documentation. Stated results (`// => 3`) become `documented` checks."""

    def hint(self, param: str, types: Sequence[str], note: str = "") -> str:
        """A parameter's type in the language's documentation syntax."""


class Runner(Protocol):
    """Runs cases in a warm worker in the sandbox. A worker that dies or hangs costs one Outcome."""

    @property
    def goals(self) -> Goals: ...

    @property
    def cost(self) -> int:
        """The sum of every run's `Outcome.cost` so far."""

    @property
    def abilities(self) -> Abilities: ...

    def prepare(self, index: Index, stop: Stop = never) -> None:
        """Instrument the sources. Call it first, and again when they change."""

    def probe(self, cases: Sequence[Case], stop: Stop = never, describe: bool = False) -> list[Outcome]:
        """Fast runs for search: coverage, types and hints, but no snapshot.

        With `describe`, modules are loaded afresh and results list their members.
        """

    def observe(self, case: Case, variation: int = 0, fresh: bool = True, stays: bool = False) -> Outcome:
        """One careful run. A `variation` moves the clock, the time zone and the random source, and changes machines.

        One that `stays` need not change machines, which takes another worker.
        """

    def glance(self, cases: Sequence[Case]) -> list[Outcome]:
        """As `observe`, but as fast as can be: a run may see what an earlier one did to the modules."""

    def kills(self, case: Case, mutants: Sequence[int]) -> dict[int, frozenset[int]]:
        """For each mutant that the case kills, the positions of the checks that fail: none if it fails anyway."""

    def close(self) -> None: ...


class Language(Protocol):
    @property
    def analyser(self) -> Analyser: ...

    @property
    def runner(self) -> Runner: ...

    def reader(self, index: Index) -> Reader: ...

    def suites(self, index: Index) -> Sequence[tuple[Suite, int]]:
        """One for each language, with the id that its first goal has among `runner.goals`."""

    def close(self) -> None: ...
