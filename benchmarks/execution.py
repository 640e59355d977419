"""Candidates a second in the warm worker, against spawning `c8 mocha` for each. Both run in the sandbox.

The candidates are all that a short search tries on the example project, failing ones included. The worker runs them
all again, in search's own batches, and `c8 mocha` runs an even sample. The exit status is 1 if the target is missed.
"""

import shutil
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.command import exit_with, parser_for, work_folder
from benchmarks.corpus import TESTS, measuring_tools
from benchmarks.measuring import saved_tests, with_c8
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.outcome import Goals, Outcome
from jstc_tui.domain.suite import Suite
from jstc_tui.domain.tests import Test
from jstc_tui.generation.search import Search
from jstc_tui.home import Home
from jstc_tui.languages.javascript.analysis import JsAnalyser
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.runner import JsRunner
from jstc_tui.languages.javascript.suite import JsSuite
from jstc_tui.languages.javascript.tools import find_node, node_tools
from jstc_tui.sandbox import Sandbox
from jstc_tui.store import DiskCache
from jstc_tui.suite import Known, ProjectSuite, Update

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "shop"
TARGET = 100
EFFORT = 150  # of search, for each function
Batch = tuple[str, Sequence[Case]]  # a function's id, and candidates for it


class RecordingRunner(JsRunner):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.batches: list[Sequence[Case]] = []

    def probe(self, cases: Sequence[Case], stop: Stop = never, describe: bool = False) -> list[Outcome]:
        if not describe:  # a second look at a candidate that has already run
            self.batches.append(cases)
        return super().probe(cases, stop, describe)


def searched(index: Index, runner: RecordingRunner) -> list[Batch]:
    search, batches = Search(index, runner, seed=0), []
    for function in index.public:
        search.explore(function, EFFORT, frozenset())
        batches += [(function.id, cases) for cases in runner.batches]
        runner.batches.clear()
    return batches


def worker_seconds(runner: JsRunner, batches: Sequence[Batch]) -> float:
    started = time.perf_counter()
    for _, cases in batches:
        runner.probe(cases)
    return time.perf_counter() - started


def spawn_seconds(project: Path, index: Index, suite: Suite, function: str, case: Case) -> float:
    shutil.rmtree(project / TESTS, ignore_errors=True)
    update = Update(Known(), [Test("candidate", function, "candidate", case, "search")])
    ProjectSuite(project, index, Goals(), [(suite, 0)]).write(update, never)
    sources, tests = [project / file.path for file in index.files], saved_tests(project)
    started = time.perf_counter()
    results, coverage = with_c8(project, sources, tests)
    seconds = time.perf_counter() - started
    if not coverage.statements:
        raise JstcError(f"A candidate for {function} did not run under c8: {results.failures}")
    return seconds


def main() -> bool:
    parser = parser_for(__doc__)
    parser.add_argument("--spawns", type=int, default=12, help="how many candidates `c8 mocha` runs (12)")
    rounds = parser.parse_args().spawns
    if rounds < 1:
        parser.error("--spawns must be at least 1")
    measuring_tools()
    with work_folder() as work, closing(DiskCache(work / "cache")) as cache:
        project = Path(shutil.copytree(EXAMPLE, work / EXAMPLE.name, ignore=shutil.ignore_patterns("test")))
        host = Host(project, find_node(), node_tools(Home.locate().tools), Sandbox.detect(), cache, work)
        index = JsAnalyser(host).index()
        with closing(RecordingRunner(host)) as runner:
            runner.prepare(index)
            batches = searched(index, runner)
            candidates = [(function, case) for function, cases in batches for case in cases]
            suite = JsSuite(host, index, runner, project / TESTS, "mocha")
            warm = spawned = 0.0
            for turn in range(rounds):  # Alternating, so that other load on the machine falls on both.
                warm += worker_seconds(runner, batches[turn::rounds])
                spawned += spawn_seconds(project, index, suite, *candidates[len(candidates) * turn // rounds])
    fast, slow = len(candidates) / warm, rounds / spawned
    print(f"warm worker {fast:8.1f} candidates/s  ({len(candidates)} for {len(index.public)} functions)")
    print(f"c8 mocha    {slow:8.1f} candidates/s  ({rounds} of them)")
    print(f"{fast / slow:.0f} times as fast (target {TARGET})")
    return fast / slow >= TARGET


if __name__ == "__main__":
    exit_with(main)
