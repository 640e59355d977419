"""Turns TypeScript into JavaScript by blanking its types. Every byte keeps its place, so one analysis serves both."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from jstc_tui.languages.javascript.analysis.parsed import Span
from jstc_tui.languages.javascript.analysis.syntax import Tree, field

_TYPES = (
    "type_annotation", "type_predicate_annotation", "asserts_annotation", "type_arguments", "type_parameters",
    "accessibility_modifier", "override_modifier", "implements_clause", "decorator",
)  # fmt: skip
_DECLARATIONS = (
    "interface_declaration", "type_alias_declaration", "enum_declaration", "ambient_declaration", "function_signature",
    "method_signature", "abstract_method_signature", "index_signature",
)  # fmt: skip
_MARKED = (
    "required_parameter", "optional_parameter", "public_field_definition", "method_definition", "non_null_expression",
    "abstract_class_declaration", "variable_declarator", "import_specifier", "export_specifier", "import_statement",
    "export_statement",
)  # fmt: skip
_MARKS = frozenset({"?", "!", "readonly", "abstract", "declare", "accessor", "type"})
_VISIBLE = re.compile(rb"[^\r\n]")


def erased(tree: Tree) -> bytes:
    content = bytearray(tree.content)
    for start, end in _spans(tree):
        content[start:end] = _VISIBLE.sub(b" ", content[start:end])
    for clause in tree.find("import_require_clause"):
        start = tree.parent(clause).start_byte
        content[start : start + len("import")] = b"const "
    return bytes(content)


def _spans(tree: Tree) -> Iterator[Span]:
    yield from (node.byte_range for node in tree.find(*_TYPES))
    yield from (_with_export(tree, node).byte_range for node in tree.find(*_DECLARATIONS))
    for node in tree.find(*_MARKED):
        yield from (child.byte_range for child in node.children if child.type in _MARKS)
    for node in tree.find("as_expression", "satisfies_expression"):
        yield node.children[0].end_byte, node.end_byte
    for node in tree.find("internal_module"):  # a namespace leaves a block
        yield _with_export(tree, node).start_byte, field(node, "body").start_byte
    for node in tree.find("export_statement"):
        if node.child_count > 1 and node.children[1].type == "=":
            yield node.start_byte, node.children[1].end_byte
    for node in tree.find("required_parameter"):
        if field(node, "pattern").type == "this":
            after = node.next_sibling
            yield node.start_byte, (after if after and after.type == "," else node).end_byte


def _with_export(tree: Tree, node: Node) -> Node:
    return tree.parent(node) if tree.parent(node).type == "export_statement" else node
