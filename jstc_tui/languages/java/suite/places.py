"""Where new test classes go, and what they are called."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from jstc_tui.domain.code import Index
from jstc_tui.domain.generated import has_header
from jstc_tui.languages.java import layout
from jstc_tui.languages.java.host import Host
from jstc_tui.languages.java.junit import Dialect, dialect_of
from jstc_tui.languages.naming import numbered
from jstc_tui.languages.project_files import text_of

_MARK = "Jstc"  # in the name of a class whose plain name is taken
_ENDINGS = ("Test", "Tests", f"{_MARK}Test", f"{_MARK}Tests")
_PACKAGE = re.compile(r"^package\s+([\w.]+)", re.MULTILINE)


def is_named_after(path: Path, name: str) -> bool:
    return re.fullmatch(rf"{re.escape(name)}\d*({'|'.join(_ENDINGS)})", path.stem) is not None


class Places:
    """They follow the tests that the project had when it was indexed."""

    def __init__(self, host: Host, index: Index, out: Path | None) -> None:
        self._host, self._index, self._out = host, index, out
        self._dialects: dict[str, Dialect] = {}

    @cached_property
    def _tests(self) -> dict[str, str]:
        return {path: text_of(self._host.project / path) for path in layout.own_tests(self._host.project)}

    @cached_property
    def ending(self) -> str:
        counts = Counter(
            found[1] for path in self._tests if (found := re.search(rf"(?<!{_MARK})(Tests?)\.java$", path))
        )
        return "Tests" if counts["Tests"] > counts["Test"] else "Test"

    @cached_property
    def _taken(self) -> set[tuple[str, str]]:
        """The package and the name of each class that people wrote, in whatever folder."""
        tests = {
            (_package(text), PurePosixPath(path).stem) for path, text in self._tests.items() if not has_header(text)
        }
        others = (path for path in layout.files_of(self._host.project) if path.endswith((".kt", ".groovy", ".scala")))
        tests |= {(_package(text_of(self._host.project / path)), PurePosixPath(path).stem) for path in others}
        return tests | {(file.format, PurePosixPath(file.path).stem) for file in self._index.files}

    @cached_property
    def _unconventional_root(self) -> str:
        """For sources outside `src/main/java`: beside the tests, unless those lie among the sources."""
        roots = Counter(layout.root_of(path, _package(text)) for path, text in self._tests.items())
        apart = (root for root, _ in roots.most_common() if root not in map(layout.source_folder, self._index.files))
        return next(
            (root for root in apart if not root.endswith(".java")), "src/test/java" if self._host.build.tool else "test"
        )

    def usual_root(self, source: str) -> Path:
        """Where the build looks for the tests of a source."""
        return self._host.project / (layout.test_folder(source) or self._unconventional_root)

    def root(self, source: str) -> Path:
        return self._out or self.usual_root(source)

    def paths(self, source: str, package: str) -> Iterator[Path]:
        """Best first, and without end. A file with the mark in its name goes on taking its class's tests."""
        folder, stem = self.root(source) / package.replace(".", "/"), PurePosixPath(source).stem
        if (marked := folder / f"{stem}{_MARK}Test.java").is_file():
            yield marked
        if (package, stem + self.ending) not in self._taken:
            yield folder / f"{stem}{self.ending}.java"
        yield from (folder / f"{one}{_MARK}{self.ending}.java" for one in numbered(stem))

    def has_tests_of(self, package: str, name: str) -> bool:
        """Whether a generated file is named after the class."""
        folder = self.root(next(iter(self._index.by_path), "")) / package.replace(".", "/")
        return any(has_header(text_of(folder / f"{name}{ending}.java")) for ending in _ENDINGS)

    def dialect(self, source: str) -> Dialect:
        module = layout.module_of(source)
        if module not in self._dialects:
            tests = (text for path, text in self._tests.items() if path.startswith(module))
            self._dialects[module] = dialect_of(self._host.build.jars_of(source), tests)
        return self._dialects[module]


def _package(text: str) -> str:
    return found[1] if (found := _PACKAGE.search(text)) else ""
