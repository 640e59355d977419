"""The road that every candidate takes: validate, execute, keep. Suspects are raised on the way."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from jstc_tui.domain import events as ev
from jstc_tui.domain.callees import function_called
from jstc_tui.domain.case import Call, Case
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import Cancelled
from jstc_tui.domain.facts import Evidence, Scenario
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.tests import Feedback, Origin, Snippet, Suspect, Test
from jstc_tui.engine import briefing
from jstc_tui.generation.failures import classify, error_of
from jstc_tui.generation.keep.keeper import NO_GAIN
from jstc_tui.generation.prompts import read_review
from jstc_tui.generation.surroundings import mentions, sides_set
from jstc_tui.generation.triage import alarming, vote
from jstc_tui.generation.validator import validate

if TYPE_CHECKING:
    from jstc_tui.engine.workshop import Workshop

# Keeping adds assertions from the run, so these findings do not stop a candidate.
_HARMLESS = ("no assertion", "tautology")


def validate_candidates(shop: Workshop, step: ev.Step) -> Iterator[ev.Event]:
    function = shop.index.by_id[step.function]
    for candidate in _each(shop, "new"):
        snippet = Snippet(candidate.text, candidate.case, candidate.title)
        problems = validate(snippet, function, shop.index) if candidate.origin != "search" else ()
        faults = [problem for problem in problems if problem.code not in _HARMLESS]
        if candidate.case is None:
            faults = [*candidate.problems, Feedback("syntax", "It holds no code that can run.")]
        elif not faults and candidate.origin == "model test" and shop.settings.review and shop.machine.model:
            reply = shop.machine.model.complete(shop.prompts.review(function, candidate.text), cancelled=shop.stop)
            faults = list(read_review(reply.texts[0]))
            problems += tuple(faults)
        if not faults:
            yield ev.Assessed(candidate.number, "valid", problems=problems)
            continue
        yield ev.Assessed(candidate.number, "invalid", faults[0].message, faults[0].code, problems)
        if candidate.case and shop.state.searches:
            shop.offer(candidate.case, function.id)  # its values may still be of use


def execute(shop: Workshop, step: ev.Step) -> Iterator[ev.Event]:
    function, attempt = shop.index.by_id[step.function], shop.state.attempt
    assert attempt
    for candidate in _each(shop, "valid"):
        case = candidate.case
        assert case
        outcome = shop.runner.observe(case)
        scenario = shop.state.work[function.id].scenarios.get(candidate.scenario)
        yield from examine(shop, function, case, outcome, candidate.origin, scenario)
        if candidate.origin not in ("search", "relation") and outcome.status != "timeout":
            shop.offer(case, function.id)
        if outcome.status == "ok":
            yield ev.Assessed(candidate.number, "passed", result_text(outcome))
            continue
        yield ev.Assessed(candidate.number, "failed", error_of(outcome) or outcome.status, classify(outcome))
        # The failed assertion stays on record. What the calls really give may still make a test of its own.
        if outcome.status == "failed" and case.checks and not case.opaque and candidate.origin != "relation":
            calls = Case(case.statements)
            if all(other.case != calls for other in attempt.candidates):
                observed = ev.Candidate(len(attempt.candidates), shop.suite.show(calls), calls, candidate.origin)
                yield ev.Proposed((replace(observed, status="valid"),))


def keep(shop: Workshop, step: ev.Step) -> Iterator[ev.Event]:
    function, state = shop.index.by_id[step.function], shop.state
    for candidate in _each(shop, "passed"):
        case = candidate.case
        assert case
        if pins(shop, case):
            yield ev.Assessed(candidate.number, "dropped", _PINS)
            continue
        scenario = state.work[function.id].scenarios.get(candidate.scenario)
        asked_for = scenario is not None and scenario.kind == "user"
        meant, settled = _has_meaning(shop, function, case, scenario), state.settled
        test = shop.keeper.keep(
            case,
            function.id,
            candidate.origin,
            settled,
            title=scenario.text if scenario and asked_for and case.checks else "",
            scenario=candidate.scenario,
            force=meant,
            among=_chosen(shop, function) if candidate.origin == "search" else None,
            stop=shop.stop,
        )
        if isinstance(test, str):
            yield ev.Assessed(candidate.number, "dropped", test)
            continue
        adds = meant or not test.covers | test.kills <= settled or _takes_new_side(shop, test)
        if objection := _objection(shop, test, adds):
            yield ev.Assessed(candidate.number, "dropped", objection)
            continue
        if candidate.origin == "search" and not test.case.opaque:
            outcome = shop.runner.observe(calls := Case(test.case.statements), fresh=False)
            shop.saw(function.id, calls, outcome)
            yield from examine(shop, function, calls, outcome, "search")
        if pins(shop, test.case):
            yield ev.Assessed(candidate.number, "dropped", _PINS)
            continue
        yield ev.Kept(test, shop.suite.show_test(test))
        yield ev.Assessed(candidate.number, "kept", test=test.id)
    yield from briefing.survey(shop, function)


_PINS = "it would record a suspected bug as expected"


def _takes_new_side(shop: Workshop, test: Test) -> bool:
    """Of a variable that its function names. What tests on disk set is not known, so their functions are left be."""
    function, others = shop.index.by_id.get(test.function), shop.state.tests_of(test.function)
    if function is None or _has_own_tests(shop, function):
        return False
    taken = (sides_set(function.id, entry.test.case) for entry in others if entry.passing)
    return any(mentions(function, name) for _, name, _ in sides_set(function.id, test.case).difference(*taken))


def _has_meaning(shop: Workshop, function: Function, case: Case, scenario: Scenario | None) -> bool:
    """Whether it deserves to be kept although it may add no coverage."""
    if scenario is None or any(e.wanted and e.test.scenario == scenario.id for e in shop.state.tests_of(function.id)):
        return False
    documented = any(check.basis == "documented" for check in case.checks)
    is_relation = scenario.kind in ("twin", "round trip") and not shop.state.on_disk.passed
    return scenario.kind == "user" or is_relation or (documented and not _has_own_tests(shop, function))


def _chosen(shop: Workshop, function: Function) -> set[str] | None:
    """None unless the user has chosen functions: tests of those that search wanders into are then no help."""
    if shop.state.focus:
        return {function.id}
    return {function.id, *shop.state.targets} if shop.settings.narrowed else None


def _objection(shop: Workshop, test: Test, adds: bool) -> str:
    """A function's first test needs no gain, nor does its first without an error: a reader looks for them."""
    state = shop.state
    known = state.tests.get(test.id)
    if known and known.status == "rejected":
        return "you rejected this test"
    stronger = known is not None and known.status == "kept" and test.kills > known.test.kills
    if (
        known
        and (test.id in state.saved or not stronger)
        and (known.status != "dropped" or test.id in state.unreliable)
    ):
        return known.reason or "there is such a test already"
    if test.id in state.on_disk.recorded or any(route in state.on_disk.declined for route in shop.suite.routes(test)):
        return "the files hold such a test, or held one that was deleted"
    if not state.on_hold.isdisjoint((test.function, *test.calls)):
        return "its function's behaviour has changed, and you have not accepted that"
    others = (entry.test.case for entry in state.tests_of(test.function) if entry.status not in ("dropped", "released"))
    tested = any(test.case.expects_error or not other.expects_error for other in others)
    return NO_GAIN if not adds and (tested or _has_own_tests(shop, shop.index.by_id[test.function])) else ""


