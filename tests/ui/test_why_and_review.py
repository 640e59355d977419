import io
import json
from contextlib import closing

from jstc_tui.domain import events as ev
from jstc_tui.session.summary import summary
from jstc_tui.ui import cli, repl
from jstc_tui.ui.cli.results import print_results
from tests.support import saved_files, scripted_session, write_project

STUCK = """\
let session;

function greet(name) {
  return `${session.user} greets ${name}`;
}

function isCrowded(size) {
  if (Math.min(String(size).length + 39, 40) > 50) return true;
  return false;
}

module.exports = { isCrowded, greet };
"""


async def test_why_names_the_error_and_the_closest_values(tui, tmp_path):
    ui = await tui(write_project(tmp_path / "stuck", {"index.js": STUCK}), size=(80, 24))
    await ui.press("W")
    told = " ".join(ui.pane(5).split())
    assert "calls: TypeError: Cannot read properties of undefined (reading 'user') index.js:4 return `" in told
    assert "greet(" in told and "to write what must run first" in told and "! greet" in ui.pane(1)
    await ui.press("enter")
    assert ui.app.main.pane.current.number == 4

    await ui.press("down", "down", "down", "down", "W")
    told = " ".join(ui.pane(5).split())
    assert "> 50` is true index.js:8 Closest seen: 40 against 50 isCrowded(" in told
    await ui.press("O")
    assert ui.state.function.name == "greet" and "blocked first" in ui.text

    reports = [event for event in ui.session.events if isinstance(event, ev.Hindered)]
    assert len(reports) <= 6, "it is journalled only when it changes"
    (blocked,) = summary(ui.session)["blocked"]
    assert blocked["function"] == "greet" and blocked["reason"].endswith("(reading 'user') (index.js:4)")


def test_the_command_prints_the_same_and_writes_nothing(tmp_path, home, capsys):
    project = write_project(tmp_path, {"index.js": STUCK})
    assert cli.invoke(["why", str(project), "greet", "--json"]) == 0
    error = json.loads(capsys.readouterr().out)["findings"][0]
    assert (error["kind"], error["line"], error["remedies"][0]["action"]) == ("error", 4, "set-up")
    assert not saved_files(project)


async def test_the_review_queue(tui, grades):
    ui = await tui(grades, size=(80, 24))
    await ui.press("C", "V")
    first = next(entry for entry in ui.session.state.tests.values() if entry.wanted)
    assert "Runs these lines of index.js" in ui.text and "Kills the mutant" in ui.text
    assert "a keep  r drop  e revise  b mark bug" in ui.text and "10m   if (score >= 90)" in ui.text

    await ui.press("e", "f7")
    await ui.type("assert.strictEqual(grade(12), 'A');")
    await ui.press("ctrl+s")
    assert "assert.strictEqual(grade(12), 'B')" in "".join(ui.session.state.tests[ui.state.revised].code.split("\n"))
    assert not first.wanted and "grade(12)" in ui.text
    await ui.press("u", "b")
    assert ui.session.state.tests[first.test.id].status == "rejected"
    assert [entry.suspect.test for entry in ui.session.state.raised_suspects()] == [first.test.id]
    await ui.press("u", "a")
    assert ui.session.state.tests[first.test.id].status == "accepted" and not ui.session.state.suspects
    await ui.press("escape")
    assert "1 Functions" in ui.text


def test_a_drop_outlasts_the_session_and_an_edit(grades, home, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("select unlock\nfinish\ndrop\nreview\ndrop\nwhy\n"))
    with closing(scripted_session(grades, home)) as session:
        assert repl.run(session) == 2
    output = capsys.readouterr().out
    assert "No test is under review" in output and "1 test dropped: you dropped it" in output

    source = grades / "index.js"
    source.write_text(f"// Grades.\n{source.read_text()}")
    with closing(scripted_session(grades, home, seed=7)) as session:
        session.insight.search("index.js:unlock")
        assert not session.state.wanted_tests()
        assert any("you rejected" in finding.text for finding in session.insight.why("index.js:unlock"))


def test_a_report_gives_the_whole_reason_for_dropped_tests(grades, home, capsys):
    with closing(scripted_session(grades, home)) as session:
        session.insight.search("index.js:unlock")
        session.record(ev.StepStarted(ev.Step("save", task="confirm")))
        session.record(ev.Refuted(dict.fromkeys(session.state.tests, "Cannot find module 'config'")))
        print_results(session.state, summary(session))
    lines = capsys.readouterr().out.split("\n")
    assert sum("fails under the real runner: Cannot find module 'config'" in line for line in lines) == 2


async def test_context_follows_the_selection_and_takes_no_step(tui, grades):
    ui = await tui(grades)
    await ui.press("down")
    assert "word:" in ui.pane(4) and "semantic" in ui.pane(4)
    assert {record.step.stage for record in ui.session.state.steps} == {"index"}
