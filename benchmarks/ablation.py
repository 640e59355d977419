"""What each agent adds to a model's tests, on functions that search alone leaves uncovered or tests badly.

Search runs first, without a model. A function with parameters is weak if it then misses a statement or a branch, or
half of its mutants survive. Each row starts from search's results, and sends the same number of requests about the same
weak functions, with the same seeds, no repairs and no further search. Documented examples are in every row's prompts.

Pass rate is the share of distinct candidates that run and pass; Answered, of requests with such a candidate. Branches
and mutants are those that a row's saved tests add to search's, by jstc's counters. No figure depends on the model's
speed. The target: on 60 functions or more, all agents pass 1.5 times as often as none.

--keep leaves each row's tests in MODEL/ROW/PACKAGE, and its prompts, candidates and failures in PACKAGE.jsonl there.
"""

import json
import random
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.command import exit_with, parser_for, print_header, print_row, work_folder
from benchmarks.corpus import Package, add_selection, select
from benchmarks.generating import MODEL, new_home, percentage
from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.settings import Settings
from jstc_tui.engine.budget import Budget
from jstc_tui.engine.session import Session
from jstc_tui.home import Home
from jstc_tui.session import attempts
from jstc_tui.session.progress import Attempt
from jstc_tui.session.state import State

AGENTS = ("library", "structural", "semantic")
# The agents that each row goes without.
ROWS = {
    "none": AGENTS,
    **{agent: tuple(other for other in AGENTS if other != agent) for agent in AGENTS},
    "all": (),
    **{f"no-{agent}": (agent,) for agent in AGENTS},
}
LEAST_FUNCTIONS, LEAST_RATIO = 60, 1.5
COLUMNS = ("Functions", "Requests", "Candidates", "Pass rate", "Answered", "Branches", "Mutants", "Tests", "Tokens")

Counts = Counter[str]


def open_session(package: Package, folder: Path, settings: Settings, home: Home) -> closing[Session]:
    project = package.lay_out(folder)
    settings = replace(settings, runner="mocha", out=str(project / package.tests))
    return closing(wiring.open_session(project, settings, home=home, journalled=False))


@dataclass(frozen=True)
class Searched:
    state: State
    weak: list[str]  # the ids of the functions that were drawn
    cases: list[tuple[Case, str]]  # each with its function: tests, and ways to build a method's receiver
    runs: dict[str, list[tuple[Case, Outcome]]]  # the agents' evidence


def search_alone(session: Session, seconds: float, most: int) -> Searched:
    session.machine.prepare()
    budget = Budget(seconds, time.monotonic())
    session.machine.run(budget=budget)
    session.authoring.write(budget)
    state, tools = session.state, session.machine.tools
    weak = [
        function for function in state.targets if takes_input(tools.index.by_id[function]) and is_weak(state, function)
    ]
    weak = sorted(random.Random(state.settings.seed).sample(weak, min(len(weak), most)))
    tests = sorted(state.wanted_tests(), key=lambda test: (-test.flaws, len(test.covers)))  # the best is seen last
    notable = ((id, tools.search(one := tools.index.by_id[id]).notable(one)) for id in weak)
    cases = [(case, id) for id, runs in notable for case, outcome in runs if outcome.status == "ok"]
    cases += [(Case(test.case.statements), test.function) for test in tests if not test.case.opaque]
    methods = (function for id in weak if (function := tools.index.by_id[id]).owner)
    cases += [(receiver, method.id) for method in methods if (receiver := tools.search(method).receiver(method))]
    return Searched(state, weak, cases, tools.runs)


def takes_input(function: Function) -> bool:
    return bool(function.params) and not function.entry


def is_weak(state: State, function: str) -> bool:
    found = state.coverage(function)
    misses = any(reached < total for reached, total in (found.statements, found.branches))
    return misses or 2 * found.mutants[0] < found.mutants[1]


def start_from(session: Session, searched: Searched) -> None:
    """Takes over what search reached and saw, but not its tests, so that the saved files hold only the model's."""
    session.machine.prepare()
    if session.state.reach.files != searched.state.reach.files:
        raise JstcError(f"{session.state.project} has other goals than search's copy of it.")
    tools, done = session.machine.tools, frozenset(searched.state.reach.done)
    session.record(ev.Baselined(0, 0, done - tools.goals.mutants, killed=done & tools.goals.mutants))
    tools.runs = dict(searched.runs)
    for case, function in searched.cases:
        tools.offer(case, function)


