"""Clues from annotations, and from types that docstrings state."""

import ast
import re
from collections.abc import Iterator

from jstc_tui.domain.code import ELEMENT, Clue, without_item_types
from jstc_tui.languages.python.analysis.modules import (
    Definition,
    Module,
    Modules,
    bindings,
    dotted,
    last_name,
    parse,
    scalar,
)
from jstc_tui.languages.python.harness.kinds import KINDS, TUPLE_ITEMS

_TRANSPARENT = ("Annotated", "Final", "ClassVar", "InitVar", "Required", "NotRequired")
_ANYTHING = ("Any", "object", "Hashable", "Self", "")
_PROSE = {
    "string": "str",
    "integer": "int",
    "boolean": "bool",
    "callable": "Callable",
    "iterable": "list",
    "array_like": "ndarray",
}
_MAX_SUBCLASSES = 24


class Annotations:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules

    def clues(self, module: Module, node: ast.expr, confidence: float = 0.95) -> list[Clue]:
        text = ast.unparse(node)[:60]
        return [
            Clue("declared", type, path, constants, confidence=confidence * share, text=text, line=node.lineno)
            for type, path, constants, share in dict.fromkeys(self._types(module, node, (), 6))
        ]

    def result_types(self, module: Module, node: ast.expr) -> tuple[str, ...]:
        """Empty unless every option is a plain type, for only then is another result surely wrong."""
        types = [without_item_types(type) for type, path, _, _ in self._types(module, node, (), 6) if not path]
        is_abstract = re.search(
            r"Sequence|Iterable|Collection|Mapping|Sized|Callable|AnyStr|ArrayLike|Set\b", ast.unparse(node)
        )
        if "" in types or is_abstract:
            return ()
        return tuple(dict.fromkeys(types + ["boolean"] * ("number" in types)))

    def _types(
        self, module: Module, node: ast.expr, path: tuple[str, ...], depth: int
    ) -> Iterator[tuple[str, tuple[str, ...], tuple[str | int | float | None, ...], float]]:
        name, options = last_name(node), _subscripts(node)
        if not depth:
            return
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            options = [inner] if (inner := expression(node.value)) else []
        elif isinstance(node, ast.Constant):
            yield "null" if node.value is None else "", path, (), 0.35
        elif isinstance(node, ast.BinOp):
            options = [node.left, node.right]
        elif name == "Literal":
            values = [value for option in options for value in scalar(option)]
            for kind in dict.fromkeys(map(type, values)):
                yield KINDS[kind.__name__], path, tuple(value for value in values if type(value) is kind), 1
            return
        elif name == "Optional":
            yield "null", path, (), 0.35
        elif name in _TRANSPARENT:
            options = options[:1]
        elif name == "TypeVar" and isinstance(node, ast.Call):
            options = [*node.args[1:], *(word.value for word in node.keywords if word.arg == "bound")]
            if not options:
                yield "", path, (), 0
        elif name == "NewType" and isinstance(node, ast.Call):
            options = node.args[1:]
        elif name != "Union":
            yield from self._named(module, node, path, depth)
            return
        for option in options:
            yield from self._types(module, option, path, depth - 1)

    def _named(
        self, module: Module, node: ast.expr, path: tuple[str, ...], depth: int
    ) -> Iterator[tuple[str, tuple[str, ...], tuple[str | int | float | None, ...], float]]:
        name, options = last_name(node), _subscripts(node)
        found = self._modules.resolve(module, dotted(node.value if isinstance(node, ast.Subscript) else node))
        if found and found.value:
            yield from self._types(found.module, found.value, path, depth - 1)
        elif found and isinstance(found.node, ast.ClassDef) and "TypedDict" in self._modules.marks(found):
            yield "object", path, (), 1
            for key, field in bindings(found.node.body).items():
                if isinstance(field, ast.AnnAssign):
                    yield from self._types(found.module, field.annotation, (*path, key), depth - 1)
        elif found and isinstance(found.node, ast.ClassDef):
            fitting = self._fitting(found)[:_MAX_SUBCLASSES]
            yield from ((one, path, (), len(fitting) ** -0.4) for one in fitting)
        else:
            kind = "" if name in _ANYTHING else KINDS.get(name, name)
            if kind == "ndarray" and options and (items := re.search(r"int|bool", ast.unparse(options[-1]))):
                kind = f"{items[0]} ndarray"
            if kind == "tuple" and (members := _plain_members(options)):
                kind = " ".join((*members, kind))
            yield "Iterator" if kind == "Generator" else kind, path, (), 1
            for option in options[-1:] if kind in ("array", "object") else ():
                yield from (one for one in self._types(module, option, (*path, ELEMENT), depth - 1) if one[0])

    def _fitting(self, cls: Definition) -> list[str]:
        """The class and its subclasses or, for a protocol, the classes that have its members."""
        assert isinstance(cls.node, ast.ClassDef)
        if "Protocol" in map(last_name, cls.node.bases):
            members = set(bindings(cls.node.body))
            fitting = [name for name in self._modules.having(members, _MAX_SUBCLASSES) if name != cls.node.name]
            return ["function"] * (members == {"__call__"}) + fitting or [cls.node.name]
        subclasses = self._modules.subclasses[cls][:_MAX_SUBCLASSES]
        return [cls.node.name, *(getattr(one.node, "name", "") for one in subclasses)]


def _subscripts(node: ast.expr) -> list[ast.expr]:
    if not isinstance(node, ast.Subscript):
        return []
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _plain_members(options: list[ast.expr]) -> list[str]:
    """The types in a tuple, if there are samples for all. One of any length gets two items."""
    names = [ast.unparse(option) for option in options]
    names = names[:1] * 2 if names[1:] == ["..."] else names
    return names if TUPLE_ITEMS.keys() >= set(names) else []


def expression(text: str) -> ast.expr | None:
    try:
        body = parse(text.strip()).body
    except SyntaxError:
        return None
    return body[0].value if len(body) == 1 and isinstance(body[0], ast.Expr) else None


def documented_type(doc: str, name: str) -> ast.expr | None:
    """In the style of Sphinx, Epydoc, Google or NumPy."""
    styles = (
        rf"[:@]type {name}:[ \t]*(.+)",
        rf":param ([^:\n]+) {name}:",
        rf"^\s*\**{name} \((.+?)\):",
        rf"^\s*\**{name} : (.+)",
    )
    match = next(filter(None, (re.search(style, doc, re.MULTILINE) for style in styles)), None)
    if match is None:
        return None
    text = re.sub(r",? *(optional|default\b.*)\s*$|:\w+:|[`~]", "", match[1]).replace(" or ", " | ")
    text = re.sub(r"\w+", lambda word: _PROSE.get(word[0], word[0]), re.sub(r"(\w+) of (\w+)", r"\1[\2]", text))
    return expression(re.sub(r"^\{(.*)\}$", r"Literal[\1]", text))
