"""Where two runs of one case disagree. Paths, addresses and how an object stores its state do not count."""

import math
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Literal

from jstc_tui.domain.case import Export, Fixture, ListOf, Lit, Raw, Record, Ref, Value, children, fixture_of
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.snapshot import Observation, Seen, Snapshot
from jstc_tui.oracle.portability import Portability

Path = tuple[str | int, ...]
ENDING = Ref("")  # the subject of a mismatch in how the run ended
ABSENT = "missing"

_ROUNDING = 1e-12  # as arithmetic in another order gives
_TOO_LONG = "it runs too long"
_MUCH_QUICKER = 10
_POSITION = re.compile(r"(…[^\s\"':]*)(\", line \d+|(:\d+)+)")  # in a file of the project
_MOST_SHOWN = 8
_IDENTITIES = ("a copy", "the very object that it was given")


@dataclass(frozen=True)
class Mismatch:
    """`old` and `new` are the same for the same value. They are for people only where nothing better is at hand."""

    subject: Value
    path: Path
    kind: Literal["ending", "value", "size", "identity"]
    old: str
    new: str
    is_text: bool = field(default=False, compare=False)

    def overlaps(self, other: "Mismatch") -> bool:
        """Whether one is about the other's value, or a part of it."""
        is_within = all(step == others for step, others in zip(self.path, other.path, strict=False))
        return other.subject == ENDING or (self.subject == other.subject and is_within)

    @property
    def aspect(self) -> tuple[object, ...]:
        """What stays the same as a case is shrunk."""
        own = self.subject.path if isinstance(self.subject, Ref) else (getattr(self.subject, "kind", ""),)
        return self.kind if self.kind != "size" else "value", *(
            step for step in (*own, *self.path) if isinstance(step, str)
        )


def mismatches(old: Outcome, new: Outcome, classes: Set[str]) -> list[Mismatch]:
    """The plainest first. `classes` are those that both versions have. Two unmeant failures count as the same."""
    if old.status != "ok" and new.status != "ok":
        return []
    if _is_merely_slower(old, new) or _is_merely_slower(new, old):
        return []
    if (before := _ending(old)) != (after := _ending(new)):
        return [Mismatch(ENDING, (), "ending", before, after)]
    found = _Snapshots(old.snapshot, new.snapshot, classes).mismatches()
    return sorted(found, key=lambda one: one.kind == "identity")


def _ending(outcome: Outcome) -> str:
    if outcome.status != "ok":
        return outcome.status
    return " ".join(f"{result.how} {result.status or ''}".strip() for result in outcome.results)


def _is_merely_slower(slow: Outcome, other: Outcome) -> bool:
    """A limit on steps ends a loop, and would also end work that only just exceeds it."""
    return slow.error == _TOO_LONG and other.cost * _MUCH_QUICKER > slow.cost


