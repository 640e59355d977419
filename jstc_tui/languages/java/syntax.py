"""Small helpers over tree-sitter's Java trees."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from jstc_tui.domain.case import Lit

NAMES = ("identifier", "type_identifier")
_JAVA = Language(tree_sitter_java.language())
_ESCAPE = re.compile(r"\\(u+[0-9a-fA-F]{4}|[0-7]{1,3}|.)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "s": " "}


def parse(source: bytes) -> Node:
    return Parser(_JAVA).parse(source).root_node


def nests_deeper(root: Node, levels: int) -> bool:
    nodes = [root]
    while nodes and levels:
        levels -= 1
        nodes = [child for node in nodes if node.descendant_count > levels for child in node.named_children]
    return bool(nodes)


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def dedented(node: Node) -> str:
    return textwrap.dedent(" " * node.start_point[1] + text(node))


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.type.endswith("comment")] if node else []


def line(node: Node) -> int:
    return node.start_point[0] + 1


def descendants(node: Node, *types: str) -> Iterator[Node]:
    """In source order, `node` included."""
    pending = [node]
    while pending:
        node = pending.pop()
        if not types or node.type in types:
            yield node
        pending += reversed(node.named_children)


def names_in(node: Node) -> set[str]:
    return set(map(text, descendants(node, *NAMES)))


def modifiers(node: Node) -> set[str]:
    """Keywords, and annotations as `@Name`."""
    listed = next((child.children for child in node.children if child.type == "modifiers"), [])
    return {"@" + field(one, "name").rpartition(".")[2] if "annotation" in one.type else text(one) for one in listed}


def annotations_of(node: Node) -> dict[str, dict[str, Node]]:
    """Each one's elements, by its simple name."""
    found: dict[str, dict[str, Node]] = {}
    for one in parts(next((child for child in node.children if child.type == "modifiers"), None)):
        given = parts(one.child_by_field_name("arguments"))
        found[field(one, "name").rpartition(".")[2]] = {
            field(element, "key") or "value": parts(element)[-1] if field(element, "key") else element
            for element in given
        }
    return found


def listed(element: Node | None) -> list[Node]:
    """The values of an annotation's element, which may be written as one."""
    return [element] if element and element.type != "element_value_array_initializer" else parts(element)


def javadoc(node: Node) -> str:
    comment = text(node.prev_sibling)
    return re.sub(r"^[ \t]*\* ?", "", comment[3:-2], flags=re.MULTILINE).strip() if comment.startswith("/**") else ""


def type_name(node: Node | None) -> str:
    """Without its arguments and its package: `Map.Entry`."""
    return split_name(written_type(node))[1]


def written_type(node: Node | None) -> str:
    """Without its arguments, but with its package if that is written."""
    return re.sub(r"<.*>|@\w+|\s", "", text(node), flags=re.DOTALL)


def split_name(name: str) -> tuple[str, str]:
    """A class's package, if the name has one, and the rest."""
    rest = re.sub(r"^([a-z_]\w*\.)+", "", name)
    return name.removesuffix(rest)[:-1], rest


def literal(node: Node) -> Lit | None:
    source = text(node)
    if node.type in ("string_literal", "character_literal") and not source.startswith('"""'):
        value = _ESCAPE.sub(_unescaped, source[1:-1])
        return None if re.search("[\ud800-\udfff]", value) else Lit(value)
    if node.type in ("true", "false", "null_literal"):
        return Lit(None if node.type == "null_literal" else node.type == "true")
    if node.type == "unary_expression" and source.startswith("-"):
        inner = literal(parts(node)[0])
        return Lit(-inner.value) if inner and isinstance(inner.value, int | float) else None
    with suppress(ValueError):
        if node.type in ("decimal_integer_literal", "hex_integer_literal"):
            return Lit(int(source.rstrip("lL"), 0))
        if node.type == "decimal_floating_point_literal":
            return Lit(float(source.rstrip("fFdD")))
    return None


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] == "u" and len(code) > 1:
        return chr(int(code[-4:], 16))
    return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPES.get(code, code)
