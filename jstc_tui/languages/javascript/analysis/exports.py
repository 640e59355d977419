"""Chooses the one public name and path under which each exported function is listed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from jstc_tui.domain.case import Export
from jstc_tui.domain.code import Function
from jstc_tui.languages.javascript.analysis.loader import Found, Loaded
from jstc_tui.languages.javascript.analysis.parsed import Link, Named
from jstc_tui.languages.javascript.analysis.references import INSTANCE
from jstc_tui.languages.javascript.analysis.scanning import ANONYMOUS
from jstc_tui.languages.javascript.analysis.sources import Sources

Key = tuple[object, ...]  # what makes it one function, whichever module shows it


@dataclass(frozen=True)
class _Way:
    """One way to reach an exported function."""

    module: str
    found: Found
    written: str  # the id of the source function whose parameters it has
    wrapper: str
    made: bool  # it is one of several function objects from the same source


class Exports:
    def __init__(self, sources: Sources, loaded: dict[str, Loaded], functions: dict[str, Function]) -> None:
        self._sources = sources
        self._loaded = loaded
        self._functions = functions
        self._entries = {file: rank for rank, (_, file) in reversed(list(enumerate(sources.layout.entries)))}
        self._keys: dict[tuple[str, int], Key] = {}
        self._at: dict[tuple[str, tuple[str, ...]], Found] = {}
        copies: dict[tuple[str, str], set[int]] = defaultdict(set)
        for module, result in loaded.items():
            for found in result.found:
                path = (*found.path[:-1], INSTANCE, found.path[-1]) if found.owner else found.path
                self._at[module, path] = found
                copies[module, found.function].add(found.identity)
        # A class at the top of its file exists once, though a proxy may stand for it.
        single = {id for id, function in functions.items() if function.kind == "constructor" and not function.parent}
        self._made = {id for (_, id), identities in copies.items() if len(identities) > 1} - single
        ways: dict[Key, list[_Way]] = defaultdict(list)
        for module in loaded:
            for key, way in self._ways(module):
                ways[key].append(way)
        self._chosen = {key: self._best(options) for key, options in ways.items()}
        for way in list(self._chosen.values()):
            inner = self._chosen.get((way.written,))
            if way.wrapper and way.module in self._entries and inner and inner.module not in self._entries:
                del self._chosen[way.written,]  # Users see it only through the wrapper.
        self._ids = self._identify()

    def public(self) -> Iterator[tuple[str, Function]]:
        """Each public function, after the id of the source function that it is, or is made from."""
        statics = {self._name(way) for way in self._chosen.values() if not way.found.owner}
        for key, way in self._chosen.items():
            function = replace(self._functions[way.written], id=self._ids[key], public=True)
            if "promisify" in way.wrapper.lower() and function.params:
                function = replace(function, params=function.params[:-1], style="promise")
            if not way.found.owner:
                builds = way.found.constructs or function.kind == "constructor"
                access = Export(way.module, way.found.path)
                function = replace(function, kind="constructor" if builds else "function", owner="", member="")
                yield way.written, replace(function, name=self._name(way), access=access)
            elif (owner := self._keys.get((way.module, way.found.owner))) in self._chosen and owner != key:
                start, member = self._name(self._chosen[owner]), way.found.path[-1]
                name = f"{start}.{INSTANCE}.{member}" if f"{start}.{member}" in statics else f"{start}.{member}"
                function = replace(function, kind="getter" if way.found.role == "getter" else "method")
                yield way.written, replace(function, name=name, owner=self._ids[owner], member=member)

    def function_for(self, link: Link, importer: str) -> str:
        """The id of the project's function that a link means, if any."""
        if link.function:
            return link.function
        module, found = self._follow(link, importer)
        key = self._keys.get((module, found.identity)) if found else None
        return self._ids.get(key or ()) or (found.function if found else "")

    def _follow(self, link: Link, importer: str) -> tuple[str, Found | None]:
        module = self._sources.layout.resolve(link.module, importer)
        # To an ES module, a CommonJS module is a default export.
        plain = link.path[1:] if link.path[:1] == ("default",) else link.path
        return module, self._at.get((module, link.path)) or self._at.get((module, plain))

    def _ways(self, module: str) -> Iterator[tuple[Key, _Way]]:
        objects: dict[int, list[Found]] = defaultdict(list)
        for found in self._loaded[module].found:
            objects[found.identity].append(found)
        namesakes: Counter[Key] = Counter()
        for identity, aliases in objects.items():
            written, wrapper, key = aliases[0].function, "", None
            if self._forwards(written) and (owners := objects.get(aliases[0].owner)):
                decorated = f"{owners[0].function}.{aliases[0].path[-1]}"
                written = decorated if decorated in self._functions else written
            if self._forwards(written):
                for alias in aliases:
                    site = self._wrapping(module, "".join(alias.path[-1:]), set())
                    if site and (wrapped := self._wrapped(*site)):
                        written, wrapper, key = wrapped, site[1].wrapper, (wrapped, site[0], site[1].wrapper)
                        break
            # A file that it does not import put the function there, and may not be loaded in a test.
            if not written or not self._is_reachable(module, self._functions[written].file):
                continue
            if all(self._is_second_copy(module, alias) for alias in aliases):
                continue
            made = not wrapper and written in self._made
            ways = [_Way(module, alias, written, wrapper, made) for alias in aliases]
            namesake = (written, self._best(ways).found.path[-1:], bool(aliases[0].owner))
            namesakes[namesake] += 1
            self._keys[module, identity] = key or ((*namesake, namesakes[namesake]) if made else (written,))
            yield from ((self._keys[module, identity], way) for way in ways)

    def _is_second_copy(self, module: str, found: Found) -> bool:
        """A module may run its factory again for the sake of a `default` member."""
        first = self._at.get((module, found.path[1:])) if found.path[:1] == ("default",) else None
        return first is not None and first.function == found.function

    def _is_reachable(self, module: str, file: str) -> bool:
        return module in self._entries or file in self._sources.closure(module)

    def _forwards(self, id: str) -> bool:
        """Whether a function may be the inside of a wrapper, which shows nothing of what it should be given."""
        function = self._functions.get(id)
        if function is None:
            return True
        vague = not function.params or function.params[-1].rest or function.name == ANONYMOUS or id in self._made
        return bool(function.parent) and vague

    def _wrapping(self, file: str, name: str, seen: set[tuple[str, str]]) -> tuple[str, Named] | None:
        """The statement that wraps a function to make the export `name` of `file`."""
        module = self._sources.modules.get(file)
        if module is None or (file, name) in seen:
            return None
        seen.add((file, name))
        statements = [named for named in module.parsed.names if named.name == name]
        for named in reversed(statements):
            if named.wrapper:
                return file, named
            source = self._sources.layout.resolve(named.target.module, file)
            if site := self._wrapping(source, "".join(named.target.path[-1:]), seen):
                return site
        merged = module.files if name and not statements else ()
        return next(filter(None, (self._wrapping(other, name, seen) for other in merged)), None)

    def _wrapped(self, file: str, named: Named) -> str:
        found = self._follow(named.target, file)[1]
        return named.target.function or (found.function if found else "")

    def _best(self, ways: list[_Way]) -> _Way:
        """Among aliases that are as near, the name that the README uses, else the one that the code calls most."""
        nearest = min(map(self._rank, ways))
        tied = [way for way in ways if self._rank(way) == nearest]
        return max(tied, key=self._familiarity) if tied[1:] else tied[0]

    def _familiarity(self, way: _Way) -> tuple[object, ...]:
        name, declared = "".join(way.found.path[-1:]), self._functions[way.written].name.rpartition(".")[2]
        return name in self._sources.readme_words, self._sources.member_calls[name], name == declared

    def _rank(self, way: _Way) -> tuple[object, ...]:
        function, path = self._functions[way.written], way.found.path
        tier = 0 if way.module in self._entries else 1 if way.module == function.file else 2
        entry = self._entries.get(way.module, 0)
        return tier, way.found.inherited, len(path), entry, "default" in path, bool(way.found.owner)

    def _identify(self) -> dict[Key, str]:
        """A wrapper's result takes over the id of what it wraps, unless that is public too."""
        ids: dict[Key, str] = {}
        taken: set[str] = set()
        for key, way in sorted(self._chosen.items(), key=lambda item: (bool(item[1].wrapper), item[1].found.path)):
            id = way.written
            if way.made or id in taken:
                id = plain = f"{self._functions[way.written].file}:{self._name(way)}"
                copy = 1
                while id in taken or (id in self._functions and id != way.written):
                    id = f"{plain}#{(copy := copy + 1)}"
            ids[key] = id
            taken.add(id)
        return ids

    def _name(self, way: _Way) -> str:
        path = way.found.path
        start = 1 if path[:1] == ("default",) else 0
        root = self._at.get((way.module, path[:start]))
        if not path[start:]:
            return self._root_name(way.module, way.written)
        if root and root.constructs and root.function:
            return ".".join((self._root_name(way.module, root.function), *path[start:]))
        return ".".join(path[start:])

    def _root_name(self, module: str, id: str) -> str:
        """For a module that is itself a function: the declared name, else one made from the file's."""
        declared = self._functions[id].name.rpartition(".")[2]
        if declared not in (ANONYMOUS, "exports", "default", "class") and id not in self._made:
            return declared
        path, layout = PurePosixPath(module), self._sources.layout
        package = layout.package_of(module)
        stem = path.stem if path.stem != "index" else path.parent.name
        if module == package.main or not stem:
            stem = package.text("name").rpartition("/")[2] or stem or layout.root.name
        return re.sub(r"\W+(\w?)", lambda match: match[1].upper(), stem)
