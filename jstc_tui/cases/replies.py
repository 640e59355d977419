"""Makes a double's replies, and grows them by what the code reads from them. Search and the oracle both do."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count

from jstc_tui.cases import typical_values
from jstc_tui.cases.editing import value_at, with_value
from jstc_tui.cases.input_profiles import SURE, InputProfile, InputProfiles
from jstc_tui.domain.case import Call, Case, Fixture, Func, ListOf, Lit, Place, Record, Value, children, type_of
from jstc_tui.domain.code import ELEMENT, RESULT, TYPES, Function
from jstc_tui.domain.doubles import REPLACEMENTS, double_of
from jstc_tui.domain.outcome import Hint
from jstc_tui.domain.text import words

ROW = Record((("id", Lit(17)),))  # what stands for an object of which the code reads nothing
_ABSENT = ("promise", "null", "undefined")
_MAX_DEPTH = 3
_BY_METHOD = {
    "boolean": re.compile("(is|has|can) .+|(.+ )?exists( sync)?"),
    "array": re.compile("to (array|list)|(get|find|fetch|list) (all|many)( .+)?|fetchall"),
}
_GIVES_A_SCALAR = re.compile(r"((?!by )\w+ )+(name|id|path|dir|url|key|hash|count|version)s?")


def reply_profile(case: Case, place: Place, function: Function | None, profiles: InputProfiles) -> InputProfile:
    """Of a value in a double. `function` is the one that the statement calls, or else the one under test."""
    statement = case.statements[place[0]]
    names = [param.name for param in function.params] if function else []
    position = statement.position_of(place[1] - 1, names) if isinstance(statement, Call) else len(names) + 1
    profile, value = profiles.param(function, position), children(statement)[place[1]]
    for step in place[2:]:
        match value:
            case Fixture(kind, (_, Lit(str(member)), *_)) if kind in REPLACEMENTS:
                profile = InputProfile(profiles, "", (), function).member(member)
            case Fixture("response" | "error_with"):
                profile = InputProfile(profiles, "", (), function)
            case Record(fields):
                profile = profile.member(fields[step][0].partition("(")[0])
            case Func() | ListOf():
                profile = profile.result if isinstance(value, Func) else profile.member(ELEMENT)
        value = children(value)[step]
    return profile


def is_collaborator(profile: InputProfile) -> bool:
    """Whether the code waits for one of its methods, which is the mark of work outside the process. Or it logs."""
    waits = any(clue.type == "promise" and clue.path[1:2] == clue.path[-1:] == (RESULT,) for clue in profile.clues)
    logs = words(profile.name)[-1:] == ("logger",) and bool(profile.keys)
    return logs or (waits and "promise" not in profile.types)


def class_named(profile: InputProfile) -> Lit:
    return Lit(next((type for type in profile.types if type not in TYPES), None))


def type_named(method: str) -> str:
    """Of its result, where its name leaves no doubt."""
    return next((type for type, names in _BY_METHOD.items() if names.fullmatch(" ".join(words(method)))), "")


class Replies:
    """Its values differ from all others in the case, so that a test notices when two are mixed up.

    `made` gives a value of a type that has no literal, if it can.
    """

    def __init__(self, case: Case, made: Callable[[InputProfile, str], Value | None] = lambda *_: None) -> None:
        self._case, self._made = case, made
        self._taken = {value for value in case.values() if isinstance(value, Lit)}

    def grown(self, hint: Hint, profile: InputProfile) -> Case | None:
        """With what a hint misses. `profile` is of the value at its place."""
        place, key = hint.place, hint.key
        holder = value_at(self._case, place[:-1]) if len(place) > 2 else None
        match value := value_at(self._case, place):
            case Func() if key:  # the reply is one link of a chain
                link = Func("returns", (double_of(Record(((key, value),))),))
                return with_value(self._case, place, link)
            case Func():
                answer = self.value(profile.result, hint.type)
                return with_value(self._case, place, replace(value, values=(answer,)))
            case ListOf(items) if key == ELEMENT:
                return with_value(self._case, place, ListOf((*items, self.value(profile.member(key), hint.type))))
            case Record(fields) if key:
                member = profile.member(key.partition("(")[0])
                wanted = Lit(hint.constants[0]) if hint.constants else None
                added = wanted or self.value(member, hint.type, is_field=True)
                is_row = value == ROW and isinstance(added, Func)
                members = Record(tuple((dict(() if is_row else fields) | {key: added}).items()))
                is_object = isinstance(added, Func) and not isinstance(holder, Fixture)
                return with_value(self._case, place, double_of(members) if is_object else members)
        # What is left is a value of the wrong type. A fixture's members are always a record.
        is_members = isinstance(holder, Fixture) and holder.kind not in ("response", "process")
        if key or is_members:
            return None
        return with_value(
            self._case, place, Lit(hint.constants[0]) if hint.constants else self.value(profile, hint.type)
        )

    def reply(self, method: InputProfile, is_late: bool = False, depth: int = 0) -> Func:
        """Filled, where anything is known of its result."""
        result = method.result
        is_known = any(type not in _ABSENT for type in result.types) or type_named(method.name)
        values = (self.value(result, depth=depth),) if is_known else ()
        return Func("resolves" if is_late or "promise" in result.types else "returns", values)

    def value(self, profile: InputProfile, type: str = "", depth: int = 0, is_field: bool = False) -> Value:
        """A field of no known type is a text or a number, and anything else a row unless its name says otherwise."""
        if type == "promise":
            return self.reply(profile, is_late=True, depth=depth)
        suited = [Lit(value) for value in typical_values.named(profile.name)]
        types = {name: weight for name, weight in profile.types.items() if name not in _ABSENT}
        guess = type_of(suited[0]) if suited else "string"
        is_plain = is_field or bool(_GIVES_A_SCALAR.fullmatch(" ".join(words(profile.name))))
        by_name = type_named(profile.name) or (guess if is_plain else "object")
        type = type or max(types, key=types.__getitem__, default=by_name)
        match type:
            case _ if listed := profile.members_of(type):
                return Lit(listed[0])
            case "string" | "url" | "path":
                # What the code parses it as, else what suits its name, else what the code looks for in it.
                sure = (one for one in profile.clues if one.kind != "compared" and one.confidence > SURE)
                parsed = [Lit(value) for clue in sure if not clue.path for value in clue.constants]
                suited = parsed or suited or [*map(Lit, profile.constants)]
                texts = map(
                    Lit, (profile.name if is_field and profile.name.isalpha() else "", *typical_values.PLAIN_WORDS)
                )
                return self._unused(value for value in (*suited, *texts) if type_of(value) == "string" and value.value)
            case "number":
                numbers = (value for value in suited if type_of(value) == "number")
                return self._unused((*numbers, *map(Lit, typical_values.PLAIN_NUMBERS)))
            case "double":  # where the fields of a record are not its members
                return double_of(Record())
            case "boolean":
                return Lit(True)
            case "function":
                return self.reply(profile, depth=depth + 1)
            case "array":
                return ListOf((self.value(profile.member(ELEMENT), depth=depth + 1),) if depth < _MAX_DEPTH else ())
        return (type != "object" and self._made(profile, type)) or self._object(profile, depth)

    def completed(self, record: Record, profile: InputProfile, depth: int = 0) -> Record:
        """With the fields that its declared type requires."""
        keys = [key for key in profile.keys if key in profile.required and depth < _MAX_DEPTH]
        given = dict(record.fields)
        fields = {key: given.get(key) or self.value(profile.member(key), "", depth + 1, True) for key in keys}
        return Record(tuple((fields | given).items()))

    def _object(self, profile: InputProfile, depth: int) -> Value:
        record = self.completed(Record(), profile, depth)
        if any(isinstance(value, Func) for _, value in record.fields):
            return double_of(record)
        return record if record.fields or profile.keys else ROW

    def _unused(self, values: Iterable[Lit]) -> Lit:
        options = list(values)
        spare = (Lit(f"{options[0].value} {n}" if type_of(options[0]) == "string" else 100 + n) for n in count(2))
        chosen = next((value for value in options if value not in self._taken), None)
        chosen = chosen or next(value for value in spare if value not in self._taken)
        self._taken.add(chosen)
        return chosen
