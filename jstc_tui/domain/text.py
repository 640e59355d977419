"""Names and source text, as both context and prompts read them."""

import re
import textwrap

from jstc_tui.domain.code import Function, Index

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")


def words(text: str) -> tuple[str, ...]:
    """`parseURL_list` gives parse, url, list."""
    return tuple(word.lower() for word in _WORD.findall(text))


def signature(function: Function) -> str:
    return f"{function.name}({', '.join(param.name for param in function.params)})"


def clip(text: str, width: int) -> str:
    """On one line, of at most `width` characters."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 3].rstrip() + "..."


def gist(doc: str, width: int = 140) -> str:
    """The first sentence of a doc comment, without its tags."""
    prose = re.split(r"(?:^|\s)@\w|\n\s*\n", doc.strip(), maxsplit=1)[0]
    return clip(re.split(r"(?<=[a-z)`]{2}\.)\s+(?=[A-Z])", prose, maxsplit=1)[0], width)


def source_lines(function: Function, index: Index) -> list[str]:
    """Its lines, the first of which is `function.line`. A nested function's come from the one that holds it."""
    holder = function
    while not holder.source and holder.parent in index.by_id:
        holder = index.by_id[holder.parent]
    lines = holder.source.replace("\r\n", "\n").split("\n")
    first, *rest = lines[function.line - holder.line : function.end_line - holder.line + 1] or [""]
    # A slice starts in mid-line, so the first line says nothing about the indentation of the others.
    return [first.strip(), *textwrap.dedent("\n".join(rest)).split("\n")] if rest else [first.strip()]


def is_comment(line: str) -> bool:
    return bool(re.match(r"\s*(?://|/\*|\*[\s/]|\*$|#\s)", line))


def open_brackets(code: str) -> int:
    """How many it leaves open, not counting those in strings."""
    bare = re.sub(r"""(['"])(?:\\.|(?!\1).)*(?:\1|$)""", "", code, flags=re.MULTILINE)
    return sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))


def estimate_tokens(text: str) -> int:
    """Stands in for a model's tokenizer where there is no model."""
    return (len(text) + 2) // 3
