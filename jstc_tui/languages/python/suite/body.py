"""One case as the lines of a test."""

import builtins
import re
from collections import Counter
from dataclasses import replace
from typing import TypeGuard

from jstc_tui.domain.callees import function_called
from jstc_tui.domain.case import (
    Call,
    Case,
    Check,
    Export,
    Fixture,
    Let,
    Lit,
    Raw,
    Record,
    Ref,
    Source,
    Value,
    Wait,
    class_defined,
    fixture_of,
)
from jstc_tui.domain.code import Index
from jstc_tui.domain.doubles import CALLS
from jstc_tui.languages.python.harness import idioms
from jstc_tui.languages.python.harness.arrays import ARRAY, NEARLY_ZERO, is_exact
from jstc_tui.languages.python.suite.classes import class_lines
from jstc_tui.languages.python.suite.driving import Driving
from jstc_tui.languages.python.suite.imports import FIXTURES, Imports
from jstc_tui.languages.python.suite.layout import INDENT, WIDTH, folded, pattern, string
from jstc_tui.languages.python.suite.names import is_plain_name, variable_names
from jstc_tui.languages.python.suite.values import LISTING_OF_NAMES

_CLASSES = {"string": "str", "number": "(int, float)", "boolean": "bool", "array": "list"}
_BY_NAME = {"__getattr__": "{0}.NAME", "__setattr__": "{0}.NAME = {2}"}
_DEFINITION = re.compile(r"@|class |(async )?def ")
_OPERATION = re.compile(r"\{\d\} \S+ \{\d\}|.* == .*|[-+~].*")
_COMPARISON = re.compile(r"\S+ (==|!=|<=?|>=?|in) \S+")
_OPPOSITES = {" == ": " != ", " != ": " == ", " in ": " not in "}


def is_array(value: Value) -> bool:
    return isinstance(value, Raw) and value.type.endswith(ARRAY)


def _is_use(value: Value) -> TypeGuard[Ref]:
    return isinstance(value, Ref) and value.path != (idioms.EXIT,)


