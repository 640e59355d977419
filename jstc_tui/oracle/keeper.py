"""From a case to a test, stage by stage. It remembers what the tests so far have done."""

import hashlib
from collections.abc import Set
from dataclasses import replace
from functools import partial

from jstc_tui.cases.callees import Callees
from jstc_tui.cases.editing import is_one_chain, renumbered
from jstc_tui.cases.input_profiles import InputProfiles
from jstc_tui.cases.surroundings import Side, sides_set, sides_taken, with_variables_read
from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.domain.case import Call, Case, Wait
from jstc_tui.domain.code import Function, Index, is_field
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import Runner, never, syntax_of
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.records import dumps
from jstc_tui.domain.tests import Origin, Test
from jstc_tui.oracle import titles
from jstc_tui.oracle.aims import Aim
from jstc_tui.oracle.choosing import chosen_checks
from jstc_tui.oracle.exports import exports_case, exports_title
from jstc_tui.oracle.exposing import tidied, with_waits
from jstc_tui.oracle.mutants import FEWEST, Mutants, fully_checked
from jstc_tui.oracle.naturals import Naturals
from jstc_tui.oracle.reductions import CallSignatures
from jstc_tui.oracle.shrinking import shrunk
from jstc_tui.oracle.steadying import Refused, passing, steadied

SENTINEL_GOALS = 4000  # a test that covers more is too slow to run after every other
NO_GAIN = "it adds nothing to the tests so far"


