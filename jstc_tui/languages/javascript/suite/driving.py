"""The statements of a test that goes through a driver: a request, or a render and what the user then does."""

import re
from dataclasses import replace
from urllib.parse import urlencode

from jstc_tui.domain.case import Call, Case, Check, Fixture, Let, Lit, Record, Ref, Value, Wait, fixture_of
from jstc_tui.domain.entries import Request, as_text, driver_of, label_of
from jstc_tui.languages.javascript.suite.assertions import Assert, Expect
from jstc_tui.languages.javascript.suite.body import Body, Line
from jstc_tui.languages.javascript.suite.imports import TESTING_LIBRARY, Imports
from jstc_tui.languages.javascript.suite.layout import Block, Code, Group, Spaced, Style, arrow, call, flat
from jstc_tui.languages.javascript.suite.names import Namer
from jstc_tui.languages.javascript.suite.steps import Bind, Step

_QUERIES = {"text": "Text", "label": "LabelText", "placeholder": "PlaceholderText"}
_PLAIN_TEXT = re.compile(r"""\w([\w .,:!?@/#-]*[\w.!?/])?""")  # JSX takes it as it is


def body_for(case: Case, imports: Imports, namer: Namer, style: Style, dialect: type[Assert]) -> Body:
    kind = _Requests if case.fixtures("http_client") else _Renders if case.fixtures("component", "hook") else Body
    return kind(case, imports, namer, style, dialect)


class _Driven(Body):
    def _driver(self, statement: Let | Call) -> Fixture | None:
        """The one that the statement makes or calls."""
        made = fixture_of(statement, "http_client", "component", "hook")
        return made or driver_of(statement, self._case.statements)

    def _has_habit(self, word: str) -> bool:
        drivers = self._case.fixtures("http_client", "component", "hook")
        return word in str(getattr(drivers[0].args[0], "value", "")).split()

    def _reads_well_inlined(self, bind: Bind) -> bool:
        return not (self._driver(bind.statement) or self._is_target(bind.statement)) and super()._reads_well_inlined(
            bind
        )

    def _is_target(self, statement: Let | Call) -> bool:
        return any(Ref(statement.name) in driver.args for driver in self._case.fixtures("http_client"))

    def _line(self, step: Step) -> Line | None:
        line = super()._line(step)
        is_act = isinstance(step, Bind) and self._driver(step.statement)
        return replace(line, is_act=True) if line and is_act else line


