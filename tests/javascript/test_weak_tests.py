"""What the tests on disk kill decides which functions get more."""

from contextlib import closing

from jstc_tui import wiring
from jstc_tui.domain.language import never
from jstc_tui.domain.settings import Settings
from tests.support import write_project

FILES = {
    "package.json": '{"scripts": {"test": "node --test"}}',
    "src/fee.js": "exports.fee = (total) => total * 2 + 1;\n",
    "src/sum.js": "exports.sum = (n) => {\n  let all = 0;\n  while (n > 0) all += n--;\n  return all;\n};\n",
    "test/shop.test.js": """const assert = require('node:assert');
const { beforeEach, describe, it } = require('node:test');
const { fee } = require('../src/fee.js');
const { sum } = require('../src/sum.js');

it('gives a number', () => assert.equal(typeof fee(3), 'number'));
describe('sum', () => {
  let limits;
  beforeEach(() => { limits = [3]; });
  it('adds up', () => assert.equal(sum(limits.pop()), 6));
});
""",
}


def test_only_the_weakly_tested_function_gets_a_test_which_then_counts(tmp_path, home):
    project = write_project(tmp_path / "shop", FILES)
    settings = Settings(model="none", embedder="none", steps=20)
    with closing(wiring.open_session(project, settings, False, home)) as session:
        session.machine.prepare()
        session.machine.run()
        session.authoring.write()
    (saved,) = set(project.glob("test/**/*.test.js")) - {project / "test/shop.test.js"}
    assert "fee(" in saved.read_text() and "sum(" not in saved.read_text()

    with closing(wiring.open_ports(project, settings, home, print)) as ports:
        language = ports.language()
        language.runner.prepare(index := language.analyser.index())
        ((suite, _),) = language.suites(index)
        mutants = [goal.id for goal in language.runner.goals.all if (goal.kind, goal.file) == ("mutant", "src/fee.js")]
        assert suite.kills({}, mutants, never) == dict.fromkeys(mutants, False)
        assert suite.kills({saved: saved.read_text()}, mutants, never) == dict.fromkeys(mutants, True)
        sums = [goal.id for goal in language.runner.goals.all if (goal.kind, goal.file) == ("mutant", "src/sum.js")]
        suite.baseline({project / "test/shop.test.js"}, never)
        assert not any(suite.kills({}, sums, never).values())
