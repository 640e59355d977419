"""A test holds nothing that its reader would ask about: no stray error, no idle step and no odd stand-in."""

from dataclasses import replace

import pytest

from jstc_tui.cases.surroundings import variables_set
from jstc_tui.domain.case import Call, Case, Export, Fixture, Func, Let, Lit, Record, Ref
from jstc_tui.domain.doubles import double_of
from jstc_tui.oracle import Keeper, prune
from jstc_tui.oracle.worth import GRAVE, HOLLOW, WORKS, Worth
from tests.warm import call, case, warm_project

FILES = {
    "docs/index.md": "",
    "node_modules/paint/index.js": """\
exports.red = (text) => (process.env.FORCE_COLOR ? `<red>${text}</red>` : text);
exports.width = (text) => (process.env.TERM, text.length);
""",
    "index.js": """\
const fs = require('node:fs');
const path = require('node:path');
const paint = require('paint');
exports.parents = (file) => [path.dirname(file), path.dirname(path.dirname(file))];
exports.suffix = (file) => path.extname(file);
exports.load = (file, callback) => fs.readFile(file, 'utf8', callback);
exports.settings = function (file, options) {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8'));
  } catch (error) {
    if (options.quiet) return null;
    throw error;
  }
};
exports.send = (client, options) => ({ to: client, ...options });
exports.measure = (text) => paint.width(text);
exports.warn = (text) => paint.red(`${text}!`);
exports.greet = (user, translate) => [translate('welcome'), user.toUpperCase()];
exports.pad = (text, options) => text.padStart((options.width ??= 8));
exports.half = function (number) {
  if (number < 0) throw new RangeError('number is negative');
  return number / 2;
};
function fail(message) {
  throw new Error(message);
}
exports.open = (door) => door || fail('there is no door');
exports.shut = (gate) => gate || fail('there is no gate');
exports.has = (folder) => fs.existsSync(folder);
const isWide = () => process.env.COLUMNS > 100;
exports.rule = () => (isWide() ? '----' : '--');
exports.quarter = (number) => exports.half(exports.half(number));
exports.isColour = (text) => /^(red|blue)s?$/.test(text);
exports.signOut = function (session) {
  exports.suffix(session);
  return true;
};
exports.size = (fd) => fs.fstatSync(fd).size;
exports.number = (fd) => fd;
exports.wipe = (db) => {
  db.collection('locks').deleteMany({ stale: true });
};
exports.unpack = (filename) => (filename.endsWith('.zip') ? `unzip ${filename}` : 'unknown');
exports.Shell = class Shell {
  constructor(runner) {
    this.runner = runner;
  }
  async fetch() {
    await this.runner.run('fetch');
  }
  async push() {
    await this.runner.run('push');
  }
};
exports.Log = class Log {
  lines = [];
  add(key) {
    this.lines.push(`+${key}`);
  }
  remove(key) {
    this.lines.push(`-${key}`);
  }
};
""",
}
NOTES = Fixture("temp_file", (Lit("notes.txt"), Lit("hello\n")))


@pytest.fixture(scope="module")
def project(home, tmp_path_factory):
    with warm_project(tmp_path_factory.mktemp("plain"), home, FILES) as opened:
        yield opened


@pytest.fixture
def keep(project):
    keeper = Keeper(project.index, project.runner)
    return lambda name, *statements, origin="search": keeper.keep(
        case(*statements), project.function(name).id, origin, frozenset()
    )


@pytest.fixture
def worth(project):
    return Worth(project.index, project.runner)


def new(name, *args):
    return Call("made", Export("index.js", (name,)), args, new=True)


def method(name, *args):
    return call(Ref("made", (name,)), *args, name=name)


def test_the_folders_above_a_temporary_one_are_never_asserted(worth):
    assert worth.appraised(case(call("parents", NOTES))).objection == HOLLOW


def test_a_path_that_is_never_opened_needs_no_file(keep):
    assert not keep("suffix", call("suffix", NOTES)).case.fixtures("file")


def test_a_plainer_path_is_never_one_of_the_projects(keep):
    assert keep("has", call("has", Fixture("temp_folder", (Lit("docs"), Record())))).case.fixtures("file")


def test_a_terminals_variable_stays_if_any_of_the_projects_functions_names_it(keep):
    assert list(variables_set(keep("rule", call("rule")).case)) == ["COLUMNS"]


