import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from jstc_tui.sandbox import Jail, Sandbox
from tests.support import GRADES, jstc, saved_files, write_project

SHOP = Path(__file__).parents[2] / "examples" / "shop"
QUICK = ("--model", "none", "--without", "search")


def last(output):
    return json.loads(output.splitlines()[-1])


def test_the_example_gets_passing_tests_and_its_bug_is_reported(call, tmp_path):
    shop = shutil.copytree(SHOP, tmp_path / "shop", ignore=shutil.ignore_patterns("test"))
    reports = ("--lcov", tmp_path / "lcov.info", "--junit", tmp_path / "ci/junit.xml", "--markdown", tmp_path / "a.md")
    code, out, err = call("run", shop, "--model", "none", "--json", "--steps", 160, *reports)

    events = [json.loads(line) for line in out.splitlines()]
    summary = events[-1]
    assert code == 0 and summary["event"] == "summary" and summary["model"] is None and "No model" in err
    assert not [event for event in events if event["event"] == "notice"]
    assert {"Cart.add", "normalizePort", "readStock", "reserve"} <= set(summary["tested"])
    assert summary["statements"] > 90 and len(summary["suspects"]) == 1
    assert any("agrees with" in s["text"] and s["tests"] for s in summary["scenarios"])
    assert ElementTree.parse(tmp_path / "ci/junit.xml").getroot().get("tests") == str(summary["tests"] + 1)
    assert "SF:src/cart.js" in (tmp_path / "lcov.info").read_text() and "Total" in (tmp_path / "a.md").read_text()

    node = Path(shutil.which("node")).resolve()
    ran = Sandbox.detect().run(
        [node, "--test", *shop.glob("test/jstc/*.test.js")], Jail(shop, tmp_path / "scratch"), 120
    )
    assert summary["command"] == "node --test test/jstc/*.test.js"
    assert ran.code == 0 and f"# pass {summary['tests']}" in ran.stdout


def test_the_real_model_takes_part(call, project):
    code, out, _ = call("run", project, "--json", "--fresh", "--only", "grade", "--steps", 30)
    model = last(out)["model"]
    assert code == 0 and model["name"] == "smollm2-360m"
    assert min(model["requests"], model["prompt_tokens"], model["completion_tokens"]) > 0


def test_a_second_run_changes_nothing_and_a_third_reports_an_edit(call, project):
    write_project(project, {"[red]broken.js": "exports.f = ) (;\n"})
    code, out, _ = call("run", project, *QUICK, "--runner", "mocha")
    assert code == 0 and "Total" in out and "[red]broken.js:1" in out and "mocha" in out
    files = saved_files(project)

    code, _, err = call("run", project, *QUICK, "--runner", "mocha", "--fail-under", 100)
    assert code == 1 and "under the 100%" in err and saved_files(project) == files

    (project / "index.js").write_text(GRADES.replace("'shut'", "'closed'"))
    _, out, _ = call("run", project, *QUICK, "--runner", "mocha")
    assert "are left as they are" in out and "'shut'" in saved_files(project)["index.test.js"]


def test_changed_keeps_to_edited_functions(call, project):
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *words], cwd=project, check=True, capture_output=True)
    code, _, err = call("run", project, *QUICK, "--changed")
    assert code == 0 and "No exported function is affected" in err
    (project / "index.js").write_text(GRADES.replace("'shut'", "'closed'"))
    assert last(call("run", project, *QUICK, "--json", "--changed", "HEAD")[1])["tested"] == ["unlock"]


def test_only_what_the_projects_own_tests_miss_is_added(call, case_project):
    code, out, _ = call("run", case_project("existing-tests"), *QUICK, "--json")
    assert code == 0 and last(out)["existing"]["passed"] and last(out)["tested"] == ["toFahrenheit"]


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_run_loses_no_test(call, project, sent, code):
    command = [sys.executable, "-m", "jstc_tui", "run", project, "--model", "none", "--json", "--budget", "300"]
    environment = {**os.environ, "TMPDIR": str(project.parent)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        kept = next(event for line in process.stdout if (event := json.loads(line))["event"] == "kept")
        process.send_signal(sent)
        _, err = process.communicate()
    assert process.returncode == code and b"Traceback" not in err

    (session,) = json.loads(call("sessions", "list", project, "--json")[1])
    _, out, _ = call("run", project, *QUICK, "--resume", "--json")
    assertion = next(line.strip() for line in kept["code"].splitlines() if "assert" in line)  # its title may change
    assert last(out)["session"] == session["id"] and assertion in saved_files(project)["index.test.js"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--budget", "0"], "--budget"),
        (["--budget", "nan"], "finite"),
        (["--steps", "-1"], "--steps"),
        (["--without", "magic"], "not one of"),
        (["--runner", "tap"], "mocha"),
        (["--model", "absent"], "no model 'absent'"),
        (["--judge", "absent"], "no model 'absent'"),
        (["--resume"], "no session to resume"),
        (["--resume", "--fresh"], "cannot go with"),
        (["--session", "zzz"], "no session"),
        (["--changed"], "git repository"),
        (["--use-cases", "absent.txt"], "does not exist"),
    ],
)
def test_bad_options_are_refused_before_anything_starts(call, project, words, message):
    code, out, err = call("run", project, *words)
    assert (code, out) == (2, "") and message in err
    assert call("sessions", "list", project, "--json")[1].strip() == "[]"


def test_bad_projects_get_one_message(call, project, tmp_path):
    assert call("run", tmp_path / "absent")[::2] == (2, call("functions", tmp_path / "absent")[2])
    assert "is a file" in call("run", project / "index.js")[2]
    code, _, err = call("run", project, *QUICK, "--only", "absent")
    assert code == 2 and "No exported function matches" in err
    code, _, err = call("run", write_project(tmp_path / "plain", {"index.js": "exports.size = 3;\n"}), *QUICK)
    assert code == 1 and "no functions" in err


def test_a_truncated_model_and_a_missing_node_get_one_message(call, home, project, tmp_path):
    with (home.models / "smollm2-360m.gguf").open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(3_000_000))
    code, _, err = call("run", project, "--model", tmp_path / "cut.gguf")
    assert code == 2 and "cut.gguf" in err
    done = jstc("run", project, *QUICK, env={**os.environ, "PATH": str(tmp_path)})
    assert done.returncode == 2 and "Node.js was not found" in done.stderr and "Traceback" not in done.stderr
