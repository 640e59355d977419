"""Whether saved suites survive refactorings and catch planted bugs, from the fixed list in faults.toml.

The exit status is 1 if a refactoring breaks a suite, or fewer than 8 of the 10 bugs are caught.
"""

import re
import shlex
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.command import exit_with, parser_for, print_header, print_row, work_folder
from benchmarks.corpus import TESTS, select
from benchmarks.generating import generate
from benchmarks.measuring import node, saved_tests, with_mocha
from jstc_tui.domain.errors import JstcError

FAULTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
SHARE_TO_CATCH = 0.8
SLOW_TESTS = "--timeout=20000"  # so that a busy machine does not pass for a caught bug
Change = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    title: str
    bug: str | None  # its kind; None for a refactoring
    failures: tuple[str, ...]

    @property
    def verdict(self) -> str:
        if self.bug:
            return "caught" if self.failures else "**missed**"
        return "**breaks**" if self.failures else "passes"


def edited(source: str, change: Change) -> str:
    for old, new in change.get("replace", ()):
        start = _place(source, old)
        source = source[:start] + new + source[start + len(old) :]
    for old, new in change.get("rename", {}).items():
        source = re.sub(rf"\b{re.escape(old)}\b", new, source)
    for first, after, target in change.get("move", ()):
        start, end = _place(source, first), _place(source, after)
        moved, rest = source[start:end], source[:start] + source[end:]
        place = _place(rest, target)
        source = rest[:place] + moved + rest[place:]
    return source


def _place(source: str, marker: str) -> int:
    if source.count(marker) != 1:
        raise JstcError(f"faults.toml: {marker!r} occurs {source.count(marker)} times, not once.")
    return source.index(marker)


def witnessed(project: Path, bugs: list[Change]) -> list[str]:
    """What each bug's public call returns or throws."""
    script = "const subject = require(process.cwd());" + "".join(
        f"try {{ console.log(JSON.stringify({bug['witness']})); }} catch (error) {{ console.log(String(error)); }}"
        for bug in bugs
    )
    with work_folder() as scratch:
        finished = node(project, scratch, "--eval", script)
    if finished.code != 0:
        raise JstcError(f"{project.name} does not load:\n{finished.stderr[-1000:]}")
    return finished.stdout.splitlines()


def trials(project: Path) -> Iterator[Trial]:
    """Edits the project. The witnesses first show that a bug changes behaviour, and that a refactoring does not."""
    listed = FAULTS[project.name]
    file, bugs = project / listed["file"], listed["bugs"]
    original, expected = file.read_text(encoding="utf-8"), witnessed(project, bugs)
    if failures := with_mocha(project, SLOW_TESTS).failures:
        raise JstcError(f"The suite of {project.name} fails before any change: {failures[0]}")
    for change in (*listed["refactorings"], *bugs):
        file.write_text(edited(original, change), encoding="utf-8")
        shown = [bug for bug, was, now in zip(bugs, expected, witnessed(project, bugs), strict=True) if was != now]
        if not (change in shown if change in bugs else not shown):
            raise JstcError(f"faults.toml: the witnesses contradict {change['title']!r}.")
        yield Trial(change["title"], change.get("kind"), with_mocha(project, SLOW_TESTS).failures)


def main() -> bool:
    parser = parser_for(__doc__)
    parser.add_argument(
        "--saved", type=Path, help=f"a folder of projects with suites in {TESTS}; else it generates them"
    )
    parser.add_argument("--only", nargs="+", choices=FAULTS, default=list(FAULTS))
    parser.add_argument("--budget", type=float, help="seconds for generating each suite, instead of the corpus's")
    parser.add_argument("--flags", type=shlex.split, default=[], help="for jstc, as in --flags='--model none'")
    options = parser.parse_args()
    packages, done = select(options.only), []
    with work_folder(options.saved) as folder:
        for package in packages:
            if not options.saved:
                generate(package.lay_out(folder), options.budget or package.budget, options.flags)
            if not saved_tests(folder / package.name):
                raise JstcError(f"{folder / package.name / TESTS} holds no tests.")
        print_header("Package", "Kind", "Change", "Suite", "Failing", "First failing test")
        for package in packages:
            with package.with_tests_of(folder / package.name) as copy:
                for trial in trials(copy):
                    done.append(trial)
                    kind, first = trial.bug or "refactoring", next(iter(trial.failures), None)
                    print_row(package.name, kind, trial.title, trial.verdict, len(trial.failures), first)
    survived = [not trial.failures for trial in done if not trial.bug]
    caught = [bool(trial.failures) for trial in done if trial.bug]
    print(f"\nRefactorings passed: {sum(survived)} of {len(survived)}. Bugs caught: {sum(caught)} of {len(caught)}.")
    return all(survived) and sum(caught) >= SHARE_TO_CATCH * len(caught)


if __name__ == "__main__":
    exit_with(main)
