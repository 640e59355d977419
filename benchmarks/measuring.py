"""Runs saved tests in the sandbox with plain Mocha, under c8, Istanbul or Stryker, or with pytest under coverage.py."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.command import work_folder
from benchmarks.corpus import PYTHON_TESTS, TESTS, measuring_tools
from benchmarks.fetching import node_modules
from jstc_tui.domain.errors import JstcError
from jstc_tui.languages.javascript.tools import find_node
from jstc_tui.sandbox import Finished, Jail, Sandbox

ISTANBUL = Path(__file__).resolve().with_name("istanbul.cjs")
STRYKER = ("mocha@11.8.0", "@stryker-mutator/core@9.0.1", "@stryker-mutator/mocha-runner@9.0.1")
PATIENCE = 600  # seconds
FAR_ZONE = "Pacific/Kiritimati"
_sandbox = cache(Sandbox.detect)


@dataclass(frozen=True)
class Results:
    passed: int
    failures: tuple[str, ...]  # titles; a suite that does not finish is one failure


@dataclass(frozen=True)
class Coverage:
    statements: float = 0.0
    branches: float = 0.0


def saved_tests(project: Path) -> list[Path]:
    return sorted([*(project / TESTS).rglob("*.test.*js"), *(project / PYTHON_TESTS).rglob("test_*.py")])


def node(project: Path, scratch: Path, *arguments: str | Path, **environment: str) -> Finished:
    jail = Jail(project, scratch, (measuring_tools(), ISTANBUL.parent), environment, memory_mb=4096)
    return _sandbox().run([str(find_node()), *map(str, arguments)], jail, PATIENCE)


def with_mocha(project: Path, *options: str) -> Results:
    with work_folder() as scratch:
        return _results(node(project, scratch, *_mocha(saved_tests(project), scratch), *options), scratch)


def with_c8(project: Path, sources: Sequence[Path], tests: Sequence[Path]) -> tuple[Results, Coverage]:
    with work_folder() as scratch:
        settings = {
            "all": True,
            "include": [str(source.relative_to(project)) for source in sources],
            "reporter": ["json-summary"],
            "reports-dir": str(scratch),
            "temp-directory": str(scratch / "v8"),
        }
        (scratch / "c8.json").write_text(json.dumps(settings))
        c8 = (measuring_tools() / "c8/bin/c8.js", f"--config={scratch / 'c8.json'}")
        finished = node(project, scratch, *c8, find_node(), *_mocha(tests, scratch))
        report = scratch / "coverage-summary.json"
        if not report.exists():
            raise JstcError(f"c8 gave no report on {project.name} ({finished.ended}):\n{finished.stderr[-1000:]}")
        total = json.loads(report.read_bytes())["total"]
        return _results(finished, scratch), Coverage(
            *(float(total[kind]["pct"]) for kind in ("statements", "branches"))
        )


def with_istanbul(
    project: Path, sources: Sequence[Path], tests: Sequence[Path], **variables: str
) -> tuple[Results, Coverage]:
    """Overwrites the sources with instrumented ones."""
    with work_folder() as scratch:
        counts = scratch / "counts.json"
        environment = {**os.environ, "NODE_PATH": str(measuring_tools())}
        subprocess.run([find_node(), ISTANBUL, counts, *sources], env=environment, check=True)
        finished = node(
            project, scratch, *_mocha(tests, scratch), f"--require={ISTANBUL}", COUNTS=str(counts), **variables
        )
        files = json.loads(counts.read_bytes()).values()
        statements = [count for file in files for count in file["s"].values()]
        branches = [count for file in files for arms in file["b"].values() for count in arms]
        return _results(finished, scratch), Coverage(_reached(statements), _reached(branches))


def with_stryker(project: Path, sources: Sequence[Path], tests: Sequence[Path]) -> float:
    """Mutants that are killed or time out, as a percentage of all that run, those in uncovered code included."""
    modules = node_modules(*STRYKER)
    with work_folder() as scratch:
        copy = Path(shutil.copytree(project, scratch / "copy", symlinks=True))  # Stryker writes in the project.
        mutated, specs = ([str(file.relative_to(project)) for file in files] for files in (sources, tests))
        settings = {
            "testRunner": "mocha",
            "plugins": [str(modules / "@stryker-mutator/mocha-runner/dist/src/index.js")],
            "mochaOptions": {"spec": specs, "no-config": True, "no-package": True},
            "mutate": mutated,
            "reporters": ["json"],
            "jsonReporter": {"fileName": str(report := scratch / "mutants.json")},
            "concurrency": 2,
            "timeoutMS": 2500,
            "disableTypeChecks": False,
            "tsconfigFile": "none.json",
        }
        (scratch / "stryker.json").write_text(json.dumps(settings))
        stryker = (find_node(), modules / "@stryker-mutator/core/bin/stryker.js", "run", scratch / "stryker.json")
        jail = Jail(project, scratch, (modules, find_node().parent), memory_mb=4096)
        finished = _sandbox().run(["sh", "-c", 'cd "$0" && exec "$@"', copy, *stryker], jail, 3 * PATIENCE)
        if not report.exists():
            raise JstcError(f"Stryker gave no report on {project.name}:\n{(finished.stdout + finished.stderr)[-1000:]}")
        states = [
            one["status"] for file in json.loads(report.read_bytes())["files"].values() for one in file["mutants"]
        ]
    return _reached([int(state in ("Killed", "Timeout")) for state in states if not state.endswith("Error")])


def with_pytest(
    project: Path, sources: Sequence[Path], tests: Sequence[Path], **variables: str
) -> tuple[Results, Coverage]:
    with work_folder() as scratch:
        counts, verdicts = scratch / "counts.json", scratch / "junit.xml"
        jail = Jail(project, scratch, env={"COVERAGE_FILE": str(scratch / "data"), **variables}, memory_mb=4096)
        coverage = ((project / ".venv").resolve() / "bin/python", "-m", "coverage")
        pytest = ("-m", "pytest", "-p", "no:cacheprovider", f"--junitxml={verdicts}", *tests)
        finished = _sandbox().run([*coverage, "run", "--branch", "--source=.", *pytest], jail, PATIENCE)
        _sandbox().run([*coverage, "json", "-o", counts, *sources], jail, PATIENCE)
        if not (counts.exists() and verdicts.exists()):
            said = " ".join((finished.stderr or finished.stdout).split())[-200:]
            return Results(0, (f"pytest did not finish ({finished.ended}): {said}",)), Coverage()
        cases, totals = ElementTree.parse(verdicts).findall(".//testcase"), json.loads(counts.read_bytes())["totals"]
    failures = tuple(case.attrib["name"] for case in cases if {"failure", "error"} & {one.tag for one in case})
    passed = len(cases) - len(failures) - sum(case.find("skipped") is not None for case in cases)
    shares = (("covered_lines", "num_statements"), ("covered_branches", "num_branches"))
    return Results(passed, failures), Coverage(*(100 * totals[part] / (totals[whole] or 1) for part, whole in shares))


def _mocha(tests: Sequence[Path], scratch: Path) -> list[str | Path]:
    reporting = ("--reporter=json", f"--reporter-option=output={scratch / 'mocha.json'}")
    return [measuring_tools() / "mocha/bin/mocha.js", "--no-config", "--no-package", "--exit", *reporting, *tests]


def _results(finished: Finished, scratch: Path) -> Results:
    if not (scratch / "mocha.json").exists():
        return Results(0, (f"Mocha did not finish ({finished.ended}): {' '.join(finished.stderr.split())[:200]}",))
    report = json.loads((scratch / "mocha.json").read_bytes())
    return Results(len(report["passes"]), tuple(test["fullTitle"] for test in report["failures"]))


def _reached(counts: Sequence[int]) -> float:
    return 100 * (1 - counts.count(0) / len(counts)) if counts else 100.0
