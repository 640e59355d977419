"""Finds the syntax that came after ES2017, where esprima stops. tree-sitter judges it, and it is kept as written."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse

from tree_sitter import Node

from jstc_tui.languages.javascript.analysis.scopes import targets
from jstc_tui.languages.javascript.analysis.syntax import Tree, field, parameters, parts, text, type_of

_WHOLE = (
    "_expression", "_statement", "_declaration", "statement_block", "_function", "class", "object", "array", "number",
    "template_string",
)  # fmt: skip
_MARKS = frozenset({"??", "??=", "||=", "&&=", "optional_chain", "private_property_identifier", "class_static_block"})


@dataclass(frozen=True)
class Newer:
    """An expression or a statement. Places count characters."""

    kind: str  # "Expression", "Statement" or "Declaration"
    end: int
    parts: tuple[tuple[int, int, bool], ...]  # (start, end, whether it is a statement) of the code inside it
    name: str  # that it declares
    assigns: str
    own: frozenset[str]  # parameters and loop variables, which nothing outside it sees
    type: str  # of its value, where its form shows that


def newer_syntax(code: str) -> dict[int, list[Newer]]:
    """By where they start, the longest first."""
    tree = Tree(code.encode(errors="surrogatepass"))

    def place(byte: int) -> int:
        return len(tree.content[:byte].decode(errors="surrogatepass"))

    marked = (node for node in tree.parents if _is_newer(node))
    wholes = {next(filter(_is_whole, (node, *tree.ancestors(node))), tree.root) for node in marked}
    found: dict[int, list[Newer]] = {}
    for node in sorted(wholes - {tree.root}, key=lambda node: -node.end_byte):
        if not node.has_error:
            inner = list(_inside(node))
            patterns = [pattern for part in (node, *filterfalse(_is_whole, inner)) for pattern in _patterns(part)]
            whole = filter(_is_whole, inner)
            newer = Newer(
                kind=_kind(node),
                end=place(node.end_byte),
                parts=tuple((place(p.start_byte), place(p.end_byte), _kind(p) != "Expression") for p in whole),
                name=text(node.child_by_field_name("name")),
                assigns=text(field(node, "left")) if node.type == "augmented_assignment_expression" else "",
                own=frozenset(text(name) for pattern in patterns for name, _ in targets(pattern)),
                type=type_of(node),
            )
            found.setdefault(place(node.start_byte), []).append(newer)
    return found


def _is_newer(node: Node) -> bool:
    kinds = {child.type for child in node.children}
    if node.type == "number":
        return text(node).endswith("n") or "_" in text(node)
    if node.type == "catch_clause":
        return "(" not in kinds
    return not _MARKS.isdisjoint(kinds) or {"async", "*"} <= kinds or {"for", "await"} <= kinds


def _is_whole(node: Node) -> bool:
    """Whether it is an expression or a statement, which can be parsed alone."""
    return node.type.endswith(_WHOLE) or node.type in ("identifier", "this", "shorthand_property_identifier")


def _kind(node: Node) -> str:
    ending = node.type.rpartition("_")[2]
    return {"statement": "Statement", "block": "Statement", "declaration": "Declaration"}.get(ending, "Expression")


def _inside(node: Node) -> Iterator[Node]:
    for part in parts(node):
        yield part
        if not _is_whole(part):
            yield from _inside(part)


def _patterns(node: Node) -> list[Node]:
    is_loop = node.type == "for_in_statement" and node.child_by_field_name("kind")
    return [field(node, "left")] if is_loop else parameters(node)
