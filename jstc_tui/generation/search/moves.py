"""What every move of search starts from: a case that has run."""

from jstc_tui.cases.editing import inputs, value_at
from jstc_tui.cases.input_profiles import InputProfile
from jstc_tui.cases.replies import reply_profile
from jstc_tui.domain.case import (
    Call,
    Case,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Place,
    Record,
    Value,
    children,
    class_defined,
    type_of,
)
from jstc_tui.domain.code import ELEMENT, Function
from jstc_tui.domain.doubles import is_in_double
from jstc_tui.domain.outcome import Member, Outcome, Result
from jstc_tui.generation.search.drafts import Draft
from jstc_tui.generation.search.knowledge import Knowledge
from jstc_tui.generation.search.typed import draft_for

MAX_TEXT = 300


class Moves:
    def __init__(self, known: Knowledge, focus: Function, case: Case, outcome: Outcome) -> None:
        self.known, self.focus, self.random = known, focus, known.random
        self.case, self.outcome = case, outcome

    def _draft(self, position: int) -> Draft:
        return draft_for(self.known, self.focus, self.case, self.outcome, position)

    def _callee(self, position: int) -> Function | None:
        return self.known.callees.of_statement(self.case, self.outcome, position)

    def _offered(self, result: Result) -> tuple[Member, ...]:
        """A stream is there to be read or written. Its other methods are its own business, unless they are public."""
        is_stream = "readable" in result.traits and "writable" in result.traits
        return tuple(one for one in result.members if not is_stream or self.known.callees.at(one))

    def _profile(self, place: Place) -> InputProfile:
        if is_in_double(self.case, place):
            return reply_profile(self.case, place, self._callee(place[0]) or self.focus, self.known.profiles)
        statement = self.case.statements[place[0]]
        # A stand-in receiver is wanted by the call after it.
        function = self._callee(place[0]) or self.focus
        names = [param.name for param in function.params]
        position = statement.position_of(place[1] - 1, names) if isinstance(statement, Call) else 99
        profile = self.known.profiles.param(function, position)
        value = children(statement)[place[1]]
        for step in place[2:]:
            if isinstance(value, Record):
                profile = profile.member(value.fields[step][0])
            elif isinstance(value, ListOf | Func):
                profile = profile.member(ELEMENT if isinstance(value, ListOf) else "()")
            value = children(value)[step]
        return profile

    def _changeable(self) -> list[tuple[Place, Value]]:
        """Fixtures keep their shape: only their contents vary."""
        found = []
        fixtures: dict[Place, Fixture] = {}
        for place, value in inputs(self.case):
            if isinstance(value, Fixture):
                fixtures[place] = value
            owner = fixtures.get(place[:-1])
            is_content = owner is None or place[-1] >= owner.role.fixed
            is_whole_let = (
                len(place) == 2 and isinstance(self.case.statements[place[0]], Let) and type_of(value) != "object"
            )
            in_folder = getattr(fixtures.get(place[:-2]), "kind", "") == "temp_folder"
            # Of a class, only what its methods return: change_class sees to the rest.
            if class_defined(self.case.statements[place[0]]) and not isinstance(
                value_at(self.case, place[:4]) if len(place) > 4 else None, Func
            ):
                continue
            if not isinstance(value, Lit | ListOf) and is_in_double(self.case, place):
                continue  # change_reply sees to the rest
            if is_content and not is_whole_let and not in_folder and getattr(value, "kind", "") != "inherit":
                found.append((place, value))
        return found

    def _with_field(self, record: Record, key: str, value: Value) -> Record:
        if not key or key != key.strip() or self.known.abilities.syntax.special.fullmatch(key):
            return record
        return Record(tuple((dict(record.fields) | {key: value}).items()))
