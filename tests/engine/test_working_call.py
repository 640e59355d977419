"""A model's call is run on what the agents know of one that has worked."""

from contextlib import closing

import pytest

from tests.support import ScriptedModel, scripted_session, write_project

SOURCE = """\
const cp = require('child_process');
const fs = require('fs');
exports.archive = (file, options) => {
  const level = options.zip.level.toFixed();
  cp.execSync(`zip -${level} ${options.flavour ?? 'plain'}`);
  return `${fs.readFileSync(file, 'utf8').length} bytes, ${options.flavour ?? 'plain'}`;
};
"""


def ask(folder, home, without=(), hint=""):
    written = "archive('report.txt', { flavour: 'fancy' })"
    model = ScriptedModel(lambda request: written.removeprefix(request.prefill.rpartition("\n")[2]))
    project = write_project(folder, {"index.js": SOURCE})
    with closing(scripted_session(project, home, model, without=without)) as session:
        session.machine.prepare()
        while not any(not test.case.expects_error for test in session.state.wanted_tests()):
            session.steering.ask("index.js:archive", "search")
            session.machine.fulfil()
            assert len(session.state.steps) < 60
        if hint:
            session.steering.add_fact("index.js:archive", hint)
        session.steering.ask("index.js:archive", "model call")
        (attempt,) = session.machine.fulfil()
        return model.requests[0], attempt.candidates[0]


def test_the_model_varies_the_literals_and_keeps_the_doubles_the_files_and_the_required_fields(tmp_path, home):
    request, candidate = ask(tmp_path, home)
    assert "This call works: `archive('" in request.user and "execSync'" not in request.user
    assert candidate.status in ("kept", "dropped")
    assert all(part in candidate.text for part in ("'execSync'", "tempFile(", "level:", "flavour: 'fancy'"))
    assert candidate.written.endswith("archive('report.txt', { flavour: 'fancy' })")


@pytest.mark.parametrize(("agent", "part"), [("library", "'execSync'"), ("semantic", "level:")])
def test_an_agent_that_is_switched_off_adds_nothing(tmp_path, home, agent, part):
    _, candidate = ask(tmp_path, home, (agent,))
    assert candidate.status == "failed" and part not in candidate.text


def test_after_a_hint_what_the_model_leaves_out_stays_out(tmp_path, home):
    _, candidate = ask(tmp_path, home, hint="Leave the zip option out.")
    assert "tempFile(" in candidate.text and "level:" not in candidate.text
