"""Measures a Maven project's tests with plain `mvn test`, JaCoCo and PIT, offline and in the sandbox."""

import csv
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.command import work_folder
from benchmarks.generating import percentage
from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home
from jstc_tui.languages.java.tools import find_jdk, pinned_jars
from jstc_tui.sandbox import Jail, Sandbox

REPOSITORY = Path.home() / ".m2/repository"
_PIT = "org.pitest:pitest-maven:mutationCoverage"
_QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
_SECONDS = 1800
# Makes Maven fetch its JUnit provider and PIT's plugin. It touches nothing of the library.
_WARM_UP = {
    "src/main/java/org/apache/commons/Sum.java": "package org.apache.commons; class Sum { int of() { return 1; } }",
    "src/test/java/org/apache/commons/SumTest.java": "package org.apache.commons; class SumTest { "
    "@org.junit.jupiter.api.Test void runs() { new Sum().of(); } }",
}


@dataclass(frozen=True)
class Score:
    """Percentages are None where they were not measured."""

    tests: int = 0
    failing: int = 0
    lines: float | None = None
    branches: float | None = None
    mutants: float | None = None


def fetch(project: Path, pit: bool) -> None:
    """Lets Maven download what the project's pom needs, with none of the project's code or tests."""
    if not shutil.which("mvn"):
        raise JstcError("This benchmark needs Maven: `sudo apt install maven` or `brew install maven`.")
    with work_folder() as folder:
        shutil.copy(project / "pom.xml", folder)
        for path, source in _WARM_UP.items():
            (folder / path).parent.mkdir(parents=True)
            (folder / path).write_text(source)
        environment = {**os.environ, "JAVA_HOME": str(find_jdk()), "JAVA_TOOL_OPTIONS": _QUICK_START}
        command = ["mvn", "-B", "-q", "test", *[_PIT] * pit]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        raise JstcError(f"Maven could not fetch its plugins:\n{done.stdout[-2000:]}")


def maven(project: Path, scratch: Path, *goals: str, test_jdk: Path | None = None) -> str:
    """On a copy at `scratch/project`. Returns what Maven printed."""
    copy = scratch / "project"
    shutil.copytree(project, copy, dirs_exist_ok=True)
    # Mockito cannot attach its agent from inside the sandbox, so every JVM starts with it.
    agent = pinned_jars(Home.locate().tools)["byte-buddy-agent"].resolve()
    options = f"{_QUICK_START} -Xmx1g -Djava.io.tmpdir={scratch}/tmp -javaagent:{agent}"
    environment = {"JAVA_HOME": str(find_jdk()), "JAVA_TOOL_OPTIONS": options}
    installation = Path(shutil.which("mvn") or "mvn").resolve().parent.parent
    visible = (REPOSITORY, agent, Path("/etc/maven"), installation, find_jdk(), *filter(None, [test_jdk]))
    jail = Jail(project, scratch, visible, environment, 8192)
    goals += (f"-Djvm={test_jdk}/bin/java",) if test_jdk else ()
    command = ["sh", "-c", 'cd "$0" && exec "$@"', str(copy), shutil.which("mvn") or "mvn"]
    done = Sandbox.detect().run([*command, "-B", "-o", f"-Dmaven.repo.local={REPOSITORY}", *goals], jail, _SECONDS)
    return done.stdout + done.stderr + f"\nIt passed its limit of {done.ended}." * (done.ended != "exited")


def measure(project: Path, pit: bool, test_jdk: Path | None = None) -> Score:
    """Leaves Maven's output in PROJECT.log, and JaCoCo's report in PROJECT.xml."""
    with work_folder() as scratch, project.with_suffix(".log").open("w") as log:
        log.write(output := maven(project, scratch, "test", "-Dmaven.test.failure.ignore", test_jdk=test_jdk))
        totals = re.findall(r"Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: \d+\s*$", output, re.MULTILINE)
        report = scratch / "project/target/site/jacoco/jacoco.csv"
        if not totals or not report.is_file():
            print(f"`mvn test` ran no test of {project.name}:\n{output[-3000:]}", file=sys.stderr)
            return Score()
        shutil.copy(report.with_suffix(".xml"), project.with_suffix(".xml"))
        rows = list(csv.DictReader(report.read_text().splitlines()))
        tests, failures, errors = map(int, totals[-1])
        mutants = None
        if pit:
            log.write(output := maven(project, scratch, _PIT, test_jdk=test_jdk))
            if counts := re.findall(r"Generated (\d+) mutations Killed (\d+)", output):
                mutants = percentage(int(counts[-1][1]), int(counts[-1][0]))
            else:
                print(f"PIT failed on {project.name}:\n{output[-3000:]}", file=sys.stderr)
        return Score(tests, failures + errors, _share(rows, "LINE"), _share(rows, "BRANCH"), mutants)


def _share(rows: list[dict[str, str]], counter: str) -> float | None:
    covered, missed = (sum(int(row[f"{counter}_{end}"]) for row in rows) for end in ("COVERED", "MISSED"))
    return percentage(covered, covered + missed)
