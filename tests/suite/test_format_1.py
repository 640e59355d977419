"""Files and a session that the first release wrote. Never regenerate format-1/."""

import json
import shutil
from contextlib import closing
from pathlib import Path

from jstc_tui import wiring
from jstc_tui.domain.settings import Settings
from jstc_tui.session.exchange import read_session
from jstc_tui.session.summary import summary
from tests.suite.conftest import ROWS
from tests.support import saved_files, write_files

STORED = Path(__file__).with_name("format-1")


def test_its_files_count_stay_and_follow_their_sources(team):
    shutil.copytree(STORED / team.name, team.project, dirs_exist_ok=True)
    stored = team.suite.on_disk().passed
    assert stored >= 5 and team.suite.planned([]).changes == []

    team.price.unlink()
    team.text.unlink()
    write_files(team.project, team.row.moved)
    followed = team.pull().on_disk().followed
    assert [(one.source, one.tests) for one in followed] == [("", 1), (*team.row.moved, stored - 1)]
    (path,) = team.suite.save([team.test("tip", 33)]).files
    on_disk = team.pull().on_disk()
    assert (on_disk.passed, on_disk.failing) == (stored, ()) and "checksum" not in path.read_text()


def test_its_session_finds_its_tests_in_those_files(home, tmp_path):
    project = write_files(tmp_path.resolve() / "till", ROWS["javascript"].files)
    shutil.copytree(STORED / "javascript", project, dirs_exist_ok=True)
    session = (STORED / "session.json").read_text().replace('"/project', json.dumps(str(project))[:-1])
    (tmp_path / "session.json").write_text(session)
    with closing(wiring.open_sessions(home).create(project)) as journal:
        for event in json.loads(session)["events"]:
            journal.append(json.dumps(event).encode())
    assert len(read_session(tmp_path / "session.json").state.wanted_tests()) == 6

    prices = project / "test/jstc/price.test.js"
    head, deleted, *rest = prices.read_text().split("  it(")
    prices.write_text("  it(".join([head, *rest]))
    files = saved_files(project)
    with closing(wiring.open_session(project, Settings(model="none", steps=30), home=home)) as later:
        later.machine.run()
        later.authoring.write()
        results = summary(later)
    assert (results["tests"], results["existing"], results["added"]) == (5, {"passed": 0, "failed": 0}, 0)
    assert saved_files(project) == files and deleted not in files["price.test.js"]
