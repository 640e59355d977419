"""One call of a function with how it went, and the ways to vary it that the rules share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from jstc_tui.cases.contract import Input
from jstc_tui.cases.editing import leading_to, name_of, renamed, with_statement, with_value
from jstc_tui.cases.input_profiles import InputProfile
from jstc_tui.domain.abilities import Trials
from jstc_tui.domain.callees import calls_to, function_called
from jstc_tui.domain.case import Call, Case, Let, ListOf, Lit, Ref, Statement, Value, Wait, type_of
from jstc_tui.domain.code import ELEMENT, Function, Index
from jstc_tui.domain.language import for_file
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.tests import SuspectKind
from jstc_tui.oracle.exposing import tidied
from jstc_tui.oracle.failures import is_noise
from jstc_tui.oracle.suspects.experiments import Experiments
from jstc_tui.oracle.suspects.finding import Finding

RESULT = "result"
_NEAR = 12  # functions
# In no order, by value or by length.
_ITEMS: dict[str, tuple[Value, ...]] = {
    "string": (Lit("pear"), Lit("banana"), Lit("fig")),
    "number": (Lit(2), Lit(3), Lit(1)),
}


@dataclass(frozen=True)
class Variation:
    case: Case
    given: Input | None = None  # the input that was replaced, as it was
    edge: str = ""  # what it is now, in words


@dataclass(frozen=True)
class Sample:
    """Its last statement is the call, whose result is named RESULT."""

    experiments: Experiments = field(compare=False)
    function: Function
    case: Case
    outcome: Outcome = field(compare=False)
    given: Input | None = None
    edge: str = ""

    @property
    def call(self) -> Call:
        return self.case.calls[-1]

    @property
    def before(self) -> tuple[Statement, ...]:
        return self.case.statements[:-1]

    @property
    def result(self) -> Ref:
        return Ref(RESULT, awaited=self.function.style == "promise")

    @property
    def trials(self) -> Trials:
        return for_file(self.experiments.runner, self.function.file).abilities.trials

    @property
    def works(self) -> bool:
        return works(self.outcome)

    @property
    def receiver(self) -> Ref | None:
        callee = self.call.callee
        return Ref(callee.name) if isinstance(callee, Ref) and len(callee.path) == 1 and not callee.awaited else None

    @property
    def making(self) -> Case | None:
        """The statements that make the receiver."""
        names = [*map(name_of, self.before)]
        return leading_to(self.case, names.index(self.receiver.name)) if self.receiver else None

    @cached_property
    def inputs(self) -> list[Input]:
        """The arguments of the call, then those of the calls that made its objects."""
        found, contract = [], self.experiments.contract
        for position, call in reversed(list(enumerate(self.case.statements))):
            if not isinstance(call, Call):
                continue
            earlier = self.case.statements[:position]
            called = (
                self.function if call is self.call else function_called(call.callee, earlier, self.experiments.index)
            )
            params = called.params if called else ()
            for argument, value in enumerate(call.args):
                at = call.position_of(argument, [param.name for param in params])
                if param := params[at] if at < len(params) else params[-1] if params and params[-1].rest else None:
                    profile = contract.profiles.param(called, at)
                    found.append(Input((position, argument + 1), value, type_of(value), profile, param))
        return found

    @property
    def arguments(self) -> list[Input]:
        return [one for one in self.inputs if one.place[0] == len(self.before)]

    @property
    def unwritten_error(self) -> str:
        """The error that the call itself ends in, unless the project throws it or the machine is the cause."""
        outcome, goals = self.outcome, self.experiments.runner.goals
        if outcome.status not in ("ok", "accident") or len(outcome.results) != len(self.case.statements):
            return ""
        is_thrown = outcome.status == "ok" and any(goals[goal].construct == "throw" for goal in outcome.covered)
        return "" if is_thrown or is_noise(outcome) or not outcome.raised else outcome.any_error

    def having(self, given: Input, value: Value, edge: str = "") -> Variation:
        return Variation(with_value(self.case, given.place, value), given, edge)

    def varied(self, variations: Iterable[Variation]) -> list[Sample]:
        """They are run together."""
        new = list({one.case: one for one in variations if one.case != self.case or one.edge}.values())
        outcomes = self.experiments.runner.probe([one.case for one in new]) if new else []
        return [
            replace(self, case=one.case, outcome=outcome, given=one.given, edge=one.edge)
            for one, outcome in zip(new, outcomes, strict=True)
        ]

    def afresh(self) -> Sample:
        """A fast run may have met what earlier ones left behind."""
        return replace(self, outcome=self.experiments.runner.probe([self.case], describe=True)[0])


@dataclass(frozen=True)
class Rule:
    kind: SuspectKind
    statement: str
    applies: Callable[[Function, Index], object]
    vary: Callable[[Sample], Iterable[Variation]]  # other valid inputs that are likely to break it
    judge: Callable[[Sample], Finding | None]  # of that one input
    is_general: bool = False  # it applies to most functions, so it waits while the rules have had their share
    spreads: bool = False  # once broken, it also shows in what the function's callers do

    def find(self, sample: Sample) -> Finding | None:
        return self.judge(sample) or next(filter(None, map(self.judge, sample.varied(self.vary(sample)))), None)


def works(outcome: Outcome) -> bool:
    return outcome.status == "ok" and not outcome.raised


def ending_in(function: Function, case: Case, index: Index) -> Case | None:
    """As far as its last call of the function, with literals where they are used. None if it needs stand-ins."""
    positions = calls_to(case, function, index)
    if not positions or case.opaque or function.entry:
        return None
    statements = case.statements[: positions[-1] + 1]
    if any(one.kind != "spy" for one in Case(statements).fixtures("double")):
        return None
    case = renamed(Case(tuple(one for one in statements if not isinstance(one, Wait))), {RESULT: "earlier"})
    last = replace(case.calls[-1], name=RESULT, settle=True)
    if function.kind == "method" and function.style == "sync" and not function.params:
        last = last.passing((), {})  # search also tries arguments that nothing takes
    return tidied(with_statement(case, len(case.statements) - 1, last), Case(()))


def under_other_names(case: Case, prefix: str) -> Case:
    """So that it can stand beside itself."""
    names = filter(None, map(name_of, case.statements))
    again = renamed(case, {name: other_name(name, prefix) for name in names})
    return Case(tuple(one for one in again.statements if not isinstance(one, Let) or one.name))


def other_name(name: str, prefix: str) -> str:
    return f"v{len(prefix)}0{name[1:]}" if re.fullmatch(r"v\d+", name) else prefix + name[0].upper() + name[1:]


def text_of(value: Value) -> str | None:
    return value.value if isinstance(value, Lit) and isinstance(value.value, str) else None


def three_items(value: Value, profile: InputProfile) -> tuple[Value, ...]:
    """For a list such as this one. Empty if nothing shows what it holds."""
    items = value.items if isinstance(value, ListOf) else ()
    kind = type_of(items[0]) if items else profile.member(ELEMENT).best_type or "number"
    return _ITEMS.get(kind) or (items * 3)[:3]


def near(function: Function, index: Index) -> list[Function]:
    """A function and the first of those that it calls, directly or not."""
    found = [function]
    for caller in found:
        callees = (index.by_id.get(id) for id in dict.fromkeys(site.callee for site in caller.calls))
        found += [callee for callee in callees if callee and len(found) < _NEAR and callee not in found]
    return found
