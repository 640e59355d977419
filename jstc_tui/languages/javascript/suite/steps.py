"""Turns a case into the steps that a person would write: awaits in place, errors around their calls, few variables."""

from collections.abc import Iterator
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
    children,
    transform,
    walk,
)
from jstc_tui.languages.javascript.suite.names import is_empty_name, words_in


@dataclass(frozen=True)
class Bind:
    """Evaluates a statement. Later steps refer to the result as `key`."""

    statement: Let | Call
    awaits: bool = False  # it binds what the promise resolves to
    error: Check | None = None  # it must throw or reject, and binds nothing

    @property
    def key(self) -> Ref:
        return Ref(self.statement.name, awaited=self.awaits)


Step = Bind | Wait | Source | Check


def without_aliases(case: Case) -> Case:
    """Refers to exports directly, so that the file's imports can name them."""
    if case.opaque:
        return case
    aliases = {s.name: s.value for s in case.statements if isinstance(s, Let) and isinstance(s.value, Export)}
    kept = set()

    def direct(value: Value) -> Value:
        if not isinstance(value, Ref) or value.name not in aliases:
            return value
        if value.awaited or any(isinstance(step, int) for step in value.path):
            kept.add(value.name)
            return value
        return replace(aliases[value.name], path=(*aliases[value.name].path, *map(str, value.path)))

    kept |= {s.on.name for s in case.statements if isinstance(s, Wait) and s.on}
    kept |= {c.subject.name for c in case.checks if c.expects_error and isinstance(c.subject, Ref)}
    aliases = {name: export for name, export in aliases.items() if name not in kept and name}
    changed = transform(case, direct)
    dropped = aliases.keys() - kept
    return Case(tuple(s for s in changed.statements if not (isinstance(s, Let) and s.name in dropped)), changed.checks)


def plan(case: Case) -> list[Step]:
    """The steps, with unused values dropped. Every awaited Ref has a Bind before it."""
    steps = _fused(list(_awaited(list(_with_errors(case)))))
    for step in reversed(steps):
        if isinstance(step, Bind) and not (step.error or step.awaits or uses(steps, step.key)) and is_constant(step):
            steps = [other for other in steps if other is not step]
    return steps


def operands(step: Step) -> tuple[Value, ...]:
    """In the order of evaluation."""
    if isinstance(step, Bind):
        return (*children(step.statement), *((step.error.expected,) if step.error else ()))
    return (step.subject, step.expected) if isinstance(step, Check) else children(step)


def refs(step: Step) -> Iterator[Ref]:
    return (value for operand in operands(step) for value in walk(operand) if isinstance(value, Ref))


def key_of(ref: Ref) -> Ref:
    return replace(ref, path=())


def uses(steps: list[Step], key: Ref) -> int:
    mentions = sum(isinstance(s, Source) and not key.awaited and key.name in words_in(s.code) for s in steps)
    return mentions + sum(key_of(ref) == key for step in steps for ref in refs(step))


def is_constant(bind: Bind) -> bool:
    """Whether it may be evaluated later, or never."""
    statement = bind.statement
    inert = Lit | Raw | ListOf | Record | Func | Export
    return isinstance(statement, Let) and bool(statement.name) and all(isinstance(v, inert) for v in walk(statement))


def can_inline(bind: Bind, steps: list[Step], inlined: dict[Ref, Bind]) -> bool:
    """Whether its one use can hold the expression itself, with everything evaluated in the same order."""
    everything = [*steps, *inlined.values()]
    if bind.error or not is_empty_name(bind.statement.name) or uses(everything, bind.key) != 1:
        return False
    constant = is_constant(bind) and not bind.awaits
    following = steps[next(at for at, step in enumerate(steps) if step is bind) + 1 :]
    for step in following if constant else following[:1]:
        # Inside an assertion that something throws, an earlier call's error would satisfy it too.
        guarded = (isinstance(step, Bind) and step.error) or (isinstance(step, Check) and step.op == "throws")
        if isinstance(step, Wait) or (guarded and not constant):
            continue
        for event in _events(step, inlined):
            if isinstance(event, Ref) and key_of(event) == bind.key:
                return not (constant and event.path)
            if not constant and (event is None or event.path):
                return False
    return False


