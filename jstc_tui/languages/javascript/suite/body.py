"""The statements of one test."""

import json
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace

from jstc_tui.domain.case import (
    Call,
    Case,
    Check,
    Export,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Raw,
    Record,
    Ref,
    Source,
    Value,
    Wait,
    walk,
)
from jstc_tui.domain.entries import as_text
from jstc_tui.languages.javascript.suite import foreign, mocking
from jstc_tui.languages.javascript.suite.assertions import Assert, Expect
from jstc_tui.languages.javascript.suite.imports import Imports
from jstc_tui.languages.javascript.suite.layout import Block, Code, Group, Style, Verbatim, arrow, call, flat
from jstc_tui.languages.javascript.suite.names import Namer, camel_case, declared_in, free_name, with_ordinals, words_in
from jstc_tui.languages.javascript.suite.steps import Bind, Step, can_inline, key_of, operands, plan, uses

_ASYNC_FIXTURES = ("server",)
_LONGEST_INLINED = 72
_DEFAULT_ARGUMENTS = (("spy", Func()), ("temp_folder", Record()), ("request", Record()), ("inherit", Record()))


@dataclass(frozen=True)
class Line:
    code: Code
    step: Step
    variable: str = ""
    awaits: bool = False
    keyword: str = "const"
    is_act: bool = False  # it stays in its test, even where others start alike

    @property
    def statement(self) -> Code:
        return (f"{self.keyword} {self.variable} = ", self.code) if self.variable else self.code


