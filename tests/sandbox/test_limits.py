"""Limits, and the promise that no process is left."""

import subprocess
import sys
import time
from dataclasses import replace

import pytest

from jstc_tui.domain.errors import Cancelled
from jstc_tui.sandbox import Finished

PATIENCE = 120
# One child that leaves the session where it may, and one that stays.
LEAVE_CHILDREN = "(setsid sleep 300 || sleep 300) 2>/dev/null & sleep 300 &"


def shell(script):
    return ["sh", "-c", script]


def test_code_and_output_come_back(any_level, jail):
    finished = any_level.run(shell(r"printf 'out\377'; echo err >&2; exit 3"), jail, PATIENCE)
    assert finished == Finished(3, "out\ufffd", "err\n", "exited")
    assert any_level.run(shell("kill -9 $$"), jail, PATIENCE).code == 137


def test_long_output_is_complete(any_level, jail):
    assert len(any_level.run(["head", "-c", "3000000", "/dev/zero"], jail, PATIENCE).stdout) == 3_000_000


def test_children_end_with_the_command(any_level, jail, survivors):
    assert any_level.run(shell(f"{LEAVE_CHILDREN} sleep 0.1"), jail, PATIENCE).code == 0
    assert survivors() == []


def test_a_busy_loop_times_out(any_level, jail, survivors):
    assert any_level.run(shell(f"{LEAVE_CHILDREN} while :; do :; done"), jail, 0.3).ended == "timeout"
    assert survivors() == []


def test_cancelling_ends_the_command(any_level, jail, survivors):
    with pytest.raises(Cancelled):
        any_level.run(shell("touch $TMPDIR/up; sleep 300"), jail, PATIENCE, (jail.scratch / "tmp" / "up").exists)
    assert survivors() == []


def test_memory_counts_the_whole_tree(any_level, jail):
    hog = "node -e 'globalThis.kept = Buffer.alloc(100e6, 1); setTimeout(() => {}, 3e5)'"
    finished = any_level.run(shell(f"{hog} & {hog} & wait"), replace(jail, memory_mb=220), PATIENCE)
    assert finished.ended == "memory"


def test_endless_forking_is_stopped(confined, jail, survivors):
    # Bounded all the same, so that a failure here does not take the machine down.
    tree = "grow() { [ $1 -lt 8 ] && { grow $(($1 + 1)) & grow $(($1 + 1)) & }; exec sleep 300; }; grow 0"
    assert confined.run(shell(tree), jail, PATIENCE).ended == "processes"
    assert survivors() == []


def test_a_flood_of_output_is_stopped(any_level, jail):
    assert any_level.run(["yes"], jail, PATIENCE).ended == "output"


def test_scratch_has_a_size(any_level, jail):
    fill = "for n in 1 2 3; do head -c 1000000 /dev/urandom > $TMPDIR/$n; done; sleep 300"
    assert any_level.run(shell(fill), replace(jail, scratch_mb=2), PATIENCE).ended == "output"


def test_nothing_survives_a_kill_of_jstc(any_level, jail, survivors):
    owner = f"""
from pathlib import Path
from jstc_tui.sandbox import Jail, Sandbox
command = {shell(LEAVE_CHILDREN + ' node -e "fs.writeSync(+process.env.JSTC_OUT, os.EOL); for (;;);"')}
worker = Sandbox({any_level.level!r}).start(command, Jail(Path({str(jail.project)!r}), Path({str(jail.scratch)!r})))
worker.receive({PATIENCE})
print(flush=True)
worker.receive({PATIENCE})
"""
    with subprocess.Popen([sys.executable, "-c", owner], stdout=subprocess.PIPE) as jstc:
        jstc.stdout.readline()
        running = survivors()
        jstc.kill()
    assert len(running) >= 4
    deadline = time.monotonic() + PATIENCE
    while survivors() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert survivors() == []
