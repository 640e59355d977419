"""From a case to a test: shrunk, asserted, stable, and pruned when others do its job."""

from dataclasses import replace

import pytest

from jstc_tui.domain.case import Check, Export, Fixture, Func, Let, Lit, Raw, Ref, Source, Wait
from jstc_tui.domain.tests import Test
from jstc_tui.oracle import Keeper, prune
from jstc_tui.oracle.keeper import NO_GAIN
from jstc_tui.oracle.steadying import sharpened
from jstc_tui.oracle.worth import HOLLOW
from tests.warm import call, case, value, warm_project

SOURCE = """\
const crypto = require('crypto');
const fs = require('fs');
const { EventEmitter } = require('events');

exports.greet = function (name, options = {}) {
  if (options.loud) {
    return `HELLO ${name}`;
  }
  return `hello ${name}`;
};
exports.add = (a, b) => a + b;
exports.half = function (n) {
  if (n < 0) throw new RangeError('n is negative');
  return n / 2;
};
exports.first = (list) => list[0];
exports.append = (list, item) => void list.push(item);
exports.later = (n, done) => void setTimeout(() => done(null, n + 1), 20);
exports.promised = async (n) => n * 3;
exports.save = (file, text) => fs.writeFileSync(file, text);
exports.remove = (file) => fs.rmSync(file);
exports.say = (text) => console.log(`> ${text}`);
exports.quit = (code) => process.exit(code);
exports.ticker = function () {
  const emitter = new EventEmitter();
  setImmediate(() => emitter.emit('tick', 1));
  return emitter;
};

exports.roll = () => Math.ceil(Math.random() * 100);
exports.year = () => new Date().getUTCFullYear();
exports.token = () => crypto.randomUUID();
exports.user = (name) => ({ id: crypto.randomUUID(), name });
exports.hourOf = (time) => new Date(time).getHours();

const shared = { count: 0, unit: 'kg' };
const settings = () => shared;
exports.next = () => ++settings().count;
exports.weigh = (n) => n + settings().unit;
exports.useUnit = (unit) => void Object.assign(settings(), { unit });
"""
RESULT = Ref("result")


@pytest.fixture(scope="module")
def project(home, tmp_path_factory):
    with warm_project(tmp_path_factory.mktemp("keep"), home, {"index.js": SOURCE}) as opened:
        yield opened


@pytest.fixture
def keeper(project):
    return Keeper(project.index, project.runner)


@pytest.fixture
def keep(project, keeper):
    def keep_last_call(*statements, checks=(), origin="model call", done=frozenset(), **options):
        candidate = case(*statements, checks=checks)
        function = project.function(candidate.calls[-1].callee.path[-1])
        return keeper.keep(candidate, function.id, origin, done, **options)

    return keep_last_call


def expectations(test):
    return [(check.op, check.expected) for check in test.case.checks]


def fixtures(test):
    return [one.kind for one in test.case.values() if isinstance(one, Fixture)]


def test_a_call_becomes_a_test_of_its_result_that_kills_mutants(project, keep):
    test = keep(call("add", 2, 3))
    assert test.case == case(call("add", 2, 3), checks=[Check(RESULT, "equals", Lit(5))])
    assert test.kills == project.goals_at("a + b", "mutant")
    assert project.goals_at("a + b", "statement") <= test.covers
    assert test.calls == (test.function,) == (project.function("add").id,)
    assert test.title == "adds 2 and 3"
    assert not test.stateful


def test_a_case_that_adds_nothing_is_refused_unless_forced(keep):
    first = keep(call("add", 2, 3))
    done = first.covers | first.kills
    assert keep(call("add", 4, 5), done=done) == NO_GAIN
    assert keep(call("add", 4, 5), done=done, origin="search") == NO_GAIN
    assert keep(call("add", 4, 5), done=done, force=True, title="adds").title == "adds"


def test_a_case_that_only_kills_a_mutant_is_kept(project, keep):
    weak = keep(call("add", 2, 0))
    assert not weak.kills
    assert keep(call("add", 2, 3), done=weak.covers, origin="search").kills == project.goals_at("a + b", "mutant")


def test_a_written_error_is_asserted_and_an_accident_is_not(keep):
    assert expectations(keep(call("half", -1))) == [
        ("throws", value({"name": "RangeError", "message": "n is negative"}))
    ]
    assert "Cannot read properties of null" in keep(call("first", None))


@pytest.mark.parametrize("origin", ["search", "model call"])
def test_a_function_that_is_covered_by_its_errors_still_gets_one_test_that_ends_well(project, keep, origin):
    everything = frozenset(goal.id for goal in project.runner.goals.all)
    assert keep(call("half", -1), done=everything, origin=origin) == NO_GAIN
    assert not keep(call("half", 8), done=everything, origin=origin).case.expects_error
    assert keep(call("half", 6), done=everything, origin=origin) == NO_GAIN


