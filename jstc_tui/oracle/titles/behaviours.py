"""What a test's checks say that its call does."""

import re
from collections.abc import Iterator
from itertools import product

from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import Call, Check, Fixture, ListOf, Lit, Ref, Value, type_of, walk
from jstc_tui.domain.doubles import doubled
from jstc_tui.domain.text import words
from jstc_tui.oracle.effects import answers
from jstc_tui.oracle.titles import doubles, effects, purposes
from jstc_tui.oracle.titles.focal_call import FocalCall, label
from jstc_tui.oracle.titles.wording import (
    article,
    emptiness,
    is_blank,
    is_function,
    is_nothing,
    kind_of,
    listing,
    opening,
    wording_of,
)

_PREDICATE = re.compile(r"(is|validate|valid|matches)\b(?!.*\b(empty|blank|null|none|nil|not|invalid|missing)\b)")
_IDLE = ("does not", "leaves", "calls back with an empty", "streams nothing")
VAGUE = ("returns a working function", "gives the expected result")
_PLAINER_THAN_A_NAME = ("writes", "appends", "passes", "prints", "responds", "sets", "streams")
_SHORT_MESSAGE = 32
_TRUE_OF_MANY = ("writes the file", "prints a message")


class Behaviours:
    """`ways` want a circumstance after them, and the most telling is first. There is always one."""

    def __init__(self, focal: FocalCall) -> None:
        self._focal, self._call = focal, focal.call
        ending = [call.name for call in (self._call, *focal.later)]
        self._thrown = next((c for c in focal.case.checks if c.expects_error and _variable(c) in ending), None)
        checks = focal.checks(self._call.name)
        wholes = (c for c in checks if isinstance(c.subject, Ref) and not c.subject.path)
        self._result = next((c for c in wholes if c.op in ("equals", "close", "same")), None)
        self._gives = "resolves to" if any(getattr(c.subject, "awaited", False) for c in checks) else "returns"
        is_void = self._result is not None and is_nothing(self._result) and len(focal.case.checks) > 1
        if self._result and self._result.expected == Lit(None) and any(doubled(focal.case)):
            is_void = False  # it is asserted only where it is an answer
        if self._result and (is_void or self._is_chained(self._result)):
            self._result, checks = None, [check for check in checks if check != self._result]
        failures, special = [*self._errors(), *effects.reported_errors(focal)], list(self._special())
        caused = [text for effect in effects.EFFECTS for text in effect(focal)]
        effect = caused[0] if caused and not checks else ""
        self.works = not (failures or special or effect.startswith(_IDLE))  # it does what the function is for
        self.named = purposes.named(focal, self._result is not None) if self.works else ""
        found = [
            *special,
            *self._made(),
            *doubles.commands_run(focal),
            *doubles.reports(focal),
            effect * (effect.startswith(_PLAINER_THAN_A_NAME) and effect not in _TRUE_OF_MANY),
            self.named,
            *caused,
        ]
        self.ways = list(
            dict.fromkeys(filter(None, failures or [*found, *self._contents(), *doubles.verified_calls(focal)]))
        ) or [self._last_resort()]

    def _errors(self) -> Iterator[str]:
        if not self._thrown:
            return
        error = self._error()
        name, code = str(error.get("name") or "Error"), error.get("code")
        status = self._focal.syntax.exit.fullmatch(str(error.get("message")))
        thrower = next((call for call in self._focal.later if call.name == _variable(self._thrown)), None)
        what = code if str(code).isupper() else article("error" if name in ("Error", "Exception") else name)
        if status or (name == "SystemExit" and code is not None):
            yield f"exits with status {status[1] if status else code}"
        elif thrower:
            yield f"makes {label(thrower) or 'a later call'} fail"
        else:
            yield from (
                (f"throws {what}", "throws") if self._thrown.op == "throws" else (f"rejects with {what}", "fails")
            )

    def _error(self) -> dict[str, object]:
        fields = getattr(self._thrown.expected, "fields", ()) if self._thrown else ()
        return {key: value.value for key, value in fields if isinstance(value, Lit)}

    def _is_chained(self, check: Check) -> bool:
        """Whether the result is the receiver, or something that an earlier link of the chain gave."""
        made = {one.name for one in self._focal.case.calls if Ref(one.name) not in self._call.args}
        return check.op == "same" and getattr(check.expected, "name", "") in {*made, self._focal.receiver}

    def _special(self) -> Iterator[str]:
        """A result that is no piece of work: the input itself, nothing, a verdict, or one of the code's constants."""
        focal = self._focal
        if not self._result:
            return
        result = self._result.expected
        constants: list[Value] = [*map(Lit, focal.function.constants if focal.function else ())]
        if is_blank(result) or result == Lit(True):
            yield f"{self._gives} {focal.shown(result)}"
        elif focal.inputs and focal.resolved(result) == focal.inputs[0][1] and not focal.earlier[1:]:
            name = " ".join(words(focal.inputs[0][0]))
            yield f"{self._gives} the {name if len(name) > 3 else 'input'} unchanged"
        elif any(result in answers(Ref(name), focal.case) for name in focal.fixtures("spy")):
            yield f"{self._gives} what the callback gives"
        elif fallback := self._fallback(result):
            yield f"{self._gives} the {' '.join(words(fallback))}"
        elif isinstance(result, Ref) and is_function(focal.resolved(result)) and result in self._call.args:
            yield f"{self._gives} the function that it is given"
        elif result in constants and focal.shown(result):
            yield f"{self._gives} {focal.shown(result)}"

    def _fallback(self, result: Value) -> str:
        """The later parameter that the result comes from, as a default does."""
        given = zip(self._call.args[1:], self._focal.arguments[1:], strict=True)
        is_text = type_of(result) == "string"
        return next(
            (name for arg, (name, value) in given if is_text and result in (value, *answers(arg, self._focal.case))), ""
        )

    def _made(self) -> Iterator[str]:
        """What a constructor keeps."""
        focal = self._focal
        if not (focal.function and focal.function.kind == "constructor"):
            return
        if not focal.own:
            getter = re.fullmatch("get_?(.+)", label(self._call))
            shown = self._result and focal.shown(self._result.expected)
            if getter and len(focal.earlier) == 1 and not self._call.args and (shown or not focal.earlier[0].args):
                yield f"starts with {f'{shown} as its' if shown else 'the default'} {' '.join(words(getter[1]))}"
            return
        fields = focal.fields(self._call.name)
        if kept := focal.kept(self._call.name):
            yield f"keeps the given {listing(kept[:2])}"
        elif fields and not focal.fixtures("watch_events"):
            telling = sorted(fields, key=lambda key: is_blank(fields[key]))
            start = "starts with no" if emptiness(fields[telling[0]]) else "starts with the default"
            yield f"{'sets up' if self._call.args else start} {listing(telling[: 1 if 'no' in start else 2])}"

    def _contents(self) -> Iterator[str]:
        focal = self._focal
        result = self._result.expected if self._result else None
        if result and (text := focal.shown(result)):
            yield f"{self._gives} {text}"
        fields = [key for key, value in focal.fields(self._call.name).items() if not is_blank(value)]
        if fields and not self._call.new:
            yield f"{self._gives} the {listing(fields[:3] if len(listing(fields[:3])) < 30 else fields[:1])}"
        if isinstance(result, ListOf) and re.fullmatch("[a-z]+[^s]s", label(self._call)):
            yield f"{self._gives} the {label(self._call)}"
        if result and not isinstance(result, Ref):
            yield f"{self._gives} {kind_of(result) or 'a string'}"
        for check in focal.checks(self._call.name):
            if check.op == "matches" and (size := re.search(r"\{(\d+)}\$$", str(getattr(check.expected, "value", "")))):
                is_uuid = "{4}" in str(check.expected)
                yield f"{self._gives} {'a UUID' if is_uuid else f'a token of {size[1]} characters'}"
            if check.op == "instance" and not getattr(check.subject, "path", ()) and isinstance(check.expected, Lit):
                yield f"{'creates' if self._call.new else self._gives} {article(str(check.expected.value))}"

    def _last_resort(self) -> str:
        focal = self._focal
        objects = (focal.receiver, *(call.name for call in reversed(focal.earlier)))
        if fields := next(filter(None, map(focal.fields, objects)), {}):
            settings = [f"{key} to {text}" for key, value in fields.items() if (text := focal.shown(value))]
            return f"sets {listing((settings or [*fields])[:2])}"
        if path := next((path for name in objects if name for path in focal.known(name) if len(path) > 1), None):
            return f"updates its {' '.join(words(str(path[0])))}"
        if any(self._is_chained(check) for check in focal.checks(self._call.name)):
            return "can be chained"
        if any(call.callee == Ref(self._call.name) for call in focal.later):
            return VAGUE[0]
        if focal.own and focal.checks(self._call.name) and (named := purposes.named(focal, has_result=True)):
            return named
        return VAGUE[1] if focal.case.checks or focal.case.opaque else "does not throw"

    def verdict(self) -> str:
        """The verb for a function that says whether its input is valid."""
        focal = self._focal
        name = " ".join(words(short_name(focal.function))) if focal.function and focal.own else ""
        required = [param for param in focal.function.params if not param.optional] if focal.function else []
        if not (self._result and _PREDICATE.match(name) and len(required) == 1 and focal.inputs):
            return ""
        if self._result.expected == focal.inputs[0][1]:
            return ""  # it hands back what it has checked
        return "accepts" if self._result.expected == Lit(True) else "rejects" * (self._result.expected == Lit(False))

    def turns(self) -> str:
        """A short input and its result, where one is a text and is made from the other."""
        focal = self._focal
        if not (self._result and self._result.op == "equals" and self.works and focal.inputs) or focal.receiver:
            return ""
        if any(doubled(focal.case)):  # the result is made from a reply
            return ""
        given, result = focal.inputs[0][1], self._result.expected
        before, after = focal.shown(given), focal.shown(result)
        others = {type_of(value) for _, value in focal.inputs[1:]} - {"object", "boolean"}
        is_alone = not others or (others == {"number"} and type_of(given) == "string")
        is_text = "string" in (type_of(given), type_of(result))
        is_short = isinstance(given, Lit) or len(before + after) < 30
        return f"turns {before} into {after}" if before and after and is_text and is_alone and is_short else ""

    def complete(self) -> Iterator[str]:
        """Titles that need no circumstance."""
        focal = self._focal
        message = wording_of(self._thrown)
        if self._thrown and self.ways[0].startswith(("throws", "rejects")):
            given = [
                str(value.value) for _, value in focal.inputs if isinstance(value, Lit) and type_of(value) == "string"
            ]
            whole = message.rstrip(".:' ")
            for text in (whole, opening(message)) if len(whole) < _SHORT_MESSAGE else (opening(message), whole):
                text = _before(text, given)
                if " " in text and text.isprintable() and not re.fullmatch("'[^']*'", text):
                    yield f"{'throws' if self._thrown.op == 'throws' else 'rejects with'} {text!r}"
        if self._thrown and not message and len(words(str(self._error().get("name") or ""))) > 3:
            yield self.ways[0]  # the name of its class is a message
        if not self._thrown and " " in (told := opening(effects.reported_message(focal))):
            verb = "emits" if self.ways[0].startswith("emits") else "calls back with"
            yield f"{verb} {told!r}"
        if (verdict := self.verdict()) and focal.function and (claim := purposes.claimed(focal.function)):
            invalid = claim.replace("a valid ", "an invalid ") if "a valid " in claim else f"what is not {claim}"
            yield f"{verdict} {claim if verdict == 'accepts' else invalid}"

    def relations(self) -> Iterator[str]:
        """With a twin, with an inverse, or between two inputs."""
        focal = self._focal
        if self._result and (judgement := purposes.judgement(focal, self._result.expected)):
            yield judgement
        for check in focal.case.checks:
            one, other = self._source(check.subject), self._source(check.expected)
            if check.op != "equals" or not (one and other) or self._call not in (one, other) or _feeds(other, one):
                continue
            if name := label(other if one is self._call else one):
                yield f"writes the same as {name}" if isinstance(check.subject, Fixture) else f"agrees with {name}"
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


def _before(message: str, inputs: list[str]) -> str:
    """Up to where it quotes one of them, which a title would only repeat."""
    quoted = (re.search(rf"(?<!\w){re.escape(one)}(?!\w)", message) for one in inputs if len(one) > 1)
    start = min((found.start() for found in quoted if found), default=None)
    return message if start is None else re.sub(r"( (for|of|to|in|at|from|near))?\W*$", "", message[:start])


def _variable(check: Check) -> str:
    return check.subject.name if isinstance(check.subject, Ref) else ""


def _feeds(first: Call, second: Call) -> bool:
    return any(isinstance(value, Ref) and value.name == first.name for value in walk(second))
