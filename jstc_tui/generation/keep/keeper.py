"""From a case to a test."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace

from jstc_tui.domain.case import Call, Case, Check, Export, Lit, Wait
from jstc_tui.domain.code import Function, Index, SourceFile
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import Runner, never
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.records import dumps
from jstc_tui.domain.tests import Origin, Test
from jstc_tui.generation import titles
from jstc_tui.generation.editing import Callees, control, is_one_chain, renumbered
from jstc_tui.generation.input_profiles import InputProfiles
from jstc_tui.generation.keep.choosing import chosen_checks, loosened, sharpened
from jstc_tui.generation.keep.exposing import controlled, exposed, tidied, with_waits
from jstc_tui.generation.keep.shrinking import CallSignatures, shrunk
from jstc_tui.generation.surroundings import Side, sides_set, sides_taken, with_fixed_clock, with_variables_read

# In the runner's cost. A project's mutants share the first figure, so that large ones leave time for coverage.
MUTANT_BUDGET, LEAST_FOR_A_TEST, MOST_FOR_A_TEST = 20_000_000, 8_000, 50_000
MUTANTS_HELD = 3  # while shrinking a case that is there for mutants alone
SENTINEL_GOALS = 4000  # a test that covers more is too slow to run after every other
MAX_EXPORT_CHECKS = 6
LOOSENINGS = 2  # from a record to its fields, and from a field to its type
VARIABLE_ROUNDS = 4  # setting one variable may lead the code to read another
NO_GAIN = "it adds nothing to the tests so far"


@dataclass(frozen=True)
class _Asserted:
    """A case with every check that holds whenever and wherever it runs."""

    case: Case
    outcome: Outcome
    stateful: bool = False


@dataclass(frozen=True)
class _Aim:
    """What a case is kept for, and must still do once shrunk."""

    goals: Set[int] = frozenset()
    function: str = ""
    mutants: tuple[int, ...] = ()
    sides: Set[Side] = frozenset()


class Keeper:
    def __init__(self, index: Index, runner: Runner) -> None:
        self._index, self._runner = index, runner
        self._callees = Callees(index)
        self._profiles = InputProfiles(index)
        self._tested: set[str] = set()
        self._returning: set[str] = set()  # those with a test that expects no error
        self._sides: set[Side] = set()
        self._kept: dict[str, Test] = {}
        self._sentinels: dict[bool, Case] = {}  # the latest test that waits, and the latest that does not
        self._survivals: Counter[int] = Counter()
        self._cost = 0

    @property
    def effort(self) -> int:
        return self._cost // 1000

    def expect(self, mutants: Set[int]) -> None:
        """Search has seen these killed, so they are tried first."""
        for mutant in mutants:
            self._survivals[mutant] = -1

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
        before = self._runner.cost
        try:
            case = Case(
                tuple(statement for statement in case.statements if not isinstance(statement, Wait)), case.checks
            )
            test = self._keep(case, function_id, origin, done, force, stop)
        finally:
            self._cost += self._runner.cost - before
        if isinstance(test, str):
            return test
        if among is not None and among.isdisjoint((test.function, *test.calls)):
            return "it calls none of the chosen functions"
        self._count(test)
        self._kept[test.id] = test
        if not test.stateful and len(test.covers) < SENTINEL_GOALS:
            self._sentinels[any(isinstance(statement, Wait) for statement in test.case.statements)] = test.case
        return replace(test, title=title or test.title, scenario=scenario)

    def _count(self, test: Test) -> None:
        self._tested.add(test.function)
        self._sides |= sides_set(test.function, test.case)
        if not test.case.expects_error:
            self._returning.add(test.function)

    def _would_be_first(self, function_id: str, outcome: Outcome) -> bool:
        """Its function's first test, or the first that ends without an error."""
        return function_id not in (self._tested if outcome.raised else self._returning)

    def _keep(
        self, case: Case, function_id: str, origin: Origin, done: Set[int], force: bool, stop: Stop
    ) -> Test | str:
        (outcome,) = self._runner.probe([case], stop, describe=True)
        if outcome.status != "ok":
            return outcome.error or "a check fails"
        sides = self._new_sides(case, outcome)
        if origin == "search":
            gain = outcome.covered - done
            # A call that has nothing to do with the gain must not be kept just to be the function's first test.
            needs_call = (force or self._would_be_first(function_id, outcome)) and (is_one_chain(case) or not gain)
            aim = _Aim(gain, function_id if needs_call else "", sides=sides)
            if not (aim.goals or aim.function or aim.sides):
                aim = _Aim(mutants=tuple(self._killed(case, outcome, done)[:MUTANTS_HELD]))
                if not aim.mutants:
                    return NO_GAIN
            case, outcome = self._shrink(case, outcome, aim, stop)
        return self._test(case, outcome, function_id, origin, done, force or bool(sides))

    def _new_sides(self, case: Case, outcome: Outcome) -> set[Side]:
        """Those of its last call."""
        called = self._callees.public(case, outcome)
        return sides_taken(called[-1][1], outcome) - self._sides if called and is_one_chain(case) else set()

    def _killed(self, case: Case, probed: Outcome, done: Set[int]) -> list[int]:
        case = exposed(case, probed)
        seen = self._runner.observe(case)
        mutants = self._mutants(seen, probed, None, done) if seen.status == "ok" else []
        killed = list(self._runner.kills(Case(case.statements, seen.observed), mutants))
        self._survived(mutants, killed)
        return killed

    def _survived(self, tried: Sequence[int], killed: Iterable[int]) -> None:
        self._survivals.update(mutant for mutant in set(tried).difference(killed) if self._survivals[mutant] >= 0)

    def _shrink(self, case: Case, outcome: Outcome, aim: _Aim, stop: Stop) -> tuple[Case, Outcome]:
        functions = {
            call.name: function
            for position, call in enumerate(case.statements)
            if isinstance(call, Call) and (function := self._callees.of_statement(case, outcome, position))
        }
        must_call = {name for name, function in functions.items() if function.id == aim.function}
        endings = (outcome.results[-1].how, "returned", "resolved")

        def still_works(candidate: Case) -> bool:
            names = {call.name for call in candidate.calls}
            if not names or (must_call and must_call.isdisjoint(names)):
                return False
            (seen,) = self._runner.probe([candidate], stop, describe=bool(aim.mutants))
            ran_through = len(seen.results) == len(candidate.statements) and seen.results[-1].how in endings
            if ran_through and seen.results[-1].garbled and not outcome.results[-1].garbled:
                return False
            if not (seen.status == "ok" and ran_through and aim.goals <= seen.covered):
                return False
            if not aim.sides <= self._new_sides(candidate, seen):
                return False
            if not aim.mutants:
                return True
            if not outcome.infected.intersection(aim.mutants) <= seen.infected:
                return False
            watched = exposed(candidate, seen)
            checked = Case(watched.statements, self._runner.observe(watched).observed)
            return len(self._runner.kills(checked, aim.mutants)) == len(aim.mutants)

        smaller = renumbered(shrunk(case, still_works, CallSignatures(functions, self._profiles)))
        if smaller != case:
            (fresh,) = self._runner.probe([smaller], stop, describe=True)
            if fresh.status == "ok" and aim.goals <= fresh.covered:
                return smaller, fresh
        return case, outcome

    def _test(
        self, case: Case, probed: Outcome, function_id: str, origin: Origin, done: Set[int], force: bool
    ) -> Test | str:
        called = [function for _, function in self._callees.public(case, probed)]
        function = self._subject(function_id, called, origin, probed)
        asserted = self._assert(case, probed)
        if isinstance(asserted, str):
            return asserted
        full, outcome = asserted.case, asserted.outcome
        kills = self._runner.kills(full, mutants := self._mutants(outcome, probed, function, done))
        self._survived(mutants, kills)
        positions = chosen_checks(full, len(case.checks), kills) if not case.opaque else list(range(len(case.checks)))
        killed = frozenset(
            mutant for mutant, failing in kills.items() if not failing or failing.intersection(positions)
        )
        gain = outcome.covered - done
        is_first = function in called and function is not None and self._would_be_first(function.id, probed)
        if not (force or gain or killed or is_first):
            return NO_GAIN
        if not (positions or case.opaque):
            return "nothing about it can be asserted"
        spelt_out = with_waits(Case(full.statements, tuple(full.checks[at] for at in positions)), outcome)
        for final in dict.fromkeys((tidied(spelt_out, case), spelt_out)):  # a listener may be what keeps it passing
            (again,) = self._runner.probe([final], describe=True)
            if again.status == "ok":
                break
        else:
            return again.error or "it does not pass as it would be saved"
        outcome = replace(outcome, results=again.results)
        stateful = asserted.stateful or self._disturbs_others()
        if (earlier := self._kept.get(_digest(final.statements))) and not force:
            final = Case(final.statements, tuple(dict.fromkeys((*earlier.case.checks, *final.checks))))
            killed |= earlier.kills
        goals = [self._runner.goals[goal] for goal in sorted(gain)]
        id, subject = _digest(final.statements), function.id if function else function_id
        siblings = [test for test in self._kept.values() if test.function == subject and test.id != id]
        writes_state = any(not name.startswith("this.") for one in called for name in one.writes)
        return Test(
            id=id,
            function=subject,
            title=titles.title(final, function, outcome, goals, siblings),
            case=final,
            origin=origin,
            covers=outcome.covered,
            kills=killed,
            calls=tuple(dict.fromkeys(one.id for one in called)),
            stateful=stateful or writes_state,
        )

    def _disturbs_others(self) -> bool:
        """Whether an earlier test fails on the modules as the last run left them."""
        return any(self._runner.observe(case, fresh=False).status != "ok" for case in self._sentinels.values())

    def _subject(self, function_id: str, called: list[Function], origin: Origin, outcome: Outcome) -> Function | None:
        """Search wanders, so its tests belong to the last public function that they call."""
        intended = self._index.by_id.get(function_id)
        stays = intended in called and (origin != "search" or self._would_be_first(function_id, outcome))
        return intended if stays or not called else called[-1]

    def _assert(self, case: Case, probed: Outcome) -> _Asserted | str:
        full, outcome = self._supplied(controlled(case if case.opaque else exposed(case, probed), *probed.uses))
        if outcome.status != "ok" or not probed.covered <= outcome.covered:
            full, outcome = self._supplied(controlled(case, *probed.uses))  # the code tells a spy from a function
        asserted = self._stable(full, outcome)
        is_whole = isinstance(asserted, _Asserted) and asserted.case.checks == self._all_checks(full, outcome)
        if "clock" in probed.uses and not is_whole and (fixed := with_fixed_clock(full, probed)) != full:
            steady = self._stable(fixed, self._runner.observe(fixed))
            return asserted if isinstance(steady, str) else steady  # some code waits for the clock to move
        return asserted

    def _supplied(self, case: Case) -> tuple[Case, Outcome]:
        """The case with every variable set that it reads, and how it then runs."""
        for _ in range(VARIABLE_ROUNDS):
            outcome = self._runner.observe(case)
            if (supplied := with_variables_read(case, outcome)) == case:
                return case, outcome
            case = supplied
        return case, Outcome("unsafe", "it reads ever more variables")

    @staticmethod
    def _all_checks(case: Case, outcome: Outcome) -> tuple[Check, ...]:
        stated = {(check.subject, check.expects_error) for check in case.checks}
        new = (check for check in outcome.observed if (check.subject, check.expects_error) not in stated)
        return (*(sharpened(check, outcome.observed) for check in case.checks), *(() if case.opaque else new))

    def _stable(self, case: Case, outcome: Outcome) -> _Asserted | str:
        """Of an observed value that varies, only the parts and the shape that do not are asserted."""
        if outcome.status != "ok":
            return outcome.error or "a check fails"
        checks, stateful = self._all_checks(case, outcome), False
        for _ in range(LOOSENINGS + 1):
            varied = self._varied(Case(case.statements, checks), stateful)
            if isinstance(varied, str):
                return varied
            broken, stateful = varied
            if any(at < len(case.checks) or checks[at].expects_error for at in broken):
                return "its result depends on the time, the place or chance"
            holding = tuple(check for at, check in enumerate(checks) if at not in broken)
            checks = (*holding, *(loose for at in sorted(broken) for loose in loosened(checks[at])))
            if checks == holding:
                break
        return _Asserted(Case(case.statements, holding), outcome, stateful or outcome.stateful)

    def _varied(self, checked: Case, stateful: bool) -> tuple[set[int], bool] | str:
        """The checks that fail elsewhere and later, and whether the case needs fresh modules."""
        broken: set[int] = set()
        variation, wanted = 0, 1
        moves = any(control(statement, "set_variable") for statement in checked.statements)
        while (variation := variation + 1) <= wanted:
            again = self._runner.observe(checked, variation, fresh=stateful)
            # Code that remembers where a variable pointed would, after another test, act on the user's folder.
            if again.status == "unsafe" and moves:
                return again.error
            if again.status != "ok" and not stateful:
                afresh = self._runner.observe(checked, variation)
                stateful = (afresh.status, afresh.broken) != (again.status, again.broken)
                again = afresh
            if again.status != "ok" and not again.broken:
                return again.error if again.status == "unsafe" else f"it is not stable: {again.error}"
            broken.update(again.broken)
            wanted = max(wanted, again.variations)
        return broken, stateful

    def _mutants(self, outcome: Outcome, probed: Outcome, function: Function | None, done: Set[int]) -> list[int]:
        """As many living mutants as the budget allows: near the function first, and those tried least."""
        goals = self._runner.goals
        budget = max(LEAST_FOR_A_TEST, min(MOST_FOR_A_TEST, MUTANT_BUDGET // (len(goals.mutants) or 1)))

        def distance(mutant: int) -> tuple[int, int]:
            is_near = function is not None and goals[mutant].file == function.file
            weight = (1 if mutant in probed.infected else 3) * (1 if is_near else 2)
            return (self._survivals[mutant] + 1) * weight, mutant

        return sorted(outcome.infected - done, key=distance)[: max(MUTANTS_HELD, budget // (outcome.cost + 500))]

    def remeasure(self, test: Test) -> Test | Outcome:
        """The test with its goals as they are now, or the outcome that shows it failing."""
        outcome = self._runner.observe(test.case)
        if outcome.status != "ok":
            return outcome
        if with_variables_read(test.case, outcome) != test.case:
            return replace(outcome, status="unsafe", error="it reads a variable that it does not set")
        self._count(test)
        mutants = self._mutants(outcome, outcome, self._index.by_id.get(test.function), frozenset())
        return replace(test, covers=outcome.covered, kills=frozenset(self._runner.kills(test.case, mutants)))

    def exports_test(self, file: SourceFile | str) -> Test | str:
        """For a module that no other test loads: that it loads, and what it offers."""
        source = self._index.by_path[file] if isinstance(file, str) else file
        checks = tuple(
            Check(Export(source.path, (name,) if name else ()), "type", Lit(type if type in _PLAIN_TYPES else "object"))
            for name, type in source.exports
            if not name.startswith("_") and type not in ("null", "undefined")
        )
        if not checks:
            return "it exports nothing"
        case = Case(
            (), (checks[1:] if len(checks) > 1 and checks[0].expected == Lit("object") else checks)[:MAX_EXPORT_CHECKS]
        )
        outcome = self._runner.observe(case)
        if outcome.status != "ok":
            return outcome.error or "its exports vary"
        varied = self._varied(case, stateful=True)
        if isinstance(varied, str):
            return varied
        case = Case((), tuple(check for at, check in enumerate(case.checks) if at not in varied[0]))
        if not case.checks:
            return "its exports vary"
        names = [
            check.subject.path[0] for check in case.checks if isinstance(check.subject, Export) and check.subject.path
        ]
        kind = "a function" if case.checks[0].expected == Lit("function") else "an object"
        title = f"exports {', '.join(names[:3])}{' and more' * (len(names) > 3)}" if names else f"exports {kind}"
        return Test(_digest(case), source.path, title, case, "search", outcome.covered)


_PLAIN_TYPES = ("function", "string", "number", "boolean", "bigint", "symbol")


def _digest(value: object) -> str:
    return hashlib.sha256(dumps(value)).hexdigest()[:12]
