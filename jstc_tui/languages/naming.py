"""Names that are not taken, and titles in words alone for languages in which a test's title is an identifier."""

import re
import unicodedata
from collections.abc import Container, Iterator
from itertools import count

from jstc_tui.domain.text import words

_SIGNS = {"==": "is", "!=": "is not", "<=": "at most", ">=": "at least", "<": "below", ">": "above", "!": "not"}
_MARKS = {
    "\\n": "newline", "\\r": "carriage return", "\\t": "tab", "\\\\": "backslash", '"': "quote", "'": "quote",
    "-": "dash", ".": "dot", "/": "slash", "#": "hash", "{": "brace", "}": "braces", "[": "bracket", "]": "brackets",
    "(": "parenthesis", ")": "parentheses", "_": "underscore",
}  # fmt: skip
_LINKS = frozenset({"a", "an", "and", "as", "after", "for", "given", "of", "the", "to", "when", "with"})


def numbered(name: str, mark: str = "{}") -> Iterator[str]:
    """The name, and then the name with `mark` for 2, 3 and so on without end."""
    yield name
    yield from (name + mark.format(number) for number in count(2))


def unique(name: str, taken: Container[str], mark: str = "{}") -> str:
    return next(one for one in numbered(name, mark) if one not in taken)


def spelled(title: str) -> list[str]:
    """In ASCII. Signs, and short texts that are only punctuation, get their names."""
    title = re.sub(r"""(?<!\w)(['"])(\\[nrt\\]|(?!\1)[^a-zA-Z0-9\\]){1,3}\1(?!\w)""", lambda t: _mark(t[2]), title)
    title = re.sub(r"\\[nrt]", lambda escape: _mark(escape[0]), title)
    title = re.sub(r"\\(x\w\w|u\w{4})", " ", title)
    title = re.sub(r"""(?<!\S)(''|"")(?![^\s,])""", "empty text", title)
    title = re.sub(r"(?<!\w)-(?=\d)", " minus ", title)
    title = re.sub(r"(?<= )([=!<>]=|[<>])(?= )|(?<= )!(?=\w)", lambda sign: f" {_SIGNS[sign[0]]} ", title)
    title = re.sub(r"(?<=[a-z])'(?=[a-z])", "", title)
    return list(words(unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()))


def rounded_off(cut: list[str]) -> list[str]:
    """Without the words that only led to what was cut off."""
    while cut and cut[-1] in _LINKS:
        cut = cut[:-1]
    return cut


def _mark(written: str) -> str:
    return f" {_MARKS.get(written) or unicodedata.name(written, '').lower()} "