def test_errors_that_one_helper_throws_are_no_repeats(project, keep):
    calls = (("open", ""), ("open", "front"), ("shut", ""), ("shut", "garden"))
    tests = [keep(name, call(name, text), origin="user") for name, text in calls]
    searched = [replace(test, origin="search") for test in tests]
    assert prune(searched, set(), set(), throws=project.goals_at("throw new Error(message)", "statement")) == searched


def test_an_error_for_a_callback_is_not_the_plain_use_and_a_stray_one_is_a_flaw(worth):
    missing, folder = Fixture("temp_path", (Lit("a.txt"),)), Fixture("temp_folder", (Lit("docs"), Record()))
    cases = [case(call("load", path, Func())) for path in (NOTES, missing, folder)]
    assert [WORKS in worth.appraised(one).aspects for one in cases] == [True, False, False]
    assert [worth.flaws(one) >= GRAVE for one in cases] == [False, False, True]


@pytest.mark.parametrize(("name", "variables"), [("measure", []), ("warn", ["FORCE_COLOR"])])
def test_a_terminals_variable_is_set_only_where_it_makes_a_difference(keep, name, variables):
    assert list(variables_set(keep(name, call(name, "tea")).case)) == variables


def test_a_stub_whose_answer_shows_gives_one(keep):
    test = keep("greet", call("greet", "ada", Func()))
    assert [stub.values for stub in test.case.values() if isinstance(stub, Func)] == [(Lit("hello"),)]


def test_what_code_does_to_its_options_is_not_asserted(keep):
    test = keep("pad", call("pad", "tea", {}), origin="model call")
    assert [check.expected for check in test.case.checks] == [Lit("     tea")]


def test_a_null_that_the_code_chooses_is_an_answer_even_about_a_file(worth):
    assert "option quiet" in worth.appraised(case(call("settings", NOTES, {"quiet": True}))).aspects


def test_an_option_that_is_only_passed_on_deserves_no_test_of_its_own(worth):
    assert worth.appraised(case(call("send", "ada", {"retries": 3}))).aspects == {"runs"}


def test_an_earlier_call_goes_although_the_same_double_records_it(worth):
    runner = Let("runner", double_of(Record((("run", Func("resolves")),))))
    both = case(runner, new("Shell", Ref("runner")), method("fetch"), method("push"))
    assert [one.callee.path[-1] for one in worth.essential(both).calls] == ["Shell", "push"]


def test_removing_shows_work_only_after_something_was_added(worth):
    fresh = case(new("Log"), method("remove", "tea"))
    filled = Case((fresh.statements[0], method("add", "tea"), fresh.statements[1]))
    assert [worth.appraised(one).is_rich for one in (fresh, filled)] == [False, True]


def test_a_guard_is_not_tested_again_through_its_wrapper(project, keep):
    calls = (("half", -1), ("half", 4), ("quarter", -1), ("quarter", 8))
    tests = [keep(name, call(name, number), origin="model call") for name, number in calls]
    left = prune(tests, set(), set(), throws=project.goals_at("throw new RangeError", "statement"))
    assert [test.function for test in left if test.case.expects_error] == [project.function("half").id]


def test_each_choice_of_a_pattern_has_a_mutant(project):
    arms = {project.runner.goals[goal].arm for goal in project.goals_at("exports.isColour", "mutant")}
    assert {"/^(red|(?!)blue)s?$/", "/^(red|blue)s{0}$/"} <= arms


def test_a_result_that_is_always_true_shows_nothing(keep):
    assert keep("signOut", call("signOut", "tea")).flaws >= GRAVE


def test_an_extension_becomes_a_whole_name(keep):
    assert keep("unpack", call("unpack", ".zip")).case.calls[0].args == (Lit("example.zip"),)


def test_the_call_at_the_end_of_a_chain_is_the_one_that_is_verified(keep):
    collection = Func("returns", (Record((("deleteMany", Func()),)),))
    test = keep("wipe", call("wipe", {"collection": collection}))
    assert ("deleteMany", "calls") in [check.subject.path for check in test.case.checks]


def test_a_descriptor_is_the_test_s_own_only_while_it_is_open(project, keep):
    opened = Fixture("open_file", (NOTES,))
    assert [check.expected for check in keep("size", call("size", opened), origin="user").case.checks] == [Lit(6)]
    (number,) = [
        one.seen.literal for one in project.runner.observe(case(call("number", opened))).snapshot.observations
    ][:1]
    assert project.runner.observe(case(call("size", number))).status == "unsafe"
