"""The structural agent: what the rest of the project says about a function."""

from collections.abc import Iterator
from functools import cache, partial

from jstc_tui.context.graph import Graph
from jstc_tui.context.questions import MODEL_CONFIDENCE, ModelQuestions
from jstc_tui.context.retrieval import described, nearest
from jstc_tui.context.summaries import summarise
from jstc_tui.domain.code import CallSite, Function, Index
from jstc_tui.domain.facts import Evidence, Fact
from jstc_tui.domain.graph import Relation
from jstc_tui.domain.store import Vectors
from jstc_tui.domain.text import clip, gist, signature

_EACH = 3  # facts of one kind
_STYLES = {"sync": "synchronous", "promise": "promise-returning", "callback": "callback-taking"}
# How much of a function's closeness passes over a link.
_WALK: dict[Relation, float] = {
    "twins": 0.9, "inverses": 0.9, "producers": 0.8, "callers": 0.7, "callees": 0.7, "consumers": 0.7,
    "state writers": 0.6, "similar names": 0.3, "same file": 0.2,
}  # fmt: skip
_HOPS = 3
_BEAM = 8
_EMBED_LIMIT = 16


class StructuralAgent:
    def __init__(self, index: Index, graph: Graph, vectors: Vectors) -> None:
        self._index = index
        self._graph = graph
        self._vectors = vectors
        self._summary = cache(partial(summarise, index=index, graph=graph))

    def facts(self, function: Function) -> list[Fact]:
        return [
            *self._partners(function),
            *self._construction(function),
            *self._call_sites(function),
            *self._state(function),
            *self._file(function),
            *self._retrieved(function),
        ]

    def additions(self, function: Function, questions: ModelQuestions) -> list[Fact]:
        """What the model takes a file to be for, where the file does not say."""
        summary = self._summary(function.file)
        text = "" if summary.purpose else questions.sentence("summary", f"{summary.path} is for", summary=summary)
        evidence = Evidence(function.file, 1, questions.source)
        return [Fact("structural", "purpose", text, evidence, MODEL_CONFIDENCE, by_model=True)] if text else []

    def _linked(self, function: Function, relation: Relation) -> list[tuple[Function, Evidence]]:
        links = self._graph.links(function.id, relation)[:_EACH]
        return [(self._index.by_id[link.target], link.evidence) for link in links]

    def _partners(self, function: Function) -> Iterator[Fact]:
        for twin, evidence in self._linked(function, "twins"):
            text = f"{signature(twin)} is its {_STYLES[twin.style]} twin, and should give the same results."
            yield Fact("structural", "twin", text, evidence, 0.9)
        for inverse, evidence in self._linked(function, "inverses"):
            yield Fact("structural", "inverse", f"{signature(inverse)} is its inverse.", evidence, 0.7)

    def _construction(self, function: Function) -> Iterator[Fact]:
        if owner := self._index.by_id.get(function.owner):
            makers = [m for m in self._graph.makers(owner.name.rpartition(".")[2]) if m.owner != owner.id] or [owner]
            text = f"Call it on an instance from {' or '.join(map(_made_by, makers[:2]))}."
            yield Fact("structural", "receiver", text, Evidence(makers[0].file, makers[0].line))
        if producers := [(maker, evidence) for maker, evidence in self._linked(function, "producers") if maker.public]:
            text = f"An argument can come from {' or '.join(_made_by(maker) for maker, _ in producers[:2])}."
            yield Fact("structural", "argument", text, producers[0][1], 0.8)
        for route in self._graph.routes(function.id):
            if len(route) > 1:
                steps = [self._index.by_id[id] for id in route]
                text = f"It is not exported. A test reaches it through {' -> '.join(step.name for step in steps)}."
                yield Fact("structural", "receiver", text, Evidence(steps[0].file, steps[0].line))

    def _call_sites(self, function: Function) -> Iterator[Fact]:
        def literals(site: CallSite) -> int:
            return sum(bool(argument.constants) for argument in site.args)

        sites = {site.text: (caller, site) for caller, site in self._graph.call_sites(function.id)}
        others = [(caller, site) for caller, site in sites.values() if caller.id != function.id]
        for caller, site in sorted(others, key=lambda pair: -literals(pair[1]))[:_EACH]:
            # A call with literals shows real inputs. One with only variables tempts a model to copy their names.
            kind = "call site" if literals(site) else "caller"
            text = f"{caller.name} calls it as `{clip(site.text, 100)}`."
            yield Fact("structural", kind, text, Evidence(caller.file, site.line))

    def _state(self, function: Function) -> Iterator[Fact]:
        writers: dict[str, list[tuple[Function, Evidence]]] = {}
        for writer, evidence in self._linked(function, "state writers"):
            writers.setdefault(evidence.note, []).append((writer, evidence))
        for name, found in writers.items():
            text = f"It reads `{name}`, which is set by {', '.join(signature(writer) for writer, _ in found)}."
            yield Fact("structural", "state", text, found[0][1], 0.9)

    def _file(self, function: Function) -> Iterator[Fact]:
        summary = self._summary(function.file)
        yield Fact("structural", "summary", summary.text, Evidence(function.file, 1))
        own = [relationship for relationship in summary.relationships if relationship.subject == function.id]
        for relationship in own[: 2 * _EACH]:
            yield Fact("structural", "relationship", f"{relationship.text}.", relationship.evidence)

    def _retrieved(self, function: Function) -> Iterator[Fact]:
        """The graph proposes functions and their files, and similarity in meaning has half of the last word."""
        walked = self._walk(function)
        pool = []
        for id in sorted(walked, key=lambda id: -walked[id][0])[:_EMBED_LIMIT]:
            other, (closeness, path) = self._index.by_id[id], walked[id]
            text = f"See also {signature(other)}. {gist(other.doc, 100)}".strip()
            pool.append((described(other), text, closeness, Evidence(other.file, other.line, path)))
        files = dict.fromkeys(evidence.file for *_, evidence in pool if evidence.file != function.file)
        for path in list(files)[:_EACH]:
            text = self._summary(path).text
            pool.append((clip(text, 300), text, 0.3, Evidence(path, 1, "the summary of a nearby file")))
        hits = nearest(self._vectors, [entry[0] for entry in pool], described(function), len(pool), len(pool))
        merged = sorted(((pool[place][2] + score) / 2, -place, score) for place, score in hits)
        for relevance, place, score in reversed(merged[-_EACH:]):
            _, text, _, evidence = pool[-place]
            yield Fact("structural", "related", text, evidence, round(max(0.0, relevance), 2), score=score)

    def _walk(self, function: Function) -> dict[str, tuple[float, str]]:
        """Functions within a few hops, each with its closeness and the way there."""
        found = {function.id: (1.0, function.name)}
        frontier = [function.id]
        for _ in range(_HOPS):
            closer: list[str] = []
            for id in frontier:
                closeness, path = found[id]
                for relation, share in _WALK.items():
                    for link in self._graph.links(id, relation)[:_BEAM]:
                        if closeness * share > found.get(link.target, (0.0, ""))[0]:
                            found[link.target] = closeness * share, f"{path} > {relation}: {link.name}"
                            closer.append(link.target)
            frontier = sorted(dict.fromkeys(closer), key=lambda id: -found[id][0])[:_BEAM]
        del found[function.id]
        return found


def _made_by(maker: Function) -> str:
    return f"a new {signature(maker)}" if maker.kind == "constructor" else signature(maker)
