"""Titles of tests that go through a driver, in the words of its users: requests and replies, clicks and screens."""

import re
from collections.abc import Iterator, Sequence

from jstc_tui.domain.case import Call, Case, Check, Fixture, ListOf, Lit, Record, Ref, Value, walk
from jstc_tui.domain.entries import PLACEHOLDER, command_words, driver_of, expected_status, label_of
from jstc_tui.domain.text import words
from jstc_tui.oracle.titles import effects
from jstc_tui.oracle.titles.circumstances import Rank, circumstances
from jstc_tui.oracle.titles.focal_call import FocalCall
from jstc_tui.oracle.titles.wording import brief, listing

_MESSAGES = ("error", "message", "detail", "msg")
_ENVELOPE = {*_MESSAGES, "ok", "success", "status", "statusCode"}
_LONGEST_QUOTE = 36
_ACTIONS = {"click": "clicking {}", "fill": "typing in {}", "select": "choosing in {}", "press": "pressing Enter in {}"}
_STATES: dict[tuple[str, Value], str] = {
    ("disabled", Lit(True)): "disables", ("disabled", Lit(False)): "enables", ("checked", Lit(True)): "checks",
    ("checked", Lit(False)): "unchecks", ("value", Lit("")): "clears", ("count", Lit(0)): "hides",
    ("count", Lit(1)): "shows",
}  # fmt: skip


def driven_titles(focal: FocalCall, siblings: Sequence[FocalCall], longest: int) -> Iterator[str]:
    """The best first. There are none for a test without a driver, or one that expects an error."""
    driver = driver_of(focal.call, focal.case.statements)
    if driver is None or focal.case.expects_error:
        return
    others = [one for one in siblings if one is not focal and driver_of(one.call, one.case.statements)]
    wording = {"http_client": _Reply, "command_runner": _Exit, "component": _Screen, "hook": _Hook}[driver.kind]
    said = wording(focal, others)
    ways, whens = list(said.ways()), list(dict.fromkeys(said.whens()))
    for when in (*whens, ""):
        yield from [title for way in ways if len(title := f"{way} {when}".strip()) <= longest][:1]
    yield from (f"{ways[-1]} {one}, {other}" for one in whens for other in whens if one and other and one != other)


def _fields(call: Call, focal: FocalCall) -> dict[str, Value]:
    """What a call is given, by name."""
    found: dict[str, Value] = {}
    params = focal.function.params if focal.function else ()
    for at, value in enumerate(map(focal.resolved, call.args)):
        name = call.keywords[at - len(call.positional)] if at >= len(call.positional) else ""
        name = name or (params[at].name if at < len(params) else "")
        found |= dict(value.fields) if isinstance(value, Record) else {name: value}
    return found


class _Wording:
    def __init__(self, focal: FocalCall, others: Sequence[FocalCall]) -> None:
        self.focal, self.others, self.given = focal, others, _fields(focal.call, focal)
        self.known = {path: one.expected for path, one in focal.known(focal.call.name).items() if one.op == "equals"}
        self.ranked = circumstances(focal)

    def ways(self) -> Iterator[str]:
        raise NotImplementedError

    def whens(self) -> Iterator[str]:
        yield from self.causes()
        yield from self.differences()

    def causes(self) -> Iterator[str]:
        """The surroundings, and what doubles answer. An empty part of a request is seldom the cause."""
        causes = (text for text, rank in self.ranked.items() if rank == Rank.CAUSE)
        return (
            text for text in causes if not re.match(r"for an? empty|when (body|headers|query|form|props) is ", text)
        )

    def differences(self) -> Iterator[str]:
        """The inputs that the others lack, then those that differ. The plainest of the tests needs no word."""
        rivals = [_fields(one.call, one) for one in self.rivals()]
        if all(len(rival) > len(self.given) for rival in rivals):
            yield ""
        lacking = {name: sum(name not in rival for rival in rivals) for name in self.given}
        differing = {name: sum(rival.get(name) != value for rival in rivals) for name, value in self.given.items()}
        for name in sorted(self.given, key=lambda name: (-lacking[name], -differing[name])):
            if differing[name] and name:
                yield self.when(name)

    def rivals(self) -> Sequence[FocalCall]:
        return self.others

    def when(self, name: str) -> str:
        if name not in self.given:
            return f"when {name} is missing"
        value = self.given[name]
        text = "empty" if value in (Lit(""), ListOf(), Record()) else self.focal.shown(value)
        return f"when {name} is {text}" if text else f"with {name}"

    def quoted(self, value: Value | None) -> str:
        return brief(value, _LONGEST_QUOTE) if isinstance(value, Lit) and value.value else ""


