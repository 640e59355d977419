"""The home folder, the Node.js tools and the scripts behind `make setup`."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home
from jstc_tui.languages.javascript import tools

ROOT = Path(__file__).resolve().parents[2]


def test_home_is_the_variable_else_the_checkout(monkeypatch, tmp_path):
    monkeypatch.setenv("JSTC_HOME", str(tmp_path))
    assert Home.locate().models == tmp_path / "models"
    monkeypatch.delenv("JSTC_HOME")
    assert Home.locate().root == ROOT


def test_a_missing_or_old_node_is_named_with_its_install_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(JstcError, match=r"not found.*install node"):
        tools.find_node()
    (tmp_path / "node").write_text("#!/bin/sh\necho 18.1.0; echo $0")
    (tmp_path / "node").chmod(0o755)
    with pytest.raises(JstcError, match=r"18\.1\.0 is too old"):
        tools.find_node()


def test_tools_follow_their_lock_and_survive_a_failed_install(monkeypatch, tmp_path):
    harness, library = tmp_path / "harness", tmp_path / "library"
    for folder in (harness, library):
        folder.mkdir()
    (library / "package.json").write_text('{"name": "library", "version": "1.0.0"}')
    subprocess.run(["npm", "pack", "--offline"], cwd=library, check=True, capture_output=True)
    dependencies = {"library": f"file:{library / 'library-1.0.0.tgz'}"}
    (harness / "package.json").write_text(json.dumps({"dependencies": dependencies}))
    packages = {
        "": {"dependencies": dependencies},
        "node_modules/library": {"version": "1.0.0", "resolved": dependencies["library"]},
    }
    (harness / "package-lock.json").write_text(json.dumps({"lockfileVersion": 3, "packages": packages}))
    monkeypatch.setattr(tools, "_HARNESS", harness)
    monkeypatch.setenv("npm_config_offline", "true")
    announced = []

    with pytest.raises(JstcError, match="--offline"):
        tools.node_tools(tmp_path / "tools", True, announced.append)
    folder = tools.node_tools(tmp_path / "tools", False, announced.append)
    assert tools.node_tools(tmp_path / "tools", True, announced.append) == folder
    assert len(announced) == 1

    (harness / "package-lock.json").write_text("not JSON")
    with pytest.raises(JstcError, match="npm could not install"):
        tools.node_tools(tmp_path / "tools", False, announced.append)
    assert (folder / "node_modules/library/package.json").is_file()


def test_bootstrap_names_every_missing_prerequisite(tmp_path):
    environment = {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, ROOT / "scripts/bootstrap.py"], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert "A C++ compiler: " in result.stderr
    assert "Node.js 20 or later, with npm: " in result.stderr


def test_the_lock_pins_everything_that_the_project_needs():
    needed = runpy.run_path(str(ROOT / "scripts/lock.py"))["lock_text"]()
    assert set(needed.splitlines()) <= set((ROOT / "requirements.lock").read_text().splitlines()), "run `make lock`"
