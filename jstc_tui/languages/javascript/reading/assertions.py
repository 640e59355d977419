"""Node's assertions as checks, and the results that comments state."""

import re
from dataclasses import replace

from jstc_tui.domain.case import Call, Check, Export, Fixture, ListOf, Lit, Raw, Record, Ref, Value, walk
from jstc_tui.languages.javascript.reading.draft import Draft, Unknown, Unstructured
from jstc_tui.languages.javascript.reading.expressions import Expressions
from jstc_tui.languages.javascript.reading.raw import CONSTANTS
from jstc_tui.languages.javascript.reading.syntax import (
    CALLS,
    FUNCTIONS,
    Node,
    body_of,
    called,
    descendants,
    dotted,
    expression_of,
    free_names,
    is_log,
    parse_expression,
)

_EQUALITIES = ("equal", "strictEqual", "deepEqual", "deepStrictEqual")
_COMMENTS = re.compile(
    r"[ \t;]*(\n[ \t]*)?(?:/\*(?P<block>.*?)\*/|(?P<lines>//[^\n]*(?:\n[ \t]*//[^\n]*)*))", re.DOTALL
)
_ARROW = re.compile(
    r"\s*(?:(?:=>|->|-->|→|⇒|==>|=|>|(?:returns?|outputs?|prints?|logs?|result)\b:?)\s*)*", re.IGNORECASE
)


def read_assertion(reader: Expressions, node: Node) -> None:
    method = called(node).partition(".")[2] or "ok"
    args = node.arguments
    if method == "ifError":
        return  # What the callback got is observed anyway.
    if method in _EQUALITIES and len(args) >= 2:
        _equality(reader, args[0], args[1], identity=not method.startswith("deep"))
    elif method == "ok" and args:
        read_truth(reader, args[0])
    elif method == "match" and len(args) >= 2 and args[1].regex and not args[1].regex.flags:
        add_check(reader, Check(reader.value(args[0]), "matches", Lit(args[1].regex.pattern)))
    elif method in ("throws", "rejects") and args:
        call = _attempt(reader, args[0])
        expected = _error(reader, args[1]) if len(args) > 1 else Record()
        _expect_failure(reader, call.name, expected, rejects=method == "rejects")
    elif method in ("doesNotThrow", "doesNotReject") and args:
        _attempt(reader, args[0])
    else:
        raise Unstructured


def _expect_failure(reader: Expressions, call: str, expected: Value, rejects: bool = False) -> None:
    rejects |= call in reader.draft.promises
    reader.draft.check(Check(Ref(call), "rejects" if rejects else "throws", expected, reader.basis))


def add_check(reader: Expressions, check: Check) -> None:
    draft, subject = reader.draft, check.subject
    about_promise = check.expected == Lit("Promise") or (isinstance(subject, Ref) and "then" in subject.path)
    if isinstance(subject, Ref) and subject.name in draft.promises and not subject.awaited and not about_promise:
        draft.repair("missing await", "Awaited a promise before asserting on it.")
        subject = replace(subject, awaited=True)
    if isinstance(subject, Ref) and check.op == "equals" and subject.path[-1:] == ("length",):
        subject, check = replace(subject, path=subject.path[:-1]), replace(check, op="length")
    expected = check.expected
    if isinstance(expected, Lit) and expected.value in draft.files:
        expected = draft.files[str(expected.value)]
    draft.check(Check(subject, check.op, expected, reader.basis))


def _equality(reader: Expressions, left: Node, right: Node, identity: bool) -> None:
    if left.operator == "typeof":
        return add_check(reader, Check(reader.value(left.argument), "type", reader.value(right)))
    if right.value is True and (left.operator in ("instanceof", "===", "==") or called(left) == "Array.isArray"):
        return read_truth(reader, left)
    if dotted(left).endswith(".constructor.name"):
        return add_check(reader, Check(reader.value(left.object.object), "instance", reader.value(right)))
    actual, expected = reader.value(left), reader.value(right)
    if _is_constant(reader.draft, actual) and isinstance(actual, Lit | Raw | ListOf | Record):
        actual, expected = expected, actual
    # A literal object is never identical to a result, so the writer meant equal.
    same = identity and isinstance(expected, Ref | Export) and not _is_constant(reader.draft, expected)
    return add_check(reader, Check(actual, "same" if same else "equals", expected))


def _is_constant(draft: Draft, value: Value) -> bool:
    return not any(isinstance(part, Ref | Export | Fixture) for part in walk(draft.held(value)))


