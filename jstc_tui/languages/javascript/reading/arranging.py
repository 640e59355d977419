"""Reads requests through supertest, and the runners' own ways to replace a function."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from jstc_tui.domain.case import (
    Basis,
    Call,
    Check,
    Export,
    Fixture,
    Func,
    Let,
    Lit,
    Raw,
    Record,
    Ref,
    Value,
    fixture_of,
)
from jstc_tui.domain.entries import routed
from jstc_tui.languages.javascript.reading.callees import Reading
from jstc_tui.languages.javascript.reading.draft import Draft, Unstructured
from jstc_tui.languages.javascript.reading.syntax import FUNCTIONS, Node, called, is_string
from jstc_tui.languages.javascript.suite.mocking import GLOBALS

Link = tuple[str, Sequence[Node]]  # a method, and its arguments
_METHODS = ("get", "post", "put", "patch", "delete")
_REPLACERS = ("jest.spyOn", "vi.spyOn", "sinon.stub", "mock.method", "t.mock.method")
_REPLIES = {
    "mockReturnValue": Func("returns"), "mockResolvedValue": Func("resolves"), "mockRejectedValue": Func("rejects"),
    "returns": Func("returns"), "resolves": Func("resolves"), "rejects": Func("rejects"), "throws": Func("throws"),
}  # fmt: skip


class _Reading(Reading, Protocol):
    basis: Basis


def arranged(reader: _Reading, node: Node, name: str) -> Value | None:
    """The value of a chain of calls, if it is a request or a replacement. `name` is the variable that will hold it."""
    links: list[Link] = []
    while called(node) not in _REPLACERS and node.callee.property and node.callee.object.type == "CallExpression":
        links.insert(0, (node.callee.property.name, node.arguments))
        node = node.callee.object
    if called(node) in _REPLACERS and len(node.arguments) > 1 and is_string(node.arguments[1]):
        return _replacement(reader, node.arguments, links, name)
    if called(node) in ("request", "supertest") and len(node.arguments) == 1 and links and links[0][0] in _METHODS:
        return _supertest(reader, driver_for(reader, reader.value(node.arguments[0])), links, name)
    if called(node) in ("request.agent", "supertest.agent") and len(node.arguments) == 1 and not links:
        return _agent(reader, reader.value(node.arguments[0]), name)
    agent = reader.draft.names.get(node.callee.object.name) if node.callee.property else None
    if isinstance(agent, Ref) and _is_driver(reader.draft, agent.name) and node.callee.property.name in _METHODS:
        return _supertest(reader, agent, [(node.callee.property.name, node.arguments), *links], name)
    if called(node) == "sendRequest" and len(node.arguments) > 2 and is_string(node.arguments[1]) and not links:
        app, _, url, *options = map(reader.value, node.arguments)
        groups = _fields(reader.draft, options[0]) if options else {}
        return _request(reader, driver_for(reader, app), node.arguments[1].value, url, groups, name)
    return None


def joined(reader: Reading, node: Node) -> Fixture | None:
    """A text with variables in it, such as `Bearer ${token}`."""
    if node.type == "TemplateLiteral":
        texts, values = (Lit(one.value.cooked) for one in node.quasis), [*map(reader.value, node.expressions), Lit("")]
        return Fixture(
            "joined", tuple(one for pair in zip(texts, values, strict=True) for one in pair if one != Lit(""))
        )
    is_sum = node.operator == "+" and is_string(node.left)
    return Fixture("joined", (reader.value(node.left), reader.value(node.right))) if is_sum else None


def driver_for(reader: Reading, app: Value) -> Ref:
    """One for each application."""
    for one in reader.draft.statements:
        if isinstance(one, Let) and (driver := fixture_of(one, "http_client")) and driver.args[1] == app:
            return Ref(one.name)
    return reader.draft.let("client", Fixture("http_client", (Lit(_framework(reader, app)), app)))


def _agent(reader: Reading, app: Value, name: str) -> Ref:
    """A case has one kind of client."""
    if _framework(reader, app) != "supertest" or reader.draft.case().fixtures("http_client"):
        raise Unstructured
    return reader.draft.let(name or "agent", Fixture("http_client", (Lit("supertest agent"), app)), own=bool(name))


def _framework(reader: Reading, app: Value) -> str:
    entries = [one.entry for one in reader.modules.index.public if one.entry and one.entry.driver == "http_client"]
    if not entries:
        raise Unstructured
    return next((one.framework for one in entries if one.target == app), entries[0].framework.removesuffix(" router"))


def _is_driver(draft: Draft, name: str) -> bool:
    return name in draft.bound and fixture_of(draft.bound[name], "http_client") is not None


def is_reply(draft: Draft, value: Value) -> bool:
    call = draft.bound.get(value.name) if isinstance(value, Ref) else None
    return isinstance(call, Call) and isinstance(call.callee, Ref) and _is_driver(draft, call.callee.name)


def _supertest(reader: _Reading, driver: Ref, links: Sequence[Link], name: str) -> Ref:
    given = [(method, [*map(reader.value, args)]) for method, args in links]
    groups: dict[str, dict[str, Value]] = {"query": {}, "headers": {}, "body": {}}
    expected: list[tuple[str, Value]] = []
    for link in given[1:]:
        match link:
            case "set", [Lit(str(header)), value]:
                groups["headers"][header] = value
            case "set" | "query" | "send" as method, [value]:
                groups[{"set": "headers", "send": "body"}.get(method, method)] |= _fields(reader.draft, value)
            case "expect", [Lit(int()) as status, *body]:
                expected += zip(("status", "body"), (status, *body), strict=False)
            case _ if link != ("type", [Lit("form")]):
                raise Unstructured
    if ("type", [Lit("form")]) in given:
        groups["form"] = groups.pop("body")
    if len(given[0][1]) != 1:
        raise Unstructured
    records: dict[str, Value] = {group: Record(tuple(fields.items())) for group, fields in groups.items() if fields}
    reply = _request(reader, driver, given[0][0].upper(), given[0][1][0], records, name)
    for part, value in expected:
        reader.draft.check(Check(replace(reply, path=(part,)), "equals", value, reader.basis))
    return reply


def _request(reader: Reading, driver: Ref, method: str, url: Value, groups: dict[str, Value], name: str) -> Ref:
    text = fixture_of(url := reader.draft.held(url), "joined")
    parts = [str(one.value) if isinstance(one, Lit) else one for one in (text.args if text else (url,))]
    if not isinstance(parts[0], str):
        raise Unstructured
    label, values, query = routed(method, parts, reader.modules.index)
    if query.fields:
        groups["query"] = Record((*query.fields, *_fields(reader.draft, groups.get("query", Record())).items()))
    call = Call(reader.draft.fresh(name or "response", bool(name)), replace(driver, path=(label,)))
    return reader.draft.add(call.passing(values, groups))


def _fields(draft: Draft, value: Value) -> dict[str, Value]:
    if not isinstance(record := draft.held(value), Record):
        raise Unstructured
    return dict(record.fields)


def _replacement(reader: Reading, args: Sequence[Node], links: Sequence[Link], name: str) -> Ref:
    owner = GLOBALS if args[0].name in ("global", "globalThis") else reader.value(args[0])
    links = [*(("callsFake", [one]) for one in args[2:3]), *links]
    if not links or not isinstance(owner, Export | Ref):  # a mere spy lets the calls through
        raise Unstructured
    replies = (_reply(reader, method.removesuffix("Once"), given) for method, given in links)
    is_copied = isinstance(owner, Export) and not owner.path and reader.modules.takes_a_copy(args[1].value)
    double = Fixture("replace_import" if is_copied else "replace", (owner, Lit(args[1].value), *replies))
    return reader.draft.let(name or f"{args[1].value}Mock", double, own=bool(name))


def _reply(reader: Reading, method: str, args: Sequence[Node]) -> Func:
    if method in _REPLIES:
        return replace(_REPLIES[method], values=tuple(map(reader.value, args[:1])))
    if method not in ("mockImplementation", "callsFake") or not args or args[0].type not in FUNCTIONS or args[0].params:
        raise Unstructured
    body, is_late = args[0].body, bool(args[0].isAsync)
    only = body.body[0] if body.type == "BlockStatement" and len(body.body) == 1 else None
    if only and only.type == "ThrowStatement":
        return Func("rejects" if is_late else "throws", (reader.value(only.argument),))
    if body.type == "BlockStatement" and body.body and not (only and only.type == "ReturnStatement" and only.argument):
        raise Unstructured
    result = only.argument if only else None if body.type == "BlockStatement" else body
    value = reader.value(result) if result else Raw("undefined", "undefined")
    return Func("resolves" if is_late else "returns", (value,))
