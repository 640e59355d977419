"""Runs jstc on real TypeScript libraries, type-checks the saved tests with tsc, and measures them with Istanbul.

Usage: python benchmarks/typescript.py [LIBRARY ...] [--budget SECONDS | --steps N] [--model NAME] [--keep FOLDER]

Each library is laid out from the sources in its npm tarball. The exit status is 1 if a target is missed.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.languages.javascript.tools import find_node
from jstc_tui.sandbox import Finished, Jail, Sandbox

LIBRARIES = {"compare-versions": "6.1.1", "@tanstack/match-sorter-utils": "8.19.4"}
TOOLS = ("typescript@5.9.3", "@types/node@20.19.43", "nyc@17.1.0")
LEAST_BRANCHES = 70.0
SECONDS = 300
# The tests are included, so that `tsc` checks them as strictly as the sources.
TSCONFIG = {
    "compilerOptions": {"target": "ES2022", "module": "Node16", "strict": True, "allowJs": True, "skipLibCheck": True},
    "include": ["src", "test"],
}


@dataclass(frozen=True)
class Score:
    passed: int
    failed: int
    type_errors: int
    statements: float
    branches: float

    @property
    def holds(self) -> bool:
        return self.passed > 0 and not self.failed and not self.type_errors and self.branches >= LEAST_BRANCHES


def npm(folder: Path, *words: str) -> str:
    command = ["npm", *words, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def lay_out(name: str, work: Path) -> Path:
    """The library as its repository has it, with nothing built."""
    project = work / name.rpartition("/")[2]
    project.mkdir()
    with tarfile.open(work / npm(work, "pack", f"{name}@{LIBRARIES[name]}").splitlines()[-1]) as archive:
        for member in archive:
            path = member.name.partition("/")[2]
            if re.fullmatch(r"src/[\w/-]+\.ts|README\.md", path) and (content := archive.extractfile(member)):
                (project / path).parent.mkdir(parents=True, exist_ok=True)
                (project / path).write_bytes(content.read())
    (project / "package.json").write_text(json.dumps({"name": name, "main": "dist/index.js"}))
    (project / "tsconfig.json").write_text(json.dumps(TSCONFIG))
    (project / "node_modules").symlink_to(work / "node_modules")
    return project


def measure(project: Path, modules: Path) -> Score:
    """The compiler's own output is run, and nyc maps its counts back to the sources."""
    scratch = Path(tempfile.mkdtemp(dir=project.parent))
    sandbox, node = Sandbox.detect(), find_node()
    copy = Path(shutil.copytree(project, scratch / "copy", symlinks=True))

    def run(*words: object) -> Finished:
        jail = Jail(project, scratch, (modules,))
        return sandbox.run(["sh", "-c", 'cd "$0" && exec "$@"', copy, node, *map(str, words)], jail, SECONDS)

    checked = run(modules / "typescript/bin/tsc", "--outDir", "built", "--inlineSourceMap", "--inlineSources")
    if not (tests := sorted(copy.glob("built/test/jstc/*.test.js"))):
        return Score(0, 0, 0, 0.0, 0.0)
    for support in copy.glob("test/jstc/*.cjs"):
        shutil.copy(support, copy / "built/test/jstc")
    chosen = ["--all", "--include=built/src/**", "--exclude-after-remap=false", "--cache=false"]
    ran = run(modules / "nyc/bin/nyc.js", *chosen, "-r", "json-summary", node, "--test", "--test-reporter=tap", *tests)
    counts = dict(re.findall(r"^# (pass|fail) (\d+)$", ran.stdout, re.MULTILINE))
    total = json.loads((copy / "coverage/coverage-summary.json").read_bytes())["total"]
    type_errors = len(re.findall(r"error TS\d+", checked.stdout)) or int(checked.code != 0)
    passed, failed = int(counts.get("pass", 0)), int(counts.get("fail", 1))
    return Score(passed, failed, type_errors, total["statements"]["pct"], total["branches"]["pct"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help=f"default: {', '.join(LIBRARIES)}")
    parser.add_argument("--budget", type=int, default=60, help="seconds for each library")
    parser.add_argument("--steps", type=int, help="instead of --budget, for a run that repeats")
    parser.add_argument("--model", help="as for `jstc run`")
    parser.add_argument("--keep", type=Path, help="copy each library here, with its tests")
    args = parser.parse_args()
    if unknown := set(args.libraries) - LIBRARIES.keys():
        parser.error(f"unknown library: {', '.join(sorted(unknown))}")

    scores = []
    with tempfile.TemporaryDirectory(prefix="jstc-typescript-") as folder:
        work = Path(folder).resolve()
        npm(work, "install", "--prefix", ".", *TOOLS)
        for name in args.libraries or LIBRARIES:
            project = lay_out(name, work)
            limit = ["--steps", str(args.steps)] if args.steps else ["--budget", str(args.budget)]
            settings = ["--fresh", *limit, *(["--model", args.model] if args.model else [])]
            jstc = [sys.executable, "-m", "jstc_tui", "run", str(project), "--json", *settings]
            subprocess.run(jstc, stdout=subprocess.DEVNULL, check=False)
            if args.keep:
                ignored = shutil.ignore_patterns("node_modules")
                shutil.copytree(project, args.keep / project.name, ignore=ignored, dirs_exist_ok=True)
            scores.append(score := measure(project, work / "node_modules"))
            print(
                f"{name}@{LIBRARIES[name]}: {score.passed} passed, {score.failed} failed, {score.type_errors} type "
                f"errors, {score.statements}% of statements, {score.branches}% of branches",
                flush=True,
            )
    sys.exit(0 if all(score.holds for score in scores) else 1)


if __name__ == "__main__":
    main()
