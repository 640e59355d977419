"""The agents behind one door. Nothing is computed until a function is asked about."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache

from jstc_tui.context import probing
from jstc_tui.context.examples import ExampleAgent
from jstc_tui.context.graph import Graph
from jstc_tui.context.library import LibraryAgent
from jstc_tui.context.questions import ModelQuestions
from jstc_tui.context.semantic import SemanticAgent, correction
from jstc_tui.context.structural import StructuralAgent
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Example, Function, Index
from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.domain.facts import SET_UP, Evidence, Fact
from jstc_tui.domain.language import Analyser, Reader, for_file, never
from jstc_tui.domain.model import Model, Request
from jstc_tui.domain.store import Vectors
from jstc_tui.domain.text import estimate_tokens


class Agents:
    """Built for one index. Every fact that it returns has its token cost.

    `templates` are tests that the user gave as models of style (`Analyser.tests_in`).
    """

    def __init__(
        self,
        index: Index,
        graph: Graph,
        analyser: Analyser,
        reader: Reader,
        vectors: Vectors,
        count_tokens: Callable[[str], int] = estimate_tokens,
        templates: Sequence[Example] = (),
    ) -> None:
        self._index = index
        self._reader = reader
        self._answers: dict[tuple[str, Request], str] = {}
        self._turn = threading.Lock()  # a view previews facts while steps run
        self._count_tokens = lru_cache(maxsize=4096)(count_tokens)
        self._library = LibraryAgent(index, graph, analyser, vectors)
        self._structural = StructuralAgent(index, graph, vectors)
        self._semantic = SemanticAgent(index, graph)
        self._examples = ExampleAgent(index, templates, vectors)

    def facts(self, function: Function, without: Collection[str] = (), stop: Stop = never) -> list[Fact]:
        """What parsing and retrieval show, by agent. The agents named in `without` do no work."""
        agents: dict[str, Callable[[Function], list[Fact]]] = {
            "library": self._library.facts,
            "structural": self._structural.facts,
            "semantic": self._semantic.facts,
            "examples": self._examples.facts,
        }
        found: list[Fact] = []
        for name, facts in agents.items():
            if stop():
                raise Cancelled
            if name not in without:
                with self._turn:
                    found += facts(function)
        return self._priced(found)

    def types(self, function: Function) -> list[Fact]:
        """Only the parameters' types, for search. It embeds nothing, loads nothing and counts no tokens."""
        return self._semantic.types(function)

    def probed(self, function: Function, runs: probing.Runs) -> list[Fact]:
        """The semantic facts, of kind "probe", that these (case, outcome) pairs show. They replace earlier ones."""
        return self._priced(probing.facts(function, runs, self._index))

    def of_working_call(self, function: Function, case: Case, show: Callable[[Case], str]) -> list[Fact]:
        return self._priced(list(probing.of_working_call(function, case, show)))

    def additions(
        self, function: Function, model: Model, without: Collection[str] = (), stop: Stop = never
    ) -> list[Fact]:
        """What `model` adds where parsing left a gap: at most one short request for each agent, and none twice.

        Raises ModelError or Cancelled.
        """
        questions = ModelQuestions(for_file(self._reader, function.file).fence, model, self._answers, stop)
        agents = {
            "library": self._library.additions,
            "structural": self._structural.additions,
            "semantic": self._semantic.additions,
        }
        return self._priced(
            [f for name, ask in agents.items() if name not in without for f in ask(function, questions)]
        )

    def checked(self, function: Function, facts: Sequence[Fact], runs: probing.Runs) -> list[Fact]:
        """`facts` again, in order and with the same ids, with the model's claims that `runs` contradict refuted."""
        return probing.refute(function, facts, runs, self._index)

    def user_fact(self, text: str) -> Fact:
        """A hint in the user's words."""
        return self._priced([Fact("user", "hint", text.strip(), Evidence(note="typed by the user"))])[0]

    def user_type(self, function: Function, param: str, types: str) -> Fact:
        """The user's correction of a type, such as "string | number". Raises JstcError for an unknown parameter."""
        return self._priced([correction(function, param, types)])[0]

    def _priced(self, facts: Sequence[Fact]) -> list[Fact]:
        def cost(fact: Fact) -> int:
            if fact.kind == SET_UP:
                return 0
            shown = self._reader.hint(fact.param, fact.types) if fact.kind == "type" else fact.text
            return self._count_tokens(shown) + 2  # its bullet and its line end

        return list({fact.id: replace(fact, tokens=cost(fact)) for fact in facts}.values())
