"""`jstc doctor`."""

import json
import sys
from contextlib import closing

import pytest

from jstc_tui import wiring
from jstc_tui.doctor import java, javascript, machine, models, python, runners
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.home import Home
from tests.javascript.suite_samples import NODE_MODULES
from tests.support import write_files


def test_a_project_is_a_problem_until_its_packages_are_installed(call, project):
    write_files(project, {"package.json": '\ufeff{"dependencies": {"left-pad": "1"}}', "jstc.toml": "seed = 1"})
    code, output, _ = call("doctor", project, "--json")
    found = {finding.pop("subject"): finding for finding in json.loads(output)}
    assert (code, found["model"]["detail"]) == (1, "smollm2-360m answers")
    assert found["embedder"]["detail"] == "answers with 384 dimensions"
    assert found["settings"]["detail"] == f"seed from {project / 'jstc.toml'}"
    assert found["npm packages"]["fix"] == f"Run `npm install` in {project}."
    assert "JDK" not in found

    write_files(
        project, {"node_modules/left-pad/package.json": "{}", "a/b/c/package.json": '{"dependencies": {"x": "1"}}'}
    )
    code, output, _ = call("doctor", project, "--model", "none", "--embedder", "none")
    assert (code, "none is missing" in output) == (0, True)


def test_a_workspace_is_installed_from_its_root_with_its_own_manager(home, tmp_path):
    files = {"package.json": "{}", "pnpm-workspace.yaml": "", "pnpm-lock.yaml": ""}
    files |= {"a/package.json": '{"devDependencies": {"@x/y": "1"}}', "test/package.json": "broken on purpose"}
    *_, finding = javascript.examine(write_files(tmp_path, files), Settings(), home)
    assert (finding.state, finding.detail) == ("warning", "devDependencies not installed: @x/y")
    assert finding.fix == f"Run `pnpm install` in {tmp_path}."


def test_plug_and_play_is_named_as_the_cause_and_stops_only_a_project_that_needs_a_package(home, tmp_path):
    files = {".pnp.cjs": "", "package.json": '{"workspaces": ["a"]}', "a/index.js": "exports.one = () => 1;"}
    write_files(tmp_path, files | {"a/package.json": '{"dependencies": {"ms": "2"}}'})
    with closing(wiring.open_ports(tmp_path, Settings(), home, print)) as ports:
        with pytest.raises(JstcError, match="Yarn Plug'n'Play, from which jstc cannot load ms"):
            ports.language()
        *_, needed = javascript.examine(tmp_path / "a", Settings(), home)
    write_files(tmp_path, {"a/package.json": '{"devDependencies": {"eslint": "9"}}'})
    *_, optional = javascript.examine(tmp_path, Settings(), home)
    assert (needed.state, optional.state) == ("problem", "warning")
    assert all("Plug'n'Play" in one.detail and "nodeLinker node-modules" in one.fix for one in (needed, optional))


def test_python_requirements_are_compared_with_the_interpreter_that_a_run_would_use(home, tmp_path):
    files = {
        "pyproject.toml": """[project]\ndependencies = ["PyTest", "click<1", "pywin32; sys_platform == 'win32'"]""",
        "requirements.txt": "\ufeffabsent-one==1 \\\r\n  --hash=sha256:0\r\n# note\r\n-e .\r\nrich  # for tables\r\n",
    }
    *_, finding = python.examine(write_files(tmp_path, files), Settings(python=sys.executable), home)
    assert (finding.state, finding.detail) == ("problem", "not installed: absent-one==1, click<1")
    assert "-m pip install absent-one==1 'click<1'" in finding.fix


def test_what_a_bare_machine_lacks_comes_with_its_fix(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    project, bare = write_files(tmp_path / "project", {"pom.xml": "<project/>"}), Home(tmp_path / "home")
    findings = [*javascript.examine(None, Settings(), bare), *java.examine(project, Settings(offline=True), bare)]
    findings += [models.writer(Settings(), bare), models.embedder(Settings(), bare)]
    findings += [machine.memory(2**60, 1), machine.home_folder(Home(project / "pom.xml"))]
    assert {finding.subject: finding.state for finding in findings if finding.fix} == {
        **dict.fromkeys(("Node.js", "JDK", "Java tools", "home"), "problem"),
        **dict.fromkeys(("Node.js tools", "classpath", "model", "embedder", "memory"), "warning"),
    }


def test_a_damaged_model_is_a_problem(tmp_path):
    home = Home(write_files(tmp_path, {"models/cut.gguf": "GGUF"}))
    finding = models.writer(Settings(), home)
    assert (finding.state, "damaged" in finding.detail, "jstc models" in finding.fix) == ("problem", True, True)


def test_a_setting_that_a_run_would_refuse_is_a_problem(call, project):
    write_files(project, {"jstc.toml": "budget = -5\njobs = 64"})
    code, output, _ = call("doctor", project, "--model", "none", "--embedder", "none")
    assert code == 1 and "budget is not valid" in output and "needs about 32.5 GB" in output


def test_included_requirements_and_poetrys_tables_count(home, tmp_path):
    poetry = '[tool.poetry.dependencies]\nabsent-a = {version = "1"}\nabsent-b = {version = "1", optional = true}'
    files = {"pyproject.toml": poetry, "requirements.txt": "-r in/all.txt", "in/all.txt": "absent-c\n-r all.txt"}
    *_, finding = python.examine(write_files(tmp_path, files), Settings(python=sys.executable), home)
    assert finding.detail == "not installed: absent-a, absent-c"


def test_a_folder_without_source_files_is_a_problem(call, tmp_path):
    folder = write_files(tmp_path / "notes", {"README.md": "", "node_modules/a/index.js": ""})
    code, output, _ = call("doctor", folder, "--model", "none", "--embedder", "none")
    assert code == 1 and f"{folder} holds none" in output


@pytest.mark.parametrize(
    ("files", "runner"),
    [
        ({"a.js": "exports.one = () => 1;\n"}, "node"),
        ({"a.py": "def one():\n    return 1\n"}, "pytest"),
        ({"A.java": "public class A { public static int one() { return 1; } }\n"}, "JUnit"),
    ],
)
def test_a_trivial_test_proves_the_set_up(home, tmp_path, files, runner):
    (finding,) = runners.examine(write_files(tmp_path, files), Settings(python=sys.executable), home)
    assert finding.state == "ok" and finding.detail.startswith(runner), finding
    assert [path.name for path in tmp_path.iterdir()] == list(files)


def test_a_broken_set_up_is_named(home, tmp_path):
    files = {"package.json": '{"jest": {"setupFiles": ["./gone.js"]}}', "a.js": "exports.one = () => 1;\n"}
    (write_files(tmp_path, files) / "node_modules").symlink_to(NODE_MODULES)
    (finding,) = runners.examine(tmp_path, Settings(), home)
    assert finding.state == "problem" and "gone.js" in finding.detail, finding
