"""The moves for a case that goes through a driver: an earlier request, or what the user does next."""

import os.path
from collections.abc import Iterator
from dataclasses import replace

from jstc_tui.cases.driving import last_driver
from jstc_tui.cases.editing import with_statement
from jstc_tui.cases.input_profiles import InputProfile
from jstc_tui.domain.case import Call, Case, Lit, Record, Ref, Value
from jstc_tui.domain.code import Function
from jstc_tui.domain.outcome import Member
from jstc_tui.generation.search.changes import Changes
from jstc_tui.generation.search.drafts import Draft
from jstc_tui.generation.search.typed import draft_for

MOST_CALLS = 5
MOST_CONTROLS = 12
MOST_WRITERS = 3


class Driving(Changes):
    def any(self) -> Case | None:
        """What a refused request wants is often something that an earlier one must make."""
        is_refused = bool(self.outcome.results) and self.outcome.results[-1].is_refusal
        return self.call_member() if is_refused and self.random.random() < 0.2 else super().any()

    def call_member(self) -> Case | None:
        steps = list(self.steps())
        return self.random.choice(steps) if steps else None

    def call_neighbour(self) -> Case | None:
        return self.call_member()

    def steps(self) -> Iterator[Case]:
        driver = last_driver(self.case)
        if not driver or self.outcome.status != "ok" or self.outcome.raised or len(self.case.calls) >= MOST_CALLS:
            return
        if driver.kind in ("component", "hook"):
            yield from self._interactions()
        elif len(self.case.calls) == 1 or self.outcome.results[-1].is_refusal:
            yield from filter(None, map(self._after, self._writers()))

    def _interactions(self) -> Iterator[Case]:
        """Each control alone, and each one after all the fields have been filled in."""
        members = self.outcome.results[-1].members[:MOST_CONTROLS]
        fields = [member for member in members if member.path[0] == "fill"]
        for member in members:
            for before in ([], fields) if fields and member not in fields else ([],):
                draft = self._draft(len(self.case.statements))
                draft.careful = draft.chance(0.7)
                for one in (*before, member):
                    self._use(draft, one)
                yield draft.finish(self.case)

    def _use(self, draft: Draft, member: Member) -> None:
        callee, function = replace(self.case.calls[-1].callee, path=member.path), self.known.callees.of_member(member)
        args: tuple[Value, ...] | None = () if member.path[0] != "current" else None
        if member.path[0] == "fill":
            profile = InputProfile(self.known.profiles, member.path[2].replace(" ", "_"), (), self.focus)
            args = (Lit(str(draft.number(profile)) if member.path[1] == "spinbutton" else draft.string(profile)),)
        draft.call(callee, function, args)

    def _writers(self) -> list[Function]:
        """The entry points of the same application that may change what this one sees, the nearest first."""
        entry = self.focus.entry
        if entry is None:
            return []
        # A command's label starts with the program, where a route's has its method.
        writers = [
            one
            for one in self.known.index.public
            if one.entry and not one.entry.label.startswith(("GET ", "HEAD "))
            if replace(one.entry, label=entry.label, through=entry.through) == entry
        ]
        self.random.shuffle(writers)
        path = entry.label.partition(" ")[2]
        writers.sort(key=lambda one: -len(os.path.commonprefix((path, one.member.partition(" ")[2].partition(":")[0]))))
        return writers[:MOST_WRITERS]

    def _after(self, writer: Function) -> Case | None:
        """The last call, after one of the writer's that has succeeded. It asks for what that one wrote."""
        successes = self.known.memory.successes.all(writer.id)
        fewest = min((len(one.calls) for one in successes), default=0)
        earlier = self.random.choice([one for one in successes if len(one.calls) == fewest] or [Case(())])
        draft = draft_for(self.known, self.focus, earlier, None, len(earlier.statements))
        draft.careful = True
        if not (earlier.calls or draft.call_public(writer)) or not (callee := draft.driven(self.focus)):
            return None
        first, last = draft.finish(earlier).calls[-1], self.case.calls[-1]
        made = draft.call(callee, None, ())
        written = self._written(first, writer)
        names = [param.name for param in self.focus.params]
        # A reply need not say what it made, and then that is the first of its kind.
        key: Value = Ref(first.name, ("body", "id")) if draft.chance(0.85) else Lit(1)
        makes = writer.member.startswith("POST ")
        args = [written.get(name, key if makes else value) for name, value in zip(names, last.positional, strict=False)]
        named: dict[str, Value] = {name: value for name, value in last.named.items() if not isinstance(value, Ref)}
        if writer is self.focus:
            args, named = list(first.positional), first.named
        case = draft.finish(earlier)
        return with_statement(case, len(case.statements) - 1, Call(made.name, callee).passing(tuple(args), named))

    def _written(self, call: Call, function: Function) -> dict[str, Value]:
        """The values that a call was given, by name."""
        groups = (value.fields for value in call.named.values() if isinstance(value, Record))
        own = dict(zip((param.name for param in function.params), call.positional, strict=False))
        return {name: value for fields in groups for name, value in fields} | own
