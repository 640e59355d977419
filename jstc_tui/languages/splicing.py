"""Changes parts of a file that tree-sitter has parsed, and leaves the rest byte for byte."""

import re
from collections.abc import Iterable, Iterator, Set

from tree_sitter import Node

Edit = tuple[int, int, str]  # the bytes from, the bytes to, and what takes their place
_GAP = "\0\udcff"
_GAP_LINE = rf"[ \t]*(?:{_GAP})+[ \t]*\n"
_LAYOUT = frozenset(";,()")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def source(node: Node) -> str:
    return (node.text or b"").decode(errors="surrogateescape")


def replacing(node: Node, text: str) -> Edit:
    return node.start_byte, node.end_byte, text


def inserting(at: int, text: str) -> Edit:
    return at, at, text


def spliced(text: str, edits: Iterable[Edit]) -> str:
    """Edits must not overlap. Those at one place keep their order."""
    content, done, pieces = encoded(text), 0, []
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [content[done:start], encoded(new)]
        done = end
    return b"".join([*pieces, content[done:]]).decode(errors="surrogateescape")


def spliced_within(node: Node, edits: Iterable[Edit]) -> str:
    """The node's own text, after edits that lie inside it."""
    return spliced(source(node), ((start - node.start_byte, end - node.start_byte, new) for start, end, new in edits))


def cut(text: str, nodes: Iterable[Node]) -> str:
    """With their lines, and the blank lines that set them apart."""
    text = spliced(text, (replacing(node, _GAP) for node in nodes))
    text = re.sub(rf"\n+(?:{_GAP_LINE}\n*)+(?=[ \t]*\}}|\Z)", "\n", text)
    text = re.sub(rf"(\n\n|\{{\n)(?:{_GAP_LINE}\n*)+", r"\1", text)
    return re.sub(rf"(?m)^{_GAP_LINE}|{_GAP}", "", text)


def with_commas(items: Set[Node]) -> set[Node]:
    """Some items of lists, and the commas that go with them. A list that ended without one still does."""
    found = set(items)
    for listed in {item.parent for item in items if item.parent}:
        inside = [node for node in listed.children[1:-1] if not node.type.endswith("comment")]
        commas = dict(zip(inside[::2], inside[1::2], strict=False))
        kept = [item for item in inside[::2] if item not in items]
        last = kept[-1:] if inside[-1].type != "," else []
        found.update(comma for item, comma in commas.items() if item in items or item in last)
    return found


def margin(text: str, node: Node) -> str:
    """The indentation of the line on which it starts."""
    line = encoded(text)[: node.start_byte].rpartition(b"\n")[2]
    return line[: len(line) - len(line.lstrip())].decode()


def end_of_line(text: str, node: Node) -> int:
    """Just after it, or after the comment that follows it on its line."""
    rest = re.match(rb"[ \t]*//.*", encoded(text)[node.end_byte :])
    return node.end_byte + (rest.end() if rest else 0)


def comments_on(node: Node) -> list[Node]:
    """Those inside it, those right above it, and the one after it on its line."""
    found, first = list[Node](), node
    while (above := first.prev_sibling) and above.type.endswith("comment") and _is_alone_above(above, first):
        found.insert(0, first := above)
    pending = [node]
    while pending:
        inner = pending.pop()
        found += [inner] * inner.type.endswith("comment")
        pending += reversed(inner.children)
    after = node.next_sibling
    is_trailing = after and after.type.endswith("comment") and after.start_point[0] == node.end_point[0]
    return [*found, after] if after and is_trailing else found


def _is_alone_above(comment: Node, node: Node) -> bool:
    before = comment.prev_sibling
    starts_line = before is not None and before.end_point[0] < comment.start_point[0]
    return starts_line and comment.end_point[0] + 1 == node.start_point[0]


def remarks(node: Node) -> list[str]:
    """The words of its comments, which wrapping them does not change."""
    return [word for comment in comments_on(node) for word in re.findall(r"\w+", source(comment))]


def tokens(node: Node, whole: str = "") -> Iterator[Node]:
    """Its leaves, and its nodes of the type `whole`, without what formatters add and take away."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type.endswith("comment") or node.type in _LAYOUT:
            continue
        if node.child_count and node.type != whole:
            pending += reversed(node.children)
        else:
            yield node
