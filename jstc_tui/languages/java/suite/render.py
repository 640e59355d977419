"""Lays tests out as JUnit classes."""

import re
import textwrap
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from jstc_tui.domain.code import Index
from jstc_tui.domain.tables import Table, row_name, tabled
from jstc_tui.domain.tests import Test
from jstc_tui.languages.java.junit import Dialect
from jstc_tui.languages.java.names import QUOTED, Imports
from jstc_tui.languages.java.runner import JavaRunner
from jstc_tui.languages.java.suite.naming import method_name
from jstc_tui.languages.java.suite.tables import Parameterized, parameterized
from jstc_tui.languages.naming import unique

_WIDTH = 112  # of a statement, without its indentation
_THROWN = re.compile(r'^([^"]*assertThrows\([\w$.]+,) ')
_JUPITER = "org.junit.jupiter.api"
_TEST = f"@`{_JUPITER}|Test`"
_FOLDER = "`org.junit.rules|TemporaryFolder`"
_FOLDER_RULE = f"@`org.junit|Rule`\npublic {_FOLDER} temporaryFolder = new {_FOLDER}();"


@dataclass(frozen=True)
class Method:
    test: Test
    name: str
    body: str  # with classes still marked
    thrown: str
    dialect: Dialect
    table: Parameterized | None = None
    rows: tuple[Test, ...] = ()

    @property
    def names(self) -> dict[str, str]:
        """Of its blocks, by test id."""
        if self.table is None:
            return {self.test.id: self.name}
        return {test.id: row_name(self.name, row) for test, row in zip(self.rows, self.table.rows, strict=True)}

    @property
    def uses_files(self) -> bool:
        return bool(re.search(r"\btempDir\b", QUOTED.sub("", self.body)))

    def text(self, imports: Imports, annotation: str = "") -> str:
        folder, body = "`java.nio.file|Path` tempDir", self.body
        if self.dialect is Dialect.JUPITER:
            marks, columns = (self.table.annotations, self.table.parameters) if self.table else (_TEST, ())
            parameters = [*columns, *[f"@`{_JUPITER}.io|TempDir` {folder}"] * self.uses_files]
            signature = f"{marks}\nvoid {self.name}({', '.join(parameters)})"
        else:
            signature = f"@`org.junit|Test`\npublic void {self.name}()"
            body = f"{folder} = temporaryFolder.getRoot().toPath();\n" * self.uses_files + body
        throws = f" throws `java.lang|{self.thrown}`" * bool(self.thrown)
        head = imports.resolved(f"{annotation}{signature}{throws} {{")
        return f"{head}\n{textwrap.indent(_wrapped(imports.resolved(body)), '    ')}\n}}"


@dataclass
class TestClass:
    __test__ = False  # pytest would collect it

    source: str  # the file under test
    package: str
    neighbours: list[str]  # the classes of its package
    dialect: Dialect
    methods: list[Method] = field(default_factory=list)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.source).stem

    def text(self, name: str, annotation: str = "") -> str:
        imports, is_old = Imports(self.package, self.neighbours, self.dialect), self.dialect is not Dialect.JUPITER
        members = [imports.resolved(_FOLDER_RULE)] if is_old and any(one.uses_files for one in self.methods) else []
        members += (method.text(imports, annotation) for method in self.methods)
        body = textwrap.indent("\n\n".join(members), "    ")
        package = f"package {self.package};\n\n" * bool(self.package)
        return f"{package}{imports.text()}\n\n{'public ' * is_old}class {name} {{\n{body}\n}}\n"

    def remark(self, reason: str, skips: bool) -> str:
        """An annotation that gives the reason for a test, or for passing over it."""
        if self.dialect is Dialect.JUPITER:
            return f"@`{_JUPITER}|{'Disabled' if skips else 'DisplayName'}`({quoted(reason)})\n"
        return f"@`org.junit|Ignore`({quoted(reason)})\n" if skips else f"// {quoted(reason)}\n"


def arranged(
    tests: Sequence[Test],
    index: Index,
    runner: JavaRunner,
    dialect_of: Callable[[str], Dialect],
    taken: Set[str] = frozenset(),
) -> list[TestClass]:
    """One class for each file under test, with its tests in the order of the source."""
    classes: dict[tuple[str, str], TestClass] = {}
    for test in sorted(tests, key=lambda test: getattr(index.by_id.get(test.function), "line", 0)):
        source = test.function.partition(":")[0]
        source = source if source in index.by_path else next(iter(test.case.modules), index.files[0].path)
        listing = runner.listing(test.case, dialect := dialect_of(source))
        package = index.by_path[source].format if listing.home is None else listing.home
        if (source, package) not in classes:
            neighbours = [PurePosixPath(file.path).stem for file in index.files if file.format == package]
            classes[source, package] = TestClass(source, package, neighbours, dialect)
        methods = classes[source, package].methods
        body = "\n".join(listing.lines) or f"fail({quoted(listing.problem)});"
        name = method_name(test.title, index.by_id.get(test.function), {*taken, *(one.name for one in methods)})
        methods.append(Method(test, name, body, listing.thrown, dialect))
    return [classes[key] for key in sorted(classes)]


def with_tables(planned: TestClass, index: Index, taken: Set[str]) -> TestClass:
    singles = {method.test.id: method for method in planned.methods}
    names, methods = {*taken, *(method.name for method in planned.methods)}, []
    for one in tabled([method.test for method in planned.methods], index):
        rows = [singles[test.id] for test in (one.rows if isinstance(one, Table) else [one])]
        if isinstance(one, Table) and (method := _table(one, rows, index, names)):
            names.add(method.name)
            rows = [method]
        methods += rows
    return replace(planned, methods=methods)


def _table(table: Table, rows: Sequence[Method], index: Index, taken: set[str]) -> Method | None:
    first = rows[0]
    variables = {"tempDir", *re.findall(r"(\w+) (?:=|->)", first.body)}
    table = table.named(lambda name, others: unique(name, variables | others))
    if (shared := parameterized(table, [row.body for row in rows])) is None:
        return None
    name = method_name(table.title(), index.by_id.get(first.test.function), taken)
    return replace(first, name=name, body=shared.body, table=shared, rows=table.rows)


def _wrapped(body: str) -> str:
    lines = body.split("\n")
    return "\n".join(_THROWN.sub(r"\1\n        ", line) if len(line) > _WIDTH else line for line in lines)


def quoted(text: str) -> str:
    return '"' + re.sub(r"[^ -~]", " ", text).replace("\\", "\\\\").replace('"', '\\"') + '"'
