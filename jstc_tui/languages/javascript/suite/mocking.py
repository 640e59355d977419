"""Doubles in the words of the project's runner: Jest, Vitest, node:test or Sinon."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from jstc_tui.domain.case import (
    Case,
    Check,
    Export,
    Fixture,
    Func,
    Let,
    ListOf,
    Lit,
    Record,
    Ref,
    Value,
    fixture_of,
    walk,
)
from jstc_tui.domain.doubles import CALLS, REPLACEMENTS, doubled, is_double
from jstc_tui.languages.javascript.suite.layout import Code, Group, Style, arrow, call

KINDS = ("double", *REPLACEMENTS, "response", "process", "instance", "error_with")
IMPORTED = "import:"  # before the name of a library that is loaded as an ES module
GLOBALS = Export("globalThis", external=True)
# What a file calls the maker of mocks, and the module that has it unless the runner's own import does.
MODULES = {"mock": "node:test", "sinon": "sinon"}
_RESTORING = {
    "jest": "jest.restoreAllMocks",
    "vi": "vi.restoreAllMocks",
    "mock": "mock.restoreAll",
    "sinon": "sinon.restore",
}
_SETTERS = {"returns": "mockReturnValue", "resolves": "mockResolvedValue", "rejects": "mockRejectedValue"}
_WITHOUT_BODY = (204, 205, 304)


def helpers_for(case: Case) -> set[str]:
    """What its doubles may take from the file of fixtures."""
    needs = {
        "inTurn": any(len(double.replies) > 1 for double in doubled(case)),
        "fakeProcess": bool(case.fixtures("process")),
        "httpReply": any(map(_is_node_reply, case.fixtures("response"))),
        "relayPackage": not all(map(_member, case.fixtures("replace_import"))),
        "stub": any(map(_is_setting, case.fixtures("replace"))),
    }
    return {name for name, is_needed in needs.items() if is_needed}


def restoring(mocker: str, cases: Sequence[Case]) -> list[Code]:
    """The statements that undo their doubles. A mocked module keeps its mocks, which must forget their calls."""
    spies = any(not _is_setting(one) for case in cases for one in case.fixtures(*REPLACEMENTS))
    forgets = mocker not in MODULES and bool(copies_in(cases))
    return [call(name) for name in [_RESTORING[mocker]] * spies + [f"{mocker}.clearAllMocks"] * forgets]


def copies_in(cases: Sequence[Case]) -> dict[Export, list[str]]:
    """By module, the members of which the code takes its own copy as it loads."""
    found: dict[Export, set[str]] = {}
    for copy in (copy for case in cases for copy in case.fixtures("replace_import")):
        if isinstance(module := copy.args[0], Export):
            found.setdefault(module, set()).add(_member(copy))
    return {module: sorted(found[module]) for module in sorted(found, key=lambda one: one.module)}


def module_mock(mocker: str, specifier: str, members: Sequence[str], has_exports: bool) -> Code:
    """The rest of the module stays real, unless the module itself is the function."""
    if mocker == "vi":
        return call("vi.mock", specifier, "{ spy: true }")
    if "" in members or "default" in members:
        return call("jest.mock", specifier)
    parts = (f"...jest.requireActual({specifier})", *["__esModule: true"] * has_exports)
    return call("jest.mock", specifier, arrow(Group("{", (*parts, *(f"{one}: jest.fn()" for one in members)), "}")))


def wishes(value: Value) -> Iterator[str]:
    """A replacement goes by its member's name."""
    if made := fixture_of(value, *REPLACEMENTS):
        whole = "spawn" if any(fixture_of(part, "process") for part in walk(made)) else "request"
        name = _member(made) if _member(made) not in ("", "default") else whole
        yield from (name, f"{name}Mock")


