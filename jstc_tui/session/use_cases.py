"""How the user's use cases stand, by all that a session has run."""

from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.tests import Test
from jstc_tui.generation.use_cases.judging import Standing, standing
from jstc_tui.session.state import State


def use_case_standing(state: State, scenario: Scenario) -> Standing:
    function = scenario.function
    entries = [entry for entry in state.tests.values() if function in (entry.test.function, *entry.test.calls[-1:])]
    failing = [entry.test for entry in entries if entry.status in ("changed", "insisted")]
    attempts = state.work[function].attempts if function in state.work else []
    failing += (
        Test("", function, "", one.case, one.origin, scenario=one.scenario)
        for attempt in attempts
        for one in attempt.having("failed")
        if one.case and one.scenario == scenario.id and one.failure == "assertion"
    )
    return standing(scenario, (entry.test for entry in entries if entry.passing), failing)
