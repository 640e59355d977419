"""Coverage of the paper's packages by plain Mocha, Istanbul and c8, beside the paper's own figures.

Statements and branches are Istanbul's, over all source files. The paper reports c8, whose branch figure counts only
functions that ran, so it flatters a weak suite. The exit status is 1 if a package has no tests or a failing one.
"""

import shlex
import statistics
import sys
from pathlib import Path

from benchmarks.command import exit_with, parser_for, print_header, print_row, work_folder
from benchmarks.corpus import Package, add_selection, measuring_tools, select
from benchmarks.generating import Run, generate, percentage
from benchmarks.measuring import Coverage, Results, saved_tests, with_c8, with_istanbul
from jstc_tui.domain.errors import JstcError

Row = dict[str, float | None]


def measure(package: Package, project: Path, run: Run | None) -> Row:
    results, by_c8, by_istanbul = Results(0, ()), Coverage(), Coverage()
    if saved_tests(project):
        with package.with_tests_of(project) as copy:
            sources, tests = package.sources(copy), saved_tests(copy)
            results, by_c8 = with_c8(copy, sources, tests)
            again, by_istanbul = with_istanbul(copy, sources, tests)
        results = Results(results.passed, tuple(sorted({*results.failures, *again.failures})))
    for title in results.failures:
        print(f"{package.name} fails: {title}", file=sys.stderr)
    return {
        "Tests": results.passed,
        "Failing": len(results.failures),
        "Statements": by_istanbul.statements,
        "Branches": by_istanbul.branches,
        "c8 statements": by_c8.statements,
        "Paper's c8 statements": package.paper["c8_statements"],
        "c8 branches": by_c8.branches,
        "Paper's c8 branches": package.paper["c8_branches"],
        "Model's pass rate": percentage(*run.candidates) if run else None,
        "Paper's pass rate": package.paper["pass"],
        "Tokens": run.tokens if run else None,
        "Seconds": run.seconds if run else None,
        "Peak MB": run.megabytes if run else None,
    }


def mean_of(rows: list[Row], column: str) -> float | None:
    figures = [figure for row in rows if (figure := row[column]) is not None]
    return statistics.fmean(figures) if figures else None


def main() -> bool:
    parser = parser_for(__doc__)
    add_selection(parser, "paper")
    parser.add_argument("--budget", type=float, help="seconds for each package, instead of the corpus's")
    parser.add_argument("--flags", type=shlex.split, default=[], help="for jstc, as in --flags='--model none'")
    folders = parser.add_mutually_exclusive_group()
    folders.add_argument("--keep", type=Path, help="a new folder in which to leave the projects and their tests")
    folders.add_argument("--saved", type=Path, help="generate nothing, and measure the tests of this folder's projects")
    options = parser.parse_args()
    packages = select(options.packages)
    if options.saved and not options.saved.is_dir():
        raise JstcError(f"{options.saved} is not a folder.")
    measuring_tools()
    rows: list[Row] = []
    with work_folder(options.saved or options.keep) as folder:
        for package in packages:
            budget = options.budget or package.budget
            run = None if options.saved else generate(package.lay_out(folder), budget, options.flags)
            rows.append(measure(package, folder / package.name, run))
            if len(rows) == 1:
                print_header("Package", *rows[0])
            print_row(package.name, *rows[-1].values())
    print_row("**Mean**", *(mean_of(rows, column) for column in rows[0]))
    return all(row["Tests"] and not row["Failing"] for row in rows)


if __name__ == "__main__":
    exit_with(main)
