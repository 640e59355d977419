import pytest

from jstc_tui.ui.cli import invoke
from tests.support import write_project


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "project")


@pytest.fixture
def call(home, capsys):
    """Runs a command in this process, and gives its exit code, its output and its error output."""

    def run(*words):
        code = invoke([str(word) for word in words])
        return code, *capsys.readouterr()

    return run
