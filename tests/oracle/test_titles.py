from dataclasses import replace

import pytest

from jstc_tui.domain.case import Fixture, Let, Lit, Raw, Ref, Source
from jstc_tui.domain.outcome import Goal, Outcome
from jstc_tui.languages.javascript.abilities import ABILITIES
from jstc_tui.oracle import titles
from jstc_tui.oracle.titles import LONGEST
from tests.javascript.suite_samples import INDEX, RESOLVED, call, case, check, kept, lib, value

SPY = Let("v1", Fixture("spy"))
MISSING = Fixture("temp_path", (Lit("a.txt"),))
EMPTY = Fixture("temp_file", (Lit("a"), Lit("")))
EXCHANGE = Let("v9", Fixture("request"))
STACK = call("v0", "Stack", 1, new=True)
PUSH = call("v2", Ref("v0", ("push",)), "a")
TITLES = {
    "returns false when val is negative": (
        "normalizePort", call("v0", "normalizePort", -1), check("v0", "equals", False),
    ),
    "returns an object with size 0 for Stack(1)": (
        "run", STACK, call("v1", "run", Ref("v0")), check("v1", "type", "object"),
        check(Ref("v1", ("size",)), "equals", 0),
    ),
    "returns 1 for { type: 'Point', coordinates: [180, 2] }": (
        "run", call("v0", "run", {"type": "Point", "coordinates": [180, 2]}), check("v0", "equals", 1),
    ),
    "throws 'no values' for an empty array": (
        "mean", call("v0", "mean", []), check("v0", "throws", {"name": "RangeError", "message": "no values"}),
    ),
    "throws a RangeError given no arguments": (
        "mean", call("v0", "mean"), check("v0", "throws", {"name": "RangeError", "message": "long " * 20}),
    ),
    "returns about 0.3333 for [1]": ("mean", call("v0", "mean", [1]), check("v0", "close", 1 / 3)),
    "resolves to { value: 1 } for 1": ("later", call("v0", "later", 1), check(RESOLVED, "equals", {"value": 1})),
    "rejects with ENOENT for null": ("later", call("v0", "later", None), check("v0", "rejects", {"code": "ENOENT"})),
    "calls back with ENOENT for a missing path": (
        "load", SPY, call("v0", "load", MISSING, Ref("v1")), check("v0", "equals", Raw("undefined")),
        check(Ref("v1", ("calls", 0, 0, "code")), "equals", "ENOENT"),
    ),
    "calls back with 'hi' for 'a'": (
        "load", SPY, call("v0", "load", "a", Ref("v1")), check(Ref("v1", ("calls",)), "equals", [[None, "hi"]]),
    ),
    "writes 'hi' to a.txt for a missing path": (
        "load", call("v0", "load", MISSING), check(Fixture("read_file", (Lit("a.txt"),)), "equals", "hi"),
    ),
    "emits tick, then done for 'a'": (
        "Stack.push", STACK, Let("v1", Fixture("watch_events", (Ref("v0"),))), PUSH,
        check("v1", "equals", [["tick", 1], ["tick", 2], ["done"]]),
    ),
    "leaves size() giving 1 for 'a'": (
        "Stack.push", STACK, PUSH, call("v3", Ref("v0", ("size",))), check("v2", "same", Ref("v0")),
        check("v3", "equals", 1),
    ),
    "returns 1 after push": ("Stack.size", STACK, PUSH, call("v3", Ref("v0", ("size",))), check("v3", "equals", 1)),
    "creates a Stack for 1": (
        "Stack", STACK, check("v0", "instance", "Stack"), check(Ref("v0", ("limit",)), "equals", 1),
    ),
    "leaves values as [1, 2] for [2, 1]": (
        "mean", Let("v1", value([2, 1])), call("v0", "mean", Ref("v1")), check("v1", "equals", [1, 2]),
    ),
    "is undone by run for 'x'": (
        "later", call("v0", "later", "x"), call("v1", "run", Ref("v0")), check("v1", "equals", "x"),
    ),
    "calls task.on with 'data' for an object with on": (
        "apply", SPY, call("v0", "apply", {"on": Ref("v1")}), check(Ref("v1", ("calls", 0, 0)), "equals", "data"),
    ),
    "agrees with run for 1": ("later", call("v0", "later", 1), call("v1", "run", 1), check("v0", "equals", Ref("v1"))),
    "is undone by run for 1250": (
        "later", call("v0", "later", 1250), call("v1", "run", Ref("v0")), check("v1", "close", 1250),
    ),
    "writes the same as run for an empty file": (
        "load", call("v0", "load", EMPTY), call("v1", "run", Fixture("temp_file", (Lit("twin-a"), Lit("")))),
        check(Fixture("read_file", (Lit("twin-a"),)), "equals", Fixture("read_file", (Lit("a"),))),
    ),
    "replies 404 with 'gone' for 'gone'": (
        "Stack.push", EXCHANGE, call("v0", Ref("v9", ("res", "push")), "gone"), check("v0", "instance", "Response"),
        check(Ref("v9", ("reply",)), "equals", {"status": 404, "headers": {}, "body": "gone"}),
    ),
    "leaves the link header as '/b' for '/b'": (
        "Stack.push", EXCHANGE, call("v0", Ref("v9", ("res", "push")), "/b"), check("v0", "instance", "Response"),
        check(Ref("v9", ("reply",)), "equals", {"status": 200, "headers": {"server": "x", "link": "/b"}, "body": ""}),
    ),
    "returns a function that maps 3 to 5 for 2": (
        "run", call("v0", "run", 2), call("v1", Ref("v0"), 3), check("v0", "type", "function"),
        check("v1", "equals", 5),
    ),
    "calls the callback of load with 7 for 1": (
        "run", SPY, call("v0", "run", 1), call("v2", "load", Ref("v0"), Ref("v1")),
        check(Ref("v1", ("calls",)), "equals", [[7]]),
    ),
    "can be chained with push('b') for 1": (
        "run", call("v0", "run", 1), call("v1", Ref("v0", ("push",)), "b"), check("v1", "same", Ref("v0")),
    ),
    "returns 2 after run": ("nextId", call("v0", "run", 1), call("v1", "nextId"), check("v1", "equals", 2)),
    "returns 0 for Stack(1)": ("Stack.size", STACK, call("v3", Ref("v0", ("size",))), check("v3", "equals", 0)),
    "exits with status 2 for 1": ("run", call("v0", "run", 1), check("v0", "throws", {"message": "process.exit(2)"})),
    "throws 'bad flags...' for 1": (
        "run", call("v0", "run", 1), check("v0", "throws", {"message": "bad flags\n" + "because " * 20}),
    ),
    "exports mean and run": ("", check(lib("mean"), "type", "function"), check(lib("run"), "type", "function")),
    "passes its own assertions": ("", Source("assert.ok(1)")),
}  # fmt: skip


