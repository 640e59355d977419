"""What a case is kept for, and whether a smaller one still does that."""

from collections.abc import Callable, Set
from dataclasses import dataclass

from jstc_tui.cases.surroundings import Side
from jstc_tui.domain.case import Case
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import Runner
from jstc_tui.domain.outcome import Outcome
from jstc_tui.oracle.mutants import fully_checked


@dataclass(frozen=True)
class Aim:
    original: Outcome
    goals: Set[int] = frozenset()
    calls: Set[str] = frozenset()  # by their results' names. One of them must stay
    sides: Set[Side] = frozenset()
    mutants: tuple[int, ...] = ()

    def is_met(self, case: Case, runner: Runner, sides_of: Callable[[Case, Outcome], Set[Side]], stop: Stop) -> bool:
        names = {call.name for call in case.calls}
        if not names or (self.calls and self.calls.isdisjoint(names)):
            return False
        (outcome,) = runner.probe([case], stop, describe=bool(self.mutants))
        if outcome.status != "ok" or len(outcome.results) != len(case.statements):
            return False
        now, before = outcome.results[-1], self.original.results[-1]
        if now.how not in (before.how, "returned", "resolved") or now.garbled > before.garbled:
            return False
        if not (self.goals <= outcome.covered and self.sides <= sides_of(case, outcome)):
            return False
        if not self.mutants:
            return True
        if not self.original.infected.intersection(self.mutants) <= outcome.infected:
            return False
        return len(runner.kills(fully_checked(runner, case, outcome)[0], self.mutants)) == len(self.mutants)
