"""Tests that set their own variables, folders and clock, from search to the real runner."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from jstc_tui import wiring
from jstc_tui.cases.surroundings import HOME, variables_set, with_variable
from jstc_tui.domain.case import Call, Case, Lit, Record
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.tests import Test
from jstc_tui.generation.search import Search
from jstc_tui.oracle import Keeper, prune
from jstc_tui.oracle.worth import HOLLOW
from tests.saving import Saving
from tests.support import write_files

JAVASCRIPT = """
const fs = require('fs'), os = require('os');
let home;
exports.style = () => (process.env.CI ? 'lines' : 'bar');
exports.flags = () => Object.keys(process.env).filter((name) => name.startsWith('APP_')).length;
exports.cached = () => fs.existsSync(`${os.homedir()}/.app`);
exports.remembered = () => fs.existsSync(`${(home ??= os.homedir())}/.app`);
exports.weigh = (folder) => fs.statSync(folder).size;
exports.timed = () => {
  const start = Date.now();
  return { rows: 3, took: Date.now() - start };
};
exports.timer = () => {
  const start = performance.now();
  return () => (performance.now() - start > 60000 ? 'over' : 'running');
};
"""
PYTHON = """
import functools, os, time
from pathlib import Path
_home = functools.cache(Path.home)
def style():
    return "lines" if os.environ.get("CI") else "bar"
def flags():
    return sum(name.startswith("APP_") for name in os.environ)
def cached():
    return (Path.home() / ".app").exists()
def remembered():
    return (_home() / ".app").exists()
def weigh(folder):
    return os.stat(folder).st_size
def timed():
    start = time.monotonic()
    return {"rows": 3, "took": time.monotonic() - start}
def timer():
    start = time.monotonic()
    def state():
        if time.monotonic() - start > 60:
            return "over"
        return "running"
    return state
"""
PROJECTS = {
    "javascript": {"package.json": '{"name": "app"}', "index.js": JAVASCRIPT},
    "python": {"pyproject.toml": "", "app.py": PYTHON},
}


@pytest.fixture(scope="module", params=PROJECTS)
def lab(request, home, tmp_path_factory):
    project = write_files(tmp_path_factory.mktemp("project"), PROJECTS[request.param])
    with closing(wiring.open_ports(project, Settings(), home, print)) as ports:
        language = ports.language()
        index = language.analyser.index()
        language.runner.prepare(index)
        functions, keeper = {one.name: one for one in index.public}, Keeper(index, language.runner)
        kept, done = {}, set()
        for name in ("style", "flags", "cached", "timer"):
            for case in Search(index, language.runner, 1).explore(functions[name], 300, done).found:
                if isinstance(test := keeper.keep(case, functions[name].id, "search", done), Test):
                    kept[test.id] = test
                    done |= test.covers
        tests = {name: [test for test in kept.values() if test.function == one.id] for name, one in functions.items()}
        suite, reader = Saving.of(language, index, project), language.reader(index)
        yield SimpleNamespace(functions=functions, keeper=keeper, tests=tests, suite=suite, reader=reader)


def results(tests):
    return {check.expected for test in tests for check in test.case.checks if check.op == "equals"}


def everything(lab):
    return [test for tests in lab.tests.values() for test in tests]


def test_both_sides_of_a_variable_are_tested_and_titles_name_it(lab):
    tests = prune([test for test in lab.tests["style"] if len(test.case.calls) == 1], set(), set())
    assert {"returns 'lines' when CI is 'true'", "returns 'bar' when CI is not set"} <= {test.title for test in tests}


def test_code_that_looks_into_the_home_folder_gets_one_of_its_own(lab):
    homes = {variables_set(test.case)["HOME"].args[1]: test.case.checks[0].expected for test in lab.tests["cached"]}
    assert homes == {Record(): Lit(False), Record(((".app", Lit("")),)): Lit(True)}


def test_code_that_remembers_the_home_folder_gets_no_test(lab):
    function = lab.functions["remembered"]
    case = with_variable(Case((Call("result", function.access),)), "HOME", HOME)
    assert "depends on" in lab.keeper.keep(case, function.id, "user", frozenset(), force=True)


def test_time_passes_on_a_fixed_clock(lab):
    assert any("later" in test.title for test in everything(lab) if Lit("over") in results([test]))


def test_they_pass_under_the_real_runner(lab):
    assert lab.tests["flags"]
    failures = lab.suite.failures(everything(lab))
    assert not failures, [lab.suite.show_test(test) for test in everything(lab) if test.id in failures]


def test_what_they_set_can_be_read_back(lab):
    for test in everything(lab):
        (snippet,) = lab.reader.read(lab.suite.show(test.case), None)
        assert snippet.case, snippet
        assert isinstance(again := lab.keeper.keep(snippet.case, test.function, "user", set(), force=True), Test), again
        assert results([again]) == results([test])


def test_an_earlier_test_that_leaves_a_variable_to_the_machine_is_unsafe(lab):
    function = lab.functions["style"]
    earlier = Test("earlier", function.id, "returns", Case((Call("result", function.access),)), "search")
    assert lab.keeper.remeasure(earlier).status == "unsafe"


def test_neither_a_folder_s_size_nor_a_time_that_stood_still_is_asserted(lab):
    def keep(name, *args):
        function = lab.functions[name]
        return lab.keeper.keep(Case((Call("v0", function.access, args),)), function.id, "model", set())

    assert keep("weigh", HOME) == HOLLOW
    assert results([keep("timed")]) == {Lit(3)}