class _Reply(_Wording):
    def __init__(self, focal: FocalCall, others: Sequence[FocalCall]) -> None:
        super().__init__(focal, others)
        self.status = expected_status(focal.case)
        self.method, _, self.path = label_of(focal.call).partition(" ")
        names = [part for part in self.path.split("/") if part and not PLACEHOLDER.match(part)]
        owners = re.findall(r"([\w-]+)/:", self.path)
        self.things = " ".join(words(names[-1])) if names else ""
        self.thing = _singular(" ".join(words(owners[-1])) if owners else self.things)

    def ways(self) -> Iterator[str]:
        status, body = self.status, self.known.get(("body",))
        if 300 <= status < 400:
            if location := self.known.get(("location",)):
                yield f"redirects to {getattr(location, 'value', '')}"
            yield "redirects"
        elif self._rejected():
            yield "rejects the form"
        elif view := self.known.get(("view",)):
            yield f"renders {getattr(view, 'value', '')}"
        start = "responds" if status == 200 else f"responds {status}"
        if status < 300 and body == ListOf():
            yield f"{start} with an empty list"
        elif status < 300 and (what := self._contents(body)):
            yield f"{start} with {what}"
        elif status < 300:
            yield from (f"{effect} and responds {status}" for effect in self._effects())
        yield f"responds {status}"

    def _rejected(self) -> list[str]:
        """The fields of its forms that validation objects to."""
        forms = (value for path, value in self.known.items() if path[:1] == ("errors",) and len(path) == 2)
        return [str(part.value) for form in forms for part in walk(form) if isinstance(part, Lit)]

    def _effects(self) -> list[str]:
        return [text for effect in effects.EFFECTS for text in effect(self.focal)][:1]

    def _contents(self, body: Value | None) -> str:
        keys = [str(path[1]) for path in self.known if len(path) == 2 and path[0] == "body"]
        is_list = isinstance(body, ListOf) or ("body", 0) in {path[:2] for path in self.known}
        is_collection = self.things != _singular(self.things)
        if is_list or (self.things in keys and is_collection):
            return f"the {self.things}" if self.things else "a list"
        if keys and is_collection and self.thing and not set(keys) <= _ENVELOPE:
            kind = {"POST": "new ", "PUT": "updated ", "PATCH": "updated "}.get(self.method, "")
            ends_in_key = bool(PLACEHOLDER.match(self.path.rstrip("/").rpartition("/")[2]))
            return f"the {kind}{_singular(self.things)}" if ends_in_key or self.status == 201 else f"the {self.things}"
        short = brief(body, 24) if body and not self.focal.syntax.names_tests else ""
        keys = [key for key in keys if key not in _ENVELOPE] or keys
        return short or self._message() or (f"the {listing(keys[:3])}" if keys else "")

    def whens(self) -> Iterator[str]:
        earlier = [call for call in self.focal.earlier if driver_of(call, self.focal.case.statements)]
        if earlier and earlier[-1].callee == self.focal.call.callee:
            before = _fields(earlier[-1], self.focal)
            changed = [name for name, value in self.given.items() if before.get(name) != value]
            yield f"for a second one with another {listing(changed[:2])}" if changed else "when the request is repeated"
        if rejected := self._rejected():
            yield f"when {listing(rejected[:3])} are invalid" if rejected[1:] else self.when(rejected[0])
        elif self.status >= 400:
            yield from self._refusals()
        elif earlier and self.status == 204 and ":" in self.path:
            yield f"for an existing {self.thing}"
        elif not self.rivals() or (not earlier and all(len(_steps(one.case)) > 1 for one in self.rivals())):
            yield ""
        yield from self.causes()
        if self.status >= 400 and (message := self._message()):
            yield f"with {message}"
        yield from (f"after {label_of(call)}" for call in earlier[-1:])
        branches = [text for text, rank in self.ranked.items() if rank < Rank.INPUT and text.startswith("when ")]
        yield from (text for text in branches if self.ranked[text] == Rank.CHOICE)
        yield from self.differences()
        yield from branches

    def rivals(self) -> Sequence[FocalCall]:
        return [one for one in self.others if expected_status(one.case) == self.status]

    def _refusals(self) -> Iterator[str]:
        params = self.focal.function.params if self.focal.function else ()
        wanted = {one.name: list(dict.fromkeys(c.path[0] for c in one.clues if c.path)) for one in params if one.named}
        said = " ".join(word for check in self._checks() for word in _words_in(check.expected))
        if self.status == 404 and self.thing and ":" in self.path:
            yield f"when there is no such {self.thing}"
        headers = wanted.get("headers", [])
        is_bare = "headers" not in self.focal.call.keywords and not self.focal.case.fixtures("double")
        if self.status in (401, 403) and headers and is_bare:
            yield f"without the {headers[0]} header" if len(headers) == 1 else "without credentials"
        names = dict.fromkeys((*self.given, *(key for keys in wanted.values() for key in keys)))
        blamed = [name for name in names if words(name) and f" {' '.join(words(name))} " in f" {said} "]
        if blamed and self.status in (400, 422):
            missing = [name for name in blamed if name not in self.given]
            yield f"when {listing(missing[:3])} are missing" if missing[1:] else self.when((missing or blamed)[0])

    def _checks(self) -> list[Check]:
        return self.focal.checks(self.focal.call.name)

    def _message(self) -> str:
        texts = (value for path, value in self.known.items() if path and path[-1] in (*_MESSAGES, "text"))
        return next(filter(None, map(self.quoted, texts)), "")


def _singular(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])ies$", "y", re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|(?<![su])(?<!ie)s$", "", noun))


