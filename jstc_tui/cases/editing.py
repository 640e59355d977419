"""Small changes to cases, for search and for shrinking."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from jstc_tui.domain.case import (
    Call,
    Case,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Node,
    Place,
    Record,
    Ref,
    Statement,
    Value,
    children,
    class_defined,
    fixture_of,
    transform,
    walk,
    with_children,
)
from jstc_tui.domain.literals import as_json, in_json

# Not the smallest values: zero and the empty string hide too many faults.
PLAIN: dict[str, Value] = {
    "string": Lit("hello"),
    "number": Lit(2),
    "boolean": Lit(True),
    "array": ListOf(),
    "object": Record(),
    "function": Func(),
}


def value_at(case: Case, place: Place) -> Value:
    value = children(case.statements[place[0]])[place[1]]
    for step in place[2:]:
        value = children(value)[step]
    return value


def with_statement(case: Case, position: int, statement: Statement) -> Case:
    return Case((*case.statements[:position], statement, *case.statements[position + 1 :]), case.checks)


def with_value(case: Case, place: Place, value: Value) -> Case:
    def rebuilt(node: Node, steps: Place) -> Node:
        values = list(children(node))
        inner = rebuilt(values[steps[0]], steps[1:]) if len(steps) > 1 else value
        assert not isinstance(inner, Statement)
        values[steps[0]] = inner
        return with_children(node, tuple(values))

    statement = rebuilt(case.statements[place[0]], place[1:])
    assert isinstance(statement, Statement)
    return with_statement(case, place[0], statement)


def without_argument(call: Call, argument: int) -> Call:
    keywords = ("",) * len(call.positional) + call.keywords
    args = call.args[:argument] + call.args[argument + 1 :]
    return replace(call, args=args, keywords=tuple(filter(None, keywords[:argument] + keywords[argument + 1 :])))


def as_use(statement: Statement) -> Call | None:
    """A call, or the reading of an earlier value's member in the form of one."""
    if isinstance(statement, Let) and isinstance(statement.value, Ref):
        return Call(statement.name, statement.value)
    return statement if isinstance(statement, Call) else None


def with_argument(case: Case, place: Place, value: Value | None) -> Case:
    """As `with_value`, but it also adds the next argument of a call, and None takes one away."""
    call = case.statements[place[0]]
    if isinstance(call, Call) and value is None:
        return with_statement(case, place[0], without_argument(call, place[1] - 1))
    if isinstance(call, Call) and value and place[1] > len(call.args):
        return with_statement(case, place[0], call.passing((*call.positional, value), call.named))
    return with_value(case, place, value) if value else case


def swapped(case: Case, old: Value, new: Value) -> Case:
    """Everywhere, so that twins keep getting the same input."""
    return transform(case, lambda value: new if value == old else value)


def with_literals_inline(case: Case) -> Case:
    """Without the variables that only hold a short literal for one use."""
    uses = [value for value in case.values() if isinstance(value, Ref)]
    for let in case.statements:
        is_single = [use for use in uses if use.name == name_of(let)] == [Ref(name_of(let))]
        if is_single and isinstance(let, Let) and isinstance(let.value, Lit) and len(str(let.value.value)) < 40:
            rest = Case(tuple(one for one in case.statements if one is not let), case.checks)
            return with_literals_inline(swapped(rest, Ref(let.name), let.value))
    return case


def inserted(case: Case, position: int, statements: Sequence[Statement]) -> Case:
    return Case((*case.statements[:position], *statements, *case.statements[position:]), case.checks)


def inputs(case: Case) -> Iterator[tuple[Place, Value]]:
    """Every value but the callees, and the words of a fixture that has nothing to vary. Outermost first."""

    def inside(node: Node, place: Place) -> Iterator[tuple[Place, Value]]:
        is_sealed = isinstance(node, Fixture) and node.role.fixed > len(node.args)
        for step, child in enumerate(children(node)):
            if (step or not isinstance(node, Call)) and not (is_sealed and isinstance(child, Lit)):
                yield (*place, step), child
                yield from inside(child, (*place, step))

    for position, statement in enumerate(case.statements):
        if isinstance(statement, Let | Call):
            yield from inside(statement, (position,))


