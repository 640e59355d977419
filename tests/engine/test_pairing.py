import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Call, Case, Export, Lit
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.session.exchange import export_session, import_session
from tests.support import GRADES, PASSWORD, saved_files, write_project

SIMPLE = {"without": ("search",)}


def test_a_typed_call_becomes_a_test_that_can_be_edited_written_and_undone(start, project):
    session = start(**SIMPLE)
    trial = session.authoring.try_call(f"unlock('{PASSWORD}')")
    assert "open" in trial.result and trial.new_goals
    test = session.authoring.keep_trial(trial)
    session.steering.rename_test(test.id, "opens for the password")

    with pytest.raises(JstcError, match="does not pass"):
        session.authoring.edit_test(test.id, session.authoring.editable(test.id).replace("'open')", "'ajar')"))
    with pytest.raises(JstcError, match="Cannot read|calls none"):
        session.authoring.try_call("unlock(((")
    session.authoring.edit_test(test.id, "assert.strictEqual(unlock('please'), 'shut');")
    assert "please" in session.state.tests[test.id].code
    session.authoring.undo()

    (change,) = session.authoring.diff()
    assert "opens for the password" in change.after and not saved_files(project) and session.state.unsaved
    session.authoring.write()
    assert change.path.read_text() == change.after and not session.state.unsaved

    change.path.write_text(change.after + "// mine\n")
    with pytest.raises(JstcError, match="edited since"):
        session.authoring.undo()
    change.path.write_text(change.after)
    assert isinstance(session.authoring.undo(), ev.Written) and not saved_files(project)

    session.steering.reject_test(test.id)
    assert session.state.coverage().statements[0] == 0


def test_titles_are_settled_at_saving_except_those_that_the_user_chose(start, project):
    session = start(steps=30)
    session.machine.run()
    mine = session.state.tests_of("index.js:unlock")[0].test
    session.steering.rename_test(mine.id, "stays shut")
    session.authoring.write()
    saved = saved_files(project)["index.test.js"]
    assert "stays shut" in saved and " when score is " in saved, saved


def test_a_second_session_carries_over_tests_and_decisions(start, project):
    first = start(**SIMPLE)
    first.machine.run()
    rejected = first.state.tests_of("index.js:unlock")[0].test
    first.steering.reject_test(rejected.id)
    first.steering.note("index.js:grade", "ask about rounding")
    first.steering.add_fact("index.js:grade", "Scores go to 100.")
    first.authoring.write()
    saved = first.state.written.tests
    first.close()

    second = start(**SIMPLE)
    second.machine.run()
    second.authoring.write()
    assert saved_files(project)["index.test.js"].count("it(") == len(second.state.wanted_tests())
    assert set(saved) <= set(second.state.written.tests)
    assert second.state.tests[rejected.id].status == "rejected"
    assert second.state.notes["index.js:grade"][0].text == "ask about rounding"
    assert "Scores go to 100." in second.steering.context("index.js:grade").prompt

    fresh = start(fresh=True)
    fresh.machine.prepare()
    assert not fresh.state.tests


def test_a_fresh_run_adds_to_the_files_and_takes_nothing_from_them(start, project):
    first = start(**SIMPLE)
    first.authoring.keep_trial(first.authoring.try_call(f"unlock('{PASSWORD}')"))
    first.authoring.write()
    first.close()

    second = start(fresh=True, only=("grade",), **SIMPLE)
    second.machine.run()
    second.authoring.write()
    saved = saved_files(project)["index.test.js"]
    assert saved.count(f"unlock('{PASSWORD}')") == 1 and "grade(" in saved


