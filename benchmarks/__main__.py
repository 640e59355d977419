"""Runs benchmarks, and first downloads what they need.

    python -m benchmarks                  all of them, which takes hours
    python -m benchmarks NAME ...         those named
    python -m benchmarks NAME OPTION ...  one, with its own options: see NAME --help
    python -m benchmarks --list

The exit status is 1 if a target is missed, and 2 if something could not be measured.
"""

import subprocess
import sys
from itertools import takewhile

from benchmarks.command import exit_with
from benchmarks.corpus import select
from benchmarks.generating import provision
from jstc_tui.domain.errors import JstcError

BENCHMARKS = {
    "execution": "candidates a second in the warm worker, against starting Mocha, Jest or Vitest for each",
    "decoding": "eight samples decoded together, against eight plain calls",
    "indexing": "indexing a large project, against a bare parse",
    "scaling": "indexing a project ten times the size, in each language",
    "narrowing": "a run with --only on one file, among 1,000 modules and among 10",
    "interface": "the TUI's first paint and key response",
    "faults": "saved suites against refactorings and planted bugs",
    "releases": "`jstc diff` and generated suites against bugs that published packages have fixed",
    "kills": "twenty runs killed at random moments, and resumed",
    "coverage": "the paper's packages beside the paper's figures, Python packages and applications",
    "pace": "the time to the first test and to 95% of the branches, with the model and without; overruns",
    "ablation": "what each agent adds to the model's tests, with equal numbers of requests",
    "pynguin": "Python packages, beside Pynguin with the same wall time",
    "typescript": "two TypeScript libraries, by tsc and Istanbul",
    "java": "two Java libraries, by Maven, JaCoCo and PIT",
}
LARGE_PROJECT = "eslint"


def default_projects(name: str) -> list[str]:
    """For the benchmarks that measure whichever projects they are given."""
    if name in ("indexing", "interface"):
        return [str(package.fetch()) for package in select([LARGE_PROJECT])]
    return []


def run(name: str, options: list[str]) -> int:
    """In a process of its own, so that none inherits another's memory or warm caches."""
    options = options or default_projects(name)
    print(f"\n## {name}\n", flush=True)
    return subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options]).returncode


def main() -> bool:
    words = sys.argv[1:]
    if words in (["--list"], ["--help"], ["-h"]):
        print(__doc__, *(f"{name:11} {purpose}" for name, purpose in BENCHMARKS.items()), sep="\n")
        return True
    names = list(takewhile(BENCHMARKS.__contains__, words))
    options = words[len(names) :]
    if options and len(names) != 1:
        raise JstcError(f"{options[0]!r} is not one of {', '.join(BENCHMARKS)}. Options go after a single name.")
    if not {"--help", "-h"} & set(options):
        provision()
    statuses = {name: run(name, options) for name in names or BENCHMARKS}
    if broken := [name for name, status in statuses.items() if status not in (0, 1)]:
        raise JstcError(f"Not measured: {', '.join(broken)}.")
    if missed := [name for name, status in statuses.items() if status]:
        print(f"Did not meet its targets: {', '.join(missed)}.", file=sys.stderr)
    return not missed


if __name__ == "__main__":
    exit_with(main)
