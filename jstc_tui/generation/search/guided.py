"""The moves that a run itself points to: following its hints, and mending its failure."""

from dataclasses import replace

from jstc_tui.cases.editing import name_of, value_at, with_statement, with_value
from jstc_tui.cases.files import with_file
from jstc_tui.cases.input_profiles import InputProfile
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
    Ref,
    Scalar,
    Value,
    transform,
)
from jstc_tui.domain.code import SETTER
from jstc_tui.domain.outcome import Hint, Member
from jstc_tui.generation.search.doubles import DoubleMoves
from jstc_tui.generation.search.drafts import DESCRIPTOR, Draft
from jstc_tui.generation.search.moves import MAX_TEXT
from jstc_tui.generation.search.patterns import matching


class GuidedMoves(DoubleMoves):
    def follow(self, hint: Hint) -> Case | None:
        if hint.kind == "compared":
            return self.with_code(*hint.constants[:2]) or self._substituted(*hint.constants[:2])
        if hint.kind == "matched":
            old, new = str(hint.constants[0]), matching(hint.key, self.random)
            return self._substituted(old, self.random.choice((new, old + new, new + old)))
        if hint.kind == "absent":
            return with_file(self.case, hint.key)
        if not hint.place:
            return self._retyped(hint.key, hint.type)
        if hint.place[0] >= len(self.case.statements):
            return None
        if hint.kind == "unset":
            return self._with_field_set(hint)
        if self.is_about_double(hint):
            return self.follow_for_double(hint)
        draft, profile = self._draft(hint.place[0]), self._profile(hint.place)
        value = value_at(self.case, hint.place)
        changed: Value
        if hint.kind == "received":
            changed = self._calling(draft, int(hint.key), self.random.choice(hint.members))
        else:
            profile = profile.member(hint.key or "()") if hint.key or isinstance(value, Func) else profile
            use_constant = hint.constants and hint.kind == "missing" and draft.chance(0.8)
            changed = Lit(self.random.choice(hint.constants)) if use_constant else draft.value(profile, 2, hint.type)
            if isinstance(value, Func):
                changed = Func("returns", (changed,))
            elif isinstance(value, Record) and hint.key:
                changed = self._with_field(value, hint.key, changed)
            elif len(hint.place) > 2 and isinstance(value_at(self.case, hint.place[:-1]), Fixture):
                return None
        return draft.finish(with_value(self.case, hint.place, changed))

    def _with_field_set(self, hint: Hint) -> Case:
        draft, name = self._draft(hint.place[0] + 1), hint.key.removesuffix(SETTER)
        draft.careful = True
        profile = InputProfile(self.known.profiles, "", (), self.focus).member(name)
        value = draft.value(profile, 1, hint.type or profile.best_type or "string")
        draft.call(Ref(name_of(self.case.statements[hint.place[0]]), (hint.key,)), None, (value,))
        return draft.finish(self.case)

    def _retyped(self, parameter: str, type: str) -> Case | None:
        """Gives the last call an argument of that type: for the named parameter, else for any."""
        position = len(self.case.statements) - 1
        call, function, draft = self.case.statements[position], self._callee(position), self._draft(position)
        if not isinstance(call, Call) or call.keywords:
            return None
        names = [param.name for param in function.params] if function else []
        profiles, is_subject = self.known.profiles, type == "path" or parameter == DESCRIPTOR
        if parameter in names:
            at = min(names.index(parameter), len(call.args))
        else:
            at = 0 if is_subject and draft.chance(0.7) else self.random.randint(0, len(call.args))
        wanted = profiles.anything.member(parameter) if parameter == DESCRIPTOR else profiles.param(function, at)
        value = draft.value(wanted, 0, type)
        return draft.finish(
            with_statement(self.case, position, replace(call, args=(*call.args[:at], value, *call.args[at + 1 :])))
        )

    def _calling(self, draft: Draft, parameter: int, member: Member) -> Func:
        function = self.known.callees.of_member(member)
        args = draft.arguments(function) if member.path or draft.chance(0.3) else draft.callback_arguments(0)
        return Func("calls", args, parameter, member.path[0] if member.path else "", late=draft.chance(0.2))

    def _substituted(self, old: Scalar, new: Scalar) -> Case | None:
        """Puts what the code compared an input with in that input's place, be it a value, a part of one or a key."""
        if type(new) in (int, float) and self.random.random() < 0.5:
            assert isinstance(new, int | float)
            new += self.random.choice((1, -1))
        options: list[tuple[Place, Value]] = []
        for place, value in self._changeable():
            if value == Lit(old):
                options += [(place, Lit(new))] * 3
            elif (
                isinstance(old, str) and isinstance(value, Lit) and isinstance(value.value, str) and old in value.value
            ):
                options.append((place, Lit(value.value.replace(old, str(new), 1)[:MAX_TEXT])))
            elif isinstance(value, Record) and isinstance(new, str) and old in (fields := dict(value.fields)):
                rest = Record(tuple(field for field in value.fields if field[0] != old))
                options.append((place, self._with_field(rest, new, fields[str(old)])))
        return with_value(self.case, *self.random.choice(options)) if options else None

    def boundaries(self) -> list[Case]:
        """With a number at what the code compared it with, and on either side of that."""
        pairs = (hint.constants[:2] for hint in self.outcome.hints if hint.kind == "compared")
        limits = {Lit(old): new for old, new in pairs if type(old) is int and type(new) is int}
        places = [
            (place, limits[value]) for place, value in self._changeable() if isinstance(value, Lit) and value in limits
        ]
        return [with_value(self.case, place, Lit(limit + step)) for place, limit in places[:2] for step in (-1, 0, 1)]

    def mended(self) -> Case | None:
        """The same case without the cause of its failure, where the outcome shows one."""
        leaves = any(contact.act in ("contacts", "starts") for contact in self.outcome.contacts)
        if (leaves or self.outcome.status != "unsafe") and (doubled := self.at_seam()):
            return doubled
        # What a run that strayed went on to lack may only come of that.
        is_first = self.outcome.status == "unsafe" and self.random.random() < 0.6
        if is_first and (kept_in := (self.random.random() < 0.8 and self.at_seam()) or self.with_own_folder()):
            return kept_in
        if needed := next((hint for hint in self.outcome.hints if hint.kind == "needed"), None):
            return self.follow(needed)
        if unset := [one for one in self.outcome.hints if one.kind == "unset" and one.key[:-1] in self.outcome.error]:
            return self.follow(unset[0])
        absent = (one for one in self.outcome.hints if one.kind == "absent" and one.key in self.outcome.error)
        if (sought := next(absent, None)) and (supplied := self.follow(sought)):
            return supplied
        if self.outcome.status == "unsafe":
            texts = [v for _, v in self._changeable() if isinstance(v, Lit) and isinstance(v.value, str)]
            named = [text for text in texts if text.value and str(text.value) in self.outcome.error]
            moved = self.with_own_folder()
            if named and not (moved and self.random.random() < 0.5):
                culprit, draft = self.random.choice(named), self._draft(0)
                is_remote = "://" in str(culprit.value) and self.known.can("server")
                safe = (
                    Fixture("server", (Lit(200), Lit("hello")))
                    if is_remote
                    else draft.path(self.known.profiles.anything)
                )
                return transform(self.case, lambda value: safe if value is culprit else value)
            return self.at_seam() or moved
        if "input" in self.outcome.uses:
            return self._with_more_input()
        emitters = [at for at, result in enumerate(self.outcome.results) if "emitter" in result.traits]
        call = self.case.statements[emitters[0]] if emitters else None
        if self.outcome.status == "crashed" and isinstance(call, Call):
            draft = self._draft(emitters[0] + 1)
            draft.let(Fixture("watch_events", (Ref(call.name),)))
            return draft.finish(with_statement(self.case, emitters[0], replace(call, settle=False)))
        return None

    def _with_more_input(self) -> Case | None:
        word = self._draft(0).string(self.known.profiles.anything)
        line, first = Lit(self.random.choice((word, word, "y", "n", "1"))), self.case.statements[0]
        match first:
            case Let(_, Fixture("feed_input", (ListOf(lines),))):
                return with_value(self.case, (0, 0, 0), ListOf((*lines, line))) if len(lines) < 4 else None
        return Case((Let("", Fixture("feed_input", (ListOf((line,)),))), *self.case.statements))