def ask(session: Session, function: str, form: ev.Strategy, requests: int) -> list[Attempt]:
    machine, made = session.machine, []
    with machine.working():
        machine.gather(function)
        machine.complete(ev.Step("plan", function))
        for _ in range(requests):
            machine.complete(ev.Step("plan", function))  # After the first, a plan names what is still missed.
            session.steering.ask(function, form)
            made += machine.fulfil()
    if not all(attempt.replies for attempt in made):
        raise JstcError(f"A request about {function} got no reply: {session.state.notices[-1].text}")
    return made


def tally(state: State, searched: State, made: list[Attempt]) -> Counts:
    passed = [len(attempt.having("passed", "kept", "dropped")) for attempt in made]
    gained = state.reach.count(state.reach.done - searched.reach.done)
    return Counter(
        functions=len({attempt.step.function for attempt in made}),
        requests=state.usage.requests,
        candidates=sum(len(attempt.candidates) for attempt in made),
        passed=sum(passed),
        answered=sum(map(bool, passed)),
        branches=gained["b"],
        mutants=gained["m"],
        tests=len(state.saved),
        tokens=state.usage.prompt_tokens + state.usage.completion_tokens,
    )


def figures(counts: Counts) -> list[float | None]:
    return [
        *(counts[name] for name in ("functions", "requests", "candidates")),
        percentage(counts["passed"], counts["candidates"]),
        percentage(counts["answered"], counts["requests"]),
        *(counts[name] for name in ("branches", "mutants", "tests", "tokens")),
    ]


def transcript(attempt: Attempt) -> str:
    candidates = [{"code": one.text, "status": one.status, "reason": one.reason} for one in attempt.candidates]
    return (
        json.dumps({"function": attempt.step.function, "prompt": attempt.prompts[0], "candidates": candidates}) + "\n"
    )


def main() -> bool:
    parser = parser_for(__doc__)
    add_selection(parser, "apps")
    parser.add_argument("--model", nargs="+", default=[MODEL], help=f"each as for `jstc run` ({MODEL})")
    parser.add_argument(
        "--rows", nargs="+", choices=ROWS, default=["none", *AGENTS, "all"], help="by default, the first 5"
    )
    parser.add_argument("--functions", type=int, default=9, help="the most that are drawn from one package (9)")
    parser.add_argument("--requests", type=int, default=1, help="about each function, in each row (1)")
    parser.add_argument("--form", choices=("call", "test"), default="call", help="what the model writes (call)")
    parser.add_argument("--budget", type=float, help="seconds for search, instead of the corpus's")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a new folder")
    options = parser.parse_args()
    attempts.RETRY_LIMIT = 0  # Repairs would give a row that fails more requests.
    totals: dict[tuple[str, str], Counts] = {(model, row): Counter() for model in options.model for row in options.rows}
    print_header("Package", "Model", "Agents", *COLUMNS)
    with work_folder(options.keep) as folder, new_home() as home:
        for name in options.model:
            if not (model := wiring.open_model(name, Settings(), home, None)):
                raise JstcError("This benchmark needs a model.")
            model.close()
        for package in select(options.packages):
            settings = Settings(model="none", seed=options.seed, budget=options.budget or package.budget)
            with open_session(package, folder / "search", settings, home) as session:
                searched = search_alone(session, options.budget or package.budget, options.functions)
            for (name, row), total in totals.items():
                chosen, place = replace(settings, model=name, without=ROWS[row]), folder / Path(name).name / row
                with open_session(package, place, chosen, home) as session:
                    start_from(session, searched)
                    form: ev.Strategy = "model call" if options.form == "call" else "model test"
                    made = [one for id in searched.weak for one in ask(session, id, form, options.requests)]
                    session.authoring.write()
                    total.update(counts := tally(session.state, searched.state, made))
                (place / f"{package.name}.jsonl").write_text("".join(map(transcript, made)))
                print_row(package.name, name, row, *figures(counts))
    for (name, row), total in totals.items():
        print_row("**All**", name, row, *figures(total))
    ends = [(totals.get((name, "none")), totals.get((name, "all"))) for name in options.model]
    return all(meets_target(without, helped) for without, helped in ends if without and helped)


def meets_target(without: Counts, helped: Counts) -> bool:
    low, high = (percentage(counts["passed"], counts["candidates"]) or 0 for counts in (without, helped))
    return helped["functions"] >= LEAST_FUNCTIONS and high > 0 and high >= LEAST_RATIO * low


if __name__ == "__main__":
    exit_with(main)
