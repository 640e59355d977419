"""Runs one case on both versions, and says whether a disagreement means anything."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from jstc_tui.cases.contract import Input
from jstc_tui.cases.input_profiles import EMPTY
from jstc_tui.cases.surroundings import with_fixed_clock
from jstc_tui.diff.sides import Side
from jstc_tui.diff.snapshots import Mismatch, mismatches
from jstc_tui.domain.case import Case, Fixture, Let, Lit, Place, fixture_of
from jstc_tui.domain.code import Function
from jstc_tui.domain.language import for_file
from jstc_tui.domain.outcome import Outcome
from jstc_tui.oracle.exposing import controlled, exposed
from jstc_tui.oracle.worth import HASH, is_check

_SEEDS = (0.0, 0.13, 0.38, 0.5, 0.62, 0.77, 0.99)  # two or three draws agree by chance too often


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

    def run(self, side: Side, case: Case, probed: Outcome, fresh: bool = True) -> Trial | None:
        """None where the versions cannot be compared on it, or it would show only their private parts."""
        called = list(side.contract.functions(case, probed).values())
        if not called or case.fixtures("inherit") or probed.status == "unsafe":
            return None
        if any(one.id in side.translation.unmatched or HASH.fullmatch(one.member) for one in called):
            return None
        abilities = for_file(side.runner, case.file).abilities
        free = Case(tuple(one for one in case.statements if not fixture_of(one, "fix_random")))
        watched = exposed(free, probed if free == case else Outcome("ok"), abilities.syntax)
        trial = self._both(side, case, probed, self._supplied(side, watched, probed), 0, fresh)
        # The other version may print, or read the clock, where this one does not.
        if trial and (more := self._supplied(side, trial.own.case, trial.other.outcome)) != trial.own.case:
            trial = self._both(side, case, probed, more, 0, fresh)
        if trial and trial.own.outcome.status != probed.status:  # the code tells a spy from a function, or waits
            trial = self._both(side, case, probed, free, 0, fresh)
        return trial

    @staticmethod
    def _supplied(side: Side, case: Case, outcome: Outcome) -> Case:
        """Chance is left free, so that what depends on it shows."""
        case = controlled(case, *(use for use in outcome.uses if use != "random"))
        can_fix = "fix_clock" in for_file(side.runner, case.file).abilities.fixtures
        return with_fixed_clock(case, outcome) if can_fix and {"clock", "date"} & {*outcome.uses} else case

    def _both(
        self, side: Side, case: Case, probed: Outcome, watched: Case, variation: int, fresh: bool
    ) -> Trial | None:
        runs = [
            Run(one, words, one.runner.observe(words, variation, fresh))
            for one, words in ((side, watched), (self._other[side], side.translation.of(watched)))
        ]
        own, other = runs
        if "unsafe" in (own.outcome.status, other.outcome.status):
            return None
        is_added = side.version == "new" and any(
            one.id not in side.translation.counterpart for one in own.functions if one.public
        )
        if is_added and other.outcome.status != "ok":  # it is no method that the old class inherited
            return None
        old, new = runs if side.version == "old" else runs[::-1]
        return Trial(case, probed, own, other, tuple(mismatches(old.outcome, new.outcome, self._classes)))

    def steady(self, trial: Trial) -> Trial:
        """With only the mismatches that neither the clock nor chance nor the machine has made."""
        uses = {*trial.own.outcome.uses, *trial.other.outcome.uses}
        constant = recurring = list(trial.mismatches)
        for again in self._variations(trial, "random" in uses):
            constant = [one for one in constant if one in again.mismatches]
            places = [(one.subject, one.path) for one in again.mismatches]
            recurring = [one for one in recurring if (one.subject, one.path) in places]
            if not recurring:
                break
        is_free = "random" in uses or ("clock" in uses and not trial.own.case.fixtures("fix_clock"))
        if not (constant or is_free):  # it may depend on the time zone, and still be the same there every time
            constant = self._repeated(trial, self._repeated(trial, recurring, False), True)
        return replace(trial, mismatches=tuple(constant))

    def _variations(self, trial: Trial, is_random: bool) -> Iterator[Trial]:
        side, watched = trial.own.side, trial.own.case
        can_seed = "fix_random" in for_file(side.runner, watched.file).abilities.fixtures
        for seed in _SEEDS if is_random and can_seed else ():
            seeded = Case((Let("", Fixture("fix_random", (Lit(seed),))), *watched.statements))
            yield from filter(None, [self._both(side, trial.case, trial.probed, seeded, 0, True)])
        variation, wanted = 0, len(_SEEDS) if is_random and not can_seed else 2
        while (variation := variation + 1) <= wanted:
            if again := self._both(side, trial.case, trial.probed, watched, variation, True):
                yield again

    def _repeated(self, trial: Trial, wanted: list[Mismatch], in_new_workers: bool) -> list[Mismatch]:
        if wanted and in_new_workers:  # a module may draw an id as it loads
            for side in self._other:
                side.runner.close()
        again = self._both(trial.own.side, trial.case, trial.probed, trial.own.case, 0, True) if wanted else None
        return [one for one in wanted if again and one in again.mismatches]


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
        return len(wrong) + doubts <= 1
    return not wrong and doubts <= is_sound


def _provides_for(run: Run, place: Place) -> bool:
    """Whether this version says that it takes what the other has no use for, or does without what that needs."""
    given = next((one for one in run.side.contract.inputs(run.case, run.outcome) if one.place == place), None)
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
