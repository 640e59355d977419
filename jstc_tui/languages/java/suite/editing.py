"""Reads a saved test class, adds tests to it, takes some out, and points it at a source that has moved."""

import re
from collections.abc import Callable, Iterable, Mapping, Set
from functools import cached_property
from pathlib import Path, PurePosixPath

from tree_sitter import Node

from jstc_tui.domain.code import Index, SourceFile
from jstc_tui.domain.generated import fingerprint
from jstc_tui.domain.suite import Block, Use
from jstc_tui.domain.tables import row_name
from jstc_tui.languages.java import layout
from jstc_tui.languages.java.suite.places import Places, is_named_after
from jstc_tui.languages.java.suite.tables import as_literal, cells_in
from jstc_tui.languages.java.syntax import NAMES, descendants, field, line, modifiers, names_in, parse, parts, text
from jstc_tui.languages.naming import unique
from jstc_tui.languages.splicing import (
    Edit,
    cut,
    encoded,
    end_of_line,
    inserting,
    margin,
    remarks,
    replacing,
    source,
    spliced,
    tokens,
    with_commas,
)

_MARKS_A_TEST = re.compile(r"@(\w*Test\w*|Nested)")


class ParsedClass:
    def __init__(self, code: str) -> None:
        self.code, self.root = code, parse(encoded(code))
        self.heading = next((node for node in parts(self.root) if node.type == "package_declaration"), None)
        self.package = text(parts(self.heading)[-1]) if self.heading else ""
        self.type = next((node for node in parts(self.root) if node.type == "class_declaration"), None)
        self.body = self.type and self.type.child_by_field_name("body")
        statements = (node for node in parts(self.root) if node.type == "import_declaration")
        # As "a.B" or "static a.B.c".
        self.imports = {" ".join(text(node).removeprefix("import").rstrip(";").split()): node for node in statements}

    @cached_property
    def tests(self) -> dict[str, Node]:
        members = (node for node in parts(self.body) if any(map(_MARKS_A_TEST.fullmatch, modifiers(node))))
        return {field(node, "name"): node for node in members}

    @cached_property
    def rows(self) -> dict[str, dict[str, Node]]:
        """By method and by name, for each that has one source: lines of CSV, with a cell for each parameter."""
        return {name: rows for name, node in self.tests.items() if (rows := _rows(name, node))}

    def names_of(self, method: str) -> list[str]:
        return list(self.rows.get(method, [method]))

    @cached_property
    def rules(self) -> dict[str, Node]:
        """JUnit 4's fixtures."""
        fields = (node for node in parts(self.body) if node.type == "field_declaration" and "@Rule" in modifiers(node))
        return {field(parts(node)[-1], "name"): node for node in fields}

    @cached_property
    def words(self) -> set[str]:
        return names_in(self.type) if self.type else set()

    def qualified(self, name: str) -> str:
        """The class that a simple name means, if it is not one of java.lang."""
        imported = (one for one in self.imports if one.endswith(f".{name}") and " " not in one)
        return next(imported, f"{self.package}.{name}".lstrip("."))

    def tests_to_blame(self, at: int) -> list[str]:
        """For the compiler's error on a line: the test around it, or those that need what it imports."""
        names = {one.rpartition(".")[2] for one, node in self.imports.items() if line(node) == at}
        return [
            name
            for method, node in self.tests.items()
            if line(node) <= at <= node.end_point[0] + 1 or not names.isdisjoint(names_in(node))
            for name in self.names_of(method)
        ]


