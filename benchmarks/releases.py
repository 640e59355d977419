"""`jstc diff` and generated suites against the real bugs and the harmless releases in releases.toml.

For each, it prints what `jstc diff` shows between the two versions. For a bug it also generates a suite for the changed
files of the fixed version, and prints the tests that fail on the faulty one. A release may change more than its bug, so
a reader must judge both. The packages' own tests and changelogs are left out, and no model is used.

The exit status is 1 if fewer than 14 bugs show a difference, fewer than 8 fail a suite, or a refactoring shows one.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.command import exit_with, parser_for, work_folder
from benchmarks.corpus import DOWNLOADS, Package
from benchmarks.generating import JSTC
from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home
from jstc_tui.languages.java.tools import download

LEAST_SHOWN, LEAST_CAUGHT = 14, 8
SLOWNESS = {"npm": 1.0, "pypi": 1.25, "maven": 2.5}  # budgets are so many times as long
_LEFT_OUT = shutil.ignore_patterns("test", "tests", "example", "dist", "bin", "*.dist-info", "[Hh][Ii][Ss]*", "CHANGE*")
_SOURCES = (".js", ".py", ".java")
_GIT = ("git", "-c", "user.name=jstc", "-c", "user.email=jstc@example.com", "-c", "commit.gpgsign=false")


@dataclass(frozen=True)
class Release:
    registry: str
    package: str
    old: str
    new: str
    change: str
    needs: Sequence[str] = ()

    @property
    def name(self) -> str:
        return f"{self.package.rpartition(':')[2]}@{self.new}"

    def fetch(self, version: str) -> Path:
        if self.registry == "npm":
            return Package(self.package, self.package, version, 0, (), {}, ()).fetch()
        folder = DOWNLOADS / f"{self.package.rpartition(':')[2]}@{version}-{self.registry}"
        if not folder.exists():
            with work_folder() as staged:
                if self.registry == "pypi":
                    _install(staged, f"{self.package}=={version}")
                else:
                    jar = zipfile.ZipFile(io.BytesIO(download(f"{self.package}:{version}", "sources")))
                    jar.extractall(staged / "src/main/java", [one for one in jar.namelist() if one.endswith(".java")])
                shutil.copytree(staged, folder)
        return folder

    def lay_out(self, version: str, project: Path) -> None:
        """In the place of the other version's files. Generated tests stay."""
        for other in (self.old, self.new):
            for file in _files(self.fetch(other)):
                (project / file).unlink(missing_ok=True)
        shutil.copytree(self.fetch(version), project, ignore=_LEFT_OUT, copy_function=shutil.copy, dirs_exist_ok=True)

    def flags(self) -> list[str]:
        if self.registry != "pypi":
            return []
        environment = DOWNLOADS / "+".join(("python", *self.needs))
        if not environment.exists():
            venv.create(environment, symlinks=True)
            for needed in self.needs:
                _install(Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)})), needed)
        return [f"--python={environment}"]


def _files(folder: Path) -> list[Path]:
    return [file.relative_to(folder) for file in folder.rglob("*") if file.is_file()]


def _install(folder: Path, wanted: str) -> None:
    options = ("--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", f"--target={folder}")
    if subprocess.run([sys.executable, "-m", "pip", "install", *options, wanted]).returncode != 0:
        raise JstcError(f"pip could not install {wanted}.")


def jstc(release: Release, *words: object) -> dict[str, Any]:
    """Its last line of JSON, from a run with no caches and no sessions."""
    with work_folder() as home:
        (home / "tools").symlink_to(Home.locate().tools)
        command = [*JSTC, *map(str, words), "--json", "--model=none", *release.flags()]
        done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "JSTC_HOME": str(home)})
    if done.returncode not in (0, 1) or not done.stdout:
        print(f"  jstc {words[0]} failed: {done.stderr.strip()[-500:]}")
        return {}
    result: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    return result


def differs(release: Release, project: Path, budget: float) -> bool:
    release.lay_out(release.old, project)
    for words in (("init", "--quiet"), ("add", "--force", "."), ("commit", "--quiet", "--message", release.old)):
        subprocess.run([*_GIT, *words], cwd=project, check=True)
    release.lay_out(release.new, project)
    found = jstc(release, "diff", project, "HEAD", f"--budget={budget}")
    for one in found.get("differences", ()):
        print(f"  {' '.join(one['code'].splitlines())}\n    old: {one['old']}\n    new: {one['new']}")
    unreached = sum(len(one["lines"]) for one in found.get("unreached", ()))
    print(
        f"  diff: {len(found.get('differences', ()))} shown, {found.get('inputs')} inputs, {unreached} lines unreached"
    )
    return bool(found.get("differences"))


def fails_a_suite(release: Release, project: Path, budget: float) -> bool:
    """A second run, which takes no step, has the project's runner run the saved tests."""
    release.lay_out(release.new, project)
    old = release.fetch(release.old)
    sources = [file for file in _files(project) if file.suffix in _SOURCES and (old / file).is_file()]
    changed = [f"--only={file}" for file in sources if (old / file).read_bytes() != (project / file).read_bytes()]
    saved = jstc(release, "run", project, f"--budget={budget}", *changed).get("added")
    release.lay_out(release.old, project)
    failing = jstc(release, "run", project, "--steps=0", "--budget=40", *changed).get("changed", ()) if saved else ()
    for one in failing:
        print(f"  fails: {one['test']}: {' '.join(one['reason'].split())[:200]}")
    print(f"  suite: {len(failing)} of {saved} tests fail on {release.old}")
    return bool(failing)


def main() -> bool:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    bugs, refactorings = ([Release(**one) for one in listed[kind]] for kind in ("bugs", "refactorings"))
    parser = parser_for(__doc__)
    parser.add_argument("--only", nargs="+", choices=[one.name for one in (*bugs, *refactorings)], metavar="NAME@NEW")
    parser.add_argument("--diff-budget", type=float, default=15, help="seconds, for npm; 0 leaves it out")
    parser.add_argument("--suite-budget", type=float, default=20, help="seconds, for npm; 0 leaves it out")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the projects")
    options = parser.parse_args()
    shown, caught, alarms = 0, 0, 0
    with work_folder(options.keep) as folder:
        for release in (one for one in (*bugs, *refactorings) if not options.only or one.name in options.only):
            print(f"{release.name}, from {release.old}: {release.change}", flush=True)
            slowness, is_bug = SLOWNESS[release.registry], release in bugs
            if options.diff_budget and differs(release, folder / release.name / "diff", slowness * options.diff_budget):
                shown, alarms = shown + is_bug, alarms + (not is_bug)
            if options.suite_budget and is_bug:
                caught += fails_a_suite(release, folder / release.name / "suite", slowness * options.suite_budget)
    print(f"Bugs with a difference: {shown}. With a failing test: {caught}. Refactorings with a difference: {alarms}.")
    return not alarms and (bool(options.only) or (shown >= LEAST_SHOWN and caught >= LEAST_CAUGHT))


if __name__ == "__main__":
    exit_with(main)
