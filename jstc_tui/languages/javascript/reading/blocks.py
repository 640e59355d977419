"""Splits a file of tests into single tests, each with the set-up that it shares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jstc_tui.languages.javascript.reading.syntax import FUNCTIONS, Node, body_of, called, expression_of, is_string

_TESTS = ("it", "test", "specify")
_GROUPS = ("describe", "context", "suite")
_BEFORE = ("before", "beforeEach", "beforeAll")
_AFTER = ("after", "afterEach", "afterAll")
UNTITLED = "works"  # A title is what marks a snippet as a whole test.


@dataclass(frozen=True)
class Block:
    statements: tuple[Node, ...]
    title: str = ""
    node: Node = None  # the `it` call
    done: str = ""  # the name of its completion callback


def blocks(body: Sequence[Node]) -> list[Block]:
    """Code without any `it` is one block."""
    return list(_tests(body, ())) or [Block(tuple(_unwrapped(body)))]


def _parts(statement: Node) -> tuple[str, Node]:
    """The kind of a test framework's call, and its function."""
    call = expression_of(statement)
    kind = called(call).removesuffix(".only").removesuffix(".skip")
    if kind not in (*_TESTS, *_GROUPS, *_BEFORE, *_AFTER):
        return "", None
    function = next((arg for arg in reversed(call.arguments) if arg.type in FUNCTIONS), None)
    return (kind, function) if function else ("", None)


def _tests(body: Sequence[Node], shared: tuple[Node, ...]) -> Iterator[Block]:
    parts = [(statement, *_parts(statement)) for statement in body]
    shared += tuple(statement for statement, kind, _ in parts if not kind)
    shared += tuple(line for _, kind, function in parts if kind in _BEFORE for line in body_of(function))
    for statement, kind, function in parts:
        if kind not in (*_TESTS, *_GROUPS):
            continue
        inner = list(_tests(body_of(function), shared))
        yield from inner
        if kind in _TESTS and not inner:
            name = expression_of(statement).arguments[0]
            title = name.value.strip() if is_string(name) else ""
            done = function.params[0].name if function.params else ""
            yield Block((*shared, *body_of(function)), title or UNTITLED, statement, done or "")


def _unwrapped(body: Sequence[Node]) -> Iterator[Node]:
    for statement in body:
        kind, function = _parts(statement)
        yield from _unwrapped(body_of(function)) if kind else (statement,)
