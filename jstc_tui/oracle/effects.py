"""What a case's act caused, and which checks of that would fail for other code. A test asserts nothing else."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from functools import lru_cache
from typing import Any

from jstc_tui.cases.editing import name_of
from jstc_tui.cases.files import files_given
from jstc_tui.cases.input_profiles import is_options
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
    Statement,
    Value,
    children,
    fixture_of,
    type_of,
    walk,
)
from jstc_tui.domain.code import Function
from jstc_tui.domain.doubles import CALLS, doubled, is_double
from jstc_tui.domain.entries import driver_of
from jstc_tui.domain.language import Runner, observed_alone, syntax_of
from jstc_tui.oracle.assertions import DULL, Assertions
from jstc_tui.oracle.verifying import verifiable

# What wrong or missing input turns into. A text may well say that something "is None" or must "be null".
_DECAYED = re.compile(
    r"(?m)NaN|\[object \w+]|undefined|Invalid Date|\bnan\b|^None$|(?<=\w )(?<!\b[a-z][a-z] )(?:None|null)(?= )"
)
_GIVES_A_VALUE = re.compile(r"\breturn[ \t]+[^\s;}#]|=>\s*(?!void\b)[^\s{]")
_GIVES_NULL = re.compile(r"\breturn (null|None)\b")
_EMPTY = re.compile(r"[\w. ]*(\(\W*\)|''|\"\")")  # a collection
_PROSE = re.compile(r"([A-Za-z]+,? ){5}")
_COPIES = re.compile("copy|clone|snapshot|^_*(to|as|build)", re.IGNORECASE)
_REMEMBERED = 256
_LISTING = Fixture("list_files")
_SHOW_MORE = ("spy", "file", "capture_output")
_NOTHING = ("null", "undefined")


def is_act(statement: Statement) -> bool:
    """A call, the reading of a member, or a driver that does more than watch."""
    if isinstance(statement, Let) and (driver := fixture_of(statement, "driver")):
        return len(driver.args) > 1 and not driver.role.has_entries
    return isinstance(statement, Call) or (isinstance(statement, Let) and isinstance(statement.value, Ref | Export))


def act_of(case: Case) -> int:
    """The position of the last one."""
    return max((at for at, statement in enumerate(case.statements) if is_act(statement)), default=0)


def is_result(check: Check, case: Case) -> bool:
    return isinstance(check.subject, Ref) and check.subject.name == name_of(case.statements[act_of(case)])


def is_whole_result(check: Check, case: Case) -> bool:
    return isinstance(check.subject, Ref) and not check.subject.path and is_result(check, case)


class Causes:
    """Tells what an act caused from what held before it. Many cases share a set-up, so each is observed once."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._checks = lru_cache(_REMEMBERED)(self._observed)

    def of(self, case: Case, function: Function | None) -> tuple[Check, ...]:
        """Those of its checks that did not hold before the act, which calls `function`.

        An error on the way has to be expected all the same. What code does to its options is its own business.
        """
        before = Case(case.statements[: act_of(case)])
        observed = self._before(case)
        held = set(observed or ())
        ignored = {call.name for call in before.calls if driver_of(call, case.statements)}  # a token differs each time
        if observed is None:  # nothing of their objects is known to be the act's doing
            ignored.update(call.name for call in before.calls)
        if function and isinstance(act := case.statements[act_of(case)], Call):
            options = (arg for arg, one in zip(act.args[1:], function.params[1:], strict=False) if is_options(one.name))
            ignored.update(arg.name for arg in options if isinstance(arg, Ref) and isinstance(_held(arg, case), Record))
        held.update(check for check in case.checks if getattr(check.subject, "name", "") in ignored)
        held |= self._inherited(case, held)
        if before.calls and _files_changed(held, before) == _files_changed(case.checks, case):
            held.update(check for check in case.checks if check.subject == _LISTING)
        return tuple(check for check in verifiable(case) if check.expects_error or check not in held)

    def said(self, case: Case, effects: Sequence[Check]) -> list[object]:
        """The same for two cases whose acts do the same, whatever their variables and their earlier calls."""
        records = (one for one in self._before(case) or () if getattr(one.subject, "path", ())[-1:] == (CALLS,))
        earlier = {(one.subject, one.op): len(children(one.expected)) for one in records}

        def new_part(check: Check) -> Value:
            count = earlier.get((check.subject, check.op))
            return ListOf(children(check.expected)[count:]) if count else check.expected

        return [(getattr(check.subject, "path", check.subject), check.op, new_part(check)) for check in effects]

    def _before(self, case: Case) -> frozenset[Check] | None:
        """None if its earlier calls do not stand alone."""
        before = Case(case.statements[: act_of(case)])
        return self._checks(before) if before.calls else frozenset()

    def _observed(self, case: Case) -> frozenset[Check] | None:
        outcome = observed_alone(case, self._runner)
        checks = Assertions(case, outcome.snapshot, syntax_of(case, self._runner))
        return frozenset(checks.all()) if outcome.status == "ok" else None

    def _inherited(self, case: Case, held: Set[Check]) -> set[Check]:
        """What a result has as its receiver had it. That is the point of a copy, and of nothing else."""
        act = case.statements[act_of(case)]
        has_parts = any(is_result(check, case) and not is_whole_result(check, case) for check in case.checks)
        if not (isinstance(act, Call) and has_parts and act.callee.path) or _COPIES.search(str(act.callee.path[-1])):
            return set()
        path: Any = act.callee.path[:-1]  # of an export or of a variable
        receiver = _held(replace(act.callee, path=path), case)
        if isinstance(receiver, Export) and len(receiver.path) > 1:  # a constant
            held, receiver = self._checks(Case((Let(act.name, receiver),))) or frozenset(), Ref(act.name)
        members = ((one, one.subject) for one in held if isinstance(one.subject, Ref) and one.subject.path)
        return {replace(one, subject=replace(ref, name=act.name)) for one, ref in members if Ref(ref.name) == receiver}