class _View:
    """One version's snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._portability = Portability(snapshot)
        self.observed = {(one.subject, one.how == "recorded"): one for one in snapshot.observations}
        self._names: dict[int, Value] = {}
        for one in snapshot.observations:
            self._names.setdefault(one.seen.id, one.subject)

    def is_earlier(self, seen: Seen, subject: Value) -> bool:
        """Whether it is the very object that an earlier variable holds."""
        return bool(seen.id) and self._names.get(seen.id, subject) != subject

    def text(self, text: str) -> str:
        return _POSITION.sub(r"\1", self._portability.masked(text))

    def shown(self, seen: Seen | None) -> str:
        if seen is None:
            return ABSENT
        if seen.literal:
            return self._literal(seen.literal)
        parts = [(step, self.shown(part)) for step, part in seen.parts[:_MOST_SHOWN] if part.type != "function"]
        inside = [text if isinstance(step, int) else f"{step}: {text}" for step, text in parts]
        listed = ", ".join([*inside, *["…"] * (max(seen.size or 0, len(seen.parts)) > _MOST_SHOWN)])
        if seen.shape == "list" or any(isinstance(step, int) for step, _ in parts):
            return f"[{listed}]"
        return f"{seen.class_name} {{{listed}}}".strip() if parts or seen.shape else seen.class_name or f"a {seen.type}"

    def _literal(self, value: Value) -> str:
        match value:
            case Lit(str(text)):
                return repr(self.text(text))
            case Lit(None | bool() as scalar):
                return "null" if scalar is None else str(scalar).lower()
            case Lit(number):
                return str(number).removesuffix(".0")
            case Raw(source):
                return self.text(source)
            case Export(_, path):
                return ".".join(path)
            case Record(fields):
                return f"{{{', '.join(f'{key}: {self._literal(one)}' for key, one in sorted(fields, key=str))}}}"
        inside = ", ".join(map(self._literal, children(value)))
        return f"[{inside}]" if isinstance(value, ListOf) else f"{getattr(value, 'name', '')}({inside})"


class _Snapshots:
    def __init__(self, old: Snapshot, new: Snapshot, classes: Set[str]) -> None:
        self._old, self._new, self._classes = _View(old), _View(new), classes
        self._files = old.files, new.files

    def mismatches(self) -> Iterator[Mismatch]:
        for key in {**self._old.observed, **self._new.observed}:
            old, new = self._old.observed.get(key), self._new.observed.get(key)
            if old and new and (old.how, new.how) != ("given", "given"):
                yield from self._of_values(key[0], (), old.seen, new.seen, is_stored=False)
            elif not (old and new) and _is_an_effect(old or new):
                yield self._mismatch(key[0], (), old.seen if old else None, new.seen if new else None)
        before, after = self._files
        if before is not None and after is not None and before != after:
            yield Mismatch(Fixture("list_files"), (), "value", str(list(before)), str(list(after)))

    def _mismatch(self, subject: Value, path: Path, old: Seen | None, new: Seen | None) -> Mismatch:
        is_text = all(seen and isinstance(getattr(seen.literal, "value", None), str) for seen in (old, new))
        return Mismatch(subject, path, "value", self._old.shown(old), self._new.shown(new), is_text)

    def _of_values(self, subject: Value, path: Path, old: Seen, new: Seen, is_stored: bool) -> Iterator[Mismatch]:
        """Inside an object with methods, a field may come, go or, unless its type is declared, change its form."""
        if (old.local and new.local) or (is_stored and not new.declared and _form(old) != _form(new)):
            return
        if "error" not in (old.type, new.type) and (old.literal or new.literal):
            if not _are_close(old.literal, new.literal) and self._old.shown(old) != self._new.shown(new):
                yield self._mismatch(subject, path, old, new)
            return
        are_known = {old.class_name, new.class_name} <= self._classes
        if (
            old.type != new.type
            or (old.size is None) != (new.size is None)
            or (are_known and old.class_name != new.class_name)
        ):
            yield self._mismatch(subject, path, old, new)
            return
        is_same = self._old.is_earlier(old, subject), self._new.is_earlier(new, subject)
        if is_same[0] != is_same[1] and not is_stored and old.type != "function":
            yield Mismatch(subject, path, "identity", _IDENTITIES[is_same[0]], _IDENTITIES[is_same[1]])
        if old.id and old.size != new.size and "record" not in (old.shape, new.shape):
            yield Mismatch(subject, path, "size", str(old.size), str(new.size))
        elif not all(is_same):  # or the earlier variable has shown it
            yield from self._of_parts(subject, path, old, new, is_stored or _has_methods(old) or _has_methods(new))

    def _of_parts(self, subject: Value, path: Path, old: Seen, new: Seen, is_stored: bool) -> Iterator[Mismatch]:
        before, after = dict(old.parts), dict(new.parts)
        for step in {**before, **after}:
            if step in before and step in after:
                yield from self._of_values(subject, (*path, step), before[step], after[step], is_stored)
            elif not is_stored and isinstance(step, str):
                yield self._mismatch(subject, (*path, step), before.get(step), after.get(step))


def _is_an_effect(observation: Observation | None) -> bool:
    """One that is there only if it happened: a file that was written, or the calls of a double's method."""
    if observation is None or observation.seen.size == 0:
        return False
    return observation.how == "recorded" or fixture_of(observation.subject, "read_file") is not None


def _has_methods(seen: Seen) -> bool:
    is_instance = bool(seen.class_name or seen.declared) and seen.size is None and seen.type != "error"
    return is_instance or any(part.type == "function" for step, part in seen.parts if isinstance(step, str))


def _form(seen: Seen) -> object:
    return type(seen.literal), getattr(seen.literal, "type", ""), seen.shape


def _are_close(old: Value | None, new: Value | None) -> bool:
    if isinstance(old, ListOf) and isinstance(new, ListOf):
        return len(old.items) == len(new.items) and all(map(_are_close, old.items, new.items))
    numbers = [value.value for value in (old, new) if isinstance(value, Lit) and type(value.value) in (int, float)]
    match numbers:
        case [int(one) | float(one), int(other) | float(other)] if one % 1 or other % 1:
            return math.isclose(one, other, rel_tol=_ROUNDING, abs_tol=_ROUNDING**1.25)
    return old == new
