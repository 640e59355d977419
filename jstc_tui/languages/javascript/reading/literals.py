"""Scalars that are known without running anything."""

import math
from collections.abc import Mapping

from jstc_tui.domain.case import Lit, Value
from jstc_tui.languages.javascript.reading.syntax import Node

PLACES = {"__dirname": Lit("./folder"), "__filename": Lit("./file.js")}
_SAFE_INTEGER = 2**53


def folded(names: Mapping[str, Value], node: Node) -> Lit | None:
    """A literal, or a simple sum of literals and constants."""
    if node.type == "Identifier":
        known = names.get(node.name, PLACES.get(node.name))
        return known if isinstance(known, Lit) else None
    if node.type == "Literal":
        return None if node.regex else _literal(node.value)
    if node.type not in ("TemplateLiteral", "UnaryExpression", "BinaryExpression"):
        return None
    operands = node.expressions if node.quasis else [node.argument] if node.argument else [node.left, node.right]
    parts = [part.value for operand in operands if (part := folded(names, operand))]
    if len(parts) < len(operands) or not all(type(part) in (str, int, float) for part in parts):
        return None
    if node.quasis:
        return _literal("".join(f"{q.value.cooked}{part}" for q, part in zip(node.quasis, [*parts, ""], strict=True)))
    match node.operator, parts:
        case "-", [int(number) | float(number)] if number:
            return Lit(-number)
        case "+", [left, right] if isinstance(left, str) or isinstance(right, str):
            return Lit(f"{left}{right}")
    return None


def _literal(value: object) -> Lit | None:
    """None for what JSON cannot carry."""
    if isinstance(value, str):
        try:
            return Lit(value.encode("utf-16", "surrogatepass").decode("utf-16"))
        except UnicodeDecodeError:
            return None
    if value is None or isinstance(value, bool):
        return Lit(value)
    if not isinstance(value, int | float):
        return None
    return Lit(value) if abs(value) <= _SAFE_INTEGER or (isinstance(value, float) and math.isfinite(value)) else None
