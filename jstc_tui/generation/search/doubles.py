"""The moves that put a double where a run tried to leave the process, and that vary what it replies."""

import re
from collections.abc import Iterator
from dataclasses import replace

from jstc_tui.cases.editing import free_names, inserted, value_at, with_value
from jstc_tui.cases.input_profiles import InputProfile
from jstc_tui.cases.replies import Replies
from jstc_tui.domain.case import (
    Case,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Place,
    Record,
    Ref,
    Value,
    children,
    fixture_of,
    type_of,
    with_children,
)
from jstc_tui.domain.code import RESULT
from jstc_tui.domain.doubles import REPLACEMENTS, Doubled, double_of, doubled, is_in_double
from jstc_tui.domain.outcome import Hint, Seam
from jstc_tui.generation.search.drafts import Draft
from jstc_tui.generation.search.surrounding import SurroundingMoves

MAX_REPLIES = 4  # in turn, of one double
MOST_QUEUED = 12  # variations of one case that are tried at once
_FAILURES = {"response": (404, 500), "process": (1,)}  # the usual codes of those that have one
_TROUBLE = re.compile(r"err|fail", re.IGNORECASE)
_NOT_DATA = ("function", "promise")


class DoubleMoves(SurroundingMoves):
    def at_seam(self) -> Case | None:
        """With a double where a maintainer would put it."""
        seam = next((seam for seam in self._ranked_seams() if not self._is_replaced(seam)), None)
        if seam is None:
            return None
        if seam.level == "injected":
            return with_value(self.case, seam.place, double_of(Record(), seam.owner))
        memory = self.known.memory
        memory.seams[seam.owner, seam.member] = seam
        worked = [one for one in memory.replacements.all(seam.member) if one.args[0] == seam.owner]
        earlier = self.random.choice(worked) if worked and self.random.random() < 0.7 else None
        used = InputProfile(self.known.profiles, "", (), self.focus).member(seam.member)
        reply = seam.replies[0] if seam.replies else Replies(self.case).reply(used)
        fresh = Fixture(seam.kind, (seam.owner, Lit(seam.member), reply))
        statements = self.case.statements
        if isinstance(seam.owner, Ref):
            position = 1 + [getattr(one, "name", "") for one in statements].index(seam.owner.name)
        else:
            position = next(
                at for at, one in enumerate(statements) if not fixture_of(one, "environment", *REPLACEMENTS)
            )
        return inserted(self.case, position, [Let(next(free_names(statements)), earlier or fresh)])

    def _ranked_seams(self) -> list[Seam]:
        """The collaborator, else a command, else the project's last stop on the way out, else the library."""
        seams = [one for one in self.outcome.seams if self.known.can("double" if one.level == "injected" else one.kind)]
        injected, own, library = (
            [seam for seam in seams if seam.level == level] for level in ("injected", "project", "library")
        )
        near = [seam for seam in own if (seam.defined_in or getattr(seam.owner, "module", "")) == self.focus.file]
        # A command line is the effect to verify, and all that can come back is known.
        commands = [seam for seam in library if any(_is_process(reply) for reply in seam.replies)]
        return [*injected, *commands, *(seam for seam in reversed(own) if seam not in near), *library, *reversed(near)]

    def _is_replaced(self, seam: Seam) -> bool:
        return any((one.owner, one.member) == (seam.owner, seam.member) for one in doubled(self.case))

    def is_about_double(self, hint: Hint) -> bool:
        return hint.kind != "received" and len(hint.place) > 2 and is_in_double(self.case, hint.place)

    def follow_for_double(self, hint: Hint) -> Case | None:
        if hint.kind == "repeated":
            return self.random.choice([*self._recoveries(hint.place), None])
        draft = self._draft(hint.place[0])
        if hint.kind == "caught":
            return self._throwing(draft, hint)
        grown = self._replies(draft).grown(hint, self._profile(hint.place))
        return draft.finish(grown) if grown else None

    def _throwing(self, draft: Draft, hint: Hint) -> Case | None:
        """With an error that the code is ready for, if one can be made."""
        reply, known = value_at(self.case, hint.place), self.known
        if not (isinstance(reply, Func) and (hint.type in known.samples or hint.type in known.class_names)):
            return None
        draft.careful = True
        failure = Func(
            "rejects" if _is_late(reply) else "throws", (draft.value(known.profiles.anything, 1, hint.type),)
        )
        return draft.finish(with_value(self.case, hint.place, failure))

    def with_code(self, old: object, new: object) -> Case | None:
        """With the status or the exit code that the code compared a reply's with."""
        places = [
            (*place, 0, 1)
            for one in doubled(self.case)
            for place, reply in one.replies
            if _coded(reply) and children(reply.values[0])[1] == Lit(old)  # type: ignore[arg-type]
        ]
        return with_value(self.case, self.random.choice(places), Lit(new)) if places and type(new) is int else None

    def change_reply(self) -> Case | None:
        double = self.random.choice(list(doubled(self.case)))
        if not double.replies:
            return None
        place, reply = self.random.choice(double.replies)
        draft = self._draft(place[0])
        filled = self._replies(draft).reply(self._profile(place), _is_late(reply))
        if filled.values and not self._known_replies(double) and draft.chance(0.25):
            return draft.finish(with_value(self.case, place, filled))
        other = self.random.choice([*self._others(double, place, reply), *self._hollowed(reply)] or [reply])
        if draft.chance(0.3):
            return self._in_turn(double, place, self.random.choice(((other, reply), (reply, other))))
        return with_value(self.case, place, other)

    def other_sides(self) -> list[Case]:
        """Also with full replies, with each double's last one empty or failing, and with a retry that succeeds."""
        repeated = [hint.place for hint in self.outcome.hints if hint.kind == "repeated"]
        recoveries = [case for place in repeated for case in self._recoveries(place)]
        others = [
            with_value(self.case, place, other)
            for double in (doubled(self.case) if self.outcome.status == "ok" else ())
            for place, reply in double.replies[-1:]
            for other in self._others(double, place, reply)
        ]
        flags = [
            (at, one) for at, one in self._changeable() if type_of(one) == "boolean" and is_in_double(self.case, at)
        ]
        varied = [*recoveries, *(with_value(self.case, at, Lit(one == Lit(False))) for at, one in flags), *others]
        # A run that ended well has seams where it was refused what no input can give, such as a signed token.
        accepted = [case] if self.outcome.status == "ok" and (case := self.at_seam()) else []
        return [*super().other_sides(), *accepted, *self.with_full_replies(), *varied[:MOST_QUEUED]]

    def with_full_replies(self) -> list[Case]:
        """With every field at once that the code read in vain, but for those that would report trouble."""
        case = self.case
        for hint in self.outcome.hints:
            if hint.kind == "missing" and hint.key and self.is_about_double(hint) and not _TROUBLE.match(hint.key):
                profile = self._profile(hint.place)
                is_field = isinstance(value_at(case, hint.place), Record)
                if is_field and {hint.type, profile.member(hint.key).best_type}.isdisjoint(_NOT_DATA):
                    case = Replies(case).grown(hint, profile) or case
        return [case] * (case != self.case)

    def _replies(self, draft: Draft) -> Replies:
        return Replies(self.case, lambda profile, type: draft.value(profile, 1, type))

    def _others(self, double: Doubled, place: Place, reply: Func) -> Iterator[Func]:
        """The empty and the failing replies that it could give instead."""
        if coded := _coded(reply):
            for code in _FAILURES[coded.kind]:
                yield replace(reply, values=(Fixture(coded.kind, (coded.args[0], Lit(code), *coded.args[2:])),))
        elif reply.action in ("returns", "resolves") and reply.values:
            match reply.values[0]:
                case ListOf():
                    yield replace(reply, values=(ListOf(),))
                case Lit(bool(flag)):
                    yield replace(reply, values=(Lit(not flag),))
                case Record(fields) if any(isinstance(field, ListOf) for _, field in fields):
                    emptied = ((key, ListOf() if isinstance(field, ListOf) else field) for key, field in fields)
                    yield replace(reply, values=(Record(tuple(emptied)),))
                case _ if self._may_be_nothing(place):
                    yield replace(reply, values=() if self.focus.typed else (Lit(None),))
        if known := self._known_replies(double):
            yield from (other for other in known if other != reply)
        elif reply.action not in ("throws", "rejects", "calls"):
            error = self.known.samples["error"][0]
            error = Fixture("error_with", (error, Record())) if self.known.can("error_with") else error
            yield Func("rejects" if _is_late(reply) else "throws", (error,))

    def _known_replies(self, double: Doubled) -> tuple[Func, ...]:
        """All its kinds of reply, where the harness knows more than its manner."""
        seam = self.known.memory.seams.get((double.owner, double.member))
        return seam.replies if seam and len(seam.replies) > 1 else ()

    def _may_be_nothing(self, place: Place) -> bool:
        clues = self._profile(place).member(RESULT).clues
        declared = {clue.type for clue in clues if clue.kind == "declared" and not clue.path} - {"promise"}
        return self.focus.typed or not declared or "null" in declared or "undefined" in declared

    def _hollowed(self, reply: Func) -> Iterator[Func]:
        """With one of its fields empty."""

        def inside(value: Value) -> Iterator[Value]:
            parts = children(value)
            for at, part in enumerate(parts):
                is_field = isinstance(value, Record) and not isinstance(part, Func) and part != Lit(None)
                empty = [ListOf() if isinstance(part, ListOf) else Lit(None)] * is_field
                for other in (*empty, *inside(part)):
                    yield with_children(value, (*parts[:at], other, *parts[at + 1 :]))  # type: ignore[misc]

        return (other for other in inside(reply) if isinstance(other, Func) and not self.focus.typed)

    def _recoveries(self, place: Place) -> Iterator[Case]:
        """For a double that was asked again: its reply, and then one that has worked or another that may."""
        for double in doubled(self.case):
            if (reply := dict(double.replies).get(place)) is None:
                continue
            nexts = [*self._others(double, place, reply)]
            if coded := _coded(reply):
                success = Lit(200 if coded.kind == "response" else 0)
                nexts.insert(0, replace(reply, values=(Fixture(coded.kind, (coded.args[0], success, coded.args[2])),)))
            for worked in self.known.memory.replacements.all(double.member)[-2:]:
                if worked.args[0] == double.owner and isinstance(last := worked.args[-1], Func):
                    nexts.insert(0, last)
            for other in dict.fromkeys(nexts):
                if other != reply and (case := self._in_turn(double, place, (reply, other))):
                    yield case

    def _in_turn(self, double: Doubled, place: Place, pair: tuple[Func, Func]) -> Case | None:
        """With two replies in place of one."""
        if len(double.replies) >= MAX_REPLIES:
            return None
        if place == double.place:
            return with_value(self.case, place, Fixture("spy", pair))
        holder, at = value_at(self.case, double.place), place[-1]
        assert isinstance(holder, Fixture)
        return with_value(
            self.case, double.place, replace(holder, args=(*holder.args[:at], *pair, *holder.args[at + 1 :]))
        )


def _is_process(reply: Func) -> bool:
    return any(fixture_of(value, "process") for value in reply.values)


def _is_late(reply: Func) -> bool:
    return reply.action in ("resolves", "rejects")


def _coded(reply: Func) -> Fixture | None:
    """The response or the process that it gives."""
    return next((one for one in reply.values[:1] if isinstance(one, Fixture) and one.kind in _FAILURES), None)
