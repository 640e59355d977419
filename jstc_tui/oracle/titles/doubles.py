"""Words for what a test's doubles reply, and for the calls to them that it verifies."""

import re
from collections.abc import Iterator

from jstc_tui.domain.case import Fixture, Func, ListOf, Lit, Record, Ref, Value, walk
from jstc_tui.domain.doubles import CALLS, Doubled, doubled, is_double
from jstc_tui.domain.text import words
from jstc_tui.oracle.titles.focal_call import FocalCall, label
from jstc_tui.oracle.titles.wording import emptiness, is_blank, listing

_HTTP = re.compile(r"\b(fetch|axios|https?|requests|httpx|urllib|HttpClient)\b")
_PROCESS = re.compile(r"\b(child_process|subprocess)\b")
_LOOKS_UP = re.compile(r"find|get|load|exists")


def unusual_replies(focal: FocalCall) -> Iterator[tuple[str, bool]]:
    """Those that are empty or fail, or what a function that objects has found. With each, whether it is a guess."""
    found = []
    for double in doubled(focal.case):
        subject, troubles = _subject(double), [_trouble(double, reply) for _, reply in double.replies]
        if troubles and troubles[-1]:
            found.append((f"when {subject} {troubles[-1]}", double.replies[-1][1] in (Func(), Func("resolves"))))
        elif troubles and troubles[0]:
            found.append((f"when {subject} {troubles[0]} at first", False))
    yield from reversed(found)
    if not found and focal.case.expects_error:
        lookups = [
            double.name
            for double in doubled(focal.case)
            if _LOOKS_UP.match(double.name) and _subject(double) == double.name
        ]
        yield from ((f"when {name} finds a match", True) for name in lookups[-1:])


def commands_run(focal: FocalCall) -> Iterator[str]:
    for double in reversed(_verified(focal)):
        lines = list(filter(None, map(_command_line, _calls(focal, double) or ())))
        own = [line for line in lines if words(label(focal.call))[-1:] == words(line)[-1:]]
        if _subject(double) == "the command" and lines:
            yield f"runs {(own or lines)[-1]}"
            return


def reports(focal: FocalCall) -> Iterator[str]:
    """What a function with no result tells a double that it is handed, as a validator does."""
    names = [name for name, value in focal.lets.items() if is_double(value)]
    for name in names if not focal.checks(focal.call.name) else ():
        for check in focal.checks(name) if Ref(name) in focal.call.args else ():
            member = str(getattr(check.subject, "path", ("",))[0]).partition("(")[0]
            told = (part.value for part in walk(check.expected) if isinstance(part, Lit))
            if member == CALLS:
                yield "reports nothing"
            elif texts := [repr(text) for text in told if isinstance(text, str) and text]:
                yield f"calls {member} with {listing(list(dict.fromkeys(texts))[:2])}"


def verified_calls(focal: FocalCall) -> Iterator[str]:
    names = dict.fromkeys("the server" if _subject(one) == "the request" else one.name for one in _verified(focal))
    # A mock of a declared type also has the methods that the case gives no reply for.
    paths = [check.subject.path for check in focal.case.checks if isinstance(check.subject, Ref)]
    names = names or dict.fromkeys(str(path[0]).partition("(")[0] for path in paths if path[1:2] == (CALLS,))
    if names:
        yield f"calls {listing(list(names)[-2:])}"


def _verified(focal: FocalCall) -> list[Doubled]:
    return [one for one in doubled(focal.case) if one.calls and _calls(focal, one) is not None]


def _calls(focal: FocalCall, double: Doubled) -> list[tuple[Value, ...]] | None:
    """The arguments of each, as far as they are verified. None if not even their number is."""
    assert double.calls
    known, path = focal.known(double.calls.name), double.calls.path
    inside = {steps[len(path) :]: check for steps, check in known.items() if steps[: len(path)] == path}
    if not inside or (() in inside and inside[()].expected == ListOf()):
        return None
    arguments = [(steps[0], check.expected) for steps, check in inside.items() if len(steps) == 2]
    return [tuple(value for at, value in arguments if at == call) for call in sorted({at for at, _ in arguments})]


def _command_line(arguments: tuple[Value, ...]) -> str:
    parts = (part for one in arguments[:2] for part in (one.items if isinstance(one, ListOf) else (one,)))
    return " ".join([word for part in parts if isinstance(part, Lit) for word in str(part.value).split()][:2])


def _subject(double: Doubled) -> str:
    where = f"{getattr(double.owner, 'module', '') * getattr(double.owner, 'external', False)} {double.name}"
    kinds = {value.kind for _, reply in double.replies for value in reply.values if isinstance(value, Fixture)}
    if "response" in kinds or _HTTP.search(where):
        return "the request"
    return "the command" if "process" in kinds or _PROCESS.search(where) else double.name


def _trouble(double: Doubled, reply: Func) -> str:
    """Nothing for a reply that is filled."""
    first = next(iter(reply.values), None)
    if reply.action == "rejects" and first and (status := _status_in(first)):
        return f"gets a {status}"
    if reply.action in ("throws", "rejects") or (reply.action == "calls" and first and not is_blank(first)):
        return "fails"
    match first if reply.action in ("returns", "resolves") else None:
        case Fixture("response", (_, Lit(int(status)), _)) if status != 200:
            return f"gets a {status}"
        case Fixture("process", (_, Lit(int(code)), _)) if code:
            return f"exits with {code}"
        case Lit(False):
            return "returns false"
        case Lit(None) | ListOf(()):
            return "returns nothing"
        case Record(((key, field),)) if not isinstance(field, Record) and emptiness(field):
            return f"returns no {key}"
        case None if reply.action != "calls" and _LOOKS_UP.match(double.name):
            return "returns nothing"
    return ""


def _status_in(error: Value) -> object:
    """Of the response that an HTTP client's error holds."""
    fields = (field for value in walk(error) if isinstance(value, Record) for field in value.fields)
    return next((value.value for key, value in fields if key == "status" and isinstance(value, Lit)), None)
