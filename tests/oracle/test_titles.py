from dataclasses import replace

import pytest

from jstc_tui.domain.case import Fixture, Let, Lit, Raw, Ref, Source
from jstc_tui.domain.code import Clue, Param
from jstc_tui.domain.outcome import Goal, Goals
from jstc_tui.languages.javascript.abilities import ABILITIES
from jstc_tui.oracle.titles import LONGEST, alike, retitled
from jstc_tui.oracle.titles.conditions import clauses
from jstc_tui.oracle.titles.purposes import documented
from tests.javascript.suite_samples import INDEX, RESOLVED, call, check, kept, lib, value

SPY = Let("v1", Fixture("spy"))
MISSING = Fixture("temp_path", (Lit("a.txt"),))
EMPTY = Fixture("temp_file", (Lit("a"), Lit("")))
EXCHANGE = Let("v9", Fixture("request"))
STACK = call("v0", "Stack", 1, new=True)
PUSH = call("v2", Ref("v0", ("push",)), "a")
TITLES = {
    "turns '8080' into 8080": ("normalizePort", call("v0", "normalizePort", "8080"), check("v0", "equals", 8080)),
    "returns 'pipe' unchanged": ("normalizePort", call("v0", "normalizePort", "pipe"), check("v0", "equals", "pipe")),
    "returns false for a negative number": (
        "normalizePort", call("v0", "normalizePort", -1), check("v0", "equals", False),
    ),
    "throws a RangeError for an empty array": (
        "mean", call("v0", "mean", []), check("v0", "throws", {"name": "RangeError", "message": "no values"}),
    ),
    "throws an error for an invalid input": (
        "normalizePort", call("v0", "normalizePort", "web"), check("v0", "throws", {"message": "Not a port: web"}),
    ),
    "rejects with ENOENT for null": ("later", call("v0", "later", None), check("v0", "rejects", {"code": "ENOENT"})),
    "exits with status 2 for an array": (
        "run", call("v0", "run", [1]), check("v0", "throws", {"message": "process.exit(2)"}),
    ),
    "resolves to { value: 1 }": ("later", call("v0", "later", 1), check(RESOLVED, "equals", {"value": 1})),
    "calls back with ENOENT when the file does not exist": (
        "load", SPY, call("v0", "load", MISSING, Ref("v1")), check("v0", "equals", Raw("undefined")),
        check(Ref("v1", ("calls", 0, 0, "code")), "equals", "ENOENT"),
    ),
    "loads the file": (
        "load", SPY, call("v0", "load", "a", Ref("v1")), check(Ref("v1", ("calls",)), "equals", [[None, "hi"]]),
    ),
    "writes the file": (
        "mean", call("v0", "mean", MISSING), check(Fixture("read_file", (Lit("a.txt"),)), "equals", "hi"),
    ),
    "keeps the given limit": ("Stack", STACK, check(Ref("v0", ("limit",)), "equals", 1)),
    "sets up depth": ("Stack", STACK, check(Ref("v0", ("depth",)), "equals", 1)),
    "pushes the item": (
        "Stack.push", STACK, PUSH, call("v3", Ref("v0", ("size",))), check("v2", "same", Ref("v0")),
        check("v3", "equals", 1),
    ),
    "returns the size": ("Stack.size", STACK, PUSH, call("v3", Ref("v0", ("size",))), check("v3", "equals", 1)),
    "changes values in place": (
        "mean", Let("v1", value([2, 1])), call("v0", "mean", Ref("v1")), check("v1", "equals", [1, 2]),
    ),
    "is undone by run": ("later", call("v0", "later", "x"), call("v1", "run", Ref("v0")), check("v1", "equals", "x")),
    "agrees with run": ("later", call("v0", "later", 1), call("v1", "run", 1), check("v0", "equals", Ref("v1"))),
    "writes the same as run": (
        "load", call("v0", "load", EMPTY), call("v1", "run", Fixture("temp_file", (Lit("twin-a"), Lit("")))),
        check(Fixture("read_file", (Lit("twin-a"),)), "equals", Fixture("read_file", (Lit("a"),))),
    ),
    "responds 404": (
        "Stack.push", EXCHANGE, call("v0", Ref("v9", ("res", "push")), "gone"),
        check(Ref("v9", ("reply",)), "equals", {"status": 404, "headers": {}, "body": "gone"}),
    ),
    "passes its own assertions": ("", Source("assert.ok(1)")),
}  # fmt: skip


