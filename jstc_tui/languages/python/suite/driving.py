"""Requests and command lines through a framework's test client, and the fixtures and contexts around them."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from jstc_tui.domain.callees import function_called
from jstc_tui.domain.case import Call, Case, Fixture, ListOf, Lit, Record, Ref, Value, children, walk
from jstc_tui.domain.code import Index
from jstc_tui.domain.entries import GROUPS, Request, as_text, command_words, driver_of
from jstc_tui.languages.python.harness.arrangements import SECRET, SENT, cookie_header
from jstc_tui.languages.python.harness.frameworks import MOUNTED, framework_of
from jstc_tui.languages.python.harness.frameworks.base import Framework
from jstc_tui.languages.python.harness.frameworks.fastapi import OVERRIDES
from jstc_tui.languages.python.suite.doubles import Doubles
from jstc_tui.languages.python.suite.imports import Imports
from jstc_tui.languages.python.suite.layout import string

_REDIRECTS = range(300, 400)


class Driving(Doubles):
    """All the values of one case."""

    def __init__(self, imports: Imports, case: Case, index: Index) -> None:
        super().__init__(imports)
        self._case, self._index = case, index
        drivers = ((call.name, driver_of(call, case.statements)) for call in case.calls)
        self.replies = {name: _framework(driver) for name, driver in drivers if driver}  # by variable

    def show(self, value: Value) -> str:
        if isinstance(value, Ref) and value.name in self.replies and value.path:
            part, *inside = value.path
            steps = (step if isinstance(step, int) or step[0] == "[" else f"[{step!r}]" for step in inside)
            value = replace(value, path=(self.replies[value.name].parts.get(str(part), part), *steps))
        return super().show(value)

    def parameter_for(self, value: Value) -> str:
        """The test's parameter that already is this value, if any."""
        match value:
            case Fixture("project_fixture"):
                return self.show(value)
            case Fixture("http_client", (Lit(word), target)) if framework_of(word)[1]:
                return self.show(target)
        return ""

    def _fixture(self, fixture: Fixture) -> str:
        match fixture.kind, fixture.args:
            case "project_fixture", (Lit(str(name)), _):
                self.fixtures.add(name)
                return name
            case "http_client" | "command_runner", (_, target):
                framework = _framework(fixture)
                cls = self.imports.standard(*framework.client_class.rsplit(".", 1)) if "{1}" in framework.client else ""
                if _is_mounted(fixture):
                    target = Fixture("application", (Lit(framework.name), target))
                return framework.client.format(self.show(target), cls)
            case "joined", parts:
                return self._joined(parts)
            case "application", _:
                return self.variable_for("app", fixture)
            case "feed_input", _ if self._case.fixtures("command_runner"):
                return ""  # the runner is given it
        return super()._fixture(fixture)

    def _joined(self, parts: tuple[Value, ...]) -> str:
        """Before Python 3.12, the quotes inside an f-string must differ from its own."""
        texts = (
            re.sub(r"[{}]", r"\g<0>\g<0>", json.dumps(str(one.value))[1:-1])
            if isinstance(one, Lit)
            else "{" + self.show(one).replace('"', "'") + "}"
            for one in parts
        )
        return f'f"{"".join(texts)}"'

    def _statements(self, name: str, fixture: Fixture) -> Iterator[str]:
        if fixture.kind == "application":
            if (framework := _framework(fixture)).name == "flask":
                yield f'{name} = {self.imports.module("flask")}.Flask("app")'
                yield f"{name}.secret_key = {string(SECRET)}"
            else:
                yield f"{name} = {self.imports.standard(*framework.application_class.split('.'))}()"
            yield from (framework.mount.format(name, self.show(router)) for router in fixture.args[1:])
        yield from super()._statements(name, fixture)

    def request_context(self, fixture: Fixture) -> tuple[str, str]:
        """What a `with` enters, and the statement that its body starts with, if any."""
        app, groups = self.show(fixture.args[0]), {k: v for k, v in _fields(fixture.args[1]) if _fields(v)}
        if config := groups.get("config"):
            self.set_up += [
                self._patching(f"setitem({app}.config, {self.listed((Lit(k), v))})") for k, v in _fields(config)
            ]
        if cookies := groups.get("cookies"):
            header = Lit(cookie_header({name: getattr(value, "value", "") for name, value in _fields(cookies)}))
            groups["headers"] = Record((*_fields(groups.get("headers", Record())), ("Cookie", header)))
        sent = self.keywords([(keyword, groups[group]) for group, keyword in SENT.items() if group in groups])
        session = groups.get("session")
        first = f"{self.imports.module('flask')}.session.update({self.show(session)})" if session else ""
        return f"{app}.test_request_context({sent})", first

    def sending(self, call: Call) -> str:
        driver = driver_of(call, self._case.statements)
        assert driver and isinstance(call.callee, Ref)
        client = self.show(Ref(call.callee.name))
        if driver.kind == "http_client":
            return self._request(client, call, driver)
        words = command_words(call)
        typed = [line for one in self._case.fixtures("feed_input") for line in children(one.args[0])]
        arguments = [self.show(driver.args[1]), *[self.show(ListOf(tuple(words)))] * bool(words)]
        arguments += ["input=" + self._text(tuple(typed), "\n")] * bool(typed)
        return f"{client}.invoke({', '.join(arguments)})"

    def _request(self, client: str, call: Call, driver: Fixture) -> str:
        framework, request = _framework(driver), Request.of(call)
        groups, url = dict(request.groups), string(request.url)
        if request.url and not any(isinstance(one, Ref) for one in walk(groups.get("query", Record()))):
            groups.pop("query", None)
        else:
            pieces = (
                one if isinstance(one, str) else f"{{{self.show(one)}}}".replace('"', "'") for one in request.path
            )
            url = f'{"f" * (len(request.path) > 1)}"{"".join(pieces)}"'
        for name, cookie in _fields(_as_texts(groups.pop("cookies", Record()))):
            self.set_up.append(framework.set_cookie.format(client, string(name), self.show(cookie)))
        is_unnamed = self.parameter_for(driver) or _is_mounted(driver)
        self._override(call, f"{client}.app" if is_unnamed else self.show(driver.args[1]))
        arguments = [
            framework.keywords[group].format(self.show(value if group == "body" else _as_texts(value)))
            for group, value in groups.items()
        ]
        statuses = (check.expected for check in self._case.checks if check.subject == Ref(call.name, ("status",)))
        if framework.no_redirect and any(getattr(status, "value", 0) in _REDIRECTS for status in statuses):
            arguments.append(framework.no_redirect)
        return f"{client}.{request.method.lower()}({', '.join((url, *arguments))})"

    def _override(self, call: Call, app: str) -> None:
        function = function_called(call.callee, self._case.statements, self._index)
        dependencies = dict(function.entry.overrides) if function and function.entry else {}
        for name, value in call.named.items():
            if name not in GROUPS:
                dependency = self.show(dependencies[name]) if name in dependencies else name
                given = self.variable_for(name, value)
                self.set_up.append(self._patching(f"setitem({app}.{OVERRIDES}, {dependency}, lambda: {given})"))


def _framework(driver: Fixture) -> Framework:
    return framework_of(getattr(driver.args[0], "value", ""))[0]


def _is_mounted(driver: Fixture) -> bool:
    return str(getattr(driver.args[0], "value", "")).endswith(MOUNTED)


def _fields(value: Value) -> tuple[tuple[str, Value], ...]:
    return value.fields if isinstance(value, Record) else ()


def _as_texts(group: Value) -> Value:
    texts = ((key, Lit(as_text(one.value)) if isinstance(one, Lit) else one) for key, one in _fields(group))
    return Record(tuple(texts)) if isinstance(group, Record) else group
