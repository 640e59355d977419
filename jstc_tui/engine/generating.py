"""The generate and refine steps: candidates from examples, search, relations and the model."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from jstc_tui.context import similar_errors
from jstc_tui.domain import events as ev
from jstc_tui.domain.callees import calls_to
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function
from jstc_tui.domain.errors import ModelError
from jstc_tui.domain.facts import PastError
from jstc_tui.domain.model import Request
from jstc_tui.domain.tests import Origin
from jstc_tui.domain.text import clip
from jstc_tui.engine import briefing, checking, policy
from jstc_tui.generation.prompts import prompt_text, reply_code
from jstc_tui.generation.relations import relation_case

if TYPE_CHECKING:
    from jstc_tui.engine.workshop import Workshop

_SAMPLES_PER_RELATION = 4
_SEEDS_PER_SNIPPET = 3
_LONGEST_CODE = 100  # in a notice


def generate(shop: Workshop, step: ev.Step) -> Iterator[ev.Event]:
    function = shop.index.by_id[step.function]
    match step.strategy:
        case "examples":
            planned = shop.state.work[function.id].scenarios.values()
            yield _proposed(shop, (_candidate(shop, s.case, "documented", s.id) for s in planned if s.case))
        case "simple":
            cases = shop.search(function).simple(function)
            yield _proposed(shop, (_candidate(shop, case, "search") for case in cases))
        case "search":
            yield from _explore(shop, function, step.effort)
        case "relations":
            yield _proposed(shop, _relations(shop, function))
        case _ if step.mends:
            attempt = shop.state.steps[step.mends[0] - 1].attempt
            assert attempt
            yield from _ask(shop, step, _rewrite(shop, step, attempt.candidates[step.mends[1]]))
        case _:
            yield from _ask(shop, step, briefing.request(shop, step))


def refine(shop: Workshop, step: ev.Step) -> Iterator[ev.Event]:
    """Of the latest failures, one that ran is closest to working."""
    assert shop.state.attempt
    failed = max(shop.state.attempt.having("invalid", "failed"), key=lambda c: (c.status == "failed", c.number))
    yield from _ask(shop, step, _rewrite(shop, step, failed))


def _explore(shop: Workshop, function: Function, effort: int) -> Iterator[ev.Event]:
    search, before = shop.search(function), shop.effort
    found = search.explore(function, effort, shop.state.settled, shop.stop)
    shop.overhead += max(0, found.effort - (shop.effort - before))
    shop.keeper.expect(found.kills)
    shop.samples[function.id] = found.samples or shop.samples.get(function.id, [])
    for case, outcome in found.anomalies:
        shop.saw(function.id, case, outcome)
        yield from checking.examine(shop, function, case, outcome, "search")
        if outcome.status == "timeout" and len(case.statements) - 1 in calls_to(case, function, shop.index):
            yield ev.Notice(f"Stopped after a timeout, and not saved: {clip(shop.suite.show(case), _LONGEST_CODE)}")
    # Search has run them already.
    passed = (replace(_candidate(shop, case, "search"), status="passed") for case in found.found)
    errors = tuple(error for error, _ in found.errors.most_common(1))
    yield replace(_proposed(shop, passed), executions=found.executions, errors=errors)
    yield from briefing.survey(shop, function)


def _relations(shop: Workshop, function: Function) -> Iterator[ev.Candidate]:
    for scenario in shop.state.work[function.id].scenarios.values():
        if scenario.kind not in policy.RELATIONS:
            continue
        cases = (relation_case(scenario, sample, shop.index) for sample in _samples(shop, function.id))
        for case in list(dict.fromkeys(case for case in cases if case))[:_SAMPLES_PER_RELATION]:
            yield _candidate(shop, case, "relation", scenario.id)


def _samples(shop: Workshop, function: str) -> list[Case]:
    """Valid calls, those that a person or the model chose first."""
    tests = [entry.test for entry in shop.state.tests_of(function) if entry.passing and not entry.test.case.opaque]
    valid = [test for test in tests if not test.case.expects_error]
    chosen = [Case(test.case.statements) for test in valid if test.origin not in ("search", "relation")]
    found = [Case(test.case.statements) for test in valid if test.origin == "search"]
    return [*chosen[:2], *shop.samples.get(function, []), *found]


def _ask(shop: Workshop, step: ev.Step, request: Request) -> Iterator[ev.Event]:
    model, function = shop.machine.model, shop.index.by_id[step.function]
    if model is None:
        raise ModelError("no model is in use")
    yield ev.Prompted(prompt_text(request))
    reply = model.complete(request, cancelled=shop.stop)
    yield ev.Replied(reply.texts)
    origin: Origin = "model call" if step.strategy == "model call" else "model test"
    candidates = []
    for text in dict.fromkeys(reply.texts):
        for snippet in shop.reader.read(reply_code(request, text), function):
            candidates.append(
                ev.Candidate(
                    0, snippet.text, snippet.case, origin, "new", snippet.title, step.subject, snippet.repairs,
                    snippet.problems,
                )
            )  # fmt: skip
            candidates += [_candidate(shop, seed, "model call") for seed in snippet.seeds[:_SEEDS_PER_SNIPPET]]
    yield _proposed(shop, candidates)


def _rewrite(shop: Workshop, step: ev.Step, failed: ev.Candidate) -> Request:
    function, work = shop.index.by_id[step.function], shop.state.work[step.function]
    error = failed.reason if failed.status == "failed" else ""
    past = [PastError(old.failure, old.reason, old.text, fix.text) for old, fix in shop.state.mended]
    return shop.prompts.rewrite(
        function,
        briefing.used_facts(shop, function),
        briefing.scenario_of(shop, step),
        work.receiver,
        code=failed.text,
        feedback=failed.problems,
        error=error,
        past=similar_errors(failed.failure, failed.reason, past, shop.vectors),
        form="call" if step.strategy == "model call" else "test",
        seed=briefing.seed(shop, work),
    )


def _candidate(shop: Workshop, case: Case, origin: Origin, scenario: str = "") -> ev.Candidate:
    return ev.Candidate(0, shop.suite.show(case), case, origin, scenario=scenario)


def _proposed(shop: Workshop, candidates: Iterable[ev.Candidate]) -> ev.Proposed:
    """Numbered, and without repeats."""
    assert shop.state.attempt
    earlier = shop.state.attempt.candidates
    seen = {candidate.case or candidate.text for candidate in earlier}
    new: list[ev.Candidate] = []
    for candidate in candidates:
        if (key := candidate.case or candidate.text) not in seen:
            seen.add(key)
            new.append(replace(candidate, number=len(earlier) + len(new)))
    return ev.Proposed(tuple(new))
