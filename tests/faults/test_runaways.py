"""Code that forks or writes without end. Here each has an end all the same, so that a failing test harms nothing."""

import sys
from contextlib import closing
from functools import partial

import psutil
import pytest

from jstc_tui import wiring
from jstc_tui.domain.settings import Settings
from jstc_tui.languages.python import host
from jstc_tui.sandbox import Jail, Sandbox
from jstc_tui.sandbox.warden.watch import MAX_PROCESSES

# It calls C, as an extension would, since the guard stops Python's own `fork` before the sandbox has to.
SOURCE = f"""\
import ctypes, os, tempfile
libc = ctypes.CDLL(None)

def forks():
    for _ in range({MAX_PROCESSES + 16}):
        if libc.fork() == 0:
            libc.sleep(60)
            libc._exit(0)
    libc.sleep(60)

def prints():
    for _ in range(100):
        libc.write(1, bytes(1 << 20), 1 << 20)

def writes():
    for number in range(8):
        with open(os.path.join(tempfile.mkdtemp(), str(number)), "wb") as file:
            file.write(b"x" * (1 << 20))
    libc.sleep(60)

def behaves():
    return 1
"""


@pytest.mark.parametrize("level", ["bubblewrap", "landlock"])
def test_a_runaway_costs_one_worker(home, tmp_path, monkeypatch, level):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "runaways.py").write_text(SOURCE)
    monkeypatch.setattr(Sandbox, "detect", lambda allow_none: Sandbox(level))
    monkeypatch.setattr(host, "Jail", partial(Jail, scratch_mb=4))
    causes = {"forks": "it forks too often"} | dict.fromkeys(("prints", "writes"), "it prints or writes too much")
    with closing(wiring.open_ports(tmp_path, Settings(python=sys.executable), home, print)) as ports:
        language = ports.language()
        index = language.analyser.index()
        language.runner.prepare(index)
        language.runner.run_seconds = 60
        calls = [f"from runaways import {name}\n{name}()" for runaway in causes for name in (runaway, "behaves")]
        outcomes = language.runner.probe([language.reader(index).read(call, None)[0].case for call in calls])
    assert [outcome.error for outcome in outcomes[::2]] == list(causes.values())
    assert [outcome.status for outcome in outcomes[1::2]] == ["ok"] * len(causes)
    assert not [process for process in psutil.process_iter(["cwd"]) if process.info["cwd"] == str(tmp_path)]
