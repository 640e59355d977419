from contextlib import ExitStack, closing

import pytest

from tests.support import scripted_session, write_project


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "project")


@pytest.fixture
def start(project, home):
    """Opens sessions on `project`, and closes them after the test."""
    with ExitStack() as stack:
        yield lambda model=None, **settings: stack.enter_context(
            closing(scripted_session(project, home, model, **settings))
        )
