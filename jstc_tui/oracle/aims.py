"""What a case is kept for, and whether a changed one still does that."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field
from itertools import chain

from jstc_tui.cases.surroundings import Side
from jstc_tui.domain.case import Case
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import Runner, for_file
from jstc_tui.domain.outcome import Outcome
from jstc_tui.oracle.reductions import constructed, reductions, sampled, undoubled
from jstc_tui.oracle.shrinking import shrunk
from jstc_tui.oracle.worth import Appraisal, Worth

Works = Callable[[Case], bool]


@dataclass(frozen=True)
class Aim:
    original: Appraisal
    goals: Set[int] = frozenset()
    function: str = ""  # the id of one that must still be called
    aspects: Set[str] = frozenset()
    sides: Set[Side] = frozenset()
    mutants: tuple[int, ...] = ()


@dataclass(frozen=True)
class Target:
    """An aim, with the means to try a case against it."""

    aim: Aim
    runner: Runner
    worth: Worth
    sides_of: Callable[[Case, Outcome], Set[Side]]
    stop: Stop
    _outcomes: dict[Case, Outcome] = field(default_factory=dict)

    def reduced(self, case: Case) -> Case:
        contract, abilities = self.worth.contract, for_file(self.runner, case.file).abilities
        self._outcomes[case] = self.worth.appraised(case).outcome

        def moves(current: Case) -> Iterable[Case]:
            outcome = self._outcomes[current]
            return chain(
                reductions(current, outcome, contract, abilities.syntax),
                undoubled(current, abilities.fixtures),
                constructed(current, outcome, self.worth.makers),
                sampled(current, outcome, contract, abilities.samples),
            )

        return self.improved(case, lambda works: shrunk(case, moves, works))

    def improved(self, case: Case, improve: Callable[[Works], Case]) -> Case:
        """Worth takes slow runs to see, so each change is checked for it only once it has been lost."""

        def attempt(is_careful: bool) -> Case:
            tried = {case}

            def works(changed: Case) -> bool:
                if changed in tried:
                    return False
                tried.add(changed)
                if changed not in self._outcomes:
                    (self._outcomes[changed],) = self.runner.probe([changed], self.stop)
                return self._is_reached(changed, self._outcomes[changed]) and (
                    not is_careful or self._is_worthy(changed)
                )

            return improve(works)

        hasty = attempt(is_careful=False)
        return hasty if hasty == case or self._is_worthy(hasty) else attempt(is_careful=True)

    def _is_reached(self, case: Case, outcome: Outcome) -> bool:
        aim, contract = self.aim, self.worth.contract
        if outcome.status != "ok" or len(outcome.results) != len(case.statements):
            return False
        now, before = outcome.results[-1], aim.original.outcome.results[-1]
        if now.how not in (before.how, "returned", "resolved") or now.status != before.status:
            return False
        if aim.function and all(one.id != aim.function for one in contract.functions(case, outcome).values()):
            return False
        if not (aim.goals <= outcome.covered and aim.sides <= self.sides_of(case, outcome)):
            return False
        if not self.worth.is_valid(case, outcome, aim.goals) or _own_files(outcome) - _own_files(aim.original.outcome):
            return False
        return aim.original.outcome.infected.intersection(aim.mutants) <= outcome.infected

    def _is_worthy(self, case: Case) -> bool:
        aim, now = self.aim, self.worth.appraised(case)
        if now.objection or now.is_rich < aim.original.is_rich or not aim.aspects <= now.aspects:
            return False
        if not aim.goals <= now.outcome.covered:
            return False
        return not aim.mutants or len(self.runner.kills(now.checked, aim.mutants)) == len(aim.mutants)


def _own_files(outcome: Outcome) -> set[str]:
    """Those of the project that a run looked at. A plainer path may happen to name one."""
    return {contact.subject for contact in outcome.contacts if contact.place == "project" and not contact.loading}
