"""What a mocked HttpClient answers. harness/jstc/Mocks.java makes a response into a mock."""

import re
from collections.abc import Iterator

from jstc_tui.domain.case import Fixture, ListOf, Lit, Record, Value
from jstc_tui.languages.java.analysis.beans import fields_of
from jstc_tui.languages.java.analysis.catalogue import Catalogue, Class, Unit
from jstc_tui.languages.java.analysis.clues import WORDS
from jstc_tui.languages.java.syntax import text, type_name

_DECODED = re.compile(r"\b(?:readValue|fromJson)\([^;]*?\b([\w.]+?)(\[])?\.class")
_READ = re.compile(r'\.(?:get|path|opt)(\w*)\("(\w+)"\)(?:\.(?:as|getAs)(\w+)\()?')
_PARSED = re.compile(r"\b(parse(Int|Long|Double)|new BigDecimal)\(")
_NUMBERS = ("Int", "Long", "Double", "BigDecimal")


def responses(catalogue: Catalogue) -> tuple[Value, ...]:
    """A success for each kind of body that the project's clients read."""
    clients = (unit for unit in catalogue.units.values() if "HttpResponse" in unit.names)
    bodies = [*(body for unit in clients for body in _bodies(catalogue, unit)), Lit("OK")]
    return tuple(Fixture("response", (Lit("HttpClient"), Lit(200), body)) for body in dict.fromkeys(bodies))


def _bodies(catalogue: Catalogue, unit: Unit) -> Iterator[Value]:
    source = text(unit.root)
    for name, brackets in _DECODED.findall(source):
        if found := catalogue.find(name, unit):
            yield ListOf((_as_json(catalogue, found),)) if brackets else _as_json(catalogue, found)
    if read := {key: _plain(key, before or after) for before, key, after in _READ.findall(source)}:
        yield Record(tuple(read.items()))
    if _PARSED.search(source):
        yield Lit("42")


def _as_json(catalogue: Catalogue, found: Class) -> Record:
    """Its fields that hold a text, a number or a flag."""
    kinds = {"string": "", "number": "Int", "boolean": "Boolean"}
    words = ((one.name, WORDS.get(type_name(one.type), "")) for one in fields_of(catalogue, found))
    return Record(tuple((name, _plain(name, kinds[word])) for name, word in words if word in kinds))


def _plain(key: str, kind: str) -> Lit:
    return Lit(42 if kind in _NUMBERS else True if kind == "Boolean" else key)
