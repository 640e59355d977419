"""The graph of a project's functions. Groups are stored as buckets, never as an edge for each pair."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from posixpath import dirname
from typing import TypeVar, get_args

from jstc_tui.context import naming
from jstc_tui.domain.code import TYPES, CallSite, Function, Index, is_field
from jstc_tui.domain.facts import Evidence
from jstc_tui.domain.graph import Link, Relation

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
Edges = Iterable[tuple[Function, Evidence]]

GROUP_LIMIT = 12  # the members of one bucket that count as a function's neighbours
_ROUTE_LIMIT = 3
_REACH_LIMIT = 40


class Graph:
    """Building one costs nothing: each table is made in one pass, when a question first needs it."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def neighbours(self, function_id: str) -> dict[Relation, tuple[Link, ...]]:
        """Every relation that has links, the closest kinds first."""
        return {relation: links for relation in get_args(Relation) if (links := self.links(function_id, relation))}

    def links(self, function_id: str, relation: Relation) -> tuple[Link, ...]:
        function = self._index.by_id.get(function_id)
        if function is None:
            return ()
        if relation == "libraries":
            return self._libraries(function)
        found: dict[str, Link] = {}
        for other, evidence in self._edges(function, relation):
            if other.id != function_id:
                found.setdefault(other.id, Link(other.id, other.shown, evidence))
        return tuple(found.values())

    def calls(self, function_id: str) -> Sequence[CallSite]:
        """The calls that it makes, those in its inline callbacks too."""
        return self._calls.get(function_id, ())

    def call_sites(self, function_id: str) -> Sequence[tuple[Function, CallSite]]:
        """The calls to it, each with the function that makes it."""
        return self._call_sites.get(function_id, ())

    def in_file(self, path: str) -> Sequence[Function]:
        """A file's functions, without inline callbacks."""
        return self._by_file.get(path, ())

    def makers(self, class_name: str) -> Sequence[Function]:
        """Public functions that give an instance, constructors first."""
        return sorted(self._makers.get(class_name, ()), key=lambda maker: maker.kind != "constructor")

    def routes(self, function_id: str) -> list[tuple[str, ...]]:
        """Shortest chains of ids from a public function down to this one. A public function is its own route."""
        routes: list[tuple[str, ...]] = []
        queue: deque[tuple[str, ...]] = deque([(function_id,)])
        seen = {function_id}
        while queue and len(routes) < _ROUTE_LIMIT:
            route = queue.popleft()
            if (head := self._index.by_id.get(route[0])) is None:
                continue
            if head.public:
                routes.append(route)
                continue
            for above in (*(caller.id for caller, _ in self.call_sites(head.id)), head.parent):
                if above not in seen:
                    seen.add(above)
                    queue.append((above, *route))
        return routes

    def reached(self, function_id: str) -> list[str]:
        """The unexported functions that it calls, directly or through other such functions, nearest first."""
        found = [function_id]
        for current in found:
            for link in self.links(current, "callees"):
                private = not self._index.by_id[link.target].public
                if private and link.target not in found and len(found) <= _REACH_LIMIT:
                    found.append(link.target)
        return found[1:]

    def _edges(self, function: Function, relation: Relation) -> Edges:
        by_id = self._index.by_id
        match relation:
            case "callers":
                return ((caller, _at(caller, site)) for caller, site in self.call_sites(function.id))
            case "callees":
                return ((by_id[s.callee], _at(function, s)) for s in self.calls(function.id) if s.callee in by_id)
            case "producers" | "consumers":
                return self._flows.get((function.id, relation), ())
            case "twins":
                keys = ((_scope(function), stem) for stem in naming.twin_stems(function))
                peers = (peer for key in keys for peer in _near(function, self._by_stem.get(key, ())))
                return _defined(_closest(function, [peer for peer in peers if naming.are_twins(function, peer)]))
            case "inverses":
                names = naming.inverse_names(naming.name_words(function))
                groups = (self._by_name.get((dirname(function.file), name), ()) for name in names)
                return _defined(_closest(function, [peer for group in groups for peer in _near(function, group)]))
            case "state writers":
                return _sharers(function, function.reads, self._writers)
            case "state readers":
                return _sharers(function, function.writes, self._readers)
            case "same file":
                return _defined(_near(function, self.in_file(function.file)))
        return islice(self._namesakes(function), GROUP_LIMIT)

    def _namesakes(self, function: Function) -> Iterator[tuple[Function, Evidence]]:
        patterns = naming.affixes(naming.name_words(function))
        # The rarer a pattern, the more it says.
        for pattern in sorted(patterns, key=lambda pattern: len(self._by_affix.get(pattern, ()))):
            yield from _defined(_near(function, self._by_affix.get(pattern, ())), pattern)

    def _libraries(self, function: Function) -> tuple[Link, ...]:
        sites = _group((site.library, site) for site in self.calls(function.id) if site.library)
        return tuple(Link(library, library, _at(function, calls[0])) for library, calls in sites.items())

    @cached_property
    def _inline(self) -> frozenset[str]:
        """Nested functions that nothing calls by name. They count as part of their parent."""
        called = {site.callee for function in self._index.functions for site in function.calls}
        nested = (function for function in self._index.functions if function.parent in self._index.by_id)
        return frozenset(function.id for function in nested if not function.public and function.id not in called)

    @cached_property
    def _nodes(self) -> list[Function]:
        return sorted((function for function in self._index.functions if function.id not in self._inline), key=_place)

    @cached_property
    def _calls(self) -> dict[str, list[CallSite]]:
        def holder(function: Function) -> str:
            while function.id in self._inline:
                function = self._index.by_id[function.parent]
            return function.id

        return _group((holder(function), site) for function in self._index.functions for site in function.calls)

    @cached_property
    def _call_sites(self) -> dict[str, list[tuple[Function, CallSite]]]:
        return _group((s.callee, (node, s)) for node in self._nodes for s in self.calls(node.id) if s.callee)

    @cached_property
    def _flows(self) -> dict[tuple[str, str], list[tuple[Function, Evidence]]]:
        by_id = self._index.by_id
        flows: dict[tuple[str, str], list[tuple[Function, Evidence]]] = defaultdict(list)

        def add(producer: Function, consumer: Function, evidence: Evidence) -> None:
            flows[consumer.id, "producers"].append((producer, evidence))
            flows[producer.id, "consumers"].append((consumer, evidence))

        for node in self._nodes:
            for site in self.calls(node.id):
                for argument in site.args:
                    if site.callee in by_id and argument.result_of in by_id:
                        add(by_id[argument.result_of], by_id[site.callee], _at(node, site))
        for node in self._nodes:
            for param in node.params:
                for name in dict.fromkeys(clue.type for clue in param.clues if not clue.path and clue.kind != "passed"):
                    for maker in self._makers.get(name, ())[:_ROUTE_LIMIT]:
                        add(maker, node, Evidence(node.file, node.line, f"{param.name}: {name}"))
        return flows

    @cached_property
    def _makers(self) -> dict[str, list[Function]]:
        def classes(function: Function) -> Iterable[str]:
            if function.kind == "constructor":
                return [function.name.rpartition(".")[2]]
            return [name for name in function.return_types if name not in TYPES]

        return _group((name, function) for function in self._index.public for name in classes(function))

    @cached_property
    def _by_file(self) -> dict[str, list[Function]]:
        return self._buckets(lambda function: [function.file])

    @cached_property
    def _by_stem(self) -> dict[tuple[str, naming.Words], list[Function]]:
        return self._buckets(lambda function: [(_scope(function), stem) for stem in naming.twin_stems(function)])

    @cached_property
    def _by_name(self) -> dict[tuple[str, naming.Words], list[Function]]:
        return self._buckets(lambda function: [(dirname(function.file), naming.name_words(function))])

    @cached_property
    def _by_affix(self) -> dict[str, list[Function]]:
        return self._buckets(lambda function: naming.affixes(naming.name_words(function)))

    @cached_property
    def _readers(self) -> dict[tuple[str, str], list[Function]]:
        return self._buckets(lambda function: [_state(function, name) for name in function.reads])

    @cached_property
    def _writers(self) -> dict[tuple[str, str], list[Function]]:
        return self._buckets(lambda function: [_state(function, name) for name in function.writes])

    def _buckets(self, keys: Callable[[Function], Iterable[K]]) -> dict[K, list[Function]]:
        return _group((key, function) for function in self._nodes for key in keys(function))


