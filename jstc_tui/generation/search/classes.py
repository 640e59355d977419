"""Classes that a test defines for itself, with instances and data to match.

They are for code that takes a class, such as a serialiser or a decorator, and for classes made to be extended.
"""

from __future__ import annotations

from random import Random
from typing import Protocol, TypeGuard

from jstc_tui.cases.editing import PLAIN, members_of
from jstc_tui.domain.case import (
    Call,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Record,
    Ref,
    Statement,
    Value,
    class_defined,
    type_of,
    walk,
)
from jstc_tui.domain.code import Subclass
from jstc_tui.domain.literals import as_json
from jstc_tui.generation.search.knowledge import Knowledge

_NAMES = ("Person", "Customer", "Member")
_INNER_NAMES = ("Profile", "Details")


class Drafting(Protocol):
    """The case under construction that the classes go into."""

    known: Knowledge
    random: Random
    careful: bool

    @property
    def statements(self) -> list[Statement]: ...

    def chance(self, probability: float) -> bool: ...

    def let(self, value: Value) -> Ref: ...

    def call(self, callee: Ref, function: None, args: tuple[Value, ...] | None = None) -> Ref: ...


class Classes:
    def __init__(self, draft: Drafting) -> None:
        self._draft, self._random, self._parts = draft, draft.random, draft.known.abilities.classes

    def defined(self) -> dict[str, Fixture]:
        """By variable, the latest last. What a call makes of a class is taken for that class, as with a decorator."""
        found: dict[str, Fixture] = {}
        for statement in self._draft.statements if self._parts else ():
            if isinstance(statement, Let) and (definition := class_defined(statement)):
                found[statement.name] = definition
            elif isinstance(statement, Call) and statement.args and isinstance(first := statement.args[0], Ref):
                found |= {statement.name: found[first.name]} if first.name in found and not first.path else {}
        return found

    def define(self, subclass: Subclass | None = None, fields: int = 0, is_inner: bool = False) -> Ref:
        members = _required(subclass) if subclass else {}
        members |= (self.field(may_nest=not is_inner) for _ in range(fields))
        taken = {definition.args[0] for definition in self.defined().values()}
        taken |= {Lit(name) for name in self._draft.known.class_names}
        names = [Lit(name) for name in (_INNER_NAMES if is_inner else _NAMES)]
        name = (
            Lit(subclass.name)
            if subclass and not fields
            else next((one for one in names if one not in taken), names[0])
        )
        return self._draft.let(class_of(name, ListOf((subclass.base,) if subclass else ()), members))

    def field(self, may_nest: bool = True) -> tuple[str, Fixture]:
        parts, roll = self._parts, self._random.random()
        assert parts
        if may_nest and roll < 0.15:
            inner = self.define(self._mixin(), 1, is_inner=True)
            holders = (("profile", None), ("profiles", parts.list_type), ("backup", parts.optional_type))
            name, origin = self._random.choice(holders)
            return name, Fixture("field", (Fixture("generic", (origin, inner)) if origin else inner,))
        if parts.aliases and roll > 0.88:
            default: tuple[Value, ...] = (Lit(None),) * self._draft.chance(0.5)
            return "options", Fixture("field", (self._random.choice(parts.aliases), *default))
        name, field = self._random.choice(list(parts.fields.items())[: 2 if self._draft.careful else None])
        usual = (
            field.value if isinstance(field.value, Lit) else ListOf() if type_of(field.value) == "array" else Lit(None)
        )
        return name, Fixture("field", (field.type, *[usual] * self._draft.chance(0.25)))

    def _mixin(self) -> Subclass | None:
        mixins = [
            one.subclass for one in self._draft.known.extendable.values() if one.subclass and one.subclass.is_empty
        ]
        return self._random.choice(mixins) if mixins and self._draft.chance(0.5) else None

    def example(self, name: str, field: Fixture, as_data: bool) -> Value:
        """With `as_data`, as JSON would hold it."""
        inner = next((value for value in walk(field.args[0]) if isinstance(value, Ref)), None)
        if inner is None or inner.name not in self.defined():
            known = self._parts.fields.get(name) if self._parts else None
            return Record((("a", Lit(1)),)) if known is None else known.data if as_data else known.value
        made = self._data(self.defined()[inner.name]) if as_data else self.instance(inner)
        return ListOf((made,)) if name.endswith("s") else made

    def _examples(self, definition: Fixture, as_data: bool) -> dict[str, Value]:
        fields = {name: one for name, one in members_of(definition).items() if _is_field(one)}
        given = {name: one for name, one in fields.items() if len(one.args) == 1 or self._draft.chance(0.5)}
        return {name: self.example(name, field, as_data) for name, field in given.items()}

    def _data(self, definition: Fixture) -> Record:
        return Record(tuple(self._examples(definition, as_data=True).items()))

    def arguments(self, callee: Value) -> dict[str, Value] | None:
        """For making an instance, if the callee is one of these classes and has fields."""
        definition = self.defined().get(callee.name) if isinstance(callee, Ref) and not callee.path else None
        if definition is None or not any(map(_is_field, members_of(definition).values())):
            return None
        return self._examples(definition, as_data=False)

    def instance(self, cls: Ref) -> Ref:
        return self._draft.call(cls, None, ())

    def value(self, type: str) -> Value | None:
        """Of that type, and made to go with a class that the case defines."""
        defined = self.defined()
        if not defined:
            return self.define(self._mixin(), self._random.choice((1, 1, 2))) if type == "type" else None
        name = list(defined)[-1]
        match type:
            case "type":
                return Ref(name)
            case "object" | "string" | "array":
                data = self._data(defined[name])
                return as_json(data) if type == "string" else ListOf((data,)) if type == "array" else data
            case "made":
                return self.instance(Ref(name))
        return None

    def extension(self, subclass: Subclass) -> Ref:
        """One with no members of its own is a mixin, and needs some to work on."""
        fields = 0 if not subclass.is_empty or self._draft.chance(0.15) else self._random.choice((1, 1, 2))
        return self.define(subclass, fields)


def class_of(name: Value, bases: Value, members: dict[str, Value]) -> Fixture:
    """Fields with defaults have to come last."""
    ordered = sorted(members.items(), key=lambda member: len(getattr(member[1], "args", ())))
    return Fixture("define_class", (name, bases, Record(tuple(ordered))))


def _required(subclass: Subclass) -> dict[str, Value]:
    members = {name: PLAIN.get(type, Lit(None)) for name, type in subclass.properties}
    return members | {name: Func("returns", (PLAIN.get(type, Lit(None)),)) for name, type in subclass.methods}


def _is_field(member: Value) -> TypeGuard[Fixture]:
    return isinstance(member, Fixture) and member.kind == "field"
