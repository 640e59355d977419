"""A test as data: statements that search can change, and checks. No language's syntax appears here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from jstc_tui.domain.fixtures import KINDS, Kind
from jstc_tui.domain.records import record

Scalar = None | bool | int | float | str
# Of a `close` check, relative to the expected number or, for a tiny one, to this. Tests leave pytest's to its default,
# which is the same, and the conformance suite holds them together.
TOLERANCE = 1e-6


@record
class Lit:
    """A JSON scalar. Infinities, NaN and the like are `Raw`."""

    value: Scalar

    def __eq__(self, other: object) -> bool:
        # Python holds True == 1; no language under test may.
        same_kind = isinstance(other, Lit) and isinstance(self.value, bool) == isinstance(other.value, bool)
        return same_kind and isinstance(other, Lit) and self.value == other.value

    def __hash__(self) -> int:
        return hash(self.value)


@record
class Raw:
    """An expression that search leaves whole, such as `new Date(0)`. It names none of the case's variables."""

    source: str
    type: str = ""  # one of code.TYPES, where known


@record
class ListOf:
    items: tuple[Value, ...] = ()


@record
class Record:
    fields: tuple[tuple[str, Value], ...] = ()


@record
class Ref:
    """An earlier statement's value (what it resolved to, if `awaited`), then a path of members and indexes."""

    name: str
    path: tuple[str | int, ...] = ()
    awaited: bool = False


@record
class Export:
    """A path into a module: a source file relative to the project or, if `external`, a package or built-in.

    The empty path is the module itself. An ES module's default export is the path ("default",).
    """

    module: str
    path: tuple[str, ...] = ()
    external: bool = False

    @property
    def is_whole_module(self) -> bool:
        return self.path in ((), ("default",))


@record
class Fixture:
    """A call to one of the helpers in `fixtures.KINDS`."""

    kind: str
    args: tuple[Value, ...] = ()

    def __post_init__(self) -> None:
        if self.kind not in KINDS:  # it is printed as code, and a session may come from anywhere
            raise ValueError(f"there is no fixture {self.kind!r:.40}")

    @property
    def role(self) -> Kind:
        return KINDS[self.kind]


@record
class Func:
    """A small function literal.

    returns, throws, resolves, rejects: with `values[0]`, or with nothing.   echoes: returns argument `parameter`.
    calls: calls argument `parameter` (or its method `member`) with `values`, on a later turn if `late`.
    """

    action: Literal["returns", "echoes", "throws", "resolves", "rejects", "calls"] = "returns"
    values: tuple[Value, ...] = ()
    parameter: int = 0
    member: str = ""
    late: bool = False


Value = Lit | Raw | ListOf | Record | Ref | Export | Fixture | Func


@record
class Let:
    name: str  # empty: evaluated for its effect
    value: Value


@record
class Call:
    """Binds `name` to the result. The callee's path without its last step is the receiver."""

    name: str
    callee: Export | Ref
    args: tuple[Value, ...] = ()
    new: bool = False
    settle: bool = True  # let promises, callbacks and I/O finish before the next statement
    keywords: tuple[str, ...] = ()  # the names of the last arguments
    overload: str = ""  # a Function's `overload`; without it the arguments decide

    @property
    def positional(self) -> tuple[Value, ...]:
        return self.args[: len(self.args) - len(self.keywords)]

    @property
    def named(self) -> dict[str, Value]:
        return dict(zip(self.keywords, self.args[len(self.args) - len(self.keywords) :], strict=True))

    def passing(self, positional: tuple[Value, ...], named: dict[str, Value]) -> Call:
        return replace(self, args=(*positional, *named.values()), keywords=tuple(named))

    def position_of(self, argument: int, parameters: Sequence[str]) -> int:
        """The parameter that an argument goes to. A name that none has gives a position past them all."""
        name = self.keywords[argument - len(self.args)] if len(self.positional) <= argument < len(self.args) else ""
        return argument if not name else parameters.index(name) if name in parameters else len(parameters)


@record
class Wait:
    """How a saved test lets a call settle: until `on` (a promise, or a spy with `calls` calls), else until idle."""

    on: Ref | None = None
    calls: int = 0
    form: str = ""  # where a language has several ways to get at a result: the Result's `type`, such as "generator"


@record
class Source:
    """Opaque code, which may hold its own assertions. It sees every earlier name, may await, and comes last."""

    code: str


Statement = Let | Call | Wait | Source

Basis = Literal["documented", "predicted", "observed", "approved"]