class _Requests(_Driven):
    """With supertest, or else with the fixture `sendRequest`, whose reply has the same members."""

    @property
    def _is_named(self) -> bool:
        """Whether requests go to a variable that the test makes for them."""
        return self._has_habit("router") or self._has_habit("agent")

    def _wishes(self, statement: Let | Call) -> list[str]:
        if self._is_target(statement):
            return ["router" if self._has_habit("router") else "app"]
        if not self._driver(statement):
            return super()._wishes(statement)
        if isinstance(statement, Let):
            return ["agent"] if self._has_habit("agent") else ["app", "server"]
        is_created = statement != self._case.calls[-1] and label_of(statement).startswith("POST")
        return [*["created"] * is_created, "response"]

    def _line(self, step: Step) -> Line | None:
        is_client = isinstance(step, Bind) and fixture_of(step.statement, "http_client")
        return None if is_client and not self._is_named else super()._line(step)

    def _expression(self, bind: Bind) -> Code:
        statement, driver = bind.statement, self._driver(bind.statement)
        if driver is None:
            return super()._expression(bind)
        if isinstance(statement, Let) and self._has_habit("agent"):  # it keeps cookies
            return call(f"{self._imports.library('supertest', 'default', 'request')}.agent", self._code(driver.args[1]))
        if isinstance(statement, Let):
            express = self._imports.library("express", "default", "express")
            parsers = [f"{express}.json()"] * any(map(_may_have_body, self._case.calls))
            return call(f"{express}().use", *parsers, self._code(driver.args[1]))
        assert isinstance(statement.callee, Ref)
        app = self._code(Ref(statement.callee.name) if self._is_named else driver.args[1])
        request = Request.of(statement)
        return self._await((self._supertest if self._has_habit("supertest") else self._fetch)(app, request))

    def _supertest(self, app: Code, request: Request) -> Code:
        links = [call(f".{request.method.lower()}", self._url(request))]
        if query := request.groups.get("query"):
            links.append(call(".query", self._code(query)))
        links += (call(".set", self._style.string(name), self._code(value)) for name, value in _headers(request))
        links += [call(".type", self._style.string("form"))] * ("form" in request.groups)
        if body := request.groups.get("body") or request.groups.get("form"):
            links.append(call(".send", self._code(body)))
        client = (
            app if self._has_habit("agent") else call(self._imports.library("supertest", "default", "request"), app)
        )
        return Spaced(flat(client), tuple(links))

    def _fetch(self, app: Code, request: Request) -> Code:
        options: list[tuple[str, Value]] = [("headers", Record(headers))] if (headers := _headers(request)) else []
        options += ((name, body) for name, body in request.groups.items() if name in ("body", "form"))
        url = self._url(request, with_query=True)
        given = [self._code(Record(tuple(options)))] if options else []
        return call(self._imports.fixture("sendRequest"), app, self._style.string(request.method), url, *given)

    def _url(self, request: Request, with_query: bool = False) -> str:
        search = f"?{urlencode(request.query)}" if with_query and request.query else ""
        if len(request.path) == 1:
            return self._style.string(f"{request.path[0]}{search}")
        pieces = (piece if isinstance(piece, str) else f"${{{flat(self._code(piece))}}}" for piece in request.path)
        return f"`{''.join(pieces)}{search}`"

    def _code(self, value: Value) -> Code:
        if isinstance(value, Ref) and value.path == ("location",):
            value = replace(value, path=("headers", "location"))
        return super()._code(value)


def _may_have_body(request: Call) -> bool:
    """Under Express 4, the parser also makes an empty body of none."""
    return label_of(request).startswith(("POST ", "PUT ", "PATCH ")) or "body" in request.keywords


def _headers(request: Request) -> tuple[tuple[str, Value], ...]:
    def texts(group: str) -> dict[str, Value]:
        fields = getattr(request.groups.get(group), "fields", ())
        return {name: Lit(as_text(value.value)) if isinstance(value, Lit) else value for name, value in fields}

    cookies = "; ".join(f"{name}={getattr(value, 'value', '')}" for name, value in texts("cookies").items())
    return (*texts("headers").items(), *[("Cookie", Lit(cookies))] * bool(cookies))


