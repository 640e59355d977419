"""Names and source text: as context and prompts read them, and as a terminal or a report may show them."""

import re
import textwrap

from jstc_tui.domain.code import Function, Index

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_SEQUENCES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\r(?=\n)")
# Controls, separators that split lines, overrides of the writing direction, and what is no character at all.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Markup, and what code hosts turn into links, mentions and emoji.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=\S)|(?<=www)\.")
_BLOCK_OPENER = re.compile(r"^(?=[-+=])|^\d+(?=[.)](?: |$))")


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


def safe(text: str) -> str:
    """Without anything that a terminal would obey, or that XML or UTF-8 cannot hold."""
    return _CONTROLS.sub("\ufffd", _SEQUENCES.sub("", text)).replace("\ufeff", "").expandtabs(4)


def markdown_text(text: str) -> str:
    """One line that renders as it reads, in a paragraph, a heading, a list or a table."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", " ".join(safe(text).split()))
    return _BLOCK_OPENER.sub(r"\g<0>\\", escaped, count=1)


def markdown_code(code: str, language: str = "") -> str:
    """A block that nothing in `code` can close."""
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", code))])
    return "\n".join((ticks + language, code.strip("\n"), ticks))


def estimate_tokens(text: str) -> int:
    """Stands in for a model's tokenizer where there is no model."""
    return (len(text) + 2) // 3


def first_few(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 'es' if noun.endswith('ch') else 's'}"


def place(file: str, line: int) -> str:
    return f"{file}:{line}" if line else file
