"""Expressions as values. Each call on the way becomes a statement."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from jstc_tui.domain.callees import function_called, short_name
from jstc_tui.domain.case import Basis, Call, Export, Fixture, Func, ListOf, Lit, Raw, Record, Ref, Value
from jstc_tui.domain.code import Function, Param
from jstc_tui.languages.javascript.reading.draft import Draft, Unknown, Unstructured, refs
from jstc_tui.languages.javascript.reading.guesses import invented, with_fixtures
from jstc_tui.languages.javascript.reading.library import FIXTURES, SPIES, library_call
from jstc_tui.languages.javascript.reading.modules import SUPPORT, Modules
from jstc_tui.languages.javascript.reading.raw import constants, is_idle, raw
from jstc_tui.languages.javascript.reading.syntax import (
    CALLS,
    FUNCTIONS,
    GLOBALS,
    Node,
    Program,
    asserts,
    body_of,
    called,
    descendants,
    dotted,
    free_names,
    is_string,
)

_UNNAMED = Param("")
_ITERATORS = ("forEach", "map", "filter", "reduce", "some", "every", "find", "sort")
_PLACES = {"__dirname": Lit("./folder"), "__filename": Lit("./file.js")}
_RECORDERS = {"spy": "callback", "writable": "output"}
_SAFE_INTEGER = 2**53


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
            case "Literal" | "TemplateLiteral" | "UnaryExpression" | "BinaryExpression" if folded := self._fold(node):
                return folded
            case "Identifier":
                return self._variable(node.name, param)
            case "ArrayExpression" if None not in node.elements:
                return ListOf(self._items(node.elements, lambda _: param and _UNNAMED))
            case "ObjectExpression" if all(p.argument or p.kind == "init" for p in node.properties):
                return self._record(node, param)
            case "AwaitExpression":
                return awaited(self.value(node.argument, param, name))
            case "AssignmentExpression" if param and node.operator == "=":
                return self.value(node.right, param)  # a keyword argument, as in Python
            case "MemberExpression" if not self._is_whole(node):
                return self._member(node, param)
            case kind if kind in CALLS and not self._is_whole(node):
                return self._call(node, name)
        return self._raw(node)

    def _fold(self, node: Node) -> Lit | None:
        """A literal, or a simple sum of literals and constants."""
        if node.type == "Identifier":
            known = self.draft.names.get(node.name, _PLACES.get(node.name))
            return known if isinstance(known, Lit) else None
        if node.type == "Literal":
            return None if node.regex else _literal(node.value, self.program.text(node))
        if node.type not in ("TemplateLiteral", "UnaryExpression", "BinaryExpression"):
            return None
        operands = node.expressions if node.quasis else [node.argument] if node.argument else [node.left, node.right]
        parts = [folded.value for operand in operands if (folded := self._fold(operand))]
        if len(parts) < len(operands) or not all(type(part) in (str, int, float) for part in parts):
            return None
        if node.quasis:
            return _literal(
                "".join(f"{q.value.cooked}{part}" for q, part in zip(node.quasis, [*parts, ""], strict=True))
            )
        match node.operator, parts:
            case "-", [int(number) | float(number)] if number:
                return Lit(-number)
            case "+", [left, right] if isinstance(left, str) or isinstance(right, str):
                return Lit(f"{left}{right}")
        return None

    def _known(self, node: Node) -> dict[str, str]:
        return constants(node, {name: self.draft.held(value) for name, value in self.draft.names.items()})

    def _is_whole(self, node: Node) -> bool:
        """Whether it needs only the language's globals, such as `new Date(0)`."""
        names = free_names(node)
        own = {name for name in names if name in self.draft.names or self.modules.is_own_name(name)}
        imports = any(part.type == "Import" for part in descendants(node))
        if imports or dotted(node.callee or node).startswith("process.") or self._is_implicit_global(node, own):
            return False
        return names - self._known(node).keys() <= GLOBALS - self.draft.names.keys()

    def _is_implicit_global(self, node: Node, own: set[str]) -> bool:
        """A project may define its own `Promise` or `Set`, and its documentation then means that one."""
        root = dotted(node.callee or node).partition(".")[0]
        return self.basis == "documented" and root in own and root not in self.draft.names

    def _raw(self, node: Node) -> Value:
        known = self._known(node)
        missing = free_names(node) - (GLOBALS - self.draft.names.keys()) - known.keys()
        is_function = node.type in FUNCTIONS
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
        if name in _PLACES or name in self.draft.lost:
            return _PLACES.get(name)
        implicit = self.modules.implicit(name, member, self.target)
        if implicit is None and (name in FIXTURES or name == "idle"):
            return replace(SUPPORT, path=(name,))
        if implicit:
            self.draft.repair("import", f"Imported {name}.")
        return implicit

    def _variable(self, name: str, param: Param | None) -> Value:
        if name in GLOBALS and name not in self.draft.names:
            return Raw(name, {"undefined": "undefined", "NaN": "number", "Infinity": "number"}.get(name, "function"))
        # An undefined `file` or `parse` that is passed to a parameter is more likely a value than an import.
        is_value = param and name not in self.draft.names and name not in _PLACES and name[0].islower()
        if not is_value and (known := self.lookup(name)):
            return known
        if param is None:
            raise Unknown(name)
        return self.invent(name, param)

    def invent(self, name: str, param: Param) -> Value:
        self.draft.repair("undefined variable", f"Made up a value for {name}.")
        self.draft.unfaithful.add("")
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
        return replace(holder, path=(*holder.path, key))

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
        if written in SPIES:
            return Fixture("spy", self._items(node.arguments, lambda _: None) or (Func(),))
        if written == "process.cwd":
            return _PLACES["__dirname"]
        if written.endswith((".then", ".catch", ".finally")) and (settled := self._promise_chain(node)):
            return settled
        callee = self._callee(node.callee)
        function = function_called(callee, self.draft.statements, self.modules.index)
        continuation = self._continuation(node, function)
        params = function.params if function else ()
        nodes = node.arguments[:-1] if continuation else node.arguments
        args = self._items(nodes, lambda n: params[n] if n < len(params) else _UNNAMED)
        if isinstance(callee, Export) and callee.external and (value := library_call(self.draft, callee, args)):
            return value
        if continuation or (function and function.style == "callback" and args[-1:] == (Func(),)):
            args = (*args[: None if continuation else -1], self.draft.let("callback", Fixture("spy", (Func(),))))
        result = self.emit(callee, args, function, node.type == "NewExpression", name)
        if continuation and isinstance(spy := args[-1], Ref):
            if not _takes_result(function, continuation):
                self.draft.unfaithful.add(spy.name)  # It may be called many times, or never.
            self.draft.waiting.append((continuation, spy))
        return result

    def emit(self, callee: Export | Ref, args: Sequence[Value], function: Function | None, new: bool, name: str) -> Ref:
        draft = self.draft
        if function:
            params = [*function.params, *[None] * len(args)]
            args = [
                with_fixtures(draft, arg, function, param, self.modules)
                for arg, param in zip(args, params, strict=False)
            ]
            new |= function.kind == "constructor" and bool(
                re.match(r"\s*(export |default )*(class|constructor)\b", function.source)
            )
        else:
            args = [draft.files.get(str(arg.value), arg) if isinstance(arg, Lit) else arg for arg in args]
        if self.basis != "documented" and (
            function or not isinstance(callee, Ref) or callee.path[-1:] != ("includes",)
        ):
            draft.settle_checks(refs(callee, *args))
        # What a spy or a stream receives can be observed only under a name.
        args = [
            draft.let(_RECORDERS[a.kind], a) if isinstance(a, Fixture) and a.kind in _RECORDERS else a for a in args
        ]
        made = _instance_name(function) if new and function else "result"
        own = bool(name) and not self.modules.is_own_name(name)
        name = draft.fresh(name if own else made, own)
        draft.statements.append(Call(name, callee, tuple(args), new))
        if "" in draft.unfaithful:
            draft.unfaithful ^= {"", name}
        if function and function.style == "promise":
            draft.promises.add(name)
        return Ref(name)

    def _continuation(self, node: Node, function: Function | None) -> Node:
        """A last callback that only goes on with the test. A spy takes its place, and its body follows the call."""
        last = node.arguments[-1] if node.arguments else None
        if last is None or last.type not in FUNCTIONS or called(node).endswith(_ITERATORS):
            return None
        takes_result = _takes_result(function, last)
        own = {param.name for param in last.params}
        drives = any(
            called(part).partition(".")[0] in own
            for part in descendants(last)
            if part.type in CALLS and part.callee.name
        )
        gives_value = any(
            line.type == "ReturnStatement" and line.argument and not asserts(line) for line in body_of(last)
        )
        if drives or gives_value or (last.expression and not takes_result and not asserts(last)):
            return None
        goes_on = any(name in self.draft.names for name in free_names(last) - self._known(last).keys())
        is_listener = called(node).endswith((".on", ".once"))
        if takes_result:
            return last if asserts(last) or goes_on or is_idle(last.body) or self.forgiving else None
        return last if asserts(last) or (goes_on and is_listener and self.forgiving) else None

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

    def _callee(self, node: Node) -> Export | Ref:
        root, _, member = dotted(node).partition(".")
        name = dotted(node).rpartition(".")[2]
        is_method = self.modules.named(name, self.target, methods=True)
        if root and member == name and root not in GLOBALS and not self.lookup(root, member) and is_method:
            self.draft.names[root] = self._receiver(is_method, root)
        if (
            root in GLOBALS
            and root not in self.draft.names
            and not self._is_implicit_global(node, {root} if self.modules.is_own_name(root) else set())
        ):
            raise Unstructured
        if node.type == "Identifier":
            callee = self.draft.shadowed.get(name) or self.lookup(name)
            if callee is None and is_method:
                return self.member_of(self._receiver(is_method, ""), name)
            if callee is None:
                raise Unknown(name)
        else:
            callee = self.value(node)
        if isinstance(callee, Export) and not callee.external and not self.modules.is_callable(callee):
            return self._corrected(callee, name)
        if not isinstance(callee, Export | Ref):
            return self.draft.let("fn", callee)
        if (
            isinstance(callee, Ref)
            and callee.name in self.draft.promises
            and is_method
            and self._is_plain(callee, name)
        ):
            return replace(callee, awaited=True)
        return callee

    def _is_plain(self, callee: Ref, name: str) -> bool:
        """Whether a method was called on a promise that cannot have it: the project has no promise of its own."""
        return not callee.awaited and not self.modules.named("then", None, methods=True) and name != "then"

    def _corrected(self, callee: Export, name: str) -> Export | Ref:
        """A path that leads to no function, where the project has one of that name."""
        default = self.modules.default_of(callee)
        if not callee.path and default != callee:
            return default
        if (function := self.modules.named(name, self.target)) and function.access:
            self.draft.repair("import", f"Took {name} from {function.access.module}.")
            return function.access
        if method := self.modules.named(name, self.target, methods=True):
            return self.member_of(self._receiver(method, ""), name)
        return callee

    def _receiver(self, method: Function, name: str) -> Ref:
        owner = self.modules.index.by_id.get(method.owner)
        if owner is None or owner.access is None:
            raise Unknown(name or method.member)
        self.draft.repair("receiver", f"Called {method.member} on a new {owner.name}.")
        self.draft.unfaithful.add("")
        args = [invented(param.name, param) for param in owner.params if not (param.optional or param.rest)]
        return self.emit(owner.access, args, owner, True, name)


def _takes_result(function: Function | None, callback: Node) -> bool:
    error_first = bool(callback.params) and callback.params[0].name in ("err", "error")
    return function is not None and (function.style == "callback" or error_first)


def awaited(value: Value) -> Value:
    if isinstance(value, Ref) and not value.path:
        return replace(value, awaited=True)
    if isinstance(value, Raw | Ref):
        raise Unstructured
    return value


def _instance_name(constructor: Function) -> str:
    name = short_name(constructor)
    return name[0].lower() + name[1:] if name[:1].isupper() and name.isidentifier() else "instance"


def _literal(value: object, text: str = "") -> Lit | None:
    """None for what JSON cannot carry."""
    if isinstance(value, str):
        try:
            return Lit(value.encode("utf-16", "surrogatepass").decode("utf-16"))
        except UnicodeDecodeError:
            return None
    if value is None or isinstance(value, bool):
        return Lit(value)
    if not isinstance(value, int | float) or text.endswith("n") or "_" in text:
        return None
    return Lit(value) if abs(value) <= _SAFE_INTEGER or (isinstance(value, float) and math.isfinite(value)) else None
