"""A run that ends badly keeps its work, and says why."""

import json
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from jstc_tui.engine.budget import Budget
from jstc_tui.ui.signals import stopping_on_signals
from tests.support import saved_files, write_project

QUICK = ("--model", "none", "--steps", 30)
SIGN = "exports.sign = (n) => (n < 0 ? 'minus' : 'plus');\n"
# Only a real runner defines `it`.
UNDER_A_RUNNER = "if (globalThis.it) {}\n"


def ended(call, project, *words):
    code, out, _ = call("run", project, *QUICK, "--json", *words)
    return code, json.loads(out.splitlines()[-1])


def test_a_run_that_finds_all_done_says_so_and_succeeds(call, tmp_path):
    project = write_project(tmp_path, {"index.js": "exports.amount = (n) => (n ? 'some' : 'none');\n"})
    _, first = ended(call, project)
    code, second = ended(call, project, "--fresh", "--seed", 7, "--fail-under", 100)
    assert (first["added"], first["why"]) == (first["tests"], None)
    assert (code, second["tests"], second["existing"]["passed"]) == (0, 0, first["tests"])
    assert "already reach" in second["why"]["cause"]


def test_calls_that_all_fail_give_the_commonest_cause_and_exit_1_despite_other_tests(call, tmp_path):
    files = {"index.js": SIGN, "git.js": "exports.head = () => repository.head();\n"}
    project = write_project(tmp_path, files)
    ended(call, project, "--only", "sign")
    code, out, _ = call("run", project, *QUICK, "--only", "head")
    assert code == 1 and "No test was added" in out and "repository is not defined" in out


def test_tests_that_the_runner_refutes_are_counted_by_reason(call, tmp_path):
    project = write_project(tmp_path, {"index.js": SIGN + UNDER_A_RUNNER.format("throw new Error('no database');")})
    code, summary = ended(call, project, "--runner", "mocha")
    assert code == 1 and summary["dropped"]["it fails under the real runner"] > 0
    assert "no database" in summary["why"]["cause"]


def test_a_runner_that_is_slower_than_the_budget_loses_no_test(call, tmp_path, monkeypatch):
    def spend_it_all(budget, tests):
        budget.started -= 2 * budget.seconds
        return 0

    monkeypatch.setattr(Budget, "for_confirming", spend_it_all)
    project = write_project(tmp_path, {"index.js": SIGN})
    code, summary = ended(call, project, "--runner", "mocha", "--budget", 60)
    assert code == 0 and summary["added"] == saved_files(project)["index.test.js"].count(" it(") > 1


def test_a_source_that_cannot_be_parsed_counts_against_fail_under(call, tmp_path):
    project = write_project(tmp_path, {"index.js": SIGN, "draft.js": "exports.a = ) (;\n\n// so far\nexports.b = 1;\n"})
    code, out, err = call("run", project, *QUICK, "--fail-under", 90)
    assert code == 1 and "50% of statements" in err and "draft.js counts as not run" in err


def test_ctrl_c_ends_a_run_while_it_confirms(home, tmp_path):
    project = write_project(tmp_path, {"index.js": SIGN + UNDER_A_RUNNER.format("for (;;);")})
    command = [sys.executable, "-m", "jstc_tui", "run", project, *map(str, QUICK), "--json", "--runner", "mocha"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        steps = (event["step"] for line in process.stdout if (event := json.loads(line))["event"] == "step_started")
        next(step for step in steps if step["task"] == "confirm")
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate()
    assert process.returncode == 130 and b'"stopped"' in out.splitlines()[-1] and not saved_files(project)


def test_ctrl_c_also_ends_work_that_never_asks_whether_to_stop():
    session = SimpleNamespace(machine=SimpleNamespace(stop=lambda for_good: None))
    with pytest.raises(KeyboardInterrupt), stopping_on_signals(session):
        signal.raise_signal(signal.SIGINT)
        threading.Event().wait(60)


def test_tests_are_saved_although_mocha_and_what_its_settings_load_are_not_installed(call, tmp_path):
    manifest = {"scripts": {"test": "mocha -r some-compiler/register"}, "mocha": {"require": "test/absent.js"}}
    project = write_project(tmp_path, {"index.js": SIGN, "package.json": json.dumps(manifest)})
    code, summary = ended(call, project, "--steps", 6)
    assert code == 0 and summary["added"] > 0
