"""Lifts statements into a case. From the first one that has no such form, the code stays opaque."""

import ast
import builtins
import copy
import sys
from dataclasses import replace
from itertools import takewhile

from jstc_tui.domain.case import (
    Basis,
    Call,
    Case,
    Check,
    Export,
    Fixture,
    Let,
    ListOf,
    Lit,
    Raw,
    Record,
    Ref,
    Source,
    Statement,
    Value,
    walk,
)
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.tests import Feedback
from jstc_tui.domain.text import clip
from jstc_tui.languages.python.analysis.modules import Def, dotted, last_name
from jstc_tui.languages.python.harness import idioms
from jstc_tui.languages.python.harness.definitions import free_names
from jstc_tui.languages.python.harness.kinds import KINDS
from jstc_tui.languages.python.reading.classes import lifted_class
from jstc_tui.languages.python.reading.expressions import Expressions
from jstc_tui.languages.python.reading.scope import Scope, Unreadable

_UNITTEST = {
    "assertEqual": "{} == {}", "assertIs": "{} is {}", "assertIsNone": "{} is None", "assertTrue": "{}",
    "assertFalse": "not {}", "assertIn": "{} in {}", "assertIsInstance": "isinstance({}, {})",
    "assertAlmostEqual": "{} == approx({})", "assertIsNotNone": "{} is not None",
}  # fmt: skip
_CONTROLS = ("feed_input", "fix_random", "fix_arguments")


