"""Confined code sees a fresh clone, with what is installed and built."""

import compileall
import importlib.util
import json
import os
import subprocess
from dataclasses import replace

import pytest

from jstc_tui.languages.project_files import project_files
from jstc_tui.sandbox import Sandbox
from jstc_tui.sandbox.checkout import Checkout
from jstc_tui.sandbox.checkout.showing import may_show
from tests.support import write_files

KEY = "module.exports = 'made-up-key-4417'"


@pytest.fixture(autouse=True)
def no_user_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


def git(folder, *words):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    subprocess.run(["git", *identity, *map(str, words)], cwd=folder, check=True, capture_output=True)


def repository(folder, files):
    git(write_files(folder, files), "init")
    return folder


def readable(sandbox, jail, names):
    script = 'for name; do cat "$name" >/dev/null && echo "$name"; done; true'
    finished = sandbox.run(["/bin/sh", "-c", script, "sh", *names], jail, 60)
    assert finished.code == 0, finished
    return finished.stdout.splitlines()


def test_every_source_of_patterns_counts_and_a_tracked_file_is_not_ignored(confined, jail, tmp_path):
    hidden = ["above.txt", "excluded.txt", "global.txt", "new/deep/a.key", "secrets/a.txt", "module/inner.txt"]
    shown = ["tracked.key", "untracked.txt", "new/deep/a.txt", "module/a.txt"]
    write_files(tmp_path, {"home/.config/git/ignore": "global.txt"})
    repository(jail.project.parent, {".gitignore": "above.txt\n*.key\nsecrets/", ".git/info/exclude": "excluded.txt"})
    repository(jail.project / "module", {".gitignore": "inner.txt"})
    write_files(jail.project, dict.fromkeys(hidden + shown, KEY))
    git(jail.project, "add", "--force", "tracked.key")
    (jail.project / "link").symlink_to("secrets/a.txt")
    assert readable(confined, jail, [*hidden, "link", *shown]) == shown
    assert sorted(project_files(jail.project)) == sorted(shown)
    assert Checkout(jail.project).hides("link")


def test_a_file_that_comes_to_be_ignored_is_hidden_from_the_next_command(confined, jail):
    repository(jail.project, {".gitignore": "*.key", "a.txt": KEY, "b.txt": ""})
    assert readable(confined, jail, ["a.txt", "b.txt"]) == ["a.txt", "b.txt"]
    write_files(jail.project, {".git/info/exclude": "a.txt", "new.key": KEY})
    assert readable(confined, jail, ["a.txt", "b.txt", "new.key"]) == ["b.txt"]


def test_under_bubblewrap_an_ignored_file_is_absent_unless_its_folder_is_crowded(jail):
    crowd = dict.fromkeys((f"crowded/{number}" for number in range(500)), "")
    repository(jail.project, {".gitignore": "*.key\nlocal/", "a.key": KEY, "local/a": KEY, "index.js": ""})
    write_files(jail.project, {"crowded/b.key": KEY, "crowded/local/a": KEY, **crowd})
    script = "ls; touch new; cat crowded/b.key crowded/local/a; touch crowded/local/new; ls new crowded/local/new"
    assert Sandbox("bubblewrap").run(["sh", "-c", script], jail, 60).stdout.split() == ["crowded", "index.js"]


def test_a_jail_that_shows_ignored_files_still_hides_gits_settings(confined, jail):
    repository(jail.project, {".gitignore": "a.key", "a.key": KEY, ".env": KEY})
    assert readable(confined, replace(jail, shows_ignored=True), ["a.key", ".env", ".git/config"]) == ["a.key", ".env"]


def test_what_is_installed_and_built_stays_and_copies_of_the_rest_go(confined, jail):
    manifests = {
        "package.json": json.dumps({"main": "bundled/main.js", "scripts": {"build": "babel src -d es5"}}),
        "tsconfig.json": '{"compilerOptions": {"outDir": "./emitted"}} // a comment',
        "pyproject.toml": '[tool.hatch.build.hooks.vcs]\nversion-file = "shop/about.py"',
        "src/index.ts": "import './keys'",
    }
    sources = ["src/words/keys.ts", "shop/cart.py", "lib/own.js"]
    shown = ["node_modules/a/keys.js", "any-name/pyvenv.cfg", "any-name/lib/a.py", ".tox/py/pyvenv.cfg", "vendor/a.js"]
    shown += ["bundled/main.js", "es5/a.js", "emitted/words/keys.js", "dist/a.js", "target/classes/A.class"]
    shown += ["src/index.js", "shop/about.py", "shop/fast.cpython-311.so", "shop.egg-info/PKG-INFO"]
    shown += ["shop/__pycache__/cart.cpython-311.pyc", "test/jstc/a.test.js", "checks/new/helper.js"]
    hidden = ["src/keys.ts", "emitted/keys.js", "emitted/keys.js.map", "lib/local.js", "config/a.json", "test/a.pem"]
    hidden += ["shop/local.py", "shop/__pycache__/local.cpython-311.pyc", "build/lib/shop/local.py", "dist/.env"]
    hidden += ["src/main/resources/db.properties", "target/classes/db.properties", "target/shop.jar", ".tox/log"]
    repository(jail.project, manifests | dict.fromkeys(sources, ""))
    git(jail.project, "add", ".")
    write_files(jail.project, {".gitignore": "*", **dict.fromkeys(shown + hidden, "")})
    write_files(jail.project, {"src/keys.ts": KEY, "dist/all.js": KEY, "checks/new/a.js": "// Generated by jstc."})
    assert readable(confined, jail, [*hidden, "dist/all.js", *shown, *sources]) == shown + sources


