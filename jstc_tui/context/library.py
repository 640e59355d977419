"""The library agent: how to use the dependencies that a function uses."""

import re
from collections.abc import Iterator
from itertools import islice
from posixpath import dirname

from jstc_tui.context.graph import Graph
from jstc_tui.context.questions import MODEL_CONFIDENCE, ModelQuestions
from jstc_tui.context.retrieval import described, in_words, nearest
from jstc_tui.domain.code import Function, Index, Library, Signature
from jstc_tui.domain.facts import Evidence, Fact
from jstc_tui.domain.language import Analyser
from jstc_tui.domain.store import Vectors
from jstc_tui.domain.text import clip, gist, source_lines

_TOP_K = 3
_EMBED_LIMIT = 64  # signatures of one library
_LIBRARY_LIMIT = 4
_HELPER_LIMIT = 6
_LEAST_SIMILARITY = 0.2


class LibraryAgent:
    def __init__(self, index: Index, graph: Graph, analyser: Analyser, vectors: Vectors) -> None:
        self._index = index
        self._graph = graph
        self._analyser = analyser
        self._vectors = vectors
        self._loaded: dict[tuple[str, str], Library] = {}

    def facts(self, function: Function) -> list[Fact]:
        """The signatures that it calls, then those that are nearest in meaning."""
        exact: list[Fact] = []
        retrieved: list[Fact] = []
        sites = (site for site in self._graph.calls(function.id) if any(arg.parameter for arg in site.args))
        handed = {name for site in sites for name in (site.member.rpartition(".")[2], site.library)}
        for library, users in self._used(function):
            if library.problem:
                evidence = Evidence(users[0].file, users[0].line)
                exact.append(Fact("library", "skipped", f"{library.name} was skipped: {library.problem}", evidence))
                continue
            called = self._called(library, users)
            scores = dict(self.retrieve(library, described(function), _TOP_K + len(called)))
            for signature in called:
                # A test chooses only arguments, so a signature matters where one of those is handed on.
                is_handed = signature.name.rpartition(".")[2] in handed and _says_something(signature)
                confidence = 0.95 if is_handed else 0.3 if signature in self._called(library, [function]) else 0.2
                exact.append(_fact(library, signature, confidence, scores.get(signature), "called"))
            retrieved += [
                _fact(library, signature, round(score / 4, 2), score, "retrieved")
                for signature, score in scores.items()
                if signature not in called and score >= _LEAST_SIMILARITY
            ]
        return exact + sorted(retrieved, key=lambda fact: -fact.confidence)[:_TOP_K]

    def retrieve(self, library: Library, query: str, k: int) -> list[tuple[Signature, float]]:
        texts = [in_words(entry.name, entry.params, entry.doc) for entry in library.signatures]
        hits = nearest(self._vectors, texts, query, k, _EMBED_LIMIT)
        return [(library.signatures[place], score) for place, score in hits]

    def additions(self, function: Function, questions: ModelQuestions) -> list[Fact]:
        """The model's reading of the first thing that it calls which has source and no documentation."""
        for library, _ in self._used(function):
            for entry in self._called(library, [function]):
                if entry.source and not (entry.doc or entry.returns or entry.examples):
                    details = {"name": entry.name, "library": library.name, "source": entry.source[:600]}
                    text = questions.sentence("signature", f"{entry.name} takes", **details)
                    evidence = Evidence(entry.file, entry.line, questions.source)
                    fact = Fact("library", "signature", text, evidence, MODEL_CONFIDENCE, by_model=True)
                    return [fact] if text else []
        return []

    def _used(self, function: Function) -> Iterator[tuple[Library, list[Function]]]:
        """Each library with the functions that use it: this one, or the unexported ones that it calls."""
        helpers = [self._index.by_id[id] for id in self._graph.reached(function.id)[:_HELPER_LIMIT]]
        users: dict[str, list[Function]] = {}
        for user in (function, *helpers):
            called = {site.library for site in self._graph.calls(user.id)}
            for name in self._index.by_path[user.file].libraries:
                named = re.compile(rf"(?<![\w./-]){re.escape(name)}(?![\w-])")
                if name in called or any(named.search(need) for need in user.needs):
                    users.setdefault(name, []).append(user)
        for name, functions in list(users.items())[:_LIBRARY_LIMIT]:
            key = name, dirname(functions[0].file)
            if key not in self._loaded:
                self._loaded[key] = self._analyser.library(name, functions[0].file)
            yield self._loaded[key], functions

    def _called(self, library: Library, users: list[Function]) -> list[Signature]:
        sites = [site for user in users for site in self._graph.calls(user.id) if site.library == library.name]
        members = {site.member.removeprefix("default").strip(".") or library.name for site in sites}
        code = "\n".join(line for user in users for line in (*user.needs, *source_lines(user, self._index)))
        # Parsing cannot always tell whose instance a receiver is, so methods and classes also match by name.
        methods, classes = set(re.findall(r"\.([\w$]+)\(", code)), set(re.findall(r"([\w$]+)\(", code))
        known = {entry.name for entry in library.signatures}
        loose = {member.rpartition(".")[2] for member in members - known}

        def is_called(entry: Signature) -> bool:
            last = entry.name.rpartition(".")[2]
            by_name = {"instance method": methods, "class": classes}.get(entry.kind, ())
            return entry.name in members or last in loose or last in by_name

        # How to call a method already says how to make its receiver.
        return sorted(filter(is_called, library.signatures), key=lambda entry: entry.kind == "class")[:8]


def _says_something(entry: Signature) -> bool:
    return bool(entry.doc or entry.examples) or not all(one.startswith(("...", "*")) for one in entry.params)


def _fact(library: Library, entry: Signature, confidence: float, score: float | None, how: str) -> Fact:
    owner, _, name = entry.name.rpartition(".")
    call = f"({clip(', '.join(entry.params), 80)})" + (f" -> {clip(entry.returns, 40)}" if entry.returns else "")
    if entry.kind == "instance method":
        head = f"{name}{call} is an instance method of {owner} ({library.name}): call it on an instance, not the class."
    else:
        head = f"{entry.name}{call} is a {entry.kind}{f' of {library.name}' * (entry.name != library.name)}."
    parts = [head, gist(entry.doc, 100), *(f"({clip(constraint, 60)})" for constraint in entry.constraints[:1])]
    uses = (line for example in entry.examples for line in example.splitlines() if f"{name}(" in line)
    parts += [f"Example: {clip(line, 90)}" for line in islice(uses, 1)]
    evidence = Evidence(entry.file, entry.line, f"{library.name} {library.version}, {how}")
    return Fact("library", "signature", " ".join(filter(None, parts)), evidence, confidence, score=score)