def _events(step: Step, inlined: dict[Ref, Bind]) -> Iterator[Ref | None]:
    """What evaluating a step does, in order: reading a variable, or (None) anything with an effect."""

    def of_value(value: Value) -> Iterator[Ref | None]:
        if isinstance(value, Ref) and key_of(value) in inlined:
            yield from _events(inlined[key_of(value)], inlined)
        elif isinstance(value, Ref):
            yield value
        elif not isinstance(value, Func):  # its values are evaluated when it is called
            for child in children(value):
                yield from of_value(child)
            if isinstance(value, Fixture) or (isinstance(value, Export) and isinstance(step, Check)):
                yield None

    values = operands(step)
    if isinstance(step, Bind) and isinstance(step.statement, Call):
        callee = step.statement.callee
        if step.statement.new and isinstance(callee, Ref):
            yield None
        # Looking up a method is not an effect.
        values = (replace(callee, path=callee.path[:-1]) if isinstance(callee, Ref) else callee, *values[1:])
    for value in values:
        yield from of_value(value)
    yield None


def _with_errors(case: Case) -> Iterator[Step]:
    """Statements and then checks, but each expected error where its call is."""
    bound = {statement.name for statement in case.statements if isinstance(statement, Let | Call)}
    errors: dict[str, Check] = {}
    checks = []
    for check in case.checks:
        subject = check.subject
        if not (check.expects_error and isinstance(subject, Ref) and not subject.path and subject.name in bound):
            checks.append(check)
            continue
        first = errors.setdefault(subject.name, replace(check, subject=Ref(subject.name)))
        if isinstance(first.expected, Record) and isinstance(check.expected, Record):
            fields = dict(check.expected.fields) | dict(first.expected.fields)
            errors[subject.name] = replace(first, expected=Record(tuple(fields.items())))
    # A promise that is awaited later must have its rejection asserted there instead.
    postponed: dict[str, Check] = {}
    for statement in case.statements:
        if isinstance(statement, Wait) and statement.on and statement.on.name in errors and not statement.calls:
            if statement.on.name in postponed:
                yield postponed.pop(statement.on.name)
        elif not isinstance(statement, Let | Call):
            yield statement
        elif (error := errors.get(statement.name)) and error.op == "rejects":
            yield Bind(statement)
            if isinstance(statement, Call) and not statement.settle:
                postponed[statement.name] = error
            else:
                yield error
        else:
            yield Bind(statement, error=error)
    yield from postponed.values()
    last = Ref(case.calls[-1].name) if case.calls and case.calls[-1] is case.statements[-1] else None
    yield from sorted(checks, key=lambda check: check.subject != last)  # so that the last call can stand in its check


def _awaited(steps: list[Step]) -> Iterator[Step]:
    """Each wait for a promise, and each first use of what one resolves to, becomes a Bind that awaits."""
    done: set[str] = set()
    for step in steps:
        needed = [ref.name for ref in refs(step) if ref.awaited]
        whole = isinstance(step, Wait) and step.on is not None and not step.on.path and not step.calls
        if whole:
            needed += [ref.name for ref in refs(step)]
        for name in needed:
            if name not in done:
                done.add(name)
                yield Bind(Let(name, Ref(name)), awaits=True)
        if not whole:
            yield step


def _fused(steps: list[Step]) -> list[Step]:
    """`const x = await f()` where the promise itself has no other use."""
    fused: list[Step] = []
    for step in steps:
        previous = fused[-1] if fused else None
        if (
            isinstance(step, Bind)
            and step.awaits
            and isinstance(previous, Bind)
            and not previous.error
            and previous.key == Ref(step.statement.name)
            and uses(steps, previous.key) == 1
        ):
            fused[-1] = replace(previous, awaits=True)
        else:
            fused.append(step)
    return fused
