"""Parses syntax that is newer than the Python which jstc runs on, and tells it in the terms of Python 3.11."""

from __future__ import annotations

import ast
import json
import sys
import warnings
from typing import Any

_OLDER = {"TemplateStr": "JoinedStr", "Interpolation": "FormattedValue"}


def _told(node: Any, bounds: dict[str, Any]) -> Any:
    """`bounds` has what stands for each type parameter in scope."""
    if isinstance(node, list):
        return [_told(item, bounds) for item in node]
    if not hasattr(node, "_fields"):
        return node
    kind, place = type(node).__name__, {name: getattr(node, name) for name in node._attributes}
    for one in getattr(node, "type_params", ()):
        bound = getattr(one, "bound", None)
        is_single = bound is not None and not isinstance(bound, ast.Tuple)
        bounds = {**bounds, one.name: _told(bound, bounds) if is_single else {"_": "Name", "id": "object"}}
    if kind == "Name" and node.id in bounds:
        return {"ctx": {"_": "Load"}, **bounds[node.id], **place}
    if kind == "Constant":
        return {"_": kind, "source": ast.unparse(node), **place}
    if kind == "TypeAlias":
        return {"_": "Assign", "targets": [_told(node.name, {})], "value": _told(node.value, bounds), **place}
    fields = {name: _told(value, bounds) for name, value in ast.iter_fields(node) if name != "type_params"}
    return {"_": _OLDER.get(kind, kind), **fields, **place}


def main(path: str) -> None:
    """Prints the tree, or the error."""
    warnings.simplefilter("ignore")
    try:
        with open(path, "rb") as source:
            json.dump(_told(ast.parse(source.read()), {}), sys.stdout)
    except SyntaxError as error:
        json.dump({"error": error.msg, "line": error.lineno}, sys.stdout)
