"""Titles that are true by construction: each says what a check asserts, and for which inputs."""

import re
from collections.abc import Iterator, Sequence

from jstc_tui.domain.case import (
    Call,
    Case,
    Check,
    Export,
    Fixture,
    Let,
    ListOf,
    Lit,
    Record,
    Ref,
    Value,
    children,
)
from jstc_tui.domain.code import Function
from jstc_tui.domain.outcome import Goal, Outcome
from jstc_tui.generation.wording import (
    Known,
    article,
    brief,
    counted,
    describe,
    expectation,
    is_error,
    is_function,
    is_nothing,
    known_length,
    listing,
    path_text,
)

LONGEST = 80
_LONGEST_CONDITION = 40


def title(case: Case, function: Function | None, outcome: Outcome, gained: Sequence[Goal]) -> str:
    """The most telling behaviour that `case.checks` hold, with as much of its circumstances as fits."""
    if not case.calls:
        return _without_calls(case, function)
    story = _Story(case, function, outcome)
    behaviours = list(story.behaviours())
    circumstances = [*story.circumstances(gained), ""]
    # A shorter way to say the behaviour is better than leaving out when it happens.
    titles = (f"{behaviour} {when}".strip() for when in circumstances for behaviour in behaviours)
    if story.fails and len(behaviours[0]) > LONGEST // 2:  # a long message says when it happens by itself
        titles = (f"{behaviour} {when}".strip() for behaviour in behaviours for when in circumstances)
    return next((text for text in titles if len(text) <= LONGEST), behaviours[0][: LONGEST - 3] + "...")


def _without_calls(case: Case, function: Function | None) -> str:
    if function and case.checks:
        return f"is {expectation(case.checks[-1])}"
    names = [c.subject.path[-1] for c in case.checks if isinstance(c.subject, Export) and c.subject.path]
    if names:
        names = list(dict.fromkeys(names))
        text = f"exports {listing(names)}"
        return text if len(text) <= LONGEST else f"exports {names[0]} and {counted(len(names) - 1, 'other name')}"
    return f"exports {expectation(case.checks[0])}" if case.checks else "passes its own assertions"


def _label(call: Call) -> str:
    return str(call.callee.path[-1]) if call.callee.path else ""


