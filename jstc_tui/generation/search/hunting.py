"""Tries passing cases against the mutants that no test has killed yet."""

from collections import Counter, defaultdict
from collections.abc import Set
from random import Random

from jstc_tui.domain.case import Case, Lit
from jstc_tui.domain.code import Function
from jstc_tui.domain.language import Runner
from jstc_tui.domain.outcome import Outcome
from jstc_tui.oracle.worth import Appraisal

MUTANTS_A_CASE = 8
_RECOGNISABLE = 30  # characters of a pattern, since a goal's text is cut


class Hunter:
    def __init__(self, runner: Runner, random: Random) -> None:
        self._runner, self._random = runner, random
        self._tries: Counter[int] = Counter()
        self._killed: set[int] = set()
        # A mutant in a table is switched on as the module loads. Only its own entry, as an input, can show it.
        self._by_text: dict[str, list[int]] = defaultdict(list)
        self._of_patterns: dict[str, set[int]] = {}  # the same for a function's regular expressions
        for goal in runner.goals.all:
            if goal.kind == "mutant" and goal.arm == "''":
                self._by_text[goal.text[1:-1]].append(goal.id)

    def is_promising(self, function: Function, case: Case, outcome: Outcome, done: Set[int]) -> bool:
        """Mutants that survive many tries are probably equivalent, and get ever fewer."""
        alive = (outcome.infected | self._named_in(case) | self._in_patterns(function)) - done - self._killed
        fewest = min((self._tries[mutant] for mutant in alive), default=None)
        return fewest is not None and self._random.random() < 3 / (3 + fewest)

    def kills(self, function: Function, appraisal: Appraisal, done: Set[int]) -> set[int]:
        case, seen, outcome = appraisal.checked, appraisal.observed, appraisal.outcome
        if appraisal.objection:
            self._tries.update(outcome.infected | self._in_patterns(function))
            return set()
        likely = outcome.infected | self._named_in(Case(case.statements)) | self._in_patterns(function)
        alive = sorted(seen.infected - done - self._killed)
        self._random.shuffle(alive)
        alive.sort(key=lambda mutant: (self._tries[mutant] + 1) * (1 if mutant in likely else 4))
        chosen = alive[:MUTANTS_A_CASE]
        self._tries.update({*chosen, *(likely - seen.infected)})
        killed = self._runner.kills(case, chosen)
        self._killed.update(killed)
        return set(killed)

    def _in_patterns(self, function: Function) -> set[int]:
        if function.id not in self._of_patterns:
            mutants = (goal for goal in self._runner.goals.within(function.file) if goal.kind == "mutant")
            patterns = [pattern[:_RECOGNISABLE] for pattern in function.patterns if len(pattern) > 3]
            self._of_patterns[function.id] = {goal.id for goal in mutants if any(one in goal.text for one in patterns)}
        return self._of_patterns[function.id]

    def _named_in(self, case: Case) -> set[int]:
        texts = (value.value for value in case.values() if isinstance(value, Lit) and isinstance(value.value, str))
        return {mutant for text in texts for mutant in self._by_text.get(text, ())[:3]}