def name_of(statement: Statement) -> str:
    return statement.name if isinstance(statement, Let | Call) else ""


def names_used(node: Node) -> set[str]:
    return {value.name for value in walk(node) if isinstance(value, Ref)}


def free_names(statements: Sequence[Statement]) -> Iterator[str]:
    taken = {name_of(statement) for statement in statements}
    return (name for number in range(1 << 30) if (name := f"v{number}") not in taken)


def is_safeguard(statement: Statement) -> bool:
    """Whether it is one of a function's `set_up`. A run may pass without it, on what an earlier run has set up."""
    return not name_of(statement) and fixture_of(statement, "project_fixture") is not None


def without(case: Case, position: int) -> Case:
    """Drops a statement and all that depend on it. All do on a safeguard, and time passes only on a fixed clock."""
    if is_safeguard(case.statements[position]):
        return Case(())
    gone = {name_of(case.statements[position])}
    kept = list(case.statements[:position])
    for statement in case.statements[position + 1 :]:
        if names_used(statement) & gone or all(
            fixture_of(one, "fix_clock") for one in (case.statements[position], statement)
        ):
            gone.add(name_of(statement))
        else:
            kept.append(statement)
    return Case(tuple(kept))


def leading_to(case: Case, position: int) -> Case:
    """A statement and those that it depends on."""
    needed = names_used(case.statements[position])
    kept = [case.statements[position]]
    for statement in reversed(case.statements[:position]):
        if name_of(statement) in needed or fixture_of(statement, "project_fixture", "request_context"):
            needed |= names_used(statement)
            kept.insert(0, statement)
    return Case(tuple(kept))


def is_one_chain(case: Case) -> bool:
    """Whether every call plays a part in the last statement."""
    return len(leading_to(case, len(case.statements) - 1).calls) == len(case.calls)


def renamed(case: Case, names: dict[str, str]) -> Case:
    def rename(value: Value) -> Value:
        return replace(value, name=names.get(value.name, value.name)) if isinstance(value, Ref) else value

    case = transform(case, rename)
    statements = (
        replace(s, name=names.get(s.name, s.name)) if isinstance(s, Let | Call) else s for s in case.statements
    )
    return Case(tuple(statements), case.checks)


def renumbered(case: Case) -> Case:
    """With made-up names counted from zero, so that cases that differ only in those are equal."""
    made_up = [name for name in map(name_of, case.statements) if re.fullmatch(r"v\d+", name)]
    return case if case.opaque else renamed(case, {name: f"v{number}" for number, name in enumerate(made_up)})


def members_of(definition: Fixture) -> dict[str, Value]:
    """Of a class that a case defines."""
    return dict(getattr(definition.args[2], "fields", ()))


def refitted(case: Case, position: int, old: str, named: dict[str, Value], data: dict[str, Value]) -> Case:
    """After the class at `position` lost field `old` or gained one: its instances and data follow."""
    definition = class_defined(case.statements[position])
    keys = {old, *(members_of(definition) if definition else ())}

    def fit(value: Value) -> Value:
        if isinstance(spelt := in_json(value), Record):
            return value if (fitted := fit(spelt)) == spelt else as_json(fitted)
        if isinstance(value, Record) and keys & dict(value.fields).keys():
            return Record(tuple(({key: one for key, one in value.fields if key != old} | data).items()))
        return value

    statements = list(case.statements)
    for at, call in enumerate(statements):
        if at > position and isinstance(call, Call):
            if keys.intersection(call.keywords):
                statements[at] = call.passing(
                    call.positional, {k: v for k, v in call.named.items() if k != old} | named
                )
            else:
                statements[at] = replace(call, args=tuple(map(fit, call.args)))
    return Case(tuple(statements), case.checks)
