"""One version of the project, ready to run."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Literal

from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.context import Graph
from jstc_tui.diff.counterparts import Translation
from jstc_tui.diff.edits import Aim
from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.differences import Tree
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import Reader, Runner, for_file
from jstc_tui.domain.outcome import Outcome
from jstc_tui.generation import scenarios
from jstc_tui.generation.search.aimed import AimedSearch, Tried
from jstc_tui.generation.search.straining import Leads
from jstc_tui.oracle.worth import Worth

_MOST_TESTS, _MOST_WRITTEN, _MOST_MAKERS = 8, 30, 10  # for one function


class Side:
    """`translation` leads to the other version."""

    def __init__(
        self,
        version: Literal["old", "new"],
        tree: Tree,
        index: Index,
        edited: Mapping[str, Sequence[int]],
        readers: Set[str],
        translation: Translation,
    ) -> None:
        self.version, self.index, self.translation, self.language = version, index, translation, tree.language()
        self.runner, self.graph = self.language.runner, Graph(index)
        self.aim = Aim(tree.folder, index, self.runner.goals, edited, readers)
        self.worth, self.vocabulary = Worth(index, self.runner), Vocabulary(index, tree.documents())
        self.contract = self.worth.contract
        self.covered: set[int] = set()  # by inputs that were compared
        self._searches: dict[Runner, AimedSearch] = {}

    def leading_to_changes(self) -> set[str]:
        """The ids of the public functions that are changed, or nearest to a private one that is."""
        return {route[0] for id in self.aim.functions for route in self.graph.routes(id)}

    def search(self, function: Function, seed: int, leads: Leads) -> AimedSearch:
        """One for each language."""
        runner = for_file(self.runner, function.file)
        if runner not in self._searches:
            files = tuple(file for file in self.index.files if for_file(self.runner, file.path) is runner)
            functions = tuple(one for one in self.index.functions if for_file(self.runner, one.file) is runner)
            index = replace(self.index, files=files, functions=functions)
            self._searches[runner] = AimedSearch(
                index, runner, seed, self.vocabulary, self.worth, self.aim.goals, leads
            )
        return self._searches[runner]

    def openings(self, function: Function, search: AimedSearch, changed: Set[str], stop: Stop) -> Iterator[Tried]:
        """What people have written for it, the tests that `changed` first. Search then goes on from those."""
        if not (function.access or function.entry):  # its object must come from somewhere
            makers = sorted(self.index.public, key=lambda one: (one.id != function.owner, one.file != function.file))
            for maker in islice((one for one in makers if one.access), _MOST_MAKERS):
                for case in search.simple(maker)[:2]:
                    search.offer(case, maker.id)
        for case in islice(dict.fromkeys(self._written(function, changed)), _MOST_WRITTEN):
            if not stop() and case.calls:
                outcome = search.offer(case, function.id)
                if outcome.status == "ok" and not outcome.raised:  # a test also passes what is wrong on purpose
                    self.contract.learn(case, outcome)
                    self.vocabulary.learn(case, outcome)
                yield Tried(Case(case.statements[: len(outcome.results)]), outcome, True)

    @cached_property
    def _reader(self) -> Reader:
        return self.language.reader(self.index)

    def _written(self, function: Function, changed: Set[str]) -> Iterator[Case]:
        if not (self.index.tests or self.index.examples or function.examples):
            return
        reader = self._reader
        is_main = function.access is not None and function.access.is_whole_module
        tests = [test for test in self.index.tests if is_main or f"{short_name(function)}(" in test.code]
        tests.sort(key=lambda test: test.code not in changed)
        snippets = (one for test in tests[:_MOST_TESTS] for one in reader.read_example(test, function))
        tested = (case for snippet in snippets for case in (snippet.case, *snippet.seeds))
        planned = scenarios.plan(function, self.index, self.graph, self.runner.goals, reader)
        for case in (*(scenario.case for scenario in planned), *tested):
            if case and not case.opaque:
                yield Case(case.statements)

    def subject(self, case: Case, outcome: Outcome) -> Function | None:
        """The last public function that it calls. An accessor only shows what an earlier one did."""
        called = [one for one in self.contract.functions(case, outcome).values() if one.public]
        changed = [one for one in called if one.id in self.aim.functions]
        return next(reversed(changed or [one for one in called if not self.worth.is_accessor(one)] or called), None)
