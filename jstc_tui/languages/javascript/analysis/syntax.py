"""A parsed file, with the parent links and the look-up by node type that tree-sitter is slow to give."""

import codecs
import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from operator import attrgetter

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from jstc_tui.domain.case import Scalar
from jstc_tui.domain.limits import NESTING
from jstc_tui.languages.javascript.dialects import is_typescript

FUNCTIONS = frozenset({
    "function_declaration", "function_expression", "generator_function_declaration", "generator_function",
    "arrow_function", "method_definition",
})  # fmt: skip
CLASSES = frozenset({"class_declaration", "abstract_class_declaration", "class"})
DEFINITIONS = FUNCTIONS | CLASSES
LITERAL_TYPES = {
    "string": "string", "template_string": "string", "number": "number", "true": "boolean", "false": "boolean",
    "null": "null", "undefined": "undefined", "array": "array", "object": "object", "regex": "regexp",
    **dict.fromkeys(DEFINITIONS, "function"),
}  # fmt: skip
BUILTIN_TYPES = {
    "String": "string", "Number": "number", "Boolean": "boolean", "BigInt": "bigint", "Array": "array",
    "Object": "object", "Function": "function", "RegExp": "regexp", "Date": "date", "Buffer": "buffer",
    "Uint8Array": "buffer", "ArrayBuffer": "buffer", "Error": "error", "TypeError": "error", "RangeError": "error",
    "Promise": "promise", "Map": "map", "WeakMap": "map", "Set": "set", "WeakSet": "set", "URL": "url",
    "Stream": "stream", "Readable": "stream", "Writable": "stream", "Duplex": "stream", "Transform": "stream",
}  # fmt: skip

_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,6}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|\r?\n|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}
_TRANSPARENT = frozenset({"parenthesized_expression", "await_expression", "sequence_expression"})
_LEAVES = frozenset({"identifier", "property_identifier", "string", "number", "comment", "regex", "this"})
# TypeScript's own syntax. A Tree does not list what is only a type, and casts stand for what they hold.
_TYPE_LEVEL = frozenset({
    "type_annotation", "type_predicate_annotation", "asserts_annotation", "type_arguments", "type_parameters",
    "implements_clause", "decorator", "interface_declaration", "type_alias_declaration", "enum_declaration",
    "ambient_declaration", "function_signature", "method_signature", "abstract_method_signature", "index_signature",
})  # fmt: skip
_CASTS = {"as_expression": 0, "satisfies_expression": 0, "non_null_expression": 0, "type_assertion": -1}
_TYPED_PARAMETERS = ("required_parameter", "optional_parameter")
_START = attrgetter("start_byte")
_KEYWORDS: dict[str, Scalar] = {"true": True, "false": False, "null": None}