class Keeper:
    def __init__(self, index: Index, runner: Runner, vocabulary: Vocabulary | None = None) -> None:
        self._index, self._runner = index, runner
        self._callees, self._profiles, self._mutants = Callees(index), InputProfiles(index), Mutants(runner)
        self._naturals = Naturals(index, self._profiles, vocabulary)
        self.expect = self._mutants.expect
        self._tested: set[str] = set()
        self._returning: set[str] = set()  # those with a test that expects no error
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
            probed = passing(self._runner.probe([case], stop, describe=True)[0])
            is_wanted = force or bool(self._new_sides(case, probed))
            if origin == "search":
                case, probed = self._shrunk(case, self._aim(case, probed, function_id, done, force), stop)
            test = self._test(case, probed, function_id, origin, done, is_wanted)
        except Refused as refusal:
            return str(refusal)
        if among is not None and among.isdisjoint((test.function, *test.calls)):
            return "it calls none of the chosen functions"
        self._count(test)
        self._kept[test.id] = test
        if not test.stateful and len(test.covers) < SENTINEL_GOALS:
            self._sentinels[any(isinstance(statement, Wait) for statement in test.case.statements)] = test.case
        return replace(test, title=title or test.title, scenario=scenario)

    def remeasure(self, test: Test) -> Test | Outcome:
        """The test with its goals as they are now, or the outcome that shows it failing."""
        outcome = self._runner.observe(test.case)
        if outcome.status != "ok":
            return outcome
        if with_variables_read(test.case, outcome) != test.case:
            return replace(outcome, status="unsafe", error="it reads a variable that it does not set")
        self._count(test)
        mutants = self._mutants.likeliest(outcome, outcome, self._index.by_id.get(test.function), frozenset())
        return replace(test, covers=outcome.covered, kills=frozenset(self._runner.kills(test.case, mutants)))

    def exports_test(self, file: str) -> Test | str:
        try:
            case, outcome = exports_case(self._runner, self._index.by_path[file])
        except Refused as refusal:
            return str(refusal)
        return Test(_digest(case), file, exports_title(case), case, "search", outcome.covered)

    def _aim(self, case: Case, probed: Outcome, function_id: str, done: Set[int], force: bool) -> Aim:
        gain, sides = probed.covered - done, self._new_sides(case, probed)
        # A call that has nothing to do with the gain must not be kept just to be the function's first test.
        needs_call = (force or self._would_be_first(function_id, probed)) and (is_one_chain(case) or not gain)
        if gain or needs_call or sides:
            calls = {name for name, one in self._functions(case, probed).items() if one.id == function_id}
            return Aim(probed, gain, calls if needs_call else set(), sides)
        checked, outcome = fully_checked(self._runner, case, probed)
        mutants = self._mutants.likeliest(outcome, probed, None, done) if outcome.status == "ok" else []
        if killed := tuple(self._mutants.kills(checked, mutants)):
            return Aim(probed, mutants=killed[:FEWEST])
        raise Refused(NO_GAIN)

    def _shrunk(self, case: Case, aim: Aim, stop: Stop) -> tuple[Case, Outcome]:
        signatures = CallSignatures(self._functions(case, aim.original), self._profiles, syntax_of(case, self._runner))
        is_met = partial(aim.is_met, runner=self._runner, sides_of=self._new_sides, stop=stop)
        smaller = self._naturals.natural(shrunk(case, signatures.reductions, is_met), signatures.functions, is_met)
        if (smaller := renumbered(smaller)) != case:
            (fresh,) = self._runner.probe([smaller], stop, describe=True)
            if fresh.status == "ok" and aim.goals <= fresh.covered:
                return smaller, fresh
        return case, aim.original

    def _test(
        self, case: Case, probed: Outcome, function_id: str, origin: Origin, done: Set[int], is_wanted: bool
    ) -> Test:
        called = [function for _, function in self._callees.public(case, probed)]
        function = self._subject(function_id, called, origin, probed)
        steady = steadied(self._runner, case, probed)
        kills = self._mutants.kills(steady.case, self._mutants.likeliest(steady.outcome, probed, function, done))
        checks, killed = chosen_checks(steady.case, len(case.checks), kills)
        gain = steady.outcome.covered - done
        is_first = function in called and function is not None and self._would_be_first(function.id, probed)
        if not (is_wanted or gain or killed or is_first):
            raise Refused(NO_GAIN)
        if not (checks or case.opaque):
            raise Refused("nothing about it can be asserted")
        final, outcome = self._as_saved(Case(steady.case.statements, checks), steady.outcome, case)
        id, subject = _digest(final.statements), function.id if function else function_id
        if (earlier := self._kept.get(id)) and not is_wanted:
            final = Case(final.statements, tuple(dict.fromkeys((*earlier.case.checks, *final.checks))))
            killed |= earlier.kills
        goals = [self._runner.goals[goal] for goal in sorted(gain)]
        siblings = [test for test in self._kept.values() if test.function == subject and test.id != id]
        writes_state = any(not is_field(name) for one in called for name in one.writes)
        return Test(
            id=id,
            function=subject,
            title=titles.title(final, function, outcome, goals, siblings, syntax_of(final, self._runner)),
            case=final,
            origin=origin,
            covers=outcome.covered,
            kills=killed,
            calls=tuple(dict.fromkeys(one.id for one in called)),
            stateful=steady.stateful or self._disturbs_others() or writes_state,
        )

    def _as_saved(self, case: Case, outcome: Outcome, original: Case) -> tuple[Case, Outcome]:
        spelt_out = with_waits(case, outcome)
        for final in dict.fromkeys((tidied(spelt_out, original), spelt_out)):  # a listener may be what keeps it passing
            (again,) = self._runner.probe([final], describe=True)
            if again.status == "ok":
                return final, replace(outcome, results=again.results)
        raise Refused(again.error or "it does not pass as it would be saved")

    def _count(self, test: Test) -> None:
        self._tested.add(test.function)
        self._sides |= sides_set(test.function, test.case)
        if not test.case.expects_error:
            self._returning.add(test.function)

    def _would_be_first(self, function_id: str, outcome: Outcome) -> bool:
        """Its function's first test, or the first that ends without an error."""
        return function_id not in (self._tested if outcome.raised else self._returning)

    def _new_sides(self, case: Case, outcome: Outcome) -> set[Side]:
        """Those of its last call."""
        called = self._callees.public(case, outcome)
        return sides_taken(called[-1][1], outcome) - self._sides if called and is_one_chain(case) else set()

    def _functions(self, case: Case, outcome: Outcome) -> dict[str, Function]:
        """By the name of each call's result."""
        return {
            call.name: function
            for position, call in enumerate(case.statements)
            if isinstance(call, Call) and (function := self._callees.of_statement(case, outcome, position))
        }

    def _disturbs_others(self) -> bool:
        """Whether an earlier test fails on the modules as the last run left them."""
        return any(self._runner.observe(case, fresh=False).status != "ok" for case in self._sentinels.values())

    def _subject(self, function_id: str, called: list[Function], origin: Origin, outcome: Outcome) -> Function | None:
        """Search wanders, so its tests belong to the last public function that they call."""
        intended = self._index.by_id.get(function_id)
        stays = intended in called and (origin != "search" or self._would_be_first(function_id, outcome))
        return intended if stays or not called else called[-1]


def _digest(value: object) -> str:
    return hashlib.sha256(dumps(value)).hexdigest()[:12]
