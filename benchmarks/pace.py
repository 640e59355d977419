"""How soon a cold run has something to show, with the model and without. Times are seconds since the command began.

First test   jstc has kept a test, and shows it
Saved        the files are written, which a run does once, as it ends
95%, All     it has tests for that share of the branches that its saved tests reach
Level        it has as many branches as the run without the model ends with
By then      its share of all branches, by jstc's counters, at the time when that other run ends

The run with the model gets 1.25 times the budget. The targets: it is level within 1.25 times the other's seconds, and
no run is more than 10% over its budget.
"""

import math
from bisect import bisect_left
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks.command import exit_with, parser_for, print_header, print_row, work_folder
from benchmarks.corpus import Package, add_selection, select
from benchmarks.generating import MODEL, generate, percentage
from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home

MOST_DELAY = 1.25
MOST_OVERRUN = 0.1
COLUMNS = (
    "Requests",
    "Branches",
    "By then %",
    "First test",
    "95%",
    "All",
    "Level",
    "Saved",
    "Seconds",
    "Budget",
    "Overrun %",
)


@dataclass(frozen=True)
class Pace:
    first_test: float | None
    saved: float | None
    seconds: float
    budget: float
    requests: int
    total: int  # of branches
    reached: list[tuple[int, float]]  # how many of its final branches it had, and since when

    @property
    def branches(self) -> int:
        return self.reached[-1][0]

    @property
    def overrun(self) -> float:
        return max(0.0, self.seconds / self.budget - 1)

    def time_to(self, branches: float) -> float | None:
        place = bisect_left(self.reached, (math.ceil(branches), 0))
        return self.reached[place][1] if place < len(self.reached) else None

    def row(self, alone: "Pace") -> list[float | None]:
        counts = (0.95 * self.branches, self.branches, alone.branches)
        times = (self.time_to(count) if count else None for count in counts)
        by_then = percentage(max(count for count, seconds in self.reached if seconds <= alone.seconds), self.total)
        ending = (self.saved, self.seconds, self.budget, 100 * self.overrun)
        return [self.requests, self.branches, by_then, self.first_test, *times, *ending]


def measure(package: Package, folder: Path, model: str, budget: float) -> Pace:
    project = package.lay_out(folder)
    with work_folder() as home:
        run = generate(project, budget, [f"--model={model}", f"--out={project / package.tests}"], home)
        if not run.summary:
            raise JstcError(f"The run on {package.name} did not finish.")
        with closing(wiring.follow_session(run.summary["session"], Home(home))) as session:
            state = session.state
    steps = zip(state.steps, run.step_ends, strict=True)
    timed = [(event, seconds) for step, seconds in steps for event in step.events]
    kept = [(event.test, seconds) for event, seconds in timed if isinstance(event, ev.Kept)]
    seen: set[int] = set()
    reached = [(0, 0.0)]
    for test, seconds in kept:
        seen |= test.covers & state.reach.done
        reached.append((state.reach.count(seen)["b"], seconds))
    saved = run.step_ends[-1] if state.saved else None
    requests, total = state.usage.requests, state.coverage().branches[1]
    return Pace(kept[0][1] if kept else None, saved, run.seconds, budget, requests, total, reached)


def main() -> bool:
    parser = parser_for(__doc__)
    add_selection(parser, "quick", "apps")
    parser.add_argument("--model", default=MODEL, help=f"as for `jstc run` ({MODEL})")
    parser.add_argument("--budget", type=float, help="seconds without the model, instead of the corpus's")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the projects and their tests")
    options = parser.parse_args()
    packages, late, over = select(options.packages), [], []
    print_header("Package", "Model", *COLUMNS)
    with work_folder(options.keep) as folder:
        for package in packages:
            budget = float(options.budget or package.budget)
            alone = measure(package, folder / "without", "none", budget)
            print_row(package.name, "none", *alone.row(alone))
            helped = measure(package, folder / "with", options.model, MOST_DELAY * budget)
            print_row(package.name, options.model, *helped.row(alone))
            level = helped.time_to(alone.branches)
            late += [package.name] * (level is None or level > MOST_DELAY * alone.seconds)
            over += [package.name] * (max(alone.overrun, helped.overrun) > MOST_OVERRUN)
    print(f"\nNot level in time: {', '.join(late) or 'none'}. Over budget: {', '.join(over) or 'none'}.")
    return not late and not over


if __name__ == "__main__":
    exit_with(main)