class TooDeep(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


@cache
def _grammar_for(suffix: str) -> Language:
    if suffix in (".ts", ".cts", ".mts"):
        return Language(tree_sitter_typescript.language_typescript())
    if suffix == ".tsx":
        return Language(tree_sitter_typescript.language_tsx())
    return Language(tree_sitter_javascript.language())


def without_bom(content: bytes) -> bytes:
    return content.removeprefix(codecs.BOM_UTF8)


class Tree:
    def __init__(self, content: bytes, suffix: str = ".js") -> None:
        self.content = without_bom(content)
        self.root = Parser(_grammar_for(suffix)).parse(self.content).root_node
        self.parents: dict[Node, Node] = {}
        self._by_type: dict[str, list[Node]] = defaultdict(list)
        self._line_starts = [0, *(match.end() for match in re.finditer(b"\n", self.content))]
        is_typed = is_typescript(suffix)
        level, parents, by_type = [self.root], self.parents, self._by_type
        for _ in range(NESTING):
            below: list[Node] = []
            for node in level:
                by_type[kind := node.type].append(node)
                if kind not in _LEAVES:
                    for child in _running(node) if is_typed else node.named_children:
                        parents[child] = node
                        below.append(child)
            if not (level := below):
                break
        else:
            raise TooDeep(self.line(level[0]))
        self._chains: dict[Node, tuple[Node, ...]] = {}
        for function in self.find(*FUNCTIONS):
            self._chains[function] = (function, *self.functions_around(function))

    def find(self, *types: str) -> list[Node]:
        """In source order."""
        return sorted((node for kind in types for node in self._by_type.get(kind, ())), key=_START)

    def parent(self, node: Node) -> Node:
        return self.parents.get(node, self.root)

    def ancestors(self, node: Node) -> Iterator[Node]:
        while (parent := self.parents.get(node)) is not None:
            yield parent
            node = parent

    def function_around(self, node: Node) -> Node | None:
        chain = self.functions_around(node)
        return chain[0] if chain else None

    def functions_around(self, node: Node) -> tuple[Node, ...]:
        """Innermost first."""
        parents, chains = self.parents, self._chains
        while node in parents:
            if (node := parents[node]) in chains:
                return chains[node]
        return ()

    def line(self, node: Node) -> int:
        return bisect_right(self._line_starts, node.start_byte)

    def end_line(self, node: Node) -> int:
        return bisect_right(self._line_starts, max(node.end_byte - 1, 0))

    def position(self, node: Node) -> tuple[int, int]:
        """The line, and the column as V8 counts it: in UTF-16 units."""
        line = self.line(node)
        before = self.content[self._line_starts[line - 1] : node.start_byte]
        return line, len(before if before.isascii() else before.decode(errors="replace").encode("utf-16-le")[::2])

    def indentation(self, node: Node) -> str:
        before = decode(self.content[self._line_starts[self.line(node) - 1] : node.start_byte])
        return before[: len(before) - len(before.lstrip())]

    def first_error_line(self) -> int:
        node = self.root
        while faulty := next((child for child in node.children if child.has_error or child.is_missing), None):
            node = faulty
        return self.line(node) if self.root.has_error else 0

    def comment_before(self, node: Node) -> str:
        """The block comment or the run of line comments that ends just above `node`."""
        found: list[str] = []
        while (before := node.prev_named_sibling) and before.type == "decorator":
            node = before
        while (before := node.prev_named_sibling) and before.type == "comment":
            comment = text(before)
            gap = self.line(node) - self.end_line(before)
            indent = self.content[self._line_starts[self.line(before) - 1] : before.start_byte]
            if gap > (2 if comment.startswith("/**") else 1) or (indent.strip() and gap):
                break
            if comment.startswith("/*"):
                return comment if comment.startswith("/**") or not found else "\n".join(found)
            found.insert(0, comment)
            node = before
        return "\n".join(found)


def _running(node: Node) -> list[Node]:
    return [_uncast(child) for child in node.named_children if child.type not in _TYPE_LEVEL]


def _uncast(node: Node) -> Node:
    while node.type in _CASTS and node.named_children:
        node = node.named_children[_CASTS[node.type]]
    return node


def text(node: Node | None) -> str:
    return decode(node.text or b"") if node else ""


def decode(content: bytes) -> str:
    return content.decode(errors="replace").replace("\r\n", "\n")


def brief(node: Node, limit: int = 60) -> str:
    """On one line, cut short."""
    words = " ".join((node.text or b"")[: limit * 4].decode(errors="ignore").split())
    return words if len(words) <= limit else words[: limit - 3] + "..."


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires. In broken code it may be absent, and the node's last part stands in."""
    return _uncast(node.child_by_field_name(name) or (node.children or [node])[-1])


def parts(node: Node | None) -> list[Node]:
    return [_uncast(child) for child in node.named_children if child.type != "comment"] if node else []


def bare(node: Node) -> Node:
    """Without parentheses, `await`, or the `(0, f)` of compilers."""
    node = _uncast(node)
    while node.type in _TRANSPARENT and parts(node):
        node = parts(node)[-1]
    return node


def arguments(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return parts(listed) if listed and listed.type == "arguments" else []


def callee(call: Node) -> Node:
    return bare(field(call, "constructor" if call.type == "new_expression" else "function"))


def parameters(function: Node) -> list[Node]:
    single = function.child_by_field_name("parameter")
    listed = [single] if single else parts(function.child_by_field_name("parameters"))
    plain = (
        field(node, "pattern") if node.type in _TYPED_PARAMETERS and not defaulted(node) else node for node in listed
    )
    return [node for node in plain if node.type != "this"]


def defaulted(pattern: Node) -> tuple[Node, Node] | None:
    """The two sides of `a = 1` in a pattern."""
    if pattern.type in ("assignment_pattern", "object_assignment_pattern"):
        return field(pattern, "left"), field(pattern, "right")
    has_default = pattern.type in _TYPED_PARAMETERS and pattern.child_by_field_name("value")
    return (field(pattern, "pattern"), field(pattern, "value")) if has_default else None


def key_name(key: Node) -> str:
    """The name of a property. Empty if it is computed."""
    if key.type == "computed_property_name":
        return string(parts(key)[0]) if parts(key) else ""
    return string(key) if key.type == "string" else text(key)


def member(node: Node) -> tuple[Node, str] | None:
    """The object and the name in `a.b` or `a['b']`. The name is empty if it is computed."""
    if node.type == "member_expression":
        return bare(field(node, "object")), text(field(node, "property"))
    if node.type == "subscript_expression":
        return bare(field(node, "object")), string(field(node, "index"))
    return None


def dotted(node: Node) -> tuple[str, ...]:
    """The names in `a.b.c`. Empty for any other expression."""
    if node.type in ("identifier", "this"):
        return (text(node),)
    access = member(node)
    return (*start, access[1]) if access and access[1] and (start := dotted(access[0])) else ()


def string(node: Node) -> str:
    return next((value for value in literal(node) if isinstance(value, str)), "")


def literal(node: Node) -> tuple[Scalar, ...]:
    """Its value, alone in a tuple, or nothing if it is not a JSON scalar."""
    kind = node.type
    if kind == "string" or (kind == "template_string" and b"${" not in (node.text or b"")):
        return (_unescape(text(node)[1:-1]),)
    if kind == "number" or (kind == "unary_expression" and field(node, "argument").type == "number"):
        return number(text(node))
    return (_KEYWORDS[kind],) if kind in _KEYWORDS else ()


def number(source: str) -> tuple[Scalar, ...]:
    try:
        return (whole,) if abs(whole := int(source, 0)) <= 2**53 else ()
    except ValueError:
        pass
    try:
        return (real,) if math.isfinite(real := float(source)) else ()
    except ValueError:
        return ()


def _unescape(source: str) -> str:
    def character(match: re.Match[str]) -> str:
        escape = match[1]
        if escape[0] in "ux" and len(escape) > 1:
            return chr(min(int(escape[1:].strip("{}"), 16), 0x10FFFF))
        return _ESCAPED.get(escape, escape)

    if "\\" not in source:
        return source
    # Joins surrogate pairs, and drops halves, which no encoder takes.
    return _ESCAPE.sub(character, source).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def type_of(node: Node) -> str:
    """The type of an expression, where its form shows it."""
    kind = node.type
    if kind == "new_expression":
        name = "".join(dotted(callee(node))[-1:])
        return BUILTIN_TYPES.get(name, name)
    if kind == "unary_expression":
        return {"!": "boolean", "typeof": "string", "void": "undefined"}.get(text(field(node, "operator")), "number")
    if kind == "number" and text(node).endswith("n"):
        return "bigint"
    if kind == "identifier" and text(node) in ("Infinity", "NaN"):
        return "number"
    return LITERAL_TYPES.get(kind, "")