class JavaEditor:
    def __init__(self, project: Path, index: Index, places: Places) -> None:
        self._places = places
        self._sources = {_class_in(file): file.path for file in index.files}
        self._project, self._roots = project, {layout.source_folder(file) for file in index.files}

    def blocks(self, path: Path, text: str) -> list[Block] | None:
        parsed = ParsedClass(text)
        if parsed.root.has_error or not parsed.body:
            return None
        return [
            Block(name, _syntax(node, parsed.rows.get(method, {}).get(name)), frozenset(names_in(node) - {method}))
            for method, node in parsed.tests.items()
            for name in parsed.names_of(method)
        ]

    def uses(self, path: Path, text: str) -> list[Use]:
        """A class that is nowhere in the project was the project's if a file of tests is named after it."""
        parsed, found = ParsedClass(text), []
        for name in sorted(word for word in parsed.words if word[0].isupper()):
            qualified = parsed.qualified(name)
            file = self._sources.get(qualified) or self._unindexed(qualified)
            if file or is_named_after(path, name) or self._places.has_tests_of(qualified.rpartition(".")[0], name):
                found.append(Use(qualified, frozenset({name}), file))
        return found

    def _unindexed(self, qualified: str) -> str:
        paths = (f"{root}{qualified.replace('.', '/')}.java" for root in self._roots)
        return next((path for path in paths if (self._project / path).is_file()), "")

    def without(self, path: Path, text: str, names: Set[str]) -> str:
        before = ParsedClass(text)
        gone = {method: node for method, node in before.tests.items() if names >= {*before.names_of(method)}}
        tables = (rows for method, rows in before.rows.items() if method not in gone)
        rows = with_commas({row for table in tables for name, row in table.items() if name in names})
        after = ParsedClass(cut(text, [*gone.values(), *rows]))
        needed = {word for node in gone.values() for word in names_in(node)}
        needed -= {word for node in parts(after.body) if node not in after.rules.values() for word in names_in(node)}
        after = ParsedClass(cut(after.code, (node for name, node in after.rules.items() if name in needed)))
        unused = before.words - after.words
        idle = (node for one, node in after.imports.items() if one.rpartition(".")[2] in unused)
        code = cut(after.code, idle) if after.body and after.body.named_children else ""
        # Some formatters want a blank line before the last brace.
        return re.sub(r"\n+(?=\}\s*\Z)", "\n\n", code) if re.search(r"\n\n\}\s*\Z", text) else code

    def merged(self, path: Path, text: str, addition: str) -> str | None:
        old, new = ParsedClass(text), ParsedClass(addition)
        shared = (word for word in old.words & new.words if word[0].isupper())
        if old.package != new.package or any(old.qualified(word) != new.qualified(word) for word in shared):
            return None
        assert old.body
        last = old.body.children[-2]
        methods = "".join(f"\n\n{margin(addition, node)}{source(node)}" for node in new.tests.values())
        at = end_of_line(text, last) if last.type != "line_comment" else last.end_byte
        lacking = (node for name, node in new.rules.items() if name not in old.rules)
        rules = "".join(f"\n{margin(addition, node)}{source(node)}\n" for node in lacking)
        edits = [inserting(end_of_line(text, old.body.children[0]), rules), inserting(at, methods)]
        return _importing(spliced(text, edits), new.imports)

    def moved(
        self, path: Path, text: str, module: str, source: SourceFile, is_free: Callable[[Path], bool]
    ) -> tuple[Path, str]:
        """A class's own tests move to its package, and so go on seeing what only that package may."""
        old, name, new_name = ParsedClass(text), module.rpartition(".")[2], PurePosixPath(source.path).stem
        renamed, package = {name: new_name}, old.package
        if is_named_after(path, name):
            package = source.format
            target = next(one for one in self._places.paths(source.path, package) if one == path or is_free(one))
            renamed[path.stem], path = target.stem, target
        edits = _renaming(old.type or old.root, renamed)
        heading = f"package {package};" * bool(package)
        edits += [replacing(old.heading, heading) if old.heading else inserting(parts(old.root)[0].start_byte, heading)]
        new = ParsedClass(spliced(text, edits))
        # Former neighbours now need an import, and new ones need none.
        classes = {old.qualified(word) for word in old.words} & self._sources.keys() | {_class_in(source)}
        nested = {one for one in new.imports if one.removeprefix("static ").startswith(f"{module}.")}
        needed = {one for one in classes if one.rpartition(".")[0] != package}
        needed |= {one.replace(module, _class_in(source)) for one in nested}
        stale = (classes | {module} | nested) - needed
        return path, _importing(cut(new.code, (new.imports[one] for one in stale & new.imports.keys())), needed)


def _importing(code: str, wanted: Iterable[str]) -> str:
    """Each new import goes in order among those of its kind."""
    for one in sorted(set(wanted) - ParsedClass(code).imports.keys()):
        parsed, statement = ParsedClass(code), f"import {one};"
        kin = {other: node for other, node in parsed.imports.items() if (" " in other) == (" " in one)}
        if later := [node for other, node in kin.items() if other > one]:
            edit = inserting(later[0].start_byte, f"{statement}\n")
        elif kin:
            edit = inserting(end_of_line(code, [*kin.values()][-1]), f"\n{statement}")
        else:
            following = [*(parsed.imports.values() if " " in one else ()), parsed.type or parsed.root]
            edit = inserting(following[0].start_byte, f"{statement}\n\n")
        code = spliced(code, [edit])
    return code


def _renaming(node: Node, names: Mapping[str, str]) -> list[Edit]:
    return [replacing(word, names[text(word)]) for word in descendants(node, *NAMES) if text(word) in names]


def _class_in(file: SourceFile) -> str:
    return f"{file.format}.{PurePosixPath(file.path).stem}".lstrip(".")


def _source_of(method: Node) -> Node | None:
    """The annotation that gives it its rows, if it has only one."""
    sources = [node for node in descendants(method, "annotation") if field(node, "name").endswith("Source")]
    return sources[0] if len(sources) == 1 else None


def _columns(method: Node) -> dict[str, Node]:
    """Its parameters but those that JUnit fills, which have an annotation."""
    listed = parts(method.child_by_field_name("parameters"))
    return {field(node, "name"): node for node in listed if not modifiers(node)}


def _rows(name: str, method: Node) -> dict[str, Node]:
    table, columns = _source_of(method), _columns(method)
    given = parts(table.child_by_field_name("arguments")) if table and field(table, "name") == "CsvSource" else []
    rows: dict[str, Node] = {}
    for row in (row for node in given if node.type == "element_value_array_initializer" for row in parts(node)):
        if row.type != "string_literal" or len(cells := cells_in(text(row)[1:-1])) != len(columns):
            return {}
        rows[unique(row_name(name, zip(columns, cells, strict=True)), rows, " #{}")] = row
    return rows


def _syntax(member: Node, row: Node | None) -> str:
    """That of a row is what it would be as a single test."""
    left_out, literals = {member.child_by_field_name("name")}, {}
    if row and (table := _source_of(member)):
        columns = _columns(member)
        left_out.update(token for node in (table, *columns.values()) for token in tokens(node))
        for (name, column), cell in zip(columns.items(), cells_in(text(row)[1:-1]), strict=True):
            literals[name] = [*map(text, tokens(parse(f"{as_literal(cell, field(column, 'type'))};".encode())))]
        literals["ParameterizedTest"] = ["Test"]
    own = (token for token in tokens(member) if token not in left_out)
    words = (word for token in own for word in literals.get(text(token) * (token.type in NAMES), [text(token)]))
    return fingerprint([*words, *remarks(member)])
