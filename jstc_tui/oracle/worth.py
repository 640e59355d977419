"""Whether a maintainer would want a case as a test. Search and the keeper both ask here."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from jstc_tui.cases.contract import Breach, Contract, is_misfilled
from jstc_tui.cases.driving import interaction, is_turned_away, last_driver, sendable
from jstc_tui.cases.editing import name_of, names_used, with_argument, with_literals_inline, with_value
from jstc_tui.cases.input_profiles import EMPTY, is_options
from jstc_tui.cases.typical_values import KEYS
from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import Call, Case, Check, ListOf, Lit, Record, Ref, Value, walk
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.doubles import doubled
from jstc_tui.domain.entries import driver_of
from jstc_tui.domain.language import Runner, for_file, observed_alone, syntax_of
from jstc_tui.domain.outcome import Goal, Outcome, Result
from jstc_tui.oracle.assertions import Assertions
from jstc_tui.oracle.choosing import RESULT_CHECKS
from jstc_tui.oracle.effects import Causes, act_of, is_result, is_rich, reports_error, telling
from jstc_tui.oracle.errors import Errors, is_left_to_others, is_stray
from jstc_tui.oracle.exposing import controlled, exposed
from jstc_tui.oracle.reductions import with_fewer_steps
from jstc_tui.oracle.replies import ends_in_its_own_error

# Aspects: what each function deserves a test of, even where no new branch or mutant asks for one.
RUNS = "runs"  # without an error
WORKS = "works"  # with no option, and to some effect
ALONE = "alone"  # a request works with no other before it
REFUSES = "refuses"  # a request that does not fit its declared model, or the condition that follows
OPTION = "option "  # and its name
ANSWERS: dict[Value, str] = {Lit(True): "yes", Lit(False): "no"}

BREACH = "it passes what no caller would"
HOLLOW = "nothing that it causes can be asserted"
FILLER = "it only shows that a value is stored"
CONTRIVED = "it is too contrived for what it adds"
ACCIDENT = "it ends in an error that the project did not write"

MOST_DOUBTS = 1
GRAVE, FATAL = 2, 4  # so many flaws make a test a last resort, or rule it out
_REMEMBERED = 256
_TESTS_A_TYPE = re.compile(
    r"typeof |instanceof |\bis_?[A-Za-z]+\(|\b(null|undefined|None|Infinity)\b|^(!|not )[\w.]+($| \|\|| or )"
)
_ACCESSOR = re.compile(r"[{:\n]\s*(return\s+(\w+\.)?#?\w+|\w+\.#?\w+\s*=\s*\w+);?\s*}?\s*$")
HASH = re.compile("_*hash(Code)?_*")
UNDOES = re.compile("(rm|remove|delete|discard|pop|clear|reset|un(set|mute|lock|register|subscribe|watch))(?![a-z])")


@dataclass(frozen=True)
class Appraisal:
    outcome: Outcome  # described
    checked: Case = Case(())  # with its callbacks watched, and every check of what its act caused
    observed: Outcome = Outcome("accident")  # of that
    effects: tuple[Check, ...] = ()  # the checks that tell
    objection: str = ""
    is_rich: bool = False
    aspects: frozenset[str] = frozenset()
    says: Sequence[object] = ()  # those effects, in a form that other cases' can be compared with
    fails: bool = False  # with an error or a refusal, however that is passed on


class Worth:
    def __init__(self, index: Index, runner: Runner, contract: Contract | None = None) -> None:
        self._index, self._runner, self.contract = index, runner, contract or Contract(index)
        self.appraised = lru_cache(_REMEMBERED)(self._appraised)
        self.causes, self._errors = Causes(runner), Errors(index, runner.goals)
        self.makers: dict[str, Call] = {}  # the first sound call of each class
        self._excused: set[tuple[str | int, ...]] = set()
        self._accessors: dict[str, bool] = {}

    def excuse(self, set_up: Case) -> None:
        """The user wrote it, so its calls do not count against a test."""
        self._excused.update(call.callee.path for call in set_up.calls)
        self.contract.learn(set_up, Outcome("ok"))

    def is_valid(self, case: Case, outcome: Outcome, gain: Set[int]) -> bool:
        """It may break the contract once, and only to gain a check that the code itself makes."""
        if (parts := for_file(self._runner, case.file).abilities.classes) and is_misfilled(case, parts):
            return False
        broken = self.contract.breaches(case, outcome)
        if is_turned_away(outcome) and _is_misaddressed(case, broken):
            return False
        breaches = len(broken) + ends_in_its_own_error(case, outcome)
        checks = (goal for id in gain if is_check(goal := self._runner.goals[id]))
        is_excused = breaches and any(all(_is_about(check, one, outcome) for one in broken) for check in checks)
        if breaches > is_excused + is_turned_away(outcome):
            return False
        if driver := last_driver(case):
            is_checked = driver.kind == "http_client" and outcome.results[-1].is_refusal
            return sendable(case) == case and (
                is_checked or self.contract.doubts(case, outcome) + breaches <= bool(gain)
            )
        return self.contract.doubts(case, outcome) + breaches <= MOST_DOUBTS * bool(gain)

    def flaws(self, case: Case) -> int:
        """Strange inputs, a result that shows no work, and more calls than that result is worth."""
        appraisal = self.appraised(Case(case.statements))
        outcome = appraisal.outcome
        is_dull = not (appraisal.is_rich or appraisal.fails)
        strange = GRAVE * self.contract.doubts(case, outcome) + len(self.contract.breaches(case, outcome))
        unread = self._unread_options(case, outcome, appraisal.effects)
        strange += max(0, len(unread) - 1) + GRAVE * any(OPTION + key in unread for key in KEYS)
        strange += GRAVE * is_stray(appraisal.effects, self.contract.functions(case, outcome).values())
        # An object that is filled, emptied and asked takes three calls.
        made = {call.name for call in case.calls if call.new}
        calls = [call for call in case.calls if not (call.new or call.callee.path in self._excused)]
        on_one_object = all(getattr(call.callee, "name", "") in made for call in calls)
        return strange + is_dull + max(0, len(calls) - on_one_object - (4 if appraisal.is_rich else 2))

    def _appraised(self, case: Case) -> Appraisal:
        """From runs on fresh modules, since an earlier candidate may have left state behind."""
        (probed,) = self._runner.probe([case], describe=True)
        if probed.status != "ok" or len(probed.results) != len(case.statements):
            return Appraisal(probed, objection=probed.any_error or probed.status)
        syntax = syntax_of(case, self._runner)
        for watched in dict.fromkeys((exposed(case, probed, syntax), case)):  # code may tell a spy from a function
            watched = controlled(watched, *probed.uses)
            if (
                observed := observed_alone(watched, self._runner)
            ).status == "ok" and probed.covered <= observed.covered:
                break
        if observed.status != "ok":
            return Appraisal(probed, objection=observed.error or observed.status)
        checked = Case(watched.statements, Assertions(watched, observed.snapshot, syntax).all())
        function = self.contract.functions(case, probed).get(act_of(case))
        checked = Case(watched.statements, self.causes.of(checked, function))
        effects = telling(checked, function)
        objection = self._objection(checked, effects, probed, function) or self._filler(case, probed, effects)
        fails = probed.raised or probed.results[-1].is_refusal or reports_error(effects, checked)
        rich = is_rich(effects, checked) and not (fails and not probed.raised) and not _undoes_nothing(checked, effects)
        self._note_makers(case, probed)
        observed = replace(observed, infected=observed.infected - self._of_set_up(case, probed))
        aspects = frozenset() if objection else self._aspects(case, probed, None if fails else effects, rich)
        says = self.causes.said(checked, effects)
        return Appraisal(probed, checked, observed, effects, objection, rich, aspects, says, fails)

    def _note_makers(self, case: Case, outcome: Outcome) -> None:
        for call, result in zip(case.statements, outcome.results, strict=True):
            is_whole = isinstance(call, Call) and call.new and not names_used(call) and result.how == "returned"
            if is_whole and result.type not in self.makers and self.is_valid(Case((call,)), Outcome("ok"), set()):
                assert isinstance(call, Call)
                self.makers[result.type] = call

    def _of_set_up(self, case: Case, outcome: Outcome) -> set[int]:
        """The goals in the constructors that it calls on the way. A test of theirs should end with them."""
        called = self.contract.functions(case, outcome)
        makers = (one for at, one in called.items() if one.kind == "constructor" and at < act_of(case))
        return {goal.id for one in makers for goal in self._runner.goals.within(one.file, one.line, one.end_line)}

    def of_setters(self, case: Case, outcome: Outcome) -> Set[int]:
        """The goals in plain setters, if it fills a bean through those. They are no reason to keep a field."""
        return self._setters if any(one.generated for one in self.contract.functions(case, outcome).values()) else set()

    @cached_property
    def _setters(self) -> set[int]:
        setters = (one for one in self._index.functions if one.params and self.is_accessor(one))
        return {goal.id for one in setters for goal in self._runner.goals.within(one.file, one.line, one.end_line)}

    def _objection(self, case: Case, effects: tuple[Check, ...], probed: Outcome, function: Function | None) -> str:
        if not effects:
            return FILLER if function and function.kind == "constructor" else HOLLOW
        if case.expects_error:
            if function and is_left_to_others(function):
                return FILLER
            return "" if self._errors.is_meant(case, probed, function) else ACCIDENT
        return HOLLOW if function and function.owner and HASH.fullmatch(function.member) else ""

    def _filler(self, case: Case, outcome: Outcome, effects: tuple[Check, ...]) -> str:
        """Constructors and accessors alone, unless they work something out."""
        called = self.contract.functions(case, outcome).values()
        makers = [one for one in called if not self.is_accessor(one)]
        if not len(makers) < len(called) == len(case.calls) or any(one.kind != "constructor" for one in makers):
            return ""
        derived = [one for one in effects if one.expected not in case.values()]
        return "" if any(map(self._branches, makers)) and is_rich(derived, case) else FILLER

    def _branches(self, function: Function) -> bool:
        goals = self._runner.goals.within(function.file, function.line, function.end_line)
        return bool(function.calls) or any(goal.kind == "branch" for goal in goals)

    def is_bare_class(self, function: Function) -> bool:
        """It has nothing to test by calls, as with most errors, records and controllers. Tests may need an instance."""
        return function.kind == "constructor" and function.id not in self._owners and not self._branches(function)

    @cached_property
    def _owners(self) -> set[str]:
        return {function.owner for function in self._index.public if not function.entry}

    def subject(self, case: Case, outcome: Outcome, intended: str, gain: Set[int]) -> Function | None:
        """The public function that it tests: the last one, or an earlier one whose work only later calls can show."""
        called = {at: one for at, one in self.contract.functions(case, outcome).items() if one.public}
        if not called:
            return None
        last = max(called, key=lambda at: (not self.is_accessor(called[at]), at))
        unseen = (
            at for at, one in called.items() if at < len(outcome.results) and _needs_a_look(one, outcome.results[at])
        )
        goals = [self._runner.goals[goal] for goal in gain]

        def claim(at: int) -> tuple[int, bool, int]:
            one = called[at]
            own = sum(goal.file == one.file and one.line <= goal.line <= one.end_line for goal in goals)
            return min(own, 1), one.id == intended, at

        return called[max((last, *(at for at in unseen if not self.is_accessor(called[at]))), key=claim)]

    def featured(self, case: Case, outcome: Outcome, intended: Function) -> Function:
        """What an example is there to show: of the functions that it plugs together, the one that fewest others use."""
        called = self.contract.functions(case, outcome)
        parts = [called[at] for at in called if called[at].public and outcome.results[at].type == "function"]
        examples = self._index.examples
        uses = {one.id: sum(f"{short_name(one)}(" in example.code for example in examples) for one in parts}
        return min(parts, key=lambda one: (uses[one.id], one is not intended)) if intended in parts else intended

    def is_accessor(self, function: Function) -> bool:
        """It reads or sets one field, and does nothing else."""
        if function.id not in self._accessors:
            goals = self._runner.goals.within(function.file, function.line, function.end_line)
            goals = [goal for goal in goals if goal.text != "}"]  # where bytecode returns
            kinds = [goal.kind for goal in goals if goal.line > function.line or goal.kind != "statement"]
            is_short = kinds.count("statement") <= 1 and not self._branches(function)
            is_method = function.owner and not function.entry
            self._accessors[function.id] = bool(is_method and is_short and _ACCESSOR.search(function.source))
        return self._accessors[function.id]

    def _aspects(self, case: Case, outcome: Outcome, effects: Sequence[Check] | None, rich: bool) -> frozenset[str]:
        """A case that fails has no `effects` that would count."""
        act = case.statements[act_of(case)]
        if (driven := self._driven_aspects(case, outcome)) is not None:
            return driven
        if effects is None or (isinstance(act, Call) and act.new and not rich):
            return frozenset()
        if self.contract.breaches(case, outcome) or self.contract.doubts(case, outcome):
            return frozenset()
        answer = [ANSWERS[one.expected] for one in effects if one.expected in ANSWERS and len(effects) == 1]
        options = [aspect for aspect, _ in self.options(case, outcome)]
        unread = self._unread_options(case, outcome, effects) if options else set()
        read = [aspect for aspect in options if aspect not in unread]
        if not last_driver(case) and options and (len(options) > 1 or not read):
            return frozenset({RUNS})
        is_alone = (
            last_driver(case) is not None and sum(bool(driver_of(one, case.statements)) for one in case.calls) == 1
        )
        return frozenset([RUNS, *[ALONE] * is_alone, *(read or answer or [WORKS] * rich)])

    def _driven_aspects(self, case: Case, outcome: Outcome) -> frozenset[str] | None:
        """Each thing that a user can do to a component, and each reason for which a route calls a request invalid."""
        if done := interaction(case):
            return frozenset() if done.startswith("fill") else frozenset({done})
        route = self.contract.functions(case, outcome).get(act_of(case)) if is_turned_away(outcome) else None
        if route is None:
            return None
        goals = self._runner.goals.within(route.file, route.line, route.end_line)
        # In `a || b`, the operands come after the arms, and the last one that was reached has decided.
        if taken := [goal for goal in goals if goal.kind == "branch" and goal.id in outcome.covered]:
            last = max(taken, key=lambda goal: (goal.line, goal.id))
            return frozenset({f"{REFUSES} {last.text} {last.arm}"})
        breaches = self.contract.breaches(case, outcome)
        broken = [one.profile for one in breaches]
        is_modelled = len(broken) == 1 and broken[0] and (broken[0].declared or broken[0].required)
        return frozenset({REFUSES} if is_modelled and not _is_misaddressed(case, breaches) else ())

    def hoped(self, case: Case, outcome: Outcome) -> set[str]:
        """The aspects that it may turn out to have, as far as a fast run shows."""
        if (driven := self._driven_aspects(case, outcome)) is not None:
            return set(driven)
        if outcome.raised or outcome.results[-1].is_refusal:
            return set()
        plain = ANSWERS.values() if outcome.results[-1].type == "boolean" else [WORKS]
        return {RUNS, *([aspect for aspect, _ in self.options(case, outcome)] or plain)}

    def options(self, case: Case, outcome: Outcome, of_any: bool = False) -> Iterator[tuple[str, Case]]:
        """Each option of the last call into the project or `of_any`, and the case without it."""
        last = max((at for at, one in self.contract.functions(case, outcome).items() if one.public), default=None)
        for given in self.contract.inputs(case, outcome):
            param = given.param
            if len(given.place) != 2 or not (of_any or given.place[0] == last) or param is None:
                continue
            if isinstance(record := given.value, Record) and is_options(param.name):
                for key in (key for key, _ in record.fields if key not in given.profile.required):
                    others = Record(tuple(field for field in record.fields if field[0] != key))
                    yield OPTION + key, with_value(case, given.place, others)
            elif param.named and param.optional and isinstance(case.statements[given.place[0]], Call):
                yield OPTION + param.name, with_argument(case, given.place, None)

    def _unread_options(self, case: Case, outcome: Outcome, effects: Sequence[Check]) -> set[str]:
        """Those that the function at most passes on."""
        shown = (value for check in effects for value in walk(check.expected) if isinstance(value, Record))
        passed_on = {key for record in shown for key, _ in record.fields}
        records = (one for one in self.contract.inputs(case, outcome) if one.param and is_options(one.profile.name))
        fields = ((key, one.profile) for one in records for key, _ in getattr(one.value, "fields", ()))
        unknown = ((key, profile) for key, profile in fields if key not in profile.keys)
        return {OPTION + key for key, profile in unknown if profile.keys or key in KEYS or key in passed_on}

    def essential(self, case: Case) -> Case:
        """Without the statements that make no difference to what it asserts."""
        case = with_literals_inline(case)
        while needless := self._needless(case):
            # Emptying a list is needless once filling it is gone, but that pair is the point of its test.
            fails = self.appraised(case).outcome.raised
            harmless = (one for one in needless if fails or len(self._needless(one)) < len(needless))
            if (smaller := next(harmless, None)) is None:
                break
            case = smaller
        return case

    def _needless(self, case: Case) -> list[Case]:
        says = self.appraised(case).says
        return [one for one in self._with_less_set_up(case) if says and self._says(one, says, or_more=True)]

    def _with_less_set_up(self, case: Case) -> list[Case]:
        act, shorter = name_of(case.statements[act_of(case)]), with_fewer_steps(case, syntax_of(case, self._runner))
        return [one for one in dict.fromkeys(shorter) if name_of(one.statements[act_of(one)]) == act]

    def owed_to_set_up(self, case: Case, effects: tuple[Check, ...]) -> tuple[Check, ...]:
        """Of all that a builder's product has, what the calls on the builder gave it."""
        case = Case(case.statements)
        if len(effects) <= RESULT_CHECKS or not case.calls or case.calls[-1].args or last_driver(case):
            return effects
        plainer = [one.says for other in self._with_less_set_up(case) if not (one := self.appraised(other)).objection]
        said = zip(effects, self.causes.said(self.appraised(case).checked, effects), strict=True)
        return tuple(check for check, saying in said if any(saying not in says for says in plainer)) or effects

    def _says(self, case: Case, says: Sequence[object], or_more: bool = False) -> bool:
        appraisal = self.appraised(case)
        is_alike = all(one in appraisal.says for one in says) if or_more else appraisal.says == says
        return appraisal.objection in ("", FILLER) and is_alike  # filler stays so, with more calls

    def with_one_option(self, case: Case, gain: Set[int]) -> Case:
        """As few as still gain something, or still say the same. Each of the others is a matter for its own test."""
        whole = self.appraised(case)
        smaller = [] if last_driver(case) else [one for _, one in self.options(case, whole.outcome)]

        def merit(one: Case) -> int:
            now = self.appraised(one)
            is_sound = not now.objection and now.is_rich >= whole.is_rich
            return is_sound * (len(gain & now.outcome.covered) if gain else now.says == whole.says)

        if len(smaller) > 1 and merit(best := max(smaller, key=merit)):
            return self.with_one_option(best, gain & self.appraised(best).outcome.covered)
        return case

    def without_idle_inputs(self, case: Case, gain: Set[int]) -> Case:
        """One may stay for the sake of its branch."""
        while idle := self._idle(case):
            leaner = max(idle, key=lambda smaller: len(gain & self.appraised(smaller).outcome.covered))
            if len(idle) == 1 and gain and gain.isdisjoint(self.appraised(leaner).outcome.covered):
                break
            case = leaner
        return case

    def is_idle(self, case: Case) -> bool:
        """Whether it has an option that makes no difference to what it asserts."""
        appraisal = self.appraised(case)
        return any(self._says(smaller, appraisal.says) for _, smaller in self.options(case, appraisal.outcome))

    def _idle(self, case: Case) -> list[Case]:
        """The case without each option or last argument that makes no difference to what it asserts."""
        appraisal, act = self.appraised(case), act_of(case)
        smaller = [one for _, one in self.options(case, appraisal.outcome, of_any=True)]
        call, function = case.statements[act], self.contract.functions(case, appraisal.outcome).get(act)
        if isinstance(call, Call) and function and len(call.args) > 1 and not (function.strict or function.typed):
            shorter = with_argument(case, (act, len(call.args)), None)
            is_valid = not self.contract.breaches(shorter, appraisal.outcome)
            smaller += [shorter] * (is_valid and not smaller)
        return [one for one in smaller if self._says(one, appraisal.says)]

    def written_out(self, case: Case) -> Case:
        """With literals in place of the calls that only supply them."""
        appraisal = self.appraised(case)
        seen = {one.subject: one.seen.literal for one in appraisal.observed.snapshot.observations}
        for given in self.contract.inputs(case, appraisal.outcome):
            if isinstance(given.value, Ref) and isinstance(literal := seen.get(given.value), Lit):
                case = with_value(case, given.place, literal)
        return case


