"""`--jobs`: workers take the steps for a share of the functions each, and one session records them as its own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.settings import Settings
from jstc_tui.engine.budget import Budget
from jstc_tui.engine.machine import Pause
from jstc_tui.engine.session import Session
from jstc_tui.session.state import State

_FUNCTION_WEIGHT = 10  # what any function costs, in lines of source
_REASONS: tuple[Pause, ...] = ("stopped", "deadline", "steps", "dry")  # the first that any worker gives is the run's


@dataclass(frozen=True)
class Job:
    project: Path
    settings: Settings
    history: Sequence[ev.Event]  # the session so far
    functions: tuple[str, ...]
    budget: Budget


@dataclass(frozen=True)
class Report:
    """A worker's word: whole attempts, or at last why it ended."""

    events: Sequence[ev.Event] = ()
    ended: Pause | None = None
    failure: str = ""


Workers = Callable[[Sequence[Job], Stop], AbstractContextManager[Iterator[Report]]]


def run(session: Session, budget: Budget, stop: Stop, workers: Workers) -> Pause:
    """As `session.machine.run` does, with `settings.jobs` workers."""
    settings = session.machine.settings
    session.machine.settings = replace(settings, steps=0)  # only indexing, which also warms the cache for the workers
    try:
        ended = run_unattended(session, budget)
    finally:
        session.machine.settings = settings
    state = session.state
    if ended != "steps" or settings.steps == 0:
        return ended
    divided = shares(state, settings.jobs)
    if len(divided) < 2:
        return run_unattended(session, budget)

    def is_late() -> bool:
        return budget.left <= budget.reserve(state)

    steps = settings.steps and -(-settings.steps // len(divided))
    each, history = replace(settings, steps=steps, jobs=len(divided), use_cases=None), tuple(session.events)
    reasons: set[Pause | None] = set()
    failed = False
    jobs = [Job(Path(state.project), each, history, share, budget) for share in divided]
    with workers(jobs, lambda: stop() or is_late()) as reports:
        for report in reports:
            for event in report.events:
                session.record(event)
            reasons.add(report.ended)
            if report.failure:
                failed = True
                session.record(ev.Notice(f"A job failed, so its functions come last: {report.failure}", "warning"))
    if stop() or is_late():
        return "stopped" if stop() else "deadline"
    return run_unattended(session, budget) if failed else next(reason for reason in _REASONS if reason in reasons)


def run_unattended(session: Session, budget: Budget) -> Pause:
    """Past the breakpoints of a resumed session, for nobody is here to look."""
    while (ended := session.machine.run(budget=budget)) == "breakpoint":
        pass
    return ended


def shares(state: State, count: int) -> list[tuple[str, ...]]:
    """At most `count`, of about the same size. Neighbours stay together, since they learn from each other."""
    weights = {id: _FUNCTION_WEIGHT + state.functions[id].end_line - state.functions[id].line for id in state.targets}
    total, before = sum(weights.values()), 0
    divided = defaultdict(list)
    for id, weight in weights.items():
        divided[count * (2 * before + weight) // (2 * total)].append(id)
        before += weight
    return [tuple(share) for share in divided.values()]


def work(session: Session, job: Job, send: Callable[[Report], None]) -> None:
    """In a worker, on a copy of the session that is thrown away."""
    index, baseline = session.state.index, session.state.baseline
    session.machine.read_sources()
    state, mine = session.state, set(job.functions)
    if not index or not state.index or state.index.files != index.files:
        raise JstcError("the sources have changed since they were read")
    session.record(replace(index, targets=job.functions))
    session.record(baseline)
    state.requests = [step for step in state.requests if step.function in mine]
    own = {id for id, found in state.suspects.items() if found.suspect.function in mine}
    state.unvoted = {id: None for id in state.unvoted if id in own}
    unsent: list[ev.Event] = []

    def hear(event: ev.Event) -> None:
        if not isinstance(event, ev.Streamed | ev.ModelChanged):
            unsent.append(event)
        # A journal follows one attempt at a time, so another worker's must not cut in.
        if isinstance(event, ev.StepEnded) and not state.attempt:
            send(Report(tuple(unsent)))
            unsent.clear()

    session.subscribe(hear)
    ended = run_unattended(session, job.budget)
    send(Report(tuple(unsent), ended))
