"""A call that has worked, as the ground for a model's. The model then varies literals, and need not write doubles."""

from collections.abc import Iterator, Set
from dataclasses import replace
from itertools import takewhile

from jstc_tui.cases.editing import free_names, name_of, names_used, renamed
from jstc_tui.domain.case import (
    Call,
    Case,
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
    fixture_of,
    type_of,
    walk,
)
from jstc_tui.domain.code import Function
from jstc_tui.domain.doubles import REPLACEMENTS
from jstc_tui.domain.facts import Agent


class WorkingCall:
    """`case` ends with the call. Each agent vouches for a part of it.

    library      the doubles of dependencies, and the environment
    structural   the receiver, and the doubles of the project's own modules
    semantic     the arguments
    """

    def __init__(self, case: Case, function: Function) -> None:
        *self._before, call = case.statements
        assert isinstance(call, Call)
        lets = {Ref(one.name): one.value for one in self._before if isinstance(one, Let)}
        data = {name: value for name, value in lets.items() if isinstance(value, Lit | ListOf | Record)}
        self._call = replace(call, args=tuple(data.get(arg, arg) if isinstance(arg, Ref) else arg for arg in call.args))
        self._lets, self._function = lets, function

    def set_up(self, agent: Agent) -> list[Statement]:
        """Its statements that the call needs, although no argument names them."""
        passed = {name for arg in self._call.args for name in names_used(arg)}
        own = (one for one in self._before if name_of(one) not in passed and _agent_of(one) == agent)
        return [one for one in own if isinstance(one, Call) or fixture_of(one, "environment", "set-up", *REPLACEMENTS)]

    def outline(self) -> Call:
        """The call as a model can imitate it: a file is its name, and what has no literal is null."""

        def plain(value: Value) -> Value:
            match self._lets.get(value, value) if isinstance(value, Ref) else value:
                case Record(fields):
                    return Record(tuple((key, plain(field)) for key, field in fields))
                case ListOf(items):
                    return ListOf(tuple(map(plain, items)))
                case Fixture() as made if fixture_of(made, "file", "path_object"):
                    return plain(made.args[0])
                case Func() | Fixture("spy"):
                    return Func()
                case Lit() | Raw() as literal:
                    return literal
            return Lit(None)

        return replace(self._call, args=tuple(map(plain, self._call.args)))

    def beneath(self, written: Case, agents: Set[str], fills_in: bool, has_receiver: bool = False) -> Case:
        """`written` also ends with the call. It gets those agents' parts and, with `fills_in`, what it leaves out.

        With `has_receiver`, the calls before it are the user's, and stay.
        """
        names = free_names((*self._before, self._call, *written.statements))
        apart = renamed(written, {name: next(names) for name in map(name_of, written.statements) if name})
        *own, call = apart.statements
        assert isinstance(call, Call)
        is_other_overload = self._function.typed and len(call.args) != len(self._call.args)
        if "semantic" in agents and not is_other_overload:
            call = self._merged(call, set(map(name_of, own)), fills_in)
        wanted = [one for agent in ("library", "structural") if agent in agents for one in self.set_up(agent)]
        if "structural" in agents and not has_receiver:
            call = replace(call, callee=self._call.callee)
        else:
            wanted = [*(one for one in wanted if not isinstance(one, Call)), *own]
        return Case(tuple(_needed([*self._before, *own], wanted, call))[::-1])

    def _merged(self, written: Call, defined: Set[str], fills_in: bool) -> Call:
        params = self._function.params
        has_rest = any(param.rest for param in params)
        names = [param.name for param in params if not (has_rest and (param.rest or param.named))]
        places: list[str | int] = [*names, *range(len(written.args) + len(self._call.args))]
        known, given = (dict(zip(places, one.positional, strict=False)) | one.named for one in (self._call, written))
        count, known_count = len(written.positional), len(self._call.positional)
        if 0 < known_count < count and all(map(self._is_callback, (written.args[-1], self._call.args[-1]))):
            known[places[count - 1]] = known.pop(places[known_count - 1])  # options have come in before it
        args = dict(known) if fills_in else {}
        for place, value in given.items():
            if place not in known:
                args |= {place: value} if has_rest or isinstance(place, str) else {}
            elif names_used(value) - defined:  # a small model often writes a parameter's name for its value
                args[place] = known[place]
            else:
                args[place] = _over(value, known[place], fills_in)
        by_name = {*self._call.keywords, *written.keywords}
        positional = [args.pop(place) for place in list(takewhile(lambda one: one in args.keys() - by_name, places))]
        return written.passing(tuple(positional), {key: one for key, one in args.items() if isinstance(key, str)})

    def _is_callback(self, value: Value) -> bool:
        return type_of(self._lets.get(value, value) if isinstance(value, Ref) else value) == "function"


def _agent_of(statement: Statement) -> Agent:
    owner = made.args[0] if (made := fixture_of(statement, *REPLACEMENTS)) else None
    is_outside = fixture_of(statement, "environment") or (isinstance(owner, Export) and owner.external)
    return "library" if is_outside else "structural"


def _over(written: Value, known: Value, fills_in: bool) -> Value:
    """What was written, except where it takes a file, an object or a double."""
    if isinstance(written, Record) and isinstance(known, Record):
        old = dict(known.fields)
        new = {key: _over(value, old[key], fills_in) if key in old else value for key, value in written.fields}
        return Record(tuple(((old if fills_in else {}) | new).items()))
    if isinstance(known, Func):
        return known if written == Lit(None) else written
    if isinstance(written, Export) or (written == Lit(None) and fixture_of(known, "file") and not fills_in):
        return written  # another member of an enum; no file, where that is the point
    return known if any(isinstance(part, Ref | Export | Fixture) for part in walk(known)) else written


def _needed(earlier: list[Statement], wanted: list[Statement], call: Call) -> Iterator[Statement]:
    """The call, and then, last first, what is wanted and what any of those name."""
    names = names_used(call)
    yield call
    for statement in reversed(earlier):
        if statement in wanted or name_of(statement) in names:
            names |= names_used(statement)
            yield statement