class _Story:
    """A case, seen from the call that it is about."""

    def __init__(self, case: Case, function: Function | None, outcome: Outcome) -> None:
        self.case, self.function, self.outcome = case, function, outcome
        self.lets = {s.name: s.value for s in case.statements if isinstance(s, Let)}
        self.own = [call for call in case.calls if self._is_own(call)]
        self.call = (self.own or case.calls)[-1]
        position = case.calls.index(self.call)
        self.earlier, self.later = case.calls[:position], case.calls[position + 1 :]
        self.fails = any(check.op in ("throws", "rejects") for check in self._checks(self.call.name))
        self.receiver = self.call.callee.name if isinstance(self.call.callee, Ref) else None

    def _is_own(self, call: Call) -> bool:
        if self.function is None:
            return False
        if isinstance(call.callee, Ref):
            return bool(self.function.member) and _label(call) == self.function.member
        return call.callee == self.function.access

    def _checks(self, name: str | None) -> list[Check]:
        return [c for c in self.case.checks if isinstance(c.subject, Ref) and c.subject.name == name]

    def _known(self, name: str) -> Known:
        """What the checks say about each path into a variable. A list that must be equal speaks for its items."""
        known: Known = {}

        def note(path: tuple[str | int, ...], check: Check) -> None:
            known.setdefault(path, check)
            if check.op == "equals" and isinstance(check.expected, ListOf):
                for position, item in enumerate(check.expected.items):
                    note((*path, position), Check(check.subject, "equals", item))

        for check in self._checks(name):
            assert isinstance(check.subject, Ref)
            note(check.subject.path, check)
        return known

    def _fixtures(self, kind: str) -> list[str]:
        return [name for name, value in self.lets.items() if isinstance(value, Fixture) and value.kind == kind]

    def _parameter(self, position: int) -> str:
        params = self.function.params if self.function and self.own else ()
        position = self.call.position_of(position, [param.name for param in params])
        named = position < len(params) and not params[position].rest and params[position].name.isidentifier()
        return params[position].name if named else ""

    def _position(self, value: Value) -> int | None:
        return next((at for at, arg in enumerate(self.call.args) if value in (arg, self._resolved(arg))), None)

    def _resolved(self, value: Value) -> Value:
        return self.lets.get(value.name, value) if isinstance(value, Ref) and not value.path else value

    def behaviours(self) -> Iterator[str]:
        """One behaviour, in full and then more briefly."""
        sources = (self._errors, self._relations, self._callbacks, self._events, self._effects, self._result)
        for source in (*sources, self._state, self._dull_result):
            if found := list(source()):
                yield from found
                return
        yield "passes its own assertions" if self.case.opaque or self.case.checks else "does not throw"

    def _errors(self) -> Iterator[str]:
        for call in (self.call, *self.later):
            for check in self._checks(call.name):
                if check.op not in ("throws", "rejects"):
                    continue
                verb = "throws" if check.op == "throws" else "rejects with"
                if call is not self.call:
                    verb = f"is followed by {_label(call) or 'a call'}, which {verb}"
                if not isinstance(check.expected, Record):
                    yield f"{verb} {'an error' if check.expected == Lit(None) else describe(check.expected)}"
                    return
                said = {key: value.value for key, value in check.expected.fields if isinstance(value, Lit)}
                if said.get("message") and (message := brief(Lit(said["message"]), LONGEST - len(verb) - 1)):
                    yield f"{verb} {message}"
                name = str(said.get("name") or "Error")
                yield f"{verb} {said.get('code') or article('error' if name == 'Error' else name)}"
                return

    def _relations(self) -> Iterator[str]:
        for check in self.case.checks:
            subject, expected = check.subject, check.expected
            if check.op != "equals" or not isinstance(subject, Ref) or subject.path:
                continue
            calls = {call.name: call for call in self.case.calls}
            other = calls.get(subject.name)
            if isinstance(expected, Ref) and not expected.path and {subject.name, expected.name} <= calls.keys():
                other = calls[expected.name] if other is self.call else other
                if self.call.name in (subject.name, expected.name) and other and _label(other):
                    yield f"agrees with {_label(other)}"
            elif other and other in self.later and _label(other):
                takes_result = any(isinstance(arg, Ref) and arg.name == self.call.name for arg in children(other))
                if takes_result and self._position(expected) is not None:
                    yield f"is undone by {_label(other)}"

    def _role(self, spy: Ref) -> str:
        """What the function under test knows a spy as, if it gets it."""
        for position, arg in enumerate(self.call.args):
            name = self._parameter(position) if len(self._parameter(position)) > 2 else ""
            if arg == spy:
                return name or "the callback"
            holder = self._resolved(arg)
            for key, value in holder.fields if isinstance(holder, Record) else ():
                if value == spy:
                    return path_text((name, key) if name else (key,))
        return ""

    def _callbacks(self) -> Iterator[str]:
        for name in self._fixtures("spy"):
            label, known = self._role(Ref(name)), self._known(name)
            if not label:
                continue
            times = known_length(known, ("calls",))
            first, second = known.get(("calls", 0, 0)), known.get(("calls", 0, 1))
            if times == 0:
                yield f"does not call {label}"
            elif times and times > 1:
                yield f"calls {label} {times} times"
            elif is_error(known, ("calls", 0, 0)):
                yield "calls back with an error"
            elif self.function and self.function.style == "callback" and first and is_nothing(first):
                yield f"calls back with {expectation(second)}" if second else "calls back without an error"
            elif first:
                yield f"calls {label} with {expectation(first)}"
            elif times:
                yield f"calls {label} once"
            else:
                continue
            return

    def _events(self) -> Iterator[str]:
        for name in self._fixtures("watch_events"):
            known = self._known(name)
            events: list[str] = []
            while (check := known.get((len(events), 0))) and isinstance(check.expected, Lit):
                events.append(str(check.expected.value))
            if events := list(dict.fromkeys(events)):
                yield f"emits {', then '.join(events)}"
                yield f"emits {events[0]}"
                return
        for name in self._fixtures("watch_stream"):
            if (check := self._known(name).get(())) and check.op == "equals":
                yield "streams nothing" if check.expected == ListOf() else f"streams {expectation(check)}"
                return

    def _effects(self) -> Iterator[str]:
        for check in self.case.checks:
            match self._resolved(check.subject), check.expected:
                case Fixture("printed"), Lit(str(text)) if check.op == "equals" and text:
                    yield f"prints {brief(Lit(text.strip()), 40) or counted(len(text.splitlines()), 'line')}"
                    return
                case Fixture("read_file", (Lit(name),)), content if content not in self._contents(name):
                    yield f"leaves {expectation(check)} in {name}"
                    yield f"writes {name}"
                    return
        for check in self.case.checks:
            if self._resolved(check.subject) == Fixture("list_files") and isinstance(check.expected, ListOf):
                left = {str(item.value).rstrip("/") for item in check.expected.items if isinstance(item, Lit)}
                removed = [name for name in self._paths("temp_file", "temp_folder") if name not in left]
                existing = self._paths("temp_file", "temp_folder")
                created = [p for p in self._paths("temp_path") if p in left and not any(p in e for e in existing)]
                changes = [
                    f"{v} {listing(names)}" for v, names in (("creates", created), ("removes", removed)) if names
                ]
                if changes and not self.earlier and not self.later:
                    yield " and ".join(changes)

    def _paths(self, *kinds: str) -> list[str]:
        names = [v.args[0] for v in self.case.values() if isinstance(v, Fixture) and v.kind in kinds and v.args]
        plain = [str(name.value) for name in names if isinstance(name, Lit)]
        return [name for name in dict.fromkeys(plain) if re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", name)]

    def _contents(self, name: object) -> list[Value]:
        """What a file held before the call."""
        held: list[Value] = []
        for value in self.case.values():
            match value:
                case Fixture("temp_file", (Lit(file), *content)) if file == name:
                    held += content or [Lit("")]
                case Fixture("temp_folder", (Lit(folder), Record(files))):
                    held += [content for file, content in files if f"{folder}/{file}" == name]
        return held

    def _result(self) -> Iterator[str]:
        checks = self._checks(self.call.name)
        if not all(is_nothing(check) or check.expected == Ref(self.receiver or "") for check in checks):
            yield from self._dull_result()

    def _dull_result(self) -> Iterator[str]:
        checks = [(c.subject, c) for c in self._checks(self.call.name) if isinstance(c.subject, Ref)]
        checks = [pair for pair in checks if pair[0].awaited] or checks
        if not checks:
            return
        verb = "resolves to" if checks[0][0].awaited else "creates" if self.call.new else "returns"
        whole = next((check for subject, check in checks if not subject.path), None)
        news = [(s, c) for s, c in checks if s.path and c.op == "equals" and self._position(c.expected) is None]
        parts = [f"{path_text(s.path)} {text}" for s, c in news if (text := brief(c.expected))]
        if whole and whole.op in ("equals", "same"):
            position = self._position(whole.expected)
            if whole.expected == Ref(self.receiver or ""):
                yield f"{verb} the same instance"
                return
            if position is not None and isinstance(whole.expected, Ref):
                yield f"{verb} the given {self._parameter(position) or 'argument'}"
                return
        kind = expectation(whole) if whole else article(self._type_of(self.call, checks[0][0].awaited))
        if parts and (whole is None or whole.op in ("type", "instance")):
            yield f"{verb} {kind} with {listing(parts[:2])}"
            yield f"{verb} {kind} with {parts[0]}"
        elif whole and whole.op == "equals" and not brief(whole.expected) and (text := brief(whole.expected, LONGEST)):
            yield f"{verb} {text}"
        yield f"{verb} {kind}"

    def _type_of(self, call: Call, awaited: bool) -> str:
        position = self.case.statements.index(call)
        if position >= len(self.outcome.results):
            return "value"
        result = self.outcome.results[position]
        return (result.resolved_type if awaited else result.type) or "value"

    def _state(self) -> Iterator[str]:
        for call in reversed(self.later):
            for check in self._checks(call.name):
                if isinstance(check.subject, Ref) and not check.subject.path:
                    query = f"{_label(call)}({brief(ListOf(call.args))[1:-1]})" if _label(call) else "a later call"
                    yield f"leaves {query} giving {expectation(check)}"
                    return
        for check in self.case.checks:
            if isinstance(subject := check.subject, Ref) and subject.name != self.call.name:
                position = self._position(Ref(subject.name))
                if subject.name == self.receiver and subject.path:
                    yield f"leaves {path_text(subject.path)} as {expectation(check)}"
                    return
                if position is not None:
                    name = path_text((self._parameter(position) or "its argument", *subject.path))
                    same = check.op == "equals" and not subject.path and check.expected == self.lets.get(subject.name)
                    yield f"leaves {name} unchanged" if same else f"leaves {name} as {expectation(check)}"
                    return

    def circumstances(self, gained: Sequence[Goal]) -> Iterator[str]:
        """Ways to say when the behaviour shows, the best first."""
        given = [(self._parameter(at), self._resolved(arg)) for at, arg in enumerate(self.call.args)]
        given = [(name, value) for name, value in given if not is_function(value)]
        passed = {value.name for _, value in given if isinstance(value, Ref)}
        steps = [
            _label(c) for c in self.earlier if (isinstance(c.callee, Ref) or c in self.own) and c.name not in passed
        ]
        after = f"after {listing(list(dict.fromkeys(steps)))}" if steps and all(steps) else ""
        inputs = [self._input(name, value, alone=len(given) == 1) for name, value in given]
        exact = f"for {listing(inputs)}" if inputs else ""
        if not self.call.args and self._parameter(0):
            exact = "with no arguments"
        plain = all(brief(value) or isinstance(value, Fixture) for _, value in given) and bool(exact)
        conditions = list(self._conditions(gained))
        yield from conditions[: 0 if plain else 1]
        if not plain and given and all(whole := [brief(value, LONGEST) for _, value in given]):
            yield f"for {listing(whole)} {after}".strip()
        yield from filter(None, (f"{exact} {after}".strip(), *conditions, exact, after))
        if len(inputs) > 1:
            yield from (f"given {text}" for text in reversed(inputs))

    def _input(self, name: str, value: Value, alone: bool) -> str:
        noun = name if len(name) > 2 else ""
        match value:
            case Lit(int(number) | float(number)) if number < 0 and alone:
                return f"a negative {noun or 'number'}"
            case Fixture("temp_path") if not self.earlier:
                return "a missing path"
            case Ref(variable, (), awaited):
                return next((self._made_by(call, awaited) for call in self.earlier if call.name == variable), "a value")
        text = describe(value)
        return f"{noun} {text}" if noun and not alone and text == brief(value) else text

    def _made_by(self, call: Call, awaited: bool) -> str:
        written = _label(call) and brief(ListOf(call.args), 20)
        if written and isinstance(call.callee, Export):
            return f"{_label(call)}({written[1:-1]})"
        return article(self._type_of(call, awaited))

    def _conditions(self, gained: Sequence[Goal]) -> Iterator[str]:
        function = self.function
        if function is None or len(self.own) != 1:
            return
        for goal in gained:
            inside = goal.file == function.file and function.line <= goal.line <= function.end_line
            # Both arms of a loop's branch can be taken in one call, and then neither describes it.
            twin = any(o is not goal and (o.kind, o.line, o.text) == (goal.kind, goal.line, goal.text) for o in gained)
            readable = 0 < len(goal.text) <= _LONGEST_CONDITION and "\n" not in goal.text
            if inside and readable and not twin and goal.kind == "branch" and goal.construct in ("if", "ternary"):
                if goal.arm == "true":
                    yield f"when {goal.text}"
            elif inside and readable and goal.kind == "branch" and goal.construct == "switch" and goal.arm != "default":
                yield f"when {goal.text} is {goal.arm.removeprefix('case ')}"
