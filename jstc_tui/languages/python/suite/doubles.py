"""Doubles as unittest.mock has them, real objects with their fields, and the checks of calls to doubles."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse

from jstc_tui.domain.case import Check, Export, Fixture, Func, ListOf, Lit, Record, Ref, Value, fixture_of
from jstc_tui.domain.doubles import CALLS
from jstc_tui.languages.python.harness.clients import BYTES, URL, has_body
from jstc_tui.languages.python.harness.idioms import KEYWORD
from jstc_tui.languages.python.suite.layout import string
from jstc_tui.languages.python.suite.names import fixture_names, free, is_plain_name
from jstc_tui.languages.python.suite.values import Values

_MOCKS_OWN = ("name", "parent", "return_value", "side_effect", "spec", "spec_set", "unsafe", "wraps")  # keywords
_SHORT_BODY = 40  # characters. A longer one reads better under a name


class Doubles(Values):
    """Most take several statements, which build a variable."""

    def define(self, name: str, fixture: Fixture) -> bool:
        """Whether it is such a one. Its statements are then in `set_up`."""
        lines = list(self._statements(name, fixture))
        self.set_up += lines
        return bool(lines)

    def variable_for(self, wanted: str, value: Value) -> str:
        """For a value that the case has not named."""
        if isinstance(value, Ref):
            return self.show(value)
        name = free(wanted, {*self.names.values(), *self.imports.taken})
        self.names[f"<{name}>"] = name
        if not (isinstance(value, Fixture) and self.define(name, value)):
            self.set_up.append(f"{name} = {self.show(value)}")
        return name

    def _fixture(self, fixture: Fixture) -> str:
        match fixture.kind, fixture.args:
            case "instance", (cls, Record(fields)):
                return f"{self.show(cls)}({self.keywords(fields)})"
            case "row", (cls, Lit(None), Record(fields)):
                return f"{self.show(cls)}.objects.create({self.keywords(fields)})"
            case "response", (Lit("httpx" | "urllib" as client), status, body):
                return self._response(client, status, body)
            case "process", (Lit(str(api)), code, Lit(str(text))):
                output = f"b{string(text)}" if text.isascii() else f"{string(text)}.encode()"
                output, nothing = (output, 'b""') if api.endswith(BYTES) else (string(text), '""')
                done = f"CompletedProcess([], {self.show(code)}, stdout={output}, stderr={nothing})"
                return output if api.startswith("check_output") else f"{self.imports.module('subprocess')}.{done}"
            case "spy", (_, _, *_):
                return self._replying(fixture.args)
            case "double", (cls, Record(fields)) if all(map(_is_keyword, fields)):
                return self._object(cls, fields, fields)
            case "double" | "response" | "row", _:
                return self.variable_for(next(fixture_names(fixture)), fixture)
            case "replace", (owner, member, *replies):
                return self._patching(f"setattr({self._target(owner, member)}, {self._replying(replies)})")
        return super()._fixture(fixture)

    def keywords(self, fields: Sequence[tuple[str, Value]]) -> str:
        if all(is_plain_name(key) for key, _ in fields):
            return ", ".join(f"{key}={self.show(value)}" for key, value in fields)
        return f"**{self.show(Record(tuple(fields)))}"

    def _statements(self, name: str, fixture: Fixture) -> Iterator[str]:
        match fixture.kind, fixture.args:
            case "double", (cls, Record(fields)):
                yield f"{name} = {self._object(cls, fields, [*filter(_is_keyword, fields)])}"
                for key, member in filterfalse(_is_keyword, fields):
                    yield from self._member(f"{name}.{key}", member)
            case "replace", (owner, member, *replies):
                yield f"{name} = {self._replying(replies)}"
                yield self._patching(f"setattr({self._target(owner, member)}, {name})")
            case "response", (Lit("requests"), status, body):
                yield f"{name} = {self.imports.module('requests')}.Response()"
                yield f"{name}.status_code = {self.show(status)}"
                yield from [f"{name}.raw = {self._stream(body)}"] if _has_body(status, body) else ()
            case "row", (cls, Export() | Fixture() as session, record):
                yield f"{name} = {self.show(Fixture('instance', (cls, record)))}"
                yield f"{self.show(session)}.add({name})"
                yield f"{self.show(session)}.commit()"

    def _object(self, cls: Value, members: Sequence[tuple[str, Value]], given: Sequence[tuple[str, Value]]) -> str:
        if members and not isinstance(cls, Export) and not any(_replies(member) for _, member in members):
            return f"{self.imports.module('types')}.SimpleNamespace({self.keywords(given)})"
        spec = [("spec", cls)] if isinstance(cls, Export) else []
        is_context = any(key.startswith("__") for key, _ in members)
        return self._mock(self.keywords([*spec, *given]), "MagicMock" if is_context else "Mock")

    def _member(self, target: str, member: Value) -> Iterator[str]:
        if not (replies := _replies(member)):
            yield f"{target} = {self.show(member)}"
        elif any(map(_is_late, replies)):  # its class, if it has one, does not make it asynchronous
            yield f"{target} = {self._replying(replies)}"
        elif link := _link(member):
            yield from self._member(f"{target}.return_value.{link[0]}", link[1])
        else:
            yield "{}.{} = {}".format(target, *self._behaviour(replies))

    def _replying(self, replies: Sequence[Value]) -> str:
        functions = [reply for reply in replies if isinstance(reply, Func)] or [Func()]
        return self._mock(
            "=".join(self._behaviour(functions)), "AsyncMock" if any(map(_is_late, functions)) else "Mock"
        )

    def _behaviour(self, replies: Sequence[Func]) -> tuple[str, str]:
        """The attribute of a mock that gives them, and its value."""
        if len(replies) == 1 and replies[0].action in ("echoes", "calls"):
            return "side_effect", self.show(replies[0])
        values = [self.listed(reply.values[:1]) or "None" for reply in replies]
        if len(replies) > 1:
            return "side_effect", f"[{', '.join(values)}]"
        return "return_value" if replies[0].action in ("returns", "resolves") else "side_effect", values[0]

    def _target(self, owner: Value, member: Value) -> str:
        """A module of the project goes by its name, which needs no import."""
        if isinstance(owner, Export) and not (owner.path or owner.external) and isinstance(member, Lit):
            return string(f"{self.imports.name_of(owner)}.{member.value}")
        return self.listed((owner, member))

    def _response(self, client: str, status: Value, body: Value) -> str:
        if client == "urllib":
            arguments = f"{self._stream(body)}, {{}}, {string(URL)}, {self.show(status)}"
            return f"{self.imports.module('urllib.response')}.addinfourl({arguments})"
        sent = f"{'text' if _is_text(body) else 'json'}={self.show(body)}, " * (
            _has_body(status, body) and body != Lit("")
        )
        request = f'{self.imports.module("httpx")}.Request("GET", {string(URL)})'
        return f"httpx.Response({self.show(status)}, {sent}request={request})"

    def _stream(self, body: Value) -> str:
        text = self.show(body)
        if not _is_text(body):
            data = self.variable_for("body", body) if len(text) > _SHORT_BODY else text
            text = f"{self.imports.module('json')}.dumps({data})"
        data = f"b{text}" if _is_text(body) and text.isascii() else f"{text}.encode()"
        return f"{self.imports.module('io')}.BytesIO({data})"

    def verification(self, check: Check, others: Sequence[Check]) -> str | Check:
        """For a check of a double's calls: its statement, or else the same check as it reads on a mock."""
        assert isinstance(subject := check.subject, Ref)
        at = subject.path.index(CALLS)
        mock, inside, expected = replace(subject, path=subject.path[:at]), subject.path[at + 1 :], check.expected
        if not inside and not isinstance(expected, ListOf):
            return Check(_into(mock, "call_count"), "equals", expected)
        if not inside and isinstance(expected, ListOf):
            if not expected.items:
                return f"{self.show(mock)}.assert_not_called()"
            if len(expected.items) == 1:
                return f"{self.show(mock)}.assert_called_once_with({self._arguments(expected.items[0])})"
            return f"assert {self.show(mock)}.call_args_list == [{', '.join(map(self._call, expected.items))}]"
        is_counted = any(one.subject == _into(mock, CALLS) and one.expected != Lit(1) for one in others)
        made = _into(mock, "call_args_list", inside[0]) if inside[0] or is_counted else _into(mock, "call_args")
        if len(inside) == 1:
            return f"assert {self.show(made)} == {self._call(expected)}"
        if len(inside) > 2 and str(inside[2]).endswith(f"{KEYWORD}']"):
            return replace(check, subject=_into(made, "kwargs", str(inside[2]).replace(KEYWORD, ""), *inside[3:]))
        if len(inside) == 2 and (named := _named(expected)):
            return Check(_into(made, "kwargs"), "equals", Record(named))
        return replace(check, subject=_into(made, "args", *inside[1:]))

    def _call(self, call: Value) -> str:
        return f"{self.imports.standard('unittest.mock', 'call')}({self._arguments(call)})"

    def _arguments(self, call: Value) -> str:
        items: tuple[Value, ...] = getattr(call, "items", ())
        named = _named(items[-1]) if items else ()
        return ", ".join(filter(None, (self.listed(items[: len(items) - bool(named)]), self.keywords(named))))


