"""Reads what a TypeScript file declares: the types that it names, and the signatures of its functions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from jstc_tui.domain.code import Param
from jstc_tui.languages.javascript.analysis.jsdoc import parse_doc
from jstc_tui.languages.javascript.analysis.parsed import NamedType, ParsedFile, ParsedFunction
from jstc_tui.languages.javascript.analysis.syntax import FUNCTIONS, Tree, field, literal, opening, parts, text

_OVERLOADS = ("function_signature", "method_signature")
_CLASSES = ("class_declaration", "abstract_class_declaration", "class")


def annotated(parsed: ParsedFile, tree: Tree) -> ParsedFile:
    """`parsed` is the same file with its types erased."""
    overloads: dict[tuple[Node, str], list[Node]] = defaultdict(list)
    for node in tree.find(*_OVERLOADS):
        overloads[_identity(tree, node)].append(node)
    functions = {opening(node): node for node in tree.find(*FUNCTIONS)}

    def complete(item: ParsedFunction) -> ParsedFunction:
        node = functions.get(item.opening)
        return _signed(item, tree, node, overloads[_identity(tree, node)]) if node else item

    return replace(
        parsed,
        functions=tuple(map(complete, parsed.functions)),
        types=tuple(_named_types(tree)),
        error_line=tree.first_error_line(),
    )


def _identity(tree: Tree, node: Node) -> tuple[Node, str]:
    """The same for a function and its overloads."""
    holder = tree.parent(node)
    return tree.parent(holder) if holder.type == "export_statement" else holder, text(node.child_by_field_name("name"))


def _signed(item: ParsedFunction, tree: Tree, node: Node, overloads: list[Node]) -> ParsedFunction:
    """Callers see only the overloads of a function that has any."""
    signatures = overloads or [node]
    lists = [_parameters(signature) for signature in signatures]
    params = tuple(_param(param, position, lists) for position, param in enumerate(item.function.params))
    returns = _union(signature.child_by_field_name("return_type") for signature in signatures)
    function = replace(item.function, params=params, returns=returns or item.function.returns)
    if returns.startswith("Promise<"):
        function = replace(function, style="promise")
    if overloads and not function.doc:
        first = tree.parent(overloads[0]) if tree.parent(overloads[0]).type == "export_statement" else overloads[0]
        function = replace(function, doc=parse_doc(tree.comment_before(first)).text)
    member = node if node.type == "method_definition" else tree.parent(node)
    modifiers = {text(child) for child in member.children if child.type == "accessibility_modifier"}
    generic = (*reversed([above for above in tree.ancestors(node) if above.type in _CLASSES]), *signatures)
    bounds = {name: bound for each in generic for name, bound in _bounds(each).items()}
    return replace(item, function=function, hidden=bool(modifiers - {"public"}), bounds=tuple(bounds.items()))


def _parameters(signature: Node) -> list[Node]:
    listed = parts(signature.child_by_field_name("parameters"))
    return [node for node in listed if field(node, "pattern").type != "this"]


def _param(param: Param, position: int, lists: list[list[Node]]) -> Param:
    nodes = [listed[position] for listed in lists if position < len(listed)]
    fitting = [node for node in nodes if (field(node, "pattern").type == "rest_pattern") == param.rest]
    optional = len(nodes) < len(lists) or any(node.type == "optional_parameter" for node in nodes)
    declared = _union(node.child_by_field_name("type") for node in fitting)
    return replace(param, optional=param.optional or (optional and not param.rest), declared=declared or param.declared)


def _union(annotations: Iterator[Node | None]) -> str:
    options = list(dict.fromkeys(_written(node).removeprefix(":").strip() for node in annotations if node))
    return " | ".join(f"({option})" if "=>" in option and options[1:] else option for option in options)


def _written(node: Node) -> str:
    """A type on one line, without comments."""
    if node.type in ("object_type", "interface_body"):
        return "{ " + "; ".join(map(_written, parts(node))) + " }"
    if node.type == "string" or not node.children:
        return text(node)
    pieces, end = [], node.start_byte
    for child in node.children:
        if child.type != "comment":
            pieces.append(" " * (child.start_byte > end) + _written(child))
            end = child.end_byte
    return "".join(pieces)


def _bounds(node: Node) -> dict[str, str]:
    """What each type parameter may be."""
    bounds = {}
    for parameter in parts(node.child_by_field_name("type_parameters")):
        limit = parts(parameter.child_by_field_name("constraint") or parameter.child_by_field_name("value"))
        bounds[text(field(parameter, "name"))] = _written(limit[0]) if limit else "any"
    return bounds


def _named_types(tree: Tree) -> Iterator[NamedType]:
    for node in tree.find("type_alias_declaration", "interface_declaration"):
        bases = [base for part in parts(node) if part.type == "extends_type_clause" for base in parts(part)]
        meaning = " & ".join(map(_written, (node.child_by_field_name("value") or field(node, "body"), *bases)))
        for name, bound in _bounds(node).items():
            meaning = f"({bound})".join(re.split(rf"(?<![\w$'\".]){re.escape(name)}(?![\w$]|\??:)", meaning))
        yield NamedType(text(field(node, "name")), meaning, node.byte_range)
    for node in tree.find("enum_declaration"):
        yield NamedType(text(field(node, "name")), " | ".join(_enum_values(node)), node.byte_range)
    for node in tree.find("import_specifier"):
        if alias := node.child_by_field_name("alias"):
            yield NamedType(text(alias), text(field(node, "name")), tree.parent(node).byte_range, imported=True)


def _enum_values(node: Node) -> Iterator[str]:
    following = 0
    for member in parts(field(node, "body")):
        given = member.child_by_field_name("value")
        value = next(iter(literal(given)), None) if given else following
        following = value + 1 if isinstance(value, int) else 0
        yield "number" if value is None else text(given) or str(value)
