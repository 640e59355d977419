"""Expressions that stay whole: functions, and anything else that needs none of the case's variables."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping

from jstc_tui.domain.case import Func, Lit, Raw, Value
from jstc_tui.languages.javascript.reading.syntax import (
    FUNCTIONS,
    GLOBALS,
    Edit,
    Node,
    Program,
    assigned,
    called,
    children,
    declared,
    descendants,
    expression_of,
    free_names,
    identifiers,
    is_log,
    replacing,
)

_MADE_BY = {
    "Date": "date", "RegExp": "regexp", "Buffer": "buffer", "Map": "map", "Set": "set", "Promise": "promise",
    "Array": "array", "Math": "number", "Number": "number", "String": "string", "BigInt": "bigint",
}  # fmt: skip
CONSTANTS = {"undefined": "undefined", "NaN": "number", "Infinity": "number"}
_RETURNED_BY = {"Date.now": "number", "Date.UTC": "number", "JSON.stringify": "string"}
_BY_NODE = {
    **dict.fromkeys((*FUNCTIONS, "ClassExpression", "ClassDeclaration"), "function"),
    "ArrayExpression": "array",
    "ObjectExpression": "object",
    "TemplateLiteral": "string",
}


def type_of(node: Node) -> str:
    if node.newer:
        return str(node.newer.type)
    if node.type in _BY_NODE:
        return _BY_NODE[node.type]
    if node.type == "UnaryExpression" and node.operator in "+-":
        return type_of(node.argument)
    if node.type == "Literal":
        return "regexp" if node.regex else "string" if isinstance(node.value, str) else "number"
    if node.type == "BinaryExpression" and node.operator in ("+", "-", "*", "/", "**", "%"):
        return type_of(node.left)
    maker = called(node).partition(".")[0]
    if maker.endswith("Error"):
        return "error"
    return CONSTANTS.get(node.name) or _RETURNED_BY.get(called(node)) or _MADE_BY.get(maker, "")


def constants(node: Node, names: Mapping[str, Value]) -> dict[str, str]:
    """The source of each constant that it uses and does not change."""
    values = ((name, names[name]) for name in free_names(node) - assigned(node) if name in names)
    shorthand = {part.key.name for part in descendants(node) if part.shorthand}
    return {
        name: json.dumps(value.value) if isinstance(value, Lit) else f"({value.source})"
        for name, value in values
        if name not in shorthand and (isinstance(value, Lit) or (isinstance(value, Raw) and value.type == "function"))
    }


def raw(program: Program, node: Node, known: Mapping[str, str]) -> Value:
    """`node` with its `known` constants filled in, less the statements that log or use any other outer name."""
    missing = free_names(node) - GLOBALS - known.keys()
    edits = [replacing(name, known[name.name]) for name in identifiers(node) if name.name in known]
    source = dedented(program.text(node, [*edits, *_removals(node, missing)]))
    source = re.sub(r"\{\s+\}$", "{}", source)
    if node.type in FUNCTIONS and source.startswith("(") and node.type == "FunctionExpression":
        source = "async " * bool(node.isAsync) + "function " + source  # a method of an object literal
    if re.fullmatch(r"(function\s*[\w$]*\s*\(\)|\(\)\s*=>)\s*\{\}", source):
        return Func()
    return Raw(source, type_of(node))


def dedented(code: str) -> str:
    """For code that starts in the middle of a line. A template literal's lines must stay as they are."""
    first, _, rest = code.partition("\n")
    if not rest or "`" in code:
        return code
    return "\n".join([first.rstrip(), *(line for line in textwrap.dedent(rest).splitlines() if line.strip())])


def _removals(node: Node, missing: set[str]) -> Iterator[Edit]:
    """`missing` grows by what a removed statement declared."""
    if (
        node.type == "ArrowFunctionExpression"
        and node.expression
        and (is_idle(node.body) or _needs(node.body, missing))
    ):
        params = (param.name or f"_{position}" for position, param in enumerate(node.params))
        yield replacing(node, f"({', '.join(params)}) => {{}}")
        return
    for child in children(node):
        if node.type == "BlockStatement" and (is_idle(child) or _needs(child, missing)):
            missing |= declared(child) if child.type.endswith("Declaration") else set()
            yield replacing(child, "")
        else:
            yield from _removals(child, missing)


def _needs(node: Node, missing: set[str]) -> bool:
    """Whether it uses one of the names, outside the inner blocks that can do without a statement."""
    if node.type == "Identifier":
        return node.name in missing
    if node.type == "BlockStatement" or is_log(node):
        return node.type != "BlockStatement" and bool(free_names(node) & missing)
    names = {id(name) for name in identifiers(node)}
    return any(_needs(child, missing) for child in children(node) if child.type != "Identifier" or id(child) in names)


def is_idle(statement: Node) -> bool:
    """It only logs, or passes an error on."""
    if statement.type == "BlockStatement":
        return all(map(is_idle, statement.body))
    if statement.type == "IfStatement":
        passes_on = statement.test.name in ("err", "error", "e") and _only_throws(statement.consequent)
        branches = (statement.alternate,) if passes_on else (statement.consequent, statement.alternate)
        return all(is_idle(branch) for branch in branches if branch)
    return statement.type == "EmptyStatement" or is_log(expression_of(statement))


def _only_throws(statement: Node) -> bool:
    if statement.type == "BlockStatement":
        return all(_only_throws(inner) or is_idle(inner) for inner in statement.body)
    return statement.type == "ThrowStatement" or (statement.type == "ReturnStatement" and statement.argument is None)
