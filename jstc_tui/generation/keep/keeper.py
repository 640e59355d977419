"""From a case to a test."""

import hashlib
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, replace

from jstc_tui.domain.case import Call, Case, Check, Export, Lit, Wait
from jstc_tui.domain.code import Function, Index, SourceFile
from jstc_tui.domain.errors import Cancelled
from jstc_tui.domain.language import Runner, Stop, never
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.records import dumps
from jstc_tui.domain.tests import Origin, Test
from jstc_tui.generation import titles
from jstc_tui.generation.editing import Callees
from jstc_tui.generation.keep.choosing import chosen_checks
from jstc_tui.generation.keep.exposing import controlled, exposed, has_fixture, tidied, with_waits
from jstc_tui.generation.keep.shrinking import shrunk

MUTANT_BUDGET = 60_000  # in the runner's cost, for one test
MAX_EXPORT_CHECKS = 6
NO_GAIN = "it adds nothing to the tests so far"


@dataclass(frozen=True)
class _Asserted:
    """A case with every check that holds whenever and wherever it runs."""

    case: Case
    outcome: Outcome
    stateful: bool = False


class Keeper:
    def __init__(self, index: Index, runner: Runner) -> None:
        self._index, self._runner = index, runner
        self._callees = Callees(index)
        self._tested: set[str] = set()
        self._survivals: Counter[int] = Counter()
        self._cost = 0

    @property
    def effort(self) -> int:
        return self._cost // 1000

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
        stop: Stop = never,
    ) -> Test | str:
        """A test, or why there is none. Unless forced, it must cover or kill something that is not `done`."""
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
        self._tested.add(test.function)
        return replace(test, title=title or test.title, scenario=scenario)

    def _keep(
        self, case: Case, function_id: str, origin: Origin, done: Set[int], force: bool, stop: Stop
    ) -> Test | str:
        (outcome,) = self._runner.probe([case], stop, describe=True)
        if outcome.status != "ok":
            return outcome.error or "a check fails"
        original, gain = case, outcome.covered - done
        if origin == "search" and not force:
            case, outcome = self._shrink(case, outcome, gain, function_id, done, stop)
        test = self._test(case, outcome, function_id, origin, done, force)
        if test == NO_GAIN and case != original:  # it was there for a mutant, which shrinking let live
            if stop():
                raise Cancelled
            test = self._test(
                original, self._runner.probe([original], describe=True)[0], function_id, origin, done, force
            )
        return test

    def _shrink(
        self, case: Case, outcome: Outcome, gain: Set[int], function_id: str, done: Set[int], stop: Stop
    ) -> tuple[Case, Outcome]:
        functions = {
            call.name: self._callees.of_statement(case, outcome, position)
            for position, call in enumerate(case.statements)
            if isinstance(call, Call)
        }
        needs_call = function_id not in self._tested
        must_call = {
            name for name, function in functions.items() if needs_call and function and function.id == function_id
        }
        ending = outcome.results[-1].how if outcome.results else ""
        must_infect = frozenset() if gain else outcome.infected - done

        def still_works(candidate: Case) -> bool:
            if must_call and must_call.isdisjoint(call.name for call in candidate.calls):
                return False
            (seen,) = self._runner.probe([candidate], stop)
            ends_alike = len(seen.results) == len(candidate.statements) and seen.results[-1].how in (
                ending,
                "returned",
                "resolved",
            )
            return seen.status == "ok" and ends_alike and gain <= seen.covered and must_infect <= seen.infected

        def required(candidate: Case, position: int) -> int:
            call = candidate.statements[position]
            function = functions.get(call.name) if isinstance(call, Call) else None
            return sum(not (param.optional or param.rest) for param in function.params) if function else 0

        smaller = shrunk(case, still_works, required)
        if smaller != case:
            (fresh,) = self._runner.probe([smaller], stop, describe=True)
            if fresh.status == "ok" and gain <= fresh.covered:
                return smaller, fresh
        return case, outcome

    def _test(
        self, case: Case, probed: Outcome, function_id: str, origin: Origin, done: Set[int], force: bool
    ) -> Test | str:
        called = [function for _, function in self._callees.public(case, probed)]
        function = self._subject(function_id, called, origin)
        asserted = self._assert(case, probed)
        if isinstance(asserted, str):
            return asserted
        full, outcome = asserted.case, asserted.outcome
        kills = self._runner.kills(full, mutants := self._mutants(outcome, probed, function, done))
        self._survivals.update(mutants)
        positions = chosen_checks(full, len(case.checks), kills) if not case.opaque else list(range(len(case.checks)))
        killed = frozenset(
            mutant for mutant, failing in kills.items() if not failing or failing.intersection(positions)
        )
        gain = outcome.covered - done
        is_first = function in called and function is not None and function.id not in self._tested
        if not (force or gain or killed or is_first):
            return NO_GAIN
        if not (positions or case.opaque):
            return "nothing about it can be asserted"
        final = tidied(with_waits(Case(full.statements, tuple(full.checks[at] for at in positions)), outcome), case)
        if final.statements != full.statements:
            (again,) = self._runner.probe([final], describe=True)
            if again.status != "ok":
                return again.error or "its result depends on being watched"
            outcome = replace(outcome, results=again.results)
        goals = [self._runner.goals[goal] for goal in sorted(gain)]
        writes_state = any(not name.startswith("this.") for one in called for name in one.writes)
        return Test(
            id=_digest(final.statements),
            function=function.id if function else function_id,
            title=titles.title(final, function, outcome, goals),
            case=final,
            origin=origin,
            covers=outcome.covered,
            kills=killed,
            calls=tuple(dict.fromkeys(one.id for one in called)),
            stateful=asserted.stateful or writes_state,
        )

    def _subject(self, function_id: str, called: list[Function], origin: Origin) -> Function | None:
        """Search wanders, so its tests belong to the last public function that they call."""
        intended = self._index.by_id.get(function_id)
        stays = intended in called and (origin != "search" or function_id not in self._tested)
        return intended if stays or not called else called[-1]

    def _assert(self, case: Case, probed: Outcome) -> _Asserted | str:
        uses = [use for use in probed.uses if use != "clock"]
        full = controlled(case if case.opaque else exposed(case, probed), *uses)
        outcome = self._runner.observe(full)
        if outcome.status != "ok" or not probed.covered <= outcome.covered:
            outcome = self._runner.observe(full := controlled(case, *uses))  # the code tells a spy from a function
        asserted = self._stable(full, outcome)
        is_whole = isinstance(asserted, _Asserted) and len(asserted.case.checks) >= len(self._all_checks(full, outcome))
        if "clock" in probed.uses and not is_whole and not has_fixture(full, "fix_clock"):
            full = controlled(full, "clock")
            return self._stable(full, self._runner.observe(full))
        return asserted

    @staticmethod
    def _all_checks(case: Case, outcome: Outcome) -> tuple[Check, ...]:
        stated = {(check.subject, check.op in ("throws", "rejects")) for check in case.checks}
        new = (check for check in outcome.observed if (check.subject, check.op in ("throws", "rejects")) not in stated)
        return (*case.checks, *(() if case.opaque else new))

    def _stable(self, case: Case, outcome: Outcome) -> _Asserted | str:
        """Runs it twice more, elsewhere and later, and drops the checks that do not hold there."""
        if outcome.status != "ok":
            return outcome.error or "a check fails"
        checked = Case(case.statements, self._all_checks(case, outcome))
        broken: set[int] = set()
        stateful = False
        for variation in (1, 2):
            again = self._runner.observe(checked, variation, fresh=stateful)
            if again.status != "ok" and not stateful:
                afresh = self._runner.observe(checked, variation)
                stateful = (afresh.status, afresh.broken) != (again.status, again.broken)
                again = afresh
            if again.status != "ok" and not again.broken:
                return f"it is not stable: {again.error}"
            broken.update(again.broken)
        if any(at < len(case.checks) or checked.checks[at].op in ("throws", "rejects") for at in broken):
            return "its result depends on the time, the place or chance"
        checks = tuple(check for position, check in enumerate(checked.checks) if position not in broken)
        return _Asserted(Case(case.statements, checks), outcome, stateful)

    def _mutants(self, outcome: Outcome, probed: Outcome, function: Function | None, done: Set[int]) -> list[int]:
        """As many living mutants as the budget allows: near the function first, and those tried least."""
        goals = self._runner.goals

        def distance(mutant: int) -> tuple[int, int]:
            is_near = function is not None and goals[mutant].file == function.file
            return (self._survivals[mutant] + 1) * (1 if mutant in probed.infected else 3) * (
                1 if is_near else 2
            ), mutant

        return sorted(outcome.infected - done, key=distance)[: MUTANT_BUDGET // (outcome.cost + 300)]

    def remeasure(self, test: Test) -> Test | Outcome:
        """The test with its goals as they are now, or the outcome that shows it failing."""
        outcome = self._runner.observe(test.case)
        if outcome.status != "ok":
            return outcome
        self._tested.add(test.function)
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
        names = [
            check.subject.path[0] for check in case.checks if isinstance(check.subject, Export) and check.subject.path
        ]
        kind = "a function" if case.checks[0].expected == Lit("function") else "an object"
        title = f"exports {', '.join(names[:3])}{' and more' * (len(names) > 3)}" if names else f"exports {kind}"
        return Test(_digest(case), source.path, title, case, "search", outcome.covered)


_PLAIN_TYPES = ("function", "string", "number", "boolean", "bigint", "symbol")


def _digest(value: object) -> str:
    return hashlib.sha256(dumps(value)).hexdigest()[:12]
