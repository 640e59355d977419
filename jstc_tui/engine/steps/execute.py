"""The execute step: runs valid candidates, and hands their values to search."""

from collections.abc import Iterator
from dataclasses import replace

from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case
from jstc_tui.domain.outcome import Outcome
from jstc_tui.engine.steps.candidates import each
from jstc_tui.engine.steps.suspects import audit, examine
from jstc_tui.engine.toolbox import Toolbox
from jstc_tui.oracle.failures import classify


def execute(tools: Toolbox, step: ev.Step) -> Iterator[ev.Event]:
    function, attempt = tools.index.by_id[step.function], tools.state.attempt
    assert attempt
    for candidate in each(tools, "valid"):
        case = candidate.case
        assert case
        outcome = tools.runner.observe(case)
        scenario = tools.state.work[function.id].scenarios.get(candidate.scenario)
        yield from examine(tools, function, case, outcome, candidate.origin, scenario)
        if candidate.origin in ("documented", "user"):
            tools.vocabulary.learn(case, outcome)
        if candidate.origin != "relation" and outcome.status == "ok":
            yield from audit(tools, function, case, outcome)
        if candidate.origin not in ("search", "relation") and outcome.status != "timeout":
            tools.offer(case, function.id)
        if outcome.status == "ok":
            yield ev.Assessed(candidate.number, "passed", result_text(outcome))
            continue
        yield ev.Assessed(candidate.number, "failed", outcome.any_error or outcome.status, classify(outcome))
        # The failed assertion stays on record. What the calls really give may still make a test of its own,
        # with the documented results that hold.
        if outcome.status == "failed" and case.checks and not case.opaque and candidate.origin != "relation":
            held = (one for at, one in enumerate(case.checks) if outcome.broken and at not in outcome.broken)
            calls = Case(case.statements, tuple(one for one in held if one.basis == "documented"))
            if all(other.case != calls for other in attempt.candidates):
                observed = ev.Candidate(len(attempt.candidates), tools.suite.show(calls), calls, candidate.origin)
                yield ev.Proposed((replace(observed, status="valid"),))


def result_text(outcome: Outcome) -> str:
    if outcome.status != "ok":
        return f"{outcome.status}: {outcome.error}" if outcome.error else outcome.status
    last = outcome.results[-1] if outcome.results else None
    return f"{last.how} {last.text or last.type}".strip() if last else "passed"
