"""Several languages as one. Each adapter sees only its own files and counts its own goals from zero."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from jstc_tui.domain.abilities import Abilities
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Example, Function, Index, Library, Skipped
from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.language import Form, Language, Opening, Reader, Runner, never
from jstc_tui.domain.outcome import Goals, Outcome
from jstc_tui.domain.sketch import Sketch
from jstc_tui.domain.suite import Suite
from jstc_tui.domain.tests import Snippet
from jstc_tui.languages.detection import SUFFIXES

T = TypeVar("T")


def _for_file(parts: dict[str, T], file: str) -> T:
    """The first language stands in where a file says nothing."""
    return next((part for name, part in parts.items() if file.endswith(SUFFIXES[name])), next(iter(parts.values())))


def _for_case(parts: dict[str, T], case: Case) -> T:
    return _for_file(parts, case.file)


def _joined(groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(item for group in groups for item in group)


class Mixed:
    """`absent` explains each language that the project has and this machine cannot run."""

    def __init__(self, parts: dict[str, Language], absent: Sequence[Skipped] = ()) -> None:
        self._parts = parts
        self.analyser = _Analyser(parts, absent)
        self.runner = _Runner(parts, self.analyser.indexes)

    def reader(self, index: Index) -> Reader:
        return _Reader({name: self._parts[name].reader(own) for name, own in self.analyser.indexes.items()})

    def suites(self, index: Index) -> list[tuple[Suite, int]]:
        return [
            (suite, self.runner.views[name].offset)
            for name, own in self.analyser.indexes.items()
            for suite, _ in self._parts[name].suites(own)
        ]

    def close(self) -> None:
        for part in self._parts.values():
            part.close()


class _Analyser:
    def __init__(self, parts: dict[str, Language], absent: Sequence[Skipped]) -> None:
        self._analysers = {name: part.analyser for name, part in parts.items()}
        self._absent = tuple(absent)
        self.indexes: dict[str, Index] = {}  # the latest of each language that could be read

    def sketch(self) -> Sketch:
        """A language that cannot be read is left out here, and reported by the index."""
        parts = {}
        for name, analyser in self._analysers.items():
            with suppress(JstcError):
                parts[name] = analyser.sketch()
        return Sketch(
            _joined(part.sources for part in parts.values()),
            _joined(part.tests for part in parts.values()),
            lambda path: _for_file(parts, path).text(path),
            lambda path, _: _for_file(parts, path).imports(path),
            _joined(part.entries for part in parts.values()),
            lambda path: _for_file(parts, path).packages(path),
        )

    def index(self, stop: Stop = never, within: Set[str] | None = None) -> Index:
        found, problems = {}, {}
        for name, analyser in self._analysers.items():
            try:
                found[name] = analyser.index(stop, within)
            except JstcError as error:
                problems[name] = error
        if not found:
            raise next(iter(problems.values()))
        self.indexes.clear()
        self.indexes.update(found)
        parts = found.values()
        unread = tuple(unavailable(name, error) for name, error in problems.items())
        return Index(
            name=next(iter(parts)).name,
            files=_joined(part.files for part in parts),
            functions=_joined(part.functions for part in parts),
            skipped=_joined(part.skipped for part in parts) + self._absent + unread,
            examples=_joined(part.examples for part in parts),
            tests=_joined(part.tests for part in parts),
            entries=_joined(part.entries for part in parts),
            left_out=_joined(part.left_out for part in parts),
            fixtures=_joined(part.fixtures for part in parts),
            outside=_joined(part.outside for part in parts),
        )

    def changed(self, index: Index) -> list[str]:
        return sorted(_joined(self._analysers[name].changed(own) for name, own in self.indexes.items()))

    def library(self, name: str, importer: str) -> Library:
        return _for_file(self._analysers, importer).library(name, importer)

    def tests_in(self, path: Path) -> list[Example]:
        analysers = self._analysers.values() if path.is_dir() else [_for_file(self._analysers, path.name)]
        return list(_joined(analyser.tests_in(path) for analyser in analysers))


def unavailable(language: str, error: JstcError) -> Skipped:
    return Skipped(f"*{SUFFIXES[language][0]}", str(error), is_language=True)


class _View:
    """One language's runner, in the goal ids of the whole project."""

    def __init__(self, inner: Runner, whole: _Runner, offset: int) -> None:
        self.inner, self._whole, self.offset = inner, whole, offset

    @property
    def goals(self) -> Goals:
        return self._whole.goals

    @property
    def cost(self) -> int:
        return self.inner.cost

    @property
    def abilities(self) -> Abilities:
        return self.inner.abilities

    def _shifted(self, ids: Iterable[int]) -> frozenset[int]:
        return frozenset(id + self.offset for id in ids)

    def _outcome(self, outcome: Outcome) -> Outcome:
        if not self.offset:
            return outcome
        covered, infected = self._shifted(outcome.covered), self._shifted(outcome.infected)
        comparisons = tuple(one._replace(goal=one.goal + self.offset) for one in outcome.comparisons)
        return replace(outcome, covered=covered, infected=infected, comparisons=comparisons)

    def probe(self, cases: Sequence[Case], stop: Stop = never, describe: bool = False) -> list[Outcome]:
        return [self._outcome(outcome) for outcome in self.inner.probe(cases, stop, describe)]

    def observe(self, case: Case, variation: int = 0, fresh: bool = True, stays: bool = False) -> Outcome:
        return self._outcome(self.inner.observe(case, variation, fresh, stays))

    def glance(self, cases: Sequence[Case]) -> list[Outcome]:
        return [self._outcome(outcome) for outcome in self.inner.glance(cases)]

    def kills(self, case: Case, mutants: Sequence[int]) -> dict[int, frozenset[int]]:
        own = [id - self.offset for id in mutants if 0 <= id - self.offset < len(self.inner.goals.all)]
        return {id + self.offset: failing for id, failing in self.inner.kills(case, own).items()}


