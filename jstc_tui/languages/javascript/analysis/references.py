"""Follows an expression to what it names: one of the file's functions, or something imported."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from jstc_tui.languages.javascript.analysis.scopes import Scopes, Steps
from jstc_tui.languages.javascript.analysis.syntax import (
    CLASSES,
    DEFINITIONS,
    Tree,
    arguments,
    bare,
    callee,
    dotted,
    field,
    key_name,
    member,
    parts,
    string,
    text,
)

INSTANCE = "prototype"
_INTEROP = re.compile(r"_+(import(Default|Star)|interopRequire\w+|toESM)")
_MAX_HOPS = 12


@dataclass(frozen=True)
class Reference:
    """`path` leads from `module` if there is one, else from a name in the file. INSTANCE steps to an instance."""

    path: Steps = ()
    module: str = ""
    definition: Node | None = None


def required(node: Node) -> Node | None:
    """The specifier in `require(...)` or `import(...)`."""
    loads = node.type == "call_expression" and field(node, "function").text in (b"require", b"import")
    return next(iter(arguments(node)), None) if loads else None


def constructor_of(node: Node) -> Node:
    """The node that stands for a class. A function stands for itself."""
    methods = parts(node.child_by_field_name("body")) if node.type in CLASSES else []
    return next((method for method in methods if is_constructor(method)), node)


def base_of(node: Node) -> Node | None:
    """What a class extends."""
    heritage = [part for part in parts(node) if part.type == "class_heritage"] if node.type in CLASSES else []
    base = next((part for part in parts(heritage[0]) if part.type != "implements_clause"), None) if heritage else None
    return field(base, "value") if base and base.type == "extends_clause" else base


def is_constructor(node: Node) -> bool:
    return node.type == "method_definition" and field(node, "name").text == b"constructor"


def _own(path: Steps) -> Steps:
    """Spells `module.exports` one way."""
    return path[1:] if path[:2] == ("module", "exports") else path


class References:
    def __init__(self, tree: Tree, scopes: Scopes) -> None:
        self._tree = tree
        self._scopes = scopes
        self._places: dict[Node, Steps] = {}
        self._resolved: dict[Node, Reference | None] = {}
        self._stored: dict[Steps, Node] = {}
        for node in tree.find(*DEFINITIONS):
            self._stored[self.place(node)] = node
        for assignment in tree.find("assignment_expression"):
            target, value = field(assignment, "left"), bare(field(assignment, "right"))
            if value.type in (*DEFINITIONS, "assignment_expression", "new_expression", "identifier", "call_expression"):
                self._stored.setdefault(self._spelled(target), value)
        self._stored.pop((), None)
        self._fields: dict[Steps, list[Node]] = {}
        for this in tree.find("this"):
            if (access := tree.parent(this)).type == "member_expression":
                self._fields.setdefault(self._spelled(access), []).append(access)

    def place(self, node: Node) -> Steps:
        """Where a function, class or object is put, such as (Basket, prototype, add). Empty if it is only passed."""
        if node not in self._places:
            self._places[node] = self._place(node)
        return self._places[node]

    def resolve(self, node: Node, hops: int = 0) -> Reference | None:
        node = bare(node)
        if node not in self._resolved:
            if hops > _MAX_HOPS:
                return None
            self._resolved[node] = self._resolve(node, hops)
        return self._resolved[node]

    def _resolve(self, node: Node, hops: int) -> Reference | None:
        if node.type in DEFINITIONS:
            return Reference(self.place(node), definition=constructor_of(node))
        if node.type in ("identifier", "shorthand_property_identifier"):
            return self._variable(node, hops)
        if node.type == "this":
            return Reference(path) if (path := self.receiver(node)) else None
        if node.type == "super":
            base = next(filter(None, map(base_of, self._tree.ancestors(node))), None)
            found = self.resolve(base, hops + 1) if base else None
            return (
                found if self._tree.parent(node).type == "call_expression" else self._follow(found, (INSTANCE,), hops)
            )
        if node.type == "assignment_expression":
            return self.resolve(field(node, "right"), hops + 1)
        if node.type == "new_expression":
            return self._follow(self.resolve(callee(node), hops + 1), (INSTANCE,), hops)
        if access := member(node):
            return self._follow(self.resolve(access[0], hops + 1), (access[1],), hops) if access[1] else None
        if specifier := required(node):
            return Reference(module=module) if (module := string(specifier)) else None
        if (
            node.type == "call_expression"
            and arguments(node)
            and _INTEROP.fullmatch("".join(dotted(callee(node))[-1:]))
        ):
            return self.resolve(arguments(node)[0], hops + 1)
        return None

    def receiver(self, node: Node) -> Steps:
        """What `this` is at `node`."""
        around = (a for a in self._tree.ancestors(node) if a.type in DEFINITIONS and a.type != "arrow_function")
        function = next(around, None)
        place = self.place(function) if function else ()
        builds = function and (is_constructor(function) or function.type in CLASSES or place and place[-1][0].isupper())
        return (*place, INSTANCE) if builds else place[:-1]

    def constructor(self, place: Steps) -> Node | None:
        stored = self._stored.get(place)
        return constructor_of(stored) if stored else None

    def same_field(self, access: Node) -> list[Node]:
        """The other places where `this.name` means what it does at `access`."""
        return [other for other in self._fields.get(self._spelled(access), ()) if other != access]

    def _variable(self, node: Node, hops: int) -> Reference | None:
        binding = self._scopes.get(node)
        if binding is None:
            return Reference((text(node),))
        if binding.module:
            return Reference(binding.path, binding.module)
        if binding.value and (found := self._follow(self.resolve(binding.value, hops + 1), binding.path, hops)):
            return found
        if binding.parameter or binding.value:
            return Reference((binding.name,))
        return self._follow(Reference(), (binding.name,), hops)

    def _follow(self, start: Reference | None, steps: Steps, hops: int) -> Reference | None:
        if start is None or not steps:
            return start
        if start.module:
            return Reference(start.path + steps, start.module)
        path = _own(start.path + steps)
        stored = self._stored.get(path)
        found = self.resolve(stored, hops + 3) if stored else None
        return found if found and (found.module or found.definition or INSTANCE in found.path) else Reference(path)

    def _spelled(self, target: Node) -> Steps:
        path = dotted(target)
        if path[:1] == ("this",):
            return (*self.receiver(target), *path[1:])
        return _own(path)

    def _place(self, node: Node) -> Steps:
        parent = self._tree.parent(node)
        name = node.child_by_field_name("name")
        if node.type == "method_definition" or parent.type in ("pair", "field_definition", "public_field_definition"):
            return self._member_place(node if node.type == "method_definition" else parent)
        if parent.type == "variable_declarator" and field(parent, "name").type == "identifier":
            return (text(field(parent, "name")),)
        while parent.type == self._tree.parent(parent).type == "assignment_expression":
            parent = self._tree.parent(parent)  # In `a = b = f`, the first name is the usual one.
        if parent.type == "assignment_expression" and (path := self._spelled(field(parent, "left"))):
            return (text(name),) if name and path == ("exports",) else path
        if name:
            return (text(name),)
        if parent.type == "arguments" and node.type == "object":
            call = self._tree.parent(parent)
            return _own(dotted(arguments(call)[0])) if dotted(callee(call))[-1:] in (("assign",), ("extend",)) else ()
        return ("default",) if parent.type == "export_statement" else ()

    def _member_place(self, entry: Node) -> Steps:
        holder = self._tree.parent(entry)
        key = field(entry, {"pair": "key", "field_definition": "property"}.get(entry.type, "name"))
        name = key_name(key) or text(key)
        if holder.type != "class_body":
            return (*self.place(holder), name)
        owner = self.place(self._tree.parent(holder)) or ("class",)
        if is_constructor(entry):
            return owner
        return (*owner, name) if any(part.type == "static" for part in entry.children) else (*owner, INSTANCE, name)
