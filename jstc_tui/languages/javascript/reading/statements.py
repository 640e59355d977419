"""Statements, read one by one into a draft."""

from collections.abc import Sequence
from dataclasses import replace

from jstc_tui.domain.case import Basis, Export, Fixture, Let, Lit, Raw, Record, Ref, Value
from jstc_tui.domain.code import Function, Param
from jstc_tui.domain.text import clip
from jstc_tui.languages.javascript.reading.assertions import read_assertion, read_stated_result, read_truth
from jstc_tui.languages.javascript.reading.blocks import Block
from jstc_tui.languages.javascript.reading.draft import Draft, Unknown, Unstructured, refs
from jstc_tui.languages.javascript.reading.expressions import Expressions
from jstc_tui.languages.javascript.reading.library import UNDEFINED
from jstc_tui.languages.javascript.reading.modules import Modules
from jstc_tui.languages.javascript.reading.syntax import (
    CALLS,
    FUNCTIONS,
    Node,
    Program,
    asserts,
    body_of,
    bound_by,
    called,
    children,
    declared,
    descendants,
    dotted,
    expression_of,
    free_names,
    identifiers,
    is_assertion,
    is_log,
    is_string,
)

_FRAMEWORKS = (
    "assert",
    "assert/strict",
    "chai",
    "mocha",
    "test",
    "vitest",
    "@jest/globals",
    "should",
    "sinon",
    "supertest",
    "tape",
    "expect",
)
_FRAMEWORK_CALLS = ("chai.use", "chai.should", "t.plan", "t.end", "expect.assertions", "jest.setTimeout", ".timeout")


