import io
from contextlib import closing

from prompt_toolkit.application import create_app_session
from prompt_toolkit.document import Document
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from jstc_tui.ui import repl
from jstc_tui.ui.repl.shell import Shell
from jstc_tui.ui.repl.terminal import Terminal, Words
from jstc_tui.ui.views.status import totals
from tests.support import PASSWORD, ScriptedModel, jstc, saved_files, scripted_session, string_call, write_project


def test_commands_from_a_pipe_write_tests(grades, home):
    done = jstc("repl", grades, "--model", "none", input="select grade\nstep\ncontinue\nwrite\nquit\nnonsense\n")
    assert (done.returncode, done.stderr) == (0, "")
    assert "context grade" in done.stdout and "node --test" in done.stdout and "\x1b" not in done.stdout
    assert "grade(95)" in saved_files(grades)["index.test.js"]


def test_a_project_without_functions_is_not_reported_as_done(tmp_path, home):
    project = write_project(tmp_path, {"index.js": "exports.size = 3;\n"})
    done = jstc("repl", project, "--model", "none", input="continue\n")
    assert done.returncode == 1 and "exports no functions" in done.stdout + done.stderr and "Done" not in done.stdout


def test_the_totals_count_saved_tests_that_no_session_holds(grades, home):
    with closing(scripted_session(grades, home)) as first:
        first.machine.run()
        saved = len(first.authoring.write().tests)
    with closing(scripted_session(grades, home, fresh=True)) as second:
        second.machine.prepare()
        assert saved > 1 and not second.state.tests
        assert f" {saved} tests" in totals(Shell(second).ui).plain


def test_numbered_rows_and_mistakes(grades, home, monkeypatch, capsys):
    commands = f"""\
        selct unlock
        select unlok
        select unlock
        try unlock('{PASSWORD}')
        accept 1
        rename 1 opens [at] last
        reject 9
        hint
        hint it is from a tale
        prompt
        source
        aim 19
        help try
    """
    monkeypatch.setattr("sys.stdin", io.StringIO(commands))
    with closing(scripted_session(grades, home, ScriptedModel(lambda request: string_call(request, "x")))) as session:
        assert repl.run(session) == 2
        assert session.state.wanted_tests()[0].title == "opens [at] last"
    output = capsys.readouterr().out
    for expected in (
        "Did you mean `select`?", "Did you mean unlock?", "Use: reject N, where N is a number that `tests` shows",
        "Use: hint TEXT", "it is from a tale", "19 !   return 'shut';", "Line 19 is covered", "try CODE",
        "not written yet",
    ):  # fmt: skip
        assert expected in output


def test_a_person_gets_history_completion_a_status_bar_and_a_question(grades, home, capsys):
    with (
        closing(scripted_session(grades, home)) as session,
        create_pipe_input() as keys,
        create_app_session(keys, DummyOutput()),
    ):
        terminal = Terminal(session)
        keys.send_text("select grade\rstep\r\rtry\r95)\raccept 1\rwrite\rn\rquit\r")
        assert terminal.loop() == 0
        assert "plan grade" in (output := capsys.readouterr().out) and "Cancelled" in output
        assert not saved_files(grades) and "1 test" in terminal.status_bar()
        assert "select grade" in (home.cache / "history").read_text()

        def completions(text):
            return [each.text for each in Words(terminal.ui).get_completions(Document(text), None)]

        assert (completions("cont"), completions("select unl")) == (["continue", "context"], ["unlock"])
