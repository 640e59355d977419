"""Calls that build on the user's set-ups. Whether one fits a function shows in what its calls then reach."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count

from jstc_tui.cases.driving import last_driver
from jstc_tui.cases.editing import inputs, name_of, renamed, with_statement, with_value
from jstc_tui.cases.input_profiles import InputProfile
from jstc_tui.domain.case import Call, Case, Fixture, Let, Lit, Record, Ref, Value, fixture_of, type_of
from jstc_tui.domain.code import TYPES, Function
from jstc_tui.domain.entries import GROUPS, driver_of
from jstc_tui.domain.language import Runner
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.text import words
from jstc_tui.generation.search.knowledge import Knowledge
from jstc_tui.generation.search.typed import draft_for

SHARE = 0.6  # of new calls
MOST_OPENINGS = 12
MOST_JOINED = 3
NOT_FOUND = 404
_CARRIED = ("headers", "cookies")  # from a set-up to each request


@dataclass(frozen=True)
class _Base:
    case: Case
    outcome: Outcome

    @property
    def variables(self) -> dict[tuple[str, ...], Value]:
        """By the words of their names. Data stands in place, where search can change it."""
        found: dict[tuple[str, ...], Value] = {}
        for one in self.case.statements:
            is_data = isinstance(one, Let) and isinstance(one.value, Lit | Record | Ref)
            if name_of(one) and not fixture_of(one, "driver"):
                found[words(name_of(one))] = one.value if isinstance(one, Let) and is_data else self._ref(name_of(one))
        return found

    def of_type(self, types: Sequence[str]) -> Ref | None:
        """The last variable that holds an instance of one of these classes."""
        classes = {re.split(r"[.$]", type)[-1] for type in types if type not in TYPES}
        for one, result in reversed(list(zip(self.case.statements, self.outcome.results, strict=False))):
            double = fixture_of(one, "double") if isinstance(one, Let) else None
            doubled = str(getattr(double.args[0], "value", "")) if double and double.args else ""
            if name_of(one) and re.split(r"[.$]", doubled or result.resolved_type or result.type)[-1] in classes:
                return self._ref(name_of(one))
        return None

    def carried(self, group: str) -> dict[str, Value]:
        """What its last request sent, and what its variables say."""
        sent = [call.named.get(group) for call in self.case.calls if driver_of(call, self.case.statements)]
        fields = {key: one for given in (*sent[-1:], self.variables.get((group,))) for key, one in _fields(given)}
        token = self.variables.get(("token",)) or self.variables.get(("access", "token"))
        if group == "headers" and token and "authorization" not in map(str.lower, fields):
            is_known = isinstance(token, Lit)
            bearer = Fixture("joined", (Lit("Bearer "), token))
            fields["Authorization"] = Lit(f"Bearer {getattr(token, 'value', '')}") if is_known else bearer
        return fields

    def _ref(self, name: str) -> Ref:
        ended = zip(self.case.statements, self.outcome.results, strict=False)
        return Ref(name, awaited=any(name_of(one) == name and result.how == "resolved" for one, result in ended))


class SetUps:
    def __init__(self, known: Knowledge, runner: Runner) -> None:
        self._known, self._runner = known, runner
        self._bases: list[_Base] = []

    def take(self, cases: Sequence[Case]) -> list[Case]:
        """The newest last. Returns those that work, alone or together."""
        ambient = [case for case in cases if not case.calls]  # variables, doubles and fixtures go with any other
        acting = [case for case in reversed(cases) if case.calls]
        groups = [*([*ambient, one] for one in acting), [*ambient, *acting[MOST_JOINED - 1 :: -1]]]
        together = (reduce(_joined, group) for group in groups if group)
        whole = list(dict.fromkeys((*together, *reversed(cases))))
        runs = zip(whole, self._runner.probe(whole, describe=True) if whole else (), strict=True)
        self._bases = [_Base(case, outcome) for case, outcome in runs if outcome.status == "ok" and not outcome.raised]
        for base in self._bases:
            self._known.vocabulary.learn(base.case, base.outcome)
        return [base.case for base in self._bases]

    def openings(self, function: Function) -> Iterator[Case]:
        """Plain calls on each."""
        for base in (self._bases * 2)[:MOST_OPENINGS]:
            if case := self._on(base, function, careful=True):
                yield case

    def call(self, function: Function) -> Case | None:
        """Now and then, and never without set-ups."""
        random = self._known.random
        return (
            self._on(random.choice(self._bases), function, False) if self._bases and random.random() < SHARE else None
        )

    def next_tries(self, case: Case, outcome: Outcome) -> Iterator[Case]:
        """A set-up makes each request slow, so the likeliest go first: for the first rows, then with a field blank."""
        if not (self._bases and last_driver(case) and outcome.status == "ok"):
            return
        is_missing, last = outcome.results[-1].status == NOT_FOUND, len(case.statements) - 1
        for place, value in inputs(case):
            if place[0] == last and is_missing and len(place) == 2 and type_of(value) == "number":
                yield from (with_value(case, place, Lit(id)) for id in (2, 1))
            elif place[0] == last and len(place) == 3 and not outcome.results[-1].is_refusal and isinstance(value, Lit):
                yield with_value(case, place, Lit("" if type_of(value) == "string" else None))

    def _on(self, base: _Base, function: Function, careful: bool) -> Case | None:
        known, start = self._known, len(base.case.statements)
        draft = draft_for(known, function, base.case, base.outcome, start)
        draft.careful = careful
        owner = known.index.by_id.get(function.owner)
        if function.entry and base.case.fixtures(function.entry.driver):  # whichever application that serves
            made = draft.call_public(replace(function, entry=replace(function.entry, target=None)))
        elif owner and not function.entry and (receiver := base.of_type([owner.name, *owner.makes[:1]])):
            made = draft.call(replace(receiver, path=(function.member,)), function)
        else:
            made = draft.call_public(function)
        case = draft.finish(base.case)
        for position, call in enumerate(case.statements[start:], start):
            called = function if made == Ref(name_of(call)) else known.callees.of_statement(case, None, position)
            if isinstance(call, Call) and called:
                case = with_statement(case, position, self._given(call, called, base, careful))
        return case if made else None

    def _given(self, call: Call, function: Function, base: _Base, careful: bool) -> Call:
        """With the set-up's variables where a parameter or a field has their name, or their class."""
        variables, names = base.variables, [param.name for param in function.params]

        def given(name: str, value: Value, profile: InputProfile) -> Value:
            found = None if name in GROUPS and function.entry else variables.get(words(name))
            if (found := found or base.of_type(list(profile.types))) and (careful or self._known.random.random() < 0.8):
                return found
            fields = ((key, given(key, one, profile.member(key))) for key, one in _fields(value))
            return Record(tuple(fields)) if isinstance(value, Record) else value

        positions = (call.position_of(at, names) for at in range(len(call.args)))
        args = (
            given("".join(names[at : at + 1]), value, self._known.profiles.param(function, at))
            for at, value in zip(positions, call.args, strict=True)
        )
        call = replace(call, args=tuple(args))
        if not (function.entry and function.entry.driver == "http_client"):
            return call
        named = call.named
        for group in _CARRIED:
            if carried := base.carried(group):
                own = [field for field in _fields(named.get(group)) if field[0].lower() not in map(str.lower, carried)]
                named[group] = Record((*carried.items(), *own))
        return call.passing(call.positional, named)


def _fields(value: Value | None) -> tuple[tuple[str, Value], ...]:
    return value.fields if isinstance(value, Record) else ()


def _joined(first: Case, second: Case) -> Case:
    """What both make alike, such as the application, is made once."""
    taken = {name_of(one) for one in (*first.statements, *second.statements)}
    for position in range(len(second.statements)):
        name = name_of(statement := second.statements[position])
        if name and statement not in first.statements and name in map(name_of, first.statements):
            taken.add(free := next(f"{name}{number}" for number in count(2) if f"{name}{number}" not in taken))
            second = renamed(second, {name: free})
    return Case((*first.statements, *(one for one in second.statements if one not in first.statements)))
