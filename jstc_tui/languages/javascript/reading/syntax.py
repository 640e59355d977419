"""Parsing with esprima, statement by statement where it must, and questions about the tree."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from esprima import nodes
from esprima.error_handler import Error
from esprima.parser import Parser
from esprima.scanner import RawToken, Scanner
from esprima.token import Token

from jstc_tui.domain.tests import Feedback
from jstc_tui.domain.text import clip
from jstc_tui.languages.javascript.analysis.syntax import TooDeep
from jstc_tui.languages.javascript.reading.newer import Newer, newer_syntax
from jstc_tui.languages.javascript.reading.text import blank, skeleton, statement_end

Node = Any  # esprima's nodes are untyped, and give None for any member that they lack
Edit = tuple[int, int, str]

FUNCTIONS = ("FunctionExpression", "ArrowFunctionExpression", "FunctionDeclaration")
CALLS = ("CallExpression", "NewExpression")
GLOBALS = frozenset(
    """AbortController AbortSignal AggregateError Array ArrayBuffer BigInt Boolean Buffer DataView Date Error EvalError
    Event EventTarget Float32Array Float64Array Function Infinity Int16Array Int32Array Int8Array Intl JSON Map Math NaN
    Number Object Promise Proxy RangeError ReferenceError Reflect RegExp Set String Symbol SyntaxError TextDecoder
    TextEncoder TypeError URIError URL URLSearchParams Uint16Array Uint32Array Uint8Array WeakMap WeakSet arguments
    clearImmediate clearInterval clearTimeout console decodeURI decodeURIComponent encodeURI encodeURIComponent
    globalThis isFinite isNaN parseFloat parseInt process queueMicrotask setImmediate setInterval setTimeout
    structuredClone undefined""".split()  # noqa: SIM905
)

_MAX_DROPPED = 30
_LINES = ("Statement", "Declaration")


@dataclass(frozen=True)
class Program:
    code: str
    body: list[Node]

    def text(self, node: Node, edits: Iterable[Edit] = ()) -> str:
        return edited(self.code, edits, node.range[0], self.end(node))

    def end(self, node: Node) -> int:
        """esprima counts the comments after a last statement that has no semicolon."""
        start, end = node.range
        return int(start + len(skeleton(self.code[start:end]).rstrip()) if node.type.endswith(_LINES) else end)


def replacing(node: Node, text: str) -> Edit:
    return node.range[0], node.range[1], text


def edited(code: str, edits: Iterable[Edit], start: int, end: int) -> str:
    """A stretch of the code with its edits made. Of two that overlap, the outer one wins."""
    pieces = []
    for first, last, replacement in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if start <= first and last <= end:
            pieces += [code[start:first], replacement]
            start = last
    return "".join([*pieces, code[start:end]])


class _Scanner(Scanner):  # type: ignore[misc]
    """Gives each stretch of newer syntax as one token."""

    def __init__(self, code: str, handler: object, newer: dict[int, list[Newer]]) -> None:
        super().__init__(code, handler)
        self.newer = newer

    def lex(self) -> Node:
        start: int = self.index
        newer = next((each for each in self.newer.get(start, ()) if each.end <= self.length), None)
        if newer is None:
            return super().lex()
        self.index: int = newer.end
        token = RawToken(Token.Identifier, self.source[start : newer.end], start=start, end=newer.end)
        token.lineNumber, token.lineStart, token.newer = self.lineNumber, self.lineStart, newer
        return token

    def testRegExp(self, pattern: str, flags: str) -> None:
        """It would judge the pattern by Python's rules."""


class _Parser(Parser):  # type: ignore[misc]
    """Reads the body of an async function in which imports may stand, and knows which statement it is in."""

    def __init__(self, code: str, newer: dict[int, list[Newer]], start: int = 0) -> None:
        super().__init__("", {"range": True, "classProperties": True})
        self.started: list[int] = []
        self.context.allowAwait = self.context.inFunctionBody = self.context.isModule = True
        self.scanner = _Scanner(code, self.errorHandler, newer)
        self.scanner.index = start
        self.nextToken()

    def parsePrimaryExpression(self) -> Node:
        return self._opaque() if self.lookahead.newer else super().parsePrimaryExpression()

    def parseStatement(self) -> Node:
        is_opaque = self.lookahead.newer and self.lookahead.newer.kind != "Expression"
        return self._opaque() if is_opaque else super().parseStatement()

    def _opaque(self) -> Node:
        """Of newer syntax, the tree has only the names and the older code inside it."""
        token, node = self.nextToken(), nodes.Node()
        newer = node.newer = token.newer
        node.type, node.range = f"Opaque{newer.kind}", [token.start, token.end]
        node.parts = [self._part(*part) for part in newer.parts]
        node.id = next((part for part in node.parts if part.name == newer.name), None)
        return node

    def _part(self, start: int, end: int, is_statement: bool) -> Node:
        parser = _Parser(self.scanner.source[:end], self.scanner.newer, start)
        parser.context.allowYield, parser.context.inIteration = False, True  # It may be in a generator or a loop.
        return parser.parseStatementListItem() if is_statement else parser.parseExpression()

    def parseStatementListItem(self) -> Node:
        self.started.append(self.lookahead.start)
        statement = super().parseStatementListItem()
        self.started.pop()
        return statement

    def parseImportDeclaration(self) -> Node:
        self.context.inFunctionBody = False
        declaration = super().parseImportDeclaration()
        self.context.inFunctionBody = True
        return declaration