class Statements:
    def __init__(
        self, program: Program, block: Block, modules: Modules, target: Function | None, basis: Basis, forgiving: bool
    ) -> None:
        self.draft = Draft(frozenset(name.name for line in block.statements for name in identifiers(line)))
        self.expressions = Expressions(program, modules, self.draft, target, basis, forgiving, self._continue_in)
        self._program = program
        self._done = block.done or "done"
        self._forgiving = forgiving

    def read(self, statements: Sequence[Node]) -> Sequence[Node]:
        """Returns those from the first that a case has no form for. A forgiving reader takes its calls instead."""
        for position, statement in enumerate(statements):
            try:
                with self.draft.attempt():
                    self._whole(statement)
            except Unknown as unknown:
                self.drop(statement, f"{unknown} is not defined")
            except Unstructured:
                if not self._forgiving:
                    return statements[position:]
                self.drop(statement, "")
        return ()

    def drop(self, statement: Node, why: str) -> None:
        draft = self.draft
        code = clip(" ".join(self._program.text(statement).split()), 60)
        draft.repair("unknown name" if why else "dropped", f"{why}: dropped `{code}`." if why else f"Dropped `{code}`.")
        if self._forgiving:
            before = set(draft.bound)
            self._mine(statement)
            draft.unfaithful |= draft.bound.keys() - before
            if not is_log(expression_of(statement)) and not asserts(statement):
                used = [value for name in sorted(free_names(statement)) if (value := self.expressions.lookup(name))]
                draft.unfaithful |= refs(*used) | {value.module for value in used if isinstance(value, Export)}
        for name in _declares(statement):
            draft.names.pop(name, None)
            draft.lost.add(name)

    def _mine(self, node: Node) -> None:
        """Takes the calls inside code that cannot be read whole."""
        for child in children(node):
            if child.type in CALLS or child.type == "VariableDeclaration":
                try:
                    with self.draft.attempt():
                        self._whole(child)
                    continue
                except (Unknown, Unstructured):
                    pass
            self._mine(child)

    def _whole(self, statement: Node) -> None:
        """The statement, and then the callbacks in it that spies stand in for."""
        outer, self.draft.waiting = self.draft.waiting, []
        self._statement(statement)
        self.draft.guessing = False
        for callback, spy in self.draft.waiting:
            self._continue_in(callback, [Ref(spy.name, ("calls", 0, n)) for n in range(len(callback.params))])
        self.draft.waiting = outer

    def _continue_in(self, function: Node, args: Sequence[Value]) -> None:
        outer = {name: self.draft.names[name] for name in declared(function) if name in self.draft.names}
        self.draft.names.pop("return", None)
        for pattern, value in zip(function.params, args, strict=False):
            self._bind(pattern, value, alias=True)
        self._block(body_of(function))
        self.draft.names.update(outer)

    def _block(self, statements: Sequence[Node]) -> None:
        if self.read(statements):
            raise Unstructured

    def _statement(self, node: Node) -> None:
        match node.type:
            case "VariableDeclaration":
                for declarator in node.declarations:
                    self._declare(declarator.id, declarator.init, node)
            case "ImportDeclaration":
                self._import(node)
            case "FunctionDeclaration" | "ClassDeclaration" | "OpaqueDeclaration":
                self._function(node)
            case "BlockStatement":
                self._block(node.body)
            case "TryStatement" if not (node.handler and asserts(node.handler)):
                self._block([*node.block.body, *(node.finalizer.body if node.finalizer else ())])
            case "IfStatement" if self._only_reports_error(node):
                self._block([node.alternate] if node.alternate else [])
            case "EmptyStatement":
                pass
            case kind if kind in ("ExpressionStatement", "ReturnStatement") or not kind.endswith(
                ("Statement", "Declaration")
            ):
                if (expression := expression_of(node)) is not None:
                    self._expression(expression, node)
            case _:
                raise Unstructured

    def _only_reports_error(self, node: Node) -> bool:
        calls = [called(part) for part in descendants(node.consequent) if part.type == "CallExpression"]
        reports = all(name in (self._done, "assert.fail", "reject") or name.startswith("console.") for name in calls)
        return node.test.name in ("err", "error", "e") and reports

    def _expression(self, node: Node, statement: Node) -> None:
        reader, name = self.expressions, called(node)
        is_wait = name.endswith(".called") or name == self._done
        if node.type == "Literal" or is_wait or name.startswith(_FRAMEWORK_CALLS) or _is_framework(node):
            return
        if is_assertion(node):
            read_assertion(reader, node)
        elif is_log(node):
            values = [reader.value(arg) for arg in node.arguments if len(node.arguments) == 1 or _has_call(arg)]
            if len(node.arguments) == 1:
                read_stated_result(reader, statement, values[0])
        elif node.type == "AssignmentExpression":
            self._assign(node, statement)
        elif (
            node.operator in ("==", "===")
            and reader.basis == "documented"
            and not _is_explained(self._program, statement)
        ):
            read_truth(reader, node)
        elif node.type == "CallExpression" and node.callee.type in FUNCTIONS and not node.callee.params:
            self._continue_in(node.callee, ())
        else:
            is_awaited = any(
                part.argument is node and part.type == "AwaitExpression" for part in descendants(statement)
            )
            value = reader.value(node)
            if isinstance(value, Fixture):
                value = self.draft.let("fixture", value)
            elif isinstance(value, Raw) and value != UNDEFINED and node.type in CALLS:
                raise Unstructured  # It is there for its effect, as a timer is.
            value = replace(value, awaited=True) if is_awaited and isinstance(value, Ref) else value
            if statement.type != "ExpressionStatement":
                self.draft.names["return"] = value
            read_stated_result(reader, statement, value)

    def _assign(self, node: Node, statement: Node) -> None:
        if node.operator != "=":
            raise Unstructured
        if node.left.type != "MemberExpression":
            return self._declare(node.left, node.right, statement)
        if dotted(node.left.object) == "process.env" and (
            name := self.expressions.key(node.left.property, node.left.computed)
        ):
            setting = Fixture("set_variable", (Lit(name), self.expressions.value(node.right)))
            return self.draft.statements.append(Let("", setting))
        # Filling in an object that no call has seen yet is the same as declaring it whole.
        owner = self.draft.names.get(node.left.object.name)
        key = self.expressions.key(node.left.property, node.left.computed)
        record = self.draft.held(owner) if owner else None
        if not isinstance(record, Record) or not isinstance(owner, Ref) or key is None:
            raise Unstructured
        value = self.expressions.value(node.right)
        if owner.name in refs(value, *self.draft.statements):
            raise Unstructured
        return self._bind(node.left.object, Record(tuple({**dict(record.fields), str(key): value}.items())))

    def _declare(self, pattern: Node, init: Node, statement: Node) -> None:
        if init is None:
            return self._bind(pattern, UNDEFINED)
        if _is_framework(init):
            return None
        literal = init.type in ("ObjectExpression", "ArrayExpression") and self._forgiving
        value = self.expressions.value(init, Param("") if literal else None, pattern.name or "")
        self._bind(pattern, value)
        return read_stated_result(self.expressions, statement, value)

    def _function(self, node: Node) -> None:
        name, reader = node.id.name, self.expressions
        if node.params is not None and reader.modules.is_own_name(name) and reader.basis != "documented":
            return self.draft.repair("shadowed name", f"Left out the reply's own version of {name}.")
        uses_project = any(isinstance(reader.lookup(free), Export | Ref) for free in free_names(node) - {"console"})
        if self._forgiving and uses_project and node.params is not None:
            if node.params:
                raise Unstructured
            self.draft.lost.add(name)
            return self._continue_in(node, ())  # `async function main() { ... }` is only a wrapper.
        return self._bind(node.id, reader.value(node))

    def _import(self, node: Node) -> None:
        if node.source.value.removeprefix("node:") in _FRAMEWORKS:
            return
        module = self.expressions.imported(node.source.value)
        for specifier in node.specifiers:
            name = specifier.imported.name if specifier.imported else ""
            if module is None:
                self.draft.lost.add(specifier.local.name)
            elif specifier.type == "ImportDefaultSpecifier" or name == "default":
                self._bind(specifier.local, self.expressions.modules.default_of(module))
            else:
                self._bind(specifier.local, replace(module, path=(name,) if name else ()))

    def _bind(self, pattern: Node, value: Value, alias: bool = False) -> None:
        """An `alias` is read when it is used, not now: a listener's arguments do not exist yet."""
        if pattern.type == "Identifier":
            return self._name(pattern.name, value, alias)
        if pattern.type not in ("ObjectPattern", "ArrayPattern"):
            raise Unstructured
        value = value if isinstance(value, Export | Ref) else self.draft.let("value", value)
        for position, part in enumerate(pattern.elements or pattern.properties or ()):
            if part is None:
                continue
            key = self.expressions.key(part.key, part.computed) if part.key else position
            if key is None or part.type == "RestElement":
                raise Unstructured
            self._bind(part.value if part.key else part, self.expressions.member_of(value, key), alias=True)
        return None

    def _name(self, name: str, value: Value, alias: bool) -> None:
        draft, modules = self.draft, self.expressions.modules
        if isinstance(value, Export) and len(value.path) == 1 and not value.external:
            function = (
                None if modules.exports(value, value.path[0]) else modules.named(value.path[0], self.expressions.target)
            )
            if function and function.access and function.access != value:
                draft.repair("import", f"Took {name} from {function.access.module}.")
                value = function.access
        earlier = draft.names.get(name)
        if isinstance(value, Ref) and (isinstance(earlier, Export) or (earlier is None and modules.is_own_name(name))):
            hidden = earlier or modules.implicit(name, "", self.expressions.target)
            if hidden and any(call.callee == hidden for call in draft.case().calls[-1:]):
                draft.shadowed[name] = hidden
                draft.repair("shadowed name", f"Renamed the variable {name}, which hid the import.")
        is_name = (
            isinstance(value, Lit | Export)
            or value == UNDEFINED
            or (isinstance(value, Ref) and (alias or not value.path))
        )
        draft.names[name] = value if is_name else draft.let(name, value, own=True)
        draft.lost.discard(name)


def _declares(statement: Node) -> set[str]:
    patterns = [declarator.id for declarator in statement.declarations or ()] or [statement.id]
    return {name for pattern in patterns for name in bound_by(pattern)}


def _has_call(node: Node) -> bool:
    return any(part.type in CALLS for part in descendants(node))


def _is_explained(program: Program, statement: Node) -> bool:
    """`a == b // false` is no claim that they are equal."""
    return program.code[program.end(statement) :].lstrip(" \t").startswith("//")


def _is_framework(node: Node) -> bool:
    """An import of `assert`, chai or the like. Those are always in scope, or already rewritten."""
    while node.type in ("MemberExpression", "AwaitExpression") or (node.type in CALLS and called(node) != "require"):
        node = node.object or node.callee or node.argument
    source = node.arguments[0] if node.arguments else None
    return node.name == "chai" or (
        is_string(source) and source is not None and source.value.removeprefix("node:") in _FRAMEWORKS
    )