class Lifter(Expressions):
    def __init__(self, index: Index, function: Function | None, basis: Basis) -> None:
        super().__init__(index, Scope(index, function))
        self._basis = basis
        self.checks: list[Check] = []
        self.problems: list[Feedback] = []

    def case(self) -> Case:
        is_printed = any(check.subject == Fixture("printed") for check in self.checks)
        return Case((*[Let("", Fixture("capture_output"))] * is_printed, *self.statements), tuple(self.checks))

    def ask_for(self, name: str) -> None:
        if self._basis != "documented":  # a document's `app` is not that of the tests
            super().ask_for(name)

    def lift_all(self, body: list[ast.stmt]) -> None:
        for position, node in enumerate(body):
            before = len(self.statements), len(self.checks)
            if not self.attempt(node) or self._spoils_a_check(*before):
                del self.statements[before[0] :], self.checks[before[1] :]
                self._opaque(body[position:])
                return

    def attempt(self, node: ast.stmt) -> bool:
        """False, with nothing changed, if it has no form as a case."""
        before = len(self.statements), len(self.checks), dict(self.scope.variables), dict(self.definitions)
        try:
            self._lift(node)
        except (Unreadable, RecursionError):
            del self.statements[before[0] :], self.checks[before[1] :]
            self.scope.variables, self.definitions = before[2:]
            return False
        return True

    def _spoils_a_check(self, statements: int, checks: int) -> bool:
        """Checks are made after all statements, so no later call may get at an object that one has looked into."""
        seen = {
            c.subject.name
            for c in self.checks[:checks]
            if isinstance(c.subject, Ref) and (c.subject.path or c.op == "length")
        }
        later = (value for statement in self.statements[statements:] for value in walk(statement))
        if not any(isinstance(value, Ref) and value.name in seen for value in later):
            return False
        for position, check in enumerate(self.checks[:checks]):
            if isinstance(check.subject, Ref) and check.subject.name in seen:
                if not (check.subject.path and isinstance(check.expected, Lit) and check.op != "length"):
                    return True
                name = f"_{len(self.statements) + 1000}"
                self.statements.insert(statements, Let(name, check.subject))
                self.checks[position] = replace(check, subject=Ref(name))
        return False

    def _opaque(self, body: list[ast.stmt]) -> None:
        parts = [part for node in body for part in ast.walk(node)]
        names = dict.fromkeys(part.id for part in parts if isinstance(part, ast.Name))
        bound = {getattr(part, "name", None) or getattr(part, "arg", None) for part in parts}
        bound |= {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
        lines = []
        for name in names:
            if name not in bound:
                self.ask_for(name)
            if name in self.scope.variables:
                lines += [f"{name} = {self.scope.variables[name]}"] * (self.scope.variables[name] != name)
            elif name not in bound and (source := self.definitions.get(name)):
                modules = free_names(ast.parse(source)) & sys.stdlib_module_names
                lines += [*(f"import {module}" for module in sorted(modules)), source]
            elif name not in bound and (statement := self.scope.import_of(name)):
                lines.append(statement)
            elif name not in bound and not hasattr(builtins, name):
                self.problems.append(Feedback("unknown name", f"{name} is not defined."))
        self.statements.append(Source("\n".join((*lines, *map(ast.unparse, body)))))
        if not self.checks and not any(isinstance(part, ast.Assert) or last_name(part) == "raises" for part in parts):
            self.problems.append(Feedback("no assertion", "The test asserts nothing."))

    def _lift(self, node: ast.stmt) -> None:
        match node:
            case ast.Import() | ast.ImportFrom():
                self.scope.note_import(node)
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self._bind(name, self.value(value))
            case ast.Assign([ast.Attribute(holder, member)], value):
                self.special(holder, member + idioms.SETTER, value)
            case ast.Assign([ast.Subscript(holder, key)], value):
                self.special(holder, "__setitem__", key, value)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._define(node)
            case ast.For(_, names, [only]) if "environ" in ast.unparse(names) and ".delenv(" in ast.unparse(only):
                self.statements.append(Let("", Fixture("clear_variables")))
            case ast.Assert(test):
                self.assertion(test)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("self"), method), args)) if method in _UNITTEST:
                if len(args) < _UNITTEST[method].count("{}"):
                    raise Unreadable
                self.assertion(
                    ast.parse(_UNITTEST[method].format(*(f"({ast.unparse(a)})" for a in args)), mode="eval").body
                )
            case ast.Expr(ast.Call(ast.Attribute(_, "assert_allclose" | "assert_array_equal"), [actual, wanted])):
                array = ast.Call(ast.Attribute(ast.Name("np", ast.Load()), "array"), [wanted], [])
                self.assertion(ast.Compare(actual, [ast.Eq()], [array if isinstance(wanted, ast.List) else wanted]))
            case ast.With(items, body) if all(last_name(item.context_expr) == "warns" for item in items):
                self.statements[:0] = (Let("", self._warning(item.context_expr)) for item in items)
                for inner in body:
                    self._lift(inner)
            case ast.Expr(ast.Call(ast.Name("print"), args)):
                for arg in args:
                    self.value(arg)
            case ast.Expr(value):
                self._effect(value)
            case ast.With([ast.withitem(ast.Call(_, [error], words) as context, name)], [only]) if "aises" in last_name(
                context
            ):
                self._lift(only)
                message = next((word.value for word in words if word.arg == "match"), None)
                self.raises(
                    last_name(error), Raw(f"re.compile({self._text(message)!r})", "regexp") if message else None
                )
                if name:
                    self.scope.variables[dotted(name)] = ""
            case _:
                raise Unreadable

    def _effect(self, node: ast.expr) -> None:
        if isinstance(made := self.value(node), Fixture):
            self.statements.insert(0 if made.kind in _CONTROLS else len(self.statements), Let("", made))
        elif isinstance(made, Raw) and isinstance(node, ast.Call):
            self.scope.repairs.append(Feedback("dropped", f"Dropped `{clip(ast.unparse(node), 60)}`."))

    def _define(self, node: Def | ast.ClassDef) -> None:
        """Decorators of the project's become calls."""
        node = copy.copy(node)
        outer = list(takewhile(lambda decorator: not self.spelled(decorator), node.decorator_list))
        node.decorator_list = node.decorator_list[len(outer) :]
        if node.name in self.definitions or node.name in self.scope.variables:
            raise Unreadable
        if isinstance(node, ast.ClassDef) and (definition := lifted_class(node, self)):
            self._bind(node.name, definition)
        elif source := self.spelled(node):
            self.definitions[node.name] = source
        else:
            raise Unreadable
        for decorator in reversed(outer):
            self._bind(node.name, self.value(ast.Call(decorator, [ast.Name(node.name, ast.Load())], [])))

    def _warning(self, expectation: ast.expr) -> Fixture:
        match expectation:
            case ast.Call(_, [ast.Name(category)], words) if category.endswith("Warning") and hasattr(
                builtins, category
            ):
                said = next((self._text(word.value) for word in words if word.arg == "match"), "")
                return Fixture("expect_warning", (Lit(category), Lit(said)))
        raise Unreadable

    def _text(self, node: ast.expr) -> str:
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            raise Unreadable
        return node.value

    def _bind(self, name: str, value: Value) -> None:
        """A name that is assigned again gets a new one in the case."""
        is_taken = any(getattr(statement, "name", "") == name for statement in self.statements)
        own, last = self.fresh() if is_taken or name == "_" else name, self.statements[-1] if self.statements else None
        if (
            isinstance(value, Ref)
            and not value.path
            and isinstance(last, Call)
            and last.name == value.name
            and last.name[0] == "_"
        ):
            own = last.name if is_taken or name == "_" else own
            self.statements[-1] = replace(last, name=own)
        else:
            self.statements.append(Let(own, value))
        self.scope.variables[name] = own

    def raises(self, error: str, message: Value | None) -> None:
        """Of the last call."""
        last: Statement | None = self.statements[-1] if self.statements else None
        if not isinstance(last, Call | Let):
            raise Unreadable
        fields = (("name", Lit(error)), *([("message", message)] if message else []))
        self.checks.append(Check(Ref(last.name), "throws", Record(fields), self._basis))

    def assertion(self, test: ast.expr) -> None:
        def add(subject: ast.expr, op: str, expected: ast.expr | Value) -> None:
            actual = self.value(subject)
            wanted = self.value(expected) if isinstance(expected, ast.expr) else expected
            if isinstance(actual, Lit | Raw | ListOf | Record) and isinstance(wanted, Ref | Export):
                actual, wanted = wanted, actual
            self.checks.append(Check(actual, op, wanted, self._basis))  # type: ignore[arg-type]

        match test:
            case ast.BoolOp(ast.And(), parts):
                for part in parts:
                    self.assertion(part)
            case ast.Compare(ast.Attribute(ast.Attribute(ast.Name(name), "value"), "code"), _, [code]) if (
                self.scope.variables.get(name) == ""
            ):
                raised = self.checks[-1]
                fields = (*getattr(raised.expected, "fields", ()), ("code", self.value(code)))
                self.checks[-1] = replace(raised, expected=Record(fields))
            case ast.Compare(ast.Attribute(spy, "call_count"), [ast.Eq()], [count]):
                add(ast.Attribute(spy, "calls"), "length", count)
            case ast.Compare(ast.Attribute(spy, "call_args_list"), [ast.Eq()], [ast.List(calls)]):
                add(
                    ast.Attribute(spy, "calls"),
                    "equals",
                    ast.List([ast.List(getattr(one, "args", [])) for one in calls]),
                )
            case ast.Compare(ast.Call(ast.Name("len"), [subject]), [ast.Eq()], [ast.Constant(int(length))]):
                add(subject, "length", Lit(length))
            case ast.Compare(ast.Attribute(ast.Call(ast.Name("type"), [subject]), "__name__"), [ast.Eq()], [name]):
                add(subject, "instance", name)
            case ast.Compare(subject, [ast.Eq()], [ast.Call(_, [number], []) as call]) if last_name(call) == "approx":
                add(subject, "close", number)
            case ast.Compare(subject, [ast.Eq() | ast.Is() as operator], [other]):
                add(
                    subject,
                    "same" if isinstance(operator, ast.Is) and not isinstance(other, ast.Constant) else "equals",
                    other,
                )
            case ast.Compare(subject, [ast.IsNot()], [ast.Constant(None)]):
                add(subject, "type", Lit("object"))
            case ast.Compare(member, [ast.NotIn()], [holder]):
                add(ast.Compare(member, [ast.In()], [holder]), "equals", Lit(False))
            case ast.UnaryOp(ast.Not(), subject):
                add(ast.Call(ast.Name("bool"), [subject], []), "equals", Lit(False))
            case ast.Call(ast.Name("callable"), [subject]):
                add(subject, "type", Lit("function"))
            case ast.Call(ast.Name("isinstance"), [subject, ast.Name() | ast.Attribute() as cls]):
                is_plain = last_name(cls) in ("str", "int", "float", "bool", "list")
                add(
                    subject,
                    "type" if is_plain else "instance",
                    Lit(KINDS[last_name(cls)] if is_plain else last_name(cls)),
                )
            case ast.Call(ast.Attribute(ast.Name("re"), "search"), [pattern, subject]):
                add(subject, "matches", Lit(self._text(pattern)))
            case _:
                add(test, "ok", Lit(None))
