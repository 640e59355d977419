"""Seeded random cases, with every kind of value and statement."""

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
    Wait,
)

SCALARS = (None, True, False, 0, 1, -7, 2**70, 1.0, 2.5, 1e-300, "", "_", 'é\n"', "\ud800", "😀")


def random_value(random, depth=0):
    leaves = (
        Lit(random.choice(SCALARS)),
        Raw("new Date(0)", "date"),
        Ref("v0", ("calls", 0), awaited=random.random() < 0.5),
        Export("fs", ("readFile",), external=True),
    )
    if depth > 2 or random.random() < 0.5:
        return random.choice(leaves)
    inner = tuple(random_value(random, depth + 1) for _ in range(random.randint(0, 3)))
    record = Record(tuple(zip("_ab", inner, strict=False)))
    return random.choice((ListOf(inner), record, Fixture("spy", inner), Func("calls", inner, 1, "emit", late=True)))


def random_case(random):
    args = random_value(random), random_value(random)
    statements = (
        Let("v0", random_value(random)),
        Call("v1", Export("a.js", ("f",)), args, new=True, settle=False, keywords=("key",), overload="(int)"),
        Wait(Ref("v0"), 2, "generator"),
        Wait(),
        Source("assert.ok(v1);"),
    )
    chosen = tuple(random.choices(statements, k=random.randint(0, 5)))
    return Case(chosen, (Check(random_value(random), "equals", random_value(random), "documented"),))
