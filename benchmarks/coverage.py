"""Coverage of published packages by tools that share no code with jstc, beside the paper's own figures.

Statements and branches are over all source files: Istanbul's under plain Mocha, or coverage.py's under pytest. The
paper reports c8, whose branch figure counts only functions that ran, so it flatters a weak suite. Each suite runs a
second time, in reverse and in another time zone. The exit status is 1 if a package has no tests or a failing one.
"""

import shlex
import statistics
import sys
from pathlib import Path

from benchmarks.command import exit_with, parser_for, print_header, print_row, work_folder
from benchmarks.corpus import Package, add_selection, select
from benchmarks.generating import Run, generate, percentage
from benchmarks.measuring import (
    FAR_ZONE,
    Coverage,
    Results,
    saved_tests,
    with_c8,
    with_istanbul,
    with_pytest,
    with_stryker,
)
from jstc_tui.domain.errors import JstcError

Row = dict[str, float | None]


def measure(package: Package, project: Path, run: Run | None, mutants: bool) -> Row:
    results = again = Results(0, ())
    counted, by_c8, by_stryker = Coverage(), Coverage() if package.language == "javascript" else None, None
    if saved_tests(project):
        with package.with_tests_of(project) as copy:
            sources, tests = package.sources(copy), saved_tests(copy)
            if package.language == "python":
                results, counted = with_pytest(copy, sources, tests)
                again, _ = with_pytest(copy, sources, tests[::-1], TZ=FAR_ZONE)
            else:
                results, by_c8 = with_c8(copy, sources, tests)
                by_stryker = with_stryker(copy, sources, tests) if mutants else None
                again, counted = with_istanbul(copy, sources, tests[::-1], TZ=FAR_ZONE)
    failures = sorted({*results.failures, *again.failures})
    for title in failures:
        print(f"{package.name} fails: {title}", file=sys.stderr)
    return {
        "Tests": results.passed,
        "Failing": len(failures),
        "Statements": counted.statements,
        "Branches": counted.branches,
        **({"Stryker's score": by_stryker} if mutants else {}),
        "c8 statements": by_c8 and by_c8.statements,
        "Paper's c8 statements": package.paper.get("c8_statements"),
        "c8 branches": by_c8 and by_c8.branches,
        "Paper's c8 branches": package.paper.get("c8_branches"),
        "Model's pass rate": percentage(*run.candidates) if run else None,
        "Paper's pass rate": package.paper.get("pass"),
        "Tokens": run.tokens if run else None,
        "Seconds": run.seconds if run else None,
        "Peak MB": run.megabytes if run else None,
    }


def mean_of(rows: list[Row], column: str) -> float | None:
    figures = [figure for row in rows if (figure := row[column]) is not None]
    return statistics.fmean(figures) if figures else None


def main() -> bool:
    parser = parser_for(__doc__)
    add_selection(parser, "paper", "python", "apps")
    parser.add_argument("--budget", type=float, help="seconds for each package, instead of the corpus's")
    parser.add_argument("--flags", type=shlex.split, default=[], help="for jstc, as in --flags='--model none'")
    parser.add_argument("--mutants", action="store_true", help="also run Stryker on JavaScript, which is slow")
    folders = parser.add_mutually_exclusive_group()
    folders.add_argument("--keep", type=Path, help="a new folder in which to leave the projects and their tests")
    folders.add_argument("--saved", type=Path, help="generate nothing, and measure the tests of this folder's projects")
    options = parser.parse_args()
    packages = select(options.packages)
    if options.saved and not options.saved.is_dir():
        raise JstcError(f"{options.saved} is not a folder.")
    rows: list[Row] = []
    with work_folder(options.saved or options.keep) as folder:
        for package in packages:
            budget = options.budget or package.budget
            flags = [f"--out={folder / package.name / package.tests}", *options.flags]
            run = None if options.saved else generate(package.lay_out(folder), budget, flags)
            rows.append(measure(package, folder / package.name, run, options.mutants))
            if len(rows) == 1:
                print_header("Package", *rows[0])
            print_row(package.name, *rows[-1].values())
    print_row("**Mean**", *(mean_of(rows, column) for column in rows[0]))
    return all(row["Tests"] and not row["Failing"] for row in rows)


if __name__ == "__main__":
    exit_with(main)
