"""Candidates a second in the warm worker, against starting the test runner for each. Both run in the sandbox.

The candidates are all that a short search tries on an example project, failing ones included. The worker runs them all
again, in search's own batches, and the runner an even sample. The worker is bare beside `c8 mocha`, and inside Jest and
Vitest beside those, which count no coverage. The exit status is 1 if the target is missed.
"""

import re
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
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.suite import Suite
from jstc_tui.domain.tests import Test
from jstc_tui.domain.text import safe
from jstc_tui.generation.search import Search
from jstc_tui.home import Home
from jstc_tui.languages.javascript.analysis import JsAnalyser
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.launching import Launcher, Plan
from jstc_tui.languages.javascript.runner import JsRunner
from jstc_tui.languages.javascript.suite import JsSuite
from jstc_tui.languages.javascript.tools import find_node, node_tools
from jstc_tui.sandbox import Sandbox
from jstc_tui.store import DiskCache
from jstc_tui.suite import Known, ProjectSuite, Update

ROOT = Path(__file__).resolve().parent.parent
RUNNERS = ROOT / "tests" / "node" / "node_modules"
EXAMPLES = {"mocha": "shop", "jest": "shop", "vitest": "timetable"}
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


def spawn_seconds(host: Host, index: Index, suite: Suite, function: str, case: Case) -> float:
    project = host.project
    shutil.rmtree(project / TESTS, ignore_errors=True)
    update = Update(Known(), [Test("candidate", function, "candidate", case, "search")])
    ProjectSuite(project, index, Goals(), [(suite, 0)]).write(update, never)
    started = time.perf_counter()
    if suite.runner_name == "mocha":
        results, coverage = with_c8(project, [project / file.path for file in index.files], saved_tests(project))
        problem = "" if coverage.statements else str(results.failures)
    else:
        finished = host.sandbox.run(*Launcher(host, suite.runner_name).launch(host.jail(), Plan(own=True)), LONGEST_RUN)
        said = safe(finished.stdout + finished.stderr)
        has_crashed_it = f"({project}/src/" in said  # with a rejection that nothing handles
        problem = "" if has_crashed_it or re.search(r"Tests:? +1 (passed|failed)", said) else said[-500:]
    if problem:
        raise JstcError(f"A candidate for {function} did not run under {suite.runner_name}: {problem}")
    return time.perf_counter() - started


def compare(name: str, rounds: int) -> bool:
    with work_folder() as work, closing(DiskCache(work / "cache")) as cache:
        example, left_out = ROOT / "examples" / EXAMPLES[name], shutil.ignore_patterns("test", "node_modules")
        project = Path(shutil.copytree(example, work / example.name, ignore=left_out))
        if name != "mocha":
            (project / "node_modules").symlink_to(RUNNERS)
        host = Host(project, find_node(), node_tools(Home.locate().tools), Sandbox.detect(), cache, work, name)
        index = JsAnalyser(host).index()
        if index.skipped:
            raise JstcError(f"Under {name}, {index.skipped[0].file} {index.skipped[0].reason}")
        with closing(RecordingRunner(host)) as runner:
            runner.prepare(index)
            batches = searched(index, runner)
            candidates = [(function, case) for function, cases in batches for case in cases]
            suite = JsSuite(host, index, runner, project / TESTS, name)
            warm = spawned = 0.0
            for turn in range(rounds):  # Alternating, so that other load on the machine falls on both.
                warm += worker_seconds(runner, batches[turn::rounds])
                spawned += spawn_seconds(host, index, suite, *candidates[len(candidates) * turn // rounds])
            suite.close()
    fast, slow = len(candidates) / warm, rounds / spawned
    print(f"{name:7}{fast:8.1f} candidates/s warm ({len(candidates)} for {len(index.public)} functions)", end=", ")
    print(f"{slow:.2f} started anew ({rounds} of them): {fast / slow:.0f} times as fast (target {TARGET})")
    return fast / slow >= TARGET


def main() -> bool:
    parser = parser_for(__doc__)
    parser.add_argument("--spawns", type=int, default=12, help="how many candidates each runner is started for (12)")
    rounds = parser.parse_args().spawns
    if rounds < 1:
        parser.error("--spawns must be at least 1")
    if not RUNNERS.is_dir():
        raise JstcError(f"Jest and Vitest are not installed. Run `npm ci` in {RUNNERS.parent}.")
    measuring_tools()
    met = [compare(name, rounds) for name in EXAMPLES]
    return all(met)


if __name__ == "__main__":
    exit_with(main)