def _words_in(value: Value) -> Iterator[str]:
    """Of its texts, and of the keys under which it lists errors."""
    for part in walk(value):
        if isinstance(part, Record):
            yield from (word for key, _ in part.fields if key not in _MESSAGES for word in words(key))
        elif isinstance(part, Lit) and isinstance(part.value, str):
            yield from words(part.value)


class _Exit(_Wording):
    def ways(self) -> Iterator[str]:
        if status := expected_status(self.focal.case):
            yield f"exits with {status}"
            return
        lines = str(getattr(self.known.get(("text",)), "value", "")).strip().splitlines()
        if lines and (line := self.quoted(Lit(lines[0]))):
            yield f"prints {line}"
        yield from [text for effect in effects.EFFECTS for text in effect(self.focal)][:1]
        yield "prints its result" if lines else "succeeds"

    def whens(self) -> Iterator[str]:
        yield from self.causes()
        if self.focal.call.keywords:
            yield f"with {listing(self.focal.call.keywords[:2])}"
        yield from self.differences()
        typed = [str(word.value) for word in command_words(self.focal.call) if isinstance(word, Lit)]
        yield f"for {' '.join(typed)}" if typed else "without arguments"


class _Screen(_Wording):
    def ways(self) -> Iterator[str]:
        by_verb: dict[str, list[str]] = {}
        for check in self.focal.case.checks:
            match check.subject:
                case Fixture("on_screen", (Lit(str(by)), Lit(str(name)), Lit(str(state)))):
                    verb = _STATES.get((state, check.expected)) or ("shows" if state == "count" else "sets")
                    by_verb.setdefault(verb, []).append(self._element(by, name, verb, state))
        called = list(self._calls())
        if "shows" not in by_verb and "enables" in by_verb and not self.later():
            by_verb["shows"] = by_verb.pop("enables")
        verbs = sorted(by_verb, key=lambda verb: (verb in ("hides", "enables"), verb == "shows" and not self.later()))
        said = [f"{verb} {listing(list(dict.fromkeys(by_verb[verb]))[:3])}" for verb in verbs]
        yield from (*called[:1], *said[:1], *called[1:], *(f"{verb} {by_verb[verb][0]}" for verb in verbs), "renders")

    def _element(self, by: str, name: str, verb: str, state: str) -> str:
        prop = next((key for key, value in self.given.items() if value == Lit(name)), "")
        text = f"the {' '.join(words(prop))}".replace("the children", "its children") if prop else ""
        text = text or (self.quoted(Lit(name)) if by == "text" or name else f"the {by}") or "a text"
        return f"the {state} of {text}" if verb == "sets" else text

    def _calls(self) -> Iterator[str]:
        spies = {value.name: key for key, value in self.given.items() if isinstance(value, Ref)}
        for name, key in spies.items():
            known = self.focal.known(name)
            if not known:
                continue
            if getattr(known.get(("calls",)), "expected", None) in (ListOf(), Lit(0)):
                yield f"does not call {key}"
                continue
            if (first := known.get(("calls", 0, 0))) and first.op == "equals" and (text := brief(first.expected)):
                yield f"calls {key} with {text}"
            yield f"calls {key}"

    def later(self) -> list[Call]:
        return [call for call in self.focal.later if driver_of(call, self.focal.case.statements)]

    def rivals(self) -> Sequence[FocalCall]:
        return [one for one in self.others if _steps(one.case) == _steps(self.focal.case)]

    def whens(self) -> Iterator[str]:
        steps = list(dict.fromkeys(map(self.step, self.later())))
        if not steps:
            yield from super().whens()
            return
        after = f"after {steps[-1]}{' again' * (_steps(self.focal.case)[-2:-1] == _steps(self.focal.case)[-1:])}"
        yield from (f"{after} {cause}" for cause in self.causes())
        yield from (after, f"after {listing(steps[-2:])}")
        yield from (f"{after} {when}" for when in self.differences() if when)

    def step(self, call: Call) -> str:
        action, by, name = map(str, call.callee.path[:3])
        return _ACTIONS[action].format(self.quoted(Lit(name)) or f"the {by}")


def _steps(case: Case) -> list[tuple[str | int, ...]]:
    return [call.callee.path for call in case.calls if driver_of(call, case.statements)]


class _Hook(_Screen):
    def ways(self) -> Iterator[str]:
        known = self.focal.known(self.focal.receiver)
        values = {path[1:]: one.expected for path, one in known.items() if len(path) < 3 and one.op == "equals"}
        said = [
            (str(path[0]) if path and isinstance(path[0], str) else "its value", brief(value) or "a new value")
            for path, value in values.items()
            if path or not isinstance(value, Record)
        ]
        if self.later():
            yield from (f"sets {name} to {text}" for name, text in said[:1])
        else:
            yield from (f"starts with {name} at {text}".replace("its value at ", "") for name, text in said[:1])
        yield from self._calls()
        yield "updates" if self.later() else "starts"

    def step(self, call: Call) -> str:
        name = call.callee.path[-1]
        return str(name) if name != "current" and str(name).isidentifier() else "calling its function"