def _files_changed(checks: Iterable[Check], case: Case) -> set[str]:
    """The names that have come or gone. The act's own arguments may bring new ones."""
    listings = [check.expected for check in checks if check.subject == _LISTING]
    return {_text(name) for one in listings for name in children(one)} ^ files_given(case).keys() if listings else set()


def reports_error(checks: Sequence[Check], case: Case) -> bool:
    """Whether an error is handed to a callback or emitted, rather than thrown."""

    def is_error(check: Check) -> bool:
        path, text = getattr(check.subject, "path", ()), _text(check.expected)
        is_marked = path[-1:] == ("code",) and text.isupper() or path[-1:] == ("name",) and text.endswith("Error")
        return is_marked or any(type_of(value) == "error" for value in walk(check.expected))

    listeners = {name_of(one) for one in case.statements if fixture_of(one, "spy", "watch_events")}
    return any(is_error(check) for check in checks if getattr(check.subject, "name", "") in listeners)


def _held(value: Value, case: Case) -> Value:
    return next((one.value for one in case.statements if isinstance(one, Let) and Ref(one.name) == value), value)


def telling(case: Case, function: Function | None) -> tuple[Check, ...]:
    """Those of its checks that are on contents. None are if wrong input shows in any. `function` is the act's."""
    inputs = list(Case(case.statements).values())
    given = " ".join((*map(_text, inputs), *(word for value in inputs for word in _decayed(value))))
    for check in case.checks:
        decayed = (word for value in walk(check.expected) if not _is_nothing(value) for word in _decayed(value))
        if not (check.expects_error or check.op == "type") and any(word not in given for word in decayed):
            return ()
    if _borrows_text(case):
        return ()
    told = tuple(check for check in case.checks if _tells(check, case, function))
    told = told or (_silences(case) if function and not (function.writes or function.generated) else ())
    if function and function.kind == "constructor" and not case.expects_error:
        return _of_construction(told, case, function)
    # Where a double finds nothing, so may the function.
    is_answer = any(doubled(case)) and function is not None and bool(_GIVES_A_VALUE.search(function.source))
    return (
        tuple(one for one in told if not _is_nothing(one.expected) or (is_answer and one.expected == Lit(None))) or told
    )


def _silences(case: Case) -> tuple[Check, ...]:
    """A validator that is handed a double to report to, and has nothing to report."""
    handed = getattr(case.statements[act_of(case)], "args", ())
    doubles = (one.name for one in case.statements if isinstance(one, Let) and is_double(one.value))
    silent = [Check(Ref(name, (CALLS,)), "equals", ListOf()) for name in doubles if Ref(name) in handed]
    return tuple(check for check in case.checks if check in silent and not case.expects_error)


def _of_construction(checks: tuple[Check, ...], case: Case, constructor: Function) -> tuple[Check, ...]:
    """What it did or worked out. That it stores its arguments only shows that its guards let them pass."""
    given = case.calls[-1].args if case.calls else ()
    defaults = (value for param in constructor.params for clue in param.clues for value in clue.constants)
    stored = {*Case(case.statements).values(), *map(Lit, (*constructor.constants, *defaults, True))}
    texts = " ".join(map(_text, given))
    derived = [one for one in checks if not is_result(one, case)] or [
        one for one in checks if one.expected not in stored and _comes_from(one.expected, texts)
    ]
    limits = [value for value in given if constructor.guards and type_of(value) == "number"]
    return tuple(derived or (one for one in checks if one.expected in limits))


def _comes_from(value: Value, given: str) -> bool:
    """A number may be worked out, but a text that is no part of the input is some parent's default."""
    parts = [part.value for part in walk(value) if isinstance(part, Lit) and not _is_dull(part)]
    if isinstance(value, ListOf) and " ".join(map(str, parts)) == given:
        return False
    return bool(given.strip()) and any(not isinstance(part, str) or part.lower() in given.lower() for part in parts)