def _parser(code: str) -> _Parser:
    try:
        return _Parser(code, newer_syntax(code))
    except TooDeep as deep:
        raise RecursionError from deep


def parse(code: str, note: Callable[[Feedback], None]) -> Program:
    """Statements that do not parse are blanked, at whatever depth, and the rest is kept."""
    for _ in range(_MAX_DROPPED):
        parser = None
        try:
            parser = _parser(code)
            return Program(code, parser.parseScript().body)
        except Error as error:
            start, end = _culprit(code, parser.started if parser else [], error.index or 0)
            cause = str(error.message).partition(": ")[2]
            note(Feedback("syntax", f"{cause} in `{clip(code[start:end].strip(), 60)}`."))
            code = code[:start] + blank(code[start:end]) + code[end:]
    return Program(code, [])


def _culprit(code: str, started: list[int], at: int) -> tuple[int, int]:
    shape = skeleton(code)
    if started and at <= (end := statement_end(shape, started[-1])) and (at < end or shape[end - 1] not in ";\n"):
        return started[-1], max(end, started[-1] + 1)
    # The parser looks one token ahead, so this fault lies between statements.
    at = min(at, len(code.rstrip()) - 1)
    start = max(shape.rfind("\n", 0, at), shape.rfind(";", 0, at), shape.rfind("{", 0, at)) + 1
    return start, max(statement_end(shape, start), at + 1)


def parse_expression(code: str) -> tuple[Program, Node] | None:
    code = f"({code}\n)"
    try:
        body = _parser(code).parseScript().body
    except Error:
        return None
    return (Program(code, body), body[0].expression) if len(body) == 1 and body[0].expression else None


def children(node: Node) -> Iterator[Node]:
    for member in vars(node).values():
        for child in member if isinstance(member, list) else (member,):
            if isinstance(child, nodes.Node):
                yield child


def descendants(node: Node) -> Iterator[Node]:
    """`node` and everything in it."""
    yield node
    for child in children(node):
        yield from descendants(child)


def identifiers(node: Node) -> Iterator[Node]:
    """The identifiers that name variables, as opposed to members and labels."""
    if node.type == "Identifier":
        yield node
    for child in children(node):
        is_name = not node.computed and (child is node.property or (child is node.key and not node.shorthand))
        if not is_name and child is not node.label:
            yield from identifiers(child)


def bound_by(pattern: Node) -> set[str]:
    if pattern is None:
        return set()
    if pattern.type == "Identifier":
        return {pattern.name}
    inner = pattern.elements or pattern.properties or [pattern.left or pattern.argument or pattern.value]
    return {name for part in inner if isinstance(part, nodes.Node) for name in bound_by(part)}


def declared(node: Node) -> set[str]:
    """Every name that is declared anywhere inside. Scopes are not told apart: tests are too small to need it."""
    patterns = (p for part in descendants(node) for p in (part.id, part.param, *(part.params or ())))
    return {name for pattern in patterns for name in bound_by(pattern)}


def free_names(node: Node) -> set[str]:
    """What a function declares hides a name only inside it: `f((error, f) => {})` still needs `f`."""
    uses = {id(name) for name in identifiers(node)}

    def used(part: Node) -> set[str]:
        names = ({part.name} if id(part) in uses else set()).union(*map(used, children(part)))
        names -= part.newer.own if part.newer else set()
        return names - declared(part) if part.type in FUNCTIONS else names

    def bound(part: Node) -> set[str]:
        names = {*bound_by(part.id), *bound_by(part.param)}
        return names if part.type in FUNCTIONS else names.union(*map(bound, children(part)))

    return used(node) - bound(node)


def assigned(node: Node) -> set[str]:
    changes = (part for part in descendants(node) if part.type in ("AssignmentExpression", "UpdateExpression"))
    names = {target.name for change in changes if (target := change.left or change.argument).type == "Identifier"}
    return names | {part.newer.assigns for part in descendants(node) if part.newer}


def dotted(node: Node) -> str:
    """ "a.b.c" for a chain of plain members; a part that is not one is empty."""
    if node.type == "MemberExpression" and not node.computed:
        return f"{dotted(node.object)}.{node.property.name}"
    return str(node.name) if node.type == "Identifier" else ""


def called(node: Node) -> str:
    """The dotted name that an expression calls, if it is a call."""
    return dotted(node.callee) if node is not None and node.type in CALLS else ""


def expression_of(statement: Node) -> Node:
    """What a statement evaluates, without `return` or `await`. The body of a short arrow function counts as one."""
    node = statement.expression if statement.type == "ExpressionStatement" else statement
    while node is not None and node.type in ("ReturnStatement", "AwaitExpression"):
        node = node.argument
    return node


def body_of(function: Node) -> list[Node]:
    return list(function.body.body) if function.body.type == "BlockStatement" else [function.body]


def is_assertion(node: Node) -> bool:
    return called(node).partition(".")[0] == "assert"


def asserts(node: Node) -> bool:
    return any(map(is_assertion, descendants(node)))


def is_log(node: Node) -> bool:
    return called(node).startswith(("console.", "process.stdout.", "process.stderr.")) or called(node) == "alert"


def is_string(node: Node) -> bool:
    return node is not None and node.type == "Literal" and isinstance(node.value, str)