class Mocks:
    """For one test. `code` renders a value, `helper` names a fixture, and `use()` names the maker of mocks."""

    def __init__(
        self,
        case: Case,
        style: Style,
        code: Callable[[Value], Code],
        helper: Callable[[str], str],
        use: Callable[[], str],
        mocker: str,
    ) -> None:
        self._style, self._code, self._helper, self._use, self._mocker = style, code, helper, use, mocker
        self._names = {one.name for one in case.statements if isinstance(one, Let) and is_double(one.value)}
        subjects = (check.subject for check in case.checks)
        self._verified = {one.path[0] for one in subjects if isinstance(one, Ref) and self.is_record(one)}

    @property
    def _has_setters(self) -> bool:
        return self._mocker not in MODULES

    def fixture(self, fixture: Fixture) -> Code:
        first, second, *rest = fixture.args
        match fixture.kind:
            case "double":
                return self._code_of_members(second)
            case "instance":
                return call(("new ", self._code(first)), *[self._code(second)] * (second != Record()))
            case "error_with" if second == Record():
                return self._code(first)
            case "error_with":
                return call("Object.assign", self._code(first), self._code(second))
            case "process":
                return call(self._helper("fakeProcess"), *map(self._code, (second, *rest)))
            case "response":
                return self._response(fixture)
        return self._replacement(fixture, [reply for reply in rest if isinstance(reply, Func)])

    def _code_of_members(self, members: Value) -> Code:
        def member(key: str, value: Value) -> Code:
            replies = value.args if isinstance(value, Fixture) and value.kind == "spy" else (value,)
            if not (functions := [reply for reply in replies if isinstance(reply, Func)]):
                return self._code(value)
            return (
                self._mock(functions) if self._has_setters or key in self._verified else self._implementation(functions)
            )

        fields = members.fields if isinstance(members, Record) else ()
        return Group("{", tuple((f"{self._style.key(key)}: ", member(key, value)) for key, value in fields), "}")

    def _response(self, response: Fixture) -> Code:
        _, status, body = response.args
        if _is_node_reply(response):
            return call(self._helper("httpReply"), self._code(status), self._code(body))
        options = [self._code(Record((("status", status),)))] * (status != Lit(200))
        if getattr(status, "value", 0) in _WITHOUT_BODY:
            return call("new Response", "null", *options)
        is_text = isinstance(body, Lit) and isinstance(body.value, str)
        return call("new Response" if is_text else "Response.json", self._code(body), *options)

    def _replacement(self, fixture: Fixture, replies: Sequence[Func]) -> Code:
        owner, member = self._code(fixture.args[0]), self._code(fixture.args[1])
        if _is_setting(fixture):
            return call(self._helper("stub"), owner, member, self._mock(replies))
        if self._has_setters:
            return self._with_setters(
                call(f"{self._use()}.spyOn", owner, member) if _member(fixture) else owner, replies
            )
        if not _member(fixture):
            owner, member = call(self._helper("relayPackage"), owner), self._style.string("exports")
        if self._mocker == "sinon":
            return call((call(f"{self._use()}.stub", owner, member), ".callsFake"), self._implementation(replies))
        return call(f"{self._use()}.method", owner, member, self._implementation(replies))

    def _mock(self, replies: Sequence[Func]) -> Code:
        maker = f"{self._use()}.{'spy' if self._mocker == 'sinon' else 'fn'}"
        if list(replies) == [Func()]:
            return call(maker)
        return (
            self._with_setters(call(maker), replies)
            if self._has_setters
            else call(maker, self._implementation(replies))
        )

    def _with_setters(self, mock: Code, replies: Sequence[Func]) -> Code:
        links = []
        for turn, reply in enumerate(replies, 1):
            once = "Once" * (turn < len(replies))
            value = next(iter(reply.values), None)
            is_used_up = isinstance(value, Fixture) and (
                value.kind == "process" or _is_node_reply(value) or (value.kind == "response" and not once)
            )
            if reply.action in _SETTERS and not is_used_up:
                links.append(call(f".{_SETTERS[reply.action]}{once}", self._code(value) if value else "undefined"))
            else:
                links.append(call(f".mockImplementation{once}", self._implementation([reply])))
        return (mock, *links)

    def _implementation(self, replies: Sequence[Func]) -> Code:
        each = [self._code(one.values[0] if one.values and _is_node_reply(one.values[0]) else one) for one in replies]
        return each[0] if len(each) == 1 else call(self._helper("inTurn"), *each)

    def is_record(self, ref: Ref) -> bool:
        """Whether it leads into the calls of a double."""
        return ref.name in self._names and CALLS in ref.path[:2]

    def record(self, ref: Ref) -> Code:
        function, steps = self._split(ref)
        inner = "".join(map(self._style.member, steps[1:]))
        if self._mocker != "mock":
            calls = ".args" if self._mocker == "sinon" else ".mock.calls"
            return (function, calls, *map(self._style.member, steps))
        if not steps:
            return (function, ".mock.calls.map((call) => call.arguments)")
        return (function, f".mock.calls[{steps[0]}].arguments{inner}")

    def verification(self, check: Check, expects: bool) -> Code | None:
        """In the runner's own words, where it has some for this check."""
        if not (isinstance(check.subject, Ref) and self.is_record(check.subject)):
            return None
        (function, steps), expected = self._split(check.subject), check.expected
        calls = expected.items if isinstance(expected, ListOf) and not steps else None
        is_count = not steps and (check.op == "length" or (calls is not None and all(one == ListOf() for one in calls)))
        count = expected if calls is None else Lit(len(calls))
        if not (expects and self._has_setters):
            counter = {"mock": ".mock.callCount()", "sinon": ".callCount"}.get(self._mocker, ".mock.calls.length")
            if is_count:
                return call("assert.strictEqual", (function, counter), self._code(count))
            first = self.record(replace(check.subject, path=(*check.subject.path, 0)))
            return call("assert.deepStrictEqual", first, self._code(calls[0])) if calls and len(calls) == 1 else None
        args: tuple[Value, ...]
        if is_count:
            matcher, args = ("not.toHaveBeenCalled", ()) if count == Lit(0) else ("toHaveBeenCalledTimes", (count,))
        elif calls and len(calls) == 1 and isinstance(calls[0], ListOf):
            matcher, args = "toHaveBeenCalledWith", calls[0].items
        elif len(steps) == 1 and check.op == "equals" and isinstance(expected, ListOf):
            matcher, args = "toHaveBeenNthCalledWith", (Lit(int(steps[0]) + 1), *expected.items)
        else:
            return None
        return call((call("expect", function), f".{matcher}"), *map(self._code, args))

    def _split(self, ref: Ref) -> tuple[Code, tuple[str | int, ...]]:
        """The function, and the steps from its list of calls."""
        at = ref.path.index(CALLS)
        return self._code(Ref(ref.name, ref.path[:at])), ref.path[at + 1 :]


def _member(replacement: Fixture) -> str:
    return str(getattr(replacement.args[1], "value", ""))


def _is_node_reply(value: Value) -> bool:
    return isinstance(value, Fixture) and value.kind == "response" and value.args[0] == Lit("http")


def _is_setting(replacement: Fixture) -> bool:
    """Axios's adapter is a setting that may hold a function, and runners spy only on functions."""
    return getattr(replacement.args[0], "path", ())[-1:] == ("defaults",) and _member(replacement) == "adapter"
