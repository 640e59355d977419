"""A case while it is being read."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from jstc_tui.domain.case import (
    Call,
    Case,
    Check,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Node,
    Raw,
    Record,
    Ref,
    Statement,
    Value,
    transform,
    walk,
)
from jstc_tui.domain.tests import Feedback
from jstc_tui.languages.javascript.reading import syntax


class Unstructured(Exception):
    """A case has no form for this code."""


class Unknown(Exception):
    """The code uses a name that does not exist."""


def refs(*nodes: Node) -> set[str]:
    return {value.name for node in nodes for value in walk(node) if isinstance(value, Ref)}


@dataclass
class Draft:
    reserved: frozenset[str]  # names in the code, which no new name may take
    statements: list[Statement] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    checked_at: list[int] = field(default_factory=list)  # for each check, how many statements came before it
    names: dict[str, Value] = field(default_factory=dict)  # what each of the code's variables holds
    shadowed: dict[str, Value] = field(default_factory=dict)  # imports that a variable took the name of
    lost: set[str] = field(default_factory=set)  # variables whose declaration was dropped
    files: dict[str, Ref] = field(default_factory=dict)  # paths in the code, and their temporary stand-ins
    promises: set[str] = field(default_factory=set)  # results of asynchronous functions
    unfaithful: set[str] = field(default_factory=set)  # statements that differ from what the code says
    guessing: bool = False  # part of the code being read has been made up
    waiting: list[tuple[syntax.Node, Ref]] = field(default_factory=list)  # callbacks to read after this statement
    repairs: list[Feedback] = field(default_factory=list)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Undoes everything if the code inside cannot be read."""
        before = {name: copy.copy(value) for name, value in vars(self).items()}
        try:
            yield
        except (Unstructured, Unknown):
            vars(self).update(before)
            raise

    def repair(self, code: str, message: str) -> None:
        self.repairs.append(Feedback(code, message))

    @property
    def bound(self) -> dict[str, Let | Call]:
        return {s.name: s for s in self.statements if isinstance(s, Let | Call) and s.name}

    def fresh(self, wanted: str, own: bool = False) -> str:
        """`own`: the code itself gave this name."""
        taken = self.bound.keys() | (self.reserved - {wanted} if own else self.reserved)
        return next(name for n in range(1, len(taken) + 2) if (name := wanted + str(n) * (n > 1)) not in taken)

    def let(self, name: str, value: Value, own: bool = False) -> Ref:
        return self.add(Let(self.fresh(name, own), value))

    def add(self, statement: Let | Call) -> Ref:
        self.statements.append(statement)
        if self.guessing:
            self.unfaithful.add(statement.name)
        return Ref(statement.name)

    def made_up(self, code: str, message: str) -> None:
        self.repair(code, message)
        self.guessing = True

    def held(self, value: Value) -> Value:
        """What a variable was declared as."""
        statement = self.bound.get(value.name) if isinstance(value, Ref) and not value.path else None
        return self.held(statement.value) if isinstance(statement, Let) else value

    def check(self, check: Check) -> None:
        self.checks.append(check)
        self.checked_at.append(len(self.statements))

    def settle_checks(self, touched: set[str]) -> None:
        """Checks run last, so one about something that is about to change has to note its value now."""
        for position, check in reversed(list(enumerate(self.checks))):
            subject = check.subject
            changes = isinstance(subject, Ref) and subject.name in touched and self._may_change(subject, check)
            if not changes and not isinstance(subject, Fixture):
                continue
            if check.op == "length" and isinstance(subject, Ref):
                length = self.let("length", replace(subject, path=(*subject.path, "length")))
                self.checks[position] = replace(check, subject=length, op="equals")
            elif isinstance(check.expected, ListOf | Record) and not isinstance(subject, Fixture):
                del self.checks[position], self.checked_at[position]
                self.repair("dropped", "Dropped an assertion about a value that a later call changes.")
            else:
                self.checks[position] = replace(check, subject=self.let("before", subject))

    @staticmethod
    def _may_change(subject: Ref, check: Check) -> bool:
        return not check.expects_error and (bool(subject.path) or check.op == "length")

    def rename(self, old: str, new: str) -> None:
        def renamed(value: Value) -> Value:
            return replace(value, name=new) if isinstance(value, Ref) and value.name == old else value

        case = transform(self.case(), renamed)
        self.statements = [
            replace(s, name=new) if isinstance(s, Let | Call) and s.name == old else s for s in case.statements
        ]
        self.checks = list(case.checks)
        self.names = {name: renamed(value) for name, value in self.names.items()}
        self.files = {path: replace(ref, name=new) if ref.name == old else ref for path, ref in self.files.items()}

    def case(self) -> Case:
        return Case(tuple(self.statements), tuple(self.checks))


def tidied(case: Case, needed: frozenset[str] = frozenset()) -> Case:
    """Drops unused constants, and puts one that is used once where it is used. Opaque source uses `needed`."""
    for statement in reversed(case.statements):
        if not isinstance(statement, Let) or not statement.name or statement.name in needed:
            continue
        current = next(s for s in case.statements if isinstance(s, Let) and s.name == statement.name)
        uses = Counter(value for value in case.values() if isinstance(value, Ref) and value.name == current.name)
        if _is_needless(current, uses, case):
            case = _inlined(case, current)
    return case


def _is_needless(let: Let, uses: Counter[Ref], case: Case) -> bool:
    itself = Ref(let.name)
    if not uses:
        return not isinstance(let.value, Fixture) or let.value.kind in ("spy", "temp_path")
    if uses != {itself: 1} or any(call.callee == itself for call in case.calls):
        return False
    if isinstance(let.value, Fixture):
        first = case.calls[0].args if case.calls else ()
        return let.value.kind.startswith("temp_") and itself in first
    is_constant = isinstance(let.value, Lit | Raw | ListOf | Record | Func) and not refs(let.value)
    return is_constant and not any(check.subject == itself for check in case.checks)


def _inlined(case: Case, let: Let) -> Case:
    rest = Case(tuple(statement for statement in case.statements if statement != let), case.checks)
    return transform(rest, lambda value: let.value if value == Ref(let.name) else value)
