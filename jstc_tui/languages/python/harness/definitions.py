"""Evaluates raw expressions, and makes the functions and classes that a test defines for itself."""

from __future__ import annotations

import ast
import builtins
import dataclasses
import functools
import importlib
import keyword
import types
from typing import Any, NamedTuple

MODULE = "test_case"  # no text that names it is asserted, for a saved test has another name
# Those that raw source may use, by their usual names.
LIBRARIES = {"np": "numpy", "httpx": "httpx", "requests": "requests"}


class Field(NamedTuple):
    type: Any
    default: tuple[Any, ...]


def free_names(tree: ast.AST) -> set[str]:
    nodes = list(ast.walk(tree))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {getattr(node, "arg", None) for node in nodes if isinstance(node, ast.arg)}
    bound |= {getattr(node, "name", None) for node in nodes}
    return {node.id for node in names} - bound - {node.id for node in names if isinstance(node.ctx, ast.Store)}


def split(source: str) -> tuple[dict[str, str], str]:
    """Raw source may start with definitions, given here by name. With nothing after them, it stands for the last."""
    lines, body = source.split("\n"), ast.parse(source).body
    definitions = {
        node.name: "\n".join(lines[min(part.lineno for part in (node, *node.decorator_list)) - 1 : node.end_lineno])
        for node in body
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))
    }
    last = body[-1]
    return definitions, "\n".join(lines[last.lineno - 1 :]) if isinstance(last, ast.Expr) else [*definitions][-1]


@functools.cache
def _compiled(source: str) -> tuple[dict[str, types.CodeType], types.CodeType, set[str]]:
    definitions, value = split(source)
    codes = {name: compile(text, "<case>", "exec", dont_inherit=True) for name, text in definitions.items()}
    return codes, compile(value, "<case>", "eval", dont_inherit=True), free_names(ast.parse(source))


def _as_local(definition: Any) -> None:
    if hasattr(definition, "__qualname__"):
        definition.__qualname__ = f"{MODULE}.<locals>.{definition.__name__}"


class Namespace:
    """Of one run. Raw source names built-ins and modules of the standard library freely."""

    def __init__(self) -> None:
        self._names: dict[str, Any] = {"__name__": MODULE}

    def evaluate(self, source: str) -> Any:
        definitions, value, needed = _compiled(source)
        for name in needed - self._names.keys():
            if not hasattr(builtins, name):
                self._names[name] = importlib.import_module(LIBRARIES.get(name, name))
        for name, code in definitions.items():
            if name not in self._names:
                exec(code, self._names)
                _as_local(self._names[name])
        return eval(value, self._names)


def _method(name: str, result: Any) -> Any:
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        return result()

    method.__name__, method.__module__ = name, MODULE
    _as_local(method)
    return method


def define_class(name: str, bases: list[Any], members: dict[str, Any], methods: set[str]) -> type:
    """As suite/classes.py spells it. Each of `methods` is a function of no arguments that gives its result."""
    if not all(word.isidentifier() and not keyword.iskeyword(word) for word in (name, *members)):
        raise TypeError("a class and its members need names")
    fields = {key: member for key, member in members.items() if isinstance(member, Field)}
    body = {key: _method(key, one) if key in methods else one for key, one in members.items() if key not in fields}
    for key, field in fields.items():
        for default in field.default:
            body[key] = dataclasses.field(default_factory=list) if default == [] else default
    body.update(__module__=MODULE, __qualname__=f"{MODULE}.<locals>.{name}")
    if fields:
        body["__annotations__"] = {key: field.type for key, field in fields.items()}
    cls = types.new_class(name, tuple(bases), exec_body=lambda namespace: namespace.update(body))
    return dataclasses.dataclass(cls) if fields else cls
