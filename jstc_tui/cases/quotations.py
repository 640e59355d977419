"""The literals in a piece of documentation or of a test, and what each is given to.

Such code is often a fragment that no parser would take, so this reads only the marks that the languages share.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from jstc_tui.domain.case import ListOf, Lit, Record, Value

Quotable = str | int | float

_TOKEN = re.compile(
    r"""(?P<text>(?P<long>"{3}|'{3}|`)(?:\\.|[^\\])*?(?P=long)|(?P<short>["'])(?:\\.|[^\\\n])*?(?P=short))"""
    r"|(?://|\#\s)[^\n]*"
    r"|(?P<number>-?\d{1,15}(?:\.\d+)?(?![\w.]))|(?P<name>[\w$]+)|(?P<mark>[=!<>]=+|=>|\S)",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", "'": "'", '"': '"', "`": "`"}
_TRUTHS = {"true": Lit(True), "True": Lit(True), "false": Lit(False), "False": Lit(False)}
_ENDS_VALUE = re.compile(r"[ \t]*(?:[,;)\]}\r\n#]|//|$)")


class Quotation(NamedTuple):
    value: Quotable | Record  # of a record, the members that are literals
    callee: str  # the last word of the call that it stands in, if any
    label: str | int  # the keyword, member or variable that it is given to, else its position in that call


@dataclass
class _Bracket:
    mark: str  # empty for a block of statements
    callee: str
    label: str | int = ""  # what it is given to. Of a call, the position that has been reached
    members: list[tuple[str, Value]] = field(default_factory=list)

    @property
    def value(self) -> Value:
        items = tuple(value for _, value in self.members)
        return ListOf(items) if self.mark == "[" else Record(tuple(one for one in dict(self.members).items() if one[0]))


def quotations(code: str) -> Iterator[Quotation]:
    """A variable that holds a literal counts as that literal."""
    brackets, variables = [_Bracket("", "")], dict[str, Value](_TRUTHS)
    before, last = "", ""
    for token in _TOKEN.finditer(code):
        inner, mark, value = brackets[-1], token["mark"], None
        starts_value = last in (":", "=", "(", "[", ",")
        label = before.strip("\"'") if last in (":", "=") else "" if inner.mark == "{" else inner.label
        if mark == "(":
            brackets.append(_Bracket(mark, last, 0))
        elif mark in ("[", "{"):
            brackets.append(_Bracket(mark, inner.callee, label) if starts_value else _Bracket("", ""))
        elif mark in (")", "]", "}") and len(brackets) > 1:
            closed, inner = brackets.pop(), brackets[-1]
            value, label = closed.value if closed.mark in ("[", "{") and closed.members else None, closed.label
        elif mark == "," and inner.mark == "(":
            inner.label = int(inner.label) + 1
        elif starts_value and _ENDS_VALUE.match(code, token.end()):
            value = variables.get(token["name"]) if token["name"] else _literal(token)
        if value is not None:
            inner.members.append((str(label), value))
            if not inner.mark and label:
                variables[str(label)] = value
            match value:
                case Lit(str() | int() | float() as scalar) if not isinstance(scalar, bool):
                    yield Quotation(scalar, inner.callee, label)
                case Record(fields) if fields:
                    yield Quotation(value, inner.callee, label)
        if token.lastgroup:  # not a comment
            before, last = last, token[0]


def _literal(token: re.Match[str]) -> Lit | None:
    if number := token["number"]:
        return Lit(float(number) if "." in number else int(number))
    quote = token["long"] or token["short"]
    if not quote or (quote == "`" and "${" in token[0]):
        return None
    return Lit(_ESCAPE.sub(_unescaped, token[0][len(quote) : -len(quote)]))


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPED.get(escape[1], escape[0])
