"""A file of tests, parsed: its suites, tests, hooks and imports."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tree_sitter import Node

from jstc_tui.domain.generated import fingerprint
from jstc_tui.domain.suite import Block
from jstc_tui.domain.tables import row_name
from jstc_tui.languages.javascript.analysis.syntax import (
    FUNCTIONS,
    TooDeep,
    Tree,
    arguments,
    callee,
    field,
    key_name,
    literal,
    parameters,
    parts,
    string,
    text,
)
from jstc_tui.languages.naming import unique
from jstc_tui.languages.splicing import encoded, remarks, tokens

_ROLES = {
    "suite": re.compile(r"[xf]?describe|context|suite"),
    "test": re.compile(r"[xf]?(it|test)|specify"),
    "hook": re.compile(r"(before|after)(Each|All)?|setup|teardown|suite(Setup|Teardown)"),
}
_LOADER = re.compile(r"require|import|importFresh\w*")
_TAKES_A_PATH = re.compile(r"require(\.resolve)?|import|(importFresh|forgetModules)\w*|(jest|vi)\.\w+|URL")
_PATTERNS = ("object_pattern", "named_imports")


def block_name(group: str, title: str) -> str:
    return f"{group}: {title}" if group else title


@dataclass(frozen=True)
class Part:
    """A statement that calls `describe`, `it` or a hook."""

    role: str
    statement: Node
    call: Node
    function: Node | None  # `afterEach(cleanUp)` has none
    row: Node | None = None  # of a table, where it stands for only that

    @property
    def rows(self) -> list[Node]:
        """None unless it is a table of objects, as jstc writes them."""
        table = callee(self.call)
        is_each = table.type == "call_expression" and text(callee(table)).endswith(".each")
        arrays = (node for node in arguments(table) if is_each and node.type == "array")
        listed = [node for array in arrays for node in array.named_children if node.type != "comment"]
        return listed if all(row.type == "object" for row in listed) else []

    @property
    def title(self) -> str:
        first = arguments(self.call)[0]
        return string(first) or text(first)

    @property
    def rest(self) -> list[Node]:
        """The arguments after its title."""
        return arguments(self.call)[1:]

    @property
    def body(self) -> Node:
        return field(self.function or self.call, "body")


@dataclass(frozen=True)
class Load:
    statement: Node
    specifier: Node
    pattern: Node | None  # the braces that name its members
    bindings: dict[str, Node]  # by local name: the member between the braces, or else the name itself

    def origin(self, name: str) -> tuple[str, ...]:
        member = self.bindings[name]
        return string(self.specifier), text(next(tokens(member))) if member.parent == self.pattern else ""


class Script:
    def __init__(self, path: Path, source: str) -> None:
        self.path, self.source = path, source
        self.tree = Tree(encoded(source), path.suffix)
        self.root = self.tree.root

    @classmethod
    def parsed(cls, path: Path, source: str) -> Script | None:
        try:
            script = cls(path, source)
        except TooDeep:
            return None
        return None if script.root.has_error else script

    @cached_property
    def parts(self) -> dict[Node, Part]:
        """By statement, in order. Nothing inside a test or a hook counts."""
        found: dict[Node, Part] = {}
        for statement in self.tree.find("expression_statement"):
            around = (found[node] for node in self.tree.ancestors(statement) if node in found)
            if (part := _part(statement)) and all(outer.role == "suite" for outer in around):
                found[statement] = part
        return found

    def within(self, body: Node, *roles: str) -> list[Part]:
        return [self.parts[node] for node in parts(body) if node in self.parts and self.parts[node].role in roles]

    def set_up(self, body: Node) -> list[Node]:
        """Its statements other than suites and tests."""
        return [node for node in parts(body) if node not in self.parts or self.parts[node].role == "hook"]

    def suites_around(self, node: Node) -> list[Part]:
        """Innermost first."""
        return [self.parts[outer] for outer in self.tree.ancestors(node) if outer in self.parts]

    @cached_property
    def tests(self) -> dict[str, Part]:
        found: dict[str, Part] = {}
        for part in (part for part in self.parts.values() if part.role == "test"):
            suites = self.suites_around(part.statement)
            name = block_name(suites[0].title if suites else "", part.title)
            for one in [replace(part, row=row) for row in part.rows] or [part]:
                cells = ((column, " ".join(_values(cell))) for column, cell in _cells(one.row))
                found[unique(row_name(name, cells) if one.row else name, found, " #{}")] = one
        return found

    def block(self, name: str) -> Block:
        test = self.tests[name]
        words = words_of(test.statement)
        for suite in self.suites_around(test.statement)[:1]:
            words = words.union(re.findall(r"[\w$]+", suite.title), *map(words_of, self.set_up(suite.body)))
        words |= {load.origin(alias)[1] for load in self.loads for alias in words & load.bindings.keys()} - {""}
        syntax = fingerprint(_row_values(test) if test.row else _values(field(test.call, "function"), *test.rest))
        return Block(name, fingerprint([syntax, *remarks(test.statement)]), frozenset(words))

    @cached_property
    def paths(self) -> dict[Node, bool]:
        """The strings that name a file from the test's folder, each with whether it is imported, and so a URL."""
        found = {load.specifier: "import" in text(load.statement) for load in self.loads}
        for call in self.tree.find("call_expression", "new_expression"):
            if _TAKES_A_PATH.fullmatch(text(callee(call))):
                found = dict.fromkeys(arguments(call)[:1], False) | found
        return {node: is_url for node, is_url in found.items() if re.match(r"\.\.?(/|$)", string(node))}

    @cached_property
    def loads(self) -> list[Load]:
        found = []
        for statement in self.tree.find("import_statement"):
            clause = next((node for node in parts(statement) if node.type == "import_clause"), None)
            found.append(_load(statement, field(statement, "source"), parts(clause)))
        for call in self.tree.find("call_expression"):
            given = arguments(call)
            if given and string(given[0]) and _LOADER.fullmatch(text(callee(call))):
                around = list(self.tree.ancestors(call))
                statement = next(node for node in around if node.type.endswith(("statement", "declaration")))
                holder = next(
                    (node for node in around if node.type not in ("await_expression", "as_expression")), statement
                )
                target = holder.child_by_field_name("name") or holder.child_by_field_name("left")
                found.append(_load(statement, given[0], [target] if target else []))
        return found


