"""Finds the doubles in a case. A reply is a `Func`, and a double is a list of replies that records its calls."""

from collections.abc import Iterator
from dataclasses import dataclass

from jstc_tui.domain.case import Case, Fixture, Func, Let, Lit, Node, Place, Record, Ref, Value, children, fixture_of

REPLACEMENTS = ("replace", "replace_import")
CALLS = "calls"


@dataclass(frozen=True)
class Doubled:
    """A function that a double stands in for."""

    member: str  # an overload has its parameter types too, as "reject(String,String)"
    place: Place  # of the `replace`, or of the member of a `double`
    replies: tuple[tuple[Place, Func], ...]  # in turn
    calls: Ref | None  # its record, if the double has a name
    owner: Value  # what a `replace` changes, or the class of a `double`

    @property
    def name(self) -> str:
        return self.member.partition("(")[0]


def is_double(node: Node) -> bool:
    """Of these kinds alone: streams, servers and the like are in the same part of a scenario."""
    return isinstance(node, Fixture) and node.kind in ("double", *REPLACEMENTS)


def double_of(members: Record, type: Value = Lit(None)) -> Fixture:  # noqa: B008
    return Fixture("double", (type, members))


def doubled(case: Case) -> Iterator[Doubled]:
    """All of them, those in other doubles' replies too, outermost first."""

    def inside(node: Node, place: Place, name: str) -> Iterator[Doubled]:
        if isinstance(node, Fixture) and node.kind in REPLACEMENTS:
            member = str(getattr(node.args[1], "value", ""))
            yield Doubled(member, place, _replies(node, place), Ref(name, (CALLS,)) if name else None, node.args[0])
        elif isinstance(node, Fixture) and node.kind == "double" and isinstance(members := node.args[1], Record):
            for at, (key, value) in enumerate(members.fields):
                if isinstance(value, Func) or fixture_of(value, "spy"):
                    here, calls = (*place, 1, at), Ref(name, (key, CALLS)) if name else None
                    yield Doubled(key, here, _replies(value, here), calls, node.args[0])
        for step, child in enumerate(children(node)):
            yield from inside(child, (*place, step), node.name if isinstance(node, Let) else "")

    for position, statement in enumerate(case.statements):
        yield from inside(statement, (position,), "")


def _replies(value: Value, place: Place) -> tuple[tuple[Place, Func], ...]:
    if isinstance(value, Func):
        return ((place, value),)
    return tuple(((*place, at), one) for at, one in enumerate(children(value)) if isinstance(one, Func))


def is_in_double(case: Case, place: Place) -> bool:
    """Whether the value there is a part of a double or of its replies."""
    node: Node = case.statements[place[0]]
    for step in place[1:]:
        if is_double(node):
            return True
        node = children(node)[step]
    return False
