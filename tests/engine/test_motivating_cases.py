"""The paper's three motivating cases, each with one request to the real model."""

import shutil
from contextlib import ExitStack, closing

import pytest

from jstc_tui import wiring
from jstc_tui.domain.settings import Settings
from tests.context.study import PACKAGES
from tests.support import write_project

COLOUR = """\
const ColorHash = require('color-hash').default;
exports.colourOf = function (name) { return new ColorHash().hex(name); };
"""
FILES = """\
const fs = require('fs');
exports.writeFile = async function (file, data) { await fs.promises.writeFile(file, JSON.stringify(data)); };
exports.writeFileSync = function (file, data) { fs.writeFileSync(file, JSON.stringify(data)); };
"""
PORT = """\
exports.normalizePort = function (val) {
  const port = parseInt(val, 10);
  if (isNaN(port)) return val;
  if (port >= 0) return port;
  return false;
};
"""


@pytest.fixture
def generate(home, tmp_path):
    """Gives the session once it has saved its tests, and the prompt that the model was sent."""

    def run(source, name):
        manifest = '{"name": "sample", "dependencies": {"color-hash": "*"}}'
        project = write_project(tmp_path / "project", {"package.json": manifest, "index.js": source})
        shutil.copytree(PACKAGES / "color-hash", project / "node_modules" / "color-hash")
        settings = Settings(model="smollm2-360m", fresh=True, steps=20)
        session = stack.enter_context(closing(wiring.open_session(project, settings, home=home)))
        session.machine.prepare()
        function = session.find(name)
        session.steering.ask(function, "model call")
        assert session.machine.run(until="generate") == "arrived"
        attempt = session.machine.step().attempt
        assert session.state.usage.requests == 1 and any(candidate.case for candidate in attempt.candidates)
        session.machine.use_model("none")  # so that no repair or vote costs a further request
        session.machine.run()
        assert session.authoring.write().tests
        return session, attempt.prompts[0]

    with ExitStack() as stack:
        yield run


def test_the_model_is_told_that_hex_is_an_instance_method(generate):
    session, prompt = generate(COLOUR, "colourOf")
    assert any("hex(" in line and "is an instance method" in line for line in prompt.splitlines())
    assert any("'#" in entry.code for entry in session.state.tests.values() if entry.passing)


def test_twins_get_a_consistency_test(generate):
    session, _ = generate(FILES, "writeFile")
    assert any(scenario.kind == "twin" and tests for scenario, tests in session.scenarios())


def test_a_port_is_a_string_or_a_number_and_every_branch_is_covered(generate):
    session, prompt = generate(PORT, "normalizePort")
    assert "{number|string} val" in prompt or "{string|number} val" in prompt
    assert session.state.coverage().branches == (4, 4)
