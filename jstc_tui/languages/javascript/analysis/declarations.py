"""Reads signatures from TypeScript declaration files."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from jstc_tui.domain.code import Function, Param
from jstc_tui.domain.limits import SOURCE_BYTES
from jstc_tui.domain.store import Cache
from jstc_tui.languages.javascript.analysis.caching import cached, digest, key_for
from jstc_tui.languages.javascript.analysis.clues import merged
from jstc_tui.languages.javascript.analysis.jsdoc import parse_doc
from jstc_tui.languages.javascript.analysis.notation import Aliases, declared_clues, result_types
from jstc_tui.languages.javascript.analysis.parsed import Declared
from jstc_tui.languages.javascript.analysis.syntax import TooDeep, Tree, brief, field, key_name, parts, text

_SIGNATURES = ("function_signature", "method_signature", "call_signature", "construct_signature", "function_type")
_OWNERS = ("class_declaration", "abstract_class_declaration", "interface_declaration")
_WRAPPERS = ("export_statement", "ambient_declaration", "lexical_declaration")
_INCLUDED = re.compile(rb"""(?:export [^;'"]*from|<reference path=)\s*['"](\.[^'"]*?)(?:\.d\.ts|\.[cm]?js)?['"]""")
_MAX_FILES = 40


def sibling_declarations(path: str) -> str:
    return re.sub(r"\.([cm]?)js$", r".d.\1ts", path)


class Declarations:
    """The signatures in some .d.ts files under `root`, and in those that they pass on."""

    def __init__(self, root: Path, files: Sequence[str], cache: Cache, hides: Callable[[Path], bool]) -> None:
        self._by_name: dict[str, list[tuple[str, Declared]]] = {}
        pending = list(dict.fromkeys(files))
        for file in pending:
            if hides(root / file):
                continue
            try:
                content = (root / file).read_bytes() if (root / file).stat().st_size <= SOURCE_BYTES else b""
            except OSError:
                continue
            for declared in _cached_signatures(content, cache):
                self._by_name.setdefault(declared.name, []).append((file, declared))
            for included in _INCLUDED.findall(content):
                stem = posixpath.normpath(posixpath.join(posixpath.dirname(file), included.decode(errors="replace")))
                fresh = [path for path in (f"{stem}.d.ts", f"{stem}/index.d.ts") if path not in pending]
                pending += [path for path in fresh if len(pending) < _MAX_FILES and (root / path).is_file()]

    def overloads(self, names: list[str], on_instance: bool) -> list[tuple[str, Declared]]:
        """(file, signature) under the first of `names` that is declared."""
        for name in names:
            listed = self._by_name.get(name, [])
            if fitting := [item for item in listed if item[1].static != on_instance] or listed:
                return fitting
        return []

    def members(self, name: str) -> list[tuple[str, Declared]]:
        """The same, for a member of whichever class or interface declares one of that name first."""
        return next((listed for full, listed in self._by_name.items() if full.endswith(f".{name}")), [])

    def enrich(self, function: Function, own_name: str) -> Function:
        names = [function.name.replace(".prototype.", "."), own_name]
        overloads = [declared for _, declared in self.overloads(names, on_instance=bool(function.member))]
        if not overloads:
            return function
        params = tuple(
            _enriched(param, [each.params[position] for each in overloads if position < len(each.params)], function)
            for position, param in enumerate(function.params)
        )
        function = replace(function, params=params, doc=function.doc or parse_doc(overloads[0].comment).text)
        if function.returns:
            return function
        known = all(each.return_types for each in overloads)
        kinds = tuple(dict.fromkeys(kind for each in overloads for kind in each.return_types)) if known else ()
        return replace(function, returns=" | ".join(dict.fromkeys(e.returns for e in overloads)), return_types=kinds)


def _enriched(param: Param, declared: list[Param], function: Function) -> Param:
    declared = [each for each in declared if each.rest == param.rest]
    if not declared:
        return param
    # Evidence is shown in the function's own file, where the declaration's line would mislead.
    clues = (replace(clue, line=function.line) for each in declared for clue in each.clues)
    return replace(
        param,
        optional=param.optional or any(each.optional for each in declared),
        declared=param.declared or " | ".join(dict.fromkeys(each.declared for each in declared if each.declared)),
        clues=merged((*clues, *param.clues)),
    )


def _cached_signatures(content: bytes, cache: Cache) -> list[Declared]:
    return cached(cache, key_for("declarations", digest(content)), list[Declared], lambda: list(_signatures(content)))


def _signatures(content: bytes) -> Iterator[Declared]:
    try:
        tree = Tree(content, ".ts")
    except TooDeep:
        return
    aliases = {
        text(field(node, "name")): text(node.child_by_field_name("value") or field(node, "body"))
        for node in tree.find("type_alias_declaration", "interface_declaration")
    }
    aliases |= {text(field(node, "name")): "string | number" for node in tree.find("enum_declaration")}
    for node in tree.find(*_SIGNATURES):
        holder = tree.parent(tree.parent(node)) if node.type == "function_type" else node
        if node.type != "function_type" or holder.type in ("variable_declarator", "property_signature"):
            yield _declared(tree, node, holder, aliases)


def _declared(tree: Tree, signature: Node, holder: Node, aliases: Aliases) -> Declared:
    own_name = holder.child_by_field_name("name")
    name = key_name(own_name) if own_name else ""
    owner = tree.parent(tree.parent(holder))
    if owner.type in _OWNERS and holder.type not in ("function_signature", "variable_declarator"):
        name = text(field(owner, "name")) + ("" if name in ("", "constructor") else f".{name}")
    statement = holder
    while tree.parent(statement).type in _WRAPPERS:
        statement = tree.parent(statement)
    returns = _annotation(signature.child_by_field_name("return_type"))
    listed = [part for part in parts(field(signature, "parameters")) if text(field(part, "pattern")) != "this"]
    return Declared(
        name,
        tuple(_param(part, aliases) for part in listed),
        returns,
        result_types(returns, aliases),
        tree.comment_before(statement),
        tree.line(holder),
        brief(holder, 400),
        static="." not in name or any(child.type == "static" for child in holder.children),
    )


def _param(node: Node, aliases: Aliases) -> Param:
    name, declared = text(field(node, "pattern")), _annotation(node.child_by_field_name("type"))
    clues = tuple(declared_clues(declared, aliases, 0))
    return Param(name.removeprefix("..."), node.type == "optional_parameter", name.startswith("..."), declared, clues)


def _annotation(node: Node | None) -> str:
    written = re.sub(r"/\*.*?\*/", "", text(node), flags=re.DOTALL)
    return " ".join(re.sub(r"(?<![{,;|(])[ \t]*\n(?!\s*[|})])", ";", written.removeprefix(":").strip()).split())
