"""Gives Pynguin and jstc the same wall time on each package, and measures both sets of tests with coverage.py.

PROJECT holds the folder PACKAGE and a .venv with its dependencies, of the Python version that runs this script.
Both tools work on copies, and all runs are in the sandbox. Pynguin takes one module at a time, so its time is shared
out by their sizes. It writes no assertions here, since one that fails would cost it the rest of that test's coverage.
jstc then gets the time that Pynguin really took, for all of its phases.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.command import exit_with, parser_for, print_header, print_row
from benchmarks.corpus import select
from benchmarks.generating import MODEL, generate
from jstc_tui.sandbox import Jail, Sandbox

REQUIREMENTS = ("pynguin==0.48.0", "coverage", "pytest")
SEARCH_SHARE = 0.7  # of a module's time; the rest is for Pynguin's start-up and export
GRACE = 60  # seconds for which a module may overrun


class Subject:
    def __init__(self, spec: str, tools: Path, work: Path) -> None:
        project, _, self.package = spec.rpartition(":")
        self.project, self.tools, self.work = Path(project).resolve(), tools, work
        self.dependencies = list(self.project.glob(".venv/lib/python*/site-packages"))
        self.sandbox = Sandbox.detect()
        files = sorted((self.project / self.package).rglob("*.py"))
        self.sources = [file.relative_to(self.project) for file in files if "tests" not in file.parts[-3:]]

    def copy(self, name: str) -> Path:
        shutil.copytree(self.project / self.package, self.work / name / self.package)
        return self.work / name

    def confined(self, folder: Path, seconds: float, *arguments: object) -> None:
        """Runs the tools' Python, which may write only in `folder`. Its own packages come before the project's."""
        path = [folder, *self.tools.glob("lib/python*/site-packages"), *self.dependencies]
        env = {"PYTHONPATH": ":".join(map(str, path)), "PYNGUIN_DANGER_AWARE": "1", "PYTHONHASHSEED": "0"}
        jail = Jail(folder / self.package, folder, tuple(self.dependencies), env, memory_mb=4096)
        done = self.sandbox.run([str(word) for word in (self.tools / "bin/python", *arguments)], jail, seconds)
        if done.code:  # a tool that did not run must not pass for one that covered nothing
            print(
                f"{arguments[2]} {done.ended} with {done.code}: {(done.stderr or done.stdout)[-400:]}", file=sys.stderr
            )

    def with_pynguin(self, seconds: float) -> Path:
        folder = self.copy("pynguin")
        texts = {file: (folder / file).read_text(errors="replace") for file in self.sources}
        sizes = {file: len(text) for file, text in texts.items() if "def " in text}
        for file, size in sizes.items():
            share = seconds * size / sum(sizes.values())
            module = ".".join(file.with_suffix("").parts).removesuffix(".__init__")
            self.confined(
                folder, share + GRACE, "-P", "-m", "pynguin", "--project-path", folder, "--module-name", module,
                "--output-path", folder / "tests", "--report-dir", folder / "report", "--seed", 0,
                "--maximum-search-time", max(1, round(SEARCH_SHARE * share)), "--assertion-generation", "NONE",
            )  # fmt: skip
        return folder

    def with_jstc(self, seconds: float, model: str) -> Path:
        folder = self.copy("jstc")
        generate(folder, seconds, [f"--model={model}", f"--python={self.project}/.venv", f"--out={folder}/tests"])
        return folder

    def measure(self, folder: Path) -> list[float]:
        """Statements and branches."""
        data, report = f"--data-file={folder}/.coverage", folder / "coverage.json"
        tests = ["-m", "pytest", "--continue-on-collection-errors", "-p", "no:cacheprovider", folder / "tests"]
        run = ["-P", "-m", "coverage", "run", data, "--branch", f"--source={folder / self.package}", *tests]
        self.confined(folder, 300, *run)
        files = [folder / file for file in self.sources]
        self.confined(folder, 300, "-P", "-m", "coverage", "json", data, "-o", report, *files)
        if not report.exists():
            return [0.0, 0.0]
        totals = json.loads(report.read_bytes())["totals"]
        shares = (("covered_lines", "num_statements"), ("covered_branches", "num_branches"))
        return [100 * totals[part] / (totals[whole] or 1) for part, whole in shares]


def main() -> bool:
    parser = parser_for(__doc__)
    parser.add_argument("subjects", nargs="*", metavar="PROJECT:PACKAGE", help="by default, the python set")
    parser.add_argument("--seconds", type=float, default=50)
    parser.add_argument("--pynguin", type=Path, help="a virtual environment with pynguin, coverage and pytest")
    parser.add_argument("--model", default=MODEL)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tools = (args.pynguin or Path(scratch, "tools")).absolute()
        if not args.pynguin:
            subprocess.run([sys.executable, "-m", "venv", tools], check=True)
            subprocess.run([tools / "bin/pip", "install", "-q", *REQUIREMENTS], check=True)
        print_header("Package", "Tool", "Seconds", "Statements", "Branches")
        lead = 0.0
        published = (f"{package.fetch()}:{Path(package.include[0]).parts[0]}" for package in select(["python"]))
        for spec in args.subjects or published:
            subject = Subject(spec, tools, Path(tempfile.mkdtemp(dir=scratch)))
            start = time.monotonic()
            their_folder, their_seconds = subject.with_pynguin(args.seconds), time.monotonic() - start
            start = time.monotonic()
            our_folder, our_seconds = subject.with_jstc(their_seconds, args.model), time.monotonic() - start
            theirs, ours = subject.measure(their_folder), subject.measure(our_folder)
            print_row(subject.package, "Pynguin", round(their_seconds), *theirs)
            print_row(subject.package, "jstc", round(our_seconds), *ours)
            lead += ours[1] - theirs[1]
    return lead > 0


if __name__ == "__main__":
    exit_with(main)
