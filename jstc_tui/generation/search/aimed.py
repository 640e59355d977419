"""Search that stays on a few goals. It tries ever more inputs on them, where the usual one would move on."""

import re
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass

from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import Runner
from jstc_tui.domain.outcome import Outcome
from jstc_tui.generation.search.changes import Changes
from jstc_tui.generation.search.driving import Driving
from jstc_tui.generation.search.explorer import BATCH, Exploration, Search, as_far_as_run
from jstc_tui.generation.search.memory import Shelves
from jstc_tui.generation.search.observing import Observing
from jstc_tui.generation.search.staging import Staging
from jstc_tui.generation.search.straining import Leads, Straining
from jstc_tui.oracle.worth import Worth

_MOST_CALLS = 3  # of a case that is given more, to look at what it did
_SHELF = 16
_VARIANTS = 7 * BATCH // 12  # the rest of a batch is for the usual moves
_LETTERS, _DIGIT, _FORM_LENGTH = re.compile(r"[^\W\d]+"), re.compile(r"\d"), 40


@dataclass(frozen=True, eq=False)
class Tried:
    case: Case
    outcome: Outcome
    is_new: bool  # no earlier case took its way


class AimedSearch(Search):
    def __init__(
        self, index: Index, runner: Runner, seed: int, words: Vocabulary, worth: Worth, aims: Set[int], leads: Leads
    ) -> None:
        super().__init__(index, runner, seed, words, worth)
        self._aims, self._leads = aims, leads
        self._ways: set[object] = set()
        # By function. Each aim that it has reached has a shelf, as have its "results", and what went "elsewhere".
        self._starts: dict[str, Shelves[tuple[Case, Outcome]]] = defaultdict(lambda: Shelves(self._random, _SHELF))
        self._shelf_names: dict[str, list[str]] = defaultdict(list)

    def batch(self, function: Function, stop: Stop) -> list[Tried]:
        """Empty when the function has no more to offer."""
        ground = self._grounds[function.id]
        if not ground.entries and not ground.failures:
            ground.queue.extendleft((case, 0) for case in self.simple(function))
        ground.queue.extendleft((case, 0) for _ in range(_VARIANTS) if (case := self._variant(function)))
        had_start = bool(self._shelf_names[function.id])
        tried = self._run(function, self._batch(function, ground), stop)
        if not had_start and (names := self._shelf_names[function.id]):
            starts = (start for name in names for start in self._starts[function.id].all(name))
            plainest = min(starts, key=lambda start: (start[1].raised, len(start[0].statements)))
            usual = Straining(self._known, function, *plainest).usual(self._leads)
            tried += self._run(function, [(case, 0) for case in usual], stop)
        return tried

    def _run(self, function: Function, jobs: list[tuple[Case, int]], stop: Stop) -> list[Tried]:
        pairs = zip(jobs, self._runner.probe([case for case, _ in jobs], stop), strict=True)
        return [self._learn(function, as_far_as_run(case, outcome), outcome, mends) for (case, mends), outcome in pairs]

    def reward(self, function: Function, case: Case, outcome: Outcome, result: str) -> None:
        """A result of a new form is a new way too, although no branch says so."""
        form = _LETTERS.sub("a", _DIGIT.sub("9", result))[:_FORM_LENGTH]
        if (
            not outcome.covered.isdisjoint(self._aims)
            and self._is_new(function.id, form)
            and self._is_valid(case, outcome)
        ):
            self._start_at(function, "results", (case, outcome))

    def _variant(self, function: Function) -> Case | None:
        """Each aim gets the same attention, however few inputs reach it."""
        if not (names := self._shelf_names[function.id]):
            return None
        aimed = [name for name in names if name != "elsewhere"] or names
        start, other = (self._starts[function.id].pick(self._random.choice(one)) for one in (aimed, names))
        assert start and other
        if self._random.random() < 0.4 and (staged := Staging(self._known, function, *start).any(self._leads.names)):
            return staged
        if self._random.random() < 0.7:
            return Straining(self._known, function, *start).any(self._leads, other[0])
        return (Driving if function.entry else Changes)(self._known, function, *start).any()

    def _is_valid(self, case: Case, outcome: Outcome) -> bool:
        return not (self._contract.breaches(case, outcome) or any(result.garbled for result in outcome.results))

    def _start_at(self, function: Function, shelf: str, start: tuple[Case, Outcome]) -> None:
        self._starts[function.id].put(shelf, start)
        if shelf not in self._shelf_names[function.id]:
            self._shelf_names[function.id].append(shelf)

    def _learn(self, function: Function, case: Case, outcome: Outcome, mends: int) -> Tried:
        ground, hit = self._grounds[function.id], outcome.covered & self._aims
        if outcome.status != "ok":
            is_new = outcome.error not in ground.failures
            self._learn_from_failure(function, case, outcome, mends, Exploration())
            return Tried(case, outcome, is_new)
        is_valid = self._is_valid(case, outcome)
        is_first = not ground.entries or not outcome.covered <= (self._passed if is_valid else self._reached)
        is_new = self._is_new(function.id, outcome.covered, is_valid, outcome.infected if hit else None)
        if is_first or (is_valid and is_new and (hit or not self._shelf_names[function.id])):
            (described,) = self._runner.probe([case], describe=True)
            if is_first:
                self._admit(function, case, described)
            if not is_valid:
                ground.queue.extend((valid, 0) for valid in self._within_contract(function, case, outcome))
            elif described.status == "ok" and len(described.results) == len(case.statements):
                self._start_from(function, case, described)
        return Tried(case, outcome, is_new)

    def _is_new(self, *way: object) -> bool:
        known = len(self._ways)
        self._ways.add(hash(way))
        return len(self._ways) > known

    def _start_from(self, function: Function, case: Case, outcome: Outcome) -> None:
        ground, hit = self._grounds[function.id], outcome.covered & self._aims
        ground.called |= not outcome.raised
        self._passed |= outcome.covered
        for shelf in sorted(map(str, hit)) or ["elsewhere"]:
            self._start_at(function, shelf, (case, outcome))
        # What a change did to an object may show only in a later call.
        is_open = len(case.calls) <= _MOST_CALLS and not (outcome.raised or function.entry)
        if is_open and hit and self._is_new(function.id, hit, case.calls[-1].callee.path):
            moves = Observing(self._known, function, case, outcome)
            ground.queue.extend((one, 0) for one in (*moves.follow_ups(()), *moves.preparations()))
