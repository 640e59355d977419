"""What a language adapter provides for the tests on disk. It parses, prints and runs them; `suite/` decides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Protocol

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Index, SourceFile
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.tests import Suspect, Test

Files = Mapping[Path, str]  # texts with Unix line ends
Key = tuple[Path, str]  # a file, and the name of a test in it


@dataclass(frozen=True)
class Block:
    """One test as it stands in a file. Each row of a table is one, with the fingerprint that it would have alone."""

    name: str  # no other in the file has it
    fingerprint: str  # of its syntax and its comments, without its name. Formatting does not change it
    words: frozenset[str]  # the identifiers in it and in its set-up, and what those are aliases of


@dataclass(frozen=True)
class Use:
    """One of the project's modules, as a file of tests imports it."""

    module: str  # in the language's own terms
    names: frozenset[str]  # by which tests reach it
    source: str  # its file; empty if that is gone


class Editor(Protocol):
    """Reads and changes files of tests. All that it does not change keeps its layout and its comments."""

    def blocks(self, path: Path, text: str) -> list[Block] | None:
        """None if the text cannot be parsed. The methods below get only texts that can."""

    def uses(self, path: Path, text: str) -> list[Use]: ...

    def without(self, path: Path, text: str, names: Set[str]) -> str:
        """Nor the imports that only those tests needed. Empty if nothing that anyone wrote is left."""

    def merged(self, path: Path, text: str, addition: str) -> str | None:
        """With the tests of a draft, unless the two cannot share a file."""

    def moved(
        self, path: Path, text: str, module: str, source: SourceFile, is_free: Callable[[Path], bool]
    ) -> tuple[Path, str]:
        """With `source` in the place of `module`. A file that was named after the module gets a new path."""


@dataclass(frozen=True)
class Draft:
    """New tests as a file of their own."""

    text: str
    names: dict[str, str]  # of their blocks, by test id


@dataclass(frozen=True)
class Conditions:
    """Those of one run under the real runner."""

    env: Mapping[str, str] = field(default_factory=dict)
    measured: bool = False  # coverage is counted, and no guard objects
    elsewhere: bool = False  # in another order, time zone, locale, date and folder
    shows_ignored: bool = False  # files that Git ignores are there, so the run's messages may hold secrets


@dataclass
class Trial:
    """What that run showed. A test that is nowhere in it was skipped, or never reached."""

    passed: dict[Key, float] = field(default_factory=dict)  # with its seconds, where they matter
    failed: dict[Key, str] = field(default_factory=dict)
    misbehaved: dict[Key, str] = field(default_factory=dict)  # failures that fresh modules would not cure
    unloaded: dict[Path, str] = field(default_factory=dict)
    covered: set[int] = field(default_factory=set)
    problem: str = ""  # why the runner did not end well, if it did not
    runs: Counter[Key] = field(
        default_factory=Counter
    )  # that passed: a table whose rows cannot be told apart has several

    def note_pass(self, key: Key, seconds: float = 0.0) -> None:
        self.passed[key] = seconds
        self.runs[key] += 1


@dataclass(frozen=True)
class Baseline:
    """What the tests that people wrote show."""

    passed: int = 0
    failed: int = 0
    covered: frozenset[int] = frozenset()
    problem: str = ""


class Suite(Protocol):
    """One language's tests, for the project's runner. An adapter inherits from it what its language does not need."""

    index: Index  # of this language alone
    suffixes: tuple[str, ...]
    runner_name: str
    editor: Editor
    folders: tuple[Path, ...]  # the project's, and the one in which its code runs
    timeout_seconds: float = inf  # what the runner allows one test by default
    can_isolate: bool = False  # a draft can load the project's modules afresh for each test
    fixes_code: bool = False  # `polished` applies a linter's fixes, so tests are confirmed as it leaves them

    def show(self, case: Case) -> str:
        """Statements and checks as code, without imports or a title. `Reader.read` accepts it back."""

    def show_test(self, test: Test) -> str: ...

    def show_suspect(self, suspect: Suspect, skipped_test: bool = False) -> str:
        """A whole file that reproduces it: a script, or a skipped test."""

    def test_files(self) -> list[Path]:
        """Those that jstc may have generated: in the folder for tests, and elsewhere in the project."""

    def groups(self, tests: Sequence[Test]) -> list[list[Test]]:
        """Each belongs in one file."""

    def places(self, group: Sequence[Test]) -> Iterator[Path]:
        """Files for a group, best first and without end."""

    def draft(self, group: Sequence[Test], path: Path, taken: Set[str], isolate: bool) -> Draft:
        """No test in it has a name that is `taken`."""

    def polished(self, files: Files, stop: Stop) -> Files:
        """Drafts and companions as the project's compiler and formatter want them, with the tests in order."""
        return files

    def companions(self, files: Files, whole: bool = False) -> Files:
        """Files of fixtures that are missing, or that lack something which these need. `whole`: with every fixture."""
        return {}

    def objections(self, tests: Sequence[Test], stop: Stop) -> dict[str, str]:
        """Why some cannot be saved, by id, for reasons that a run would not show."""
        return {}

    def run(self, files: Files, conditions: Conditions, stop: Stop) -> Trial:
        """In the sandbox, as if the files were saved. However slow the machine, only a hang cuts it short."""

    def baseline(self, generated: Set[Path], stop: Stop) -> Baseline:
        """Runs the project's tests, but for those files: the generated ones, and any that a narrowed run leaves out."""

    def kills(self, generated: Files, mutants: Sequence[int], stop: Stop) -> dict[int, bool]:
        """Whether the tests on disk kill each: those that `baseline` ran, and these files as if they were saved.

        Only tests that pass without a mutant count. It goes in order, and at `stop` returns what it has so far.
        """
        return {}

    def command(self, files: Files, sources: Set[str]) -> str:
        """Runs these generated files, which import those sources, from the project's folder."""

    def advice(self, files: Files, sources: Set[str]) -> list[str]:
        """What the user must do for their own test command to run them."""


@dataclass(frozen=True)
class FileChange:
    path: Path
    before: str | None
    after: str | None  # None removes it