def _part(statement: Node) -> Part | None:
    call = next(iter(parts(statement)), statement)
    if call.type != "call_expression" or not arguments(call):
        return None
    name = text(next(tokens(call)))
    role = next((role for role, pattern in _ROLES.items() if pattern.fullmatch(name)), "")
    function = next((node for node in arguments(call) if node.type in FUNCTIONS), None)
    return Part(role, statement, call, function) if role and (function or role == "hook") else None


def _load(statement: Node, specifier: Node, targets: list[Node]) -> Load:
    pattern = next((node for node in targets if node.type in _PATTERNS), None)
    members = [*(node for node in targets if node != pattern), *parts(pattern)]
    return Load(statement, specifier, pattern, {text([*tokens(member)][-1]): member for member in members})


def words_of(node: Node) -> set[str]:
    return {text(token) for token in tokens(node, "string") if token.type.endswith("identifier")}


def syntax_of(*nodes: Node) -> str:
    return fingerprint(_values(*nodes))


def _values(*nodes: Node) -> Iterator[str]:
    """A key reads the same with and without quotes, and a literal however it is spelt."""
    for token in (token for node in nodes for token in tokens(node, "string")):
        value = literal(token) if token.type in ("string", "number") else ()
        is_key = token.parent is not None and token.parent.child_by_field_name("key") == token
        yield text(token) if not value else str(value[0]) if is_key else repr(value[0])


def _cells(row: Node | None) -> list[tuple[str, Node]]:
    return [
        (key_name(field(cell, "key")), field(cell, "value")) if cell.type == "pair" else (text(cell), cell)
        for cell in parts(row)
    ]


def _row_values(test: Part) -> Iterator[str]:
    """Those that it would have as a single test, and then any cells that it does not use."""
    cells = dict(_cells(test.row))
    *runner, _dot, _each = _values(callee(callee(test.call)))
    yield from runner
    columns = {token for node in parameters(test.function or test.call) for token in tokens(node)}
    own = [token for node in test.rest for token in tokens(node, "string") if token not in columns]
    used = {token: text(token) for token in own if token.type == "identifier" and text(token) in cells}
    yield from _values(*(cells[used[token]] if token in used else token for token in own))
    yield from _values(*(cell for column, cell in cells.items() if column not in used.values()))
