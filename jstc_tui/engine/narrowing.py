"""`--only` and `--changed`: which functions they choose, and how little of the project must be indexed to test them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from pathlib import Path

from jstc_tui.context import Graph
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.settings import Settings
from jstc_tui.engine.ports import Ports
from jstc_tui.session.scope import edited, matches, matches_text, may_match
from jstc_tui.suite.scope import Scope

_MOST_FOR_AN_ENTRY = 50  # further sources. Beyond that, new tests import a source itself and not the package
_STYLE_SAMPLES = 12  # of the project's files of tests, which show where and how it writes them


class Narrowing:
    """The sketch only says what to index. What is chosen is always read from the index."""

    def __init__(self, ports: Ports, settings: Settings, stop: Stop, needs_all: bool) -> None:
        # Imported tests, set-ups and use cases may name any source.
        self._needs_all = needs_all or bool(settings.use_cases) or settings.measures_all
        self._project, self._analyser, self._settings = ports.project, ports.language().analyser, settings
        self._lines = None if settings.changed is None else ports.changed_lines(settings.changed)
        self._sketch, self._stop = self._analyser.sketch(), stop

    def index(self) -> Index:
        """Whole, if the likely files do not bear a pattern out: an entry may have renamed any function."""
        if self._needs_all:
            return self._analyser.index(self._stop)
        only, files = self._settings.only, set(self._sketch.sources)
        named = {path for path in files if not only or may_match(path, self._sketch.text, only)}
        # With both options, the function that was edited may be a private one in another file.
        wanted = named if self._lines is None else files & self._lines.keys() | (named if only else set())
        while True:
            index = self._index_around(wanted)
            if not all(any(matches(function, [pattern]) for function in index.functions) for pattern in only):
                return self._analyser.index(self._stop) if index.outside else index
            if not (callers := set(self._callers_outside(index)) - wanted):
                return index
            wanted = wanted | callers

    def targets(self, index: Index) -> set[str]:
        """The ids of the public functions that are chosen."""
        graph, chosen = Graph(index), {function.id for function in index.public}

        def callers(functions: Iterable[Function]) -> set[str]:
            return {route[0] for function in functions for route in graph.routes(function.id)}

        if only := self._settings.only:
            chosen = callers(self._matching(index))
            if not chosen:
                raise JstcError(f"No exported function matches --only {' '.join(only)}. See `jstc functions`.")
        return chosen if self._lines is None else chosen & callers(edited(index, self._lines))

    def scope(self, index: Index, generated: Iterable[Path]) -> Scope:
        """A file that cannot be read is chosen by its path, so that it counts against the run's coverage."""
        only, chosen = self._settings.only, {index.by_id[id].file for id in self.targets(index)}
        if self._lines is None:
            chosen.update(function.file for function in self._matching(index))
        for path in self._sketch.sources:
            if (self._lines is None or path in self._lines) and (not only or matches_text([path], only)):
                chosen.add(path)
        return Scope.of(self._project, self._sketch, chosen, generated)

    def needs_whole_index(self, index: Index, within: Scope, generated: Iterable[Path]) -> bool:
        """Saved tests cannot be told apart if they import an entry that was left out, or a source that is gone."""
        entries = self._sketch.reaching(within.chosen, set(self._sketch.entries).intersection(index.outside))
        imports = (self._sketch.imports(os.path.relpath(path, self._project)) for path in generated)
        return bool(index.outside and within.chosen) and bool(within.strays or any(entries & one for one in imports))

    def _matching(self, index: Index) -> list[Function]:
        """Private functions count only where no public one matches."""
        found = [function for function in index.functions if matches(function, self._settings.only)]
        return [function for function in found if function.public] or found

    def _index_around(self, files: Set[str]) -> Index:
        sketch = self._sketch
        needed = sketch.closure(files)
        for entry in sorted(sketch.reaching(files, set(sketch.entries))):
            if len(more := sketch.closure([entry]) - needed) <= _MOST_FOR_AN_ENTRY:
                needed |= more
        needed.update(*map(sketch.packages, list(needed)))
        tests = sketch.tests_for(files, set(sketch.tests)).union(sketch.tests[:_STYLE_SAMPLES])
        return self._analyser.index(self._stop, needed | tests)

    def _callers_outside(self, index: Index) -> Iterator[str]:
        """Sources that import and name a private function which is chosen, or which leads to one that is."""
        graph = Graph(index)
        found = [*self._matching(index), *edited(index, self._lines or {})]
        private = [function for function in found if not function.public]
        for function in private:
            above = (caller for caller, _ in graph.call_sites(function.id))
            private += [caller for caller in above if not caller.public and caller not in private]
        for function in (function for function in private if not function.parent):
            name = re.compile(rf"\b{re.escape(function.name.rpartition('.')[2])}\b")
            importers = (path for path in index.outside if function.file in self._sketch.imports(path))
            yield from (path for path in importers if name.search(self._sketch.text(path)))


def stamps(project: Path, paths: Sequence[str]) -> dict[str, int]:
    """When each was last written. One that is gone is left out."""
    return {path: os.stat(file).st_mtime_ns for path in paths if os.path.exists(file := f"{project}/{path}")}
