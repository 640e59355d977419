"""Clues from JSON Schema, in which frameworks and models state types and limits."""

import math
from collections.abc import Iterator
from typing import Any

from jstc_tui.domain.case import Scalar
from jstc_tui.domain.code import ELEMENT, Clue

Schema = dict[str, Any]

_FORMATS = {
    "date": ("2024-01-15", "2025-03-01"),
    "date-time": ("2024-01-15T10:30:00", "2025-03-01T18:00:00"),
    "time": ("10:30:00",),
    "email": ("ada@example.com", "grace@example.com"),
    "uri": ("https://example.com/docs",),
    "uuid": ("12345678-1234-5678-1234-567812345678",),
}
_LONG_WORD = "correcthorsebatterystaple"  # cut to a length that few other words have
_USUAL_LENGTH = 5


def clues_of(schema: Schema, path: tuple[str, ...] = (), required: bool = False) -> Iterator[Clue]:
    for option in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
        yield from clues_of(option, path, required)
    written = schema.get("type", "")
    for one in written if isinstance(written, list) else ():
        yield from clues_of({**schema, "type": one}, path, required)
    if not isinstance(written, str) or not written:
        return
    type = {"integer": "number"}.get(written, written)
    listed = schema.get("enum") or _FORMATS.get(schema.get("format", ""), ())
    confidence = 0.35 if type == "null" else 0.95
    yield Clue("declared", type, path, _scalars(listed), schema.get("pattern", ""), confidence, written, 0, required)
    if limits := _scalars((*schema.get("examples", ()), *limits_of(schema))):
        yield Clue("compared", type, path, limits, confidence=0.7, text="its limits")
    for key, member in schema.get("properties", {}).items():
        yield from clues_of(member, (*path, key), key in schema.get("required", ()))
    if isinstance(items := schema.get("items"), dict):
        yield from clues_of(items, (*path, ELEMENT))


def limits_of(schema: Schema) -> Iterator[Scalar]:
    """Values that are just within them."""
    limits = {key: one for key, one in schema.items() if isinstance(one, int | float) and abs(one) < math.inf}
    for key, step in (("minimum", 0), ("maximum", 0), ("exclusiveMinimum", 1), ("exclusiveMaximum", -1)):
        if (limit := limits.get(key)) is not None and limit + step:
            yield int(limit) + step if limit == int(limit) else limit + step
    shortest, longest = int(limits.get("minLength", 0)), int(limits.get("maxLength", len(_LONG_WORD) * 4))
    if shortest >= _USUAL_LENGTH - 1 or longest < _USUAL_LENGTH:
        yield (_LONG_WORD * 4)[: min(longest, max(shortest, len("correct")))]


def _scalars(values: Any) -> tuple[Scalar, ...]:
    return tuple(value for value in values if isinstance(value, str | int | float))