def read_truth(reader: Expressions, node: Node) -> None:
    if node.operator in ("===", "=="):
        _equality(reader, node.left, node.right, identity=True)
    elif node.operator == "instanceof" and (name := dotted(node.right).rpartition(".")[2]):
        if name in ("Error", "Object", "EventEmitter"):
            raise Unstructured  # A check names the very class, not a base.
        add_check(reader, Check(reader.value(node.left), "instance", Lit(name)))
    elif called(node) == "Array.isArray" and node.arguments:
        add_check(reader, Check(reader.value(node.arguments[0]), "instance", Lit("Array")))
    elif node.operator == "<" and called(node.left) == "Math.abs" and "e-9" in reader.program.text(node.right):
        difference = next(iter(node.left.arguments), node.left)
        if difference.type != "BinaryExpression" or difference.operator != "-":
            raise Unstructured
        add_check(reader, Check(reader.value(difference.left), "close", reader.value(difference.right)))
    else:
        add_check(reader, Check(reader.value(node), "ok"))


def _attempt(reader: Expressions, node: Node) -> Call:
    """The call that is expected to fail: the whole of a function's body, or a promise."""
    if node.type in FUNCTIONS:
        body = body_of(node)
        if len(body) != 1:
            raise Unstructured
        node = body[0].declarations[0].init if body[0].declarations else body[0]
        node = node and expression_of(node)
    result = reader.value(node) if node is not None else None
    call = reader.draft.bound.get(result.name) if isinstance(result, Ref) else None
    if not isinstance(call, Call):
        raise Unstructured
    return call


def _error(reader: Expressions, node: Node) -> Value:
    name = dotted(node).rpartition(".")[2]
    if name[:1].isupper() or called(node).endswith("Error"):
        message = [("message", reader.value(arg)) for arg in (node.arguments or ())[:1]]
        # A project's own class need not set `name`.
        built_in = re.fullmatch(r"(Type|Range|Syntax|Reference|URI)Error", name or called(node))
        return Record((*([("name", Lit(built_in[0]))] if built_in else []), *message))
    value = reader.draft.held(reader.value(node))
    if isinstance(value, Raw) and value.type == "regexp":
        # Node tests the pattern against "Name: message".
        return Record((("message", replace(value, source=re.sub(r"^/(\^?)\w*Error: ", r"/\1", value.source))),))
    if isinstance(value, Lit) and isinstance(value.value, str):
        return Record()  # To Node, a string here is the assertion's own message.
    if not isinstance(value, Record):
        raise Unstructured
    return value


def read_stated_result(reader: Expressions, statement: Node, value: Value) -> None:
    """A comment on the same line or the next one, if it is wholly a literal or says that the call throws."""
    comment = _COMMENTS.match(reader.program.code, reader.program.end(statement))
    if comment is None or not isinstance(value, Ref):
        return
    lines = [line.strip().removeprefix("//") for line in (comment["lines"] or "").split("\n")]
    lines = [comment["block"]] if comment["block"] else lines
    if re.match(r"\W*throws?\b", lines[0], re.IGNORECASE) and not re.search(r"\b(if|when|unless|on)\b", lines[0]):
        if not comment[1] and isinstance(reader.draft.bound.get(value.name), Call) and not value.path:
            _expect_failure(reader, value.name, Record())
        return
    for count in range(1, min(len(lines), 40) + 1):
        text = "\n".join(lines[:count])
        arrow = _ARROW.match(text)
        if expected := _stated_literal(reader, text[arrow.end() if arrow else 0 :].rstrip("; \n")):
            add_check(reader, Check(value, "equals", expected))
            return
    if is_log(expression_of(statement)) and _is_printed_text(reader, printed := lines[0].strip()):
        add_check(reader, Check(value, "equals", Lit(printed)))


def _is_printed_text(reader: Expressions, comment: str) -> bool:
    """A logged text has no quotes. One word may also be a label, unless the code or the example's input has it."""
    if not re.fullmatch(r"[\w/.:?=&#@%-]{2,}", comment) or ".." in comment:
        return False
    functions = reader.modules.index.functions
    inputs = (one.value for statement in reader.draft.statements for one in walk(statement) if isinstance(one, Lit))
    return any(comment in str(one) for one in inputs) or any(comment in one.constants for one in functions)


def _stated_literal(reader: Expressions, text: str) -> Value | None:
    parsed = parse_expression(text) if text and not re.fullmatch(r"\d+\.|/.*", text) else None
    if parsed is None:
        return None
    program, node = parsed
    computes = (*CALLS, *FUNCTIONS, "BinaryExpression", "SequenceExpression", "MemberExpression")
    if free_names(node) - CONSTANTS.keys() or any(part.type in computes for part in descendants(node)):
        return None
    try:
        return replace(reader, program=program, draft=Draft(frozenset())).value(node)
    except (Unstructured, Unknown):
        return None