def test_output_is_not_hidden_for_a_name_that_it_shares_by_chance(jail):
    strangers = dict.fromkeys(["settings.js", "tmp/index.js", "tmp/assets/main.js"], "other")
    output = dict.fromkeys(["dist/settings.js", "dist/index.js", "dist/main.js"], "built")
    own = {".gitignore": "/settings.js\ntmp\ndist", "src/settings.ts": "", "src/index.ts": ""}
    repository(jail.project, {**own, **strangers, **output, "tmp/a.pem": KEY, "dist/a.pem": KEY})
    assert Checkout(jail.project).hidden == {jail.project / name for name in ("settings.js", "tmp", "dist/a.pem")}


def test_a_compiled_copy_is_hidden_even_if_git_does_not_ignore_it(confined, jail):
    repository(jail.project, {".gitignore": "local.py", "local.py": "KEY = 1", "plain.py": ""})
    assert compileall.compile_dir(jail.project)
    copies = [importlib.util.cache_from_source(name) for name in ("local.py", "plain.py")]
    assert readable(confined, jail, copies) == copies[1:]


def test_a_linked_package_in_an_ignored_folder_is_a_checkout_of_its_own(confined, jail):
    repository(jail.project, {".gitignore": "/linked\nnode_modules", "node_modules/.keep": "", "linked/notes": KEY})
    write_files(jail.project / "linked/a", {"package.json": "{}", ".gitignore": "a.key", "a.key": KEY})
    write_files(jail.project, {"linked/b/package.json": "{}"})
    (jail.project / "node_modules/a").symlink_to("../linked/a")
    names = ["node_modules/a/package.json", "node_modules/a/a.key", "linked/notes", "linked/b/package.json"]
    assert readable(confined, jail, names) == names[:1]


@pytest.mark.parametrize("outer", [None, "*", "mon*/", "mon*/*", "/repo"])
def test_a_project_that_no_repository_tracks_goes_by_its_own_patterns(confined, jail, tmp_path, outer):
    if outer:
        repository(tmp_path if outer == "/repo" else jail.project.parent, {".gitignore": outer})
    write_files(jail.project, {".gitignore": "a.key", "a.key": KEY, "src/index.js": ""})
    assert readable(confined, jail, ["a.key", "src/index.js"]) == list(project_files(jail.project)) == ["src/index.js"]


@pytest.mark.parametrize("trouble", ["refuses", "missing"])
def test_without_gits_answer_its_files_of_patterns_are_read(tmp_path, monkeypatch, trouble):
    main = repository(tmp_path / "main", {".gitignore": "above", ".git/info/exclude": "excluded"})
    git(main, "add", ".")
    git(main, "commit", "-m", "first")
    git(main, "worktree", "add", tmp_path / "tree")
    write_files(tmp_path, {"home/.config/git/ignore": "global"})
    project = write_files(tmp_path / "tree/app", dict.fromkeys(["above", "excluded", "global", "plain"], ""))
    assert list(project_files(project)) == ["plain"]
    monkeypatch.setenv(*{"refuses": ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"), "missing": ("PATH", "")}[trouble])
    assert list(project_files(project)) == ["plain"]


def test_asking_git_runs_nothing_of_the_projects(jail, tmp_path):
    repository(jail.project, {".gitignore": "a.key", "a.key": KEY})
    git(jail.project, "add", ".")
    git(jail.project, "config", "core.fsmonitor", f"touch {tmp_path}/ran")
    assert Checkout(jail.project).ignored_files == ["a.key"]
    assert not os.path.exists(tmp_path / "ran")


def test_settings_above_a_project_may_be_shown_unless_ignored_or_linked(tmp_path):
    files = dict.fromkeys(["open.ini", "local.ini", "shared/a.ini", "mine/a.ini", "app/own.ini", "app/local.ini"], "")
    top = repository(tmp_path / "repo", {".gitignore": "local.ini\nmine", **files})
    (top / "link.ini").symlink_to("open.ini")
    shown = [name for name in (*files, "link.ini", "absent.ini") if may_show(top / name, top / "app")]
    assert shown == ["open.ini", "shared/a.ini", "app/own.ini"]
