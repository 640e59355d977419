"""Which functions the user means."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from jstc_tui.domain.callees import short_name
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.events import Outline


def find_function(name: str, functions: Mapping[str, Outline]) -> Outline:
    """By id, by name, by the end of a name or an id, or as FILE:LINE. Public functions come first."""
    if name in functions:
        return functions[name]
    file, _, line = name.rpartition(":")
    everyone = list(functions.values())
    readings = (
        [f for f in everyone if name and name in (f.name, f.handler)],
        [f for f in everyone if name and (f.name.endswith(f".{name}") or f.id.endswith((f":{name}", f".{name}")))],
        [f for f in everyone if f.file == file and f.name == line],
        [f for f in everyone if f.file == file and line.isdecimal() and f.line <= int(line) <= f.end_line],
    )
    found = next((matches for matches in readings if matches), [])
    found = [function for function in found if function.public] or found
    if len(found) == 1:
        return found[0]
    if found:
        raise JstcError(f"{name!r} could mean several functions. Give one of: {', '.join(f.id for f in found[:8])}.")
    close = get_close_matches(name, sorted({function.name for function in everyone}), 3)
    hint = f"Did you mean {' or '.join(close)}?" if close else "`jstc functions` lists them."
    raise JstcError(f"There is no function {name!r}. {hint}")


def file_of(function: str, functions: Mapping[str, Outline | Function]) -> str:
    """Also of a function that is gone, and of a module whose exports are tested."""
    return functions[function].file if function in functions else function.partition(":")[0]


def ordered(index: Index) -> list[Function]:
    """The public functions: those of entry modules first, then outwards along the imports.

    In each file, those that the documentation shows come first, so that search starts from their examples.
    """
    files = list(dict.fromkeys(file for _, file in index.entries))
    rank = {file: place for place, file in enumerate(files)}
    for file in files:
        for imported in index.by_path[file].imports if file in index.by_path else ():
            if imported not in rank:
                rank[imported] = len(files)
                files.append(imported)
    shown = {name for example in index.examples for name in re.findall(r"([\w$]+)\(", example.code)}

    def place(one: Function) -> tuple[int | str, ...]:
        return (
            rank.get(one.file, len(rank)),
            one.file,
            short_name(one) not in shown,
            one.kind != "constructor",
            one.line,
        )

    return sorted(index.public, key=place)


def matches(function: Function, patterns: Sequence[str]) -> bool:
    return matches_text(
        (function.shown, function.name, function.name.rpartition(".")[2], function.file, function.id), patterns
    )


def matches_text(texts: Sequence[str], patterns: Sequence[str]) -> bool:
    """A pattern with wildcards must match a whole name or path. Without, a part of either will do."""
    globs = (p.removeprefix("./") if set(p) & set("*?[") else f"*{p.removeprefix('./')}*" for p in patterns)
    return any(fnmatchcase(text, glob) for glob in globs for text in texts)


def may_match(path: str, read: Callable[[str], str], patterns: Sequence[str]) -> bool:
    """Whether a function of this file could. Its name is made of words that the file holds, or is named with."""
    for pattern in patterns:
        file, colon, _ = pattern.partition(":")
        if matches_text([path], [file]):
            return True
        if colon or "/" in pattern or pattern.endswith(path[path.rfind(".") :]):
            continue
        squeezed = re.sub(r"\W", "", path).lower()
        words = re.findall(r"\w+", re.sub(r"\[.*?\]|\.prototype\b", " ", pattern))
        if all(word.lower() in squeezed or word in read(path) for word in words):
            return True
    return False


def edited(index: Index, lines: Mapping[str, Sequence[range]]) -> list[Function]:
    """The functions, public or not, that hold any of these lines."""
    return [
        function
        for function in index.functions
        if any(span.start <= function.end_line and function.line < span.stop for span in lines.get(function.file, ()))
    ]
