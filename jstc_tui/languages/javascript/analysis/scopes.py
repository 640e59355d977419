"""Which declaration each identifier of a file refers to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from dataclasses import field as default

from tree_sitter import Node

from jstc_tui.domain.code import ELEMENT
from jstc_tui.languages.javascript.analysis.syntax import (
    DEFINITIONS,
    FUNCTIONS,
    Tree,
    bare,
    defaulted,
    field,
    key_name,
    parameters,
    parts,
    string,
    text,
)

Steps = tuple[str, ...]
_BLOCKS = frozenset({"statement_block", "for_statement", "for_in_statement", "switch_body"})


@dataclass(eq=False)
class Binding:
    name: str
    declaration: Node
    function: Node | None  # the one that it is local to
    value: Node | None = None  # it starts as this expression, followed along `path`
    path: Steps = ()
    module: str = ""  # or as this import, followed along `path`
    parameter: bool = False
    uses: list[Node] = default(default_factory=list)


def targets(pattern: Node, path: Steps = ()) -> Iterator[tuple[Node, Steps]]:
    """Each name that a pattern binds, with the way to its value."""
    match pattern.type:
        case "identifier" | "shorthand_property_identifier_pattern":
            yield pattern, (path if pattern.type == "identifier" else (*path, text(pattern)))
        case _ if sides := defaulted(pattern):
            yield from targets(sides[0], path)
        case "pair_pattern":
            yield from targets(field(pattern, "value"), (*path, key_name(field(pattern, "key"))))
        case "array_pattern":
            for part in parts(pattern):
                yield from targets(part, path if part.type == "rest_pattern" else (*path, ELEMENT))
        case "object_pattern" | "rest_pattern":
            for part in parts(pattern):
                yield from targets(part, path)


class Scopes:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._scopes: dict[Node, dict[str, Binding]] = defaultdict(dict)
        self._bindings: dict[Node, Binding] = {}
        self._declare_variables()
        self._declare_definitions()
        self._declare_imports()
        for node in tree.find("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"):
            if node not in self._bindings and (binding := self._look_up(node)):
                self._bindings[node] = binding
                binding.uses.append(node)

    def __iter__(self) -> Iterator[Binding]:
        return (binding for scope in self._scopes.values() for binding in scope.values())

    def get(self, identifier: Node) -> Binding | None:
        return self._bindings.get(identifier)

    def value(self, node: Node) -> Node:
        """What a variable starts as, through aliases. Any other expression is its own value."""
        for _ in range(4):
            binding = self._bindings.get(node := bare(node))
            if binding is None or binding.value is None or binding.path:
                break
            node = binding.value
        return node

    def _look_up(self, node: Node) -> Binding | None:
        name, parents, scopes = text(node), self._tree.parents, self._scopes
        while (parent := parents.get(node)) is not None:
            if parent in scopes and name in scopes[parent]:
                return scopes[parent][name]
            node = parent
        return None

    def _scope_of(self, node: Node, hoisted: bool) -> Node:
        kinds = FUNCTIONS if hoisted else _BLOCKS
        return next((ancestor for ancestor in self._tree.ancestors(node) if ancestor.type in kinds), self._tree.root)

    def _bind(self, name: Node, scope: Node, declaration: Node, value: Node | None = None, path: Steps = ()) -> Binding:
        function = scope if scope.type in FUNCTIONS else self._tree.function_around(scope)
        fresh = Binding(text(name), declaration, function, path=path)
        binding = self._bindings[name] = self._scopes[scope].setdefault(fresh.name, fresh)
        if value:  # Of two declarations with one name, the later one runs.
            binding.declaration, binding.value, binding.path = declaration, bare(value), path
        return binding

    def _declare_variables(self) -> None:
        tree = self._tree
        for declarator in tree.find("variable_declarator"):
            statement = tree.parent(declarator)
            scope = self._scope_of(statement, hoisted=statement.type == "variable_declaration")
            for name, path in targets(field(declarator, "name")):
                self._bind(name, scope, declarator, declarator.child_by_field_name("value"), path)
        for node in tree.find("for_in_statement", "catch_clause"):
            pattern = node.child_by_field_name("left" if node.child_by_field_name("kind") else "parameter")
            for name, _ in targets(pattern) if pattern else ():
                self._bind(name, node, name)

    def _declare_definitions(self) -> None:
        for node in self._tree.find(*DEFINITIONS):
            for parameter in parameters(node):
                for name, path in targets(parameter):
                    self._bind(name, node, parameter, path=path).parameter = True
            own_name = node.child_by_field_name("name")
            if own_name and node.type.endswith("_declaration"):
                self._bind(own_name, self._scope_of(node, hoisted=True), node, node)
            elif own_name and node.type != "method_definition" and text(own_name) not in self._scopes[node]:
                self._bind(own_name, node, node, node)

    def _declare_imports(self) -> None:
        for statement in self._tree.find("import_statement"):
            clause = next((part for part in parts(statement) if part.type == "import_clause"), None)
            names: list[tuple[Node, Steps]] = []
            for part in parts(clause):
                if part.type == "identifier":
                    names.append((part, ("default",)))
                elif part.type == "namespace_import":
                    names += [(name, ()) for name in parts(part)]
                else:
                    names += [(item.children[-1], (key_name(field(item, "name")),)) for item in parts(part)]
            for name, path in names:
                self._bind(name, self._tree.root, statement, path=path).module = string(field(statement, "source"))
        for clause in self._tree.find("import_require_clause"):
            binding = self._bind(clause.children[0], self._tree.root, self._tree.parent(clause))
            binding.module = string(field(clause, "source"))
