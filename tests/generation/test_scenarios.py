from dataclasses import replace

import pytest

from jstc_tui.domain.case import Case, Check, Ref
from jstc_tui.domain.tests import Test
from jstc_tui.generation.scenarios import passing, plan, user_scenario
from tests.context.study import study

SOURCE = """
const fs = require('fs');
/**
 * @example
 * repeat('ab', 2) // => 'abab'
 */
function repeat(text, times = 1) {
  if (times < 0) {
    throw new RangeError('negative');
  }
  return text ? text.repeat(times) : '';
}
async function writeFile(file, text) { await fs.promises.writeFile(file, text); }
function writeFileSync(file, text) { fs.writeFileSync(file, text); }
function encode(text) { return Buffer.from(text).toString('hex'); }
function decode(hex) { return Buffer.from(hex, 'hex').toString(); }
function twice(text) { return repeat(encode(text), 2); }
let level = 0;
function setLevel(value) { level = value; }
function getLevel() { return level; }
module.exports = { repeat, writeFile, writeFileSync, encode, decode, twice, setLevel, getLevel };
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory, home):
    with study(tmp_path_factory.mktemp("scenarios"), home, {"index.js": SOURCE}) as opened:
        yield opened


def planned(project, name):
    return plan(project[name], project.index, project.graph, project.runner.goals, project.reader)


def test_a_plan_has_examples_errors_defaults_and_branches(project):
    scenarios = planned(project, "repeat")
    assert [(scenario.kind, scenario.text) for scenario in scenarios[1:]] == [
        ("typical", "works with typical arguments"),
        ("error", "fails when `times < 0`"),
        ("default", "the default in `times = 1` is used"),
        ("branch", "`times < 0` is false"),
        ("branch", "`text` is true"),
        ("branch", "`text` is false"),
    ]
    assert [check.basis for check in scenarios[0].case.checks] == ["documented"]
    assert scenarios == planned(project, "repeat")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("writeFileSync", {("twin", "writeFile")}),
        ("writeFile", set()),
        ("encode", {("round trip", "decode"), ("pipeline", "repeat")}),
        ("setLevel", {("state", "getLevel")}),
    ],
)
def test_related_functions_are_tested_together(project, name, expected):
    related = [scenario for scenario in planned(project, name) if scenario.related]
    assert {(scenario.kind, project.index.by_id[scenario.related].name) for scenario in related} == expected


def test_a_scenario_passes_only_with_a_test_that_does_what_it_says(project):
    function = project["repeat"]
    wish = user_scenario(function, " repeats  an emoji ")
    scenarios = [*planned(project, "repeat"), wish]
    missed = next(scenario for scenario in scenarios if scenario.text == "`text` is false")
    [(case, outcome)] = project.run("repeat", "repeat('a', -1)")
    throws = Case(case.statements, (Check(Ref("result"), "throws"),))
    test = Test("t", function.id, "", throws, "model call", outcome.covered, scenario=missed.id)

    def passed(test):
        found = passing(scenarios, [test])
        return [scenario.text for scenario in scenarios if found[scenario.id] == ["t"]]

    assert passed(test) == ["fails when `times < 0`"]
    assert passed(replace(test, case=case, covers=frozenset(), scenario=wish.id)) == [
        "works with typical arguments",
        "repeats an emoji",
    ]
