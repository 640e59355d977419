import io
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from textual.app import App
from textual.events import Paste

from jstc_tui.domain.errors import JstcError
from jstc_tui.ui import repl
from jstc_tui.ui.tui.dialogs import Ask
from tests.support import PASSWORD, jstc, saved_files, scripted_session

ROOT = Path(__file__).parents[2]
UNLOCK = "index.js:unlock"
LOGIN = """\
select GET /staff/count
set-up await request(app).post('/staff/login').send({ password: 'wrong' })
set-up <<END
const login = await request(app).post('/staff/login').send({ password: 'blue-heron' });
const token = login.body.token;
END
share-set-ups
write
"""


def test_a_login_from_a_pipe_takes_a_route_of_the_example_to_all_its_branches(home, tmp_path):
    service = shutil.copytree(ROOT / "examples" / "bookings", tmp_path / "bookings")
    (service / "node_modules").mkdir()
    for name in ("express", "supertest"):
        (service / "node_modules" / name).symlink_to(ROOT / "tests" / "node" / "node_modules" / name)
    done = jstc("repl", service, "--model", "none", "--runner", "node", "--steps", 1, input=LOGIN)

    assert "is refused: { status: 401" in done.stdout and "100% of branches" in done.stdout
    text = saved_files(service)["staff.test.js"]
    assert "`Bearer ${" in text and ".query({ room" in text and "assert.match" not in text
    kept = (service / "jstc-setup.toml").read_text()
    assert "blue-heron" in kept and "wrong" not in kept


def test_a_set_up_that_is_kept_with_the_project_serves_any_session(grades, home):
    (grades / "jstc-setup.toml").write_text(
        f"[[set-up]]\nfile = 'index.js'\ncode = \"const word = '{PASSWORD}'\"\n"
        "[[set-up]]\nfile = 'index.js'\ncode = 'grade(missing)'\n"
    )
    with closing(scripted_session(grades, home, without=("search",))) as session:
        session.machine.prepare()
        session.steering.ask(UNLOCK, "simple")
        session.machine.fulfil()
        assert session.state.coverage(UNLOCK).branches == (2, 2)
        assert any("`grade(missing)` is not used: missing is not" in one.text for one in session.state.notices)
        with pytest.raises(JstcError, match="Delete it there"):
            session.arranging.drop(session.arranging.listed()[0])
        with pytest.raises(JstcError, match="No saved test may do that: it depends on"):
            session.arranging.add(UNLOCK, "require('fs').existsSync('../notes.txt')")

        session.arranging.set_variable(UNLOCK, "REGION = 'eu'")
        assert [one.code for one in session.state.set_ups] == ["setVariable('REGION', 'eu');"]
        assert session.arranging.share() == 1 and not session.state.set_ups
        session.authoring.undo()
        assert session.state.set_ups and "REGION" not in (grades / "jstc-setup.toml").read_text()


def test_a_test_that_only_the_runner_can_run_is_judged_by_it_and_saved_as_typed(grades, home, monkeypatch, capsys):
    def typed(expected):
        return f"""try <<END
            const {{ test }} = require('node:test');
            const assert = require('node:assert');
            const {{ unlock }} = require('../index');
            test('is shut', () => assert.strictEqual(unlock('cave'), 'shut'));
            test('opens', (t) => assert.strictEqual(unlock('{PASSWORD}'), '{expected}'));
            END
        """

    commands = f"try assert.strictEqual(unlock('cave'), 'ajar')\n{typed('wide')}{typed('open')}accept 1\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(commands))
    monkeypatch.setenv("COLUMNS", "200")
    with closing(scripted_session(grades, home)) as session:
        assert repl.run(session) == 0
        assert session.state.existing == (2, 0) and session.state.coverage(UNLOCK).branches == (2, 2)
        assert "(t) => assert" in (saved := grades / "test" / "index.test.js").read_text()
        session.authoring.undo()
        assert not saved.exists() and session.state.coverage(UNLOCK).branches == (0, 2)
    output = capsys.readouterr().out
    assert "expected 'ajar', but got 'shut'" in output and "'open' !== 'wide'" in output


async def test_a_question_of_one_line_takes_all_of_a_paste(opened):
    answers, app = [], App()
    pilot = await opened.enter_async_context(app.run_test())
    await app.push_screen(dialog := Ask("Try a call", "", ""), answers.append)
    dialog.field.post_message(Paste("def test_it():\r\n    assert one()\r\n"))
    await pilot.pause()
    await pilot.press("enter")
    assert answers == ["def test_it():\n    assert one()"]
