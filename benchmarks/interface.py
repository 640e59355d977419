"""The TUI's speed, as two ratios, measured through a pseudo-terminal as a user's terminal would see it.

First paint: from starting `jstc PROJECT` to its first screen, against an empty Textual app.
Key response: from an arrow key to the repainted tree while tests are generated, on a large project against the example.
"""

import argparse
import compileall
import fcntl
import os
import pty
import select
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import jstc_tui
from jstc_tui.home import Home

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "shop"
MOST_PAINT, MOST_KEY = 2.0, 1.5  # times as long
STARTS, KEYS = 7, 120
PATIENCE = 600  # seconds
CURSOR = "▌"
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    BINDINGS = [("q", "quit")]

    def compose(self):
        yield Static("Functions")

Empty().run()
"""


class Terminal:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def send(self, keys: str) -> None:
        os.write(self._descriptor, keys.encode())

    def read(self, seconds: float) -> bytes:
        return os.read(self._descriptor, 1 << 16) if select.select([self._descriptor], [], [], seconds)[0] else b""

    def expect(self, text: str) -> None:
        seen, deadline = b"", time.monotonic() + PATIENCE
        while text.encode() not in seen:
            if time.monotonic() > deadline:
                raise TimeoutError(f"the screen never showed {text!r}")
            seen = seen[-len(text.encode()) :] + self.read(1)

    def skip(self, seconds: float) -> bytes:
        seen, deadline = b"", time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            seen += self.read(left)
        return seen


@contextmanager
def started(home: Path, *arguments: str | Path) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
    environment = {**os.environ, "JSTC_HOME": str(home), "TERM": "xterm-256color", "COLUMNS": "140", "LINES": "40"}
    process = subprocess.Popen(
        [sys.executable, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )
    os.close(theirs)
    terminal = Terminal(ours)
    try:
        yield terminal
        terminal.send("q")
        with suppress(OSError):  # the terminal closes as the process ends
            while process.poll() is None:
                terminal.read(0.1)
        process.wait()
    finally:
        process.kill()
        os.close(ours)


def first_paint(home: Path, *arguments: str | Path) -> float:
    start = time.perf_counter()
    with started(home, *arguments) as terminal:
        terminal.expect("Functions")
        return time.perf_counter() - start


def key_responses(home: Path, project: Path) -> list[float]:
    """The cursor moves down, and then up again. A response is the first output that draws it after the key."""
    times = []
    with started(home, "-m", "jstc_tui", project, "--fresh", "--budget", "3600") as terminal:
        terminal.expect("to test them all")
        terminal.send("c")
        terminal.expect("WORKING")
        terminal.skip(2)
        for number in range(KEYS):
            if b"PAUSED" in terminal.skip(0.09):
                break  # generation is over, so further keys would flatter the result
            start = time.perf_counter()
            terminal.send("j" if number % 30 < 15 else "k")
            terminal.expect(CURSOR)
            times.append(time.perf_counter() - start)
    return times


def measure(large: Path, work: Path) -> bool:
    home, real = work / "home", Home.locate()
    home.mkdir()
    for folder in (real.models, real.tools):
        (home / folder.name).symlink_to(folder)
    projects = [Path(shutil.copytree(p, work / str(n) / p.name, symlinks=True)) for n, p in enumerate((EXAMPLE, large))]

    # Textual has bytecode, as an installed jstc does. A checkout has none if PYTHONDONTWRITEBYTECODE is set.
    compileall.compile_dir(jstc_tui.__path__[0], quiet=1)
    starts = [
        (first_paint(home, "-c", EMPTY_APP), first_paint(home, "-m", "jstc_tui", projects[1])) for _ in range(STARTS)
    ]
    empty, ours = (statistics.median(column) for column in zip(*starts, strict=True))
    print(f"first paint   empty Textual app {1000 * empty:.0f} ms, jstc on {large.name} {1000 * ours:.0f} ms")
    print(f"              {ours / empty:.2f} times (at most {MOST_PAINT})")

    medians = []
    for project in projects:
        times = key_responses(home, project)
        medians.append(statistics.median(times))
        median, slow = 1000 * medians[-1], 1000 * statistics.quantiles(times, n=20)[-1]
        print(f"key response  {project.name}: median {median:.1f} ms, 95% {slow:.1f} ms, {len(times)} keys")
    print(f"              {medians[1] / medians[0]:.2f} times (at most {MOST_KEY})")
    return ours / empty <= MOST_PAINT and medians[1] / medians[0] <= MOST_KEY


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path, help="a large project")
    project = parser.parse_args().project.resolve()
    if not project.is_dir():
        parser.error(f"{project} is not a folder")
    with tempfile.TemporaryDirectory(prefix="jstc-interface-") as work:
        return 0 if measure(project, Path(work).resolve()) else 1


if __name__ == "__main__":
    sys.exit(main())
