from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from benchmarks.kills import decisions
from jstc_tui import wiring
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from tests.support import PASSWORD, saved_files


def opened(rig, resume=False):
    return closing(wiring.open_session(rig.project, Settings(model="none", without=("search",)), resume, rig.home))


def test_a_session_has_one_writer(rig):
    with opened(rig) as first:
        with pytest.raises(JstcError, match=f"{first.id} is in use by another jstc"):
            opened(rig, True)
        assert len(first.refresh()) == 0
    with opened(rig, True) as second:
        assert second.id == first.id


def test_the_next_run_has_the_tests_and_verdicts_of_both(rig):
    with opened(rig) as first, opened(rig) as second:
        first.machine.prepare()
        second.machine.prepare()
        assert f"{first.id} is open on this project too" in second.state.notices[0].text
        first.authoring.keep_trial(first.authoring.try_call(f"unlock('{PASSWORD}')"))
        first.steering.note("index.js:unlock", "From a tale.")
        (suspect,) = first.state.suspects
        first.authoring.judge(suspect, "intended")
        second.authoring.keep_trial(second.authoring.try_call("grade(12)"))

        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda session: session.authoring.write(), (first, second)))
        assert all(call in saved_files(rig.project)["index.test.js"] for call in (PASSWORD, "grade(12)"))

    with opened(rig) as third:
        third.authoring.write()
        assert decisions(third.state) == decisions(second.state) | decisions(first.state)
        assert third.state.suspects[suspect].suspect.verdict == "intended"
        assert len(third.state.notes["index.js:unlock"]) == 1
    assert all(call in saved_files(rig.project)["index.test.js"] for call in (PASSWORD, "grade(12)"))
