"""What a test's checks say that its call does besides giving a result, in full and then more briefly."""

import re
from collections.abc import Iterator

from jstc_tui.cases.files import files_given
from jstc_tui.domain.case import Case, Fixture, ListOf, Lit, Raw, Record, Ref, Value, children, walk
from jstc_tui.oracle.titles.focal_call import FocalCall, Known, label
from jstc_tui.oracle.titles.wording import article, is_blank, is_nothing, listing, opening, wording_of


def _error(known: Known, path: tuple[str | int, ...]) -> str:
    """The error at that path by its code or class, if there is one."""
    marks = {key: check.expected for key in ("code", "name", "message") if (check := known.get((*path, key)))}
    whole = known.get(path)
    match marks:
        case {"code": Lit(str(code))}:
            return code
        case {"name": Lit(str(name))} if name.endswith("Error"):
            return article(name)
    is_literal = whole is not None and isinstance(whole.expected, Raw) and whole.expected.type == "error"
    is_instance = whole is not None and whole.op == "instance" and "Error" in repr(whole.expected)
    return "an error" if is_literal or is_instance or ("message" in marks and not whole) else ""


def _emitted(known: Known) -> list[str]:
    names = (check.expected for path, check in known.items() if len(path) == 2 and path[1] == 0)
    return list(dict.fromkeys(str(name.value) for name in names if isinstance(name, Lit)))


def reported_errors(focal: FocalCall) -> Iterator[str]:
    """Those that are passed on rather than thrown."""
    for name in focal.fixtures("spy"):
        if error := _error(focal.known(name), ("calls", 0, 0)):
            yield f"calls back with {error}"
    for path, check in focal.known(focal.call.name).items():
        text = opening(wording_of(check)) if path and re.fullmatch(r"\W*errors?\W*", str(path[0])) else ""
        if " " in text and len(text) < 40 and text.isprintable():
            yield f"reports {text!r}"
    if any("error" in _emitted(focal.known(name)) for name in focal.fixtures("watch_events")):
        yield "emits an error"


def reported_message(focal: FocalCall) -> str:
    """Of the first such error that the test did not make itself."""
    given = set(Case(focal.case.statements).values())
    listeners = (*focal.fixtures("spy"), *focal.fixtures("watch_events"))
    told = (value for name in listeners for check in focal.checks(name) for value in walk(check.expected))
    errors = (value.source for value in told if isinstance(value, Raw) and value.type == "error" and value not in given)
    return next((found[2] for source in errors if (found := re.search(r"""\((['"`])(.+)\1\)""", source))), "")


def callbacks(focal: FocalCall) -> Iterator[str]:
    noun = label(focal.call) if re.fullmatch("[a-z]+[^s]s", label(focal.call)) else "result"
    for name in focal.fixtures("spy"):
        known, role = focal.known(name), _role(focal, Ref(name))
        first, second = known.get(("calls", 0, 0)), known.get(("calls", 0, 1))
        calls = known.get(("calls",))
        if calls and calls.expected in (ListOf(), Lit(0)):
            yield f"does not call {role}"
        elif first and is_nothing(first):
            result = focal.shown(second.expected) if second and second.op == "equals" and not is_nothing(second) else ""
            yield f"calls back with {result or (f'the {noun}' if second and not is_nothing(second) else 'no error')}"
        elif first:
            given = next((f"the {name}" for name, value in focal.inputs if name and value == first.expected), "")
            is_repeated = ("calls", 1, 0) in known
            what = "each value" if is_repeated else given or (first.op == "equals" and focal.shown(first.expected))
            yield f"passes {what or 'the result'} to {role}"
        elif any(path[:3] == ("calls", 0, 1) for path in known):
            yield f"calls back with the {noun}"
        elif calls:
            yield f"calls {role}"
    for check in focal.case.checks:
        match check.subject:
            case Ref(_, (str(method), "calls")):
                yield f"{'does not call' if check.expected in (ListOf(), Lit(0)) else 'calls'} {method}"


def _role(focal: FocalCall, spy: Ref) -> str:
    """What the code knows a spy as."""
    for at, arg in enumerate(focal.call.args):
        if arg == spy and focal.parameter(at) not in ("", "callback", "options", "opts"):
            return focal.parameter(at)
    records = (value for value in focal.case.values() if isinstance(value, Record))
    return next((key for record in records for key, field in record.fields if field == spy), "the callback")


