"""The loop of search: change the cases that reached something new, and run the results."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import groupby
from random import Random

from jstc_tui.cases.driving import interaction, sendable
from jstc_tui.cases.editing import is_one_chain, name_of, names_used, with_argument, without
from jstc_tui.cases.surroundings import Side, sides_taken, surroundings_of
from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.domain.callees import calls_to
from jstc_tui.domain.case import Call, Case, Let, Lit
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.doubles import REPLACEMENTS, doubled
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.facts import Fact
from jstc_tui.domain.language import Runner, never
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.records import dumps
from jstc_tui.generation.search.changes import Changes
from jstc_tui.generation.search.driving import Driving
from jstc_tui.generation.search.hunting import Hunter
from jstc_tui.generation.search.knowledge import Knowledge
from jstc_tui.generation.search.memory import Memory, Shelves
from jstc_tui.generation.search.observing import Observing, Use
from jstc_tui.generation.search.obstacles import Obstacles
from jstc_tui.generation.search.rows import arranged
from jstc_tui.generation.search.set_ups import SetUps
from jstc_tui.generation.search.typed import draft_for
from jstc_tui.oracle.worth import BREACH, CONTRIVED, FATAL, OPTION, Appraisal, Worth

BATCH = 12
MAX_MENDS = 10  # in a row, for one case, and as many again for its doubles
LEADING_MENDS = 4  # that get no further, before a case with doubles waits its turn again
MAX_SAMPLES = 6
MAX_VALID, MAX_ACCIDENTS = 2, 12  # of a function's cases, for the rules that look for bugs
REPORTS = 3  # of one goal, if the keeper makes no test of them
LOOKS = 3  # at cases that reach a goal and end in the same calls, before they are looked at ever less often
ASPECT_LOOKS = 8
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
    leader: tuple[Case, int] | None = None  # runs alone: its doubles may take dozens of mends, one after another
    scene: Case = Case(())  # the doubles with which it has last got further, for new calls to start from
    samples: list[Case] = field(default_factory=list)
    failures: set[str] = field(default_factory=set)
    valid: list[tuple[Case, Outcome]] = field(default_factory=list)
    accidents: list[tuple[Case, Outcome]] = field(default_factory=list)
    sides: set[Side] = field(default_factory=set)
    called: bool = False
    aspects: set[str] = field(default_factory=set)
    paths: set[int] = field(default_factory=set)  # those that have been looked at for aspects
    looks: Counter[str] = field(default_factory=Counter)  # by aspect


class Search:
    """The same seed and the same calls give the same cases."""

    def __init__(
        self, index: Index, runner: Runner, seed: int, vocabulary: Vocabulary | None = None, worth: Worth | None = None
    ) -> None:
        self._index, self._runner = index, runner
        self._random = Random(seed)
        self._worth = worth or Worth(index, runner)
        self._contract, callees = self._worth.contract, self._worth.contract.callees
        memory, words = Memory(callees, self._random), vocabulary or Vocabulary(index)
        self._known = Knowledge(index, runner.abilities, self._random, callees, self._contract.profiles, memory, words)
        self._uses: Shelves[Use] = Shelves(self._random, 16)  # by the type of the result that is used
        self._looks: Counter[object] = Counter()
        self._reports: Counter[int] = Counter()
        self._set_ups = SetUps(self._known, runner)
        self._hunter = Hunter(runner, self._random)
        self.obstacles = Obstacles(index, runner.goals)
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

    def build_on(self, set_ups: Sequence[Case]) -> None:
        for case in self._set_ups.take(set_ups):
            self._worth.excuse(case)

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
            if outcome.status == "ok":
                self._learn_uses(case, outcome)
            # What it reached is search's to report too, since the case itself may be refused.
            self._grounds[function.id].queue.append((case, 0))
        return outcome

    def simple(self, function: Function) -> list[Case]:
        """A few calls that follow the clues."""
        plain = (self._new_call(function, careful=True) for _ in range(4))
        built = (self._arranged(case, function, True) for case in self._set_ups.openings(function))
        return list(dict.fromkeys(filter(None, (*built, *plain))))

    def notable(self, function: Function) -> list[tuple[Case, Outcome]]:
        """Its first valid calls, and the first to end in each accident."""
        return [*self._grounds[function.id].valid, *self._grounds[function.id].accidents]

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
        self._passed -= {goal for goal in self._passed - done if self._reports[goal] < REPORTS}
        while self._runner.cost - start < 1000 * effort and (jobs := self._batch(function, ground)):
            outcomes = self._runner.probe([case for case, _ in jobs], stop)
            result.executions += len(jobs)
            for (case, mends), outcome in zip(jobs, outcomes, strict=True):
                self.obstacles.note(function, case, outcome)
                case = as_far_as_run(case, outcome)
                may_hunt = self._hunting_cost < hunting_share * (self._runner.cost - start)
                if outcome.status == "ok":
                    if found := self._find(function, case, outcome, done, reported, may_hunt):
                        result.found.append(found)
                else:
                    self._learn_from_failure(function, case, outcome, mends, result, is_leader=len(jobs) == 1)
        result.effort = max(1, (self._runner.cost - start) // 1000)
        result.kills = reported & goals.mutants
        result.samples = list(ground.samples)
        return result

    def _find(
        self, function: Function, case: Case, outcome: Outcome, done: Set[int], reported: set[int], may_hunt: bool
    ) -> Case | None:
        """Anything may explore, but only a valid case that asserts something counts as having reached a goal."""
        ground, new = self._grounds[function.id], outcome.covered - self._passed
        is_valid = self._worth.is_valid(case, outcome, new) and not any(result.garbled for result in outcome.results)
        if not ground.entries or not (is_valid or outcome.covered <= self._reached):
            self._admit(function, case, self._runner.probe([case], describe=True)[0])
        if not is_valid:
            self.obstacles.refused(case, new, BREACH)
            if new and self._may_look(case, new):
                ground.queue.extend((valid, 0) for valid in self._within_contract(function, case, outcome))
            return None
        is_wanted = len(ground.valid) < MAX_VALID and not (outcome.raised and ground.valid)
        if is_wanted and calls_to(case, function, self._index) and self._worth.is_valid(case, outcome, set()):
            ground.valid.append((case, outcome))
        if not outcome.raised:
            ground.called = True
            if (
                len(case.calls) == 1
                and len(ground.samples) < MAX_SAMPLES
                and self._worth.is_valid(case, outcome, set())
            ):
                ground.samples.append(case)
        if new and self._may_look(case, new):
            return self._worthy(function, self._trimmed(case, new), done, reported)
        if self._may_show_more(function, case, outcome) and (found := self._worthy(function, case, done, reported)):
            return found
        if new or not (may_hunt and self._hunter.is_promising(function, case, outcome, done)):
            return None
        before = self._runner.cost
        appraisal = self._worth.appraised(case)
        kills = self._hunter.kills(function, appraisal, done)
        reported |= kills
        self._hunting_cost += self._runner.cost - before
        if kills:
            self._admit(function, case, appraisal.outcome)
        return case if kills else None

    def _may_look(self, case: Case, goals: Set[int]) -> bool:
        """A goal that only worthless cases reach must not use up the effort."""
        ending = tuple(call.callee.path for call in case.calls[-2:])
        looks = max(self._looks[min(goals)] // LOOKS, min(self._looks[goal, ending] for goal in goals))
        if looks >= LOOKS and min(self._looks[goal] for goal in goals) and self._random.random() > 1 / looks:
            return False
        self._looks.update((*goals, *((goal, ending) for goal in goals)))
        return True

    def _may_show_more(self, function: Function, case: Case, outcome: Outcome) -> bool:
        """Of the function's aspects, or of the states of a variable that it reads."""
        ground = self._grounds[function.id]
        if len(case.calls) > 4 or self._worth.subject(case, outcome, function.id, set()) is not function:
            return False
        if is_one_chain(case) and (sides := sides_taken(function, outcome) - ground.sides):
            ground.sides |= sides
            ground.aspects.clear()
            return True
        hoped = {one for one in self._worth.hoped(case, outcome) - ground.aspects if ground.looks[one] < ASPECT_LOOKS}
        path = hash((outcome.covered, outcome.infected, len(case.calls)))
        if not hoped or (path in ground.paths and self._random.random() > 0.1):
            return False
        ground.paths.add(path)
        ground.looks.update(hoped)
        return True

    def _worthy(self, function: Function, case: Case, done: Set[int], reported: set[int]) -> Case | None:
        ground, appraisal = self._grounds[function.id], self._worth.appraised(case)
        if appraisal.outcome.status != "ok" or len(appraisal.outcome.results) != len(case.statements):
            return None
        essential = case if appraisal.objection else self._worth.essential(case)
        if appraisal.objection or essential != case or not appraisal.is_rich:
            self._look_further(function, case, appraisal)
        case, appraisal = essential, self._worth.appraised(essential)
        outcome, new = appraisal.outcome, appraisal.outcome.covered - self._passed
        if appraisal.objection or not self._worth.is_valid(case, outcome, new) or self._worth.flaws(case) >= FATAL:
            self.obstacles.refused(case, new, appraisal.objection or CONTRIVED)
            return None
        is_own = self._worth.subject(case, outcome, function.id, set()) is function
        aspects = appraisal.aspects - ground.aspects if is_own else set()
        if is_own:
            aspects = aspects - self._options_unshown(function, case, outcome)
        if new or aspects:
            self._admit(function, case, outcome)
        if (new or aspects) and appraisal.is_rich and not self._worth.flaws(case):
            self._learn_uses(case, outcome)
        # Shrinking drops the options that the gain does not need.
        ground.aspects |= {one for one in aspects if not (new and one.startswith(OPTION))}
        self._passed |= outcome.covered
        self.obstacles.refused(case, new, "it was not kept")  # or else nobody asks
        gain = new - done - reported
        reported |= gain
        self._reports.update(gain)
        return case if gain or aspects else None

    def _options_unshown(self, function: Function, case: Case, outcome: Outcome) -> Set[str]:
        """An option shows in a case that has no other, and an input for it to work on. Such cases are tried next."""
        ground, options = self._grounds[function.id], dict(self._worth.options(case, outcome))
        if options.keys() <= ground.aspects or function.entry:
            return set()
        if len(options) > 1:
            ground.queue.extendleft((fewer, 0) for fewer in options.values())
        elif self._worth.is_idle(case):
            ground.queue.extendleft(
                (one, 0) for one in Observing(self._known, function, case, outcome).with_telling_inputs()
            )
        else:
            return set()
        return options.keys()

    def _look_further(self, function: Function, case: Case, appraisal: Appraisal) -> None:
        outcome, ground = appraisal.outcome, self._grounds[function.id]
        if appraisal.objection and not outcome.covered <= self._reached:
            self._admit(function, case, outcome)
        if appraisal.objection:  # a reply's holes may be all that is wrong with it
            ground.queue.extendleft(
                (one, 1) for one in Changes(self._known, function, case, outcome).with_full_replies()
            )
        if len(case.calls) > 4 or function.entry:
            return
        moves = Observing(self._known, function, case, outcome)
        if not appraisal.is_rich:
            ground.queue.extend((one, 0) for one in (*moves.preparations(), *moves.with_working_functions()))
        if appraisal.objection and not outcome.raised:
            ground.queue.extendleft((one, 0) for one in moves.follow_ups(self._uses.all(outcome.results[-1].type)))

    def _learn_uses(self, case: Case, outcome: Outcome) -> None:
        used = {name for statement in case.statements for name in names_used(statement)}
        for position, (call, result) in enumerate(zip(case.statements, outcome.results, strict=False)):
            if isinstance(call, Call) and call.name in used and result.members and not call.new:
                self._uses.put(result.type, (case, position))

    def _within_contract(self, function: Function, case: Case, outcome: Outcome) -> Iterator[Case]:
        """The same path may be open to valid input."""
        for breach in self._contract.breaches(case, outcome)[:2]:
            for _ in range(2 if breach.profile else 1):
                draft = draft_for(self._known, function, case, outcome, breach.place[0])
                wanted = breach.profile
                value = draft.value(wanted, len(breach.place) - 2, wanted.best_type) if wanted else None
                yield draft.finish(with_argument(case, breach.place, value))

    def _trimmed(self, case: Case, goals: Set[int]) -> Case:
        """Without the statements that play no part, which would blunt every later change."""
        if interaction(case):  # an earlier step may be what gives this one an effect
            return case
        for position in reversed(range(len(case.statements))):
            if position < len(case.statements) and (smaller := without(case, position)).calls:
                (outcome,) = self._runner.probe([smaller])
                if outcome.status == "ok" and goals <= outcome.covered:
                    case = as_far_as_run(smaller, outcome)
        return case

    def _learn_from_failure(
        self, function: Function, case: Case, outcome: Outcome, mends: int, result: Exploration, is_leader: bool = False
    ) -> None:
        ground = self._grounds[function.id]
        is_new = outcome.error not in ground.failures and len(ground.failures) < 200
        ground.failures.add(outcome.error)
        result.errors[outcome.error] += 1
        if is_new and outcome.status == "accident" and len(ground.accidents) < MAX_ACCIDENTS:
            ground.accidents += [(case, outcome)] * all(
                isinstance(arg, Lit) for call in case.calls for arg in call.args
            )
        is_anomaly = outcome.status in ("crashed", "timeout") and not outcome.seams
        if is_anomaly and is_new and len(case.calls) <= 2 and len(result.anomalies) < 3:
            result.anomalies.append((case, outcome))
        reaches_more = not outcome.covered <= self._reached
        # A crash may only want a listener, and it takes a description to see who emits.
        if outcome.status != "timeout" and (reaches_more or (outcome.status == "crashed" and is_new)):
            (outcome,) = self._runner.probe([case], describe=True)
            if reaches_more:
                self._admit(function, case, outcome)
        is_promising = mends or reaches_more or is_new or outcome.seams
        if mends < MAX_MENDS * (1 + any(doubled(case))) and (is_promising or self._random.random() < 0.4):
            mended = Changes(self._known, function, case, outcome).mended()
            gets_further = reaches_more or is_new
            may_lead = not ground.leader and (gets_further or (is_leader and mends <= LEADING_MENDS))
            if mended and may_lead and any(doubled(mended)):
                ground.leader = mended, 1 if gets_further else mends + 1
            elif mended:
                ground.queue.appendleft((mended, mends + 1))

    def _admit(self, function: Function, case: Case, outcome: Outcome) -> None:
        ground, memory = self._grounds[function.id], self._known.memory
        case = as_far_as_run(case, outcome)  # on fresh modules it may have ended sooner
        if not case.calls:
            return
        first = outcome.covered - self._passed
        self._reached |= outcome.covered
        frontier = {arm for goal in first for arm in self._other_arms.get(goal, ())}
        ground.entries.append(_Entry(case, outcome, frontier if outcome.status == "ok" else frontier | first))
        if outcome.status == "ok":
            memory.learn_values(case, outcome, meaningful=False)
            memory.learn_objects(case, outcome)
            if case.fixtures(*REPLACEMENTS) and not outcome.raised and len(first) > 1:
                ground.scene = surroundings_of(case)
        changes = Changes(self._known, function, case, outcome)
        ground.queue.extend((changed, 0) for changed in (*changes.other_sides(), *changes.boundaries()))
        ground.queue.extend((longer, 0) for longer in Driving(self._known, function, case, outcome).steps())
        ground.queue.extendleft((likely, 0) for likely in self._set_ups.next_tries(case, outcome))
        hints = self._random.sample(outcome.hints, min(len(outcome.hints), 6))
        ground.queue.extend((changed, 0) for hint in hints if (changed := changes.follow(hint)))

    def _batch(self, function: Function, ground: _Ground) -> list[tuple[Case, int]]:
        """Cases that have not run before. Empty when the function has no more to offer."""
        leader, ground.leader = ground.leader, None
        if leader and (led := sendable(leader[0])) and (key := hash(dumps(led))) not in self._tried:
            self._tried.add(key)
            return [(led, leader[1])]
        if (ground.called or len(ground.failures) > BATCH) and self._worth.is_bare_class(function):
            return []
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
                case = (Driving if function.entry else Changes)(self._known, function, entry.case, entry.outcome).any()
            if case and (case := sendable(case)) and (key := hash(dumps(case))) not in self._tried:
                self._tried.add(key)
                jobs.append((case, mends))
                if len(jobs) == BATCH:
                    break
        return jobs

    def _new_call(self, function: Function, careful: bool) -> Case | None:
        if not careful and (built := self._set_ups.call(function)):
            return self._arranged(built, function, careful)
        scene = self._grounds[function.id].scene
        if careful or (scene.statements and self._random.random() < 0.2):
            scene = Case(())
        draft = draft_for(self._known, function, scene, None, len(scene.statements))
        draft.careful = careful
        return self._arranged(draft.finish(scene), function, careful) if draft.call_public(function) else None

    def _arranged(self, case: Case, function: Function, careful: bool) -> Case | None:
        return (sent := sendable(case)) and arranged(sent, function, self._known, careful)


def as_far_as_run(case: Case, outcome: Outcome) -> Case:
    return Case(case.statements[: len(outcome.results)]) if outcome.results else case
