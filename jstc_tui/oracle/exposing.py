"""Gives names to what a case could assert on, and takes back the names that no check needs."""

from collections import Counter
from dataclasses import replace

from jstc_tui.cases.editing import free_names
from jstc_tui.cases.surroundings import on_platform
from jstc_tui.domain.abilities import Syntax
from jstc_tui.domain.case import (
    Call,
    Case,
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
    Wait,
    children,
    fixture_of,
    transform,
    with_children,
)
from jstc_tui.domain.doubles import is_double
from jstc_tui.domain.entries import driver_of
from jstc_tui.domain.outcome import Outcome

CONTROLS = {
    "random": Fixture("fix_random", (Lit(0.25),)),
    "globals": Fixture("restore_globals"),
    "arguments": Fixture("fix_arguments"),
    "exit": Fixture("trap_exit"),
    "input": Fixture("feed_input", (ListOf(),)),
    "output": Fixture("capture_output"),
}


def controlled(case: Case, *uses: str) -> Case:
    wanted = [CONTROLS[use] for use in sorted(uses) if use in CONTROLS]
    warnings = (use.split(" ", 2)[1:] for use in sorted(uses) if use.startswith("warning "))
    wanted += (Fixture("expect_warning", tuple(map(Lit, warning))) for warning in warnings)
    controls = (Let("", fixture) for fixture in wanted if not case.fixtures(fixture.kind))
    return on_platform(Case((*controls, *case.statements), case.checks), uses)


def exposed(case: Case, outcome: Outcome, syntax: Syntax) -> Case:
    """Callbacks become spies, doubles and arguments that a call may change get names, and emitters and
    streams are watched."""
    names = free_names(case.statements)
    statements: list[Statement] = []
    watched, is_read = bool(case.fixtures("watch_events")), bool(case.fixtures("watch_stream"))
    last_call = max((at for at, one in enumerate(case.statements) if isinstance(one, Call)), default=0)
    emitter: Ref | None = None

    def named(value: Value) -> Ref:
        statements.append(Let(name := next(names), value))
        return Ref(name)

    def expose(value: Value, outermost: bool = True) -> Value:
        is_written = isinstance(value, Raw) and value.type == "function" and syntax.callback.match(value.source)
        if is_written or isinstance(value, Func):
            return named(Fixture("spy", (value,)))
        if isinstance(value, Record):
            value = Record(tuple((key, expose(field, False)) for key, field in value.fields))
        is_sink = isinstance(value, Fixture) and value.role.is_recorder
        return named(value) if is_sink or (outermost and isinstance(value, Record | ListOf)) else value

    def with_doubles_named(value: Value) -> Value:
        """Those inside it, the innermost first."""
        parts = map(with_doubles_named, children(value))
        whole = with_children(value, tuple(named(part) if is_double(part) else part for part in parts))
        assert not isinstance(whole, Statement)
        return whole

    for position, statement in enumerate(case.statements):
        if emitter and position == last_call:  # what it emitted while it was set up is not this test's business
            named(Fixture("watch_events", (emitter,)))
        if isinstance(statement, Call):
            driver = driver_of(statement, case.statements)
            may_change = not (driver and driver.kind == "http_client")  # a request sends a copy
            args = tuple(expose(with_doubles_named(arg), may_change) for arg in statement.args)
            statement = replace(statement, args=args)
        elif isinstance(statement, Let) and (stand_in := fixture_of(statement, "inherit")):
            prototype, members = stand_in.args
            statement = Let(statement.name, Fixture("inherit", (prototype, expose(members, False))))
        elif isinstance(statement, Let):
            statement = Let(statement.name, with_doubles_named(statement.value))
        statements.append(statement)
        traits = outcome.results[position].traits if position < len(outcome.results) else ()
        if (
            isinstance(statement, Call)
            and {"readable", "writable"} <= {*traits}
            and position < last_call
            and not is_read
        ):
            is_read = True
            named(Fixture("watch_stream", (Ref(statement.name),)))
        emits = "emitter" in traits and "readable" not in traits
        if isinstance(statement, Call) and statement.settle and emits and not watched:
            watched = True
            if position < last_call and all(call.settle for call in case.calls):
                emitter = Ref(statement.name)
                continue
            statements[-1] = replace(statement, settle=False)  # the watch settles instead, and so misses nothing
            named(Fixture("watch_events", (Ref(statement.name),)))
    return Case(tuple(statements), case.checks)


def with_waits(case: Case, outcome: Outcome) -> Case:
    """Spells out the waiting that the worker does by itself."""
    statements: list[Statement] = []
    for statement, result in zip(case.statements, outcome.results, strict=False):
        if isinstance(statement, Wait):
            continue
        if result.how == "rejected" and result.members and not any(isinstance(one, Wait) for one in statements):
            # A promise library may report a rejection on the next tick, which at the start of a test precedes `await`.
            statements.insert(0, Wait())
        is_late = isinstance(statement, Call) and "late" in result.traits
        statements.append(replace(statement, settle=False) if isinstance(statement, Call) and is_late else statement)
        if isinstance(statement, Call) and "lazy" in result.traits:
            statements.append(Wait(Ref(statement.name), form=result.type))
        elif isinstance(statement, Call) and result.how == "resolved" and not is_late:
            statements.append(Wait(Ref(statement.name)))
        if result.spy and (result.busy or is_late or result.how not in ("resolved", "rejected")):
            statements.append(Wait(Ref(result.spy[0]), result.spy[1]))
        if result.busy:
            statements.append(Wait())
    return Case(tuple(statements), case.checks)


def tidied(case: Case, original: Case) -> Case:
    """Undoes `exposed` wherever no check or wait came of it."""
    own = {statement.name for statement in original.statements if isinstance(statement, Let | Call)}
    uses = Counter(value.name for value in case.values() if isinstance(value, Ref))
    unneeded = {
        statement.name: statement.value
        for statement in case.statements
        if isinstance(statement, Let) and statement.name and statement.name not in own
        if uses[statement.name] <= (0 if fixture_of(statement, "watch_events", "watch_stream") else 1)
    }

    def inline(value: Value) -> Value:
        if not (isinstance(value, Ref) and value.name in unneeded):
            return value
        (let,) = transform(Case((Let("", unneeded[value.name]),)), inline).statements
        assert isinstance(let, Let)
        return spy.args[0] if (spy := fixture_of(let, "spy")) else let.value

    kept: list[Statement] = []
    for statement in case.statements:
        if not (isinstance(statement, Let) and statement.name in unneeded):
            kept.append(statement)
        elif fixture_of(statement, "watch_events") and isinstance(kept[-1], Call):
            kept[-1] = replace(kept[-1], settle=True)
    return transform(Case(tuple(kept), case.checks), inline)