def _group(pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    groups: dict[K, list[V]] = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)


def _place(function: Function) -> tuple[str, int]:
    return function.file, function.line


def _near(function: Function, bucket: Sequence[Function]) -> Sequence[Function]:
    """The members of a sorted bucket that stand closest to `function`."""
    middle = bisect_left(bucket, _place(function), key=_place)
    start = max(0, min(middle - GROUP_LIMIT // 2, len(bucket) - GROUP_LIMIT))
    return bucket[start : start + GROUP_LIMIT]


def _closest(function: Function, peers: list[Function]) -> list[Function]:
    """Partners in its own file rule out namesakes in other files."""
    return [peer for peer in peers if peer.file == function.file and peer is not function] or peers


def _scope(function: Function) -> str:
    return function.owner or dirname(function.file)


def _state(function: Function, name: str) -> tuple[str, str]:
    """A field belongs to its class, and any other variable to its file."""
    return (function.owner or function.id if is_field(name) else function.file), name


def _sharers(function: Function, names: Iterable[str], table: dict[tuple[str, str], list[Function]]) -> Edges:
    groups = (_defined(_near(function, table.get(_state(function, name), ())), name) for name in names)
    return islice((edge for group in groups for edge in group), 2 * GROUP_LIMIT)


def _at(caller: Function, site: CallSite) -> Evidence:
    return Evidence(caller.file, site.line, site.text)


def _defined(functions: Iterable[Function], note: str = "") -> Edges:
    return ((function, Evidence(function.file, function.line, note)) for function in functions)
