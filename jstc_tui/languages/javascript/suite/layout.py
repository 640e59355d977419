"""Prints JavaScript in a project's style, breaking long lists where Prettier would."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from jstc_tui.domain.case import Scalar

_NUMBER = re.compile(r"-?[\d.]+")
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


@dataclass(frozen=True)
class Group:
    """Items between brackets: on one line if they fit, else one a line."""

    opening: str
    items: tuple[Code, ...]
    closing: str
    is_tall: bool = False  # one a line even if they fit


@dataclass(frozen=True)
class Spaced:
    """Items without commas, such as the links of a chain or an element's attributes: on one line, or one a line."""

    opening: str
    items: tuple[Code, ...]
    closing: str = ""
    gap: str = ""  # before each item, on one line


@dataclass(frozen=True)
class Block:
    """Statements between braces. An empty string is a blank line."""

    statements: tuple[Code, ...]


@dataclass(frozen=True)
class Verbatim:
    """Whole statements that someone else wrote."""

    text: str


@dataclass(frozen=True)
class Lines:
    """An expression that is broken already. Each line has its depth below the first."""

    lines: tuple[tuple[int, str], ...]


Code = str | Group | Spaced | Block | Verbatim | Lines | tuple["Code", ...]


def call(callee: Code, *args: Code) -> Code:
    return (callee, Group("(", args, ")"))


def arrow(body: Code, parameters: str = "", awaits: bool = False) -> Code:
    ambiguous = not isinstance(body, Block) and flat(body).startswith("{")
    return (f"{'async ' * awaits}({parameters}) => ", ("(", body, ")") if ambiguous else body)


def is_identifier(text: str) -> bool:
    return text.replace("$", "_").isidentifier()


def flat(code: Code) -> str:
    """On one line, except for blocks."""
    match code:
        case str():
            return code
        case Verbatim():
            return code.text
        case Lines():
            return "\n".join(text for _, text in code.lines)
        case Block():
            return "{\n" + "\n".join(map(flat, code.statements)) + "\n}"
        case Spaced():
            return code.opening + "".join(code.gap + flat(item) for item in code.items) + code.closing
        case Group():
            pad = " " if code.opening == "{" and code.items else ""
            items = (",\n" if code.is_tall else ", ").join(map(flat, code.items))
            return f"{code.opening}{pad}{items}{pad}{code.closing}"
    return "".join(map(flat, code))


def _head(code: Code) -> tuple[str, bool]:
    """The text before the first place where a line may break, and whether there is such a place."""
    if isinstance(code, Block):
        return "{", True
    if isinstance(code, Lines):
        return code.lines[0][1], True
    if isinstance(code, Group | Spaced) and code.items:
        return code.opening, True
    if not isinstance(code, tuple):
        return flat(code), False
    text = ""
    for part in code:
        head, breaks = _head(part)
        text += head
        if breaks:
            return text, True
    return text, False


def _hugs(code: Code) -> bool:
    """Whether a last argument can open on its call's line."""
    if isinstance(code, tuple) and len(code) == 2:
        return isinstance(code[1], Block)
    return isinstance(code, Lines) or (isinstance(code, Group) and bool(code.items))


@dataclass(frozen=True)
class Style:
    quote: str = "'"
    semicolons: bool = True
    indent: str = "  "
    width: int = 100

    def string(self, text: str) -> str:
        other = '"' if self.quote == "'" else "'"
        quote = other if text.count(self.quote) > text.count(other) else self.quote

        def escaped(char: str) -> str:
            if char == quote or char in _ESCAPES:
                return _ESCAPES.get(char, f"\\{char}")
            if char.isprintable() and not "\u0300" <= char <= "\u036f":  # a loose accent would sit on the quote
                return char
            return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\u{{{ord(char):x}}}"

        return f"{quote}{''.join(map(escaped, text))}{quote}"

    def literal(self, value: Scalar) -> str:
        if isinstance(value, str):
            return self.string(value)
        if value is None or isinstance(value, bool):
            return "null" if value is None else str(value).lower()
        if isinstance(value, float) and not math.isfinite(value):
            return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
        return re.sub(r"e\+?(-?)0*", r"e\1", repr(value).removesuffix(".0"))

    def key(self, name: str) -> str:
        if name == "__proto__":  # written plainly, it would set the prototype
            return f"[{self.string(name)}]"
        return name if is_identifier(name) else self.string(name)

    def member(self, step: str | int) -> str:
        return f".{step}" if isinstance(step, str) and is_identifier(step) else f"[{self.literal(step)}]"

    def statements(self, statements: tuple[Code, ...], depth: int = 0) -> str:
        return "\n".join(self._statement(statement, depth) for statement in statements)

    def _statement(self, code: Code, depth: int) -> str:
        margin = self.indent * depth
        if isinstance(code, Verbatim):
            lines = code.text.split("\n")
            # Indenting the lines of a string would change it.
            if any(line.count("`") % 2 or line.endswith("\\") for line in lines):
                return margin + self._guarded(code.text)
            return "\n".join(margin + line if line else "" for line in self._guarded(code.text).split("\n"))
        if code == "":
            return ""
        return margin + self._guarded(self._print(code, depth, self._columns(margin), 1)) + ";" * self.semicolons

    def _guarded(self, text: str) -> str:
        """Without semicolons, these openings would continue the line before."""
        return f";{text}" if not self.semicolons and re.match(r"[(\[`+-]|/[^/*]", text) else text

    def _columns(self, text: str) -> int:
        return len(text.expandtabs(4))

    def _print(self, code: Code, depth: int, column: int, following: int) -> str:
        if isinstance(code, Block):
            return f"{{\n{self.statements(code.statements, depth + 1)}\n{self.indent * depth}}}"
        if isinstance(code, Lines):
            return "\n".join(text and self.indent * (depth + own) + text for own, text in code.lines).lstrip()
        text = flat(code)
        if isinstance(code, str | Verbatim) or ("\n" not in text and column + len(text) + following <= self.width):
            return text
        if isinstance(code, Spaced):
            margin = self.indent * (depth + 1)
            lines = [margin + self._print(item, depth + 1, self._columns(margin), 1) for item in code.items]
            closing = [self.indent * depth + code.closing.strip()] if code.closing else []
            return "\n".join((code.opening, *lines, *closing))
        if isinstance(code, Group):
            return self._broken(code, depth, column, following) if code.items else text
        text = ""
        for position, part in enumerate(code):
            rest, breaks = _head(code[position + 1 :])
            start = self._columns(text.rpartition("\n")[2]) + (0 if "\n" in text else column)
            text += self._print(part, depth, start, len(rest) + (0 if breaks else following))
        return text

    def _broken(self, group: Group, depth: int, column: int, following: int) -> str:
        *first, last = group.items
        if group.opening == "(" and _hugs(last):
            before = "(" + "".join(f"{flat(item)}, " for item in first)
            is_test = isinstance(last, tuple) and all(isinstance(item, str) for item in first)
            if "\n" not in before and (is_test or column + len(before + _head(last)[0]) <= self.width):
                return f"{before}{self._print(last, depth, column + len(before), following + 1)})"
        margin = self.indent * (depth + 1)
        fills = group.opening == "[" and all(_NUMBER.fullmatch(flat(item)) for item in group.items)
        lines: list[str] = []
        for item in group.items:
            text = self._print(item, depth + 1, self._columns(margin), 1) + ","
            if fills and lines and self._columns(f"{lines[-1]} {text}") <= self.width:
                lines[-1] += f" {text}"
            else:
                lines.append(margin + text)
        return "\n".join((group.opening, *lines, self.indent * depth + group.closing))
