"""A function's parameters, from their documentation, their use and their names."""

import re
from dataclasses import replace

from tree_sitter import Node

from jstc_tui.domain.code import ELEMENT, Clue, Param
from jstc_tui.languages.javascript.analysis.clues import merged
from jstc_tui.languages.javascript.analysis.jsdoc import Doc, Tag
from jstc_tui.languages.javascript.analysis.notation import Aliases, declared_clues
from jstc_tui.languages.javascript.analysis.syntax import Tree, defaulted, field, literal, number, parameters, text
from jstc_tui.languages.javascript.analysis.usage import Usage
from jstc_tui.languages.javascript.analysis.vocabulary import type_by_name

_MAX_IMPLICIT = 6


class Parameters:
    """A rest parameter's clues describe the whole array, so its items are at ELEMENT."""

    def __init__(self, tree: Tree, usage: Usage, aliases: Aliases) -> None:
        self._tree = tree
        self._usage = usage
        self._aliases = aliases
        self._arguments: dict[Node, list[Node]] = {}
        for node in tree.find("identifier") if b"arguments" in tree.content else ():
            if node.text == b"arguments":
                function = tree.function_around(node)
                while function and function.type == "arrow_function":
                    function = tree.function_around(function)
                self._arguments.setdefault(function or tree.root, []).append(tree.parent(node))

    def of(self, function: Node, doc: Doc) -> tuple[Param, ...]:
        patterns, line = parameters(function), self._tree.line(function)
        names = [_name(pattern) for pattern in patterns]
        documented = [tag for tag in doc.params if "." not in tag.name]
        found = []
        for position, (pattern, name) in enumerate(zip(patterns, names, strict=True)):
            # A pattern has no name, and documentation often lags behind a renaming: the position decides then.
            placed = [tag for tag in documented[position : position + 1] if tag.name not in names]
            tag = next((tag for tag in documented if tag.name == name), placed[0] if placed else None)
            param = Param(
                name or (tag.name if tag else "") or ("items" if pattern.type == "array_pattern" else "options"),
                optional=bool(defaulted(pattern)),
                rest=pattern.type == "rest_pattern",
                clues=tuple(self._usage.of_pattern(pattern)),
            )
            found.append(self._documented(param, tag, doc, line) if tag else param)
        if function in self._arguments:
            self._add_implicit(found, self._arguments[function], doc, line)
        return tuple(
            Param(p.name, p.optional, p.rest, p.declared, merged((*p.clues, *_by_name(p, line)))) for p in found
        )

    def _documented(self, param: Param, tag: Tag, doc: Doc, line: int) -> Param:
        clues = []
        for entry in doc.params:
            root, *steps = entry.name.replace("[]", f".{ELEMENT}").split(".")
            if entry is tag or (steps and root == tag.name):
                spread = param.rest and not entry.type.endswith(("[]", ">"))
                path = (ELEMENT, *steps) if spread else tuple(steps)
                clues += declared_clues(entry.type, self._aliases, line, path)
                clues += _documented_default(entry, path, line)
        return replace(param, optional=param.optional or tag.optional, declared=tag.type, clues=(*clues, *param.clues))

    def _add_implicit(self, found: list[Param], uses: list[Node], doc: Doc, line: int) -> None:
        """Parameters that only `arguments` shows."""
        documented = [tag for tag in doc.params if "." not in tag.name]
        variadic = False
        for use in uses:
            position = next(iter(literal(field(use, "index"))), None) if use.type == "subscript_expression" else None
            if not isinstance(position, int) or not 0 <= position < _MAX_IMPLICIT:
                variadic |= use.type != "member_expression"
                continue
            while len(found) <= position:
                tag = next(iter(documented[len(found) :]), None)
                param = Param(tag.name if tag and tag.name else f"arg{len(found)}", optional=True)
                found.append(self._documented(param, tag, doc, line) if tag else param)
            found[position] = replace(found[position], clues=found[position].clues + self._usage.of_expression(use))
        if variadic and not any(param.rest for param in found):
            found.append(Param("args", rest=True))


def _name(pattern: Node) -> str:
    if sides := defaulted(pattern):
        return _name(sides[0])
    if pattern.type == "rest_pattern" and pattern.named_children:
        return _name(pattern.named_children[0])
    return text(pattern) if pattern.type == "identifier" else ""


def _by_name(param: Param, line: int) -> list[Clue]:
    kind = "" if param.rest else type_by_name(param.name)
    return [Clue("name", kind, confidence=0.3, text=param.name, line=line)] if kind else []


def _documented_default(tag: Tag, path: tuple[str, ...], line: int) -> list[Clue]:
    shown = f"[{tag.name}={tag.default}]"
    if quoted := re.fullmatch(r"""(['"])(.*)\1""", tag.default):
        return [Clue("default", "string", path, (quoted[2],), confidence=0.8, text=shown, line=line)]
    if value := number(tag.default):
        return [Clue("default", "number", path, value, confidence=0.8, text=shown, line=line)]
    return []
