"""The fallback is the usual level in containers, so each language has to work under it from start to end."""

from contextlib import closing
from dataclasses import replace

import pytest

from jstc_tui import wiring
from jstc_tui.domain.settings import Settings
from jstc_tui.sandbox import Sandbox
from tests.languages.test_conformance import ROWS
from tests.support import write_project


@pytest.mark.parametrize("language", ["javascript", "typescript", "python", "java"])
def test_tests_are_confirmed_and_later_count_as_the_projects_own(home, tmp_path, monkeypatch, language):
    monkeypatch.setattr(Sandbox, "detect", lambda allow_none: Sandbox("landlock"))
    project = write_project(tmp_path, ROWS[language][0])
    settings = Settings(model="none", embedder="none", only=("sign", "save"), steps=8)
    with closing(wiring.open_session(project, settings, home=home)) as session:
        session.machine.run()
        written = session.authoring.write()
        assert len(written.tests) > 1 and not session.state.unreliable and not session.state.notices
    with closing(wiring.open_session(project, replace(settings, fresh=True, only=()), home=home)) as session:
        session.machine.prepare()
        assert session.state.existing == (len(written.tests), 0)
