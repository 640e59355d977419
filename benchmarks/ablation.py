"""What each part adds: the same packages and budget with one part switched off, by jstc's own summary figures.

It prints a row for each run as it ends, and then each setting's means.
"""

import statistics
from collections.abc import Sequence
from pathlib import Path

from benchmarks.command import exit_with, parser_for, print_header, print_row, work_folder
from benchmarks.corpus import add_selection, select
from benchmarks.generating import Run, generate, percentage

SETTINGS = {
    "everything": [],
    "no-model": ["--model=none"],
    "no-search": ["--without=search"],
    "no-library": ["--without=library"],
    "no-structural": ["--without=structural"],
    "no-semantic": ["--without=semantic"],
    # As a plain chat would do it, so search is off too.
    "whole-tests": ["--form=test", "--without=library,structural,semantic,search"],
}
COLUMNS = ("Statements", "Branches", "Mutants killed", "Tests", "Model's pass rate", "Tokens", "Seconds")


def figures(runs: Sequence[Run]) -> list[float | None]:
    """Means, in which a run with no summary scores zero. The pass rate is over all the runs' candidates."""
    summaries = [run.summary for run in runs]
    mutants = [summary.get("mutants", {"killed": 0, "total": 0}) for summary in summaries]
    return [
        statistics.fmean(summary.get("statements", 0) for summary in summaries),
        statistics.fmean(summary.get("branches", 0) for summary in summaries),
        statistics.fmean(percentage(counts["killed"], counts["total"]) or 0 for counts in mutants),
        round(statistics.fmean(summary.get("tests", 0) for summary in summaries)),
        percentage(sum(run.candidates[0] for run in runs), sum(run.candidates[1] for run in runs)),
        round(statistics.fmean(run.tokens for run in runs)),
        statistics.fmean(run.seconds for run in runs),
    ]


def main() -> bool:
    parser = parser_for(__doc__)
    add_selection(parser, "quick")
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=SETTINGS, help="by default, all")
    parser.add_argument("--budget", type=float, help="seconds for each run, instead of the corpus's")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave each setting's projects")
    options = parser.parse_args()
    packages = select(options.packages)
    runs: dict[str, list[Run]] = {setting: [] for setting in options.settings}
    print_header("Package", "Setting", *COLUMNS)
    with work_folder(options.keep) as folder:
        # Settings alternate, so that other load on the machine falls on them all.
        for package in packages:
            for setting, done in runs.items():
                flags = [f"--seed={options.seed}", *SETTINGS[setting]]
                done.append(generate(package.lay_out(folder / setting), options.budget or package.budget, flags))
                print_row(package.name, setting, *figures(done[-1:]))
    print()
    print_header(f"Mean of {len(packages)}", *COLUMNS)
    for setting, done in runs.items():
        print_row(setting, *figures(done))
    return all(run.summary for done in runs.values() for run in done)


if __name__ == "__main__":
    exit_with(main)
