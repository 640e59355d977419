import subprocess
import sys

import pytest

PRELUDE = """
import contextlib, os, sys
from pathlib import Path
from jstc_tui.domain.errors import JstcError
from jstc_tui.store import *
from jstc_tui.store.vectors import HnswVectors
disk = Path(sys.argv[1])

def fill():
    with open(disk / "filler", "wb", buffering=0) as file, contextlib.suppress(OSError):
        while True:
            file.write(bytes(1 << 20))

def failure(action):
    try:
        action()
    except JstcError as error:
        return str(error)
"""


@pytest.fixture
def on_disk(tmp_path):
    """Runs Python with `disk` (tmp_path) on a real small or read-only file system. Returns the lines it printed."""

    def run(kind, code):
        mount = {"small": ["--size", str(4 << 20), "--tmpfs"], "read-only": ["--ro-bind", tmp_path]}[kind]
        confined = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", *mount, tmp_path]
        done = subprocess.run(
            [*confined, sys.executable, "-c", PRELUDE + code, tmp_path], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run
