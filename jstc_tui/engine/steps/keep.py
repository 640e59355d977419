"""The keep step: candidates that have passed become tests, if they add anything."""

from collections.abc import Iterator
from dataclasses import replace

from jstc_tui.cases.surroundings import mentions, sides_set
from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.tests import Test
from jstc_tui.engine.steps.candidates import each
from jstc_tui.engine.steps.context import refreshed
from jstc_tui.engine.steps.plan import hindrances, survey
from jstc_tui.engine.steps.suspects import PINS, audit, examine, pins
from jstc_tui.engine.toolbox import Toolbox
from jstc_tui.generation.use_cases.judging import states
from jstc_tui.oracle import NO_GAIN
from jstc_tui.suite.routes import route


def keep(tools: Toolbox, step: ev.Step) -> Iterator[ev.Event]:
    function, state = tools.index.by_id[step.function], tools.state
    for candidate in each(tools, "passed"):
        case = candidate.case
        assert case
        if pins(tools, case):
            yield ev.Assessed(candidate.number, "dropped", PINS)
            continue
        scenario = state.work[function.id].scenarios.get(candidate.scenario)
        meant, settled = _has_meaning(tools, function, case, scenario), tools.keeper.well_tested(state.settled)
        test = tools.keeper.keep(
            _without_vague_checks(case) if candidate.origin == "model test" else case,
            function.id,
            candidate.origin,
            settled,
            scenario=candidate.scenario,
            force=meant,
            among=_chosen(tools, function) if candidate.origin == "search" else None,
            stop=tools.stop,
        )
        if isinstance(test, str):
            yield ev.Assessed(candidate.number, "dropped", test)
            continue
        if scenario and scenario.kind == "user" and states(scenario, test):
            test = replace(test, title=scenario.text)
        adds = meant or not test.covers | test.kills <= settled or _takes_new_side(tools, test)
        if objection := _objection(tools, test, adds):
            yield ev.Assessed(candidate.number, "dropped", objection)
            continue
        if candidate.origin == "search" and not test.case.opaque:
            outcome = tools.runner.observe(calls := Case(test.case.statements), fresh=False)
            tools.saw(function.id, calls, outcome)
            yield from examine(tools, function, calls, outcome, "search")
            yield from audit(tools, tools.index.by_id.get(test.function, function), calls, outcome)
        if pins(tools, test.case):
            yield ev.Assessed(candidate.number, "dropped", PINS)
            continue
        yield ev.Kept(test, tools.suite.show_test(test))
        yield ev.Assessed(candidate.number, "kept", test=test.id)
    yield from survey(tools, function)
    if step.strategy == "search":
        yield from hindrances(tools, function)
        yield from refreshed(tools, function)


def _without_vague_checks(case: Case) -> Case:
    """They would take the place of the checks on contents that the run supports."""
    return Case(case.statements, tuple(check for check in case.checks if not check.is_vague))


def _takes_new_side(tools: Toolbox, test: Test) -> bool:
    """Of a variable that its function names. What tests on disk set is not known, so their functions are left be."""
    function, others = tools.index.by_id.get(test.function), tools.state.tests_of(test.function)
    if function is None or _has_own_tests(tools, function):
        return False
    taken = (sides_set(function.id, entry.test.case) for entry in others if entry.passing)
    return any(mentions(function, name) for _, name, _ in sides_set(function.id, test.case).difference(*taken))


def _has_meaning(tools: Toolbox, function: Function, case: Case, scenario: Scenario | None) -> bool:
    """Whether it deserves to be kept although it may add no coverage."""
    if scenario is None:
        return False
    written = [e.test for e in tools.state.tests_of(function.id) if e.wanted and e.test.scenario == scenario.id]
    if scenario.kind == "user" and not any(states(scenario, test) for test in written):
        return not written or states(scenario, Test("", function.id, "", case, "model test"))
    if written:
        return False
    documented = any(check.basis == "documented" for check in case.checks)
    is_relation = scenario.kind in ("twin", "round trip") and not tools.state.on_disk.passed
    return is_relation or (documented and not _has_own_tests(tools, function))


def _chosen(tools: Toolbox, function: Function) -> set[str] | None:
    """None unless the user has chosen functions: tests of those that search wanders into are then no help."""
    if tools.state.focus:
        return {function.id}
    return {function.id, *tools.state.targets} if tools.settings.narrowed else None


def _objection(tools: Toolbox, test: Test, adds: bool) -> str:
    """A test of a new aspect of its function needs no gain: a reader looks for it."""
    state = tools.state
    if state.scope is not None and tools.index.by_id[test.function].file not in state.scope:
        return "it tests a function outside the chosen files"
    known = state.tests.get(test.id)
    if known and known.status == "rejected":
        return "you rejected this test"
    if _is_like_rejected(tools, test):
        return "you rejected a test like it"
    stronger = known is not None and known.status == "kept" and test.kills > known.test.kills
    if (
        known
        and (test.id in state.saved or not stronger)
        and (known.status != "dropped" or test.id in state.unreliable)
    ):
        return known.reason or "there is such a test already"
    if tools.suite.is_declined(test, state.on_disk):
        return "the files hold such a test, or held one that was deleted"
    if state.enters_held_code(test):
        return "it runs a function whose saved test fails or is skipped"
    others = [entry.test for entry in state.tests_of(test.function) if entry.status not in ("dropped", "released")]
    tested = not test.aspects.difference(*(other.aspects for other in others))
    return NO_GAIN if not adds and (tested or _has_own_tests(tools, tools.index.by_id[test.function])) else ""


def _is_like_rejected(tools: Toolbox, test: Test) -> bool:
    """As with a test that is deleted from its file. What the user asks for since is theirs to judge."""
    function, scenario = tools.index.by_id[test.function], tools.state.work[test.function].scenarios.get(test.scenario)
    rejected = [entry.test for entry in tools.state.tests_of(function.id) if entry.status == "rejected"]
    if not rejected or (scenario and scenario.kind == "user"):
        return False
    return route(function, tools.goals, test) in (route(function, tools.goals, other) for other in rejected)


def _has_own_tests(tools: Toolbox, function: Function) -> bool:
    return not tools.state.baseline.covered.isdisjoint(tools.state.reach.entries(function))
