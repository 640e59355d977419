"""A case, seen from the call that it is about."""

from collections import Counter
from collections.abc import Iterator, Sequence

from jstc_tui.domain.abilities import Syntax
from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import (
    Call,
    Case,
    Check,
    Fixture,
    Let,
    ListOf,
    Lit,
    Raw,
    Record,
    Ref,
    Value,
    children,
    class_defined,
    fixture_of,
)
from jstc_tui.domain.code import Function
from jstc_tui.domain.outcome import Outcome
from jstc_tui.oracle.titles.wording import Known, article, brief, describe, expectation, is_blank

Field = tuple[str, Value]


def label(call: Call) -> str:
    return str(call.callee.path[-1]) if call.callee.path else ""


def _fields(case: Case) -> Iterator[Field]:
    for value in case.values():
        yield from value.fields if isinstance(value, Record) else ()
    for check in case.checks:
        if isinstance(check.subject, Ref) and check.subject.path:
            yield str(check.subject.path[-1]), check.expected


class FocalCall:
    def __init__(
        self, case: Case, function: Function | None, outcome: Outcome, siblings: Sequence[Case], syntax: Syntax
    ) -> None:
        self.case, self.function, self.outcome, self.syntax = case, function, outcome, syntax
        self.lets = {s.name: s.value for s in case.statements if isinstance(s, Let)}
        self.own = [call for call in case.calls if self._is_own(call)]
        self.call = (self.own or case.calls)[-1]
        position = case.calls.index(self.call)
        self.earlier, self.later = case.calls[:position], case.calls[position + 1 :]
        self.fails = any(check.expects_error for check in self.checks(self.call.name))
        self.receiver = self.call.callee.name if isinstance(self.call.callee, Ref) else None
        self._shared = Counter(field for sibling in siblings for field in set(_fields(sibling)))

    def _is_own(self, call: Call) -> bool:
        if self.function is None:
            return False
        if isinstance(call.callee, Ref):
            return label(call) == short_name(self.function)
        if call.callee == self.function.access:
            return True
        return not self.function.owner and label(call) == short_name(self.function)  # exported twice

    def checks(self, name: str | None) -> list[Check]:
        return [c for c in self.case.checks if isinstance(c.subject, Ref) and c.subject.name == name]

    def known(self, name: str) -> Known:
        """What the checks say about each path into a variable. What must be equal speaks for its parts."""
        known: Known = {}

        def note(path: tuple[str | int, ...], check: Check) -> None:
            known.setdefault(path, check)
            parts: Sequence[tuple[str | int, Value]] = ()
            if check.op == "equals" and isinstance(check.expected, ListOf):
                parts = list(enumerate(check.expected.items))
            elif check.op == "equals" and isinstance(check.expected, Record) and path[:1] == ("reply",):
                parts = check.expected.fields
            for step, part in parts:
                note((*path, step), Check(check.subject, "equals", part))

        for check in self.checks(name):
            assert isinstance(check.subject, Ref)
            note(check.subject.path, check)
        return known

    def fixtures(self, kind: str) -> list[str]:
        return [name for name, value in self.lets.items() if fixture_of(value, kind)]

    def own_class(self) -> Fixture | None:
        """The last class with fields that the case defines."""
        defined = filter(None, map(class_defined, reversed(self.case.statements)))
        return next((one for one in defined if any(isinstance(m, Fixture) for m in children(one.args[2]))), None)

    def parameter(self, position: int) -> str:
        params = self.function.params if self.function and self.own else ()
        position = self.call.position_of(position, [param.name for param in params])
        named = position < len(params) and not params[position].rest and params[position].name.isidentifier()
        return params[position].name if named else ""

    def noun(self, position: int) -> str:
        """The parameter's name, if it is long enough to mean something."""
        return name if len(name := self.parameter(position)) > 2 else ""

    def position(self, value: Value) -> int | None:
        return next((at for at, arg in enumerate(self.call.args) if value in (arg, self.resolved(arg))), None)

    def resolved(self, value: Value) -> Value:
        return self.lets.get(value.name, value) if isinstance(value, Ref) and not value.path else value

    def type_of(self, call: Call, awaited: bool) -> str:
        position = self.case.statements.index(call)
        if position >= len(self.outcome.results):
            return "value"
        result = self.outcome.results[position]
        return (result.resolved_type if awaited else result.type) or "value"

    def telling(self, fields: Sequence[Field]) -> list[Field]:
        """Those short enough to show: first those that the fewest siblings have, and that hold something."""
        short = [(key, value) for key, value in fields if brief(value) and key.isprintable() and len(key) < 28]
        return sorted(short, key=lambda field: (self.commonness(field), is_blank(field[1])))

    def commonness(self, field: Field) -> int:
        return self._shared[field]

    def describe(self, value: Value) -> str:
        """A value too long to show goes by the part that sets it apart."""
        match value:
            case Record(fields) if not brief(value) and (telling := self.telling(fields)):
                return f"an object with {telling[0][0]} {brief(telling[0][1])}"
            case ListOf((Lit() as first, _, *_)) if not brief(value) and isinstance(first.value, str) and brief(first):
                return f"[{brief(first)}, ...]"
            case Raw(source) if not brief(value):
                for pattern, noun in self.syntax.nouns:
                    if named := pattern.search(source):
                        return f"the {noun} {named[1]}" if noun else article(named[1])
        return describe(value)

    def expectation(self, check: Check) -> str:
        return self.describe(check.expected) if check.op == "equals" else expectation(check)
