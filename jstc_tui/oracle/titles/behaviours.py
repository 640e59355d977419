"""What a case's checks say that its call does."""

import re
from collections.abc import Iterator
from itertools import product

from jstc_tui.domain.case import Call, Check, Fixture, ListOf, Lit, Record, Ref, Value, walk
from jstc_tui.oracle.titles import effects
from jstc_tui.oracle.titles.focal_call import FocalCall, label
from jstc_tui.oracle.titles.wording import (
    LONGEST,
    SOMETHING,
    article,
    brief,
    describe,
    is_blank,
    is_nothing,
    listing,
    path_text,
)


class Behaviours:
    """Each source gives one behaviour, in full and then more briefly."""

    def __init__(self, focal: FocalCall) -> None:
        self._focal, self._call = focal, focal.call

    def all(self) -> list[list[str]]:
        """The most telling first, and never none."""
        focal = self._focal
        sources = (
            self._errors(),
            self._twins(),
            self._round_trips(),
            effects.callbacks(focal, own=True),
            effects.events(focal),
            effects.output(focal),
            effects.files(focal),
            self._result("equals", "close", "length", "matches", "same"),
            effects.reply(focal),
            effects.callbacks(focal, own=False),
            self._later_results(),
            self._result("instance", "type", "ok"),
            self._state(),
            self._any_result(),
        )
        found = [list(ways) for ways in dict.fromkeys(map(tuple, sources)) if ways]
        last_resort = "passes its own assertions" if focal.case.opaque else "does not throw"
        return found or [[next(self._chaining(), last_resort)]]

    def _errors(self) -> Iterator[str]:
        for call in (self._call, *self._focal.later):
            for check in self._focal.checks(call.name):
                if not check.expects_error:
                    continue
                verb = "throws" if check.op == "throws" else "rejects with"
                if call is not self._call:
                    verb = f"leaves {_query(call)} {'throwing' if check.op == 'throws' else 'rejecting with'}"
                if not isinstance(check.expected, Record):
                    yield f"{verb} {'an error' if check.expected == Lit(None) else describe(check.expected)}"
                    return
                said = {key: value.value for key, value in check.expected.fields if isinstance(value, Lit)}
                message = str(said.get("message") or "")
                if call is self._call and (status := self._focal.syntax.exit.fullmatch(message)):
                    yield f"exits with status {status[1]}"
                    return
                for text in dict.fromkeys((message, re.split(r"\n|[.:] ", message)[0])):
                    if text and (quoted := brief(Lit(text + "..." * (text != message)), LONGEST - len(verb) - 1)):
                        yield f"{verb} {quoted}"
                name = str(said.get("name") or "Error")
                yield f"{verb} {said.get('code') or article('error' if name == 'Error' else name)}"
                return

    def _twins(self) -> Iterator[str]:
        for check in self._focal.case.checks:
            one, other = self._source(check.subject), self._source(check.expected)
            if check.op != "equals" or not (one and other) or self._call not in (one, other) or _feeds(other, one):
                continue
            if name := label(other if one is self._call else one):
                yield f"writes the same as {name}" if isinstance(check.subject, Fixture) else f"agrees with {name}"
                return

    def _round_trips(self) -> Iterator[str]:
        focal = self._focal
        for check, first in product(focal.case.checks, focal.case.calls):
            second = self._source(check.subject)
            if check.op not in ("equals", "close") or not second or self._call not in (first, second):
                continue
            # A method that gives back what its receiver was made from may be a plain getter.
            meant = Ref(first.name) in second.args or (check.basis == "predicted" and _feeds(first, second))
            receiver = Ref(first.callee.name) if isinstance(first.callee, Ref) else None
            restores = check.expected in (*first.args, *map(focal.resolved, first.args), receiver)
            if meant and restores and check.expected != Lit("") and "" != label(first) != label(second) != "":
                yield f"is undone by {label(second)}" if first is self._call else f"undoes {label(first)}"
                return

    def _source(self, value: Value) -> Call | None:
        """The call whose whole result this is, as a value, a callback's argument or a file's content."""
        focal = self._focal
        for call in reversed(focal.case.calls):
            match value:
                case Ref(call.name, ()):
                    return call
                case Ref(spy, ("calls", 0, 1)) if Ref(spy) in call.args:
                    return call
                case Fixture("read_file", (name,)):
                    if any(name in walk(focal.resolved(arg)) for arg in call.args):
                        return call
        return None

    def _result(self, *ops: str) -> Iterator[str]:
        """Nothing, or the receiver, says less than any effect does."""
        checks = self._focal.checks(self._call.name)
        wholes = [check for check in checks if isinstance(check.subject, Ref) and not check.subject.path]
        telling = [c for c in wholes if c.op in ops and not is_nothing(c) and not self._is_chained(c, self._call)]
        if telling or (checks and not wholes and "instance" in ops):
            yield from self._any_result()

    def _is_chained(self, check: Check, call: Call) -> bool:
        """Whether the result is the receiver, or something that an earlier link of the chain gave."""
        made = {one.name for one in self._focal.case.calls if Ref(one.name) not in call.args}
        receiver = {call.callee.name} if isinstance(call.callee, Ref) else set()
        return check.op == "same" and isinstance(check.expected, Ref) and check.expected.name in made | receiver

    def _any_result(self) -> Iterator[str]:
        focal = self._focal
        checks = [(c.subject, c) for c in focal.checks(self._call.name) if isinstance(c.subject, Ref)]
        checks = [pair for pair in checks if pair[0].awaited] or checks
        if not checks or focal.fails:
            return
        verb = "resolves to" if checks[0][0].awaited else "creates" if self._call.new else "returns"
        whole = next((check for subject, check in checks if not subject.path), None)
        if whole and whole.op in ("equals", "same") and isinstance(whole.expected, Ref):
            if (position := focal.position(whole.expected)) is not None:
                yield f"{verb} the given {focal.noun(position) or 'argument'}"
                return
            if whole.expected == Ref(focal.receiver or ""):
                yield f"{verb} the same instance"
                return
        kind = focal.expectation(whole) if whole else article(focal.type_of(self._call, checks[0][0].awaited))
        if whole is None or whole.op in ("type", "instance"):
            fields = [(path_text(s.path), c.expected) for s, c in checks if s.path and c.op == "equals"]
            news = [f for f in focal.telling(fields) if focal.position(f[1]) is None and not (whole and is_blank(f[1]))]
            parts = [f"{key} {brief(value)}" for key, value in news]
            yield from (f"{verb} {kind} with {listing(parts[:count])}" for count in (2, 1) if parts)
        elif whole.op == "equals" and not brief(whole.expected) and (text := brief(whole.expected, LONGEST)):
            yield f"{verb} {text}"
        yield f"{verb} {kind}"

    def _later_results(self) -> Iterator[str]:
        """What a later call makes of the result, or finds changed."""
        for call in reversed(self._focal.later):
            for check in self._focal.checks(call.name):
                if not isinstance(check.subject, Ref) or check.subject.path:
                    continue
                if is_nothing(check) or (check.op == "same" and isinstance(call.callee, Ref)):
                    continue
                gives = self._focal.expectation(check)
                if call.callee == Ref(self._call.name):
                    if arguments := _arguments(call):
                        yield f"returns a function that maps {arguments} to {gives}"
                    yield f"returns a function that gives {gives}"
                elif Ref(self._call.name) in call.args:
                    yield f"gives a result that {label(call) or 'a later call'} turns into {gives}"
                else:
                    yield f"leaves {_query(call)} giving {gives}"
                return

    def _state(self) -> Iterator[str]:
        focal = self._focal
        for check in sorted(focal.case.checks, key=lambda check: is_blank(check.expected)):
            if not isinstance(subject := check.subject, Ref) or subject.name == self._call.name:
                continue
            position, now = focal.position(Ref(subject.name)), focal.expectation(check)
            if subject.name == focal.receiver and subject.path and subject.path[0] != "reply" and now != SOMETHING:
                yield f"leaves {path_text(subject.path)} as {now}"
                return
            if position is not None and subject.name in focal.lets and subject.name not in focal.fixtures("spy"):
                name = path_text((focal.noun(position) or "its argument", *subject.path))
                same = check.op == "equals" and not subject.path and check.expected == focal.lets[subject.name]
                yield f"leaves {name} unchanged" if same else f"leaves {name} as {now}"
                return

    def _chaining(self) -> Iterator[str]:
        for call in self._focal.later[-1:]:
            chained = isinstance(call.callee, Ref) and call.callee.name == self._call.name
            if call.callee == Ref(self._call.name):
                yield "returns a function that can be called"
            elif label(call):
                yield f"can be {'chained with' if chained else 'followed by'} {_query(call)}"


def _feeds(first: Call, second: Call) -> bool:
    return any(isinstance(value, Ref) and value.name == first.name for value in walk(second))


def _arguments(call: Call) -> str:
    return brief(ListOf(call.args))[1:-1]


def _query(call: Call) -> str:
    return f"{label(call)}({_arguments(call)})" if label(call) else "a later call"
