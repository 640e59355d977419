"""Java: runs jstc on two published libraries, and measures its tests with plain Maven, JaCoCo and PIT.

    python -m benchmarks.java [--budget SECONDS] [--only NAME] [--no-pit] [--evosuite JDK8] [-- JSTC FLAGS]

Maven fetches what it needs while the projects have no generated test. Generated tests run only in the sandbox.
"""

import argparse
import csv
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from jstc_tui.languages.java.tools import fetch_artifacts, find_jdk
from jstc_tui.sandbox import Jail, Sandbox

LIBRARIES = {
    "commons-cli": ("commons-cli:commons-cli:1.9.0", ()),
    "commons-csv": (
        "org.apache.commons:commons-csv:1.12.0",
        ("commons-io:commons-io:2.17.0", "commons-codec:commons-codec:1.17.1"),
    ),
}
TESTING = ("org.junit.jupiter:junit-jupiter:5.11.4:test", "org.mockito:mockito-core:5.14.2:test")
JUNIT_4 = "org.junit.vintage:junit-vintage-engine:5.11.4:test"
EVOSUITE = "org.evosuite:evosuite-master:1.0.6"  # the newest in Maven Central; it runs only on JDK 8
PIT = "org.pitest:pitest-maven:mutationCoverage"
REPOSITORY = Path.home() / ".m2/repository"
AGENT = REPOSITORY / "net/bytebuddy/byte-buddy-agent/1.15.4/byte-buddy-agent-1.15.4.jar"
POM = Path(__file__).with_name("java-pom.xml")
# Makes Maven fetch its JUnit provider and PIT's plugin. It touches nothing of the library.
WARM_UP = {
    "src/main/java/org/apache/commons/Sum.java": "package org.apache.commons; class Sum { int of() { return 1; } }",
    "src/test/java/org/apache/commons/SumTest.java": "package org.apache.commons; class SumTest { "
    "@org.junit.jupiter.api.Test void runs() { new Sum().of(); } }",
}


def lay_out(name: str, project: Path, testing: tuple[str, ...] = TESTING) -> None:
    coordinates, dependencies = LIBRARIES[name]
    jar = zipfile.ZipFile(io.BytesIO(fetch_artifacts([coordinates], "sources")[0]))
    jar.extractall(project / "src/main/java", [entry for entry in jar.namelist() if entry.endswith(".java")])
    listed = ""
    for dependency in (*dependencies, *testing):
        tags = zip(("groupId", "artifactId", "version", "scope"), dependency.split(":"), strict=False)
        listed += f"<dependency>{''.join(f'<{tag}>{value}</{tag}>' for tag, value in tags)}</dependency>\n"
    (project / "pom.xml").write_text(POM.read_text().replace("<!-- dependencies -->", listed))