def _into(ref: Ref, *steps: str | int) -> Ref:
    return replace(ref, path=(*ref.path, *steps))


def _named(last: Value) -> tuple[tuple[str, Value], ...]:
    """The keyword arguments, if that is what the last item of a recorded call holds."""
    fields = last.fields if isinstance(last, Record) else ()
    return tuple((key.removesuffix(KEYWORD), one) for key, one in fields) * all(
        key.endswith(KEYWORD) for key, _ in fields
    )


def _replies(member: Value) -> list[Func]:
    given = spy.args if (spy := fixture_of(member, "spy")) else (member,)
    return [one for one in given if isinstance(one, Func)]


def _link(reply: Value) -> tuple[str, Value] | None:
    """The next method of a chain, which a mock has by itself."""
    match reply:
        case Func("returns", (Fixture("double", (Lit(), Record(((name, Func() as following),)))),)) if name[0] != "_":
            return name, following
    return None


def _is_keyword(member: tuple[str, Value]) -> bool:
    return member[0] not in _MOCKS_OWN and not _replies(member[1])


def _is_late(reply: Func) -> bool:
    return reply.action in ("resolves", "rejects")


def _is_text(body: Value) -> bool:
    return isinstance(body, Lit) and isinstance(body.value, str)


def _has_body(status: Value, body: Value) -> bool:
    return has_body(getattr(status, "value", 0), body not in (Record(), ListOf()) and getattr(body, "value", True))