class _Renders(_Driven):
    def _from_library(self, name: str) -> str:
        return self._imports.library(TESTING_LIBRARY, name)

    def _wishes(self, statement: Let | Call) -> list[str]:
        return ["result"] if self._driver(statement) else super()._wishes(statement)

    def _line(self, step: Step) -> Line | None:
        match step:
            case Bind(Let() as statement) if self._driver(statement):
                return None
            case Wait(None):
                return Line(f"await {self._from_library('act')}(async () => {{}})", step, awaits=True)
            case Check(Fixture("on_screen", (Lit(str(by)), name, Lit(str(state)))), _, expected):
                return Line(self._seen(by, name, state, expected), step)
        line = super()._line(step)
        match step:
            case Bind(Call(_, Ref(hook, ("render",))), error=None) if line and self._is_used(hook):
                variable = self._variables[Ref(hook)]
                return replace(line, variable="{ result }" if variable == "result" else f"{{ result: {variable} }}")
        return line

    def _is_used(self, hook: str) -> bool:
        return any(
            isinstance(one, Ref) and (one.name, one.path[:1]) == (hook, ("current",)) for one in self._case.values()
        )

    def _expression(self, bind: Bind) -> Code:
        statement, driver = bind.statement, self._driver(bind.statement)
        if driver is None or not isinstance(statement, Call):
            return super()._expression(bind)
        target, args = driver.args[1], tuple(map(self._code, statement.args))
        match driver.kind, statement.callee.path:
            case "component", ("render",):
                return call(self._from_library("render"), (self._element(target, *statement.args[:1]),))
            case "hook", ("render",):
                return call(self._from_library("renderHook"), arrow(call(self._code(target), *args)))
            case "hook", _:
                return call(self._from_library("act"), arrow(Block((super()._expression(bind),))))
        action, by, name, position, *option = map(str, statement.callee.path)
        control = (
            (self._query("getAll", by, Lit(name)), f"[{position}]") if position else self._query("get", by, Lit(name))
        )
        given = (*map(self._style.string, option), *args)
        events = self._from_library("fireEvent")
        if action == "click":
            return call(f"{events}.click", control)
        if action == "press":
            return call(f"{events}.keyDown", control, Group("{", (("key: ", given[0]),), "}"))
        return call(f"{events}.change", control, Group("{", (("target: { value: ", given[0], " }"),), "}"))

    def _element(self, component: Value, props: Value = Record()) -> Code:  # noqa: B008
        if self._has_habit("classic"):
            self._imports.library("react", "default", "React")
        name = flat(self._code(component))
        if not isinstance(props, Record):
            return (f"<{name} {{...", self._code(props), "} />")
        child = next((value.value for key, value in props.fields if key == "children" and isinstance(value, Lit)), "")
        child = child if isinstance(child, str) and _PLAIN_TEXT.fullmatch(child) else ""
        attributes = (self._attribute(key, value) for key, value in props.fields if not (child and key == "children"))
        return Spaced(f"<{name}", tuple(attributes), f">{child}</{name}>" if child else " />", gap=" ")

    def _attribute(self, name: str, value: Value) -> Code:
        match value:
            case Lit(True):
                return name
            case Lit(str(text)) if not text or _PLAIN_TEXT.fullmatch(text):
                return f'{name}="{text}"'
        return (f"{name}={{", self._code(value), "}")

    def _query(self, verb: str, by: str, name: Value) -> Code:
        screen = self._from_library("screen")
        if by in _QUERIES:
            return call(f"{screen}.{verb}By{_QUERIES[by]}", self._code(name))
        named = [self._code(Record((("name", name),)))] if name != Lit("") else []
        return call(f"{screen}.{verb}ByRole", self._style.string(by), *named)

    def _seen(self, by: str, name: Value, state: str, expected: Value) -> Code:
        """With the matchers of jest-dom where the project has set them up."""
        element, wanted = self._query("get", by, name), self._code(expected)
        if state == "count" and expected not in (Lit(0), Lit(1)):
            return self.assertions.check(Check(name, "length", expected), all := self._query("queryAll", by, name), all)
        if expected == Lit(0):
            element = self._query("query", by, name)
        is_attribute = state not in ("count", "disabled", "checked", "value")
        if not isinstance(self.assertions, Expect):
            if state == "count":
                return self.assertions.ok(element) if expected == Lit(1) else self.assertions.same(element, "null")
            read = call(".getAttribute", self._style.string(state)) if is_attribute else f".{state}"
            return self.assertions.same((element, read), wanted)
        subject, has_matchers = call("expect", element), self._has_habit("jest-dom")
        matchers: dict[tuple[str, Value], str] = {
            ("count", Lit(1)): "toBeInTheDocument" if has_matchers else "toBeTruthy",
            ("count", Lit(0)): "not.toBeInTheDocument" if has_matchers else "toBeNull",
        }
        if has_matchers:
            matchers |= {("disabled", Lit(True)): "toBeDisabled", ("disabled", Lit(False)): "toBeEnabled"}
            matchers |= {("checked", Lit(True)): "toBeChecked", ("checked", Lit(False)): "not.toBeChecked"}
        if matcher := matchers.get((state, expected)):
            return (subject, f".{matcher}()")
        if is_attribute and not has_matchers:
            return self.assertions.same((element, call(".getAttribute", self._style.string(state))), wanted)
        if has_matchers and by == "textbox" and not is_attribute:
            return call((subject, ".toHaveValue"), wanted)
        return call(
            (subject, ".toHaveAttribute" if is_attribute else ".toHaveProperty"), self._style.string(state), wanted
        )