def test_a_test_of_a_function_that_was_not_chosen_is_refused_and_does_not_count_as_its_first(project, keep):
    everything = frozenset(goal.id for goal in project.runner.goals.all)
    assert keep(call("add", 2, 3), among={project.function("half").id}) == "it calls none of the chosen functions"
    assert keep(call("add", 2, 3), done=everything).function == project.function("add").id


def test_a_stated_check_stays_and_a_false_one_is_refused(keep):
    stated = Check(RESULT, "equals", Lit(5), "documented")
    assert keep(call("add", 2, 3), checks=[stated], origin="documented").case.checks == (stated,)
    assert keep(call("add", 2, 2), checks=[stated], origin="documented", force=True) == "a check fails"


def test_opaque_code_keeps_its_own_assertions(keep):
    statements = call("add", 2, 3), Source("assert.ok(result > 4);")
    test = keep(*statements, origin="user")
    assert test.case == case(*statements)
    assert test.kills


def test_what_is_unsafe_is_refused_even_when_forced(project, keep):
    assert "outside its temporary folder" in keep(call("save", "notes.txt", "text"), origin="user", force=True)


def test_a_changed_argument_is_asserted_and_an_unchanged_one_stays_inline(keep):
    changed = keep(call("append", [1], 2))
    assert changed.case.statements[0] == Let("v0", value([1]))
    assert changed.case.checks[0] == Check(Ref("v0"), "equals", value([1, 2]))
    assert keep(call("first", [7])).case.statements == (call("first", [7]),)


def test_a_callback_becomes_a_spy_that_is_waited_for(keep):
    test = keep(call("later", 1, Func()))
    assert test.case.statements[-1] == Wait(Ref("v0"), 1)
    assert test.case.checks[0] == Check(Ref("v0", ("calls",)), "equals", value([[None, 2]]))


def test_a_promise_is_awaited(keep):
    test = keep(call("promised", 2))
    assert test.case.statements[-1] == Wait(RESULT)
    assert test.case.checks == (Check(Ref("result", awaited=True), "equals", Lit(6)),)


def test_files_events_output_and_exits_are_asserted(keep):
    written = keep(call("save", Fixture("temp_path", (Lit("a.txt"),)), "text"))
    assert Check(Fixture("read_file", (Lit("a.txt"),)), "equals", Lit("text")) in written.case.checks
    assert ("equals", value([["tick", 1]])) in expectations(keep(call("ticker")))
    assert keep(call("say", "hi")).case.checks[0] == Check(Fixture("printed"), "equals", Lit("> hi\n"))
    exits = keep(call("quit", 3))
    assert (fixtures(exits), expectations(exits)) == (
        ["trap_exit"],
        [("throws", value({"message": "process.exit(3)"}))],
    )


def test_search_cases_lose_what_plays_no_part(project, keep):
    loud = project.goals_at("HELLO", "statement")
    done = {goal.id for goal in project.runner.goals.all} - loud
    noisy = call("greet", 'VCg#U.h)\x0b"', {"a": [1, 2], "loud": True, "b": None}, Raw("new Map()", "map"))
    test = keep(call("add", 1, 2, name="sum"), noisy, origin="search", done=done)
    assert test.case.statements == (call("greet", "Ada", {"loud": True}),)
    assert loud <= test.covers


def test_shrinking_keeps_what_the_gain_needs_and_leaves_written_cases_alone(keep):
    assert keep(call("half", -4096), origin="search").case.statements == (call("half", -1),)
    written = call("greet", "a ; b", {"unused": 1})
    assert keep(written, origin="user").case.statements == (written,)


@pytest.mark.parametrize(("name", "control", "result"), [("roll", "fix_random", 25), ("year", "fix_clock", 2024)])
def test_chance_and_the_clock_are_controlled(keep, name, control, result):
    test = keep(call(name))
    assert (fixtures(test), expectations(test)) == ([control], [("equals", Lit(result))])


def test_of_a_value_that_cannot_be_controlled_only_the_shape_is_asserted(keep):
    assert expectations(keep(call("token"))) == [("matches", Lit("^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"))]
    assert keep(call("hourOf", 0)) == HOLLOW
    assert [op for op, _ in expectations(keep(call("user", "Ada")))] == ["equals", "matches"]


def test_a_stated_check_that_holds_in_one_time_zone_only_is_refused(keep):
    assert "depends on the time" in keep(call("hourOf", 0), checks=[Check(RESULT, "equals", Lit(0), "predicted")])


