"""A project's files and their imports, as a glance at the text shows them. Nothing is parsed or loaded for it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cache

GONE = ""  # among imports: a module of the project that is not there


class Sketch:
    """Paths are relative to the project. In doubt an import counts, since that costs only time."""

    def __init__(
        self,
        sources: Sequence[str],
        tests: Sequence[str],
        read: Callable[[str], str],
        find_imports: Callable[[str, str], Iterable[str]],
        entries: Sequence[str] = (),
        packages: Callable[[str], Iterable[str]] = lambda _: (),
    ) -> None:
        self.sources, self.tests = sources, tests
        self.entries = entries  # through which a test may import what other sources define
        self.packages = packages  # of a source: the files that load before it, and may give its functions their names
        self.text = cache(read)
        self.imports = cache(lambda path: frozenset(find_imports(path, self.text(path))))

    def closure(self, paths: Iterable[str]) -> set[str]:
        """These files, and all that they may load."""
        return _spread(paths, lambda path: self.imports(path) - {GONE})

    def reaching(self, files: Iterable[str], starts: Set[str]) -> set[str]:
        """Those of `starts` that may load one of `files`."""
        importers = defaultdict(list)
        for path in self.closure(starts):
            for imported in self.imports(path):
                importers[imported].append(path)
        return _spread(files, importers.__getitem__).intersection(starts)

    def tests_for(self, files: Set[str], tests: Set[str]) -> set[str]:
        """Those that may run these sources, and their helpers. A set-up file may hand any to one that imports none."""
        sourceless = tests - self.reaching(self.sources, tests) if files else set()
        return self.closure(self.reaching(files, tests).union(sourceless)).intersection(tests)


def among(paths: Iterable[str], within: Set[str] | None) -> list[str]:
    """None stands for all."""
    return [path for path in paths if within is None or path in within]


def _spread(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(starts)
    pending = list(found)
    while pending:
        new = set(neighbours(pending.pop())) - found
        found |= new
        pending += new
    return found