def function(name, /, **changes):
    return name and replace(INDEX.by_id[f"index.cjs:{name}"], **changes)


def made(*parts, covers=()):
    return replace(kept(repr(parts), "run", *parts), title="", covers=frozenset(covers))


def titles(tested, *tests, goals=(), settled=(), syntax=ABILITIES.syntax):
    return [test.title for test in retitled(tests, settled, tested or None, Goals(goals), syntax)]


def giving(name, result, *args, covers=()):
    return made(call("v0", name, *args), check("v0", "equals", result), covers=covers)


@pytest.mark.parametrize("expected", TITLES)
def test_a_title_says_what_the_checks_hold(expected):
    name, *parts = TITLES[expected]
    assert titles(function(name), made(*parts)) == [expected]


@pytest.mark.parametrize(
    ("condition", "holds", "said"),
    [
        ("typeof options === 'string'", True, "options is a string"),
        ("not isinstance(size, int)", True, "size is not an integer"),
        ("name is not None", False, "name is missing"),
        ("!items.length", True, "items is empty"),
        ("len(items) >= 3", False, "items is shorter than 3"),
        ("book.getCopies() == 0", True, "book.copies is 0"),
        ("lat < -90 || lat > 90", True, "lat is above 90"),
        ("low < 0 || low > 9", True, "low is negative or low is above 9"),
        ("(ready && !fs.existsSync(file))", True, "ready is set and file does not exist"),
        ("ready && size(a) > 1", False, ""),
        ("a.test(b) or ready", True, ""),
        ("(low + 1) * (high + 1)", True, ""),
    ],
)
def test_a_condition_is_put_into_words_or_left_out(condition, holds, said):
    known = clauses(condition, holds, {"lat": Lit(120)})
    assert " and ".join(" or ".join(f"{one.subject} {one.predicate}" for one in choice) for choice in known) == said


@pytest.mark.parametrize(
    ("doc", "title"),
    [
        ("Stop the timer, and report the elapsed time.", "stops the timer, and reports the elapsed time"),
        ("Reads a price (in dollars).\n@param text", "reads a price"),
        ("Mean value of timings.", "returns the mean value of timings"),
        ("Turns a setting into a port number or the name of a pipe.", ""),
        ("Standard shipping is free for large orders.", ""),
    ],
)
def test_documentation_gives_a_title_only_if_it_holds_for_any_plain_use(doc, title):
    assert documented(function("run", doc=doc), LONGEST) == title


def test_siblings_go_by_the_branch_or_the_option_that_sets_them_apart():
    mean = function("mean", doc="Averages.", params=(Param("values"), Param("options", optional=True)), end_line=9)
    arms = [
        Goal(id, "branch", mean.file, 4, "if", "values.length > 9", arm) for id, arm in enumerate(("true", "false"))
    ]
    long = list(range(30))
    tests = giving("mean", 2, [1, 3], covers=[1]), giving("mean", 0, long, covers=[0])
    exact = giving("mean", 2, [1, 3], {"exact": True}, covers=[1])
    assert titles(mean, *tests, exact, goals=arms) == [
        "returns 2 for [1, 3]",
        "returns 0 when values is longer than 9",
        "returns 2 with the exact option",
    ]
    assert titles(mean, giving("mean", 0, long, covers=[0, 1]), goals=arms) == ["returns 0 for an array"]


def test_a_branch_on_an_argument_that_the_code_has_replaced_is_not_used():
    mean = function("mean", source="(values) {\n  values = values.slice(9);\n  if (!values.length)", end_line=9)
    empty = Goal(0, "branch", mean.file, mean.line + 2, "if", "!values.length", "true")
    assert titles(mean, giving("mean", 0, [1], covers=[0]), goals=[empty]) == ["returns 0 for an array"]


