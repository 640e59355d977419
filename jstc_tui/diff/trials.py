"""Runs one case on both versions, and says whether a disagreement means anything."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from jstc_tui.cases.contract import Input
from jstc_tui.cases.input_profiles import EMPTY
from jstc_tui.cases.surroundings import with_fixed_clock
from jstc_tui.diff.sides import Side
from jstc_tui.diff.snapshots import Mismatch, mismatches
from jstc_tui.domain.case import Case, Fixture, Let, Lit, Place, Raw, fixture_of
from jstc_tui.domain.code import Function
from jstc_tui.domain.language import for_file, syntax_of
from jstc_tui.domain.outcome import Outcome
from jstc_tui.generation.search.aimed import Tried
from jstc_tui.oracle.exposing import controlled, exposed
from jstc_tui.oracle.worth import HASH, is_check

_SEEDS = (0.0, 0.13, 0.38, 0.5, 0.62, 0.77, 0.99)  # two or three draws agree by chance too often
_REPEATS, _VARIATIONS = 4, 2


@dataclass(frozen=True)
class Run:
    side: Side
    case: Case  # in that version's words, with names for all that it may change
    outcome: Outcome

    @property
    def hits(self) -> frozenset[int]:
        return self.outcome.covered & self.side.aim.goals

    @property
    def functions(self) -> list[Function]:
        return list(self.side.contract.functions(self.case, self.outcome).values())


@dataclass(frozen=True)
class Trial:
    case: Case  # as it was given, for the version of `own`
    probed: Outcome
    own: Run
    other: Run
    mismatches: tuple[Mismatch, ...]

    @property
    def old(self) -> Run:
        return self.own if self.own.side.version == "old" else self.other

    @property
    def new(self) -> Run:
        return self.own if self.own.side.version == "new" else self.other


class Trials:
    def __init__(self, old: Side, new: Side) -> None:
        self._other = {old: new, new: old}
        names = (
            {one.name.rpartition(".")[2] for one in side.index.functions if one.kind == "constructor"}
            for side in (old, new)
        )
        self._classes = set.intersection(*names)

    def glance(self, side: Side, tried: Sequence[Tried]) -> Iterator[Trial]:
        """Of those that can be compared. What looks like a mismatch is run again, on modules that nothing has used."""
        watched = {one: case for one in tried if (case := _watched(side, one.case, one.outcome))}
        cases, other = [*watched.values()], self._other[side]
        if not cases:
            return
        translated = [*map(side.translation.of, cases)]
        own = for_file(side.runner, cases[0].file).glance(cases)
        others = for_file(other.runner, cases[0].file).glance(translated)
        for at, one in enumerate(watched):
            runs = Run(side, cases[at], own[at]), Run(other, translated[at], others[at])
            trial = self._compared(one.case, one.outcome, *runs)
            if trial and (trial.mismatches or own[at].status != one.outcome.status or others[at].uses != own[at].uses):
                trial = self.run(side, one.case, side.runner.probe([one.case], describe=True)[0])
            if trial:
                yield trial

    def run(self, side: Side, case: Case, probed: Outcome) -> Trial | None:
        """None where the versions cannot be compared on it."""
        watched = _watched(side, case, probed)
        trial = self._both(side, case, probed, watched) if watched else None
        # The other version may print, or read the clock, where this one does not.
        if trial and (more := _supplied(side, trial.own.case, trial.other.outcome)) != trial.own.case:
            trial = self._both(side, case, probed, more)
        if trial and trial.own.outcome.status != probed.status:  # the code tells a spy from a function, or waits
            trial = self._both(side, case, probed, _left_to_chance(case))
        return trial

    def _both(self, side: Side, case: Case, probed: Outcome, watched: Case, variation: int = 0) -> Trial | None:
        versions = (side, watched), (self._other[side], side.translation.of(watched))
        runs = (Run(one, words, one.runner.observe(words, variation, stays=True)) for one, words in versions)
        return self._compared(case, probed, *runs)

    def _compared(self, case: Case, probed: Outcome, own: Run, other: Run) -> Trial | None:
        if "unsafe" in (own.outcome.status, other.outcome.status):
            return None
        called = own.functions
        if not called or any(one.id in own.side.translation.unmatched for one in called):
            return None
        # An added method can be compared only with one that the old class inherited.
        if own.side.version == "new" and other.outcome.status != "ok" and own.side.translation.lacks(other.case):
            return None
        trial = Trial(case, probed, own, other, ())
        found = mismatches(trial.old.outcome, trial.new.outcome, self._classes)
        is_hashed = found and any(HASH.fullmatch(one.member) for one in called)  # the number is no promise
        return replace(trial, mismatches=tuple(one for one in found if one.kind == "ending" or not is_hashed))

    def steady(self, trial: Trial) -> Trial:
        """With only the mismatches that neither the clock nor chance has made."""
        uses, watched = {*trial.own.outcome.uses, *trial.other.outcome.uses}, trial.own.case
        if "random" in uses:
            draws = [(Case((Let("", Fixture("fix_random", (Lit(one),))), *watched.statements)), 0) for one in _SEEDS]
        elif "chance" in uses:
            draws = [(watched, variation + 1) for variation in range(len(_SEEDS))]
        else:
            draws = [(watched, 0)] * _REPEATS  # the system's own source of chance goes unnoticed
        repeated = list(trial.mismatches)
        for case, variation in draws:
            repeated = self._repeated(trial, repeated, case, variation)
        varying = self._varying(trial.new, _VARIATIONS if "clock" in uses else 1) if repeated else []
        constant = [one for one in repeated if not any(one.overlaps(other) for other in varying)]
        is_free = bool({"random", "chance"} & uses) or ("clock" in uses and not watched.fixtures("fix_clock"))
        if repeated and not (constant or is_free):
            constant = self._of_the_place(trial, repeated)
        return replace(trial, mismatches=tuple(constant))

    def _repeated(self, trial: Trial, wanted: list[Mismatch], watched: Case, variation: int = 0) -> list[Mismatch]:
        again = self._both(trial.own.side, trial.case, trial.probed, watched, variation) if wanted else None
        return [one for one in wanted if again and one in again.mismatches]

    def _varying(self, run: Run, variations: int) -> list[Mismatch]:
        """Where one version disagrees with itself at another time and place."""
        others = (run.side.runner.observe(run.case, variation + 1, stays=True) for variation in range(variations))
        safe = (other for other in others if other.status != "unsafe")
        return [one for other in safe for one in mismatches(run.outcome, other, self._classes)]

    def _of_the_place(self, trial: Trial, wanted: list[Mismatch]) -> list[Mismatch]:
        """A value may depend on the time zone, and still differ in every zone and be the same in every process."""
        if elsewhere := self._both(trial.own.side, trial.case, trial.probed, trial.own.case, 1):
            wanted = [one for one in wanted if any(map(one.overlaps, elsewhere.mismatches))]
        if wanted:
            trial.new.side.runner.close()  # a module may draw an id as it loads
        return self._repeated(trial, wanted, trial.own.case)


def _watched(side: Side, case: Case, probed: Outcome) -> Case | None:
    """With names for what it may change. None if it cannot be run safely, or rests on an object's private parts."""
    if not case.calls or case.fixtures("inherit") or probed.status == "unsafe":
        return None
    return _supplied(side, _left_to_chance(exposed(case, probed, syntax_of(case, side.runner))), probed)


