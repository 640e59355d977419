"""A narrowed run reads little of the project, and must never take that for all of it."""

import json
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.settings import Settings
from jstc_tui.engine.steps.keep import _objection
from jstc_tui.languages.java.analysis.sketch import sketch as java_sketch
from jstc_tui.languages.javascript.analysis import JsAnalyser
from jstc_tui.session.scope import may_match
from jstc_tui.session.summary import summary
from jstc_tui.ui.cli import invoke
from tests.support import saved_files, write_files, write_project

PRICE = "const { round } = require('./round');\nexports.shipping = (total) => (total >= 50 ? 0 : round(5));\n"
SHOP = {
    "src/round.js": "exports.round = (n) => Math.round(n);\n",
    "src/price.js": PRICE,
    "src/cart.js": "const { shipping } = require('./price');\nexports.due = (total) => total + shipping(total);\n",
    "src/text.js": "/** @example\n * shout('a'); // => 'B'\n */\nexports.shout = (text) => `${text}!`;\n",
    "src/old.js": "exports.legacy = () => 1;\n",
    "lib/price.js": "exports.tip = () => 2;\n",
}


@contextmanager
def opened(project, home, resume=False, **settings):
    chosen = Settings(model="none", embedder="none", python=sys.executable, **settings)
    with closing(wiring.open_session(project, chosen, resume, home)) as session:
        session.machine.prepare()
        yield session


def keep(session, code):
    return session.authoring.keep_trial(session.authoring.try_call(code))


def git(project, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *words], cwd=project, check=True, capture_output=True)


def on_disk(project):
    return {path.name: path.read_text() for path in project.glob("test*/jstc/*") if path.is_file()}


def test_what_belongs_to_other_files_outlasts_narrowed_runs(tmp_path, home):
    project = write_project(tmp_path / "shop", SHOP)
    with opened(project, home) as first:
        _, regretted, _, _ = (keep(first, code) for code in ("due(70)", "shout('x')", "shout('y')", "legacy()"))
        first.authoring.write()
        unsaved = keep(first, "tip()")
        first.steering.reject_test(regretted.id)
        first.steering.add_fact("src/text.js:shout", "It takes a word.")
        first.steering.ask("src/text.js:shout", "examples")
        first.machine.fulfil()
        first.record(ev.ScenarioAdded(Scenario("loud", "src/text.js:shout", "user", "it shouts")))
        (suspect,) = first.state.suspects
        first.authoring.judge(suspect, "bug")
        statuses = {id: entry.status for id, entry in first.state.tests.items() if entry.status != "dropped"}
    before = on_disk(project)
    (project / "src/old.js").rename(project / "old.txt")
    (project / "src/cart.js").write_text(SHOP["src/cart.js"].replace("total +", "1 + total +"))

    with opened(project, home, only=("src/price.js",), fresh=True, steps=12) as second:
        second.machine.run()
        second.authoring.write()
        said = summary(second)
        assert not any(said[field] for field in ("changed", "moved", "removed", "suspects"))
        assert {scenario["function"] for scenario in said["scenarios"]} == {"shipping"}
        assert said["scope"] == ["src/price.js"] and said["statements"] == 100
        assert {test.function for test in second.state.wanted_tests()} == {"src/price.js:shipping"}
    after = on_disk(project)
    assert set(before.pop("jstc-record.jsonl").splitlines()) < set(after["jstc-record.jsonl"].splitlines())
    assert before.items() < after.items() and "src-price.test.js" in after

    (project / "old.txt").rename(project / "src/old.js")
    (project / "src/cart.js").write_text(SHOP["src/cart.js"])
    with opened(project, home, True, only=("round",)) as third:
        assert "src/text.js" in third.index.outside and third.machine.notice_edits() == []
        third.authoring.write()
        (project / "src/text.js").touch()
        assert third.machine.notice_edits() == ["src/text.js"]
    assert on_disk(project) == after

    for resume in (True, False):
        with opened(project, home, resume) as whole:
            state = whole.state
            assert statuses.items() <= {id: entry.status for id, entry in state.tests.items()}.items()
            assert state.suspects[suspect].suspect.verdict == "bug" and state.work["src/text.js:shout"].added
            assert state.tests[unsaved.id].test.covers and not state.shelf.tests
            again = (event for step in state.steps if step.step.task == "stale tests" for event in step.events)
            assert unsaved.id not in {event.test.id for event in again if isinstance(event, ev.Kept)}
            if not resume:
                whole.authoring.write()
    written = "".join(saved_files(project).values())
    assert "tip()" in written and "shout('y')" in written and "shout('x')" not in written