@record
class Check:
    """An assertion, made once every statement has run. A check of `throws` or `rejects` is made at its call.

    equals: deeply.   close: a number, within TOLERANCE.   same: identity.   length: of a collection.
    type: `expected` names a type ("function", "object", "string", "number", ...).   instance: it names the class.
    matches: it holds a regular expression.   ok: truthy.
    throws, rejects: `subject` names the call; `expected` is a Record with any of name, message and code, or
    else the thrown value. A message that is `Raw` is a pattern.
    """

    subject: Value
    op: Literal["equals", "close", "same", "length", "type", "instance", "matches", "ok", "throws", "rejects"]
    expected: Value = Lit(None)
    basis: Basis = "observed"

    @property
    def expects_error(self) -> bool:
        return self.op in ("throws", "rejects")

    @property
    def is_vague(self) -> bool:
        """It says nothing about contents."""
        return self.op in ("type", "instance", "length", "ok")


@record
class Case:
    statements: tuple[Statement, ...]
    checks: tuple[Check, ...] = ()

    @property
    def calls(self) -> list[Call]:
        return [statement for statement in self.statements if isinstance(statement, Call)]

    @property
    def opaque(self) -> bool:
        return any(isinstance(statement, Source) for statement in self.statements)

    @property
    def expects_error(self) -> bool:
        return any(check.expects_error for check in self.checks)

    def values(self) -> Iterator[Value]:
        """Every value in the statements and the checks, nested ones too."""
        for statement in self.statements:
            yield from walk(statement)
        for check in self.checks:
            yield from walk(check.subject)
            yield from walk(check.expected)

    def fixtures(self, *kinds: str) -> list[Fixture]:
        """Those of these kinds or parts."""
        return [fixture for value in self.values() if (fixture := fixture_of(value, *kinds))]

    @property
    def modules(self) -> list[str]:
        """The project's files that it imports."""
        return sorted({value.module for value in self.values() if isinstance(value, Export) and not value.external})

    @property
    def file(self) -> str:
        """One that shows its language."""
        named = (one.args[1] for one in self.fixtures("project_fixture"))
        return next(iter(self.modules), "") or next((str(one.value) for one in named if isinstance(one, Lit)), "")


Node = Value | Statement


def type_of(value: Value) -> str:
    """One of code.TYPES, or a class. Empty where only a run would show it."""
    match value:
        case Lit(scalar):
            return {bool: "boolean", str: "string", type(None): "null"}.get(type(scalar), "number")
        case Raw():
            return value.type
        case Fixture():
            return value.role.gives
    return {ListOf: "array", Record: "object", Func: "function"}.get(type(value), "")


def fixture_of(node: Node, *kinds: str) -> Fixture | None:
    """The fixture that a value is, or that a `Let` holds, if it is of one of these kinds or parts."""
    value = node.value if isinstance(node, Let) else node
    return value if isinstance(value, Fixture) and (value.kind in kinds or value.role.part in kinds) else None


def class_defined(statement: Statement) -> Fixture | None:
    return fixture_of(statement, "define_class")


def children(node: Node) -> tuple[Value, ...]:
    """The values directly inside. Positions in this tuple are the steps of a `Place`."""
    match node:
        case ListOf():
            return node.items
        case Record():
            return tuple(value for _, value in node.fields)
        case Call():
            return (node.callee, *node.args)
        case Fixture():
            return node.args
        case Func():
            return node.values
        case Let():
            return (node.value,)
        case Wait() if node.on:
            return (node.on,)
    return ()


def walk(node: Node) -> Iterator[Value]:
    """`node` if it is a value, then every value inside it."""
    if not isinstance(node, Statement):
        yield node
    for child in children(node):
        yield from walk(child)


def with_children(node: Node, values: tuple[Value, ...]) -> Node:
    match node:
        case ListOf():
            return ListOf(values)
        case Record():
            return Record(tuple((key, value) for (key, _), value in zip(node.fields, values, strict=True)))
        case Call():
            assert isinstance(values[0], Export | Ref)
            return Call(node.name, values[0], values[1:], node.new, node.settle, node.keywords, node.overload)
        case Fixture():
            return Fixture(node.kind, values)
        case Func():
            return replace(node, values=values)
        case Let():
            return Let(node.name, values[0])
        case Wait() if values and isinstance(values[0], Ref):
            return Wait(values[0], node.calls, node.form)
    return node


def transform(case: Case, change: Callable[[Value], Value]) -> Case:
    """Apply `change` to every value, innermost first."""

    def inside(node: Node) -> Node:
        return with_children(node, tuple(map(visit, children(node))))

    def visit(value: Value) -> Value:
        rebuilt = inside(value)
        assert not isinstance(rebuilt, Statement)
        return change(rebuilt)

    statements = tuple(rebuilt for rebuilt in map(inside, case.statements) if isinstance(rebuilt, Statement))
    checks = tuple(replace(c, subject=visit(c.subject), expected=visit(c.expected)) for c in case.checks)
    return Case(statements, checks)


# Where a value is: the statement's position, then positions among `children`.
Place = tuple[int, ...]
