from contextlib import closing

import pytest

from jstc_tui import wiring
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.languages.detection import languages_of


def project_with(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("{}" if name.endswith(".json") else "")
    return folder


@pytest.mark.parametrize(
    ("files", "languages"),
    [
        (["package.json", "index.js", "release.py"], ["javascript"]),
        (["pyproject.toml", "app/a.py", "app/static/a.js", "app/static/b.js"], ["python"]),
        (["pyproject.toml", "a.py", "package.json", "eslint.config.js"], ["python"]),
        (["api/pyproject.toml", "api/a.py", "api/b.py", "web/package.json", "web/a.ts"], ["python", "javascript"]),
        (["a.py", "env/pyvenv.cfg", "env/a.js", "env/b.js"], ["python"]),
        ([], ["javascript"]),
    ],
)
def test_a_stray_script_is_not_a_language(tmp_path, files, languages):
    assert languages_of(project_with(tmp_path, *files)) == languages


def test_a_missing_runtime_costs_only_its_language(tmp_path, home):
    project_with(tmp_path, "package.json", "index.js", "pyproject.toml", "app.py")
    with closing(wiring.open_ports(tmp_path, Settings(python="no-such-python"), home, print)) as ports:
        index = ports.language().analyser.index()
    assert [file.path for file in index.files] == ["index.js"]
    assert [(one.file, "no-such-python" in one.reason) for one in index.skipped] == [("*.py", True)]


def test_without_any_runtime_the_cause_is_the_error(tmp_path, home):
    project_with(tmp_path, "app.py")
    ports = wiring.open_ports(tmp_path, Settings(python="no-such-python"), home, print)
    with closing(ports), pytest.raises(JstcError, match="--python no-such-python"):
        ports.language()
