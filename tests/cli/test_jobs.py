import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from jstc_tui.domain import events as ev
from jstc_tui.domain.settings import Settings
from jstc_tui.engine.jobs import shares
from jstc_tui.session.state import State
from tests.support import saved_files


@contextmanager
def running(project, *words):
    """A run with two jobs, once it has kept a test: the process, its workers and the tested function."""
    command = [sys.executable, "-m", "jstc_tui", "run", project, "--model", "none", "--json", "--jobs", "2", *words]
    environment = {**os.environ, "TMPDIR": str(project.parent)}
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        kept = next(event for line in process.stdout if (event := json.loads(line))["event"] == "kept")
        workers = [child for child in process.children() if "jstc_tui.wiring.workers" in child.cmdline()]
        yield process, workers, kept["test"]["function"].partition(":")[2]


@pytest.mark.parametrize(("lines", "sizes"), [([5] * 9, [3, 3, 3]), ([80, 5, 5, 5, 5, 5, 5], [1, 2, 4]), ([5], [1])])
def test_shares_hold_each_function_once_and_weigh_about_the_same(lines, sizes):
    functions = tuple(ev.Outline(f"a.js:f{n}", f"f{n}", "a.js", 1, 1 + length) for n, length in enumerate(lines))
    state = State()
    state.apply(ev.Opened(ev.FORMAT, "project", Settings()))
    state.apply(ev.Indexed("project", functions, (), tuple(function.id for function in functions)))
    divided = shares(state, 3)
    assert [len(share) for share in divided] == sizes and sum(divided, ()) == state.targets


def test_jobs_reach_what_one_process_would_and_leave_one_session(call, project):
    words = ("run", project, "--model", "none", "--without", "search", "--fresh", "--json")
    summary = json.loads(call(*words, "--jobs", 2)[1].splitlines()[-1])
    assert summary["tested"] == ["grade", "unlock"] and summary["ended"] == "dry"
    (session,) = json.loads(call("sessions", "list", project, "--json")[1])
    replayed = json.loads(call("sessions", "show", session["id"], "--json")[1])
    assert all(replayed[key] == summary[key] for key in ("tests", "steps", "statements", "mutants"))
    assert saved_files(project)["index.test.js"].count(" it(") == summary["tests"]

    shutil.rmtree(project / "test")
    alone = json.loads(call(*words)[1].splitlines()[-1])
    assert all(alone[key] == summary[key] for key in ("tested", "statements", "branches"))


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_workers_end_with_their_run_which_resumes(call, project, sent, code):
    with running(project, "--budget", "300") as (process, workers, tested):
        process.send_signal(sent)
        _, err = process.communicate()  # which waits for the workers too, since they share standard error
    assert len(workers) == 2 and process.returncode == code and b"Traceback" not in err
    call("run", project, "--model", "none", "--resume", "--steps", 0)
    assert f"strictEqual({tested}(" in saved_files(project)["index.test.js"]


def test_the_run_finishes_what_lost_workers_leave(home, project):
    with running(project, "--steps", "30") as (process, workers, _):
        for worker in workers:
            worker.kill()
        out, _ = process.communicate()
    assert process.returncode == 0 and b"killed by signal 9" in out
    assert json.loads(out.splitlines()[-1])["tested"] == ["grade", "unlock"]
