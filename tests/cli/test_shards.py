import json
import random
import shutil
import unicodedata
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import pytest

from jstc_tui import wiring
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.shards import Shard
from jstc_tui.sandbox import Jail, Sandbox
from jstc_tui.ui.cli import invoke
from tests.support import saved_files, write_project

QUICK = ("--model", "none", "--without", "search")
# Each shard gets a util.js, and a function that needs its own fixture.
FILES = {
    "a/util.js": "exports.stamp = function stamp() {\n  return Date.now();\n};\n",
    "c/util.js": "const { stamp } = require('../a/util');\nexports.roll = () => (stamp() ? Math.random() : 0);\n",
    "données/le plan.js": "exports.greet = (name) => `hello ${name}`;\n",
}


class Result(NamedTuple):
    summary: dict
    project: Path
    session: Path
    cases: list
    lines: set


def result_of(command, folder, *words):
    """In a checkout of its own, as on a CI machine."""
    project = write_project(folder / "checkout", FILES)
    files = ("--export", folder / "session.json", "--junit", folder / "junit.xml", "--lcov", folder / "lcov.info")
    with redirect_stdout(StringIO()) as out:
        assert invoke([str(word) for word in (command, project, *words, *files, "--json")]) == 0
    suites = ElementTree.parse(folder / "junit.xml").getroot()
    cases = [(suite.get("name"), case.get("name")) for suite in suites for case in suite]
    records = [record.split("\n") for record in (folder / "lcov.info").read_text().split("SF:")[1:]]
    lines = {(file, line) for file, *rest in records for line in rest if line[:3] == "DA:" and line[-2:] == ",1"}
    return Result(json.loads(out.getvalue().splitlines()[-1]), project, folder / "session.json", cases, lines)


@pytest.fixture(scope="module")
def shards(home, tmp_path_factory):
    return [result_of("run", tmp_path_factory.mktemp("shard"), *QUICK, "--shard", f"{n}/2") for n in (1, 2)]


@pytest.mark.parametrize("total", [1, 2, 3, 7, 50])
def test_every_file_is_in_one_shard_and_shards_are_about_even(total):
    chance = random.Random(total)
    files = [f"src/{chance.choice(['a', 'é b', '日本'])}/part{number}.js" for number in range(200 * total)]
    shares = [[file for file in files if Shard(number, total).holds(file)] for number in range(1, total + 1)]
    assert sorted(file for share in shares for file in share) == sorted(files)
    assert all(150 < len(share) < 250 for share in shares)


def test_machines_agree_on_a_files_shard():
    def place(file):
        return next(number for number in range(1, 1001) if Shard(number, 1000).holds(file))

    assert place("src/café.js") == place(unicodedata.normalize("NFD", "src/café.js")) == 874
    assert place("src/a-b.js") == place("src/a_b.ts")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--shard", "0/2"], "from 1/2 to 2/2"),
        (["--shard", "3/2"], "does not exist"),
        (["--shard", "1/0"], "1 to 1000 shards"),
        (["--shard", "half"], "such as 2/4"),
        (["--jobs", "0"], "--jobs"),
        (["--jobs", "5000"], "--jobs"),
    ],
)
def test_bad_shares_are_refused_before_anything_starts(call, project, words, message):
    code, out, err = call("run", project, *words)
    assert (code, out) == (2, "") and message in err


def test_the_folders_of_shards_can_be_copied_over_each_other(shards, tmp_path):
    first, second = (saved_files(shard.project) for shard in shards)
    (common,) = first.keys() & second.keys()
    assert ".test." not in common and first[common] == second[common]
    assert sorted(name for shard in shards for name in shard.summary["tested"]) == ["greet", "roll", "stamp"]

    project = write_project(tmp_path / "all", FILES)
    for shard in shards:
        shutil.copytree(shard.project / "test", project / "test", dirs_exist_ok=True)
    command = [Path(shutil.which("node")).resolve(), "--test", "--test-reporter=tap", *project.glob("test/*/*.test.js")]
    ran = Sandbox.detect().run(command, Jail(project, tmp_path / "scratch"), 120)
    assert ran.code == 0 and f"# pass {sum(shard.summary['tests'] for shard in shards)}\n" in ran.stdout