def events(focal: FocalCall) -> Iterator[str]:
    """The last is the likeliest to be this call's."""
    for name in focal.fixtures("watch_events"):
        if emitted := _emitted(focal.known(name)):
            yield f"emits {emitted[0 if focal.call.new else -1]}"
    for name in focal.fixtures("watch_stream"):
        if (check := focal.known(name).get(())) and check.op == "equals":
            items = children(check.expected)
            are_records = all(isinstance(item, Record) for item in items)
            what = ("an object for each record" if len(items) > 1 else "one object") if are_records else "its output"
            yield f"streams {(focal.shown(check.expected) or what) if items else 'nothing'}"


def reply(focal: FocalCall) -> Iterator[str]:
    for name in focal.fixtures("driver"):
        known = {path[1:]: c.expected for path, c in focal.known(name).items() if path[:1] == ("reply",)}
        status, body = known.get(("status",), Lit(200)), known.get(("body",), Lit(None))
        if status != Lit(200):
            yield f"responds {focal.shown(status)}"
        if not is_blank(body):
            yield f"responds with {focal.shown(body) or 'a body'}"
        # The last header is the likeliest to be this call's.
        yield from (f"sends the {path[1]} header" for path in reversed(known) if path[:-1] == ("headers",))


def output(focal: FocalCall) -> Iterator[str]:
    for check in focal.case.checks:
        if focal.resolved(check.subject) == Fixture("printed") and not is_blank(check.expected):
            text = wording_of(check).strip()
            start = opening(text) if re.fullmatch("[A-Za-z]+( [A-Za-z]+){1,5}", opening(text)) else ""
            yield f"prints {(text and focal.shown(Lit(text))) or (start and repr(start)) or 'a message'}"


def files(focal: FocalCall) -> Iterator[str]:
    given = files_given(focal.case)
    for check in focal.case.checks:
        match focal.resolved(check.subject), check.expected:
            case Fixture("read_file", (Lit(str(name)),)), text if text != given.get(name):
                if is_blank(text):
                    yield "leaves an empty file"
                elif (old := getattr(given.get(name), "value", "")) and str(getattr(text, "value", "")).startswith(old):
                    yield "appends to the file"
                elif (content := _source_of(focal, text)) and not focal.earlier:
                    yield f"writes the {'object' if content == 'obj' else content} to the file"
                else:
                    yield "updates the file" if name in given else "writes the file"
            case Fixture("list_files"), ListOf(items) if len(focal.case.calls) == 1:
                left = {str(item.value) for item in items if isinstance(item, Lit)}
                for verb, names in (("removes", given.keys() - left), ("creates", left - given.keys())):
                    if names and not focal.case.fixtures("read_file"):
                        yield f"{verb} the {'folder' if min(names).endswith('/') else 'file'}"


def _source_of(focal: FocalCall, written: Value) -> str:
    """The name of the input that shows in a file's text."""
    text = str(getattr(written, "value", ""))
    data = ((name, value) for name, value in focal.inputs if not any(isinstance(one, Fixture) for one in walk(value)))
    parts = ((name, str(one.value)) for name, value in data for one in walk(value) if isinstance(one, Lit))
    return next((name for name, part in parts if part.strip() and part in text), "")


def state(focal: FocalCall) -> Iterator[str]:
    """Of the arguments, of the receiver, and as later calls find it."""
    for arg, (name, value) in zip(focal.call.args, focal.arguments, strict=True):
        known = focal.known(arg.name) if isinstance(arg, Ref) and isinstance(value, ListOf | Record) else {}
        if (whole := known.get(())) and whole.op == "equals":
            name = name or "its argument"
            yield f"leaves {name} unchanged" if whole.expected == value else f"changes {name} in place"
    if kept := focal.kept(focal.receiver):
        yield f"sets {listing(kept[:2])}"
    for call in reversed(focal.later):
        check = focal.known(call.name).get(())
        if not (check and check.op == "equals" and (result := focal.shown(check.expected))):
            continue
        if call.callee == Ref(focal.call.name):
            yield f"returns a function that gives {result}"
        elif label(call) and not is_nothing(check):
            yield f"makes {label(call)} return {result}"


# The most telling first.
EFFECTS = (output, files, reply, callbacks, events, state)
