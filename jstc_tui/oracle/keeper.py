"""From a case to a test, stage by stage. It remembers what the tests so far have done."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Set
from dataclasses import replace
from functools import cached_property, partial

from jstc_tui.cases.editing import is_one_chain, name_of, renumbered
from jstc_tui.cases.input_profiles import EMPTY
from jstc_tui.cases.surroundings import Side, sides_set, sides_taken, with_variables_read, without_terminal
from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.domain.case import Case, Check, Let, Ref, Wait
from jstc_tui.domain.code import Function, Index, is_field
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import Runner, never, syntax_of
from jstc_tui.domain.machines import TERMINAL_VARIABLES
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.records import dumps
from jstc_tui.domain.tests import Origin, Test
from jstc_tui.oracle import titles
from jstc_tui.oracle.aims import Aim, Target
from jstc_tui.oracle.choosing import chosen_checks
from jstc_tui.oracle.driving import main_checks, passed_through
from jstc_tui.oracle.effects import act_of, telling
from jstc_tui.oracle.exposing import tidied, with_waits
from jstc_tui.oracle.fields import with_agreed_ids, with_answers, with_shown_fields
from jstc_tui.oracle.flaws import Flaws
from jstc_tui.oracle.mutants import FEWEST, Mutants
from jstc_tui.oracle.naturals import Naturals
from jstc_tui.oracle.replies import Filling
from jstc_tui.oracle.steadying import Refused, on_any_terminal, passing, steadied
from jstc_tui.oracle.worth import BREACH, CONTRIVED, FATAL, GRAVE, HOLLOW, OPTION, Appraisal, Worth

SENTINEL_GOALS = 4000  # a test that covers more is too slow to run after every other
MOST_SHARED_KILLS = 30
NO_GAIN = "it adds nothing to the tests so far"
UNCHOSEN = "it calls none of the chosen functions"


class Keeper:
    def __init__(
        self,
        index: Index,
        runner: Runner,
        vocabulary: Vocabulary | None = None,
        worth: Worth | None = None,
        allowed: Callable[[Case], tuple[Check, ...]] = lambda case: case.checks,
    ) -> None:
        """`allowed` gives those of a case's checks that expect no suspected bug."""
        self._allowed = allowed
        self._index, self._runner, self._worth = index, runner, worth or Worth(index, runner)
        self._contract, self._mutants = self._worth.contract, Mutants(runner)
        self._naturals = Naturals(index, self._contract.profiles, vocabulary)
        self._flaws = Flaws(runner, self._worth, self._naturals)
        self.expect = self._mutants.expect
        self._aspects: dict[str, set[str]] = defaultdict(set)
        self._flawed: set[int] = set()  # goals that only tests with grave flaws reach
        self._sides: set[Side] = set()
        self._kept: dict[str, Test] = {}
        self._sentinels: dict[bool, Case] = {}  # the latest test that waits, and the latest that does not

    def keep(
        self,
        case: Case,
        function_id: str,
        origin: Origin,
        done: Set[int],
        *,
        title: str = "",
        scenario: str = "",
        force: bool = False,
        among: Set[str] | None = None,
        stop: Stop = never,
    ) -> Test | str:
        """A test, or why there is none. Unless forced, it must cover or kill something that is not `done`.

        With `among`, it must call one of those functions.
        """
        case = Case(tuple(statement for statement in case.statements if not isinstance(statement, Wait)), case.checks)
        try:
            if among is not None and not self._enters_any(among, case):
                raise Refused(UNCHOSEN)  # before the cost of shrinking it
            if origin == "search":
                case = self._refined(case, function_id, done, force, stop)
            elif origin != "user" and not (case.checks or case.opaque):
                case = self._worth.essential(case)
            probed = passing(self._runner.probe([case], stop, describe=True)[0])
            if origin in ("documented", "user"):
                self._contract.learn(case, probed)
            elif not self._worth.is_valid(case, probed, probed.covered - done):
                raise Refused(BREACH)
            is_wanted = force or bool(self._new_sides(case, probed))
            test = self._test(case, probed, function_id, origin, done, is_wanted, stop)
        except Refused as refusal:
            return str(refusal)
        if among is not None and among.isdisjoint((test.function, *test.calls)):
            return UNCHOSEN
        self._count(test)
        self._kept[test.id] = test
        self._flawed = self._flawed | (test.covers - done) if test.flaws >= GRAVE else self._flawed - test.covers
        if not test.stateful and len(test.covers) < SENTINEL_GOALS:
            self._sentinels[any(isinstance(statement, Wait) for statement in test.case.statements)] = test.case
        return replace(test, title=title or test.title, scenario=scenario)

    def revised(self, test: Test, done: Set[int], stop: Stop = never) -> Test | None:
        """Its stand-in with the values that have come to be known since, if those take the same path."""
        case = Case(tuple(statement for statement in test.case.statements if not isinstance(statement, Wait)))
        if (appraisal := self._worth.appraised(case)).objection:
            return None
        probed, kills = appraisal.outcome, test.kills - done
        aim = Aim(appraisal, probed.covered, aspects=appraisal.aspects, mutants=tuple(sorted(kills)))
        functions = {name_of(case.statements[at]): one for at, one in self._contract.functions(case, probed).items()}
        target = Target(aim, self._runner, self._worth, self._new_sides, stop)
        if (better := target.improved(case, lambda works: self._naturals.natural(case, functions, works))) == case:
            return None
        self._kept.pop(test.id, None)  # or the title would be made to differ from its own
        self.expect(kills)
        try:
            new = self._test(better, self._appraised(better).outcome, test.function, test.origin, done, True, stop)
        except Refused:
            new = test
        is_as_good = new.function == test.function and test.covers <= new.covers and kills <= new.kills
        new = new if is_as_good and new.flaws <= test.flaws else test
        self._kept[new.id] = new
        return None if new is test else new

    def well_tested(self, done: Set[int]) -> Set[int]:
        """Search goes on for the others, and pruning then prefers the better test."""
        return done - self._flawed if self._flawed else done

    def remeasure(self, test: Test) -> Test | Outcome:
        """The test with its goals as they are now, or the outcome that shows it failing."""
        outcome = self._runner.observe(test.case)
        if outcome.status != "ok":
            return outcome
        supplied = with_variables_read(test.case, outcome)
        if without_terminal(supplied, self._named) != without_terminal(test.case, self._named):
            return replace(outcome, status="unsafe", error="it reads a variable that it does not set")
        self._count(test)
        mutants = self._mutants.likeliest(outcome, outcome, self._index.by_id.get(test.function), frozenset())
        return replace(test, covers=outcome.covered, kills=frozenset(self._runner.kills(test.case, mutants)))

    @cached_property
    def _named(self) -> set[str]:
        """The variables of a terminal that the project's own code may compare with anything."""
        return {name for name in TERMINAL_VARIABLES for one in self._index.functions if name in one.source}

    def _appraised(self, case: Case) -> Appraisal:
        appraisal = self._worth.appraised(Case(case.statements))
        if appraisal.objection:
            raise Refused(appraisal.objection)
        return appraisal

    def _refined(self, case: Case, function_id: str, done: Set[int], force: bool, stop: Stop) -> Case:
        """With nothing that its aim or its assertions do not need, and with values that a person would choose."""
        self._appraised(case)
        if not self._worth.appraised(written := self._worth.written_out(case)).objection:
            case = written
        case = self._worth.essential(case)
        case = self._worth.with_one_option(case, self._appraised(case).outcome.covered - done)
        aim = self._aim(case, function_id, done, force)
        target = Target(aim, self._runner, self._worth, self._new_sides, stop)
        case = target.reduced(case)
        leaner = self._worth.without_idle_inputs(self._worth.essential(case), aim.goals)
        if leaner != case:
            target = replace(target, aim=self._aim(leaner, function_id, done, force))
            case = target.reduced(leaner)
        probed = self._appraised(case).outcome
        functions = {name_of(case.statements[at]): one for at, one in self._contract.functions(case, probed).items()}
        filling = partial(Filling, self._runner, functions, self._contract.profiles)
        filled = target.improved(case, lambda works: filling(works).of(case))
        filled = target.improved(filled, partial(with_answers, filled, self._worth))
        filled = target.improved(filled, partial(with_shown_fields, filled, functions, self._worth))
        natural = target.improved(filled, lambda works: self._naturals.natural(filled, functions, works))
        natural = target.improved(natural, partial(with_agreed_ids, natural, functions, self._worth))
        worded = target.improved(natural, lambda works: filling(works).worded(natural))
        return renumbered(target.improved(worded, lambda works: filling(works).agreed(worded)))

    def _aim(self, case: Case, function_id: str, done: Set[int], force: bool) -> Aim:
        appraisal = self._appraised(case)
        probed = appraisal.outcome
        gain: Set[int] = probed.covered - done - self._worth.of_setters(case, probed)
        sides = self._new_sides(case, probed)
        function = self._worth.subject(case, probed, function_id, gain)
        aspects = appraisal.aspects - self._aspects[function.id] if function else set()
        gain = self._without_set_up(case, gain) or gain
        if force or gain or sides or aspects:
            # A smaller case may be free of options, and so show the function's plain use instead.
            plain = {aspect for aspect in aspects if not (gain and aspect.startswith(OPTION))}
            return Aim(appraisal, gain, function.id if function and (force or aspects) else "", plain, sides)
        mutants = self._mutants.likeliest(appraisal.observed, probed, None, done)
        if killed := tuple(self._mutants.kills(appraisal.checked, mutants)):
            return Aim(appraisal, mutants=killed[:FEWEST])
        raise Refused(NO_GAIN)

    def _without_set_up(self, case: Case, gain: Set[int]) -> Set[int]:
        """A test gets the plainest set-up that its act needs. What an odd one reaches is left to another test."""
        before = Case(case.statements[: act_of(case)])
        return gain - self._runner.probe([before])[0].covered if gain and before.calls else gain

    def _test(
        self, case: Case, probed: Outcome, function_id: str, origin: Origin, done: Set[int], is_wanted: bool, stop: Stop
    ) -> Test:
        called = [function for _, function in self._contract.callees.public(case, probed)]
        intended = self._index.by_id.get(function_id)
        found = self._worth.subject(case, probed, function_id, probed.covered - done)
        function = intended if found is None or (intended in called and origin != "search") else found
        function = self._property_read(case, probed) or function
        if origin == "search" and not (found or (intended and self._enters(intended, probed))):
            raise Refused(HOLLOW)
        if origin == "documented" and function:
            function = self._worth.featured(case, probed, function)
        # What a person wrote is theirs to judge.
        is_stated = origin == "user" or (origin == "documented" and bool(case.checks)) or case.opaque
        appraisal = self._worth.appraised(Case(case.statements)) if is_stated else self._appraised(case)
        flaws = 0 if is_stated else self._worth.flaws(case)
        if origin == "documented":
            flaws = min(flaws, GRAVE - 1)
        elif origin in ("search", "relation"):
            flaws += self._flaws.of_literals(case)
        self._weigh(flaws, appraisal, done, is_wanted and not (origin == "relation" and flaws >= GRAVE))
        steady = steadied(self._runner, case, probed, stop)
        acting = self._contract.functions(case, probed).get(act_of(case))
        own, effects = steady.case.checks[: len(case.checks)], self._worth.causes.of(steady.case, acting)
        effects = effects if origin == "user" else self._allowed(Case(steady.case.statements, effects))
        checked = Case(steady.case.statements, (*own, *(check for check in effects if check not in own)))
        effects = telling(checked, acting)
        if not (effects or is_stated) or (origin == "relation" and _compares_nothing(case, probed)):
            raise Refused(HOLLOW)
        tried = self._mutants.likeliest(steady.outcome, probed, function, done)
        kills = self._mutants.kills(checked, tried)
        lines = (
            (function.file, function.line, function.end_line)
            if function and function.kind != "constructor"
            else ("", 0, 0)
        )
        central = {goal.id for goal in self._runner.goals.within(*lines)}
        kin = (test.case for test in self._kept.values() if function and test.function == function.id)
        main = main_checks(checked, effects, kin)
        effects = self._worth.owed_to_set_up(case, effects) or checked.checks
        checks, killed = chosen_checks(checked, len(own), effects, kills, central, main)
        gain = steady.outcome.covered - done
        aspects = _aspects(case, origin, appraisal)
        is_first = function in called and function is not None and not aspects <= self._aspects[function.id]
        if not (is_wanted or gain or killed or is_first):
            raise Refused(NO_GAIN)
        if not (checks or case.opaque):
            raise Refused(HOLLOW)
        chosen = replace(steady, case=Case(checked.statements, checks))
        final, outcome = self._as_saved(*on_any_terminal(self._runner, chosen, self._named), case)
        if not (is_stated or case.checks):
            flaws += self._flaws.of_assertions(final, outcome, gain, tried, killed)
            self._weigh(flaws, appraisal, done, is_wanted)
        id, subject = _digest(final.statements), function.id if function else function_id
        if (earlier := self._kept.get(id)) and not is_wanted:
            final = Case(final.statements, tuple(dict.fromkeys((*earlier.case.checks, *final.checks))))
            killed |= earlier.kills
        killed |= self._shared_kills(final, outcome, id)
        siblings = [test for test in self._kept.values() if test.function == subject and test.id != id]
        writes_state = any(not is_field(name) for one in called for name in one.writes)
        called += passed_through(called, outcome.covered, self._index, self._runner.goals)
        title = titles.title(final, function, outcome, self._runner.goals, siblings, syntax_of(final, self._runner))
        return Test(
            id=id,
            function=subject,
            title=title,
            case=final,
            origin=origin,
            covers=outcome.covered,
            kills=killed,
            calls=tuple(dict.fromkeys(one.id for one in called)),
            stateful=steady.stateful or self._disturbs_others() or writes_state,
            aspects=aspects,
            flaws=max(flaws, GRAVE) if origin == "search" and titles.is_vague(title) else flaws,
        )

    def _property_read(self, case: Case, outcome: Outcome) -> Function | None:
        """The public getter that a case ends with."""
        act = case.statements[act_of(case)]
        member = act.value.path[-1:] if isinstance(act, Let) and isinstance(act.value, Ref) else ()
        getters = (one for one in self._index.public if one.kind == "getter" and (one.member,) == member)
        return next((one for one in getters if self._enters(one, outcome)), None)

    def _enters_any(self, ids: Set[str], case: Case) -> bool:
        outcome = self._worth.appraised(Case(case.statements)).outcome
        called = self._contract.functions(case, outcome).values()
        return any(one.id in ids for one in called) or any(self._enters(self._index.by_id[id], outcome) for id in ids)

    def _enters(self, function: Function, outcome: Outcome) -> bool:
        goals = self._runner.goals.within(function.file, function.line, function.end_line)
        return not goals or any(goal.id in outcome.covered for goal in goals)

    def _as_saved(self, case: Case, outcome: Outcome, original: Case) -> tuple[Case, Outcome]:
        spelt_out = with_waits(case, outcome)
        for final in dict.fromkeys((tidied(spelt_out, original), spelt_out)):  # a listener may be what keeps it passing
            (again,) = self._runner.probe([final], describe=True)
            if again.status == "ok":
                return final, replace(outcome, results=again.results)
        raise Refused(again.error or "it does not pass as it would be saved")

    def _shared_kills(self, case: Case, outcome: Outcome, id: str) -> frozenset[int]:
        """Those of earlier tests that go no further than this one, so that pruning can see who repeats whom."""
        within = (one for one in reversed(self._kept.values()) if one.id != id and one.covers <= outcome.covered)
        shared: list[int] = []
        for test in within:
            if test.kills <= outcome.infected and len(shared) + len(test.kills) <= MOST_SHARED_KILLS:
                shared += sorted(test.kills.difference(shared))
        return frozenset(self._runner.kills(case, shared) if shared else ())

    def _weigh(self, flaws: int, appraisal: Appraisal, done: Set[int], is_wanted: bool) -> None:
        """The more flaws, the more a test must add."""
        gain = appraisal.outcome.covered - done
        is_clean = flaws <= (not appraisal.is_rich) or (flaws < GRAVE and bool(gain))
        if flaws >= FATAL or not (is_clean or is_wanted or not gain <= self._flawed):
            raise Refused(CONTRIVED)

    def _count(self, test: Test) -> None:
        self._aspects[test.function] |= test.aspects
        self._sides |= sides_set(test.function, test.case)

    def _new_sides(self, case: Case, outcome: Outcome) -> set[Side]:
        """Those of its last call."""
        called = [function for function in self._contract.functions(case, outcome).values() if function.public]
        return sides_taken(called[-1], outcome) - self._sides if called and is_one_chain(case) else set()

    def _disturbs_others(self) -> bool:
        """Whether an earlier test fails on the modules as the last run left them."""
        return any(self._runner.observe(case, fresh=False).status != "ok" for case in self._sentinels.values())


def _compares_nothing(case: Case, outcome: Outcome) -> bool:
    """Any two functions that only act give the same."""
    results = zip(map(name_of, case.statements), outcome.results, strict=False)
    void = {name for name, one in results if (one.resolved_type or one.type) in EMPTY}
    sides = [side for check in case.checks for side in (check.subject, check.expected)]
    return any(isinstance(side, Ref) and not side.path and side.name in void for side in sides)


def _aspects(case: Case, origin: Origin, appraisal: Appraisal) -> frozenset[str]:
    """Examples that take different paths show different features. A relation is no test of a function's plain use."""
    if origin == "documented" and (case.checks or appraisal.is_rich):
        return appraisal.aspects | {f"example {_digest((appraisal.outcome.covered, appraisal.outcome.infected))}"}
    if origin == "relation" and case.checks:
        return frozenset({f"relation {_digest(case.calls[-1].callee.path)}"})
    return appraisal.aspects


def _digest(value: object) -> str:
    return hashlib.sha256(dumps(value)).hexdigest()[:12]
