"""Runs saved tests in the sandbox with plain Mocha, under c8 or Istanbul."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.command import work_folder
from benchmarks.corpus import TESTS, measuring_tools
from jstc_tui.domain.errors import JstcError
from jstc_tui.languages.javascript.tools import find_node
from jstc_tui.sandbox import Finished, Jail, Sandbox

ISTANBUL = Path(__file__).resolve().with_name("istanbul.cjs")
PATIENCE = 600  # seconds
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
    return sorted((project / TESTS).rglob("*.test.*js"))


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


def with_istanbul(project: Path, sources: Sequence[Path], tests: Sequence[Path]) -> tuple[Results, Coverage]:
    """Overwrites the sources with instrumented ones."""
    with work_folder() as scratch:
        counts = scratch / "counts.json"
        environment = {**os.environ, "NODE_PATH": str(measuring_tools())}
        subprocess.run([find_node(), ISTANBUL, counts, *sources], env=environment, check=True)
        finished = node(project, scratch, *_mocha(tests, scratch), f"--require={ISTANBUL}", COUNTS=str(counts))
        files = json.loads(counts.read_bytes()).values()
        statements = [count for file in files for count in file["s"].values()]
        branches = [count for file in files for arms in file["b"].values() for count in arms]
        return _results(finished, scratch), Coverage(_reached(statements), _reached(branches))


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
