"""Saving loses nothing that a person wrote, and fits the project's runner."""

import re
from dataclasses import replace

import pytest

from jstc_tui.domain.case import Export
from jstc_tui.domain.code import SourceFile
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.generated import HEADER
from jstc_tui.languages.javascript.suite import JsSuite
from jstc_tui.suite import disk
from tests.javascript.suite_samples import EVERY_KIND, INDEX, call, check, first_ticket, kept, make_project, port
from tests.saving import Saving

ONE, TWO = (port(f"reads {n}", str(n), n) for n in (1, 2))


@pytest.fixture
def suite_for(host_for, tmp_path):
    """Each suite is new, as on another machine."""

    def build(manifest=None, runner=None, out=None, index=INDEX, installed=()):
        for name in installed:
            (tmp_path / "node_modules" / name).mkdir(parents=True)
            (tmp_path / "node_modules" / name / "package.json").write_text("{}")
        return Saving.around(JsSuite(host_for(make_project(tmp_path, manifest)), index, None, out, runner), tmp_path)

    return build


@pytest.fixture
def save(suite_for, tmp_path):
    def run(*tests):
        suite_for().save(tests)
        return {path.name: path.read_bytes().decode() for path in (tmp_path / "test" / "jstc").glob("*js")}

    return run


def test_tests_saved_in_several_runs_read_as_one_file(save):
    save(ONE)
    save(kept("divides", "mean", call("v0", "mean", [3]), check("v0", "equals", 1)))
    assert save(TWO) == {
        "index.test.js": f"// {HEADER}\n"
        + """\
const assert = require('node:assert');
const { describe, it } = require('node:test');
const { mean, normalizePort } = require('../../index.cjs');

describe('normalizePort', () => {
  it('reads 1', () => {
    assert.strictEqual(normalizePort('1'), 1);
  });

  it('reads 2', () => {
    assert.strictEqual(normalizePort('2'), 2);
  });
});

describe('mean', () => {
  it('divides', () => {
    assert.strictEqual(mean([3]), 1);
  });
});
"""
    }


def test_a_name_that_the_file_has_for_something_else_sends_new_tests_beside_it(save, tmp_path):
    edited = save(ONE)["index.test.js"] + "function mean() {}\n"
    (tmp_path / "test/jstc/index.test.js").write_text(edited)
    files = save(kept("divides", "mean", call("v0", "mean", [3]), check("v0", "equals", 1)))
    assert files["index.test.js"] == edited and "divides" in files["index.2.test.js"]


def test_fixtures_are_only_added_and_an_edited_file_of_them_stays(save, tmp_path):
    reads, clock = (next(test for test in EVERY_KIND if test.id == id) for id in ("reads", "fixes time"))
    before = save(reads)["support.cjs"]
    assert save(ONE)["support.cjs"] == before
    assert {"function tempFile", "function fixClock"} <= {*re.findall(r"function \w+", save(clock)["support.cjs"])}

    edited = (tmp_path / "test/jstc/support.cjs").read_text() + "// mine\n"
    (tmp_path / "test/jstc/support.cjs").write_text(edited)
    files = save(*EVERY_KIND)
    assert files["support.cjs"] == edited and "function idle" in files["support.2.cjs"]


def test_a_project_without_a_runner_keeps_the_one_that_its_tests_were_made_for(suite_for):
    suite_for(runner="mocha").save([ONE])
    assert suite_for().runner_name == "mocha"


def test_the_users_own_files_and_links_are_left_alone(save, tmp_path):
    out = tmp_path / "test" / "jstc"
    out.mkdir(parents=True)
    (out / "support.cjs").write_text("mine")
    (tmp_path / "target").write_text("mine")
    (out / "index.test.js").symlink_to(tmp_path / "target")
    files = save(*EVERY_KIND)
    assert files["support.cjs"] == files["index.test.js"] == "mine"
    assert "require('./support.2.cjs')" in files["index.2.test.js"]
    assert save(*EVERY_KIND) == files


def test_a_file_edited_since_the_changes_were_shown_is_not_replaced(suite_for, save, tmp_path):
    save(ONE)
    suite = suite_for()
    (change,) = suite.changes([TWO])
    change.path.write_text("mine")
    with pytest.raises(JstcError, match="has just changed"):
        disk.apply([change])
    assert change.path.read_text() == "mine"


def test_a_linked_folder_or_a_file_is_refused(suite_for, tmp_path):
    suite = suite_for()
    changes = suite.changes([ONE])
    (tmp_path / "test").symlink_to(tmp_path / "lib")
    for attempt in (suite_for, lambda: disk.apply(changes)):
        with pytest.raises(JstcError, match="symbolic link"):
            attempt()
    assert not (tmp_path / "lib" / "jstc").exists()
    with pytest.raises(JstcError, match="is a file"):
        suite_for(out=tmp_path / "index.cjs")


def test_sources_with_one_name_get_different_files(suite_for):
    paths = ["util.js", "a/util.js", "b/Util.js", "hex.cjs", "hex.mjs"]
    index = replace(INDEX, files=tuple(SourceFile(path, "", "javascript") for path in paths))
    tests = [kept(path, f"{path}:f", call("v0", Export(path, ("f",))), check("v0", "ok")) for path in paths]
    names = {change.path.name.removesuffix(".test.js") for change in suite_for(index=index).changes(tests)}
    assert names == {"util", "a-util", "b-Util", "hex-cjs", "hex-mjs"}


def test_the_folder_and_the_format_are_the_projects(suite_for, tmp_path):
    (tmp_path / "tests").mkdir()
    (change,) = suite_for({"type": "module"}).changes([ONE])
    assert change.path == tmp_path / "tests" / "jstc" / "index.test.js"
    assert "const require = createRequire(import.meta.url);" in change.after


@pytest.mark.parametrize(
    ("manifest", "installed", "runner"),
    [
        ({}, [], "node"),
        ({"scripts": {"test": "mocha"}}, [], "node"),
        ({"scripts": {"test": "eslint . && npm run unit", "unit": "nyc _mocha"}}, ["jest", "mocha"], "mocha"),
        ({"devDependencies": {"vitest": "3"}}, ["mocha", "vitest"], "vitest"),
        ({"scripts": {"test": "node --test"}, "devDependencies": {"jest": "29"}}, ["jest"], "node"),
        ({"scripts": 5, "devDependencies": 5}, [], "node"),
    ],
)
def test_the_runner_is_the_one_that_the_project_uses(suite_for, manifest, installed, runner):
    assert suite_for(manifest, installed=installed).runner_name == runner


@pytest.mark.parametrize(("runner", "message"), [("jest", "npm install --save-dev jest"), ("ava", "Choose from")])
def test_a_missing_runner_is_a_clear_error(suite_for, runner, message):
    with pytest.raises(JstcError, match=message):
        suite_for(runner=runner)


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        ("tape test/*.js", "would miss"),
        ("", '"test": "mocha test/jstc"'),
    ],
)
def test_a_project_whose_script_runs_no_mocha_gets_advice(suite_for, script, advice):
    suite = suite_for({"scripts": {"test": script}}, "mocha", installed=["mocha"])
    said = " ".join(suite.planned([ONE, first_ticket("t")]).advice)
    assert advice in said
