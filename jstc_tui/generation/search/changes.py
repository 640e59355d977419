"""The random moves of search: each turns a case that has run into a new one, or gives None where it does not apply."""

from collections.abc import Callable
from dataclasses import replace

from jstc_tui.cases import typical_values
from jstc_tui.cases.editing import (
    members_of,
    refitted,
    value_at,
    with_statement,
    with_value,
    without,
)
from jstc_tui.cases.input_profiles import InputProfile
from jstc_tui.domain.case import (
    Call,
    Case,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Record,
    Value,
    children,
    class_defined,
    fixture_of,
    type_of,
)
from jstc_tui.domain.code import ELEMENT
from jstc_tui.domain.doubles import doubled, is_in_double
from jstc_tui.domain.entries import GROUPS
from jstc_tui.domain.literals import as_json, in_json
from jstc_tui.generation.search.classes import class_of
from jstc_tui.generation.search.drafts import Draft
from jstc_tui.generation.search.guided import GuidedMoves
from jstc_tui.generation.search.moves import MAX_TEXT

MAX_STATEMENTS = 10


class Changes(GuidedMoves):
    def any(self) -> Case | None:
        moves: list[tuple[Callable[[], Case | None], float]] = [
            (self.change_value, 40),
            (self.follow_any_hint, 20 if self.outcome.hints else 0),
            (self.change_reply, 30 if any(doubled(self.case)) else 0),
            (self.change_arguments, 25 if any(param.named for param in self.focus.params) else 10),
            (self.change_class, 30 if any(map(class_defined, self.case.statements)) else 0),
            (self.change_command_line, 60 if self._reads_command_line() else 0),
            (self.change_variable, self.variable_weight()),
            (self.call_member, 22 if any(r.members or r.resolved_members for r in self.outcome.results) else 0),
            (self.use_stream, 8 if any(result.traits for result in self.outcome.results) else 0),
            (self.let_time_pass, 10 if "clock" in self.outcome.uses else 0),
            (self.call_neighbour, 8),
            (self.change_statement, 4),
        ]
        if self.outcome.status != "ok" and self.random.random() < 0.7:
            moves = moves[:7]  # more calls would not mend it
        move = self.random.choices([move for move, _ in moves], [weight for _, weight in moves])[0]
        changed = move()
        most = max(MAX_STATEMENTS, len(self.case.statements))  # a set-up may be longer
        return changed if changed and changed.calls and len(changed.statements) <= most else None

    def _late_position(self) -> int:
        """Later statements are the ones that reached new ground."""
        last = len(self.case.statements) - 1
        return last if self.random.random() < 0.55 else self.random.randint(0, last)

    def change_value(self) -> Case | None:
        position = self._late_position()
        places = self._changeable()
        places = [entry for entry in places if entry[0][0] == position] or places
        if not places:
            return self.change_arguments()
        place, value = self.random.choice(places)
        draft, profile = self._draft(place[0]), self._profile(place)
        if is_in_double(self.case, place) and (listed := profile.members_of(type_of(value))):
            return with_value(self.case, place, Lit(self.random.choice(listed)))
        in_fixture = len(place) > 2 and isinstance(value_at(self.case, place[:-1]), Fixture)
        in_fixture = in_fixture or is_in_double(self.case, place)
        changed = self._adjusted(value, profile, draft) if in_fixture or draft.chance(0.55) else None
        if changed is None:
            changed = draft.value(profile, len(place) - 2, type_of(value) if in_fixture or draft.chance(0.3) else "")
        return draft.finish(with_value(self.case, place, changed))

    def _adjusted(self, value: Value, profile: InputProfile, draft: Draft) -> Value | None:
        choice = self.random.choice
        match value:
            case Lit(bool(flag)):
                return Lit(not flag)
            case Lit(int(number) | float(number)) if abs(number) < 1e9:
                return Lit(choice((number + 1, number - 1, -number, number * 2, number * 10, draft.number(profile))))
            case Lit(str()) if (spelt := in_json(value)) and draft.chance(0.5):
                return as_json(self._adjusted(spelt, profile, draft) or spelt)
            case Lit(str(text)):
                return Lit(self._edited(text, draft.string(profile))[:MAX_TEXT])
            case ListOf(items) if items and draft.chance(0.35):
                at = self.random.randrange(len(items))
                return ListOf(choice((items[:at] + items[at + 1 :], items[::-1], (*items[:5], items[at]))))
            case ListOf(items):
                type = type_of(choice(items)) if items and draft.chance(0.7) else ""
                return ListOf((*items[:6], draft.value(profile.member(ELEMENT), 1, type)))
            case Record(fields) if fields and draft.chance(0.2):
                at = self.random.randrange(len(fields))
                return Record(fields[:at] + fields[at + 1 :])
            case Record():
                key = choice(profile.keys) if profile.keys and draft.chance(0.8) else draft.string(profile)
                return self._with_field(value, key, draft.value(profile.member(key), 1))
            case Func("calls"):
                return choice((replace(value, late=not value.late), replace(value, values=draft.callback_arguments(0))))
        return None

    def _edited(self, text: str, word: str) -> str:
        choice = self.random.choice
        cuts = [at for at, char in enumerate(text) if not char.isalnum()] or [len(text) // 2]
        cut, joint = choice(cuts) + choice((0, 1)), choice(typical_values.SEPARATORS)
        return choice((
            text + joint + word, word + joint + text, text[:cut] + word + text[cut:], text[:cut] + word,
            text[:cut], text[cut:], text + joint + text, choice((text.upper(), text.capitalize(), f" {text} ")),
        ))  # fmt: skip

    def change_arguments(self) -> Case | None:
        position = self._late_position()
        call = self.case.statements[position]
        if not isinstance(call, Call):
            return None
        draft, function, args = self._draft(position), self._callee(position), call.positional
        named, roll = call.named, self.random.random()
        nameable = [(at, param.name) for at, param in enumerate(function.params if function else ()) if param.named]
        if nameable and draft.chance(0.8):
            at, name = self.random.choice(nameable)
            is_required = function and not function.params[at].optional and name not in GROUPS
            if named.pop(name, None) is None or draft.chance(0.5) or is_required:
                named[name] = draft.value(self.known.profiles.param(function, at))
        elif roll < 0.3 or self.focus.typed or (function and function.strict):
            args = draft.arguments(function)
        elif roll < 0.5 and args:
            at = self.random.randrange(len(args))
            args = args[:at] + args[at + 1 :]
        elif len(args) < max(len(function.params) + 2 if function else 0, 4):
            at = len(args) - (bool(args) and draft.chance(0.25))
            args = (*args[:at], draft.value(self.known.profiles.param(function, at)), *args[at:])
        return draft.finish(with_statement(self.case, position, call.passing(args, named)))

    def change_class(self) -> Case | None:
        """Adds, replaces or drops a field."""
        classes = [(at, found) for at, one in enumerate(self.case.statements) if (found := class_defined(one))]
        position, definition = self.random.choice(classes)
        draft, members = self._draft(position), members_of(definition)
        old = self.random.choice(list(members)) if members and (len(members) > 2 or draft.chance(0.7)) else ""
        name, field = draft.classes.field()
        members = {key: member for key, member in members.items() if key != old} | {name: field}
        case = with_value(self.case, (position, 0), class_of(definition.args[0], definition.args[1], members))
        named, data = ({name: draft.classes.example(name, field, as_data)} for as_data in (False, True))
        return draft.finish(refitted(case, position, old, named, data))

    def _reads_command_line(self) -> bool:
        return "arguments" in self.outcome.uses and self.known.can("fix_arguments")

    def change_command_line(self) -> Case | None:
        draft, first = self._draft(0), self.case.statements[0]
        is_given = fixture_of(first, "fix_arguments") is not None
        words = [word for part in children(value_at(self.case, (0, 0))) for word in children(part)] if is_given else []
        options = [text for text in self.known.words(self.focus)[0] if isinstance(text, str) and text[:1] == "-"]
        added: list[Value] = [Lit(self.random.choice(options))] if options and draft.chance(0.5) else []
        if not added or draft.chance(0.5):
            anything = self.known.profiles.anything
            added.append(draft.path(anything) if draft.chance(0.3) else Lit(draft.string(anything)))
        given = Let("", Fixture("fix_arguments", (ListOf((*words[:5], *added)),)))
        return Case((given, *self.case.statements[is_given:]))

    def _end(self) -> int:
        """Where a new statement goes: usually last, but also earlier, where it may set the scene."""
        count = len(self.case.statements)
        if self.focus.typed and count > 2 and self.random.random() < 0.35:
            return self.random.randrange(1, count)  # objects are set up through builders and setters
        threw = self.outcome.status != "ok" or any(result.how == "threw" for result in self.outcome.results)
        return count - 1 if threw or (count > 1 and self.random.random() < 0.3) else count

    def call_member(self) -> Case | None:
        draft = self._draft(self._end())
        holders = [
            (replace(ref, awaited=awaited), members)
            for ref, result in draft.earlier
            for awaited, members in ((False, self._offered(result)), (True, result.resolved_members))
            if members
        ]
        if not holders:
            return None
        ref, members = holders[-1] if draft.chance(0.5) else self.random.choice(holders)
        if not members[0].path and draft.chance(0.4):
            members = members[:1]  # a function is there to be called, whatever else hangs on it
        for _ in range(self.random.choice((1, 1, 1, 2, 3))):
            member = self.random.choice(members)
            function = self.known.callees.of_member(member)
            drivers = [one for one in self.known.abilities.drivers if function and one.fits(function)]
            if not member.path and drivers and draft.chance(0.7):
                draft.let(Fixture(drivers[0].kind, (ref, *self.random.choice(drivers[0].inputs))))
            else:
                draft.call(replace(ref, path=member.path), function)
        previous = self.case.statements[draft.position - 1]
        if isinstance(previous, Call) and self.outcome.results[draft.position - 1].busy and draft.chance(0.3):
            return draft.finish(with_statement(self.case, draft.position - 1, replace(previous, settle=False)))
        return draft.finish(self.case)

    def use_stream(self) -> Case | None:
        draft = self._draft(self._end())
        options = [
            (ref, trait) for ref, result in draft.earlier for trait in result.traits if trait not in ("late", "lazy")
        ]
        if not (options and (streams := self.known.abilities.streams)):
            return None
        ref, trait = self.random.choice(options)
        anything = self.known.profiles.anything
        if trait == "readable":
            draft.let(Fixture("watch_stream", (ref,)))
        elif trait == "writable":
            text = self.random.choice([*self.known.vocabulary.streamed(), draft.string(anything)])
            draft.call(replace(ref, path=(self.random.choice(streams.writers),)), None, (Lit(text),))
        else:
            event = Lit(self.random.choice(streams.events) if draft.chance(0.3) else draft.string(anything))
            listens = draft.chance(0.7)
            args = (event, Func() if listens else draft.value(anything))
            draft.call(replace(ref, path=(streams.listen if listens else streams.emit,)), None, args)
        return draft.finish(self.case)

    def call_neighbour(self) -> Case | None:
        """Calls a public function before or after, often with an earlier result."""
        public = self.known.index.public
        draft = self._draft(self._end())
        nearby = [function for function in public if function.file == self.focus.file and function.access]
        function = self.random.choice(nearby if nearby and draft.chance(0.5) else public)
        function = self.focus if draft.chance(0.2) else function
        callee = None if function.entry else draft.reach(function)
        if callee is None:
            return None
        args = list(draft.arguments(function))
        if draft.earlier and draft.chance(0.5):
            args[(at := self.random.randrange(len(args) or 1)) : at + 1] = [draft.earlier[-1][0]]
        draft.call(callee, function, tuple(args))
        return draft.finish(self.case)

    def change_statement(self) -> Case | None:
        position = self.random.randrange(len(self.case.statements))
        statement, draft = self.case.statements[position], self._draft(position + 1)
        if "random" in self.outcome.uses and draft.chance(0.5):
            rest = (statement for statement in self.case.statements if not fixture_of(statement, "fix_random"))
            return Case((Let("", Fixture("fix_random", (Lit(self.random.choice((0, 0.5, 0.75, 0.99))),))), *rest))
        if not isinstance(statement, Call) or draft.chance(0.25):
            return without(self.case, position)
        if draft.chance(0.45):
            draft.call(statement.callee, self._callee(position), statement.positional)
            return draft.finish(self.case)
        if position < len(self.case.statements) - 1:
            return with_statement(self.case, position, replace(statement, settle=not statement.settle))
        return with_statement(self.case, position, replace(statement, new=False))

    def follow_any_hint(self) -> Case | None:
        return self.follow(self.random.choice(self.outcome.hints))
