"""The moves for a case that shows nothing: they set the scene, or look at what was done."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from jstc_tui.cases import typical_values
from jstc_tui.cases.editing import inputs, leading_to, with_statement, with_value
from jstc_tui.domain.case import Call, Case, Fixture, Func, Lit, Record, Ref, Statement, Value, type_of
from jstc_tui.domain.code import Function
from jstc_tui.generation.search.drafts import Draft
from jstc_tui.generation.search.moves import Moves

MOST_READERS = 5
# A case that asserts something, and the position of a call in it whose result the rest uses.
Use = tuple[Case, int]


class Observing(Moves):
    def follow_ups(self, uses: Sequence[Use]) -> Iterator[Case]:
        """`uses` are of other results of the type that the last call gave."""
        last = self.outcome.results[-1]
        ref = Ref(getattr(self.case.statements[-1], "name", ""))
        if "readable" in last.traits:
            texts = self.known.vocabulary.streamed()[:3] if "writable" in last.traits else ()
            for text in texts or ("one\ntwo",):
                draft = self._draft(len(self.case.statements))
                draft.let(Fixture("watch_stream", (ref,)))
                if "writable" in last.traits and (streams := self.known.abilities.streams):
                    draft.call(replace(ref, path=streams.writers[-1:]), None, (Lit(text),))
                yield draft.finish(self.case)
        for member, function in self._readers():
            for _ in range(2):
                draft = self._draft(len(self.case.statements))
                draft.careful = True
                if callee := member or (draft.reach(function) if function else None):
                    draft.call(callee, function, self._arguments(draft, function))
                    yield draft.finish(self.case)
        yield from filter(None, map(self._in_place_of, self.random.sample(list(uses), min(len(uses), MOST_READERS))))

    def with_working_functions(self) -> Iterator[Case]:
        """A function that does nothing makes a poor predicate or mapper."""
        places = [place for place, value in self._changeable() if value == Func() and len(place) == 2]
        for place in places[:2]:
            yield from (with_value(self.case, place, one) for one in self.known.samples.get("function", ())[:3])

    def with_telling_inputs(self) -> Iterator[Case]:
        """For an option that made no difference: texts, files and folders with more for it to work on."""
        last = len(self.case.statements) - 1
        given = ((place, value) for place, value in inputs(self.case) if place[0] == last and len(place) == 2)
        place, others = next(((place, others) for place, value in given if (others := _telling(value))), ((), ()))
        return (with_value(self.case, place, other) for other in others)

    def preparations(self) -> Iterator[Case]:
        """For a last call that found nothing: what it reads is written first."""
        position, call = len(self.case.statements) - 1, self.case.statements[-1]
        if not isinstance(call, Call) or not (function := self._callee(position)):
            return
        public = (one for one in self.known.index.public if one.file == function.file and one is not function)
        # A method may read its fields through another.
        writers = [
            one
            for one in public
            if one.kind != "constructor" and one.writes
            if set(one.writes).intersection(function.reads) or (one.owner and one.owner == function.owner)
        ]
        for writer in self.random.sample(writers, min(len(writers), MOST_READERS)):
            draft = self._draft(position)
            draft.careful = True
            if callee := replace(call.callee, path=(writer.member,)) if writer.owner else writer.access:
                draft.call(callee, writer, self._arguments(draft, writer))
                yield (prepared := draft.finish(self.case))
                yield from _asking_for(prepared, draft.added)

    def _readers(self) -> list[tuple[Ref | None, Function | None]]:
        """A returned function, and the methods and functions that may read what the calls wrote."""
        written = {
            name for at in range(len(self.case.statements)) if (one := self._callee(at)) for name in one.writes
        } | set(self.focus.writes)
        found: list[tuple[Ref | None, Function | None]] = [
            (replace(ref, path=member.path), self.known.callees.of_member(member))
            for ref, result in reversed(self._draft(len(self.case.statements)).earlier)
            for member in self._offered(result)
        ]
        neighbours = (one for one in self.known.index.public if one.access and one.file == self.focus.file)
        found += ((None, one) for one in neighbours if written.intersection(one.reads))
        self.random.shuffle(found)

        def promise(reader: tuple[Ref | None, Function | None]) -> int:
            callee, function = reader
            reads = function is not None and bool(written.intersection(function.reads))
            is_pure = function is None or not function.writes
            return 4 * (callee is not None and not callee.path) + 2 * reads + is_pure

        return sorted(found, key=promise, reverse=True)[:MOST_READERS]

    def _arguments(self, draft: Draft, function: Function | None) -> tuple[Value, ...]:
        """What is looked up is what was stored, as with `set(key, value)` and `get(key)`."""
        args, last = draft.arguments(function), self.case.calls[-1]
        given = () if last.new else last.positional
        return (*given[:1], *args[1:]) if args and given and draft.chance(0.7) else args

    def _in_place_of(self, use: Use) -> Case | None:
        """The last call, where another one's result was of use."""
        (case, position), call = use, self.case.statements[-1]
        other = case.statements[position]
        if not (isinstance(call, Call) and isinstance(other, Call)):
            return None
        if len(leading_to(self.case, len(self.case.statements) - 1).statements) > 1:
            return None
        return with_statement(case, position, replace(call, name=other.name))


def _telling(value: Value) -> Sequence[Value]:
    match value:
        case Lit(str()):
            return [*map(Lit, typical_values.TELLING)]
        case Fixture("temp_file", (name, _)):
            return [Fixture("temp_file", (name, Lit(text))) for text in typical_values.FILE_CONTENTS[:4]]
        case Fixture("temp_folder", (name, _)):
            files = Record(tuple((file, Lit(text)) for file, text in typical_values.FOLDERS[-1].items()))
            return [Fixture("temp_folder", (name, files))]
    return ()


def _asking_for(case: Case, stored: Sequence[Statement]) -> Iterator[Case]:
    """The last call asks for what was just stored, or for a text that it was made from."""
    last, key = len(case.statements) - 1, case.calls[-1].args[:1]
    given = (arg for one in stored if isinstance(one, Call) for arg in one.args)
    fitting = (arg for arg in given if key and arg != key[0] and type_of(arg) == type_of(key[0]) in ("", "string"))
    return (with_value(case, (last, 1), arg) for arg in islice(fitting, 2))
