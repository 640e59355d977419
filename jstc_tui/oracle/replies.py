"""Cuts doubles and their replies down to what the code uses, and then fills in what the test would show."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, takewhile

from jstc_tui.cases import typical_values
from jstc_tui.cases.editing import inputs, name_of, value_at, with_value
from jstc_tui.cases.input_profiles import InputProfile, InputProfiles
from jstc_tui.cases.replies import ROW, Replies, reply_profile, type_named
from jstc_tui.domain.case import (
    Case,
    Export,
    Fixture,
    Func,
    ListOf,
    Lit,
    Place,
    Raw,
    Record,
    Value,
    children,
    fixture_of,
    type_of,
    walk,
)
from jstc_tui.domain.code import ELEMENT, Function
from jstc_tui.domain.doubles import Doubled, doubled, is_double, is_in_double
from jstc_tui.domain.language import Runner, observed_alone, syntax_of
from jstc_tui.domain.outcome import Hint, Outcome
from jstc_tui.domain.text import words
from jstc_tui.oracle.assertions import Assertions, texts_in
from jstc_tui.oracle.exposing import controlled, exposed

MAX_FILLS = 24
MAX_MENDS = 3  # of what one new value lacks in its turn
_GIVES_A_ROW = re.compile("find|get|create|save|insert|update|first")
_USUAL_REPLIES: dict[str, tuple[Value, ...]] = {"boolean": (Lit(False), Lit(True)), "array": (ListOf(),)}
_USUAL_CODES = {"response": (200, 404, 500), "process": (0, 1)}


def ends_in_its_own_error(case: Case, outcome: Outcome) -> bool:
    """Whether a double's error comes out as it went in. Unless the code had a say in that, it shows nothing."""
    if not (outcome.raised and (message := outcome.any_error.partition(": ")[2])):
        return False
    replies = (
        reply for double in doubled(case) for _, reply in double.replies if reply.action in ("throws", "rejects")
    )
    return any(isinstance(value, Raw) and message in value.source for reply in replies for value in walk(reply))


def without_reply(case: Case, double: Doubled, place: Place) -> Case:
    holder = value_at(case, double.place)
    assert isinstance(holder, Fixture)
    rest = holder.args[: place[-1]] + holder.args[place[-1] + 1 :]
    return with_value(case, double.place, rest[0] if len(rest) == 1 else replace(holder, args=rest))


def smaller_doubles(case: Case) -> Iterator[Case]:
    """With fewer replies, members or items. A reply keeps its manner: one that resolves goes on resolving."""
    for double in doubled(case):
        for place, _ in reversed(double.replies) if len(double.replies) > 1 else ():
            yield without_reply(case, double, place)
        for place, reply in double.replies:
            if reply.action in ("throws", "rejects"):
                yield with_value(case, place, Func("resolves" if reply.action == "rejects" else "returns"))
    # Nothing in the project says that a library's function gives text, so filling could not bring that back.
    libraries = (one for one in doubled(case) if isinstance(one.owner, Export) and one.owner.external)
    outputs = {at for one in libraries for at, reply in one.replies if [*map(type_of, reply.values)] == ["string"]}
    for double in doubled(case):
        usual = _USUAL_REPLIES.get(type_named(double.name), ())
        for place, reply in (one for one in double.replies if usual and one[1].action in ("returns", "resolves")):
            outputs.add(place)
            if [*map(type_of, reply.values)] != [type_of(usual[0])]:
                yield from (with_value(case, place, replace(reply, values=(value,))) for value in usual)
    for place, value in inputs(case):
        if is_in_double(case, place) and place not in outputs:
            yield from (with_value(case, place, smaller) for smaller in _smaller(value))


def _smaller(value: Value) -> Iterator[Value]:
    match value:
        case Func("returns" | "resolves", (only,)) if only != Lit(None):
            yield replace(value, values=())
        case Fixture(kind, (client, Lit(code), body)) if kind in _USUAL_CODES:
            usual = _USUAL_CODES[kind]
            before = usual[: usual.index(code)] if code in usual else usual
            yield from (Fixture(kind, (client, Lit(other), body)) for other in before)
        case Record(fields):
            if len(fields) > 1:
                yield Record()
            yield from (Record(fields[:at] + fields[at + 1 :]) for at in range(len(fields)))
        case ListOf(items) if len(items) > 1:
            yield from (ListOf(items[:at] + items[at + 1 :]) for at in range(len(items)))
        case ListOf((only,)) if only == ROW:
            yield ListOf()
        case ListOf((ListOf() | Func(),)):
            yield ListOf((ROW,))
        case Fixture("temp_path" | "temp_file" | "temp_folder", (name, *_)):
            yield name


