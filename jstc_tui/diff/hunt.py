"""Shares the effort among the functions that a change may affect, and compares what search tries on them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from jstc_tui.diff.findings import Findings
from jstc_tui.diff.sides import Side
from jstc_tui.diff.trials import Trial, Trials
from jstc_tui.domain.code import Function
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.settings import Settings
from jstc_tui.generation.search.aimed import Tried
from jstc_tui.generation.search.straining import Leads
from jstc_tui.session.scope import matches

# A function's rank: it is changed or leads to a private one that is; it has been seen to run changed code; it may.
CHANGED, CALLER, BYSTANDER = range(3)
_SHARES = (6, 3, 1)  # of the effort, for all functions of a rank together
_PATIENCE = (40, 8, 2)  # batches in a row that show nothing new
_WITH_A_BUDGET = 10  # times as many
_OLD_SHARE = 0.4  # its search adds only what the new code no longer hints at
_SAMPLED = 0.2
_BATCH_COST = 2000  # even an empty one


@dataclass
class _Target:
    side: Side
    function: Function
    rank: int
    cost: int = 0
    idle: int = 0
    inputs: int = 0  # that were compared
    has_hit: bool = False


class Hunt:
    def __init__(
        self,
        sides: Sequence[Side],
        must_try: Sequence[Function],
        leads: Leads,
        settings: Settings,
        stops: tuple[Stop, Stop],
        announce: Callable[[str], None],
    ) -> None:
        """`must_try` are old functions. The first stop ends search, and the second ends shrinking."""
        self._sides, self._leads, self._settings, self._announce = sides, leads, settings, announce
        self._stop, self._random, self._trials = stops[0], Random(settings.seed), Trials(*sides)
        self.findings = Findings(self._trials, leads, stops[1])
        self._targets = [target for side in reversed(sides) for target in self._targets_in(side, must_try)]
        old, new = sides
        self._new_tests = {test.code for test in new.index.tests} - {test.code for test in old.index.tests}

    @property
    def inputs(self) -> int:
        return sum(target.inputs for target in self._targets)

    def step(self) -> bool:
        """One batch, for the function that has had least of its share. False once all have run dry."""
        live = [target for target in self._targets if target.idle < self._patience(target)]
        if not live:
            return False
        ranks = Counter(target.rank for target in live)

        def share(target: _Target) -> float:
            own = _SHARES[target.rank] / ranks[target.rank] / (1 + self._found_in(target))
            return own * (_OLD_SHARE if target.side.version == "old" else 1)

        target = min(live, key=lambda one: (one.cost + _BATCH_COST) / share(one))
        side, before = target.side, self._cost()
        search = side.search(target.function, self._settings.seed, self._leads)
        opening = () if target.cost else side.openings(target.function, search, self._new_tests, self._stop)
        tried = [one for one in (*opening, *search.batch(target.function, self._stop)) if self._matters(target, one)]
        new_ways = {one.case for one in tried if one.is_new}
        target.idle += 1
        for trial in self._trials.glance(side, tried):
            if self._take(target, trial) and trial.case in new_ways:
                target.idle = 0
            if trial.probed.status == "ok" and (results := trial.own.outcome.results):
                search.reward(target.function, trial.case, trial.probed, results[-1].text)
            if self._stop():
                break
        target.cost += _BATCH_COST + max(0, self._cost() - before)
        return True

    def _cost(self) -> int:
        return sum(side.runner.cost for side in self._sides)

    def _found_in(self, target: _Target) -> int:
        return sum(one.function.shown == target.function.shown for one in self.findings.found)

    def _patience(self, target: _Target) -> float:
        """Less for a function that cannot be compared, or that is known to differ."""
        is_promising = target.rank == BYSTANDER or (target.inputs and not self._found_in(target))
        patience = _PATIENCE[target.rank] / (1 if is_promising else 4)
        return patience * (_WITH_A_BUDGET if self._settings.budget and target.inputs else 1)

    def _targets_in(self, side: Side, must_try: Sequence[Function]) -> Iterator[_Target]:
        aim, only = side.aim, self._settings.only
        old = self._sides[0]
        theirs = (old.translation.counterpart.get(id) for id in old.leading_to_changes())
        changed = side.leading_to_changes() | {one.id for one in (must_try if side is old else theirs) if one}
        chosen = {route[0] for one in side.index.functions if matches(one, only) for route in side.graph.routes(one.id)}
        for function in sorted(side.index.public, key=lambda one: one.file not in aim.files):
            file = side.index.by_path.get(function.file)
            if function.id in side.translation.unmatched or (only and function.id not in chosen):
                continue
            if file is None or not file.loads or function.file in side.index.left_out:
                continue
            if function.id in changed:
                yield _Target(side, function, CHANGED)
            elif aim.goals or aim.is_diffuse:
                yield _Target(side, function, BYSTANDER)

    def _matters(self, target: _Target, tried: Tried) -> bool:
        """A change may also show where no goal marks it, so some other inputs are compared too."""
        is_hit = not target.side.aim.goals.isdisjoint(tried.outcome.covered)
        target.has_hit |= is_hit
        if target.rank == BYSTANDER and (is_hit or self._may_be_affected(target, tried)):
            target.rank = CALLER
        is_sampled = tried.is_new or not target.has_hit or self._random.random() < _SAMPLED
        return target.rank != BYSTANDER and (is_hit or is_sampled)

    def _take(self, target: _Target, trial: Trial) -> bool:
        """Whether it counts as compared: an input that neither version can take shows nothing."""
        if all(run.outcome.status != "ok" for run in (trial.old, trial.new)):
            return False
        target.inputs += 1
        for run in (trial.old, trial.new):
            run.side.covered |= run.outcome.covered
        if self.findings.take(trial):
            self._announce(f"Found a difference in {self.findings.found[-1].function.shown}")
        return True

    @staticmethod
    def _may_be_affected(target: _Target, tried: Tried) -> bool:
        side = target.side
        if not side.aim.is_diffuse:
            return False
        files = {side.runner.goals[goal].file for goal in tried.outcome.covered}
        return any(
            not side.aim.files.isdisjoint((file, *side.index.by_path[file].imports))
            for file in files & side.index.by_path.keys()
        )
