"""Rows of text. Code and model output enter the interface only through here, so they are never markup."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING, overload

from pygments.token import Comment, Keyword, Name, Number, String
from rich.console import Console
from rich.text import Text

from jstc_tui.domain.outcome import percent
from jstc_tui.domain.text import safe as safe

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Only the terminal's own colours, which each theme maps to shades that suit its background.
GOOD, WARN, BAD, ACCENT, FAINT = "green", "yellow", "red", "cyan", "bright_black"
_TOKENS = ((Comment, FAINT), (Keyword, "magenta"), (String, "green"), (Number, "cyan"), (Name.Builtin, "blue"))
_LONGEST_LEXED = 20_000  # characters; a lexer can take seconds on generated code


@dataclass(frozen=True)
class Row:
    """One line of a view. The cursor stops on rows with an `item`, which actions then apply to."""

    text: Text
    item: Hashable = None
    indent: int = 2  # of its continuation, if it is wrapped


def line(*parts: str | tuple[str, str] | Text) -> Text:
    """One line from plain strings, (string, style) pairs and other lines."""
    result = Text(end="")
    for part in parts:
        if isinstance(part, Text):
            result.append_text(part)
        else:
            words, style = (part, "") if isinstance(part, str) else part
            result.append(safe(words).replace("\n", " "), style)
    return result


def row(*parts: str | tuple[str, str] | Text, item: Hashable = None, indent: int = 2) -> Row:
    return Row(line(*parts), item, indent)


def paragraph(text: str, style: str = "", margin: str = "") -> list[Row]:
    return [row(margin, (part, style), indent=len(margin)) for part in safe(text).rstrip("\n").split("\n")]


def note(text: str) -> list[Row]:
    """What an empty view says."""
    return paragraph(text, FAINT)


@cache
def _lexer(suffix: str) -> "Lexer":
    from pygments.lexers import TextLexer, get_lexer_for_filename  # not needed for the first paint
    from pygments.util import ClassNotFound

    try:
        return get_lexer_for_filename(f"file.{suffix}", stripnl=False)
    except ClassNotFound:
        plain: Lexer = TextLexer(stripnl=False)
        return plain


@lru_cache(maxsize=256)
def highlight(code: str, file: str) -> tuple[Text, ...]:
    """The lines of `code`, coloured for the language of `file`."""
    code = safe(code)
    if len(code) > _LONGEST_LEXED:
        return tuple(map(line, code.split("\n")))
    text = Text(end="")
    for token, words in _lexer(file.rpartition(".")[2].replace("cjs", "js")).get_tokens(code):
        text.append(words, next((style for kind, style in _TOKENS if token[: len(kind)] == kind), ""))
    return tuple(text.split("\n", allow_blank=True))[: code.count("\n") + 1]


def code_rows(code: str, file: str, margin: str = "") -> list[Row]:
    return [row(margin, part, indent=len(margin) + 4) for part in highlight(code.rstrip("\n"), file)]


def share(pair: tuple[int, int]) -> tuple[str, str]:
    """A percentage, rounded down so that 100% means all."""
    whole = int(percent(pair)) if pair[0] == pair[1] else 100 * pair[0] // pair[1]
    return f"{whole}%", GOOD if whole == 100 else WARN if whole else FAINT


def fit(text: Text, width: int) -> Text:
    """Exactly `width` cells."""
    fitted = text.copy()
    fitted.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return fitted


def wrapped(rows: Sequence[Row], width: int) -> list[Row]:
    """Long rows continue on further ones, where the cursor does not stop."""
    result = []
    for each in rows:
        if each.text.cell_len <= width:
            result.append(each)
            continue
        indent = min(each.indent, width // 2)
        first, *rest = each.text[indent:].wrap(_console(), width - indent)
        result.append(Row(each.text[:indent] + first, each.item))
        result += [Row(Text(" " * indent, end="") + part) for part in rest]
    return result


@cache
def _console() -> Console:
    return Console()


def beside(left: Sequence[Row], right: Sequence[Row], width: int) -> list[Row]:
    half = (width - 3) // 2
    columns = ([each.text for each in wrapped(side, half)] for side in (left, right))
    return [row(fit(a, half), (" │ ", FAINT), fit(b, half)) for a, b in zip_longest(*columns, fillvalue=line())]


class LazyRows(Sequence[Row]):
    """Rows that are made when they come into sight, for views of any length. They are cut rather than wrapped."""

    def __init__(self, items: Sequence[Hashable], make: Callable[[int], Text]) -> None:
        self.items, self._make = items, cache(make)

    def __len__(self) -> int:
        return len(self.items)

    @overload
    def __getitem__(self, position: int) -> Row: ...

    @overload
    def __getitem__(self, position: slice) -> list[Row]: ...

    def __getitem__(self, position: int | slice) -> Row | list[Row]:
        if isinstance(position, slice):
            return [self[each] for each in range(len(self))[position]]
        item = self.items[position]
        return Row(self._make(position), item)
