"""What search has learned: values that paid off, and ways to build objects."""

from collections import defaultdict
from dataclasses import dataclass, replace
from random import Random
from typing import Generic, TypeVar

from jstc_tui.cases.callees import Callees
from jstc_tui.cases.driving import last_driver
from jstc_tui.cases.editing import leading_to, names_used
from jstc_tui.domain.case import (
    Call,
    Case,
    Fixture,
    Let,
    ListOf,
    Record,
    Ref,
    Statement,
    Value,
    fixture_of,
    type_of,
    walk,
)
from jstc_tui.domain.code import TYPES
from jstc_tui.domain.doubles import REPLACEMENTS
from jstc_tui.domain.outcome import Member, Outcome, Seam

T = TypeVar("T")
MAX_RECIPE = 5  # statements


class Shelves(Generic[T]):
    """Bounded lists by key. A full list replaces a random item, so that late finds get in too."""

    def __init__(self, random: Random, size: int) -> None:
        self._random, self._size = random, size
        self._shelves: dict[str, list[T]] = defaultdict(list)

    def put(self, key: str, item: T) -> None:
        shelf = self._shelves[key]
        if item in shelf:
            return
        if len(shelf) < self._size:
            shelf.append(item)
        else:
            shelf[self._random.randrange(1, self._size)] = item

    def all(self, key: str) -> list[T]:
        return self._shelves.get(key, [])

    def pick(self, key: str) -> T | None:
        return self._random.choice(shelf) if (shelf := self.all(key)) else None


@dataclass(frozen=True)
class Recipe:
    """Statements after which `ref` holds something useful."""

    case: Case
    ref: Ref


class Memory:
    def __init__(self, callees: Callees, random: Random) -> None:
        self._callees = callees
        self.by_name: Shelves[Value] = Shelves(random, 24)  # parameter or member name -> values that gained
        self.meaningful: Shelves[Value] = Shelves(random, 200)  # type -> values from documents, models and users
        self.makers: Shelves[Recipe] = Shelves(random, 30)  # type, or "" for any -> how to get one
        self.replacements: Shelves[Fixture] = Shelves(random, 12)  # by member: those with which a call returned
        self.seams: dict[tuple[Value, str], Seam] = {}  # by owner and member
        self.successes: Shelves[Case] = Shelves(random, 6)  # by entry point: requests that were not refused
        self._holders: Shelves[Recipe] = Shelves(random, 12)  # by shape: objects with the same members
        self._shapes: dict[tuple[Member, ...], str] = {}
        self._reached_by: dict[str, list[tuple[str, tuple[str, ...]]]] = defaultdict(list)  # function -> shape, path

    def learn_values(self, case: Case, outcome: Outcome, meaningful: bool) -> None:
        for position, statement in enumerate(case.statements):
            replacement = fixture_of(statement, *REPLACEMENTS)
            if replacement and not (outcome.raised or names_used(replacement)):
                self.replacements.put(str(getattr(replacement.args[1], "value", "")), replacement)
            function = self._callees.of_statement(case, outcome, position)
            names = [param.name for param in function.params] if function else []
            for at, value in enumerate(statement.args if isinstance(statement, Call) else ()):
                at = statement.position_of(at, names) if isinstance(statement, Call) else at
                self._learn(names[at] if at < len(names) else "", value, meaningful)

    def _learn(self, name: str, value: Value, meaningful: bool) -> None:
        if not any(isinstance(inner, Ref) for inner in walk(value)):
            if name:
                self.by_name.put(name, value)
            if meaningful:
                self.meaningful.put(type_of(value), value)
        if isinstance(value, Record):
            for key, field in value.fields:
                self._learn(key, field, meaningful)
        elif isinstance(value, ListOf) and meaningful:
            for item in value.items:
                self._learn("", item, meaningful)

    def learn_objects(self, case: Case, outcome: Outcome) -> None:
        if last_driver(case):  # what a driver gives back is of no use to other functions
            function = self._callees.of_statement(case, outcome, len(case.statements) - 1)
            if function and _ends_well(outcome) and not outcome.results[-1].is_refusal:
                self.successes.put(function.id, case)
            return
        for position, (statement, result) in enumerate(zip(case.statements, outcome.results, strict=False)):
            if not (isinstance(statement, Call) or _is_driven(statement)) or result.how == "threw":
                continue
            assert isinstance(statement, Call | Let)
            shortest = leading_to(case, position)
            if len(shortest.statements) > MAX_RECIPE:
                continue
            # The other statements may put the object into an interesting state.
            whole = (
                [case] if len(shortest.statements) < len(case.statements) <= MAX_RECIPE and _ends_well(outcome) else []
            )
            for steps in (shortest, *whole):
                self._learn_object(Recipe(steps, Ref(statement.name)), result.type, result.members)
                self._learn_object(
                    Recipe(steps, Ref(statement.name, (), True)), result.resolved_type, result.resolved_members
                )

    def _learn_object(self, recipe: Recipe, type: str, members: tuple[Member, ...]) -> None:
        if not type:
            return
        self.makers.put(type, recipe)
        if members or type not in TYPES:
            self.makers.put("", recipe)
        if members not in self._shapes:
            self._shapes[members] = str(len(self._shapes))
            for member in members:
                for function in self._callees.at(member):
                    self._reached_by[function.id].append((self._shapes[members], member.path))
        self._holders.put(self._shapes[members], recipe)

    def holders(self, function_id: str) -> list[Recipe]:
        """Ways to reach a function as the member of an object."""
        ways = self._reached_by.get(function_id, [])
        ways = sorted(ways, key=lambda way: len(way[1]))  # `parent.method` before `child.parent.method`
        return [Recipe(r.case, replace(r.ref, path=path)) for shape, path in ways[:4] for r in self._holders.all(shape)]


def _is_driven(statement: Statement) -> bool:
    """By a framework's driver, which passes objects of its own. A watcher takes only what it watches."""
    driver = fixture_of(statement, "driver")
    return driver is not None and len(driver.args) > 1 and not driver.role.has_entries


def _ends_well(outcome: Outcome) -> bool:
    return outcome.status == "ok" and all(result.how != "threw" for result in outcome.results)
