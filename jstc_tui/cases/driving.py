"""Cases that go through a driver: what can be sent that way, and what such a case is an example of."""

import re
from collections.abc import Callable
from dataclasses import replace

from jstc_tui.domain.case import Call, Case, Fixture, ListOf, Lit, Record, Ref, Value, fixture_of
from jstc_tui.domain.entries import driver_of, label_of
from jstc_tui.domain.outcome import Outcome

INVALID = (400, 422)  # the statuses with which a framework refuses what does not fit a declared model
_KEY = re.compile(r"[A-Za-z_][\w.\[\]-]*", re.ASCII)
_PROPERTY = re.compile(r"(?!(key|ref)$)[A-Za-z_][\w-]*", re.ASCII)
_HEADER = re.compile(
    r"(?!(host|connection|expect|content-\w+|transfer-encoding)$)[a-z][\w-]*", re.ASCII | re.IGNORECASE
)
_HEADER_TEXT = re.compile(r"[!-~]([ -~]*[!-~])?")
_COOKIE_TEXT = re.compile(r"[\w.@-]+", re.ASCII)
_SEGMENT = re.compile(r"(?!\.+$)[^/\\\x00-\x1f]+")  # clients and routers treat the others as part of the path
_MADE_UP = re.compile(r"v\d+")
_ANY_TEXT = re.compile(r".*", re.DOTALL)


def last_driver(case: Case) -> Fixture | None:
    """The one that its last call goes through."""
    return driver_of(case.calls[-1], case.statements) if case.calls else None


def sendable(case: Case) -> Case | None:
    """Without what its drivers cannot pass on, such as a function in a query. None if a call cannot do without that."""
    statements = list(case.statements)
    for position, call in enumerate(statements):
        if isinstance(call, Call) and (driver := driver_of(call, statements)):
            if (fitted := _FITTERS.get(driver.kind, _as_it_is)(call)) is None:
                return None
            statements[position] = replace(fitted, settle=True, new=False)
    return Case(tuple(statements), case.checks)


def _as_it_is(call: Call) -> Call | None:
    return call


def _request(call: Call) -> Call | None:
    if not all(_is_scalar(value, _SEGMENT) or _is_from_reply(value) for value in call.positional):
        return None
    groups: dict[str, Callable[[Value], Value | None]] = {
        "query": lambda value: _fields(value, _KEY, _is_parameter),
        "form": lambda value: _fields(value, _KEY, _is_parameter),
        "headers": lambda value: _fields(value, _HEADER, lambda one: _is_scalar(one, _HEADER_TEXT) or _is_set_up(one)),
        "cookies": lambda value: _fields(value, _KEY, lambda one: _is_scalar(one, _COOKIE_TEXT)),
        "body": lambda value: _data(value) if isinstance(value, Record | ListOf) else None,
    }
    named = {name: groups[name](value) if name in groups else value for name, value in call.named.items()}
    return call.passing(call.positional, {name: value for name, value in named.items() if value})


def _command(call: Call) -> Call | None:
    def is_word(value: Value) -> bool:
        return _is_parameter(value) or fixture_of(value, "file") is not None

    named = {name: value for name, value in call.named.items() if is_word(value) or not name.startswith("-")}
    return call.passing(call.positional, named) if all(map(is_word, call.positional)) else None


def _rendering(call: Call) -> Call | None:
    if label_of(call) != "render":
        text = [value for value in call.args[:1] if _is_scalar(value, _ANY_TEXT) and label_of(call) == "fill"]
        return call.passing(tuple(text), {}) if text or label_of(call) != "fill" else None
    props = [_fields(value, _PROPERTY, lambda _: True) or Record() for value in call.args[:1]]
    return call.passing(tuple(props), {})


_FITTERS = {"http_client": _request, "command_runner": _command, "component": _rendering}


def _is_scalar(value: Value, form: re.Pattern[str]) -> bool:
    return isinstance(value, Lit) and value.value is not None and form.fullmatch(str(value.value)) is not None


def _is_parameter(value: Value) -> bool:
    items = value.items if isinstance(value, ListOf) else (value,)
    return bool(items) and all(_is_scalar(item, _ANY_TEXT) for item in items)


def _is_from_reply(value: Value) -> bool:
    return (isinstance(value, Ref) and len(value.path) > 1 and value.path[0] == "body") or _is_set_up(value)


def _is_set_up(value: Value) -> bool:
    """Whether the user's lines made it. Search numbers its own variables."""
    return not _MADE_UP.fullmatch(value.name) if isinstance(value, Ref) else fixture_of(value, "joined") is not None


def _fields(value: Value, key: re.Pattern[str], fits: Callable[[Value], bool]) -> Record | None:
    fields = value.fields if isinstance(value, Record) else ()
    kept = tuple((name, field) for name, field in fields if key.fullmatch(name) and fits(field))
    return Record(kept) if kept else None


def _data(value: Value) -> Value | None:
    """As much of it as JSON can hold."""
    match value:
        case ListOf(items):
            return ListOf(tuple(filter(None, map(_data, items))))
        case Record(fields):
            return Record(tuple((key, data) for key, field in fields if (data := _data(field))))
    return value if isinstance(value, Lit) or _is_from_reply(value) else None


def is_turned_away(outcome: Outcome) -> bool:
    """Whether the last request was refused as invalid. Bad input is a thing that any route must expect."""
    return bool(outcome.results) and outcome.results[-1].type == "reply" and outcome.results[-1].status in INVALID


def interaction(case: Case) -> str:
    """What the user does last after a render, in words that do not depend on the case's values."""
    driver = last_driver(case)
    if not (driver and driver.kind in ("component", "hook")) or label_of(case.calls[-1]) == "render":
        return ""
    words = " ".join(map(str, case.calls[-1].callee.path[:3]))
    given = {
        one.value for one in Case(tuple(case.calls)).values() if isinstance(one, Lit) and isinstance(one.value, str)
    }
    for text in sorted(sorted(given), key=len, reverse=True) if driver.kind == "component" else ():
        words = re.sub(rf"\b{re.escape(text)}\b", "", words)
    return re.sub(r"\W+|\d+", " ", words).strip() if driver.kind == "component" else words
