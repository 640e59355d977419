"""From the inputs on which the versions disagree to a few small ones, each of which shows something of its own."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import chain

from jstc_tui.cases.editing import name_of, renumbered, with_literals_inline
from jstc_tui.cases.input_profiles import EMPTY
from jstc_tui.diff.trials import Run, Trial, Trials, is_fair
from jstc_tui.domain.case import Call, Case, Lit
from jstc_tui.domain.code import Function
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import syntax_of
from jstc_tui.generation.search.straining import Leads
from jstc_tui.oracle.naturals import Naturals
from jstc_tui.oracle.reductions import reductions
from jstc_tui.oracle.shrinking import shrunk

MOST_FOR_A_FUNCTION = 3
_MOST_TRIES = 6  # at shrinking, for one function
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"|-?\d+")
_MOST_DOUBTS = 2  # after so many unsteady inputs of a kind, no more are looked at


@dataclass
class Finding:
    trial: Trial
    function: Function
    traits: set[object]
    also: list[str] = field(default_factory=list)


class Findings:
    """`stop` ends shrinking, and what was found then stays as large as it is."""

    def __init__(self, trials: Trials, leads: Leads, stop: Stop) -> None:
        self._trials, self._stop = trials, stop
        self._leads = {Lit(one) for one in leads.constants if isinstance(one, str) and len(one) > 1}
        self._naturals: dict[str, Naturals] = {}  # by version
        self._known: set[object] = set()
        self._tries: Counter[str] = Counter()
        self._doubted: Counter[object] = Counter()
        self.found: list[Finding] = []
        self.unsteady: dict[str, None] = {}

    def take(self, trial: Trial) -> bool:
        """Whether it is a difference that no earlier input has shown."""
        trial = self._earliest(trial)
        function = trial.own.side.subject(trial.case, trial.probed)
        if function is None or not (trial.mismatches and is_fair(trial)):
            return False
        traits, kind = self._traits(trial, function), (function.shown, trial.own.hits, trial.other.hits)
        own = [one for one in self.found if one.function.shown == function.shown]
        is_named = bool(own) or any(function.shown in one.also for one in self.found)
        is_full = len(own) >= MOST_FOR_A_FUNCTION or self._tries[function.shown] >= _MOST_TRIES
        if is_named and (is_full or traits <= self._known):
            return False
        trusted = tuple(one for one in trial.mismatches if self._doubted[kind, one.aspect] < _MOST_DOUBTS)
        steady = self._trials.steady(replace(trial, mismatches=trusted)) if trusted else None
        if not (steady and steady.mismatches):
            self._doubted.update({(kind, one.aspect) for one in trusted})
            self.unsteady[function.shown] = None
            return False
        if not traits <= self._known:
            self._tries[function.shown] += 1
            steady = self._smallest(steady)
        is_new = self._keep(steady, trial.own.side.subject(steady.case, steady.probed) or function)
        self._known |= traits if is_new or is_named else set()
        return is_new

    def _earliest(self, trial: Trial) -> Trial:
        """Up to the first call that shows a difference: later ones only carry that on."""
        side, statements = trial.own.side, trial.case.statements
        last = name_of(statements[-1])
        if all(getattr(one.subject, "name", "") == last for one in trial.mismatches):
            return trial
        for end, call in enumerate(statements[:-1], 1):
            if isinstance(call, Call) and (not call.new or any(one.kind == "ending" for one in trial.mismatches)):
                probed = replace(trial.probed, status="ok", results=trial.probed.results[:end])
                if (shorter := self._trials.run(side, Case(statements[:end]), probed)) and shorter.mismatches:
                    return shorter
        return trial

    def _keep(self, trial: Trial, function: Function) -> bool:
        traits = self._traits(trial, function)
        if is_new := not (traits <= self._known and self.found):
            self.found.append(Finding(trial, function, traits))
            self._known |= traits
        elif all(function.shown not in (one.function.shown, *one.also) for one in self.found):
            max(self.found, key=lambda one: len(one.traits & traits)).also.append(function.shown)
        return is_new

    def _traits(self, trial: Trial, function: Function) -> set[object]:
        """What tells one difference from another: the changed code that it runs, how it ends, and its words."""
        if failed := [run for run in (trial.old, trial.new) if run.outcome.status != "ok"]:
            own = function.id in trial.own.side.aim.functions  # one failure, whichever way leads to it
            return {(failed[0].side.version, _QUOTED.sub("", failed[0].outcome.error), function.shown * own)}
        ending = _ending(trial.old), _ending(trial.new), trial.mismatches[0].kind == "identity"
        hits = [(run.side.version, goal) for run in (trial.old, trial.new) for goal in run.hits]
        is_own = function.id in trial.own.side.aim.functions or not hits
        words = self._leads.intersection(trial.case.values())
        return {*((hit, ending) for hit in hits), *[(function.shown, ending)] * is_own, *words}

    def _smallest(self, trial: Trial) -> Trial:
        side, aspect = trial.own.side, trial.mismatches[0].aspect
        tried: dict[Case, Trial | None] = {trial.case: trial}

        def works(case: Case) -> bool:
            if case not in tried and not self._stop():
                (probed,) = side.runner.probe([case], describe=True)
                again = self._trials.run(side, case, probed) if len(probed.results) == len(case.statements) else None
                tried[case] = again if again and _shows_the_same(again, trial, aspect) else None
            return tried.get(case) is not None

        def of(case: Case) -> Trial:
            return tried[case] or trial

        def moves(case: Case) -> Iterable[Case]:
            inline = [one for one in [with_literals_inline(case)] if one != case]
            return chain(inline, reductions(case, of(case).probed, side.contract, syntax_of(case, side.runner)))

        case = shrunk(trial.case, moves, _once(works, trial.case))
        case = self._natural(of(case), works)
        smallest = of(plain if works(plain := renumbered(case)) else case)
        if smallest is trial:
            return trial
        smallest = self._trials.steady(smallest)
        return smallest if smallest.mismatches else trial

    def _natural(self, trial: Trial, works: Callable[[Case], bool]) -> Case:
        side, case = trial.own.side, trial.case
        if side.version not in self._naturals:
            self._naturals[side.version] = Naturals(side.index, side.contract.profiles, side.vocabulary)
        called = side.contract.functions(case, trial.probed)
        functions = {name_of(case.statements[at]): one for at, one in called.items()}
        return self._naturals[side.version].natural(case, functions, works)


def _ending(run: Run) -> object:
    """A failure, or whether there is an answer, and for a yes or a no which."""
    if run.outcome.status != "ok" or run.outcome.raised:
        return run.outcome.status
    last = run.outcome.results[-1]
    return last.text if last.type == "boolean" else last.type in EMPTY


def _once(works: Callable[[Case], bool], first: Case) -> Callable[[Case], bool]:
    """Two reductions may undo each other."""
    seen = {first}

    def works_anew(case: Case) -> bool:
        is_new = case not in seen
        seen.add(case)
        return is_new and works(case)

    return works_anew


def _shows_the_same(smaller: Trial, trial: Trial, aspect: tuple[object, ...]) -> bool:
    """It may run fewer of the changed lines, but no others: those may hold another difference."""
    pairs = (smaller.own, trial.own), (smaller.other, trial.other)
    if any(_ending(one) != _ending(was) or not one.hits <= was.hits for one, was in pairs):
        return False
    return any(one.aspect == aspect[: len(one.aspect)] for one in smaller.mismatches) and is_fair(smaller)
