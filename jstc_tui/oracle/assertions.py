"""The oracle: every assertion that a snapshot supports. Other stages decide which of them stay."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from jstc_tui.cases.files import file_name, files_given
from jstc_tui.domain.abilities import Syntax
from jstc_tui.domain.case import (
    Call,
    Case,
    Check,
    Export,
    Fixture,
    Let,
    ListOf,
    Lit,
    Raw,
    Record,
    Ref,
    Value,
    fixture_of,
    walk,
)
from jstc_tui.domain.doubles import CALLS
from jstc_tui.domain.snapshot import Observation, Seen, Snapshot
from jstc_tui.oracle.portability import Portability

# Beyond these, a value is asserted by its parts, and a text by a pattern.
LARGEST_LITERAL = 36
LONGEST_TEXT = 400
LONGEST_MESSAGE = 120
MAX_ITEMS, MAX_FIELDS, MAX_FILES = 4, 28, 8
MAX_CHECKS = 40  # of one variable
_DEPTH = 6
_STEP = {"list": 1, "record": 2, "": 3}  # how much of that depth it takes to go into each shape
_ROUGH = re.compile(r"\.\d{7}")  # a number that rounding has had a part in
# The parts of a text that differ from run to run, and are long enough not to fit a narrower pattern by chance.
_TOKENS = (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", r"[0-9a-f]{12,}", r"[A-Za-z0-9_-]{20,}")
DULL = (Lit(None), Lit(False), Lit(0), Lit(-1), Lit(""), ListOf(), Record())


class Assertions:
    def __init__(self, case: Case, snapshot: Snapshot, syntax: Syntax) -> None:
        self._case, self._snapshot, self._syntax = case, snapshot, syntax
        self._portability = Portability(snapshot)
        self._seen: dict[Value, Seen] = {}
        self._names: dict[int, Value] = {}  # an object without a literal goes by the first variable that holds it
        for one in snapshot.observations:
            if one.seen.id and one.how in ("given", "made") and not self._literal(one.seen):
                self._names.setdefault(one.seen.id, one.subject)

    def all(self) -> tuple[Check, ...]:
        """Of the variables, then of what doubles recorded, then of files and output."""
        observations = sorted(self._snapshot.observations, key=lambda one: one.how == "recorded")
        variables = [one for one in observations if not fixture_of(one.subject, "read_file", "printed")]
        printed = [one for one in observations if fixture_of(one.subject, "printed")]
        return tuple(check for one in (*variables, *self._changed_files(), *printed) for check in self._of(one))

    def loosened(self, check: Check) -> list[Check]:
        """What may still hold of a value that varies. Items and a text's length agree by chance too often."""
        seen = self._seen.get(check.subject)
        if seen is None or not isinstance(check.subject, Ref) or check.op not in ("equals", "close"):
            return []
        if seen.shape == "record":
            return list(self._of_parts(check.subject, seen, _DEPTH))
        if isinstance(check.expected, ListOf):
            return [Check(check.subject, "length", Lit(len(check.expected.items)))]
        if pattern := _format(_text(seen) or ""):
            return [Check(check.subject, "matches", Lit(pattern))]
        return [Check(check.subject, "type", Lit(seen.type))] if seen.type in ("string", "number") else []

    def _of(self, observation: Observation) -> list[Check]:
        subject, seen = observation.subject, observation.seen
        if observation.how == "given" or self._climbs(seen):
            return []
        if observation.how in ("threw", "rejected"):
            return [Check(subject, "throws" if observation.how == "threw" else "rejects", self._error(seen))]
        checks = list(islice(self._of_value(subject, seen, 0 if observation.whole else _DEPTH), MAX_CHECKS))
        if checks and (seen.declared or seen.type == "error" or any(check.subject == subject for check in checks)):
            return checks
        if seen.class_name and not seen.local:
            return [Check(subject, "instance", Lit(seen.class_name))]
        return [Check(subject, "type", Lit("object" if seen.type == "error" else seen.type)), *checks]

    def _climbs(self, seen: Seen) -> bool:
        """Even the number of its parts then depends on where temporary files go."""
        is_above = self._portability.is_above_folder(_text(seen) or "")
        return is_above or (seen.type != "error" and any(self._climbs(part) for _, part in seen.parts))

    def _of_value(self, subject: Value, seen: Seen, depth: int) -> Iterator[Check]:
        self._seen[subject] = seen
        if self._names.get(seen.id, subject) != subject:
            yield Check(subject, "same", self._names[seen.id])
        elif seen.local:
            return
        elif literal := self._literal(seen):
            is_rough = (
                isinstance(literal, Lit) and isinstance(literal.value, float) and _ROUGH.search(repr(literal.value))
            )
            is_unique = seen.id and isinstance(literal, Export)
            yield Check(subject, "close" if is_rough else "same" if is_unique else "equals", literal)
        elif (text := _text(seen)) is not None:
            if pattern := self._portability.pattern(text):
                yield Check(subject, "matches", Lit(pattern))
        else:
            if seen.size is not None:
                yield Check(subject, "length", Lit(seen.size))
            elif seen.class_name and not seen.declared:
                yield Check(subject, "instance", Lit(seen.class_name))
            elif seen.type == "function":
                yield Check(subject, "type", Lit(seen.type))
            if isinstance(subject, Ref) and depth > 0:
                yield from self._of_parts(subject, seen, depth)

    def _of_parts(self, subject: Ref, seen: Seen, depth: int) -> Iterator[Check]:
        """Fields that hold something come first, and of many calls those that pass the test's own texts on.

        A function is worth a word only as an item, or as an export.
        """
        items = [(step, part) for step, part in seen.parts if isinstance(step, int)]
        if subject.path[-1:] == (CALLS,) and len(items) > MAX_ITEMS:
            passed = (one for call in self._case.calls[-1:] for one in _passed(call, self._case))
            given = {one.value for one in passed if isinstance(one, Lit)}
            items.sort(key=lambda item: (len(given.intersection(texts_in(item[1]))), item[0]), reverse=True)
        offers_functions = not subject.path and not seen.class_name
        fields = [
            (step, part)
            for step, part in seen.parts
            if isinstance(step, str)
            and self._portability.allows(step)
            and (offers_functions or part.type != "function")
        ]
        fields = sorted(fields, key=lambda field: not seen.shape and self._literal(field[1]) in DULL)
        parts: list[tuple[str | int, Seen]] = [*items[:MAX_ITEMS], *fields[:MAX_FIELDS]]
        for step, part in parts:
            inner = replace(subject, path=(*subject.path, step))
            yield from self._of_value(inner, part, depth - _STEP["list" if items else seen.shape])

    def _literal(self, seen: Seen) -> Value | None:
        """The value written down, if that is short and the same on any machine."""
        whole = self._whole(seen)
        values = list(walk(whole)) if whole else []
        return whole if len(values) <= LARGEST_LITERAL and all(map(self._is_writable, values)) else None

    def _whole(self, seen: Seen) -> Value | None:
        if seen.local:
            return None
        if (text := _text(seen)) and (name := self._portability.temporary_name(text)):
            return Fixture("temp_path", (Lit(name),))
        if not seen.shape:
            return seen.literal
        parts = [value for _, part in seen.parts if (value := self._names.get(part.id) or self._whole(part))]
        if len(parts) < len(seen.parts):
            return None
        keys = seen.keys or [str(step) for step, _ in seen.parts]
        return ListOf(tuple(parts)) if seen.shape == "list" else Record(tuple(zip(keys, parts, strict=True)))

    def _is_writable(self, value: Value) -> bool:
        match value:
            case Lit(str(text)) | Raw(text):
                return len(text) <= LONGEST_TEXT and self._portability.allows(text)
            case Record(fields):
                return all(self._portability.allows(key) for key, _ in fields)
        return True

    def _error(self, seen: Seen) -> Value:
        if seen.type != "error":
            return self._literal(seen) or Record()
        marks = (
            (str(key), self._message(part) if key == "message" else self._literal(part)) for key, part in seen.parts
        )
        return Record(tuple((key, value) for key, value in marks if value))

    def _message(self, seen: Seen) -> Value | None:
        """Only the project's own wording: the platform's changes between releases."""
        if seen.local or not (text := _text(seen)):
            return None
        if len(text) <= LONGEST_MESSAGE and self._portability.allows(text):
            return seen.literal
        pattern = self._portability.pattern(text)
        return self._syntax.regexp(pattern) if pattern and self._syntax.regexp else None

    def _changed_files(self) -> Iterator[Observation]:
        given, names = files_given(self._case), self._snapshot.files
        if names is not None and set(names) != given.keys():
            listing = Seen("array", ListOf(tuple(map(Lit, names))), size=len(names))
            yield Observation(Fixture("list_files"), "made", listing)
        changed = (
            one
            for one in self._snapshot.observations
            if (file := fixture_of(one.subject, "read_file")) and one.seen.literal != given.get(file_name(file))
        )
        yield from islice(changed, MAX_FILES)


def _format(text: str) -> str:
    """A pattern for a text that is a random token, after a word or not."""
    for token in _TOKENS:
        if found := re.fullmatch(rf"((?:[A-Za-z]+[-_:])?)({token})", text):
            prefix = "" if token is _TOKENS[-1] else found[1]  # there the word may be part of the token
            sized = re.sub(r"\d+,", str(len(text) - len(prefix)), token)
            return f"^{prefix}{sized}$"
    return ""


def _passed(call: Call, case: Case) -> Iterator[Value]:
    lets = {Ref(one.name): one.value for one in case.statements if isinstance(one, Let)}
    return (value for arg in call.args for value in walk(lets.get(arg, arg) if isinstance(arg, Ref) else arg))


def texts_in(seen: Seen) -> Iterator[str]:
    yield from filter(None, [_text(seen)])
    for _, part in seen.parts:
        yield from texts_in(part)


def _text(seen: Seen) -> str | None:
    return seen.literal.value if isinstance(seen.literal, Lit) and isinstance(seen.literal.value, str) else None