class Body:
    def __init__(self, case: Case, imports: Imports, namer: Namer, style: Style, dialect: type[Assert]) -> None:
        self._case, self._imports, self._namer, self._style = case, imports, namer, style
        self.assertions = dialect(self._code, style)
        self._mocks = mocking.Mocks(case, style, self._code, imports.fixture, imports.mocks, imports.mocker)
        self._opaque = "\n".join(s.code for s in case.statements if isinstance(s, Source))
        self._steps = plan(case)
        self._inlined: dict[Ref, Bind] = {}
        self._variables: dict[Ref, str] = {}
        bound = {statement.name for statement in case.statements if isinstance(statement, Let | Call)}
        columns = {value.name for value in case.values() if isinstance(value, Ref)} - bound
        self._taken = imports.names | words_in(self._opaque) | columns
        self._awaits = False
        if not case.opaque:
            self._inline()
        self._name()
        self.lines = [line for step in self._steps if (line := self._line(step))]

    def row(self, cells: Iterable[tuple[str, Value]]) -> Code:
        return self._code(Record(tuple(cells)))

    def _inline(self) -> None:
        for bind in reversed([step for step in self._steps if isinstance(step, Bind)]):
            if can_inline(bind, self._steps, self._inlined) and self._reads_well_inlined(bind):
                self._inlined[bind.key] = bind
                self._steps = [step for step in self._steps if step is not bind]

    def _reads_well_inlined(self, bind: Bind) -> bool:
        """Long expressions keep their names, and so does an object that the test builds in order to use it."""
        statement = bind.statement
        consumers = [c for c in self._case.calls if isinstance(c.callee, Ref) and c.callee.name == statement.name]
        if consumers and (isinstance(statement, Let) or statement.new or not consumers[0].callee.path):
            return False
        if isinstance(statement, Let) and isinstance(statement.value, Fixture) and statement.value.kind == "printed":
            return False
        # What it would be inlined into counts too, so that chains stay short.
        outer = [other for other in self._inlined.values() if uses([other], bind.key)]
        while outer and (further := [other for other in self._inlined.values() if uses([other], outer[-1].key)]):
            outer += further
        outer += [Bind(consumer) for consumer in consumers if all(one.statement != consumer for one in outer)]
        return sum(len(flat(self._expression(one))) for one in (bind, *outer)) <= _LONGEST_INLINED

    def _name(self) -> None:
        binds = [step for step in self._steps if isinstance(step, Bind) and step.statement.name and not step.error]
        everything = [*self._steps, *self._inlined.values()]
        statements = {s.name: s for s in self._case.statements if isinstance(s, Let | Call)}
        awaited = {bind.statement.name for bind in binds if bind.awaits}
        awaited |= {c.subject.name for c in self._case.checks if c.op == "rejects" and isinstance(c.subject, Ref)}
        if self._case.opaque:
            self._taken |= statements.keys()
        for bind in binds:
            if not uses(everything, bind.key):
                continue
            name = bind.statement.name
            wishes = self._wishes(statements.get(name, bind.statement))
            if self._case.opaque and Ref(name) not in self._variables:
                self._variables[bind.key] = name
                continue
            if name in awaited and not bind.awaits:
                wishes = [name, "promise"] if wishes[0] == name else ["promise"]
            self._variables[bind.key] = free_name(with_ordinals(wishes), self._taken)
            self._taken.add(self._variables[bind.key])

    def _wishes(self, statement: Let | Call) -> list[str]:
        return list(self._namer.wishes(statement, self._case))

    def _line(self, step: Step) -> Line | None:
        self._awaits = False
        code: Code
        variable = ""
        match step:
            case Source(text):
                code = Verbatim(text.strip("\n") if "`" in text else textwrap.dedent(text).strip("\n"))
                if not declared_in(text).isdisjoint(self._variables.values()):
                    code = Block((code,))
                self._awaits = "await" in words_in(text)
            case Wait(on, calls):
                waited = call(self._imports.fixture("idle")) if on is None else self._code(on)
                counted = (self._style.literal(calls),) if calls > 1 else ()
                code = self._await(call((waited, ".called"), *counted) if on and calls else waited)
            case Check() if verification := self._mocks.verification(step, isinstance(self.assertions, Expect)):
                code = verification
            case Check():
                self._awaits = step.op == "rejects"
                subject = self._code(step.subject)
                code = self.assertions.check(self._with_class(step), subject, _as_receiver(subject))
            case Bind(error=Check(expected=expected)):
                # Asynchronous fixtures cannot be awaited inside the function that must throw.
                code = self._expression(step)
                if self._awaits:
                    code = ("await ", self.assertions.rejects(("(", arrow(code, awaits=True), ")()"), expected))
                else:
                    code = self.assertions.throws(arrow(code), expected)
            case _:
                code, variable = self._expression(step), self._variables.get(step.key, "")
                if code == variable:  # it names an export just as the imports do
                    return None
                if not variable and flat(code).startswith(("{", "function", "class")):
                    code = ("(", code, ")")
        assigned = variable and re.search(
            rf"(?<![\w$.]){re.escape(variable)}\s*([-+*/]?=(?![=>])|\+\+|--)", self._opaque
        )
        return Line(code, step, variable, self._awaits, "let" if assigned else "const")

    def _with_class(self, check: Check) -> Check:
        """Refers to a class itself where the module exports it, so that renaming it inside breaks nothing."""
        if check.op == "instance" and isinstance(check.expected, Lit):
            classes = [
                export for export in self._namer.classes(str(check.expected.value)) if self._imports.offers(export)
            ]
            if len(classes) == 1:
                return replace(check, expected=classes[0])
        return check

    def _await(self, code: Code) -> Code:
        self._awaits = True
        return ("await ", code)

    def _expression(self, bind: Bind) -> Code:
        statement = bind.statement
        if isinstance(statement, Let):
            code = self._code(statement.value)
        else:
            callee = _as_receiver(self._code(statement.callee))
            code = call(("new ", callee) if statement.new else callee, *map(self._code, statement.args))
        return self._await(code) if bind.awaits else code

    def _code(self, value: Value) -> Code:
        match value:
            case Lit(scalar):
                return self._style.literal(scalar)
            case Raw(source):
                return foreign.expression(source)
            case ListOf(items):
                return Group("[", tuple(map(self._code, items)), "]")
            case Record(fields):
                return Group("{", tuple(self._field(key, item) for key, item in fields), "}")
            case Export():
                return self._imports.export(value)
            case Fixture("joined", parts):
                texts = (
                    _in_template(one) if isinstance(one, Lit) else f"${{{flat(self._code(one))}}}" for one in parts
                )
                return f"`{''.join(texts)}`"
            case Fixture(kind) if kind in mocking.KINDS:
                return self._mocks.fixture(value)
            case Ref() if self._mocks.is_record(value):
                return self._mocks.record(value)
            case Fixture(kind, args):
                args = args[:-1] if args and (kind, args[-1]) in _DEFAULT_ARGUMENTS else args
                code = call(self._imports.fixture(camel_case(kind)), *map(self._code, args))
                return self._await(code) if kind in _ASYNC_FIXTURES else code
            case Func():
                return self._function(value)
        key = key_of(value)
        root = self._expression(self._inlined[key]) if key in self._inlined else self._variables.get(key, key.name)
        return (_as_receiver(root), "".join(map(self._style.member, value.path))) if value.path else root

    def _field(self, key: str, value: Value) -> Code:
        name, code = self._style.key(key), self._code(value)
        return name if isinstance(value, Ref) and code == name else (f"{name}: ", code)

    def _function(self, function: Func) -> Code:
        values = tuple(map(self._code, function.values))
        awaits = function.action in ("resolves", "rejects")
        if function.action in ("throws", "rejects"):
            return arrow(Block((("throw ", values[0] if values else "undefined"),)), awaits=awaits)
        if function.action in ("returns", "resolves"):
            return arrow(values[0], awaits=awaits) if values else f"{'async ' * awaits}() => {{}}"
        wish = "value" if function.action == "echoes" else "target" if function.member else "done"
        name = free_name([wish], words_in(flat(values)))
        skipped = ["_"] if function.parameter == 1 else [f"_{at + 1}" for at in range(function.parameter)]
        code: Code = name
        if function.action == "calls":
            code = call(name + (self._style.member(function.member) if function.member else ""), *values)
            code = call("setImmediate", arrow(code)) if function.late else code
        return arrow(code, ", ".join((*skipped, name)))


def _in_template(text: Lit) -> str:
    return re.sub(r"`|\$(?=\{)", r"\\\g<0>", json.dumps(as_text(text.value))[1:-1].replace('\\"', '"'))


def _as_receiver(code: Code) -> Code:
    return ("(", code, ")") if flat(code).startswith("await ") else code


def is_set_up(line: Line, with_calls: bool) -> bool:
    """Whether the line may run in a hook. Time passes between a hook and its test, and the runner may print."""
    step = line.step
    if not isinstance(step, Bind) or step.error or line.awaits or line.is_act or line.keyword != "const":
        return False
    kinds = {value.kind for operand in operands(step) for value in walk(operand) if isinstance(value, Fixture)}
    return kinds.isdisjoint({"capture_output", "watch_stream"}) and (with_calls or isinstance(step.statement, Let))
