"""A call that has worked, as the ground for a model's. The model then varies literals, and need not write doubles."""

from collections.abc import Iterator, Set
from dataclasses import replace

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

    def beneath(self, written: Case, agents: Set[str], fills_in: bool) -> Case:
        """`written` also ends with the call. It gets those agents' parts and, with `fills_in`, what it leaves out."""
        names = free_names((*self._before, self._call, *written.statements))
        *own, call = renamed(
            written, {name: next(names) for name in map(name_of, written.statements) if name}
        ).statements
        assert isinstance(call, Call)
        if "semantic" in agents:
            call = self._merged(call, set(map(name_of, own)), fills_in)
        if "structural" in agents:
            call = replace(call, callee=self._call.callee)
        wanted = [one for agent in ("library", "structural") if agent in agents for one in self.set_up(agent)]
        return Case(tuple(_needed([*self._before, *own], wanted, call))[::-1])

    def _merged(self, written: Call, defined: Set[str], fills_in: bool) -> Call:
        params = self._function.params
        names = [param.name for param in params]
        known, given = (
            {call.position_of(at, names): arg for at, arg in enumerate(call.args)} for call in (self._call, written)
        )
        # A small model often writes a parameter's name for its value.
        given |= {at: known[at] for at in given.keys() & known.keys() if names_used(given[at]) - defined}
        args = {at: _over(given[at], known[at], fills_in) if at in known else given[at] for at in given}
        args = dict(sorted(((known if fills_in else {}) | args).items()))
        if not (params and params[-1].rest):
            args = {at: arg for at, arg in args.items() if at < len(params) or at in known}
        by_name = {*self._call.keywords, *written.keywords}
        first = next((at for at in args if at < len(names) and names[at] in by_name), len(args) + len(names))
        named = {names[at]: arg for at, arg in args.items() if first <= at < len(names)}
        return written.passing(tuple(arg for at, arg in args.items() if at < first), named)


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
    return known if any(isinstance(part, Ref | Export | Fixture) for part in walk(known)) else written


def _needed(earlier: list[Statement], wanted: list[Statement], call: Call) -> Iterator[Statement]:
    """The call, and then, last first, what is wanted and what any of those name."""
    names = names_used(call)
    yield call
    for statement in reversed(earlier):
        if statement in wanted or name_of(statement) in names:
            names |= names_used(statement)
            yield statement