class Body:
    """`subject` is the file under test: of two classes with one name, that is where a check looks first."""

    def __init__(self, case: Case, index: Index, imports: Imports, subject: str = "") -> None:
        self._case, self._index, self._imports, self._subject = case, index, imports, subject
        self.values = Driving(imports, case, index)
        self._failures = {c.subject.name: c for c in case.checks if c.expects_error and isinstance(c.subject, Ref)}
        self._checks = [check for check in case.checks if not check.expects_error]
        steps = tuple(statement for statement in case.statements if not isinstance(statement, Wait))
        last = Ref(getattr(steps[-1], "name", "")) if steps else None
        self._checks.sort(key=lambda check: check.subject != last)  # so that the last call can stand in its check
        self._comparisons: dict[str, tuple[str, str]] = {}  # by variable: the code, and its opposite
        self._uses = Counter(v.name for v in Case(steps, tuple(self._checks)).values() if _is_use(v))
        imports.reserve(case)
        self.values.names = variable_names(case, index, imports.taken)
        self._lines: list[str] = []
        self._indent = ""
        self._outside: dict[str, str] = {}  # the indentation around each `with`, by its variable
        self._open = False  # the last line starts a block
        first_call = next((statement for statement in steps if isinstance(statement, Call)), None)
        for statement in steps:
            if statement is first_call:
                self._expect_warnings()
            self._statement(statement, is_last=statement is steps[-1])
        if self._open:
            self._emit("pass")
        self._indent = ""
        if len(self._lines) > 1 and self._checks and self._lines[-1]:
            self._lines.append("")
        of_output = [check for check in self._checks if check.subject == Fixture("printed")]
        for check in self._checks:
            if len(of_output) > 1 and check in of_output:  # reading the capture empties it
                self._emit(f"printed = {self.values.show(check.subject)}" if check is of_output[0] else "")
                check = replace(check, subject=Ref("printed"))
            self._emit(self._assertion(check))

    def lines(self, indent: str = "") -> list[str]:
        def laid_out(line: str) -> list[str]:
            code = line.lstrip(" ")
            if self._case.opaque or not code:
                return [indent + line if code else ""]
            return list(folded(code, indent + line[: len(line) - len(code)]))

        return [part for line in self._lines for part in laid_out(line)]

    def _emit(self, line: str) -> None:
        for one in (*self.values.set_up, *filter(None, [line])):
            last = self._lines[-1].strip() if self._lines else ""
            if _DEFINITION.match(one) and last and not last.endswith(":") and not last.startswith("@"):
                self._lines.append("")
            self._lines.append(one and self._indent + one)
        self.values.set_up, self._open = [], False

    def _expect_warnings(self) -> None:
        def expecting(warning: Fixture) -> str:
            category, words = (str(getattr(arg, "value", "")) for arg in warning.args)
            return f"{self._imports.module('pytest')}.warns({category}{f', match={string(words)}' * bool(words)})"

        if warnings := self._case.fixtures("expect_warning"):
            self._emit(f"with {', '.join(map(expecting, warnings))}:")
            self._indent, self._open = self._indent + INDENT, True

    def _assertion(self, check: Check) -> str:
        if self._is_of_calls(check.subject):
            if isinstance(verified := self.values.verification(check, self._checks), str):
                return verified
            check = verified
        return self._array_check(check) if is_array(check.expected) else f"assert {self._condition(check)}"

    def _is_of_calls(self, subject: Value) -> bool:
        lets = (
            one for one in self._case.statements if isinstance(one, Let) and fixture_of(one, "spy", "double", "replace")
        )
        return isinstance(subject, Ref) and CALLS in subject.path[:2] and any(one.name == subject.name for one in lets)

    def _arranged(self, statement: Let, name: str, is_used: bool) -> bool:
        """Whether it is set-up that needs more than an assignment, or less. It has then been written."""
        if not isinstance(fixture := statement.value, Fixture):
            return False
        if parameter := self.values.parameter_for(fixture):
            self.values.names[statement.name] = parameter
            return True
        if fixture.kind == "request_context":
            context, first = self.values.request_context(fixture)
            self._emit(f"with {context}{f' as {name}' * is_used}:")
            self._indent += INDENT
            self._emit(first)
            self._open = not first
        elif name and (is_used or fixture.kind == "row") and self.values.define(name, fixture):
            self._emit("")
        elif not is_used and fixture.kind in ("replace", "row"):
            self._emit(self.values.show(fixture))
        else:
            return False
        return True

    def _array_check(self, check: Check) -> str:
        """As harness/arrays.py compares them."""
        actual, wanted = self.values.show(check.subject), self.values.show(check.expected)
        items = re.sub(r"^np\.array\((\[.*\])\)$", r"\1", wanted)
        if is_exact(wanted):
            return f"np.testing.assert_array_equal({actual}, {items})"
        return f"np.testing.assert_allclose({actual}, {items}, atol={NEARLY_ZERO})"

    def _statement(self, statement: Let | Call | Source, is_last: bool) -> None:
        if isinstance(statement, Source):
            self._lines += [self._indent + line for line in statement.code.splitlines()]
            self.values.fixtures |= set(FIXTURES) & set(re.findall(r"\w+", statement.code))
            self._open = False
            return
        if isinstance(statement, Call) and isinstance(context := statement.callee, Ref) and not _is_use(context):
            self._emit("pass" * self._open)
            self._indent = self._outside.get(getattr(context, "name", ""), self._indent)
            return
        name = self.values.names.get(statement.name, "")
        is_used = bool(self._uses[statement.name]) or (self._case.opaque and bool(name))
        if definition := class_defined(statement):
            lines = class_lines(name, definition, self.values)
            self.values.set_up += lines
            self._emit("")
            return
        if isinstance(statement, Let) and self._arranged(statement, name, is_used):
            return
        if isinstance(statement, Let):
            code, form = self.values.show(statement.value), "operation" * isinstance(statement.value, Ref)
            if not is_used and not form and not fixture_of(statement, "environment"):
                code = ""
        else:
            code, form = self._call(statement)
        if failure := self._failures.get(statement.name):
            self._raising(code, form, failure)
        elif form == "context":
            self._emit(f"with {code}{f' as {name}' * is_used}:")
            self._outside[statement.name] = self._indent
            self._indent, self._open = self._indent + INDENT, True
        elif self._uses[statement.name] == 1 and self._is_entered_next(statement):
            self.values.names[statement.name] = code
        elif form == "statement":
            self._emit(code)
            self._checks = [check for check in self._checks if check.subject != Ref(statement.name)]
            if any(Ref(statement.name) in call.args for call in self._case.calls):
                self.values.names[statement.name] = "None"
        elif is_last and self._fits_first_check(statement, code):
            self.values.names[statement.name] = f"({code})" if form == "operation" and " " in code else code
        elif is_used and code.startswith("lambda "):
            parameters, _, result = code.removeprefix("lambda ").partition(": ")
            self._emit(f"def {name}({parameters}):")
            self._emit(f"{INDENT}return {result}")
        else:
            self._emit(f"{name} = {code}" if is_used else f"_ = {code}" if form == "operation" else code)

    def _is_entered_next(self, statement: Let | Call) -> bool:
        following = self._case.statements[self._case.statements.index(statement) + 1 :][:1]
        return any(isinstance(one, Call) and one.callee == Ref(statement.name, (idioms.ENTER,)) for one in following)

    def _fits_first_check(self, statement: Let | Call, code: str) -> bool:
        subject = self._checks[0].subject if self._checks else None
        is_subject = isinstance(subject, Ref) and subject.name == statement.name and self._checks[0].op != "same"
        is_made = isinstance(statement, Call) or isinstance(statement.value, Ref)
        if not (is_subject and is_made and self._uses[statement.name] == 1) or self._indent or self.values.replies:
            return False
        # A long text has no bracket to fold at, so the call would be folded instead.
        text = getattr(self._checks[0].expected, "value", None)
        return not isinstance(text, str) or len(f"{INDENT}assert {code} == {string(text)}") <= WIDTH

    def _call(self, call: Call) -> tuple[str, str]:
        """The code, and whether it is an operation, a statement or a context."""
        if call.name in self.values.replies:
            return self.values.sending(call), ""
        member = str(call.callee.path[-1]) if call.callee.path else ""
        template = "" if call.keywords else idioms.template(member, len(call.args))
        args = [self.values.show(arg) for arg in call.positional]
        if template or member in (idioms.ENTER, "__call__"):
            callee = call.callee
            holder = (
                Ref(callee.name, callee.path[:-1])
                if isinstance(callee, Ref)
                else Export(callee.module, callee.path[:-1], callee.external)
            )
            receiver = self.values.show(holder)
        else:
            receiver = self.values.show(call.callee)
        if member == idioms.ENTER:
            return receiver, "context"
        if template:
            is_operation = _OPERATION.fullmatch(template) is not None
            bare = [f"({arg})" if is_operation and re.match(r"lambda|-|tmp_path", arg) else arg for arg in args]
            # Linters object to comparing with these, and the project's __eq__ is the point here.
            if member in ("__eq__", "__ne__") and bare[0] in ("None", "True", "False"):
                template = f"{self._imports.module('operator')}.{member.strip('_')}({{0}}, {{1}})"
            if member in _BY_NAME and is_plain_name(name := getattr(call.args[0], "value", None)):
                template = _BY_NAME[member].replace("NAME", str(name))
            code = template.format(receiver, *bare)
            if _COMPARISON.fullmatch(template):
                signs = (template.replace(sign, other) for sign, other in _OPPOSITES.items() if sign in template)
                self._comparisons[call.name] = code, next(signs, f"not {template}").format(receiver, *bare)
            is_statement = idioms.is_statement(member) or " = " in template
            form = "statement" if is_statement else "operation" * (not code.endswith(")") or is_operation)
        else:
            args += (f"{name}={self.values.show(value)}" for name, value in call.named.items())
            code, form = f"{receiver}({', '.join(args)})", ""
        return self._driven(code, self._form(call)) or (code, form)

    def _form(self, call: Call) -> str:
        """As the run showed. Until a case has been kept, the function's source has to tell."""
        waits = (s for s in self._case.statements if isinstance(s, Wait) and s.on and s.on.name == call.name)
        if wait := next(waits, None):
            return wait.form or "coroutine"
        function = function_called(call.callee, self._case.statements, self._index)
        is_awaited = any(isinstance(v, Ref) and v.name == call.name and v.awaited for v in self._case.values())
        is_lazy = function is not None and re.search(r"\byield\b", function.source) is not None
        if function and function.style == "promise":
            return "async generator" if is_lazy else "coroutine"
        return (
            "generator"
            if is_awaited or (is_lazy and call.name in self._failures and self._failures[call.name].op == "rejects")
            else ""
        )

    def _driven(self, code: str, form: str) -> tuple[str, str] | None:
        if form == "async generator":
            self.values.set_up += ["async def collect():", f"{INDENT}return [item async for item in {code}]", ""]
            return f"{self._imports.module('asyncio')}.run(collect())", ""
        if form == "coroutine":
            return f"{self._imports.module('asyncio')}.run({code})", ""
        if form == "endless generator":
            return f"list({self._imports.module('itertools')}.islice({code}, {idioms.ENDLESS_ITEMS}))", ""
        return {"generator": (f"list({code})", ""), "context": (code, "context")}.get(form)

    def _raising(self, code: str, form: str, check: Check) -> None:
        fields = dict(check.expected.fields) if isinstance(check.expected, Record) else {}
        name = str(getattr(fields.get("name"), "value", "Exception"))
        named = self.values.show(fields["class"]) if "class" in fields else self._class(name)
        arguments = named or (name if hasattr(builtins, name) else "Exception")
        own = {key: value for key, value in fields.items() if key not in ("name", "class", "message")}
        match fields.get("message"):
            case Lit(str(message)):
                arguments += ", match=" + pattern(re.sub(r"([][.*+?^${}()|\\])", r"\\\1", message))
            case Raw(source):
                arguments += f", match={source.removeprefix('re.compile(').removesuffix(')')}"
        opening = f"with {self._imports.module('pytest')}.raises({arguments}){' as raised' * bool(own)}"
        self._emit(f"{opening}, {code}:" if form == "context" else f"{opening}:")
        self._emit(INDENT + ("pass" if form == "context" else f"_ = {code}" if form == "operation" else code))
        for key, value in own.items():
            self._emit(f"assert {self._equality(f'raised.value.{key}', value)}")

    def _class(self, name: str) -> str:
        """How the test can name a class of the project. Empty if it has none, or several elsewhere."""
        if name in self.values.names.values() and name[0].isupper():
            return name  # the test's own
        classes = [f for f in self._index.public if f.kind == "constructor" and f.id.endswith((f":{name}", f".{name}"))]
        near = [one for one in classes if one.file == self._subject] or classes
        return self._imports.export(near[0].access) if len(near) == 1 and near[0].access else ""

    def _equality(self, actual: str, expected: Value) -> str:
        is_singleton = isinstance(expected, Lit) and (expected.value is None or isinstance(expected.value, bool))
        return f"{actual} {'is' if is_singleton else '=='} {self.values.show(expected)}"

    def _condition(self, check: Check) -> str:
        subject, expected = check.subject, check.expected
        actual, wanted = self.values.show(subject), str(getattr(expected, "value", ""))
        holds, fails = self._comparisons.get(getattr(subject, "name", ""), ("", ""))
        match check.op:
            case "equals" if actual == f"({holds})" and expected in (Lit(True), Lit(False)):
                return holds if expected == Lit(True) else fails
            case "equals" if subject == Fixture("list_files") and "/" not in self.values.show(expected):
                return self._equality(LISTING_OF_NAMES, expected)
            case "equals":
                return self._equality(actual, expected)
            case "close":
                return f"{actual} == {self._imports.module('pytest')}.approx({self.values.show(expected)})"
            case "same":
                return f"{actual} is {self.values.show(expected)}"
            case "length":
                return f"len({actual}) == {wanted}"
            case "instance" if cls := self._class(wanted):
                return f"isinstance({actual}, {cls})"
            case "instance":
                return f"type({actual}).__name__ == {string(wanted)}"
            case "matches":
                return f"{self._imports.module('re')}.search({pattern(wanted)}, {actual})"
            case "type" if wanted in _CLASSES:
                return f"isinstance({actual}, {_CLASSES[wanted]})"
            case "type":
                return {"function": f"callable({actual})", "null": f"{actual} is None"}.get(
                    wanted, f"{actual} is not None"
                )
        return actual
