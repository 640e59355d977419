"""One cold `jstc run`, and what it cost."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

import psutil

from benchmarks.command import work_folder
from benchmarks.corpus import TESTS
from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home
from jstc_tui.languages.javascript.tools import node_tools
from jstc_tui.llm.catalogue import SMALLEST

JSTC = (sys.executable, "-m", "jstc_tui")
MODEL = SMALLEST.name
EMBEDDER = "all-minilm-l6-v2"
SAMPLE_SECONDS = 0.5


@dataclass(frozen=True)
class Run:
    summary: dict[str, Any]  # empty if the run ended without one
    seconds: float
    megabytes: int  # the most that jstc and all its processes held together
    step_ends: Sequence[float]  # seconds since the command began

    @property
    def tokens(self) -> int:
        usage = self.summary.get("model") or {}
        return usage.get("prompt_tokens", 0) + usage.get("completion_tokens", 0)

    @property
    def candidates(self) -> tuple[int, int]:
        """How many of the model's passed, and how many it wrote."""
        counts = self.summary.get("candidates", {})
        return counts.get("passed", 0), counts.get("from_model", 0)


def percentage(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


@cache
def provision() -> None:
    """Downloads now what a run would otherwise download within its budget."""
    node_tools(Home.locate().tools)
    if subprocess.run([*JSTC, "models", "pull", MODEL, EMBEDDER], stdout=subprocess.DEVNULL).returncode != 0:
        raise JstcError("The models could not be downloaded.")


@contextmanager
def new_home(keep: Path | None = None) -> Iterator[Home]:
    """It starts with no caches, and adds nothing to the user's sessions."""
    provision()
    with work_folder(keep) as folder:
        for shared in (Home.locate().models, Home.locate().tools):
            (folder / shared.name).symlink_to(shared)
        yield Home(folder)


def generate(project: Path, budget: float, flags: Sequence[str] = (), keep_home: Path | None = None) -> Run:
    """Leaves the events in PROJECT.jsonl. A later `--model` or `--out` among the flags overrides ours."""
    command = [*JSTC, "run", str(project), "--fresh", "--json", "--runner=mocha", f"--out={project / TESTS}"]
    command += [f"--budget={budget}", f"--model={MODEL}", *flags]
    events = project.with_name(f"{project.name}.jsonl")
    with new_home(keep_home) as home, ThreadPoolExecutor(1) as reader:
        started, environment = time.monotonic(), {**os.environ, "JSTC_HOME": str(home.root)}
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=environment) as process:
            reading = reader.submit(_copy_events, process.stdout, events, started)
            peak = _peak_bytes(process, deadline=started + 3 * budget + 60)
            seconds, step_ends = time.monotonic() - started, reading.result()
    if process.returncode == 2:
        raise JstcError(f"jstc refused to run on {project.name}.")
    return Run(_summary(events), seconds, peak >> 20, step_ends)


def _copy_events(lines: IO[bytes], file: Path, started: float) -> list[float]:
    """Returns when each step ended."""
    step_ends = []
    with file.open("wb") as output:
        for line in lines:
            output.write(line)
            if re.match(rb'{"event": ?"step_ended"', line):
                step_ends.append(time.monotonic() - started)
    return step_ends


def _peak_bytes(process: subprocess.Popen[bytes], deadline: float) -> int:
    """Waits for the process. Pages that its processes share count once for each, so the figure errs high."""
    root, peak = psutil.Process(process.pid), 0
    while process.poll() is None:
        if time.monotonic() > deadline:
            process.terminate()
        with suppress(psutil.Error):
            peak = max(peak, sum(map(_resident, (root, *root.children(recursive=True)))))
        with suppress(subprocess.TimeoutExpired):
            process.wait(SAMPLE_SECONDS)
    return peak


def _resident(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0


def _summary(events: Path) -> dict[str, Any]:
    with suppress(ValueError):
        last: dict[str, Any] = json.loads(events.read_bytes().rstrip().rpartition(b"\n")[2])
        if last.get("event") == "summary":
            return last
    print(f"jstc gave no summary for {events.stem}.", file=sys.stderr)
    return {}
