"""The project's own tests, measured under each real runner."""

import json

import pytest

from jstc_tui.domain.case import Call, Case, Check, Export, Lit, Ref
from jstc_tui.domain.language import never
from jstc_tui.domain.suite import Baseline
from jstc_tui.domain.tests import Test
from jstc_tui.languages.javascript import JavaScript
from jstc_tui.suite import Known
from tests.javascript.suite_samples import NODE_MODULES
from tests.saving import Saving

SOURCE = "function sign(n) {\n  if (n < 0) {\n    return -1;\n  }\n  return 1;\n}\n"
TESTS = "it('passes', () => { assert.equal(sign(2), 1); });\nit('fails', () => { assert.equal(sign(2), 0); });\n"
REQUIRES = "const assert = require('node:assert');\nconst { sign } = require('../index.js');\n"
IMPORTS = "import assert from 'node:assert';\nimport { sign } from '../index.js';\n"
OPENINGS = {
    "mocha": REQUIRES,
    "jest": REQUIRES,
    "node --test": f"{IMPORTS}import {{ it }} from 'node:test';\n",
    "vitest run": f"{IMPORTS}import {{ it }} from 'vitest';\n",
}
NEGATIVE = Test(
    "negative",
    "index.js:sign",
    "returns -1",
    Case((Call("v0", Export("index.js", ("sign",)), (Lit(-2),)),), (Check(Ref("v0"), "equals", Lit(-1)),)),
    "search",
)


@pytest.fixture
def measured(host_for, tmp_path):
    """The suite of a project whose `npm test` is `script`, and a function giving its baseline and lines reached."""

    def build(script, tests):
        modules = OPENINGS.get(script) not in (None, REQUIRES)
        manifest = {"name": "signs", "type": "module" if modules else "commonjs", "scripts": {"test": script}}
        (tmp_path / "package.json").write_text(json.dumps(manifest))
        (tmp_path / "index.js").write_text(f"export {SOURCE}" if modules else f"{SOURCE}exports.sign = sign;\n")
        if tests:
            (tmp_path / "test").mkdir()
            (tmp_path / "test" / "sign.test.js").write_text(tests)
        if (NODE_MODULES / (runner := script.split()[0])).is_dir():
            (tmp_path / "node_modules").mkdir()
            (tmp_path / "node_modules" / runner).symlink_to(NODE_MODULES / runner)
        host = host_for(tmp_path)
        language = JavaScript(host)
        index = language.analyser.index()
        language.runner.prepare(index)
        suite, goals = Saving.of(language, index, tmp_path), language.runner.goals

        def measure():
            baseline = suite.own()
            return baseline, {goals[id].line for id in baseline.covered if goals[id].kind == "statement"}

        return suite, measure

    return build


@pytest.mark.parametrize("script", OPENINGS)
def test_own_and_generated_tests_are_each_counted_once(measured, script):
    suite, measure = measured(script, OPENINGS[script] + TESTS)
    (path,) = suite.save([NEGATIVE]).files
    baseline, lines = measure()
    assert (baseline.passed, baseline.failed, baseline.problem) == (1, 1, "")
    assert 5 in lines
    assert 3 not in lines

    with_callback = {"mocha": "(done)", "jest": "(done)", "node": "(t, done)"}.get(suite.runner_name)
    body = f"{with_callback} => {{ setTimeout(done, 1); }}" if with_callback else "() => {}"
    path.write_text(f"{path.read_text()}it('ends later', {body});\nit('fails', () => {{ sign(); throw 'up'; }});\n")
    on_disk, covered = suite.survey(Known(), never)
    assert (on_disk.passed, [(test.name, test.reason) for test in on_disk.failing]) == (2, [("fails", "threw up")])
    assert covered - baseline.covered


def test_a_project_without_tests_has_an_empty_baseline(measured):
    assert measured("mocha", "")[1]() == (Baseline(), set())


def test_tests_that_cannot_load_are_a_problem_and_no_error(measured):
    baseline, _ = measured("mocha", f"require('absent');\n{REQUIRES}{TESTS}")[1]()
    assert "absent" in baseline.problem
