"""Runs jstc on two published Java libraries, and measures its tests with plain `mvn test`, JaCoCo and PIT.

    python -m benchmarks java [--budget SECONDS] [--only NAME] [--no-pit] [--keep FOLDER] [-- JSTC FLAGS]

The budget covers all of jstc's run but for Maven's build. Generated tests run only in the sandbox.
"""

import io
import shutil
import zipfile
from pathlib import Path

from benchmarks.command import exit_with, parser_for, print_header, print_row, work_folder
from benchmarks.generating import generate
from benchmarks.maven import Score, fetch, measure
from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home
from jstc_tui.languages.java.tools import download, java_tools

LIBRARIES = {
    "commons-cli": ("commons-cli:commons-cli:1.9.0", ()),
    "commons-csv": (
        "org.apache.commons:commons-csv:1.12.0",
        ("commons-io:commons-io:2.17.0", "commons-codec:commons-codec:1.17.1"),
    ),
}
LEAST_LINES, LEAST_BRANCHES = 75, 60
TESTING = ("org.junit.jupiter:junit-jupiter:5.11.4:test", "org.mockito:mockito-core:5.25.0:test")
POM = Path(__file__).with_name("java-pom.xml")


def lay_out(name: str, project: Path, testing: tuple[str, ...] = TESTING) -> None:
    coordinates, dependencies = LIBRARIES[name]
    jar = zipfile.ZipFile(io.BytesIO(download(coordinates, "sources")))
    jar.extractall(project / "src/main/java", [entry for entry in jar.namelist() if entry.endswith(".java")])
    listed = ""
    for dependency in (*dependencies, *testing):
        tags = zip(("groupId", "artifactId", "version", "scope"), dependency.split(":"), strict=False)
        listed += f"<dependency>{''.join(f'<{tag}>{value}</{tag}>' for tag, value in tags)}</dependency>\n"
    (project / "pom.xml").write_text(POM.read_text().replace("<!-- dependencies -->", listed))


def meets_targets(score: Score) -> bool:
    return not score.failing and (score.lines or 0) >= LEAST_LINES and (score.branches or 0) >= LEAST_BRANCHES


def main() -> bool:
    parser = parser_for(__doc__)
    parser.add_argument("--budget", type=float, default=600, help="seconds for each library")
    parser.add_argument("--only", choices=list(LIBRARIES))
    parser.add_argument("--no-pit", dest="pit", action="store_false")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the projects, their tests and the logs")
    parser.add_argument("--measure", action="store_true", help="only measure the tests that --keep holds")
    parser.add_argument("flags", nargs="*", help="for jstc, after --")
    options = parser.parse_args()
    if options.measure and not options.keep:
        parser.error("--measure needs --keep")
    java_tools(Home.locate().tools)
    met = True
    print_header("Library", "Tests", "Failing", "Lines %", "Branches %", "PIT %", "Seconds", "Tokens")
    with work_folder(options.keep) as folder:
        for name in [options.only] if options.only else LIBRARIES:
            project, seconds, tokens = folder / name, None, None
            if options.measure and not project.is_dir():
                raise JstcError(f"{project} does not exist. Run without --measure first.")
            if not options.measure:
                shutil.rmtree(project, ignore_errors=True)
                lay_out(name, project)
                fetch(project, options.pit)
                flags = ["--allow-build", f"--out={project / 'src/test/java'}", *options.flags]
                run = generate(project, options.budget, flags)
                seconds, tokens = run.seconds, run.tokens
            score = measure(project, options.pit)
            print_row(name, score.tests, score.failing, score.lines, score.branches, score.mutants, seconds, tokens)
            met &= meets_targets(score)
    return met


if __name__ == "__main__":
    exit_with(main)
