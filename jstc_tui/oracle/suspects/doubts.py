"""The code that a contradicted result came through, and what the documentation still confirms there."""

from collections.abc import Set
from dataclasses import dataclass

from jstc_tui.cases.editing import name_of
from jstc_tui.domain.case import Case, Check, Ref
from jstc_tui.domain.code import Function
from jstc_tui.domain.tests import Suspect
from jstc_tui.oracle.suspects.expectations import failed_example, parts
from jstc_tui.oracle.suspects.experiments import Experiments
from jstc_tui.oracle.suspects.finding import ALARM


@dataclass(frozen=True)
class Route:
    """Of one wrong result."""

    exit: int  # the last statement that it ran in its function
    way: frozenset[int]  # the others that it ran, and that no example which holds does

    def is_taken(self, covered: Set[int]) -> bool:
        return self.exit in covered and 2 * len(self.way & covered) >= len(self.way)


@dataclass(frozen=True)
class Doubt:
    routes: tuple[Route, ...]
    sound: frozenset[str]  # the fields of the result that examples state, and that never differ from them

    def reaches(self, covered: Set[int]) -> bool:
        return any(route.is_taken(covered) for route in self.routes)

    def sound_parts(self, check: Check) -> list[Check]:
        return [part for part in parts(check) if _field(part) in self.sound]


def doubt_of(experiments: Experiments, function: Function, suspect: Suspect) -> Doubt:
    """From all of the function's examples, so that it does not matter which was run first."""
    runner, failing, confirmed = experiments.runner, [suspect.case], set[int]()
    holding, broken = set[str](), set[str]()
    stated = (one for one in experiments.examples(function) if one.checks and not one.opaque)
    for case in dict.fromkeys((suspect.case, *stated)):
        leaves = tuple(part for check in case.checks for part in parts(check))
        outcome = runner.observe(Case(case.statements, leaves))
        for at, leaf in enumerate(leaves if not outcome.raised else ()):
            (broken if at in outcome.broken else holding).add(_field(leaf))
        if outcome.status == "ok":
            confirmed |= runner.probe([case], describe=True)[0].covered
        elif (finding := failed_example(experiments, function, case)) and finding.strength >= ALARM:
            failing.append(finding.case)
    routes = (_route(experiments, function, case, confirmed) for case in dict.fromkeys(failing))
    return Doubt(tuple(filter(None, routes)), frozenset(holding - broken - {""}))


def _route(experiments: Experiments, function: Function, case: Case, confirmed: Set[int]) -> Route | None:
    """None for a constructor, whose every object would be in doubt for the sake of one field."""
    runner, calls = experiments.runner, Case(case.statements)
    (outcome,) = runner.probe([calls], describe=True)
    subjects = {getattr(check.subject, "name", "") for check in case.checks}
    called = experiments.contract.functions(calls, outcome)
    gave = next((one for at, one in called.items() if name_of(case.statements[at]) in subjects), function)
    ran = {goal for goal in outcome.covered if runner.goals[goal].kind == "statement"}
    own = [goal for goal in runner.goals.within(gave.file, gave.line, gave.end_line) if goal.id in ran]
    last = max((goal for goal in own if goal.text != "}"), key=lambda goal: (goal.line, goal.id), default=None)
    return Route(last.id, frozenset(ran - confirmed - {last.id})) if last and gave.kind != "constructor" else None


def _field(check: Check) -> str:
    path = check.subject.path if isinstance(check.subject, Ref) else ()
    return next((step.strip("[]'\"") for step in reversed(path) if isinstance(step, str)), "")
