"""What each function's body does: its literals, guards, shared state and outside needs."""

from collections import defaultdict
from dataclasses import dataclass
from dataclasses import field as default

from tree_sitter import Node

from jstc_tui.domain.case import Scalar
from jstc_tui.languages.javascript.analysis.parsed import Span
from jstc_tui.languages.javascript.analysis.references import required
from jstc_tui.languages.javascript.analysis.scopes import Binding, Scopes
from jstc_tui.languages.javascript.analysis.syntax import (
    DEFINITIONS,
    FUNCTIONS,
    Tree,
    bare,
    brief,
    callee,
    dotted,
    field,
    literal,
    member,
    parts,
    text,
)
from jstc_tui.languages.javascript.analysis.vocabulary import MUTATORS

_MAX_LITERAL = 120
_DIRECTIVES = ("expression_statement", "import_statement", "import_require_clause", "export_statement")


@dataclass
class Body:
    constants: list[Scalar] = default(default_factory=list)
    patterns: list[str] = default(default_factory=list)
    guards: list[tuple[int, str]] = default(default_factory=list)
    reads: set[str] = default(default_factory=set)
    writes: set[str] = default(default_factory=set)
    needs: set[Span] = default(default_factory=set)
    results: list[Node] = default(default_factory=list)


class Bodies:
    """Look a function up to get its Body, or the tree's root for the code outside all functions."""

    def __init__(self, tree: Tree, scopes: Scopes) -> None:
        self._tree = tree
        self._bodies: dict[Node, Body] = defaultdict(Body)
        self._read_literals()
        self._read_exits()
        self._read_fields()
        for binding in scopes:
            self._read_variable(binding)

    def __getitem__(self, function: Node) -> Body:
        return self._bodies[function]

    def _read_literals(self) -> None:
        tree = self._tree
        for node in tree.find("string", "template_string", "number", "regex"):
            parent = tree.parent(node)
            directive = parent.type in _DIRECTIVES
            if directive or (parent.type == "arguments" and required(tree.parent(parent))):
                continue
            values = literal(parent if parent.type == "unary_expression" else node) or literal(node)
            for function in tree.functions_around(node) or [tree.root]:
                if node.type == "regex":
                    self[function].patterns.append(text(field(node, "pattern")))
                elif node.end_byte - node.start_byte <= _MAX_LITERAL:
                    self[function].constants += values

    def _read_exits(self) -> None:
        tree = self._tree
        for node in tree.find("throw_statement"):
            if (function := tree.function_around(node)) and (condition := " && ".join(self._conditions(node))):
                self[function].guards.append((tree.line(node), condition))
        for node in tree.find("return_statement"):
            self[tree.function_around(node) or tree.root].results += map(bare, parts(node))
        for node in tree.find("arrow_function"):
            self[node].results.append(bare(field(node, "body")))

    def _conditions(self, node: Node) -> list[str]:
        """The `if` tests that lead to `node` within its function, outermost first."""
        found: list[str] = []
        for ancestor in self._tree.ancestors(node):
            if ancestor.type in FUNCTIONS or ancestor.type == "catch_clause":
                return found if ancestor.type in FUNCTIONS else []
            if ancestor.type == "if_statement":
                test = brief(bare(field(ancestor, "condition")), 160)
                found.insert(0, f"!({test})" if node.type == "else_clause" else test)
            node = ancestor
        return [f"({test})" if "||" in test and len(found) > 1 else test for test in found]

    def _read_fields(self) -> None:
        for this in self._tree.find("this"):
            access = self._tree.parent(this)
            if access.type != "member_expression" or self._tree.parent(access).type == "call_expression":
                continue
            for function in self._tree.functions_around(this):
                self._touch(function, access, text(field(access, "property")), "this.")
                if function.type != "arrow_function":
                    break

    def _read_variable(self, binding: Binding) -> None:
        uses = () if binding.parameter else binding.uses
        outside = [(use, function) for use in uses for function in self._closures(use, binding)]
        if not outside:
            return
        fixed = binding.module or (binding.value and (binding.value.type in DEFINITIONS or required(binding.value)))
        changeable = not fixed and any(self._changes(use) for use, _ in outside)
        statement = binding.declaration
        if statement.type == "variable_declarator":
            statement = self._tree.parent(statement)
        for use, function in outside:
            if not statement.start_byte <= function.start_byte < statement.end_byte:
                self[function].needs.add((statement.start_byte, statement.end_byte))
            if changeable:
                self._touch(function, use, binding.name)

    def _closures(self, use: Node, binding: Binding) -> tuple[Node, ...]:
        """The functions around a use that the variable is not local to."""
        chain = self._tree.functions_around(use)
        return chain[: chain.index(binding.function)] if binding.function in chain else chain

    def _touch(self, function: Node, use: Node, name: str, prefix: str = "") -> None:
        parent = self._tree.parent(use)
        if self._changes(use):
            self[function].writes.add(prefix + name)
        if parent.type != "assignment_expression" or field(parent, "left") != use:
            self[function].reads.add(prefix + name)

    def _changes(self, node: Node) -> bool:
        """Whether this use assigns to the value, or to anything inside it."""
        parent = self._tree.parent(node)
        match parent.type:
            case "assignment_expression" | "augmented_assignment_expression":
                return field(parent, "left") == node
            case "update_expression":
                return True
            case "unary_expression":
                return text(field(parent, "operator")) == "delete"
            case "member_expression" | "subscript_expression":
                return field(parent, "object") == node and self._changes(parent)
            case "call_expression":
                return (access := member(node)) is not None and access[1] in MUTATORS
            case "arguments":
                return parts(parent)[0] == node and dotted(callee(self._tree.parent(parent))) == ("Object", "assign")
        return False
