from dataclasses import replace

import pytest

from jstc_tui.domain.case import Call, Case, Check, Export, Fixture, Func, ListOf, Lit, Record, Ref
from jstc_tui.domain.tests import Test
from jstc_tui.generation.search import Search
from jstc_tui.oracle import Keeper
from tests.support import assertions

FILE = "src/main/java/zoo/Shapes.java"


def call(member, *args, overload=""):
    values = tuple(arg if hasattr(arg, "__dataclass_fields__") else Lit(arg) for arg in args)
    return Case((Call("v0", Export(FILE, ("Shapes", member)), values, overload=overload),))


def function(zoo, name):
    return next(one for one in zoo.index.functions if one.name == f"Shapes.{name}")


def kept(zoo, case):
    test = Keeper(zoo.index, zoo.runner).keep(case, "", "user", frozenset(), force=True)
    assert isinstance(test, Test), test
    return test


def test_each_overload_is_a_function_with_certain_types(zoo):
    kinds = {one.overload: one for one in zoo.index.public if one.name == "Shapes.kind"}
    assert set(kinds) == {"int", "long", "String", "Reader", "Object"}
    assert [(clue.type, clue.confidence) for clue in kinds["long"].params[0].clues] == [("number", 1.0)]
    assert [condition for _, condition in function(zoo, "size").guards] == ["grams < 0"]
    assert zoo.runner.abilities.samples["Shapes.Size"][0] == Export(FILE, ("Shapes", "Size", "SMALL"))


@pytest.mark.parametrize(
    ("value", "overload", "result", "source"),
    [
        (1, "", "int", "kind(1)"),
        (1, "long", "long", "kind(1L)"),
        ("a", "", "text", 'kind("a")'),
        ("a", "Reader", "reader", 'kind((Reader) new StringReader("a"))'),
        ("a", "Object", "object", 'kind((Object) "a")'),
        (None, "String", "text", "kind((String) null)"),
    ],
)
def test_the_source_selects_the_overload_that_ran(zoo, value, overload, result, source):
    case = call("kind", value, overload=overload)
    assert assertions(zoo.runner.observe(case)) == (Check(Ref("v0"), "equals", Lit(result)),)
    assert source in zoo.suite.show(case)


def test_a_value_that_does_not_fit_names_the_type_that_would(zoo):
    (outcome,) = zoo.runner.probe([call("size", "heavy")])
    assert outcome.status == "accident"
    assert [(hint.kind, hint.place, hint.type) for hint in outcome.hints] == [("needed", (0, 1), "number")]


@pytest.mark.parametrize(
    ("case", "status", "error"),
    [
        (call("size", -1), "ok", ""),
        (call("length", None), "accident", "NullPointerException"),
        (call("spin"), "timeout", "too long"),
        (call("quit"), "unsafe", "ends the JVM"),
        (call("launch"), "unsafe", "process"),
        (call("saveAs", "notes.txt"), "unsafe", "writes to notes.txt"),
        (call("hoard"), "crashed", "memory"),
    ],
)
def test_misbehaviour_costs_one_outcome(zoo, case, status, error):
    outcome, after = zoo.runner.probe([case, call("sum", 1)])
    assert (outcome.status, after.status) == (status, "ok")
    assert error in outcome.error


def test_static_state_is_reset(zoo):
    assert [assertions(zoo.runner.observe(call("ticket")))[0].expected for _ in range(2)] == [Lit(1), Lit(1)]


@pytest.mark.parametrize("member", ["ticket", "year"])
def test_a_value_that_depends_on_order_or_time_is_never_asserted(zoo, member):
    test = Keeper(zoo.index, zoo.runner).keep(call(member), "", "user", frozenset(), force=True)
    assert isinstance(test, str) or all(check.op != "equals" for check in test.case.checks)


def test_only_an_assertion_kills_a_mutant(zoo):
    case = call("sum", 2, 3)
    outcome = zoo.runner.observe(case)
    (mutant,) = (id for id in outcome.infected if zoo.runner.goals[id].arm == "another operator")
    assert zoo.runner.kills(case, [mutant]) == {}
    assert zoo.runner.kills(replace(case, checks=assertions(outcome)), [mutant]) == {mutant: {0}}


def test_search_follows_comparisons_to_every_branch(zoo):
    size = function(zoo, "size")
    found = Search(zoo.index, zoo.runner, 0).explore(size, 150, frozenset()).found
    covered = set().union(*(outcome.covered for outcome in zoo.runner.probe(found)))
    assert {
        goal.id for goal in zoo.runner.goals.within(FILE, size.line, size.end_line) if goal.kind == "branch"
    } <= covered


def test_every_kind_of_value_compiles_and_passes_under_junit(zoo):
    cases = [
        call("sum", 1, 2),
        call("stock"),
        call("size", -1),
        call("size", 900),
        call("kind", "a", overload="Reader"),
        call("keep", ListOf((Lit("a"), Lit("b`"))), Func("returns", (Lit(True),))),
        call("count", Record((("tea", Lit(2)),))),
        call("twice", Record((("weigh", Func("returns", (Lit(4),))),))),
        call("greet", Fixture("writable"), "!"),
        call("save", Fixture("temp_path", (Lit("out.txt"),))),
    ]
    tests = [kept(zoo, case) for case in cases]
    (opaque,) = zoo.reader.read(
        "@Test void adds() { for (int n : new int[] {1}) assertEquals(n, Shapes.sum(n)); }", None
    )
    tests.append(Test("opaque", function(zoo, "sum").id, opaque.title, opaque.case, "user"))
    wrong = replace(tests[0], id="wrong", case=replace(cases[0], checks=(Check(Ref("v0"), "equals", Lit(4)),)))
    assert list(zoo.suite.failures([*tests, wrong])) == ["wrong"]
    (change,) = zoo.suite.changes(tests)
    assert change.path == zoo.project / "src/test/java/zoo/ShapesTest.java"
    for expected in ("assertThrows(IllegalArgumentException.class", "@TempDir", "when(scale.weigh(any()))", '"hi!"'):
        assert expected in change.after
    assert '.get("jam"))' in change.after


def test_an_unfinished_reply_becomes_a_case_with_predicted_checks(zoo):
    opening = zoo.reader.opening(function(zoo, "size"), "test")
    (snippet,) = zoo.reader.read(f"{opening.text}assertEquals(Size.LARGE, Shapes.size(800));\n int x =", None)
    assert [check.basis for check in snippet.case.checks] == ["predicted"]
    assert zoo.runner.observe(snippet.case).status == "ok"


def test_the_compilers_diagnostics_are_feedback(zoo):
    (snippet,) = zoo.reader.read("assertEquals(1, Shapes.product(1));", function(zoo, "sum"))
    assert snippet.case is None
    assert "cannot find symbol" in snippet.problems[0].message and "product" in snippet.problems[0].message


def test_javadoc_examples_are_documented_checks(zoo):
    kind = function(zoo, "kind")
    (snippet,) = zoo.reader.read_example(kind.examples[0], kind)
    assert [(check.expected, check.basis) for check in snippet.case.checks] == [(Lit("int"), "documented")]
