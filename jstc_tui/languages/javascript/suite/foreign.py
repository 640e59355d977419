"""Expressions that the model or the documentation wrote, indented by their brackets whatever indentation they had."""

from collections.abc import Iterator

from tree_sitter import Node

from jstc_tui.languages.javascript.analysis.syntax import Tree
from jstc_tui.languages.javascript.suite.layout import Code, Lines
from jstc_tui.languages.splicing import encoded, source

_UNBROKEN = ("string", "template_string", "regex", "jsx_element")  # their line breaks are part of their value


def expression(text: str) -> Code:
    if "\n" not in text:
        return text
    content = encoded(f"({text}\n)")
    root = Tree(content).root
    if root.has_error:
        return text
    lines: list[tuple[int, str]] = []
    inner = [0]  # the depth of a line inside each open bracket
    _, *leaves, _ = _leaves(root)
    for before, leaf in zip([None, *leaves], leaves, strict=False):
        gap = content[before.end_byte : leaf.start_byte].decode() if before else ""
        depth = inner.pop() - 1 if leaf.type in (")", "]", "}") else inner[-1] + (leaf.type == ".")
        if before is None or "\n" in gap or _is_long_block(before, "{") or _is_long_block(leaf, "}"):
            lines += [*[(0, "")] * (gap.count("\n") > 1), (depth, source(leaf))]
        else:
            lines[-1] = lines[-1][0], lines[-1][1] + gap + source(leaf)
        if leaf.type in ("(", "[", "{"):
            inner.append(lines[-1][0] + 1)
    return Lines(tuple(lines))


def _leaves(node: Node) -> Iterator[Node]:
    if node.type in _UNBROKEN or not node.child_count:
        yield node
    else:
        for child in node.children:
            yield from _leaves(child)


def _is_long_block(leaf: Node, brace: str) -> bool:
    block = leaf.parent
    if leaf.type != brace or block is None:
        return False
    return block.type == "statement_block" and block.start_point[0] < block.end_point[0]
