"""Functions that a framework calls. Each is a method of its driver, so a request or a command line is a `Call`.

    client = http_client(app)
    reply = client["GET /orders/:id"](17, query={"page": 2})

A route takes its placeholders in order, and then the GROUPS by name. A command takes its arguments, and then its
options by their flags. What comes back is a record of REPLY_PARTS, in any language.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, quote, unquote, urlencode

from jstc_tui.domain.case import Call, Case, Fixture, Let, ListOf, Lit, Record, Ref, Scalar, Statement, Value
from jstc_tui.domain.code import Entry, Function, Index, Param, Skipped
from jstc_tui.domain.text import counted, first_few

GROUPS = ("query", "headers", "cookies", "form", "body")
# The most telling first. "errors" has the rejected fields of each form, and "flash" what a redirect carries over.
REPLY_PARTS = ("status", "location", "view", "body", "text", "errors", "flash", "model")
PLACEHOLDER = re.compile(r":(\w+)")
_WHOLE = re.compile(r"0|[1-9]\d{0,14}")
_NAMED_FUNCTIONS = 3


def as_entry(function: Function, entry: Entry, params: Iterable[Param]) -> Function:
    """The function as a test sees it through its driver."""
    return replace(
        function, public=True, access=None, member=entry.label, params=tuple(params), strict=True, entry=entry
    )


def project_fixture(name: str, function: Function) -> Fixture:
    return Fixture("project_fixture", (Lit(name), Lit(function.file)))


def lacking(manifest: str, package: str, noun: str, functions: Sequence[Function]) -> Skipped:
    """Says which entry points have no tests for want of a package."""
    names = first_few([function.shown for function in functions], _NAMED_FUNCTIONS)
    return Skipped(manifest, f"lacks {package}, which would unlock tests of {counted(len(functions), noun)} ({names})")


def driver_of(statement: Statement, statements: Sequence[Statement]) -> Fixture | None:
    """The driver whose method a statement calls, if it is such a call."""
    if isinstance(statement, Call) and isinstance(statement.callee, Ref):
        for one in statements:
            if isinstance(one, Let) and one.name == statement.callee.name and isinstance(one.value, Fixture):
                return one.value if one.value.role.has_entries else None
    return None


def expected_status(case: Case) -> int:
    """Of its last request or command. A file lists the tests of one by this, so that the successful ones lead."""
    last = case.calls[-1] if case.calls and driver_of(case.calls[-1], case.statements) else None
    stated = (one.expected for one in case.checks if last and one.subject == Ref(last.name, ("status",)))
    return next((one.value for one in stated if isinstance(one, Lit) and isinstance(one.value, int)), 0)


def label_of(call: Call) -> str:
    return str(call.callee.path[0]) if call.callee.path else ""


def as_text(scalar: Scalar) -> str:
    """As a URL, a header or a command line holds it."""
    return str(scalar).lower() if isinstance(scalar, bool) else "" if scalar is None else str(scalar)


@dataclass(frozen=True)
class Request:
    """A call of a route, taken apart."""

    method: str
    path: tuple[str | Value, ...]  # encoded text, and the values that only a run shows
    groups: dict[str, Value]

    @classmethod
    def of(cls, call: Call) -> Request:
        method, _, template = label_of(call).partition(" ")
        first, *rest = PLACEHOLDER.split(template)[::2]
        path: list[str | Value] = [first]
        for value, text in zip(call.positional, rest, strict=False):
            if isinstance(value, Lit):
                path[-1] = f"{path[-1]}{quote(as_text(value.value), safe='@')}{text}"
            else:
                path += [value, text]
        return cls(method, tuple(path), {name: value for name, value in call.named.items() if name in GROUPS})

    @property
    def query(self) -> list[tuple[str, str]]:
        fields = getattr(self.groups.get("query"), "fields", ())
        return [(key, as_text(one.value)) for key, value in fields for one in _each(value) if isinstance(one, Lit)]

    @property
    def url(self) -> str:
        """With the query. Empty if the path is not literal."""
        return f"{self.path[0]}{'?' * bool(self.query)}{urlencode(self.query)}" if len(self.path) == 1 else ""


def command_words(call: Call) -> list[Value]:
    """What follows the program's name. A word that is not a literal text is a file of the test's."""
    words: list[Value] = [*map(Lit, label_of(call).split()[1:])]
    for flag, given in call.named.items():
        for value in _each(given):
            if value not in (Lit(False), Lit(None)):
                words += [Lit(flag)] if value == Lit(True) else [Lit(flag), value]
    words += (value for given in call.positional for value in _each(given))
    return [Lit(as_text(word.value)) if isinstance(word, Lit) else word for word in words]


def _each(value: Value) -> tuple[Value, ...]:
    return value.items if isinstance(value, ListOf) else (value,)


def routed(method: str, url: Sequence[str | Value], index: Index) -> tuple[str, tuple[Value, ...], Record]:
    """A request as its driver takes it: the label of its route, the values of the placeholders, and the query."""
    values = iter(part for part in url if not isinstance(part, str))
    path, _, query = "".join(part if isinstance(part, str) else "\0" for part in url).partition("?")
    segments = path.split("/")

    def fits(label: str) -> bool:
        wanted = label.partition(" ")[2].split("/")
        pairs = zip(wanted, segments, strict=False)
        return len(wanted) == len(segments) and all(one == given or PLACEHOLDER.fullmatch(one) for one, given in pairs)

    labels = (one.entry.label for one in index.public if one.entry and one.entry.label.startswith(f"{method} "))
    label = min(
        filter(fits, labels), key=lambda one: one.count(":"), default=f"{method} {path}".replace("\0", ":value")
    )
    given = (text for one, text in zip(label.partition(" ")[2].split("/"), segments, strict=True) if ":" in one)
    args = (
        next(values) if text == "\0" else Lit(int(text) if _WHOLE.fullmatch(text) else unquote(text)) for text in given
    )
    return label, tuple(args), Record(tuple((key, Lit(text)) for key, text in parse_qsl(query, keep_blank_values=True)))