class Filling:
    """`functions` are by the name of each call's result. `works` says whether a case still meets its aim."""

    def __init__(
        self,
        runner: Runner,
        functions: Mapping[str, Function],
        profiles: InputProfiles,
        works: Callable[[Case], bool],
    ) -> None:
        self._runner, self._functions, self._profiles, self._works = runner, functions, profiles, works

    def of(self, case: Case) -> Case:
        """A value is added where the code takes the same path with it, and the test can tell that it is there."""
        if not any(map(is_double, case.values())):
            return case
        (outcome,) = self._runner.probe([case], describe=True)
        shown, tried = self._shown(case, outcome), set[tuple[Place, str]]()
        while len(tried) < MAX_FILLS:
            wanted = (one for one in _wants(case, outcome) if _holes(shown) or is_in_double(case, one.place))
            hint = next((one for one in wanted if (one.place, one.key) not in tried), None)
            if hint is None:
                break
            tried.add((hint.place, hint.key))
            if fuller := self._with(case, hint, outcome):
                now = self._shown(*fuller)
                # Any other input is filled only so that a double is not given holes.
                if now != shown if is_in_double(case, hint.place) else _holes(now) < _holes(shown):
                    (case, outcome), shown = fuller, now
        return self._completed(*self._without_holes(case, outcome, shown))

    def _without_holes(self, case: Case, outcome: Outcome, shown: list[Value]) -> tuple[Case, Outcome]:
        """No run shows what is read from a copy of a record. A hole's key may name that, or a text of the case."""
        fields = (field for whole in shown for one in walk(whole) if isinstance(one, Record) for field in one.fields)
        texts = (str(one.value) for whole in shown for one in walk(whole) if isinstance(one, Lit))
        keys = [key for key, value in fields if type_of(value) == "undefined"]
        keys += filter(str.isidentifier, texts if keys else ())
        records = [(place, value) for place, value in inputs(case) if isinstance(value, Record)][::-1]
        guesses = ((place, key) for place, one in records for key in dict.fromkeys(keys) if key not in dict(one.fields))
        for place, key in islice(guesses, MAX_FILLS):
            fuller = self._with(case, Hint("missing", place, key), outcome) if _holes(shown) else None
            if fuller and _holes(now := self._shown(*fuller)) < _holes(shown):
                (case, outcome), shown = fuller, now
        return case, outcome

    def agreed(self, case: Case) -> Case:
        """A reply repeats what it was asked for: the row that is found has that id, and the saved one those fields."""
        for turn in range(len(list(doubled(case)))):
            double, changed = list(doubled(case))[turn], case
            rows = [row for place, reply in double.replies for row in _rows(reply, place)]
            asked = self._asked(case, double) if rows else {}
            for place, row in rows:
                fields = ((key, asked[key] if _is_like(asked.get(key), old) else old) for key, old in row.fields)
                changed = with_value(changed, place, Record(tuple(fields)))
            if changed != case and self._works(changed):
                case = changed
        return case

    def worded(self, case: Case) -> Case:
        """A failing command prints an error, and one whose output is passed on prints what it was asked for."""
        for place, process in [(at, one) for at, value in inputs(case) if (one := fixture_of(value, "process"))]:
            if filler := re.fullmatch("([a-z]+)\n", str(getattr(process.args[2], "value", ""))):
                text = self._answer(case, filler[1]) if process.args[1] == Lit(0) else "Something went wrong"
                if text and self._works(changed := with_value(case, (*place, 2), Lit(f"{text}\n"))):
                    case = changed
        return case

    def _answer(self, case: Case, output: str) -> str:
        """What suits the last command before the output turns up in another, as `remote.origin.url` asks for a URL."""
        (outcome,) = self._runner.probe([case], describe=True)
        watched = controlled(exposed(case, outcome, syntax_of(case, self._runner)), *outcome.uses)
        records = (one for one in observed_alone(watched, self._runner).snapshot.observations if one.how == "recorded")
        commands = [list(texts_in(call)) for record in records for _, call in record.seen.parts]
        earlier = list(takewhile(lambda command: output not in command, commands))
        asked = reversed(earlier[-1]) if 0 < len(earlier) < len(commands) else ()
        suited = (value for word in asked if "/" not in word for value in typical_values.named(word))
        return next((value for value in suited if isinstance(value, str)), "")

    def _asked(self, case: Case, double: Doubled) -> dict[str, Value]:
        """By name, the values that it was called with."""
        watched = self._watched(case, self._runner.probe([case], describe=True)[0])
        records = [one.calls for one in doubled(watched) if one.member == double.member]
        calls = [check.expected for check in watched.checks if check.subject in records]
        values = [value for one in calls for value in walk(one)]
        named = {key: field for value in values if isinstance(value, Record) for key, field in value.fields}
        first = next((value for value in values if isinstance(value, Lit)), None)
        return {"id": first, **named} if first and words(double.name)[-2:] == ("by", "id") else named

    def _with(self, case: Case, hint: Hint | None, before: Outcome) -> tuple[Case, Outcome] | None:
        for _ in range(MAX_MENDS + 1):
            if not hint or not (grown := Replies(case).grown(hint, self._profile(case, hint.place))):
                return None
            case, (outcome,) = grown, self._runner.probe([grown], describe=True)
            if outcome.status == "ok":
                return (case, outcome) if self._is_alike(outcome, before) and self._works(case) else None
            hint = next((one for one in _wants(case, outcome) if one.kind == "needed"), None)
        return None

    def _is_alike(self, one: Outcome, other: Outcome) -> bool:
        """A value that is there needs no fallback, and that is still the same path."""
        return all(self._runner.goals[goal].construct in ("logical", "default") for goal in one.covered ^ other.covered)

    def _completed(self, case: Case, before: Outcome) -> Case:
        """Each object has the fields that its type requires, and none that stands for a row is left empty."""
        for place in reversed([place for place, value in inputs(case) if isinstance(value, Record)]):
            record = value_at(case, place)
            if is_in_double(case, place) and isinstance(value_at(case, place[:-1]), Func | ListOf):
                assert isinstance(record, Record)
                whole = Replies(case).completed(record, self._profile(case, place))
                if (fuller := with_value(case, place, whole if whole.fields else ROW)) != case:
                    (outcome,) = self._runner.probe([fuller])
                    is_wanted = (
                        whole.fields or _is_row(case, place) or self._shown(fuller, before) != self._shown(case, before)
                    )
                    case = fuller if is_wanted and self._is_alike(outcome, before) and self._works(fuller) else case
        return case

    def _shown(self, case: Case, outcome: Outcome) -> list[Value]:
        return [check.expected for check in self._watched(case, outcome).checks]

    def _watched(self, case: Case, outcome: Outcome) -> Case:
        """With its doubles named, and every check that a run supports."""
        syntax = syntax_of(case, self._runner)
        watched = controlled(exposed(case, outcome, syntax), *outcome.uses)
        return Case(
            watched.statements, Assertions(watched, observed_alone(watched, self._runner).snapshot, syntax).all()
        )

    def _profile(self, case: Case, place: Place) -> InputProfile:
        last = next(reversed(list(self._functions.values())), None)
        return reply_profile(case, place, self._functions.get(name_of(case.statements[place[0]]), last), self._profiles)