def _is_misaddressed(request: Case, breaches: Sequence[Breach]) -> bool:
    """A placeholder of another type than the declared one only tests the framework."""
    declared = (one for one in breaches if one.profile and one.profile.declared)
    return any(one.place[1] <= len(request.calls[-1].positional) for one in declared)


def _undoes_nothing(case: Case, effects: Sequence[Check]) -> bool:
    """It takes something away from an object that has been given nothing."""
    act = case.statements[act_of(case)]
    path = act.callee.path if isinstance(act, Call) and isinstance(act.callee, Ref) else ()
    if not (path and UNDOES.match(str(path[-1]))):
        return False
    earlier = [call for call in case.calls if call is not act]
    is_new = all(call.new and not any(isinstance(arg, Ref | ListOf | Record) for arg in call.args) for call in earlier)
    return is_new and not (any(doubled(case)) or is_rich([one for one in effects if is_result(one, case)], case))


def _needs_a_look(function: Function, result: Result) -> bool:
    return function.kind != "constructor" and (bool(function.writes) or result.type in ("function", *EMPTY))


def is_check(goal: Goal) -> bool:
    if goal.construct in ("throw", "catch"):
        return True
    return goal.kind == "branch" and goal.arm == "true" and bool(_TESTS_A_TYPE.search(goal.text))


def _is_about(check: Goal, breach: Breach, outcome: Outcome) -> bool:
    """Nothing checks for an argument too many. Code that carries on must have looked at this very value."""
    if breach.profile is None:
        return False
    is_refused = outcome.raised or check.construct in ("throw", "catch") or is_turned_away(outcome)
    return is_refused or not breach.profile.name or breach.profile.name in check.text
