"""Candidates a second inside the project's pytest, against starting pytest for each. Both run in the sandbox.

The example project is given a conftest.py with an autouse fixture, and warnings as errors. The candidates are all that
a short search tries on it, failing ones included. The worker runs them all again, in search's own batches, and a new
pytest runs each of an even sample. The exit status is 1 if the target is missed.
"""

import shutil
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.command import exit_with, parser_for, work_folder
from jstc_tui.domain.case import Case
from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.suite import Conditions
from jstc_tui.domain.tests import Test
from jstc_tui.generation.search import Search
from jstc_tui.languages.load_settings import LoadSettings
from jstc_tui.languages.python.analysis import PyAnalyser
from jstc_tui.languages.python.host import Host
from jstc_tui.languages.python.runner import PyRunner
from jstc_tui.languages.python.suite import PySuite
from jstc_tui.sandbox import Sandbox
from jstc_tui.store import DiskCache

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "library"
TARGET = 100
EFFORT = 150  # of search, for each function
SET_UP = {
    "pytest.ini": "[pytest]\npythonpath = src\nfilterwarnings = error\n",
    "conftest.py": "import pytest\n\n\n@pytest.fixture(autouse=True)\ndef branch(monkeypatch):\n"
    '    monkeypatch.setenv("BRANCH", "north")\n',
}


class RecordingRunner(PyRunner):
    batches: list[Sequence[Case]]

    def probe(self, cases: Sequence[Case], stop: Stop = never, describe: bool = False) -> list[Outcome]:
        if not describe:  # a second look at a candidate that has already run
            self.batches.append(cases)
        return super().probe(cases, stop, describe)


def spawn_seconds(suite: PySuite, function: str, case: Case) -> float:
    group = [Test("candidate", function, "candidate", case, "search")]
    path = next(suite.places(group))
    files = {path: suite.draft(group, path, set(), False).text}
    started = time.perf_counter()
    trial = suite.run(files, Conditions(measured=True), never)
    seconds = time.perf_counter() - started
    if not (trial.passed or trial.failed):
        raise JstcError(f"A candidate for {function} did not run under pytest: {trial.problem or trial.unloaded}")
    return seconds


def main() -> bool:
    parser = parser_for(__doc__)
    parser.add_argument("--spawns", type=int, default=12, help="how many candidates get a pytest of their own (12)")
    rounds = parser.parse_args().spawns
    if rounds < 1:
        parser.error("--spawns must be at least 1")
    with work_folder() as work, closing(DiskCache(work / "cache")) as cache:
        project = Path(shutil.copytree(EXAMPLE, work / EXAMPLE.name, ignore=shutil.ignore_patterns("tests")))
        for name, text in SET_UP.items():
            (project / name).write_text(text)
        host = Host(project, Path(sys.executable), Sandbox.detect(), cache, work)
        analyser = PyAnalyser(host, LoadSettings(project))
        index = analyser.index()
        with closing(RecordingRunner(host, analyser.samples)) as runner:
            runner.prepare(index)
            search, batches = Search(index, runner, seed=0), list[tuple[str, Sequence[Case]]]()
            for function in index.public:
                runner.batches = []
                search.explore(function, EFFORT, frozenset())
                batches += [(function.id, cases) for cases in runner.batches]
            candidates = [(function, case) for function, cases in batches for case in cases]
            suite, warm, spawned = PySuite(host, index, runner), 0.0, 0.0
            for turn in range(rounds):  # Alternating, so that other load on the machine falls on both.
                started = time.perf_counter()
                for _, cases in batches[turn::rounds]:
                    runner.probe(cases)
                warm += time.perf_counter() - started
                spawned += spawn_seconds(suite, *candidates[len(candidates) * turn // rounds])
    fast, slow = len(candidates) / warm, rounds / spawned
    print(f"inside pytest   {fast:8.1f} candidates/s  ({len(candidates)} for {len(index.public)} functions)")
    print(f"a pytest each   {slow:8.1f} candidates/s  ({rounds} of them)")
    print(f"{fast / slow:.0f} times as fast (target {TARGET})")
    return fast / slow >= TARGET


if __name__ == "__main__":
    exit_with(main)
