"""Names for variables and tests."""

import keyword
import re
from collections.abc import Iterator, Set
from itertools import chain
from pathlib import PurePosixPath

from jstc_tui.domain.callees import function_called
from jstc_tui.domain.case import (
    Call,
    Case,
    Export,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Raw,
    Record,
    Ref,
    children,
    class_defined,
)
from jstc_tui.domain.code import Index
from jstc_tui.domain.entries import driver_of
from jstc_tui.domain.text import words
from jstc_tui.languages.naming import ORDINALS, numbered, reply_names, result_names, rounded_off, spelled, unique
from jstc_tui.languages.python.harness.definitions import split
from jstc_tui.languages.python.suite.imports import RESERVED

_MADE_UP = re.compile(r"v\d+|_\d+")
_FIXTURES = {
    "spy": "callback", "writable": "stream", "readable": "stream", "response": "reply", "application": "app",
    "request_context": "context",
}  # fmt: skip
LONGEST = 100
_ARTICLES = ("a", "an", "the", "given")
_CIRCUMSTANCES = ("for", "when", "with", "after", "where")


def snake(text: str) -> str:
    return "_".join(word for word in words(text) if word.isascii())


def stem_for(source: str, index: Index) -> str:
    """For its file of tests: the module's last name, or its whole name if another has the same."""
    lasts = [snake(file.format.rpartition(".")[2]) for file in index.files]
    lasts += (snake(PurePosixPath(path.removesuffix("/__init__.py")).stem) for path in index.outside)
    module = index.by_path[source].format if source in index.by_path else PurePosixPath(source).stem
    last = snake(module.rpartition(".")[2])
    return (snake(module) if lasts.count(last) > 1 else last) or "module"


def file_names(stem: str, pattern: str) -> Iterator[str]:
    return (pattern.replace("*", name) for name in chain([stem], numbered(f"{stem}_jstc")))


def is_plain_name(name: object) -> bool:
    return isinstance(name, str) and name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


def free(wanted: str, taken: Set[str]) -> str:
    if keyword.iskeyword(wanted) or not wanted.isidentifier() or wanted in ("l", "O", "I"):
        wanted = "value"
    return unique(wanted, taken, "_{}")


def name_of_test(subject: str, title: str, longest: int = LONGEST) -> str:
    """One that is too long loses its articles, its class, and the end of its behaviour before its circumstance."""
    owner, _, own = subject.rpartition(".")
    own = own.strip("_") if re.fullmatch(r"[a-z\d_]+", own) else snake(own)
    said = spelled(title)
    terse = [word for word in said if word not in _ARTICLES]
    start = next((at for at, word in enumerate(terse) if word in _CIRCUMSTANCES), len(terse))
    shorter = ([*rounded_off(terse[:end]), *terse[start:]] for end in range(start, 2, -1))
    cut = (rounded_off(terse[:end]) for end in range(len(terse), -1, -1))
    ways = ([snake(owner), own, *said], [snake(owner), own, *terse], *([own, *rest] for rest in (*shorter, *cut)))
    names = ["_".join(filter(None, ["test", *way])) for way in ways]
    return next((name for name in names if len(name) <= longest), names[-1])


def variable_names(case: Case, index: Index, taken: Set[str]) -> dict[str, str]:
    """After what each holds. Names that a person or a model chose stay."""
    names: dict[str, str] = {}
    taken = {*taken, *(name for value in case.values() if isinstance(value, Raw) for name in split(value.source)[0])}
    used = {value.name for value in case.values() if isinstance(value, Ref)}
    for statement in sorted(case.statements, key=lambda one: getattr(one, "name", "") not in used):
        if isinstance(statement, Let | Call) and statement.name:
            if definition := class_defined(statement):
                names[statement.name] = free(str(getattr(definition.args[0], "value", "")), {*taken, *names.values()})
                continue
            if case.opaque:
                names[statement.name] = statement.name
                continue
            is_made_up = _MADE_UP.fullmatch(statement.name)
            wishes = [snake(one) for one in (_wishes(statement, case, index) if is_made_up else [statement.name])]
            usable = [one for one in wishes if is_plain_name(one) and one not in taken and one not in RESERVED]
            wanted = usable[0] if usable else f"my_{wishes[0]}"
            others = (wanted, *(f"{ordinal}_{wanted}" for ordinal in ORDINALS))
            wanted = next((one for one in others if one not in names.values()), wanted)
            names[statement.name] = free(wanted, {*taken, *names.values()})
    return names


def fixture_names(fixture: Fixture) -> Iterator[str]:
    """The best first."""
    match fixture:
        case Fixture("replace", (_, Lit(str(member)), *_)):
            yield from (snake(member) + "_class" * member[:1].isupper(), f"fake_{snake(member)}")
        case Fixture("double" | "instance" | "row", (Export(path=(*_, cls)), *_)):
            yield snake(cls).removeprefix("base_").removesuffix("_protocol")
        case Fixture("double", (_, Record(members))) if members and not any(
            isinstance(one, Func) for _, one in members
        ):
            yield "record"
    yield _FIXTURES.get(
        fixture.kind, "path" if fixture.role.gives in ("path", "Path") else fixture.role.variable or "value"
    )


def _wishes(statement: Let | Call, case: Case, index: Index) -> Iterator[str]:
    """The best first."""
    if driver := driver_of(statement, case.statements):
        yield "response" if driver.kind == "http_client" else "result"
    label = str(statement.callee.path[-1]) if isinstance(statement, Call) and statement.callee.path else ""
    for one in case.statements if isinstance(statement, Call) and not label else ():
        if (definition := class_defined(one)) and isinstance(one, Let) and Ref(one.name) in children(statement)[:1]:
            label = str(getattr(definition.args[0], "value", ""))
    if label[:1].isupper():
        yield label
    for call in case.calls:
        if Ref(statement.name) in call.args and (function := function_called(call.callee, case.statements, index)):
            parameters = [param.name for param in function.params]
            at = call.position_of(call.args.index(Ref(statement.name)), parameters)
            if at < len(parameters) and len(parameters[at]) > 1:
                yield parameters[at]
    match statement:
        case Call() if label[:1].isupper():
            yield "instance"
        case Call(callee=callee):
            yield from result_names(statement, case, function_called(callee, case.statements, index), label)
            yield "returned" if any(call.callee == Ref(statement.name) for call in case.calls) else "result"
        case Let(_, Ref(_, (*_, str(member)))):
            yield member
        case Let(_, Fixture("double", (Lit(None), _)) as fixture):
            yield from (*reply_names(statement.name, case), *fixture_names(fixture))
        case Let(_, Fixture() as fixture):
            yield from fixture_names(fixture)
        case _:
            yield {ListOf: "items", Record: "data"}.get(type(statement.value), "value")
