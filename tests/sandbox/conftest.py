import psutil
import pytest

from jstc_tui.sandbox import Jail, Sandbox


@pytest.fixture(params=["bubblewrap", "landlock"])
def confined(request):
    return Sandbox(request.param)


@pytest.fixture(params=["bubblewrap", "landlock", "none"])
def any_level(request):
    return Sandbox(request.param)


@pytest.fixture
def jail(tmp_path):
    project = tmp_path / "repo" / "mon projet é"
    project.mkdir(parents=True)
    return Jail(project, tmp_path / "scratch")


@pytest.fixture
def survivors(jail):
    """The living processes that work in this test's project."""

    def find():
        return [process for process in psutil.process_iter(["cwd"]) if process.info["cwd"] == str(jail.project)]

    return find