def _has_own_tests(shop: Workshop, function: Function) -> bool:
    goals = shop.state.reach.goals(function.file, function.line, function.end_line)
    return any(goal.kind == "function" and goal.id in shop.state.baseline.covered for goal in goals)


def pins(shop: Workshop, case: Case) -> bool:
    suspects = [entry.suspect for entry in shop.state.suspects.values() if entry.raised]
    return bool(suspects) and shop.triage.pins(case, suspects)


def examine(
    shop: Workshop, function: Function, case: Case, outcome: Outcome, origin: Origin, scenario: Scenario | None = None
) -> Iterator[ev.Event]:
    """A suspect that is known stays as it is, unless the new evidence is stronger."""
    place = re.search(r" at (.+):(\d+)", scenario.text) if scenario and scenario.kind == "example" else None
    evidence = Evidence(place[1], int(place[2])) if place else Evidence()
    suspect = shop.triage.examine(function, case, outcome, origin, scenario, evidence)
    if suspect is None:
        return
    known = shop.state.suspects.get(suspect.id)
    if known is None or (known.suspect.verdict == "open" and suspect.strength > known.suspect.strength):
        yield _suspected(shop, suspect)


def hold_vote(shop: Workshop, step: ev.Step) -> Iterator[ev.Event]:
    found, function = shop.state.suspects[step.subject], shop.index.by_id[step.function]
    voted = vote(found.suspect, function, found.code, shop.judges, shop.settings.seed, shop.stop)
    yield _suspected(shop, replace(voted, verdict=shop.state.suspects[step.subject].suspect.verdict))


def _suspected(shop: Workshop, suspect: Suspect) -> ev.Suspected:
    return ev.Suspected(suspect, shop.suite.show(suspect.case), alarming(suspect))


def _each(shop: Workshop, status: str) -> Iterator[ev.Candidate]:
    """Those that are added meanwhile too."""
    attempt = shop.state.attempt
    assert attempt
    while waiting := attempt.having(status):
        if shop.stop():
            raise Cancelled
        yield waiting[0]


def result_text(outcome: Outcome) -> str:
    if outcome.status != "ok":
        return f"{outcome.status}: {outcome.error}" if outcome.error else outcome.status
    last = outcome.results[-1] if outcome.results else None
    return f"{last.how} {last.text or last.type}".strip() if last else "passed"


def called(case: Case, index: Index, in_view: str | None) -> str | None:
    """The public function that typed code is a test of: the one in view if it calls that, else the last it calls."""
    statements = case.statements
    calls = ((position, s) for position, s in enumerate(statements) if isinstance(s, Call))
    found = [f.id for position, call in calls if (f := function_called(call.callee, statements[:position], index))]
    if in_view in found or (not found and case.modules and in_view and index.by_id[in_view].public):
        return in_view
    return found[-1] if found else None
