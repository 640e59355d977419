"""A test, seen from the call that it is about."""

import re
from collections.abc import Sequence

from jstc_tui.cases.editing import as_use
from jstc_tui.domain.abilities import Syntax
from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import Call, Check, Export, Let, ListOf, Lit, Record, Ref, Value, fixture_of, type_of
from jstc_tui.domain.code import Function
from jstc_tui.domain.doubles import is_double
from jstc_tui.domain.outcome import Goals
from jstc_tui.domain.tests import Test
from jstc_tui.domain.text import words
from jstc_tui.oracle.titles.wording import brief, emptiness, is_blank, is_function

Known = dict[tuple[str | int, ...], Check]  # what is asserted of each path into a variable

_SPEAKABLE = re.compile(r"-?\d+(\.\d\d?)?|'([A-Za-z]+( [A-Za-z]+)*|\d+(\.\d\d?)?|[^\w\s\\])'|[A-Za-z]+")


def label(call: Call) -> str:
    return str(call.callee.path[-1]) if call.callee.path else ""


class FocalCall:
    """The test must have a call."""

    def __init__(self, test: Test, function: Function | None, goals: Goals, syntax: Syntax) -> None:
        self.test, self.case, self.function, self.syntax = test, test.case, function, syntax
        self.goals = goals.within(function.file, function.line, function.end_line) if function else []
        near = (goal for goal in goals.within(function.file if function else "") if goal.id in test.covers)
        called = {*map(label, self.case.calls), short_name(function) if function else ""}
        # The other functions of its file that it has entered.
        self.helpers = [goal.text for goal in near if goal.kind == "function" and goal.text not in called]
        self.lets = {s.name: s.value for s in self.case.statements if isinstance(s, Let)}
        calls = [call for statement in self.case.statements if (call := self._as_call(statement))]
        self.own = [call for call in calls if self._is_own(call)]
        if function and function.kind == "constructor" and (use := self._only_use()):
            self.own, calls = [], [*(call for call in calls if call.name != use.name), use]
        # The methods of a class that a function makes have no suite of their own, so their titles name them.
        makes_class = any(call.new and call.callee == Ref(own.name) for own in self.own for call in calls)
        self.method = label(calls[-1]) if makes_class and isinstance(calls[-1].callee, Ref) else ""
        self.own = [] if self.method else self.own
        self.call = (self.own or calls)[-1]
        position = calls.index(self.call)
        self.earlier, self.later = calls[:position], calls[position + 1 :]
        self.receiver = self.call.callee.name if isinstance(self.call.callee, Ref) else None
        self.owner = function.name.rpartition(".")[0].rpartition(".")[2] if function else ""
        functions = [at for at, arg in enumerate(self.call.args) if is_function(self.resolved(arg))]
        self.left_out = [at for at in functions if function and self.own and function.yields_to_callback(at)]
        self.arguments = [(self.parameter(at), self.resolved(arg)) for at, arg in enumerate(self.call.args)]
        self.inputs = [(name, value) for name, value in self.arguments if not (is_function(value) or is_double(value))]

    def _as_call(self, statement: object) -> Call | None:
        """Reading the property under test counts as calling it."""
        if isinstance(statement, Let) and isinstance(statement.value, Ref | Export):
            reading = Call(statement.name, statement.value)
            return reading if self.function and self.function.kind == "getter" and self._is_own(reading) else None
        return statement if isinstance(statement, Call) else None

    def _only_use(self) -> Call | None:
        """The inherited method or the property that all checks are about. The test is then no test of construction."""
        checked = {getattr(check.subject, "name", "") for check in self.case.checks}
        for use in map(as_use, self.case.statements):
            if use and checked == {use.name} and isinstance(use.callee, Ref) and use.callee.path:
                return use
        return None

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

    def known(self, name: str | None) -> Known:
        """What the checks say about each path into a variable. What must be equal speaks for its parts."""
        known: Known = {}

        def note(path: tuple[str | int, ...], check: Check) -> None:
            known.setdefault(path, check)
            parts: Sequence[tuple[str | int, Value]] = ()
            if check.op == "equals" and isinstance(check.expected, ListOf):
                parts = list(enumerate(check.expected.items))
            elif check.op == "equals" and isinstance(check.expected, Record):
                parts = check.expected.fields
            for step, part in parts:
                note((*path, step), Check(check.subject, "equals", part))

        for check in self.checks(name):
            assert isinstance(check.subject, Ref)
            note(check.subject.path, check)
        return known

    def fields(self, name: str | None) -> dict[str, Value]:
        """The values that are asserted of a variable's own members."""
        members = ((path[0], check) for path, check in self.known(name).items() if len(path) == 1)
        named = (
            (str(step).strip("[']()"), check) for step, check in members if check.op in ("equals", "close", "same")
        )
        return {re.sub("^get(?=[A-Z])", "", key): check.expected for key, check in named if key.isidentifier()}

    def kept(self, name: str | None) -> list[str]:
        """Its members that hold what the call was given. A number may agree by chance, so its name must too."""
        given = [*zip((key for key, _ in self.arguments), self.call.args, strict=True), *self.arguments]
        given += (field for _, value in self.arguments if isinstance(value, Record) for field in value.fields)
        return [
            member
            for member, held in self.fields(name).items()
            if any(
                held == value and (words(key) == words(member) or type_of(value) not in ("number", "boolean"))
                for key, value in given
                if not is_blank(value)
            )
        ]

    def fixtures(self, kind: str) -> list[str]:
        return [name for name, value in self.lets.items() if fixture_of(value, kind)]

    def maker(self, value: Value) -> Call | None:
        """The earlier call whose result this is."""
        return next((call for call in self.earlier if isinstance(value, Ref) and value.name == call.name), None)

    def parameter(self, position: int) -> str:
        """Its name, if that is long enough to mean something."""
        params = self.function.params if self.function and self.own else ()
        keyword = position - len(self.call.positional)
        if keyword >= 0:
            return self.call.keywords[keyword]
        is_named = position < len(params) and not params[position].rest and position not in self.left_out
        name = params[position].name.strip("_") if is_named else ""
        return name if name.isidentifier() and len(name) > 2 else ""

    def resolved(self, value: Value) -> Value:
        return self.lets.get(value.name, value) if isinstance(value, Ref) and not value.path else value

    def shown(self, value: Value) -> str:
        """The value itself, if it is short and, where a title becomes a name, reads as words."""
        if isinstance(value, Export) and len(value.path) > 1:
            return value.path[-1]
        text = brief(value, 10 if isinstance(value, Lit) and isinstance(value.value, float) else 24)
        is_readable = _SPEAKABLE.fullmatch(text) if self.syntax.names_tests else "\\" not in text
        return emptiness(value) or (text if is_readable else "")
