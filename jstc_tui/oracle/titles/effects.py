"""What a case's checks say that its call does besides giving a result, in full and then more briefly."""

import re
from collections.abc import Iterator

from jstc_tui.cases.files import files_given
from jstc_tui.domain.case import Fixture, ListOf, Lit, Record, Ref, Value
from jstc_tui.domain.text import counted
from jstc_tui.oracle.titles.focal_call import FocalCall, label
from jstc_tui.oracle.titles.wording import (
    SOMETHING,
    brief,
    expectation,
    is_blank,
    is_error,
    is_nothing,
    known_length,
    listing,
    path_text,
)


def callbacks(focal: FocalCall, own: bool) -> Iterator[str]:
    """Of the spies that the call itself gets, or else of the others."""
    for name in focal.fixtures("spy"):
        role, known = _own_role(focal, Ref(name)), focal.known(name)
        if bool(role) != own:
            continue
        role = role or _other_role(focal, Ref(name))
        times = known_length(known, ("calls",))
        first, second = known.get(("calls", 0, 0)), known.get(("calls", 0, 1))
        error_first = second is not None or (focal.function is not None and focal.function.style == "callback")
        if times == 0:
            yield f"does not call {role}"
        elif times and times > 1:
            often = "twice" if times == 2 else f"{times} times"
            if first and first.op == "equals" and not is_nothing(first) and (text := brief(first.expected)):
                yield f"calls {role} {often}, first with {text}"
            yield f"calls {role} {often}"
        elif is_error(known, ("calls", 0, 0)):
            if (code := known.get(("calls", 0, 0, "code"))) and isinstance(code.expected, Lit):
                yield f"calls back with {code.expected.value}"
            if (message := known.get(("calls", 0, 0, "message"))) and (text := brief(message.expected, 40)):
                yield f"calls back with the error {text}"
            yield "calls back with an error"
        elif first and is_nothing(first) and error_first:
            if second and not is_nothing(second):
                yield f"calls back with {focal.expectation(second)}"
            yield "calls back without an error"
        elif first and focal.expectation(first) != SOMETHING:
            yield f"calls {role} with {focal.expectation(first)}"
        elif times or first:
            yield f"calls {role}{' once' * bool(times)}"
        else:
            continue
        return


def _own_role(focal: FocalCall, spy: Ref) -> str:
    """What the function under test knows a spy as, if it gets it."""
    for position, arg in enumerate(focal.call.args):
        name = focal.noun(position)
        if arg == spy:
            return name if name and not re.fullmatch(r"opt(ion)?s?", name) else "the callback"
        if key := _key_of(spy, focal.resolved(arg)):
            return path_text((name, key) if name else (key,))
    return ""


def _other_role(focal: FocalCall, spy: Ref) -> str:
    takers = (f"the callback of {label(call)}" for call in focal.case.calls if spy in call.args and label(call))
    keys = filter(None, (_key_of(spy, value) for value in focal.case.values()))
    return next(takers, None) or next(keys, "the callback")


def _key_of(spy: Ref, holder: Value) -> str:
    return next((key for key, value in holder.fields if value == spy), "") if isinstance(holder, Record) else ""


def events(focal: FocalCall) -> Iterator[str]:
    for name in focal.fixtures("watch_events"):
        known = focal.known(name)
        emitted: list[str] = []
        while (check := known.get((len(emitted), 0))) and isinstance(check.expected, Lit):
            emitted.append(str(check.expected.value))
        if emitted := list(dict.fromkeys(emitted)):
            yield f"emits {', then '.join(emitted)}"
            yield f"emits {emitted[0]}"
            return
    for name in focal.fixtures("watch_stream"):
        if (check := focal.known(name).get(())) and check.op == "equals":
            yield "streams nothing" if check.expected == ListOf() else f"streams {focal.expectation(check)}"
            return


def reply(focal: FocalCall) -> Iterator[str]:
    for name in focal.fixtures("driver"):
        known = {path[1:]: c.expected for path, c in focal.known(name).items() if path[:1] == ("reply",)}
        status, body = known.get(("status",), Lit(200)), known.get(("body",), Lit(None))
        # The last header is the likeliest to be this call's.
        headers = [(str(path[1]), value) for path, value in reversed(known.items()) if path[:-1] == ("headers",)]
        if not is_blank(body):
            start = "replies" if status == Lit(200) else f"replies {brief(status)}"
            yield f"{start} with {focal.describe(body)}"
        elif status != Lit(200):
            yield f"leaves the status as {brief(status)}"
        elif headers:
            key, value = min(headers, key=focal.commonness)
            if text := brief(value, 40):
                yield f"leaves the {key} header as {text}"
            yield f"leaves the {key} header set"
        else:
            continue
        return


def output(focal: FocalCall) -> Iterator[str]:
    for check in focal.case.checks:
        match focal.resolved(check.subject), check.expected:
            case Fixture("printed"), Lit(str(text)) if check.op == "equals" and text:
                yield f"prints {brief(Lit(text.strip()), 40) or counted(len(text.splitlines()), 'line')}"
                return
            case Fixture("printed"), Lit(int(length)) if check.op == "length":
                yield f"prints {counted(length, 'character')}"
                return


def files(focal: FocalCall) -> Iterator[str]:
    for check in focal.case.checks:
        match focal.resolved(check.subject):
            case Fixture("read_file", (Lit(name),)) if check.expected != files_given(focal.case).get(str(name)):
                if check.op != "equals" or brief(check.expected):
                    yield f"writes {expectation(check)} to {name}"
                yield f"writes {name}"
                return
    for check in focal.case.checks:
        if focal.resolved(check.subject) == Fixture("list_files") and isinstance(check.expected, ListOf):
            left = {str(item.value).rstrip("/") for item in check.expected.items if isinstance(item, Lit)}
            existing = _paths(focal, "temp_file", "temp_folder")
            removed = [name for name in existing if name not in left]
            removed = removed or [name for name in files_given(focal.case) if _is_plain(name) and name not in left]
            created = [p for p in _paths(focal, "temp_path") if p in left and not any(p in e for e in existing)]
            changes = [f"{v} {listing(names)}" for v, names in (("creates", created), ("removes", removed)) if names]
            if changes and not focal.earlier and not focal.later:
                yield " and ".join(changes)


def _paths(focal: FocalCall, *kinds: str) -> list[str]:
    names = [file.args[0] for file in focal.case.fixtures(*kinds) if file.args]
    return [name for name in dict.fromkeys(str(n.value) for n in names if isinstance(n, Lit)) if _is_plain(name)]


def _is_plain(path: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", path) is not None
