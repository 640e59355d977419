"""Which environment a project runs in, and where its tests go."""

import base64
import hashlib
import subprocess

import pytest

from jstc_tui.domain.errors import JstcError
from jstc_tui.languages.python.environments import find_python
from jstc_tui.languages.python.pytest_settings import PytestSettings


def make(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        (root / name).chmod(0o755)


@pytest.mark.parametrize(
    ("files", "place", "hosted"),
    [
        ({"pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = ['.']"}, "tests/jstc/test_*.py", False),
        ({"tox.ini": "[pytest]\ntestpaths = qa/e2e_tests qa/unit_tests"}, "qa/unit_tests/jstc/test_*.py", False),
        ({"setup.cfg": "[tool:pytest]\ntestpaths = src\npythonpath = src"}, "src/tests/jstc/test_*.py", True),
        ({"pytest.toml": "[pytest]\npython_files = ['*spec.py']"}, "tests/jstc/*_spec.py", False),
        ({"pytest.ini": "[pytest]\naddopts = -ra -n 2 --cov app"}, "tests/jstc/test_*.py", False),
        ({"pytest.ini": "[pytest]\naddopts = -ra -W error"}, "tests/jstc/test_*.py", True),
        ({"test/a_test.py": ""}, "test/jstc/*_test.py", False),
        ({"app/tests/conftest.py": "", "app/tests/api/test_a.py": ""}, "app/tests/jstc/test_*.py", True),
        ({"../.pytest.ini": "[pytest]\nfilterwarnings = error"}, "tests/jstc/test_*.py", True),
        ({"../pytest.ini": "[pytest]\nfilterwarnings = error", ".git/HEAD": ""}, "tests/jstc/test_*.py", False),
    ],
)
def test_tests_go_where_the_projects_pytest_looks(tmp_path, files, place, hosted):
    (project := tmp_path / "member").mkdir()
    make(project, files)
    settings = PytestSettings(project)
    assert (settings.out / settings.file_pattern, settings.apply) == (project / place, hosted)
    assert PytestSettings(project, tmp_path / "mine").out == tmp_path / "mine"


def test_settings_that_cannot_be_read_are_named(tmp_path):
    make(tmp_path, {"pyproject.toml": "[tool.pytest"})
    with pytest.raises(JstcError, match="pyproject.toml cannot be read"):
        PytestSettings(tmp_path)


def test_a_member_runs_in_the_environment_of_its_workspace(tmp_path, monkeypatch):
    make(
        tmp_path, dict.fromkeys(("pyproject.toml", "uv.lock", ".venv/bin/python", "env/bin/python", "libs/a/a.py"), "")
    )
    monkeypatch.delenv("UV_PROJECT_ENVIRONMENT", raising=False)
    assert find_python(tmp_path / "libs/a") == tmp_path / ".venv/bin/python"
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", "env")
    assert find_python(tmp_path / "libs/a") == tmp_path / "env/bin/python"


def test_poetrys_own_folder_is_searched(tmp_path, monkeypatch):
    name = "shop-" + base64.urlsafe_b64encode(hashlib.sha256(bytes(tmp_path / "shop")).digest()).decode()[:8]
    folders = (f"{name}-py3.11", f"{name}-py3.12", "shop-AAAAAAAA-py3.11")
    make(tmp_path, {"shop/poetry.lock": "", "envs/envs.toml": f"[{name}]\nminor = '3.11'"})
    make(tmp_path, {f"envs/{folder}/bin/python": "" for folder in folders})
    monkeypatch.setenv("POETRY_VIRTUALENVS_PATH", str(tmp_path / "envs"))
    assert find_python(tmp_path / "shop") == tmp_path / "envs" / folders[0] / "bin/python"


def test_settings_and_conftests_that_git_ignores_are_passed_over_above_the_project_too(tmp_path):
    files = {".gitignore": "pytest.ini\nconftest.py\n", "pytest.ini": "[pytest]\nenv = KEY=real\n", "conftest.py": ""}
    make(tmp_path, files | {"tox.ini": "[pytest]\n", "shop/tests/conftest.py": "", "shop/cart.py": ""})
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    settings = PytestSettings(tmp_path / "shop")
    assert settings.above == [tmp_path / "tox.ini"] and not settings.conftests(tmp_path / "shop/tests")
