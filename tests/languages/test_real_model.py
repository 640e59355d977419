"""In each language, the real model completes the call that the adapter opens, and that becomes a saved test."""

from contextlib import closing
from pathlib import Path

import pytest

from jstc_tui import wiring
from jstc_tui.domain.settings import Settings
from tests.languages.test_conformance import ROWS
from tests.support import write_project


@pytest.mark.parametrize("language", ["typescript", "python", "java"])
def test_the_models_call_is_saved(home, tmp_path, language):
    files, source = ROWS[language]
    project = write_project(tmp_path, files)
    settings = Settings(without=("search",), embedder="none", prompt_tokens=150)
    with closing(wiring.open_session(project, settings, home=home)) as session:
        session.machine.prepare()
        session.steering.ask(session.find("sign"), "model call")
        session.machine.fulfil()
        written = session.authoring.write()
        assert {test.origin for test in session.state.wanted_tests()} == {"model call"}
    assert any("sign(" in Path(file).read_text() for file in written.files if file.endswith(Path(source).suffix))
