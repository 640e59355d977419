"""The literals in a piece of documentation or of a test, and what each is given to.

Such code is often a fragment that no parser would take, so this reads only the marks that the languages share.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

Quotable = str | int | float

_TOKEN = re.compile(
    r"""(?P<text>(?P<long>"{3}|'{3}|`)(?:\\.|[^\\])*?(?P=long)|(?P<short>["'])(?:\\.|[^\\\n])*?(?P=short))"""
    r"|(?://|\#\s)[^\n]*"
    r"|(?P<number>-?\d{1,15}(?:\.\d+)?(?![\w.]))|(?P<name>[\w$]+)|(?P<mark>[=!<>]=+|=>|\S)",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", "'": "'", '"': '"', "`": "`"}
_ENDS_VALUE = re.compile(r"[ \t]*(?:[,;)\]}\r\n#]|//|$)")


class Quotation(NamedTuple):
    value: Quotable
    callee: str  # the last word of the call that it stands in, if any
    label: str | int  # the keyword, member or variable that it is given to, else its position in that call


@dataclass
class _Bracket:
    callee: str
    label: str | int  # of the values directly inside
    is_call: bool = False


def quotations(code: str) -> Iterator[Quotation]:
    """A variable that holds a literal counts as that literal."""
    brackets, variables = [_Bracket("", "")], dict[str, Quotable]()
    before, last = "", ""
    for token in _TOKEN.finditer(code):
        inner, is_labelled = brackets[-1], last in (":", "=")
        label = before.strip("\"'") if is_labelled else inner.label
        if token["mark"] == "(":
            brackets.append(_Bracket(last, 0, is_call=True))
        elif token["mark"] in ("[", "{"):
            brackets.append(_Bracket(inner.callee, label if token["mark"] == "[" else ""))
        elif token["mark"] in (")", "]", "}") and len(brackets) > 1:
            brackets.pop()
        elif token["mark"] == "," and inner.is_call:
            inner.label = int(inner.label) + 1
        elif (is_labelled or last in ("(", "[", ",")) and _ENDS_VALUE.match(code, token.end()):
            value = variables.get(token["name"]) if token["name"] else _literal(token)
            if value is not None:
                yield Quotation(value, inner.callee, label)
                if last == "=":
                    variables[before] = value
        if token.lastgroup:  # not a comment
            before, last = last, token[0]


def _literal(token: re.Match[str]) -> Quotable | None:
    if number := token["number"]:
        return float(number) if "." in number else int(number)
    quote = token["long"] or token["short"]
    if not quote or (quote == "`" and "${" in token[0]):
        return None
    return _ESCAPE.sub(_unescaped, token[0][len(quote) : -len(quote)])


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPED.get(escape[1], escape[0])