def test_a_predicate_accepts_and_rejects_and_a_name_holds_only_what_reads_as_words():
    is_email = function("run", name="isEmail", access=lib("isEmail"), doc="Check if a string is a valid email.")
    tests = giving("isEmail", True, "ada@example.com"), giving("isEmail", False, ""), giving("isEmail", False, "a.@b")
    assert titles(is_email, *tests) == ["accepts a valid email", "rejects an empty string", "rejects 'a.@b'"]
    assert titles(is_email, *tests, syntax=replace(ABILITIES.syntax, names_tests=True))[2] == "rejects an invalid email"


def test_a_settled_title_is_not_given_again():
    def counting(item):
        pushed = call("v2", Ref("v0", ("push",)), item)
        return made(STACK, pushed, call("v3", Ref("v0", ("size",))), check("v3", "equals", 1))

    settled = [replace(counting("a"), title="returns the size")]
    assert titles(function("Stack.size"), counting("b"), settled=settled) == ["returns the size after push('b')"]


def test_a_title_is_one_short_line_whatever_the_values():
    (text,) = titles(function("run"), giving("run", "c\n" * 99, *["a\n" * 99, {"k" * 99: 1}, "b" * 99] * 3))
    assert len(text) <= LONGEST
    assert text.isprintable()


def test_a_false_argument_is_never_said_to_be_unset():
    assert clauses("!divisor", True, {"divisor": Lit(0)}) == []
    assert clauses("!divisor", True, {})[0][0].predicate == "is not set"


@pytest.mark.parametrize(
    ("name", "result", "expected"),
    [
        ("compareVersions", -1, "ranks '1.2' before '1.10'"),
        ("compareVersions", 0, "ranks '1.2' equal to '1.10'"),
        ("satisfies", False, "finds that '1.2' does not satisfy '1.10'"),
        ("startsWith", True, "finds that '1.2' starts with '1.10'"),
        ("lookUp", "1.10", "returns the fallback"),
    ],
)
def test_a_title_relates_two_inputs(name, result, expected):
    tested = function("run", name=name, access=lib(name), params=(Param("key"), Param("fallback")))
    assert titles(tested, giving(name, result, "1.2", "1.10"))[0].startswith(expected)


def test_a_callback_that_has_moved_up_is_not_called_by_the_name_of_its_place():
    params = (
        Param("dir"),
        Param("deep", clues=(Clue("guard", "function"),)),
        Param("cb", clues=(Clue("name", "function"),)),
    )
    tested = function("load", params=params)

    def loading(*args):
        return made(
            SPY, call("v0", "load", "a", *args, Ref("v1")), check(Ref("v1", ("calls",)), "equals", [[None, "x"]])
        )

    assert titles(tested, loading(), loading(True)) == ["loads the dir", "loads the dir with deep"]
    assert [tested.yields_to_callback(at) for at in (1, 2, 3)] == [True, False, False]


def test_tests_are_alike_unless_a_trait_of_the_input_or_a_boundary_sets_them_apart():
    long = "a text that is too long to show"
    first, second = (giving("run", f"{long}.", f"{long} {word}") for word in ("here", "there"))
    third = giving("run", f"{long}.", f"{long}\n\nat all")
    tested, syntax = function("run"), ABILITIES.syntax
    goals = Goals([Goal(0, "mutant", tested.file, tested.line, text="size < 9", arm="size <= 9")])
    assert alike([first, second, third], tested, goals, syntax) == {second.id}
    assert alike([first, replace(second, kills=frozenset({0}))], tested, goals, syntax) == set()


def test_an_errors_pattern_gives_its_words_and_a_filler_is_not_quoted():
    error = {"message": Raw("/config file does not exist:/", "regexp")}
    failing = made(call("v0", "run", "hello"), check("v0", "throws", error))
    assert titles(function("run"), failing) == ["throws 'config file does not exist'"]


def test_the_helper_that_only_one_sibling_enters_names_its_input():
    run = function("run")
    helper = Goal(0, "function", run.file, run.end_line + 5, text="handleLongOption")
    tests = giving("run", [1] * 20, "-a"), giving("run", [2] * 20, "--all", covers=[0])
    assert titles(run, *tests, goals=[helper])[1].endswith("for a long option")
