"""Expressions as values. Each call on the way becomes a statement."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from jstc_tui.domain.callees import function_called, short_name
from jstc_tui.domain.case import Basis, Call, Export, Fixture, Func, ListOf, Lit, Raw, Record, Ref, Value
from jstc_tui.domain.code import Function, Param
from jstc_tui.languages.javascript.reading.arranging import arranged, is_reply, joined
from jstc_tui.languages.javascript.reading.callbacks import is_continuation, takes_result
from jstc_tui.languages.javascript.reading.callees import callee_of
from jstc_tui.languages.javascript.reading.draft import Draft, Unknown, Unstructured, refs
from jstc_tui.languages.javascript.reading.guesses import invented, invented_arguments, with_fixtures
from jstc_tui.languages.javascript.reading.library import FIXTURES, SPIES, library_call
from jstc_tui.languages.javascript.reading.literals import PLACES, folded
from jstc_tui.languages.javascript.reading.modules import SUPPORT, Modules
from jstc_tui.languages.javascript.reading.raw import CONSTANTS, constants, is_idle, raw
from jstc_tui.languages.javascript.reading.syntax import (
    CALLS,
    FUNCTIONS,
    GLOBALS,
    Node,
    Program,
    asserts,
    called,
    descendants,
    dotted,
    free_names,
    is_string,
)

_UNNAMED = Param("")
_CLASS = re.compile(r"[\w\s]*\b(class|constructor)\b")
_REPLY_PARTS: dict[tuple[str | int, ...], tuple[str, ...]] = {
    ("statusCode",): ("status",),
    ("headers", "location"): ("location",),
}
_RECORDERS = {"spy": "callback", "writable": "output"}


@dataclass
class Expressions:
    program: Program
    modules: Modules
    draft: Draft
    target: Function | None
    basis: Basis
    forgiving: bool  # nothing is asserted, so a function may lose the statements that need outer variables
    continue_in: Callable[[Node, Sequence[Value]], None]  # reads a callback's body, given its arguments

    def value(self, node: Node, param: Param | None = None, name: str = "") -> Value:
        """`param` is what it is passed to, if it is an argument. `name` is the variable that will hold it."""
        match node.type:
            case "Literal" | "TemplateLiteral" | "UnaryExpression" | "BinaryExpression" if scalar := self._fold(node):
                return scalar
            case "Identifier":
                return self._variable(node.name, param)
            case "ArrayExpression" if None not in node.elements:
                return ListOf(self._items(node.elements, lambda _: param and _UNNAMED))
            case "ObjectExpression" if all(p.argument or p.kind == "init" for p in node.properties):
                return self._record(node, param)
            case "AwaitExpression":
                given = self.value(node.argument, param, name)
                return given if is_reply(self.draft, given) else awaited(given)
            case "TemplateLiteral" | "BinaryExpression" if self._has_variables(node) and (text := joined(self, node)):
                return text
            case "AssignmentExpression" if param and node.operator == "=":
                return self.value(node.right, param)  # a keyword argument, as in Python
            case "MemberExpression" if not self._is_whole(node):
                return self._member(node, param)
            case kind if kind in CALLS and not self._is_whole(node):
                return self._call(node, name)
        return self._raw(node)

    def _fold(self, node: Node) -> Lit | None:
        return folded(self.draft.names, node)

    def _known(self, node: Node) -> dict[str, str]:
        return constants(node, {name: self.draft.held(value) for name, value in self.draft.names.items()})

    def _has_variables(self, node: Node) -> bool:
        return self.basis != "documented" and any(
            isinstance(self.draft.names.get(one), Ref) for one in free_names(node)
        )

    def _is_whole(self, node: Node) -> bool:
        """Whether it needs only the language's globals, such as `new Date(0)`."""
        imports = any(part.type == "Import" for part in descendants(node))
        if imports or dotted(node.callee or node).startswith("process."):
            return False
        return all(map(self.is_global, free_names(node) - self._known(node).keys()))

    def is_global(self, name: str) -> bool:
        """A project may define its own `Promise` or `Set`, and its documentation then means that one."""
        is_redefined = self.basis == "documented" and self.modules.is_own_name(name)
        return name in GLOBALS and name not in self.draft.names and not is_redefined

    def _raw(self, node: Node) -> Value:
        known = self._known(node)
        missing = free_names(node) - (GLOBALS - self.draft.names.keys()) - known.keys()
        is_function = node.type in FUNCTIONS or (node.newer and node.newer.type == "function")
        if not is_function and any(part.type in ("AwaitExpression", "ThisExpression") for part in descendants(node)):
            raise Unstructured
        if missing and not (is_function and self.forgiving):
            unknown = sorted(name for name in missing if name != "assert" and not self.lookup(name))
            if unknown and (not is_function or asserts(node)):
                raise Unknown(unknown[0])
            if len(unknown) < len(missing):
                raise Unstructured
        if missing - {"assert"}:
            self.draft.repair("unknown name", f"Left out what a callback did with {', '.join(sorted(missing))}.")
        return raw(self.program, node, known)

    def lookup(self, name: str, member: str = "") -> Value | None:
        if name in self.draft.names:
            return self.draft.names[name]
        if name in PLACES or name in self.draft.lost:
            return PLACES.get(name)
        implicit = self.modules.implicit(name, member, self.target)
        if implicit is None and (name in FIXTURES or name == "idle"):
            return replace(SUPPORT, path=(name,))
        if implicit:
            self.draft.repair("import", f"Imported {name}.")
        return implicit

    def _variable(self, name: str, param: Param | None) -> Value:
        if name in GLOBALS and name not in self.draft.names:
            return Raw(name, CONSTANTS.get(name, "function"))
        # An undefined `file` or `parse` that is passed to a parameter is more likely a value than an import.
        is_value = param and name not in self.draft.names and name not in PLACES and name[0].islower()
        if not is_value and (known := self.lookup(name)):
            return known
        if param is None:
            raise Unknown(name)
        return self.invent(name, param)

    def invent(self, name: str, param: Param) -> Value:
        self.draft.made_up("undefined variable", f"Made up a value for {name}.")
        return invented(name, param)

    def _items(self, nodes: Sequence[Node], param_at: Callable[[int], Param | None]) -> tuple[Value, ...]:
        items: list[Value] = []
        for node in nodes:
            if node.type != "SpreadElement":
                items.append(self.value(node, param_at(len(items))))
            elif isinstance(spread := self.draft.held(self.value(node.argument, param_at(len(items)))), ListOf):
                items += spread.items
            else:
                raise Unstructured
        return tuple(items)

    def _record(self, node: Node, param: Param | None) -> Value:
        fields: dict[str, Value] = {}
        for field in node.properties:
            if field.argument:
                spread = self.draft.held(self.value(field.argument, param))
                if not isinstance(spread, Record):
                    raise Unstructured
                fields |= dict(spread.fields)
            elif isinstance(key := self.key(field.key, field.computed), str | int):
                fields[str(key)] = self.value(field.value, param and Param(str(key)))
            else:
                return self._raw(node)
        return Record(tuple(fields.items()))

    def key(self, node: Node, computed: bool) -> str | int | None:
        if node.type == "Identifier" and not computed:
            return str(node.name)
        key = self._fold(node)
        return key.value if key and isinstance(key.value, str | int) else None

    def _member(self, node: Node, param: Param | None) -> Value:
        key = self.key(node.property, node.computed)
        if key is None:
            raise Unstructured
        if node.object.type != "Identifier":
            return self.member_of(self.value(node.object), key)
        if owner := self.lookup(node.object.name, str(key)):
            return self.member_of(owner, key)
        if param is None:
            raise Unknown(node.object.name)
        return self.invent(str(key), param)

    def member_of(self, owner: Value, key: str | int) -> Export | Ref:
        if isinstance(owner, Export):
            return replace(owner, path=(*owner.path, str(key)))
        holder = owner if isinstance(owner, Ref) else self.draft.let("value", owner)
        path = (*holder.path, key)
        return replace(holder, path=_REPLY_PARTS.get(path, path) if is_reply(self.draft, holder) else path)

    def imported(self, specifier: str) -> Export | None:
        module = self.modules.resolve(specifier)
        if module is None and (self.basis != "documented" or specifier.startswith(".")):
            if specifier.endswith(".json"):
                return None
            module = self.modules.guess(specifier, self.target)
            self.draft.repair("import", f"Took {specifier!r} to mean {module.module if module else 'the project'}.")
        return module

    def _call(self, node: Node, name: str) -> Value:
        written = called(node)
        if (written == "require" or node.callee.type == "Import") and node.arguments and is_string(node.arguments[0]):
            if module := self.imported(node.arguments[0].value):
                return module
            raise Unknown(node.arguments[0].value)
        if self.basis != "documented" and (made := arranged(self, node, name)):
            return made
        if written in SPIES:
            return Fixture("spy", self._items(node.arguments, lambda _: None) or (Func(),))
        if written == "process.cwd":
            return PLACES["__dirname"]
        if written.endswith((".then", ".catch", ".finally")) and (settled := self._promise_chain(node)):
            return settled
        callee = callee_of(self, node.callee)
        function = function_called(callee, self.draft.statements, self.modules.index)
        continuation = self._continuation(node, function)
        args = self._arguments(node.arguments[:-1] if continuation else node.arguments, function)
        if isinstance(callee, Export) and callee.external and (value := library_call(self.draft, callee, args)):
            return value
        if continuation or (function and function.style == "callback" and args[-1:] == (Func(),)):
            args = (*args[: None if continuation else -1], self.draft.let("callback", Fixture("spy", (Func(),))))
        result = self.emit(callee, args, function, node.type == "NewExpression", name)
        if continuation and isinstance(spy := args[-1], Ref):
            if not takes_result(function, continuation):
                self.draft.unfaithful.add(spy.name)  # It may be called many times, or never.
            self.draft.waiting.append((continuation, spy))
        return result

    def _continuation(self, node: Node, function: Function | None) -> Node:
        last = node.arguments[-1] if node.arguments else None
        if last is None or last.type not in FUNCTIONS:
            return None
        uses_variables = not self.draft.names.keys().isdisjoint(free_names(last) - self._known(last).keys())
        return last if is_continuation(node, function, uses_variables, self.forgiving) else None

    def _arguments(self, nodes: Sequence[Node], function: Function | None) -> tuple[Value, ...]:
        spread = nodes[0].argument.name if len(nodes) == 1 and nodes[0].type == "SpreadElement" else None
        if function and spread and spread not in self.draft.names:
            self.draft.made_up("undefined variable", f"Made up values for {spread}.")
            return invented_arguments(function)
        params = function.params if function else ()
        return self._items(nodes, lambda n: params[n] if n < len(params) else _UNNAMED)

    def emit(self, callee: Export | Ref, args: Sequence[Value], function: Function | None, new: bool, name: str) -> Ref:
        draft = self.draft
        args = tuple(self._passed(arg, position, function) for position, arg in enumerate(args))
        new |= function is not None and function.kind == "constructor" and bool(_CLASS.match(function.source))
        only_reads = function is None and callee.path[-1:] == ("includes",)
        if self.basis != "documented" and not only_reads:  # An example is cut off after each stated result.
            draft.settle_checks(refs(callee, *args))
        own = bool(name) and not self.modules.is_own_name(name)
        name = draft.fresh(name if own else _instance_name(function) if new and function else "result", own)
        if function and function.style == "promise":
            draft.promises.add(name)
        return draft.add(Call(name, callee, args, new))

    def _passed(self, arg: Value, position: int, function: Function | None) -> Value:
        if isinstance(arg, Fixture) and arg.kind in _RECORDERS:
            return self.draft.let(_RECORDERS[arg.kind], arg)  # What it receives can be observed only under a name.
        if function is None:
            return self.draft.files.get(str(arg.value), arg) if isinstance(arg, Lit) else arg
        param = function.params[position] if position < len(function.params) else None
        return with_fixtures(self.draft, arg, function, param, self.modules)

    def _promise_chain(self, node: Node) -> Value | None:
        """`.then` that goes on with the test, and `.catch` that only reports. A project's own are real calls."""
        method, handler = node.callee.property.name, node.arguments[0] if node.arguments else None
        if self.target and short_name(self.target) == method and not asserts(node.arguments[0] if handler else node):
            return None
        if any(map(asserts, node.arguments[method == "then" :])):
            raise Unstructured
        promise = self.value(node.callee.object)
        if method == "then" and handler is not None and handler.type in FUNCTIONS:
            self.continue_in(handler, [awaited(promise)])
            if not is_idle(handler.body) and isinstance(promise, Ref):
                return self.draft.names.get("return", promise)
        return promise


def awaited(value: Value) -> Value:
    if isinstance(value, Ref) and not value.path:
        return replace(value, awaited=True)
    if isinstance(value, Raw | Ref):
        raise Unstructured
    return value


def _instance_name(constructor: Function) -> str:
    name = short_name(constructor)
    return name[0].lower() + name[1:] if name[:1].isupper() and name.isidentifier() else "instance"