def fetch(project: Path, pit: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(project / "pom.xml", folder)
        for path, source in WARM_UP.items():
            Path(folder, path).parent.mkdir(parents=True)
            Path(folder, path).write_text(source)
        environment = {**os.environ, "MAVEN_OPTS": "-XX:TieredStopAtLevel=1"}
        command = ["mvn", "-B", "-q", "test", *[PIT] * pit]
        subprocess.run(command, cwd=folder, env=environment, stdout=sys.stderr, check=True)


def maven(project: Path, scratch: Path, *goals: str) -> str:
    """Offline, in the sandbox, on a copy at `scratch/project`. Returns what Maven printed."""
    copy = scratch / "project"
    shutil.copytree(project, copy, dirs_exist_ok=True)
    # Mockito cannot attach its agent from inside the sandbox, so every JVM starts with it.
    options = f"-XX:TieredStopAtLevel=1 -XX:-UsePerfData -Djava.io.tmpdir={scratch}/tmp -javaagent:{AGENT}"
    environment = {"JAVA_HOME": str(find_jdk()), "JAVA_TOOL_OPTIONS": options}
    installation = Path(shutil.which("mvn") or "mvn").resolve().parent.parent
    jail = Jail(project, scratch, (REPOSITORY, Path("/etc/maven"), installation, find_jdk()), environment, 4096)
    command = ["mvn", "-B", "-o", f"-Dmaven.repo.local={REPOSITORY}", "-f", str(copy)]
    done = Sandbox.detect().run([*command, *goals], jail, 3600)
    return done.stdout + done.stderr


def measure(project: Path, pit: bool) -> str:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        output = maven(project, scratch, "test")
        totals = re.findall(r"Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: \d+\s*$", output, re.MULTILINE)
        report = scratch / "project/target/site/jacoco/jacoco.csv"
        if not totals or not report.is_file():
            return "`mvn test` failed:\n" + output[-3000:]
        rows = list(csv.DictReader(report.read_text().splitlines()))

        def share(counter: str) -> str:
            covered, missed = (sum(int(row[f"{counter}_{end}"]) for row in rows) for end in ("COVERED", "MISSED"))
            return f"{100 * covered / (covered + missed):.1f}%"

        tests, failures, errors = map(int, totals[-1])
        line = f"{tests} tests, {failures + errors} failing, lines {share('LINE')}, branches {share('BRANCH')}"
        if pit:
            killed = re.findall(r"Generated \d+ mutations Killed \d+ \(\d+%\)", output := maven(project, scratch, PIT))
            line += f", PIT: {killed[-1].lower() if killed else 'failed: ' + output[-1500:]}"
        return line


def jstc(project: Path, budget: str, flags: list[str]) -> None:
    command = [sys.executable, "-m", "jstc_tui"]
    # Asks Maven for the classpath first, outside the budget.
    subprocess.run([*command, "functions", str(project), "--allow-build"], stdout=subprocess.DEVNULL, check=True)
    subprocess.run(
        [*command, "run", str(project), "--fresh", "--budget", budget, *flags], stdout=sys.stderr, check=False
    )


def evosuite(name: str, project: Path, jdk: Path, budget: float) -> None:
    """Writes EvoSuite's tests into the project. Its classes share the budget for search; other phases are extra."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        jars = [scratch / f"{at}.jar" for at in range(1 + len(LIBRARIES[name][1]))]
        for coordinates, jar in zip((EVOSUITE, *LIBRARIES[name][1]), jars, strict=True):
            jar.write_bytes(fetch_artifacts([coordinates])[0])
        maven(project, scratch, "compile")
        classes = scratch / "project/target/classes"
        targets = [".".join(path.relative_to(classes).with_suffix("").parts) for path in classes.rglob("*.class")]
        targets = sorted(target for target in targets if "$" not in target and "-" not in target)
        jail = Jail(
            project,
            scratch,
            (jdk,),
            {"JAVA_HOME": str(jdk), "JAVA_TOOL_OPTIONS": f"-Djava.io.tmpdir={scratch}/tmp"},
            4096,
        )
        command = [jdk / "bin/java", "-jar", jars[0], "-base_dir", scratch, "-seed", "0"]
        command += ["-projectCP", os.pathsep.join(map(str, [classes, *jars[1:]]))]
        command += [f"-Dsearch_budget={max(1, round(budget / len(targets)))}", "-Dno_runtime_dependency=true"]
        for target in targets:
            done = Sandbox.detect().run([*command, "-class", target], jail, 1200)
            print(f"EvoSuite, {target}: {done.stdout[-200:].strip()}", file=sys.stderr)
        shutil.copytree(scratch / "evosuite-tests", project / "src/test/java")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--budget", default="600")
    parser.add_argument("--only", choices=list(LIBRARIES))
    parser.add_argument("--no-pit", action="store_true")
    parser.add_argument("--evosuite", type=Path, metavar="JDK8", help="measure EvoSuite instead, run by this JDK")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the projects and their tests")
    parser.add_argument("flags", nargs="*", help="for jstc, after --")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as folder:
        for name in [options.only] if options.only else LIBRARIES:
            project = (options.keep or Path(folder)).resolve() / name
            lay_out(name, project, (*TESTING, JUNIT_4) if options.evosuite else TESTING)
            fetch(project, not options.no_pit)
            if options.evosuite:
                evosuite(name, project, options.evosuite.resolve(), float(options.budget))
            else:
                jstc(project, options.budget, options.flags)
            print(f"{name}, {options.budget} s: {measure(project, not options.no_pit)}", flush=True)


if __name__ == "__main__":
    main()
