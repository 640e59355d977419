"""The loop of search: change the cases that reached something new, and run the results."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from itertools import groupby
from random import Random

from jstc_tui.cases.callees import Callees
from jstc_tui.cases.editing import is_one_chain, name_of, without
from jstc_tui.cases.input_profiles import InputProfiles
from jstc_tui.cases.surroundings import Side, sides_taken
from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.domain.case import Call, Case, Let
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.facts import Fact
from jstc_tui.domain.language import Runner, never
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.records import dumps
from jstc_tui.generation.search.changes import Changes
from jstc_tui.generation.search.hunting import Hunter
from jstc_tui.generation.search.knowledge import Knowledge
from jstc_tui.generation.search.memory import Memory
from jstc_tui.generation.search.typed import draft_for

BATCH = 12
MAX_MENDS = 10  # in a row, for one case
MAX_SAMPLES = 6
GARBLED_PATIENCE = 25  # a sound input usually reaches the same goals; if none does, the garbled result is the behaviour
FRESH_SHARE = 0.15  # of candidates are new calls rather than changes
# Of the effort, this much may go to mutants: little while there is still much to cover.
HUNTING_SHARES = ((0.8, 0.55), (0.65, 0.2), (0.0, 0.0))


@dataclass
class Exploration:
    found: list[Case] = field(default_factory=list)  # each covers or kills something new, or is the first valid call
    kills: set[int] = field(default_factory=set)
    executions: int = 0
    effort: int = 0
    anomalies: list[tuple[Case, Outcome]] = field(default_factory=list)  # crashes and hangs
    errors: Counter[str] = field(default_factory=Counter)
    samples: list[Case] = field(default_factory=list)  # valid single calls


@dataclass
class _Entry:
    case: Case
    outcome: Outcome
    frontier: set[int]  # the other arms of the branches that it was first to take
    tries: int = 0


@dataclass
class _Ground:
    """What search holds for one function."""

    entries: list[_Entry] = field(default_factory=list)
    queue: deque[tuple[Case, int]] = field(default_factory=deque)  # cases to try next, and how often each was mended
    samples: list[Case] = field(default_factory=list)
    failures: set[str] = field(default_factory=set)
    sides: set[Side] = field(default_factory=set)
    called: bool = False
    garbled: int = 0  # finds passed over for their garbled results


class Search:
    """The same seed and the same calls give the same cases."""

    def __init__(self, index: Index, runner: Runner, seed: int, vocabulary: Vocabulary | None = None) -> None:
        self._index, self._runner = index, runner
        self._random = Random(seed)
        callees = Callees(index)
        memory, words = Memory(callees, self._random), vocabulary or Vocabulary(index)
        self._known = Knowledge(index, runner.abilities, self._random, callees, InputProfiles(index), memory, words)
        self._hunter = Hunter(runner, self._random)
        self._grounds: dict[str, _Ground] = defaultdict(_Ground)
        self._tried: set[int] = set()
        self._reached: set[int] = set()  # by any case
        self._passed: set[int] = set()  # by one that could be saved
        self._hunting_cost = 0
        self._other_arms: dict[int, list[int]] = {}
        branches = (goal for goal in runner.goals.all if goal.kind == "branch")
        for _, group in groupby(branches, lambda goal: (goal.file, goal.construct, goal.text)):
            arms = [goal.id for goal in group]
            self._other_arms.update(dict.fromkeys(arms, arms))

    def advise(self, function_id: str, facts: Iterable[Fact]) -> None:
        self._known.profiles.advise(self._index.by_id[function_id], facts)

    def offer(self, case: Case, function_id: str) -> Outcome:
        """Starts from a case that somebody wrote, and shares its values with every function."""
        case = Case(tuple(statement for statement in case.statements if isinstance(statement, Let | Call)))
        if not case.calls:
            return Outcome("accident", "it calls nothing")
        (outcome,) = self._runner.probe([case], describe=True)
        self._known.memory.learn_values(case, outcome, meaningful=True)
        called = [function for _, function in self._known.callees.public(case, outcome)]
        function = self._index.by_id.get(function_id) or (called[-1] if called else None)
        if function and outcome.status != "timeout":
            self._admit(function, case, outcome)
            # What it reached is search's to report too, since the case itself may be refused.
            self._grounds[function.id].queue.append((case, 0))
        return outcome

    def simple(self, function: Function) -> list[Case]:
        """A few calls that follow the clues."""
        return list(dict.fromkeys(case for _ in range(4) if (case := self._new_call(function, careful=True))))

    def receiver(self, function: Function) -> Case | None:
        recipes = self._known.memory.holders(function.id)
        own = (recipe for recipe in recipes if not recipe.ref.awaited and len(recipe.ref.path) <= 1)
        direct = (recipe.case for recipe in own if name_of(recipe.case.statements[-1]) == recipe.ref.name)
        return min(direct, key=lambda case: len(case.statements), default=None)

    def explore(self, function: Function, effort: int, done: Set[int], stop: Stop = never) -> Exploration:
        ground, result, start = self._grounds[function.id], Exploration(), self._runner.cost
        if not ground.failures and not ground.called:
            ground.queue.extend((case, 0) for case in self.simple(function))
        goals = self._runner.goals
        progress = len(done - goals.mutants) / (len(goals.all) - len(goals.mutants) or 1)
        hunting_share = next(share for least, share in HUNTING_SHARES if progress >= least)
        reported: set[int] = set()
        self._hunting_cost = 0
        while self._runner.cost - start < 1000 * effort and (jobs := self._batch(function, ground)):
            outcomes = self._runner.probe([case for case, _ in jobs], stop)
            result.executions += len(jobs)
            for (case, mends), outcome in zip(jobs, outcomes, strict=True):
                case = _as_far_as_run(case, outcome)
                may_hunt = self._hunting_cost < hunting_share * (self._runner.cost - start)
                if outcome.status == "ok":
                    if self._is_worth_keeping(function, case, outcome, done, reported, may_hunt):
                        result.found.append(case)
                else:
                    self._learn_from_failure(function, case, outcome, mends, result)
        result.effort = max(1, (self._runner.cost - start) // 1000)
        result.kills = reported & goals.mutants
        result.samples = list(ground.samples)
        return result

    def _is_worth_keeping(
        self, function: Function, case: Case, outcome: Outcome, done: Set[int], reported: set[int], may_hunt: bool
    ) -> bool:
        ground = self._grounds[function.id]
        garbled = any(result.garbled for result in outcome.results)
        returns = not garbled and not outcome.raised
        if returns and len(case.calls) == 1 and len(ground.samples) < MAX_SAMPLES:
            ground.samples.append(case)
        is_own = self._known.callees.of_statement(case, outcome, len(case.statements) - 1) is function
        sides = (
            sides_taken(function, outcome) - ground.sides if is_own and is_one_chain(case) and not garbled else set()
        )
        ground.sides |= sides
        is_first = (returns and not ground.called) or bool(sides)
        if is_first or not outcome.covered <= self._passed:
            if garbled and ground.garbled < GARBLED_PATIENCE:
                ground.garbled += 1
                if not outcome.covered <= self._reached:
                    self._admit(function, case, outcome)
                return False
            if not is_first:
                case = self._trimmed(case, outcome.covered - self._passed)
            # An earlier candidate may have left state behind, so a find counts only on fresh modules.
            (outcome,) = self._runner.probe([case], describe=True)
            if outcome.status != "ok":
                return False
            self._admit(function, case, outcome)
            self._passed |= outcome.covered
            ground.called |= returns
            gain = outcome.covered - done - reported
            reported |= gain
            return is_first or bool(gain)
        if not ground.entries:  # its callers have covered it, but search needs a case to change
            self._admit(function, case, self._runner.probe([case], describe=True)[0])
        if garbled or not (may_hunt and self._hunter.is_promising(case, outcome, done)):
            return False
        before = self._runner.cost
        (outcome,) = self._runner.probe([case], describe=True)
        kills = self._hunter.kills(case, outcome, done)
        reported |= kills
        self._hunting_cost += self._runner.cost - before
        if kills:
            self._admit(function, case, outcome)
        return bool(kills)

    def _trimmed(self, case: Case, goals: Set[int]) -> Case:
        """Without the statements that play no part, which would blunt every later change."""
        for position in reversed(range(len(case.statements))):
            if position < len(case.statements) and (smaller := without(case, position)).calls:
                (outcome,) = self._runner.probe([smaller])
                if outcome.status == "ok" and goals <= outcome.covered:
                    case = _as_far_as_run(smaller, outcome)
        return case

    def _learn_from_failure(
        self, function: Function, case: Case, outcome: Outcome, mends: int, result: Exploration
    ) -> None:
        ground = self._grounds[function.id]
        is_new = outcome.error not in ground.failures and len(ground.failures) < 200
        ground.failures.add(outcome.error)
        result.errors[outcome.error] += 1
        if outcome.status in ("crashed", "timeout") and is_new and len(case.calls) <= 2 and len(result.anomalies) < 3:
            result.anomalies.append((case, outcome))
        reaches_more = not outcome.covered <= self._reached
        # A crash may only want a listener, and it takes a description to see who emits.
        if outcome.status != "timeout" and (reaches_more or (outcome.status == "crashed" and is_new)):
            (outcome,) = self._runner.probe([case], describe=True)
            if reaches_more:
                self._admit(function, case, outcome)
        if mends < MAX_MENDS and (mends or reaches_more or is_new or self._random.random() < 0.4):
            mended = Changes(self._known, function, case, outcome).mended()
            if mended:
                ground.queue.appendleft((mended, mends + 1))

    def _admit(self, function: Function, case: Case, outcome: Outcome) -> None:
        ground, memory = self._grounds[function.id], self._known.memory
        case = _as_far_as_run(case, outcome)  # on fresh modules it may have ended sooner
        if not case.calls:
            return
        first = outcome.covered - self._passed
        self._reached |= outcome.covered
        frontier = {arm for goal in first for arm in self._other_arms.get(goal, ())}
        ground.entries.append(_Entry(case, outcome, frontier if outcome.status == "ok" else frontier | first))
        if outcome.status == "ok":
            memory.learn_values(case, outcome, meaningful=False)
            memory.learn_objects(case, outcome)
        changes = Changes(self._known, function, case, outcome)
        ground.queue.extend((changed, 0) for changed in changes.other_sides())
        hints = self._random.sample(outcome.hints, min(len(outcome.hints), 6))
        ground.queue.extend((changed, 0) for hint in hints if (changed := changes.follow(hint)))

    def _batch(self, function: Function, ground: _Ground) -> list[tuple[Case, int]]:
        """Cases that have not run before. Empty when the function has no more to offer."""
        for entry in ground.entries:
            entry.frontier -= self._passed
        weights = [(1 + 3 * min(len(entry.frontier), 4)) / (10 + entry.tries) for entry in ground.entries]
        jobs: list[tuple[Case, int]] = []
        for attempt in range(5 * BATCH):
            case: Case | None
            mends = 0
            if ground.queue and attempt % 4 != 3:
                case, mends = ground.queue.popleft()
            elif not weights or self._random.random() < (FRESH_SHARE if ground.called else 0.5):
                case = self._new_call(function, careful=False)
            else:
                entry = self._random.choices(ground.entries, weights)[0]
                entry.tries += 1
                case = Changes(self._known, function, entry.case, entry.outcome).any()
            if case and (key := hash(dumps(case))) not in self._tried:
                self._tried.add(key)
                jobs.append((case, mends))
                if len(jobs) == BATCH:
                    break
        return jobs

    def _new_call(self, function: Function, careful: bool) -> Case | None:
        draft = draft_for(self._known, function, Case(()), None, 0)
        draft.careful = careful
        return draft.finish(Case(())) if draft.call_public(function) else None


def _as_far_as_run(case: Case, outcome: Outcome) -> Case:
    return Case(case.statements[: len(outcome.results)]) if outcome.results else case
