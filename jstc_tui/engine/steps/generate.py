"""The generate step: candidates from examples, search, relations and the model."""

from collections.abc import Iterator
from dataclasses import replace

from jstc_tui.domain import events as ev
from jstc_tui.domain.callees import calls_to
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function
from jstc_tui.domain.text import clip
from jstc_tui.engine import policy, prompting
from jstc_tui.engine.steps import naming
from jstc_tui.engine.steps.asking import ask, rewrite
from jstc_tui.engine.steps.candidates import new_candidate, proposed
from jstc_tui.engine.steps.plan import hindrances, survey
from jstc_tui.engine.steps.suspects import audit, examine
from jstc_tui.engine.toolbox import Toolbox
from jstc_tui.oracle.relations import relation_case

_SAMPLES_PER_RELATION = 4
_LONGEST_CODE = 100  # in a notice


def generate(tools: Toolbox, step: ev.Step) -> Iterator[ev.Event]:
    function = tools.index.by_id[step.function]
    match step.strategy:
        case "examples":
            planned = tools.state.work[function.id].scenarios.values()
            yield proposed(tools, (new_candidate(tools, s.case, "documented", s.id) for s in planned if s.case))
        case "simple":
            cases = tools.search(function).simple(function)
            yield proposed(tools, (new_candidate(tools, case, "search") for case in cases))
        case "search":
            yield from _explore(tools, function, step.effort)
        case "relations":
            yield proposed(tools, _relations(tools, function))
        case "model values":
            if request := naming.request(tools, function):
                yield from ask(tools, step, request)
        case _ if step.mends:
            attempt = tools.state.steps[step.mends[0] - 1].attempt
            assert attempt
            yield from ask(tools, step, rewrite(tools, step, attempt.candidates[step.mends[1]]))
        case _:
            yield from ask(tools, step, prompting.request(tools, step))


def _explore(tools: Toolbox, function: Function, effort: int) -> Iterator[ev.Event]:
    search, before = tools.search(function), tools.effort
    found = search.explore(function, effort, tools.keeper.well_tested(tools.state.settled), tools.stop)
    tools.overhead += max(0, found.effort - (tools.effort - before))
    tools.keeper.expect(found.kills)
    tools.samples[function.id] = found.samples or tools.samples.get(function.id, [])
    for case, outcome in found.anomalies:
        tools.saw(function.id, case, outcome)
        yield from examine(tools, function, case, outcome, "search")
        if outcome.status == "timeout" and len(case.statements) - 1 in calls_to(case, function, tools.index):
            yield ev.Notice(f"Stopped after a timeout, and not saved: {clip(tools.suite.show(case), _LONGEST_CODE)}")
    for case, outcome in search.notable(function):
        yield from audit(tools, function, case, outcome)
    # Search has run them already.
    passed = (replace(new_candidate(tools, case, "search"), status="passed") for case in found.found)
    errors = tuple(error for error, _ in found.errors.most_common(1))
    yield replace(proposed(tools, passed), executions=found.executions, errors=errors)
    yield from survey(tools, function)
    if not found.found:  # or else the keep step knows better what is left
        yield from hindrances(tools, function)


def _relations(tools: Toolbox, function: Function) -> Iterator[ev.Candidate]:
    for scenario in tools.state.work[function.id].scenarios.values():
        if scenario.kind not in policy.RELATIONS:
            continue
        cases = (relation_case(scenario, sample, tools.index) for sample in _samples(tools, function.id))
        for case in list(dict.fromkeys(case for case in cases if case))[:_SAMPLES_PER_RELATION]:
            yield new_candidate(tools, case, "relation", scenario.id)


def _samples(tools: Toolbox, function: str) -> list[Case]:
    """Valid calls: first those that a person or the model chose, then those whose values have been made natural."""
    tests = [entry.test for entry in tools.state.tests_of(function) if entry.passing and not entry.test.case.opaque]
    valid = [test for test in tests if not test.case.expects_error]
    chosen = [Case(test.case.statements) for test in valid if test.origin not in ("search", "relation")]
    found = [Case(test.case.statements) for test in valid if test.origin == "search"]
    return [*chosen[:2], *found[:2], *tools.samples.get(function, []), *found[2:]]
