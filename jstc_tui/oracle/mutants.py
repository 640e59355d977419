"""Which mutants to try a case against, when there is no time for all."""

from collections import Counter
from collections.abc import Sequence, Set

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function
from jstc_tui.domain.language import Runner
from jstc_tui.domain.outcome import Outcome

# In the runner's cost. A project's mutants share the first figure, so that large ones leave time for coverage.
BUDGET, LEAST_FOR_A_TEST, MOST_FOR_A_TEST = 20_000_000, 8_000, 50_000
FEWEST = 3


class Mutants:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._survivals: Counter[int] = Counter()

    def expect(self, mutants: Set[int]) -> None:
        """Search has seen these killed, so they are tried first."""
        for mutant in mutants:
            self._survivals[mutant] = -1

    def likeliest(self, outcome: Outcome, probed: Outcome, function: Function | None, done: Set[int]) -> list[int]:
        """As many living ones as the budget allows: near the function first, and those tried least."""
        goals = self._runner.goals
        budget = max(LEAST_FOR_A_TEST, min(MOST_FOR_A_TEST, BUDGET // (len(goals.mutants) or 1)))

        def distance(mutant: int) -> tuple[int, int]:
            is_near = function is not None and goals[mutant].file == function.file
            weight = (1 if mutant in probed.infected else 3) * (1 if is_near else 2)
            return (self._survivals[mutant] + 1) * weight, mutant

        return sorted(outcome.infected - done, key=distance)[: max(FEWEST, budget // (outcome.cost + 500))]

    def kills(self, case: Case, mutants: Sequence[int]) -> dict[int, frozenset[int]]:
        kills = self._runner.kills(case, mutants)
        self._survivals.update(mutant for mutant in mutants if mutant not in kills and self._survivals[mutant] >= 0)
        return kills