class _Runner:
    def __init__(self, parts: dict[str, Language], indexes: dict[str, Index]) -> None:
        self._runners = {name: part.runner for name, part in parts.items()}
        self._indexes = indexes
        self.views: dict[str, _View] = {}
        self.goals = Goals()

    @property
    def cost(self) -> int:
        return sum(runner.cost for runner in self._runners.values())

    @property
    def abilities(self) -> Abilities:
        return self.of("").abilities

    def of(self, file: str) -> _View:
        return _for_file(self.views, file)

    def prepare(self, index: Index, stop: Stop = never) -> None:
        self.views.clear()
        goals = list(Goals().all)
        for name, own in self._indexes.items():
            runner, offset = self._runners[name], len(goals)
            runner.prepare(own, stop)
            self.views[name] = _View(runner, self, offset)
            goals += (goal._replace(id=goal.id + offset) for goal in runner.goals.all)
        self.goals = Goals(goals)

    def probe(self, cases: Sequence[Case], stop: Stop = never, describe: bool = False) -> list[Outcome]:
        return [_for_case(self.views, case).probe([case], stop, describe)[0] for case in cases]

    def observe(self, case: Case, variation: int = 0, fresh: bool = True, stays: bool = False) -> Outcome:
        return _for_case(self.views, case).observe(case, variation, fresh, stays)

    def glance(self, cases: Sequence[Case]) -> list[Outcome]:
        return [_for_case(self.views, case).glance([case])[0] for case in cases]

    def kills(self, case: Case, mutants: Sequence[int]) -> dict[int, frozenset[int]]:
        return _for_case(self.views, case).kills(case, mutants)

    def close(self) -> None:
        for runner in self._runners.values():
            runner.close()


class _Reader:
    def __init__(self, readers: dict[str, Reader]) -> None:
        self._readers = readers
        self.language, self.fence = self.of("").language, self.of("").fence
        self.user_code = self.of("").user_code

    def of(self, file: str) -> Reader:
        return _for_file(self._readers, file)

    def opening(self, function: Function, form: Form, title: str = "", receiver: Case | None = None) -> Opening:
        return self.of(function.file).opening(function, form, title, receiver)

    def read(self, text: str, function: Function | None) -> list[Snippet]:
        return self._best(reader.read(text, function) for reader in self._candidates(function))

    def read_example(self, example: Example, function: Function | None) -> list[Snippet]:
        return self._best(reader.read_example(example, function) for reader in self._candidates(function))

    def hint(self, param: str, types: Sequence[str], note: str = "") -> str:
        return self.of("").hint(param, types, note)

    def _candidates(self, function: Function | None) -> Iterable[Reader]:
        return [self.of(function.file)] if function else self._readers.values()

    @staticmethod
    def _best(readings: Iterable[list[Snippet]]) -> list[Snippet]:
        return max(readings, key=lambda snippets: sum(bool(one.case and one.case.modules) for one in snippets))