def _left_to_chance(case: Case) -> Case:
    """So that what depends on it shows."""
    return Case(tuple(one for one in case.statements if not fixture_of(one, "fix_random")))


def _supplied(side: Side, case: Case, outcome: Outcome) -> Case:
    case = controlled(case, *(use for use in outcome.uses if use != "random"))
    can_fix = "fix_clock" in for_file(side.runner, case.file).abilities.fixtures
    return with_fixed_clock(case, outcome) if can_fix and {"clock", "date"} & {*outcome.uses} else case


def is_fair(trial: Trial) -> bool:
    """Whether a caller would pass that input. Any two ways to write a function disagree on some nonsense."""
    runs = trial.own, trial.other
    if all(any(result.garbled for result in run.outcome.results) for run in runs):
        return False
    breached = [{one.place for one in run.side.contract.breaches(run.case, run.outcome)} for run in runs]
    wrong = breached[0] & breached[1]
    for run, own, others in zip(runs, breached, breached[::-1], strict=True):
        wrong |= {place for place in others - own if not _provides_for(run, place)}
    doubts = min(run.side.contract.doubts(run.case, run.outcome) for run in runs)
    # A changed line that tests the input is there to meet an odd one.
    checks = [any(is_check(run.side.runner.goals[goal]) for goal in run.hits) for run in runs]
    is_sound = all(run.outcome.status == "ok" for run in runs)
    if checks[0] != checks[1] or (checks[0] and is_sound):
        return len(wrong) + doubts <= 1 and all(any(_is_met(run, place) for run in runs) for place in wrong)
    return not wrong and doubts <= is_sound


def _given(run: Run, place: Place) -> Input | None:
    """None for an argument that is left out."""
    return next((one for one in run.side.contract.inputs(run.case, run.outcome) if one.place == place), None)


def _is_met(run: Run, place: Place) -> bool:
    """Whether a test can be meant for this wrong input: it is refused, is nothing or no number, or is looked for."""
    given = _given(run, place)
    if given is None or (run.outcome.status == "ok" and run.outcome.raised):
        return True
    return given.type in (*EMPTY, *given.profile.tested) or (given.type == "number" and isinstance(given.value, Raw))


def _provides_for(run: Run, place: Place) -> bool:
    """Whether this version says that it takes what the other has no use for, or does without what that needs."""
    given = _given(run, place)
    return given is None or _is_stated(given) or _takes_more(run, given)


def _is_stated(given: Input) -> bool:
    profile = given.profile
    is_converted = any(clue.kind == "coercion" and not clue.path for clue in profile.clues)
    if given.type in EMPTY:
        return profile.may_be_empty
    return given.type in profile.declared | profile.tested or (is_converted and given.type in ("string", "number"))


def _takes_more(run: Run, given: Input) -> bool:
    function = given.profile.function
    other = function and run.side.translation.counterpart.get(function.id)
    return bool(function and other and len(function.params) > len(other.params))