def test_a_source_edit_redoes_only_what_is_stale_and_asks_about_changed_behaviour(start, project):
    write_project(project, {"other.js": "exports.twice = (n) => n * 2;\n"})
    session = start(**SIMPLE)
    opens, twice = (
        session.authoring.keep_trial(session.authoring.try_call(code)) for code in (f"unlock('{PASSWORD}')", "twice(4)")
    )
    session.authoring.write()
    assert session.machine.notice_edits() == []

    (project / "index.js").write_text("let first = 1;\n" + GRADES.replace("'open'", "'wide open'"))
    assert session.machine.notice_edits() == ["index.js"]
    session.machine.step()
    assert list(session.state.stale) == [opens.id]
    assert session.state.coverage(twice.function).statements[0] > 0
    session.machine.prepare()
    assert session.state.tests[opens.id].status == "changed"

    session.machine.run()
    assert [entry.test.id for entry in session.state.tests_of(opens.function)] == [opens.id]

    session.steering.keep_failing(opens.id)
    session.authoring.write()
    assert "wide open" not in saved_files(project)["index.test.js"]
    session.authoring.accept_test(opens.id)
    session.authoring.write()
    assert "wide open" in saved_files(project)["index.test.js"]


def test_a_suspect_is_not_pinned_until_judged_and_clears_once_mended(start, project, tmp_path):
    (project / "index.js").write_text(GRADES.replace("score >= 90", "score >= 99"))
    session = start(only=("grade",), **SIMPLE)
    session.steering.set_breakpoint(ev.Breakpoint("suspect"))
    assert session.machine.run() == "breakpoint"
    session.machine.run()
    (found,) = session.state.raised_suspects()
    assert not any("grade(95)" in change.after for change in session.authoring.diff())

    report = tmp_path / "bug.md"
    assert "grade(95)" in session.authoring.export_suspect(found.suspect.id, "report", report) == report.read_text()
    assert ".skip" in session.authoring.export_suspect(found.suspect.id, "test")
    with pytest.raises(JstcError, match="Cannot write"):
        session.authoring.export_suspect(found.suspect.id, "report", report)

    session.authoring.judge(found.suspect.id, "intended")
    assert not session.state.raised_suspects()
    assert any("grade(95)" in entry.code and "'B'" in entry.code for entry in session.state.tests.values())

    (project / "index.js").write_text(GRADES)
    session.machine.notice_edits()
    session.machine.prepare()
    assert not session.state.suspects


def test_an_imported_test_that_writes_outside_its_folder_is_dropped(start, project, home, tmp_path):
    sessions, target = wiring.open_sessions(home), tmp_path / "outside.txt"
    original = start(**SIMPLE)
    test = original.authoring.keep_trial(original.authoring.try_call("grade(1)"))
    write = Call("", Export("fs", ("writeFileSync",), external=True), (Lit(str(target)), Lit("text")))
    original.record(ev.Authored(replace(test, case=Case((write, *test.case.statements), test.case.checks)), ""))
    (tmp_path / "session.json").write_bytes(export_session(sessions, original.id))

    id = import_session(sessions, tmp_path / "session.json", project)
    with closing(wiring.open_session(project, Settings(model="none"), id, home)) as imported:
        assert imported.state.imported and imported.state.tests[test.id].wanted
        imported.machine.prepare()
        assert "not safe" in imported.state.tests[test.id].reason and not imported.state.wanted_tests()
    assert not target.exists()


def test_a_call_that_never_returns_is_reported_as_a_timeout(start, project):
    (project / "index.js").write_text("exports.countDown = (n) => { while (n !== 0) n -= 1; return n; };\n")
    session = start(steps=40)
    notices = []
    session.subscribe(lambda event: isinstance(event, ev.Notice) and notices.append(event.text))
    session.machine.run()
    assert any("timeout" in text and "countDown(" in text for text in notices)


def test_an_imported_session_counts_only_the_files_of_its_new_project(start, project, home, tmp_path_factory):
    sessions, elsewhere = wiring.open_sessions(home), tmp_path_factory.mktemp("elsewhere").resolve()
    copy = Path(shutil.copytree(project, elsewhere / "copy"))
    original = start(**SIMPLE)
    original.authoring.keep_trial(original.authoring.try_call("grade(1)"))
    original.authoring.write()
    (elsewhere / "session.json").write_bytes(export_session(sessions, original.id))

    id = import_session(sessions, elsewhere / "session.json", copy)
    with closing(wiring.open_session(copy, Settings(model="none"), id, home)) as imported:
        imported.authoring.write()
        assert [Path(file).is_relative_to(copy) for file in imported.state.written.files] == [True]
