"""The project's classes, and what their names mean in each file."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from jstc_tui.domain.case import Export, Value
from jstc_tui.languages.java.abilities import SAMPLES
from jstc_tui.languages.java.syntax import (
    annotations_of,
    descendants,
    field,
    line,
    listed,
    literal,
    modifiers,
    names_in,
    parts,
    split_name,
    text,
    type_name,
    written_type,
)

KINDS = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_ANY_ERROR = ("Throwable", "Exception", "RuntimeException", "IllegalStateException")  # the usual sample is one
_PLAIN = {"String": '"failed"', "int": "1", "Integer": "1", "long": "1L", "Long": "1L"}


@dataclass(frozen=True)
class Unit:
    """One source file."""

    path: str
    root: Node

    @cached_property
    def package(self) -> str:
        return next((text(parts(node)[-1]) for node in parts(self.root) if node.type == "package_declaration"), "")

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.root)

    @cached_property
    def imports(self) -> list[str]:
        """As written, without the keywords."""
        found = (text(node) for node in parts(self.root) if node.type == "import_declaration")
        return [statement.rstrip("; ").split()[-1] for statement in found]


@dataclass(frozen=True, eq=False)
class Class:
    unit: Unit
    node: Node
    outer: Class | None = None

    @cached_property
    def path(self) -> tuple[str, ...]:
        return (*(self.outer.path if self.outer else ()), field(self.node, "name"))

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def binary_name(self) -> str:
        return f"{self.unit.package}.{'$'.join(self.path)}".lstrip(".")

    @property
    def kind(self) -> str:
        return self.node.type.removesuffix("_declaration")

    @property
    def is_abstract(self) -> bool:
        return self.kind == "interface" or "abstract" in modifiers(self.node)

    @property
    def is_visible(self) -> bool:
        """To a test in its own package."""
        return "private" not in modifiers(self.node) and (self.outer is None or self.outer.is_visible)

    @property
    def is_inner(self) -> bool:
        nested = self.outer is not None and self.outer.kind != "interface"
        return nested and self.kind == "class" and "static" not in modifiers(self.node)

    @cached_property
    def members(self) -> list[Node]:
        body = parts(self.node.child_by_field_name("body"))
        return [one for node in body for one in (parts(node) if node.type == "enum_body_declarations" else [node])]

    @cached_property
    def methods(self) -> list[Node]:
        return [member for member in self.members if member.type == "method_declaration"]

    @cached_property
    def fields(self) -> dict[str, Node]:
        """Each name's declaration. A record's components count."""
        declared = [node for node in self.members if node.type in ("field_declaration", "constant_declaration")]
        found = {field(one, "name"): node for node in declared for one in node.children_by_field_name("declarator")}
        return found | {field(node, "name"): node for node in parts(self.node.child_by_field_name("parameters"))}

    @property
    def parents(self) -> list[str]:
        clauses = (n for n in parts(self.node) if n.type in ("superclass", "super_interfaces", "extends_interfaces"))
        listed = (node for clause in clauses for node in parts(clause))
        return [written_type(one) for node in listed for one in (parts(node) if node.type == "type_list" else [node])]

    @property
    def has_constructor_parameters(self) -> bool:
        """In all the constructors that are written, or that Lombok makes of its final fields."""
        written = [node for node in self.members if node.type == "constructor_declaration"]
        has_plain = any(not parts(node.child_by_field_name("parameters")) for node in written)
        return not has_plain and bool(
            written or modifiers(self.node) & {"@RequiredArgsConstructor", "@AllArgsConstructor"}
        )

    def export(self, *members: str) -> Export:
        return Export(self.unit.path, (*self.path, *members))


class Catalogue:
    def __init__(self, units: list[Unit]) -> None:
        self.units = {unit.path: unit for unit in units}
        self.classes = [found for unit in units for found in _classes(unit, parts(unit.root), None)]
        self._named: dict[str, list[Class]] = defaultdict(list)
        for found in self.classes:
            self._named[found.path[-1]].append(found)

    @cached_property
    def tested_types(self) -> set[str]:
        """The names that follow an instanceof."""
        sources = (text(unit.root) for unit in self.units.values())
        return {name for source in sources for name in re.findall(r"\binstanceof\s+(?:final\s+)?(\w+)", source)}

    @cached_property
    def ambiguous(self) -> set[Class]:
        """Those that share their name with another, or with a type that search has samples of."""
        counts = Counter([*(one.name for one in self.classes), *SAMPLES])
        return {one for one in self.classes if counts[one.name] > 1}

    def key(self, found: Class) -> str:
        """The name by which search knows it as a type."""
        return f"{found.unit.package}.{found.name}".lstrip(".") if found in self.ambiguous else found.name

    def declared(self, type: Node | None, unit: Unit) -> Class | None:
        """As the compiler sees it: a top-level class of another package must be imported, or written in full."""
        found = self.find(name := written_type(type), unit)
        if found is None or found.outer or split_name(name)[0] or found.unit.package == unit.package:
            return found
        return found if {f"{found.unit.package}.{last}" for last in (name, "*")} & {*unit.imports} else None

    def find(self, name: str, unit: Unit | None) -> Class | None:
        """The nearest class of that name: in the file, imported, in the package, or anywhere."""
        package, rest = split_name(name)
        path = tuple(rest.split("."))
        imports = [f"{package}.{path[0]}"] if package else unit.imports if unit else []
        imported = next((one for one in imports if one.endswith(f".{path[0]}")), "")
        found = [one for one in self._named.get(path[-1], ()) if one.path[-len(path) :] == path]
        found = [one for one in found if not imported or f"{one.unit.package}.{one.name}.".startswith(f"{imported}.")]
        return min(
            found,
            key=lambda one: (
                one.unit is not unit,
                not unit or one.unit.package != unit.package,
                f"{one.unit.package}.*" not in imports,
                len(one.path),
            ),
            default=None,
        )

    def lineage(self, start: Class) -> list[Class]:
        """The class, then its supertypes within the project."""
        found = [start]
        for known in found:
            found += [one for name in known.parents if (one := self.find(name, known.unit)) and one not in found]
        return found

    def constants(self) -> dict[str, tuple[Value, ...]]:
        """Enum constants and static final fields, by each class that they are an instance of.

        "Class" has the platform's classes that the code names as values.
        """
        found: dict[str, list[Value]] = defaultdict(list)
        for unit in dict.fromkeys(owner.unit for owner in self.classes):
            imported = {name.rpartition(".")[2]: name for name in unit.imports if name.startswith("java.")}
            imported |= {
                name: f"java.lang.{name}" for name in ("Object", "Number", "Class", "Long", "Double", "Boolean")
            }
            named = (type_name(parts(node)[0]) for node in descendants(unit.root, "class_literal"))
            found["Class"] += (Export(imported[name], ("class",), external=True) for name in named if name in imported)
        for owner in self.classes:
            for name, type in self._constants_of(owner) if owner.is_visible else ():
                for supertype in self.lineage(type):
                    found[self.key(supertype)].append(owner.export(name))
        return {name: tuple(dict.fromkeys(values)) for name, values in found.items() if values}

    def _constants_of(self, owner: Class) -> Iterator[tuple[str, Class]]:
        yield from ((field(node, "name"), owner) for node in owner.members if node.type == "enum_constant")
        for name, node in owner.fields.items():
            words = modifiers(node)
            is_constant = owner.kind == "interface" or ({"static", "final"} <= words and "private" not in words)
            if is_constant and (type := self.declared(node.child_by_field_name("type"), owner.unit)):
                yield name, type

    def accessors(self) -> set[tuple[str, int, str]]:
        """The file, line and name of each one that the compiler adds to a record."""
        records = (one for one in self.classes if one.kind == "record")
        return {(one.unit.path, line(one.node), name) for one in records for name in one.fields}

    def text_of(self, node: Node, owner: Class) -> str | None:
        """The value of a constant expression in that class, if it is made of the project's texts."""
        if found := literal(node):
            return str(found.value)
        if node.type == "binary_expression":
            left, right = (self.text_of(side, owner) for side in parts(node))
            return None if left is None or right is None else left + right
        holder, _, name = text(node).rpartition(".")
        imported = next((one.split(".")[-2] for one in owner.unit.imports if one.endswith(f".{name}")), "")
        start = self.find(holder or imported, owner.unit) if holder or imported else owner
        for one in self.lineage(start) if start else ():
            for declarator in one.fields[name].children_by_field_name("declarator") if name in one.fields else ():
                value = declarator.child_by_field_name("value")
                if value and field(declarator, "name") == name and value != node:
                    return self.text_of(value, one)
        return None

    def errors(self) -> Iterator[str]:
        """An instance of each exception that the code handles, for a double to fail with."""
        for unit in self.units.values():
            handlers = (
                annotations_of(one).get("ExceptionHandler", {}) for one in descendants(unit.root, "method_declaration")
            )
            types = [parts(one)[0] for elements in handlers for one in listed(elements.get("value")) if parts(one)]
            types += (one for caught in descendants(unit.root, "catch_type") for one in parts(caught))
            for type in types:
                name, own = written_type(type), self.declared(type, unit)
                imported = next((one for one in unit.imports if one.endswith(f".{name}")), "")
                if own is None and (imported or name not in _ANY_ERROR):
                    yield f'new {imported or (name if "." in name else f"java.lang.{name}")}("failed")'
                elif own and (arguments := _plain_arguments(own)) is not None:
                    yield f"new {own.binary_name.replace('$', '.')}({arguments})"

    def used_by(self, unit: Unit) -> list[str]:
        """The other files whose classes it names."""
        names = unit.names & self._named.keys()
        return sorted({found.unit.path for name in names if (found := self.find(name, unit))} - {unit.path})


def _plain_arguments(error: Class) -> str | None:
    """For a constructor that takes only texts and numbers."""
    written = (node for node in error.members if node.type == "constructor_declaration")
    lists = [[field(one, "type") for one in parts(node.child_by_field_name("parameters"))] for node in written]
    plain = (types for types in lists or [[]] if all(type in _PLAIN for type in types))
    return next((", ".join(map(_PLAIN.__getitem__, types)) for types in plain), None)


def _classes(unit: Unit, nodes: list[Node], outer: Class | None) -> Iterator[Class]:
    for node in nodes:
        if node.type in KINDS:
            yield (found := Class(unit, node, outer))
            yield from _classes(unit, found.members, found)