def test_a_test_that_needs_fresh_modules_is_flagged(keep):
    test = keep(call("next"))
    assert test.stateful
    assert expectations(test) == [("equals", Lit(1))]


def test_a_test_that_would_break_an_earlier_one_is_flagged(keep):
    assert not keep(call("weigh", 2)).stateful
    assert keep(call("useUnit", "lb"), origin="user").stateful


def test_remeasuring_gives_the_test_or_its_failure(keeper, keep):
    test = keep(call("add", 2, 3))
    assert keeper.remeasure(Test("id", test.function, "", test.case, "search")).kills == test.kills
    outdated = case(call("add", 2, 3), checks=[Check(RESULT, "equals", Lit(6))])
    assert keeper.remeasure(Test("id", test.function, "", outdated, "search")).broken == (0,)


def kept(id, covers, kills=(), function="f", origin="search", size=1, aspects=(), flaws=0):
    test = Test(id, function, id, case(*[call("f")] * size), origin, frozenset(covers), frozenset(kills))
    return replace(test, aspects=frozenset(aspects), flaws=flaws)


def survivors(*tests, keep=(), done=()):
    return [test.id for test in prune(tests, set(keep), set(done))]


def test_pruning_drops_the_longest_redundant_test_and_loses_no_goal():
    assert survivors(kept("long", {1, 2}, size=3), kept("a", {1}), kept("b", {2})) == ["a", "b"]
    assert survivors(kept("a", {1}), kept("both", {1, 2}), kept("killer", {1}, {9})) == ["both", "killer"]
    assert survivors(kept("a", {1}), kept("b", {2}), done={1}) == ["b"]


def test_pruning_spares_the_users_tests_and_the_last_of_each_aspect():
    others = kept("typed", {1}, origin="user"), kept("chosen", {1}), kept("only", {1}, function="g", aspects={"works"})
    assert survivors(kept("a", {1}), *others, keep={"chosen"}) == ["typed", "chosen", "only"]
    works = kept("long", {1}, size=3, aspects={"works"}), kept("short", {1}, aspects={"works"})
    assert survivors(kept("fails", {1, 2}), *works) == ["fails", "short"]


def test_pruning_keeps_a_poor_test_only_for_much_that_no_other_reaches():
    assert survivors(kept("poor", {1}, flaws=1), kept("long", {1}, size=3)) == ["long"]
    assert survivors(kept("poor", {1}, origin="model call", flaws=2), kept("clean", {1})) == ["clean"]
    assert survivors(kept("poor", {1, 2}, kills={7, 8, 9}, flaws=2), kept("good", {1})) == ["good"]
    assert survivors(kept("poor", {1, 2, 3, 4, 5}, flaws=2), kept("good", {1}, aspects={"works"})) == ["poor", "good"]


def test_pruning_drops_a_test_that_only_repeats_a_better_one():
    def expecting(id, covers, kills, op, *args):
        checked = case(call("f", *args), checks=[Check(RESULT, op, Lit(args[0] * 1.5))])
        return replace(kept(id, covers, kills), case=checked)

    formula = expecting("weak", {1}, {7}, "close", 2), expecting("strong", {1}, {8, 9}, "close", 3)
    assert survivors(*formula) == ["strong"]
    plain, other = expecting("plain", {1}, {7}, "equals", 2), expecting("other", {1}, {8}, "equals", 3)
    assert survivors(plain, expecting("idle", {1, 2}, (), "equals", 2, {}), other) == ["plain", "other"]


def test_a_tolerance_stays_only_where_the_number_is_not_exact():
    near = Check(Ref("v0"), "close", Lit(1250), "predicted")
    assert sharpened(near, [Check(Ref("v0"), "equals", Lit(1250))]) == Check(
        Ref("v0"), "equals", Lit(1250), "predicted"
    )
    assert sharpened(near, [Check(Ref("v0"), "close", Lit(1250.0000000001))]) == near


def test_another_calls_result_gives_way_to_a_plain_value_and_never_to_the_module(keep):
    test = keep(
        replace(call("promised", 3), name="v0"), call("half", Ref("v0", awaited=True)), origin="search", force=True
    )
    assert (Lit(2),) in [one.args for one in test.case.calls]
    assert Export("index.js") not in test.case.values()


def test_a_removed_file_is_asserted_to_be_gone(keep):
    test = keep(call("remove", Fixture("temp_file", (Lit("a.txt"), Lit("hi")))))
    assert Check(Fixture("list_files"), "equals", value([])) in test.case.checks
    assert test.title == "removes the file"


def test_finds_that_differ_only_in_made_up_names_are_one_test(project, keep):
    first = call(project.function("add").access, 2, 2)
    assert len({keep(replace(first, name=name), origin="search").id for name in ("v0", "v3")}) == 1