def test_the_merge_is_the_union_and_later_runs_build_on_it(shards, call, tmp_path):
    first, second = shards
    merged = result_of("merge", tmp_path, second.session, first.summary["session"])
    assert sorted(merged.cases) == sorted(first.cases + second.cases)
    assert merged.lines == first.lines | second.lines
    assert merged.summary["tests"] == first.summary["tests"] + second.summary["tests"]
    assert (first.summary["shard"], merged.summary["shard"]) == ("1/2", None)
    files = saved_files(merged.project)
    union = saved_files(first.project) | saved_files(second.project)
    assert files.keys() == union.keys() and all(files[name] == union[name] for name in files if ".test." in name)

    # This shard inherits all tests, but must neither report nor rewrite the other's.
    (merged.project / "test/jstc/a-util.test.js").unlink()
    other = next(n for n in (1, 2) if not Shard(n, 2).holds("a/util.js"))
    code, out, _ = call("run", merged.project, *QUICK, "--shard", f"{other}/2", "--steps", 0, "--fail-under", 100)
    assert code == 0 and "Saved" not in out and "a/util.js" not in out
    assert saved_files(merged.project).keys() == files.keys() - {"a-util.test.js"}


def test_a_merge_that_would_be_wrong_is_refused_and_leaves_nothing(shards, call, tmp_path):
    first, second = (shard.session for shard in shards)
    project = write_project(tmp_path / "edited", FILES | {"a/util.js": "exports.stamp = () => 1;\n"})
    third, whole = tmp_path / "third.json", Path(__file__).parent / "session-format-1.json"
    third.write_text(second.read_text().replace('"shard":"2/2"', '"shard":"2/3"'))
    for sessions, message in [
        ([first], "Missing shard: 2/2"),
        ([first, second, shards[0].summary["session"]], "both shard 1/2"),
        ([first, second, third], "is shard 2/3"),
        ([first, second, whole], "not a shard"),
        ([first, tmp_path / "*.json"], "Cannot read"),
        ([first, second], "other sources: a/util.js"),
    ]:
        code, _, err = call("merge", project, *sessions)
        assert code == 2 and message in err
    assert "Give the project's folder first" in call("merge", first, second)[2]
    assert not saved_files(project) and call("sessions", "list", project, "--json")[1].strip() == "[]"


def test_an_empty_shard_is_no_failure(call, project):
    number = next(n for n in (1, 2) if not Shard(n, 2).holds("index.js"))
    code, out, err = call("run", project, *QUICK, "--shard", f"{number}/2")
    assert code == 0 and "holds 0 of 1 file" in out and "no function" in err and not saved_files(project)


def test_a_merge_of_narrowed_shards_loses_no_saved_test_and_keeps_their_runner(call, tmp_path):
    files = {"index.js": "exports.one = () => 1;\nexports.two = () => 2;\n"}
    whole, part = write_project(tmp_path / "whole", files), write_project(tmp_path / "part", files)
    call("run", whole, *QUICK, "--runner", "mocha")
    call("run", part, *QUICK, "--runner", "mocha", "--only", "two", "--shard", "1/1", "--export", tmp_path / "s.json")
    before, clone = saved_files(whole), shutil.copytree(whole, tmp_path / "clone")
    for project in (clone, whole):  # without the session that wrote the file, and with it
        assert call("merge", project, tmp_path / "s.json")[0] == 0
        assert saved_files(project) == before


def test_a_merge_keeps_the_tests_of_the_projects_last_session(shards, call, home, tmp_path):
    project = write_project(tmp_path / "checkout", FILES)
    with closing(wiring.open_session(project, Settings(model="none"), home=home)) as session:
        session.machine.prepare()
        session.authoring.keep_trial(session.authoring.try_call("greet('mine')"))
        session.authoring.write()
    assert call("merge", project, *(shard.session for shard in shards))[0] == 0
    assert all(code in "".join(saved_files(project).values()) for code in ("greet('mine')", "roll("))


def test_a_language_that_cannot_run_fails_the_threshold_and_is_named_by_the_merge(call, tmp_path):
    files = {"index.js": "exports.one = () => 1;", "pyproject.toml": "", "two.py": "def two():\n    return 2\n"}
    project, without = write_project(tmp_path / "mixed", files), ("--python", tmp_path / "absent")
    code, _, err = call("run", project, *QUICK, *without, "--fail-under", 50)
    assert code == 1 and "*.py files were not measured" in err
    call("run", project, *QUICK, "--shard", "1/1", "--export", tmp_path / "s.json")
    code, _, err = call("merge", project, tmp_path / "s.json", *without)
    assert code == 2 and "*.py files cannot be run here" in err


def test_a_report_that_cannot_be_written_is_refused_before_the_work(call, project):
    code, _, err = call("run", project, *QUICK, "--junit", project / "index.js/tests.xml")
    assert code == 2 and "not a writable folder" in err and not saved_files(project)