def _rows(value: Value, place: Place) -> Iterator[tuple[Place, Record]]:
    """The records that a reply gives, alone or in a list."""
    if isinstance(value, Record):
        yield place, value
    elif isinstance(value, Func | ListOf) or fixture_of(value, "instance"):
        for step, part in enumerate(children(value)):
            yield from _rows(part, (*place, step))


def _is_row(case: Case, place: Place) -> bool:
    givers = (one for one in doubled(case) if place[:-1] in dict(one.replies))
    return all(_GIVES_A_ROW.match(one.name) for one in givers)


def _is_like(new: Value | None, old: Value) -> bool:
    return isinstance(new, Lit) and type_of(new) == type_of(old)


def _holes(shown: list[Value]) -> int:
    return sum(type_of(value) == "undefined" for whole in shown for value in walk(whole))


def _wants(case: Case, outcome: Outcome) -> list[Hint]:
    """Those of replies first."""
    missed = [hint for hint in outcome.hints if hint.kind in ("missing", "needed") and hint.place]
    empty = (Hint("missing", place, ELEMENT) for place, value in inputs(case) if value == ListOf())
    of_replies = [hint for hint in (*missed, *empty) if is_in_double(case, hint.place)]
    return [*of_replies, *(hint for hint in missed if hint.key and hint not in of_replies)]
