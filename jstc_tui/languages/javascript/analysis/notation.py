"""Reads the type expressions of JSDoc, so that plain JavaScript needs no compiler."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from jstc_tui.domain.case import Scalar
from jstc_tui.domain.code import ELEMENT, TYPES, Clue
from jstc_tui.languages.javascript.analysis.clues import declared_as
from jstc_tui.languages.javascript.analysis.syntax import BUILTIN_TYPES, number

Aliases = Mapping[str, str]  # named types, to their expressions
_Shape = tuple[tuple[str, ...], str, tuple[Scalar, ...]]  # path, type, constants

_MAX_DEPTH = 3
_MAX_CLUES = 40
_ANYTHING = frozenset({"", "*", "?", "any", "unknown", "mixed", "this", "never", "symbol"})
TYPE_NAMES = {
    **BUILTIN_TYPES, "ReadonlyArray": "array", "Iterable": "array", "ArrayLike": "array", "PromiseLike": "promise",
    "PathLike": "path", "ReadableStream": "stream", "WritableStream": "stream", "ReadStream": "stream",
    "WriteStream": "stream", "ReadonlyMap": "map", "ReadonlySet": "set",
}  # fmt: skip
_SYNONYMS = {
    **TYPE_NAMES, "int": "number", "integer": "number", "Integer": "number", "float": "number", "double": "number",
    "bool": "boolean", "void": "undefined", "fn": "function", "regex": "regexp", "Null": "null",
    "Undefined": "undefined", "Record": "object", "Omit": "object", "Pick": "object",
}  # fmt: skip
_TOKEN = re.compile(r"""=>|"[^"]*"|'[^']*'|[][(){}<>|&,;\n]""")
_GENERIC = re.compile(r"([\w$.]+?)\.?<(.*)>", re.DOTALL)
_PROPERTY = re.compile(r"""(?:readonly\s+)?['"]?([\w$-]+)['"]?\??\s*(:|\(|<)(.*)""", re.DOTALL)


@lru_cache(maxsize=4096)
def split(source: str, *separators: str) -> tuple[str, ...]:
    """At the separators that are outside any brackets."""
    pieces, depth, start = [], 0, 0
    for token in _TOKEN.finditer(source):
        if depth == 0 and token[0] in separators:
            pieces.append(source[start : token.start()].strip())
            start = token.end()
        elif token[0] in ("(", "[", "{", "<"):
            depth += 1
        elif token[0] in (")", "]", "}", ">"):
            depth -= 1
    return tuple(piece for piece in (*pieces, source[start:].strip()) if piece)


def declared_clues(source: str, aliases: Aliases, line: int, path: tuple[str, ...] = ()) -> list[Clue]:
    merged: dict[tuple[tuple[str, ...], str], tuple[Scalar, ...]] = {}
    for steps, kind, constants in _shapes(source, aliases, path, ()):
        if kind and len(merged) < _MAX_CLUES:
            merged[steps, kind] = merged.get((steps, kind), ()) + constants
    return declared_as(
        (Clue("declared", kind, steps, values) for (steps, kind), values in merged.items()), source, line
    )


def result_types(source: str, aliases: Aliases) -> tuple[str, ...]:
    """Empty if any alternative is unknown."""
    kinds = [kind for path, kind, _ in _shapes(source, aliases, (), ()) if not path]
    return tuple(dict.fromkeys(kinds)) if all(kinds) else ()


def _shapes(source: str, aliases: Aliases, path: tuple[str, ...], seen: tuple[str, ...]) -> Iterator[_Shape]:
    if len(path) > _MAX_DEPTH:
        return
    source = source.strip()
    if len(split(source, "=>")) > 1 and source.startswith(("(", "<", "new ")) or re.match(r"function\s*\(", source):
        yield path, "function", ()
        return
    for option in split(source, "|", "&"):
        if option.startswith("?") and len(option) > 1:
            yield path, "null", ()
        if option.endswith("="):
            yield path, "undefined", ()
        yield from _single(option.removeprefix("readonly ").removeprefix("...").strip("?!= "), aliases, path, seen)


def _single(source: str, aliases: Aliases, path: tuple[str, ...], seen: tuple[str, ...]) -> Iterator[_Shape]:
    generic = _GENERIC.fullmatch(source)
    name = (generic[1] if generic else source).rpartition(".")[2]
    inner = split(generic[2], ",") if generic else ()
    if source.endswith("[]") or source.startswith("["):
        yield path, "array", ()
        for element in [source[:-2]] if source.endswith("[]") else split(source[1:-1], ","):
            yield from _shapes(element, aliases, (*path, ELEMENT), seen)
    elif source.startswith("(") and source.endswith(")"):
        yield from _shapes(source[1:-1], aliases, path, seen)
    elif source.startswith("{"):
        yield path, "object", ()
        for entry in split(source[1:-1], ",", ";", "\n"):
            if found := _PROPERTY.fullmatch(entry):
                yield from _shapes(found[3] if found[2] == ":" else "function", aliases, (*path, found[1]), seen)
    elif source.startswith(("'", '"')):
        yield path, "string", (source[1:-1],)
    elif source in ("true", "false"):
        yield path, "boolean", (source == "true",)
    elif value := number(source):
        yield path, "number", value
    elif name in ("Partial", "Readonly", "Required", "NonNullable") and inner:
        yield from _shapes(inner[0], aliases, path, seen)
    elif name in seen:
        yield path, "object", ()
    elif name in aliases:
        yield from _shapes(aliases[name], aliases, path, (*seen, name))
    elif name.lower() in _ANYTHING or len(name) == 1 or not name.isidentifier():
        yield path, "", ()
    else:
        kind = _SYNONYMS.get(name, name)
        yield path, (kind if kind in TYPES or kind[0].isupper() else ""), ()
        if kind == "array" and inner:
            yield from _shapes(inner[0], aliases, (*path, ELEMENT), seen)
