"""Lays tests out as JUnit 5 classes."""

import re
import textwrap
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from jstc_tui.domain.code import Index
from jstc_tui.domain.tests import Test
from jstc_tui.languages.java.names import QUOTED, Imports
from jstc_tui.languages.java.runner import JavaRunner
from jstc_tui.languages.java.suite.naming import method_name

_WIDTH = 112  # of a statement, without its indentation
_THROWN = re.compile(r'^([^"]*assertThrows\([\w$.]+,) ')
_JUPITER = "org.junit.jupiter.api"


@dataclass(frozen=True)
class Method:
    test: Test
    name: str
    body: str  # with classes still marked
    thrown: str

    def text(self, imports: Imports, annotation: str = "") -> str:
        uses_files = bool(re.search(r"\btempDir\b", QUOTED.sub("", self.body)))
        folder = f"@`{_JUPITER}.io|TempDir` `java.nio.file|Path` tempDir" * uses_files
        throws = f" throws {self.thrown}" * bool(self.thrown)
        head = imports.resolved(f"{annotation}@`{_JUPITER}|Test`\nvoid {self.name}({folder}){throws} {{")
        return f"{head}\n{textwrap.indent(_wrapped(imports.resolved(self.body)), '    ')}\n}}"


@dataclass
class TestClass:
    __test__ = False  # pytest would collect it

    source: str  # the file under test
    package: str
    neighbours: list[str]  # the classes of its package
    methods: list[Method] = field(default_factory=list)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.source).stem

    def text(self, name: str, annotation: str = "") -> str:
        imports = Imports(self.package, self.neighbours)
        methods = textwrap.indent("\n\n".join(method.text(imports, annotation) for method in self.methods), "    ")
        package = f"package {self.package};\n\n" * bool(self.package)
        return f"{package}{imports.text()}\n\nclass {name} {{\n{methods}\n}}\n"


def arranged(tests: Sequence[Test], index: Index, runner: JavaRunner, taken: Set[str] = frozenset()) -> list[TestClass]:
    """One class for each file under test, with its tests in the order of the source."""
    classes: dict[tuple[str, str], TestClass] = {}
    for test in sorted(tests, key=lambda test: getattr(index.by_id.get(test.function), "line", 0)):
        listing, source = runner.listing(test.case), test.function.partition(":")[0]
        source = source if source in index.by_path else next(iter(test.case.modules), index.files[0].path)
        package = index.by_path[source].format if listing.home is None else listing.home
        if (source, package) not in classes:
            neighbours = [PurePosixPath(file.path).stem for file in index.files if file.format == package]
            classes[source, package] = TestClass(source, package, neighbours)
        methods = classes[source, package].methods
        body = "\n".join(listing.lines) or f"fail({quoted(listing.problem)});"
        name = method_name(test.title, index.by_id.get(test.function), {*taken, *(one.name for one in methods)})
        methods.append(Method(test, name, body, listing.thrown))
    return [classes[key] for key in sorted(classes)]


def _wrapped(body: str) -> str:
    lines = body.split("\n")
    return "\n".join(_THROWN.sub(r"\1\n        ", line) if len(line) > _WIDTH else line for line in lines)


def quoted(text: str) -> str:
    return '"' + re.sub(r"[^ -~]", " ", text).replace("\\", "\\\\").replace('"', '\\"') + '"'
