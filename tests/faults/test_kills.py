"""`python -m benchmarks kills` does the same at twenty random moments."""

from contextlib import closing

import pytest

from benchmarks.kills import Moment
from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.settings import Settings
from tests.support import saved_files


@pytest.mark.parametrize("events", [1, 40])
def test_a_killed_run_resumes_with_nothing_lost(rig, events):
    printed = rig.run(Moment(events))
    assert printed and list(rig.harm(printed)) == []


def test_the_rig_notices_harm(rig):
    (rig.saved / "tax.test.js").write_text((rig.saved / "tax.test.js").read_text() + "it('is extra', () => {}); // cut")
    (rig.temporary / "stray").touch()
    harm = "; ".join(rig.harm([{"event": "kept", "test": {"id": "unknown", "title": "gone"}}]))
    assert all(text in harm for text in ("half written", "'gone' is lost", "stray is left", "saved files do not hold"))


def test_files_are_the_sessions_own_though_it_died_before_it_could_say_so(rig):
    settings = Settings(model="none", only=("index.js",), without=("search",))
    with closing(wiring.open_session(rig.project, settings, home=rig.home)) as session:
        session.machine.run()
        session.authoring.write()
        last = max(n for n, event in enumerate(session.events) if isinstance(event, ev.Written))
    store = wiring.open_sessions(rig.home)
    with closing(store.create(rig.project)) as cut:
        for entry in store.open(session.id, False).read()[:last]:
            cut.append(entry)
    store.remove(session.id)

    with closing(wiring.open_session(rig.project, settings, True, rig.home)) as resumed:
        resumed.machine.prepare()
        resumed.steering.rename_test(resumed.state.tests_of("index.js:grade")[0].test.id, "is renamed")
        resumed.authoring.write()
    files = saved_files(rig.project)
    assert files.keys() == {"index.test.js", "tax.test.js"} and "is renamed" in files["index.test.js"]