def title(case, function, outcome, gained, siblings=()):
    return titles.title(case, function, outcome, gained, siblings, ABILITIES.syntax)


def function(name):
    found = INDEX.by_id.get(f"index.cjs:{name}")
    return replace(found, style="callback") if name == "load" else found


@pytest.mark.parametrize("expected", TITLES)
def test_a_title_says_what_the_checks_hold(expected):
    name, *parts = TITLES[expected]
    assert title(case(*parts), function(name), Outcome("ok"), []) == expected


def test_a_gained_branch_stands_in_for_an_input_too_long_to_show():
    mean = function("mean")
    taken = Goal(0, "branch", mean.file, mean.line, "if", "values.length > 9", "true")
    tested = case(call("v0", "mean", list(range(30))), check("v0", "equals", 0))
    assert title(tested, mean, Outcome("ok"), [taken]) == "returns 0 when values.length > 9"
    for untrue in ([taken._replace(arm="false")], [taken._replace(line=99)], [taken, taken._replace(arm="false")]):
        assert title(tested, mean, Outcome("ok"), untrue) == "returns 0 for an array of 30 items"


def test_a_title_is_one_short_line_whatever_the_values():
    tested = case(call("v0", "run", *["a\n" * 99, {"k" * 99: 1}, "b" * 99] * 3), check("v0", "equals", "c\n" * 99))
    text = title(tested, function("run"), Outcome("ok"), [])
    assert len(text) <= LONGEST
    assert text.isprintable()


def test_a_large_result_goes_by_the_field_that_sets_it_apart():
    def parsing(port):
        fields = {"protocol": "http:", "host": "example.com", "path": "/a/long/enough/path", "user": None, "port": port}
        return call("v0", "run", port), check("v0", "equals", fields)

    text = title(case(*parsing(81)), function("run"), Outcome("ok"), [], [kept("other", "run", *parsing(80))])
    assert text == "returns an object with port 81 for 81"


def test_a_title_that_is_taken_says_what_differs():
    def counting(item):
        return STACK, call("v2", Ref("v0", ("push",)), item), call("v3", Ref("v0", ("size",))), check("v3", "equals", 1)

    sibling = kept("returns 1 after push", "Stack.size", *counting("a"))
    text = title(case(*counting("b")), function("Stack.size"), Outcome("ok"), [], [sibling])
    assert text == "returns 1 after push('b')"


def test_a_condition_on_the_functions_own_variables_is_not_used():
    mean = function("mean")
    tested = case(call("v0", "mean", list(range(30))), check("v0", "equals", 0))
    flag = Goal(0, "branch", mean.file, mean.line, "if", "!this.exact", "true")
    assert title(tested, mean, Outcome("ok"), [flag]) == "returns 0 when exact is not set"
    assert title(tested, mean, Outcome("ok"), [flag._replace(text="sum > 9")]) == "returns 0 for an array of 30 items"