def _borrows_text(case: Case) -> bool:
    """Whether it expects prose from a class or a module that the test only names, such as its documentation."""
    args = [arg for call in case.calls for arg in call.args]
    is_named = any(isinstance(arg, Export) and not arg.external and len(arg.path) < 2 for arg in args) or any(
        isinstance(arg, Raw) and arg.type in ("type", "module") and "\n" not in arg.source for arg in args
    )
    expected = (_text(value) for check in case.checks if not check.expects_error for value in walk(check.expected))
    given = " ".join(map(_text, Case(case.statements).values()))
    return is_named and any(_PROSE.search(text) and text not in given for text in expected)


def _text(value: Value) -> str:
    return value.source if isinstance(value, Raw) else str(value.value) if isinstance(value, Lit) else ""


def _decayed(value: Value) -> list[str]:
    keys = [key for key, _ in value.fields] if isinstance(value, Record) else []
    return [word for text in (_text(value), *keys) for word in _DECAYED.findall(text)]


def _is_nothing(value: Value) -> bool:
    return type_of(value) in _NOTHING


def _tells(check: Check, case: Case, function: Function | None) -> bool:
    subject, expected = check.subject, check.expected
    if check.is_vague:
        return function is not None and function.typed and _is_growth(check, case)
    if check.expects_error:
        return is_result(check, case)
    if not is_result(check, case):
        lets = {one.name: one.value for one in case.statements if isinstance(one, Let)}
        holder = lets.get(subject.name) if isinstance(subject, Ref) else subject
        if isinstance(holder, Fixture) and holder.kind == "inherit":
            return False
        if expected == Ref(name_of(case.statements[act_of(case)])) and function and not function.writes:
            return False  # a getter agrees with itself
        is_emptied = subject == _LISTING and bool(case.fixtures("temp_file", "temp_folder"))
        is_silence = isinstance(holder, Fixture) and expected in (ListOf(), Lit("")) and not is_emptied
        return not (is_silence or _is_nothing(expected))
    assert isinstance(subject, Ref)
    act = case.statements[act_of(case)]
    if subject.path:
        return not _is_nothing(expected)
    if function is None and type_of(expected) == "boolean" and any(_receivers(act, case)) and case.calls[-1].args:
        return False  # the platform's own answer, such as a stream's to a write
    if check.op == "same" and isinstance(expected, Ref) and expected.name in _receivers(act, case):
        return False  # it is returned only so that calls can be chained
    if expected == Lit(None) and function and _GIVES_NULL.search(function.source) and case.calls[-1].args:
        return True
    return not _is_nothing(expected) or _answers_with_nothing(act, function, case)


def _is_growth(check: Check, case: Case) -> bool:
    """Of a collection in one of the test's objects. Its size is all that can be stated of items with no literal."""
    subject = check.subject
    is_member = isinstance(subject, Ref) and len(subject.path) == 1 and subject.path != (CALLS,)
    return is_member and check.op == "length" and check.expected != Lit(0) and not is_result(check, case)


def _receivers(call: Statement | None, case: Case) -> Iterator[str]:
    """Along a chain of calls, the last first."""
    while isinstance(call, Call) and isinstance(call.callee, Ref):
        yield (name := call.callee.name)
        call = next((one for one in case.calls if one.name == name and one is not call), None)


def _answers_with_nothing(act: Statement, function: Function | None, case: Case) -> bool:
    """A look-up finds nothing, and a validator has no objection. For other functions it says nothing."""
    if function is None or function.writes or function.style == "callback" or case.fixtures(*_SHOW_MORE):
        return False
    return not isinstance(act, Call) or bool(act.args and (_GIVES_A_VALUE.search(function.source) or function.guards))


def is_rich(checks: Sequence[Check], case: Case) -> bool:
    """Whether they show work done: more than an empty result, a refusal, or an argument given back."""
    act = case.statements[act_of(case)]
    args, is_new = (act.args, act.new) if isinstance(act, Call) else ((), False)
    if not is_new and all(type_of(arg) == "number" for arg in args):
        args = args[:1]  # to pick among numbers is work
    args = (*args, *(answer for arg in args[1:] for answer in answers(arg, case)))
    echoes = [one for one in checks if one.expected in args and (is_new or is_whole_result(one, case))]
    worked = (one for one in checks if not (one.expects_error or one in echoes))
    return any(not (isinstance(one.expected, Ref) or _is_dull(one.expected)) for one in worked)


def answers(value: Value, case: Case) -> tuple[Value, ...]:
    """What a function that the test passes gives, whatever it is asked."""
    held = _held(value, case)
    function = next(iter(spy.args), None) if (spy := fixture_of(held, "spy")) else held
    return function.values if isinstance(function, Func) and function.action == "returns" else ()


def _is_dull(value: Value) -> bool:
    if isinstance(value, ListOf | Record):
        # A flag beside the test's own callback shows plumbing, and no work.
        flag = Lit(True) if any(isinstance(part, Ref) for part in walk(value)) else None
        return all(isinstance(part, ListOf | Record | Ref) or part == flag or _is_dull(part) for part in walk(value))
    return (
        value in (*DULL, Lit("[]"), Lit("{}"))
        or _is_nothing(value)
        or (isinstance(value, Raw) and bool(_EMPTY.fullmatch(value.source)))
    )
