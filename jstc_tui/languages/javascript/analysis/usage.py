"""Infers what a value should be from what the code does with it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tree_sitter import Node

from jstc_tui.domain.case import Scalar
from jstc_tui.domain.code import ELEMENT, RESULT, TYPES, Clue
from jstc_tui.languages.javascript.analysis import vocabulary as words
from jstc_tui.languages.javascript.analysis.clues import MAX_CONSTANTS, Clues, merged, passed_on, within
from jstc_tui.languages.javascript.analysis.references import References
from jstc_tui.languages.javascript.analysis.scopes import Binding, Scopes
from jstc_tui.languages.javascript.analysis.syntax import (
    BUILTIN_TYPES,
    FUNCTIONS,
    Tree,
    arguments,
    bare,
    brief,
    callee,
    defaulted,
    dotted,
    field,
    key_name,
    literal,
    member,
    parameters,
    parts,
    string,
    text,
    type_of,
)

_MAX_ALIASES = 8
_EQUALITY = frozenset({"==", "===", "!=", "!=="})
_ORDER = frozenset({"<", "<=", ">", ">="})
_COUNTER = re.compile(r"[ijkn]|idx|index|pos|.*(Index|\.length.*|\+\+|[-+] ?\d+)")
_MERGES = frozenset({"assign", "extend", "merge", "defaults", "freeze", "structuredClone"})


class Usage:
    """Every clue's path starts at the value that was asked about."""

    def __init__(self, tree: Tree, scopes: Scopes, references: References) -> None:
        self._tree = tree
        self._scopes = scopes
        self._references = references
        self._variables: dict[Binding, tuple[Clue, ...]] = {}
        self._expressions: dict[Node, tuple[Clue, ...]] = {}
        self._parameters: dict[Node, tuple[Clue, ...]] = {}
        self._aliases = 0

    def of_expression(self, node: Node) -> tuple[Clue, ...]:
        if node not in self._expressions:
            self._expressions[node] = ()
            self._expressions[node] = tuple(self._use(node))
        return self._expressions[node]

    def of_pattern(self, pattern: Node) -> Clues:
        """For a parameter, or the left side of a declaration."""
        match pattern.type:
            case "identifier":
                yield from self._of_variable(pattern)
            case _ if sides := defaulted(pattern):
                yield from self._default(sides[1], pattern)
                yield from self.of_pattern(sides[0])
            case "object_pattern":
                yield self._clue("member", "object", 0.9, pattern)
                for part in parts(pattern):
                    yield from self.of_entry(part)
            case "array_pattern":
                yield self._clue("member", "array", 0.9, pattern)
                for part in parts(pattern):
                    yield from within(() if part.type == "rest_pattern" else (ELEMENT,), self.of_pattern(part))
            case "rest_pattern":
                for part in parts(pattern):
                    yield from self.of_pattern(part)

    def of_entry(self, entry: Node) -> Clues:
        """For the object that one entry of a destructuring pattern reads."""
        if entry.type == "rest_pattern":
            yield from self.of_pattern(entry)
            return
        if entry.type == "pair_pattern":
            name, clues = key_name(field(entry, "key")), [*self.of_pattern(field(entry, "value"))]
        elif entry.type == "object_assignment_pattern":
            name = text(field(entry, "left"))
            clues = [*self._default(field(entry, "right"), entry), *self._of_variable(field(entry, "left"))]
        else:
            name, clues = text(entry), [*self._of_variable(entry)]
        if name:
            yield from within((name,), clues or [self._unknown(name, entry)])

    def _clue(self, kind: Any, of: str, confidence: float, at: Node, constants: tuple[Scalar, ...] = ()) -> Clue:
        return Clue(kind, of, (), constants, "", confidence, brief(at), self._tree.line(at))

    def _unknown(self, name: str, at: Node) -> Clue:
        """A member that is read, though nothing but its name shows its type."""
        return self._clue("member", words.type_by_name(name), 0.3, at)

    def _of_variable(self, name: Node) -> tuple[Clue, ...]:
        binding = self._scopes.get(name)
        if binding is None or self._aliases > _MAX_ALIASES:
            return ()
        if binding not in self._variables:
            self._variables[binding] = ()
            self._aliases += 1
            self._variables[binding] = merged(clue for use in binding.uses for clue in self._use(use))
            self._aliases -= 1
        return self._variables[binding]

    def _default(self, value: Node, at: Node, depth: int = 0) -> Clues:
        value = self._scopes.value(value)
        if (kind := type_of(value)) not in ("", "undefined"):
            yield self._clue("default", kind, 0.3 if kind == "null" else 0.8, at, literal(value))
        for pair in parts(value) if kind == "object" and depth < 2 else ():
            if pair.type == "pair" and (name := key_name(field(pair, "key"))):
                yield from within((name,), self._default(field(pair, "value"), pair, depth + 1))

    def _use(self, node: Node) -> Clues:
        parent = self._tree.parent(node)
        match parent.type:
            case "member_expression":
                yield from self._member(text(field(parent, "property")), parent)
            case "subscript_expression":
                yield from self._subscript(node, parent)
            case "arguments":
                yield from self._argument(node, self._tree.parent(parent))
            case "call_expression" | "new_expression":
                yield self._clue("member", "function", 0.9, parent)
            case "binary_expression":
                yield from self._binary(node, parent)
            case "unary_expression" | "update_expression":
                yield from self._unary(parent)
            case "parenthesized_expression" | "await_expression":
                yield from self.of_expression(parent)
            case "variable_declarator":
                yield from self.of_pattern(field(parent, "name"))
            case "assignment_expression" | "augmented_assignment_expression":
                yield from self._assignment(node, parent)
            case "ternary_expression" if node != field(parent, "condition"):
                other = field(parent, "alternative" if node == field(parent, "consequence") else "consequence")
                yield from self._default(other, parent)
                yield from self.of_expression(parent)
            case "ternary_expression" | "if_statement":
                yield self._clue("guard", "boolean", 0.25, node)
            case "switch_statement":
                labels = (case.child_by_field_name("value") for case in parts(field(parent, "body")))
                yield from self._compared(filter(None, labels), node)
            case "for_in_statement" if node == field(parent, "right"):
                listed = text(field(parent, "operator")) == "of"
                yield self._clue("member", "array" if listed else "object", 0.8, parent)
                yield from within((ELEMENT,), self.of_pattern(field(parent, "left")) if listed else ())
            case "spread_element":
                yield from self._spread(parent)
            case "template_substitution":
                yield self._clue("coercion", "string", 0.4, self._tree.parent(parent))
            case "jsx_expression" if self._tree.parent(parent).type == "jsx_element":
                yield self._clue("coercion", "string", 0.4, parent)
            case "throw_statement":
                yield self._clue("passed", "error", 0.5, parent)

    def _member(self, name: str, access: Node) -> Clues:
        outer = self._tree.parent(access)
        call = outer if outer.type == "call_expression" else None
        if name in words.SAME_VALUE and call:
            yield from self.of_expression(call)
        if name == "hasOwnProperty" and call and (key := "".join(map(string, arguments(call)))):
            yield from within((key,), [self._unknown(key, call)])
        if name in words.UNIVERSAL_MEMBERS or name.startswith("#"):
            return
        if call and (kind := words.MEMBER_OF.get(name)) and not self._is_query(name, call):
            yield self._clue("member", kind, 0.85, call)
            yield from self._method(name, call)
            return
        shared = words.SHARED_MEMBERS.get(name, ()) if call or name in ("length", "size", "stack") else ()
        for kind in shared:
            yield self._clue("member", kind, 0.55, call or access)
        if "array" in shared:
            yield from self._method(name, call) if call else ()
            return
        yield self._clue("member", "object", 0.5 if shared else 0.7, access)
        yield from within((name,), self.of_expression(access) or [self._unknown(name, access)])
        if call:
            yield from within((name,), self.of_result(call))

    def _is_query(self, name: str, call: Node) -> bool:
        """`users.find({ active: true })`, which an array's `find` would refuse."""
        return name == "find" and all(self._scopes.value(given).type == "object" for given in arguments(call)[:1])

    def of_result(self, call: Node) -> Clues:
        """For the function that is called."""
        user = self._tree.parent(call)
        chained = text(field(user, "property")) if user.type == "member_expression" else ""
        if user.type == "await_expression" or chained in ("then", "catch", "finally"):
            yield from within((RESULT,), [self._clue("member", "promise", 0.9, user)])
        yield from within((RESULT,), (clue for clue in self.of_expression(call) if clue.kind != "guard"))

    def _method(self, name: str, call: Node) -> Clues:
        if not (given := arguments(call)):
            return
        first = self._scopes.value(given[0])
        if name in words.VISITORS and first.type in FUNCTIONS:
            for position, parameter in enumerate(parameters(first)):
                if position in words.VISITORS[name]:
                    yield from within((ELEMENT,), self.of_pattern(parameter))
        elif first.type == "regex":
            yield self._pattern(first, call)
        elif name in words.SEARCHES and string(first):
            yield self._clue("compared", "string", 0.6, call, literal(first))

    def _pattern(self, regex: Node, at: Node) -> Clue:
        return replace(self._clue("pattern", "string", 0.85, at), pattern=text(field(regex, "pattern")))

    def _subscript(self, node: Node, access: Node) -> Clues:
        index = field(access, "index")
        if node == index:
            table = self._scopes.value(field(access, "object"))
            yield from self._keys(table, access) if table.type == "object" else ()
        elif name := string(index):
            yield from self._member(name, access)
        else:
            counted = type_of(self._scopes.value(index)) == "number" or _COUNTER.fullmatch(text(index))
            yield self._clue("member", "array" if counted else "object", 0.65 if counted else 0.5, access)
            yield from within((ELEMENT,), self.of_expression(access) if counted else ())

    def _keys(self, table: Node, at: Node) -> Clues:
        keys = (entry.child_by_field_name("key") or entry.child_by_field_name("name") for entry in parts(table))
        names = tuple(name for key in keys if key and (name := key_name(key)))
        yield self._clue("compared", "string", 0.7 if names else 0.4, at, names[:MAX_CONSTANTS])

    def _compared(self, others: Iterable[Node], at: Node) -> Clues:
        for other in others:
            other = self._scopes.value(other)
            if (kind := type_of(other)) in ("string", "number", "boolean", "bigint"):
                yield self._clue("compared", kind, 0.75, at, literal(other))
            elif kind in ("null", "undefined"):
                yield self._clue("compared", kind, 0.3, at)

    def _binary(self, node: Node, operation: Node) -> Clues:
        operator, left = text(field(operation, "operator")), field(operation, "left")
        other = self._scopes.value(field(operation, "right") if node == left else left)
        if operator in ("||", "??"):
            yield from self._default(other, operation) if node == left else ()
            yield from self.of_expression(operation)
        elif operator == "&&" and other.type.startswith("jsx_"):
            yield self._clue("guard", "boolean", 0.35, node)
        elif operator == "&&":
            yield from self.of_expression(operation) if node != left else ()
        elif operator in _EQUALITY:
            yield from self._compared([other], operation)
        elif operator in _ORDER:
            yield from [*self._compared([other], operation)] or [self._clue("compared", "number", 0.6, operation)]
        elif operator == "instanceof":
            name = "".join(dotted(bare(field(operation, "right")))[-1:])
            kind = BUILTIN_TYPES.get(name, name) if node == left else "function"
            yield self._clue("guard", kind, 0.85, operation)
        elif operator == "in" and node == left:
            yield from self._keys(other, operation)
        elif operator == "in":
            yield self._clue("guard", "object", 0.8, operation)
            yield from within((name,), [self._unknown(name, operation)]) if (name := string(other)) else ()
        elif operator != "+":
            yield self._clue("coercion", "bigint" if type_of(other) == "bigint" else "number", 0.8, operation)
        elif (kind := type_of(other)) in ("string", "number"):
            yield self._clue("coercion", kind, 0.5 if kind == "string" else 0.7, operation)
        else:
            sums = [clue for clue in self.of_expression(operation) if not clue.path and clue.kind == "coercion"]
            yield from sums or [self._clue("coercion", kind, 0.35, operation) for kind in ("number", "string")]

    def _unary(self, operation: Node) -> Clues:
        operator = text(field(operation, "operator"))
        if operator == "typeof":
            for clue in self.of_expression(operation):
                for kind in clue.constants if clue.kind == "compared" else ():
                    if isinstance(kind, str) and kind in TYPES:
                        sure = 0.3 if kind == "undefined" else 0.9
                        yield Clue("guard", kind, confidence=sure, text=clue.text, line=clue.line)
        elif operator in ("+", "-", "~", "++", "--"):
            yield self._clue("coercion", "number", 0.75, operation)

    def _assignment(self, node: Node, assignment: Node) -> Clues:
        left, right = field(assignment, "left"), field(assignment, "right")
        operator = text(assignment.child_by_field_name("operator"))
        if operator == "+=":
            kind = type_of(self._scopes.value(right if node == left else left))
            yield from [self._clue("coercion", kind, 0.6, assignment)] if kind in ("string", "number") else ()
        elif operator not in ("", "||=", "??=", "&&="):
            yield self._clue("coercion", "number", 0.8, assignment)
        elif node == left:
            yield from (replace(clue, confidence=0.5) for clue in self._default(right, assignment))
        elif dotted(left)[:1] == ("this",):
            yield from self._field(left)
        else:
            yield from self.of_pattern(left)

    def _field(self, target: Node) -> Clues:
        """A value stored in `this.name` is used wherever the same class reads that field."""
        if self._aliases > _MAX_ALIASES:
            return
        self._aliases += 1
        clues = [clue for read in self._references.same_field(target) for clue in self.of_expression(read)]
        self._aliases -= 1
        yield from passed_on(merged(clues))

    def _spread(self, spread: Node) -> Clues:
        holder = self._tree.parent(spread)
        yield self._clue("member", "object" if holder.type == "object" else "array", 0.75, spread)
        if holder.type == "arguments":
            yield from within((ELEMENT,), self._argument(spread, self._tree.parent(holder)))
            return
        yield from self.of_expression(holder)
        if holder.type == "object":
            yield from self._default(holder, holder)
            for other in parts(holder):
                if other.type == "spread_element" and other != spread:
                    yield from self._default(other.children[-1], holder)

    def _argument(self, node: Node, call: Node) -> Clues:
        given, target = arguments(call), callee(call)
        position = given.index(node)
        if target.type == "call_expression" and arguments(target):  # as in promisify(fs.stat)(path)
            target = arguments(target)[0]
        found = self._references.resolve(target)
        if found and found.definition:
            for parameter in parameters(found.definition)[position : position + 1]:
                if parameter.type != "rest_pattern" and node.type != "spread_element":
                    yield from self._taken_by(parameter)
        module = found.module.removeprefix("node:").partition("/")[0].strip(".") if found else ""
        path = (module, *(step for step in found.path if step != "default")) if found and module else dotted(target)
        receiver, method = member(target) or (target, "".join(path[-1:]))
        name = ".".join(path)
        if position == 0 and method in words.GUARDS:
            yield self._clue("guard", words.GUARDS[method], 0.85, call)
        elif position == 0 and name in words.COERCIONS:
            for rank, kind in enumerate(words.COERCIONS[name]):
                yield self._clue("coercion", kind, 0.6 if rank else 0.7, call)
            yield from (clue for clue in self.of_expression(call) if clue.constants or clue.pattern or clue.path[1:])
        elif method in _MERGES:
            yield self._clue("passed", "object", 0.7, call)
            yield from self.of_expression(call)
            for other in given:
                yield from self._default(other, call) if other != node else ()
        elif kind := words.type_taken(path, method, position):
            yield self._clue("passed", kind, 0.85 if kind in ("path", "url") else 0.7, call)
        if position == 0 and receiver != target:
            yield from self._looked_up(self._scopes.value(receiver), method, call)

    def _taken_by(self, parameter: Node) -> tuple[Clue, ...]:
        if parameter not in self._parameters:
            self._parameters[parameter] = ()
            self._parameters[parameter] = merged(passed_on(self.of_pattern(parameter)))
        return self._parameters[parameter]

    def _looked_up(self, holder: Node, method: str, call: Node) -> Clues:
        """For the argument of `/x/.test(...)`, `['a', 'b'].includes(...)` and their like."""
        if holder.type == "new_expression" and arguments(holder):
            holder = self._scopes.value(arguments(holder)[0])
        if holder.type == "regex":
            yield self._pattern(holder, call)
        elif holder.type == "array" and method in ("includes", "indexOf", "has", "get"):
            keys = (next(iter(parts(item)), item) if item.type == "array" else item for item in parts(holder))
            yield from merged(self._compared(keys, call))
        elif holder.type == "object" and method == "hasOwnProperty":
            yield from self._keys(holder, call)