def test_only_the_tests_that_can_reach_a_file_run_and_indirect_ones_count(tmp_path, home):
    own = "const {{ it }} = require('node:test');\nit('works', () => {{ require('../src/{}').{}; }});\n".format
    tests = {"test/cart.test.js": own("cart", "due(70)"), "test/text.test.js": own("text", "absent()")}
    project = write_project(tmp_path / "shop", SHOP | tests)
    with opened(project, home, only=("shipping",), steps=12) as session:
        assert session.state.existing == (1, 0) and session.state.is_entered("src/price.js:shipping")
        session.machine.run()
        session.authoring.write()
        stray = keep(session, "require('./src/round').round(1.5)")  # as search may find, on its way through imports
        assert "outside the chosen files" in _objection(session.machine.tools, stray, adds=True)
    (text,) = saved_files(project).values()
    assert ", 5)" in text


def test_a_renamed_file_takes_its_tests_along_and_a_new_one_gets_some(tmp_path, home, capsys):
    project = write_project(tmp_path / "shop", SHOP)
    with opened(project, home) as first:
        keep(first, "legacy()"), keep(first, "tip()")
        first.authoring.write()
    git(project, "init"), git(project, "add", "."), git(project, "commit", "-m", "Start")
    clone, flags = shutil.copytree(project, tmp_path / "clone"), ["--model", "none", "--steps", "12", "--json"]

    def run(*words):
        code = invoke(["run", str(clone), *flags, *words, "--changed"])
        return code, json.loads(capsys.readouterr().out.splitlines()[-1])

    code, said = run()
    assert (code, said["scope"], said["added"]) == (0, [], 0)
    code, said = run("--fail-under", "90")
    assert (code, said["scope"], said["added"]) == (1, None, 0) and 0 < said["statements"] < 90
    git(clone, "mv", "src/old.js", "src/kept.js"), git(clone, "rm", "lib/price.js")
    (clone / "src/new.js").write_text("exports.fresh = () => 3;\n")
    code, said = run("--lcov", str(tmp_path / "lcov"))
    assert (code, said["scope"], said["tested"]) == (0, ["src/kept.js", "src/new.js"], ["fresh"])
    assert [one["source"] for one in said["moved"]] == ["src/kept.js"] and not said["removed"] and not said["changed"]
    assert saved_files(clone).keys() ^ saved_files(project).keys() == {"old.test.js", "kept.test.js", "new.test.js"}
    assert (tmp_path / "lcov").read_text().count("SF:") == 2


def test_narrowed_shards_with_jobs_merge_to_the_same_files(tmp_path, home, capsys):
    project, exported = write_project(tmp_path / "shop", SHOP), str(tmp_path / "shard.json")
    clone = shutil.copytree(project, tmp_path / "clone")
    flags = ["--model", "none", "--without", "search", "--only", "price.js", "--jobs", "2", "--shard", "1/1"]
    assert invoke(["run", str(project), *flags, "--export", exported]) == 0
    assert "A job failed" not in capsys.readouterr().err
    assert invoke(["merge", str(clone), exported, "--json"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["scope"] == ["lib/price.js", "src/price.js"]
    assert saved_files(clone) == saved_files(project) != {}


def test_saved_tests_that_import_a_large_entry_still_hold_their_function(tmp_path, home):
    parts = {f"lib/part{n}.js": f"exports.get{n} = () => {n};\n" for n in range(60)}
    entry = "".join(f"exports.area{n} = require('./lib/part{n}');\n" for n in range(60))
    project = write_project(tmp_path / "large", {**parts, "index.js": entry})
    with opened(project, home, only=("part7.js",)) as narrowed:
        assert list(narrowed.index.by_path) == ["lib/part7.js"]
    with opened(project, home, only=("area7.get7",)) as by_public_name:
        keep(by_public_name, "require('./index').area7.get7()")
        by_public_name.authoring.write()
    clone = shutil.copytree(project, tmp_path / "clone")
    (clone / "lib/part7.js").write_text("exports.get7 = () => -7;\n")
    with opened(clone, home, only=("part7.js",)) as session:
        assert session.state.on_hold == {"lib/part7.js:get7"}


def test_a_private_function_brings_in_its_callers_from_other_files(tmp_path, home):
    files = {
        "setup.cfg": "",
        "till/__init__.py": "",
        "till/rules.py": "def _cap(n):\n    return min(n, 9)\n",
        "till/price.py": "from .rules import (\n    _cap,  # at most\n)\n\n\ndef fee(n):\n    return _cap(n)\n",
        "till/text.py": "def greet():\n    return 'hi'\n",
        "tests/test_text.py": "from till import text\n\n\ndef test_fails():\n    assert not text.greet()\n",
        "tests/price/conftest.py": "import pytest, till.price\nfees = pytest.fixture(lambda: till.price.fee)\n",
        "tests/price/test_fee.py": "def test_fee(fees):\n    assert fees(1) == 1\n",
    }
    project = write_files(tmp_path / "till", files)
    git(project, "init"), git(project, "add", "."), git(project, "commit", "-m", "Start")
    (project / "till/rules.py").write_text(files["till/rules.py"].replace("9", "8"))
    with opened(project, home, changed="HEAD") as session:
        assert (session.state.targets, session.index.outside) == (("till/price.py:fee",), ("till/text.py",))
        assert session.state.existing == (1, 0) and session.state.is_entered("till/price.py:fee")


def test_java_tests_reach_classes_by_name_through_interfaces_and_through_frameworks(tmp_path):
    main = {"Fee": "interface Fee {}", "Flat": "class Flat implements Fee {}", "Till": "class Till { Fee fee; }"}
    main["Text"] = "class Text {}"
    tests = {"TillTest": "Till till;", "TextTest": "Text text;", "AppTest": "@SpringBootTest Text text;"}
    files = {f"src/main/java/{name}.java": text for name, text in main.items()}
    files |= {f"src/test/java/{name}.java": f"class {name} {{ {text} }}" for name, text in tests.items()}
    sketch = java_sketch(write_files(tmp_path, files))
    reaching = sketch.tests_for({"src/main/java/Flat.java"}, set(sketch.tests))
    assert reaching == {"src/test/java/TillTest.java", "src/test/java/AppTest.java"}


@pytest.mark.parametrize(
    ("pattern", "may"),
    [("Cart.add", True), ("a[dt]d*", True), ("shopCart", True), ("./lib/", True), ("shop-cart.js:Cart", True),
     ("Cart.remove", False), ("src/shop-cart.js", False), ("add.js", False)],
)  # fmt: skip
def test_a_file_is_read_if_a_pattern_may_match_one_of_its_functions(pattern, may):
    assert may_match("lib/shop-cart.js", lambda _: "class Cart { add() {} }", [pattern]) is may


def test_a_fresh_run_indexes_once(tmp_path, home, monkeypatch):
    asked, index = [], JsAnalyser.index
    monkeypatch.setattr(JsAnalyser, "index", lambda *words: asked.append(words) or index(*words))
    with opened(write_project(tmp_path, SHOP), home, only=("src/price.js",), fresh=True) as session:
        assert session.state.targets and len(asked) == 1
