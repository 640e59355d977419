"""Keeps suspected behaviour out of saved tests."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from jstc_tui.domain.callees import calls_to, function_called, short_name
from jstc_tui.domain.case import Call, Case, Check, Let, Lit, Ref, Source, Value, children, walk
from jstc_tui.domain.code import Function
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.tests import Suspect
from jstc_tui.oracle.relations import relation_case
from jstc_tui.oracle.suspects import contracts, pairs
from jstc_tui.oracle.suspects.audit import Audit
from jstc_tui.oracle.suspects.doubts import Doubt, doubt_of
from jstc_tui.oracle.suspects.experiments import Experiments
from jstc_tui.oracle.suspects.finding import alarming
from jstc_tui.oracle.suspects.rules import RULES
from jstc_tui.oracle.suspects.rules.samples import Rule, ending_in

_REMEMBERED = 1024


class Pinning:
    def __init__(self, experiments: Experiments, audit: Audit) -> None:
        self._experiments, self._index, self._audit = experiments, experiments.index, audit
        self.sightings: dict[str, list[Case]] = defaultdict(list)  # every case that raised each suspect
        self._doubts: dict[str, Doubt] = {}
        self._covered = lru_cache(_REMEMBERED)(lambda calls: experiments.runner.probe([calls])[0].covered)
        self._breaks = lru_cache(_REMEMBERED)(self._breaks_rule)

    def pins(self, case: Case, suspects: Iterable[Suspect]) -> bool:
        """Whether saving this case would record suspected behaviour as expected. It may run the case.

        One that has no observed check yet does only if no such check could be saved.
        """
        raised = [one for one in suspects if alarming(one) and one.function in self._index.by_id]
        for suspect in raised:
            doubt = self._doubt(case, suspect)
            if doubt and (doubt.sound or any(map(_is_independent, case.checks))):
                if self.allowed(case, [suspect]) != case.checks:
                    return True
            elif doubt or self._repeats(case, suspect):
                return True
        return False

    def allowed(self, case: Case, suspects: Iterable[Suspect]) -> tuple[Check, ...]:
        """Its checks, without the observed results that come through suspected code and that nothing confirms."""
        checks = case.checks
        for doubt in filter(None, (self._doubt(case, suspect) for suspect in suspects if alarming(suspect))):
            checks = tuple(one for old in checks for one in ([old] if _is_independent(old) else doubt.sound_parts(old)))
        return checks

    def _doubt(self, case: Case, suspect: Suspect) -> Doubt | None:
        """If the case runs the code that gave a result which the documentation or the user says is wrong."""
        function = self._index.by_id.get(suspect.function)
        is_stated = suspect.kind == "example" or (suspect.kind == "expectation" and suspect.verdict == "bug")
        if function is None or not is_stated:
            return None
        if suspect.id not in self._doubts:
            self._doubts[suspect.id] = doubt_of(self._experiments, function, suspect)
        doubt = self._doubts[suspect.id]
        return doubt if doubt.reaches(self._covered(Case(case.statements))) else None

    def _repeats(self, case: Case, suspect: Suspect) -> bool:
        """Whether it has a suspected input, or another that runs into the same fault."""
        involved = [self._index.by_id[id] for id in (suspect.function, suspect.related) if id in self._index.by_id]
        sightings, rule = [suspect.case, *self.sightings[suspect.id]], RULES.get(suspect.kind)
        if rule and rule.spreads and self._passes_on(case, involved[0]):
            return True
        for function in involved:
            if _mentions(case, function) and (suspect.related or any(_quotes(case, seen) for seen in sightings)):
                return True  # Opaque code cannot be tried on a twin, so it gets no benefit of the doubt.
            suspected = [self._inputs(seen, at[-1]) for seen in sightings if (at := self._calls(seen, function))]
            for position in self._calls(case, function):
                if self._inputs(case, position) in suspected:
                    return True
                if self._shows(suspect, function, involved, Case(case.statements[: position + 1])):
                    return True
        return False

    def _passes_on(self, case: Case, function: Function) -> bool:
        """Whether it runs the function in any way but as its last act, where the rule can be tried."""
        last = [at for at, statement in enumerate(case.statements) if isinstance(statement, Call)][-1:]
        if self._calls(case, function) == last and ending_in(function, case, self._index):
            return any(check.op == "same" for check in case.checks)
        own = self._experiments.runner.goals.within(function.file, function.line, function.end_line)
        return not self._covered(Case(case.statements)).isdisjoint(goal.id for goal in own if goal.kind == "function")

    def _breaks_rule(self, rule: Rule, function: Function, case: Case) -> bool:
        call = ending_in(function, case, self._index)
        sample = self._audit.sample(function, call) if call else None
        is_slip = sample is not None and rule.kind in ("error", "accident") and bool(sample.unwritten_error)
        return sample is not None and (is_slip or rule.judge(sample) is not None)

    def _calls(self, case: Case, function: Function) -> list[int]:
        return calls_to(case, function, self._index)

    def _shows(self, suspect: Suspect, function: Function, involved: list[Function], case: Case) -> bool:
        """Whether other inputs run into the same fault."""
        if suspect.kind in RULES:
            return self._breaks(RULES[suspect.kind], function, case)
        if suspect.kind == "type":
            return contracts.wrong_type(self._experiments, function, case) is not None
        if suspect.kind == "double callback":
            return contracts.double_callback(self._experiments, function, case) is not None
        if suspect.kind not in pairs.ENQUIRIES or len(involved) < 2:
            return False
        other = involved[1] if function is involved[0] else involved[0]
        scenario = Scenario("", function.id, "twin" if suspect.kind == "twins" else "round trip", "", related=other.id)
        related = relation_case(scenario, case, self._index)
        return (
            related is not None
            and pairs.ENQUIRIES[suspect.kind](self._experiments, (function, other), related) is not None
        )

    def _inputs(self, case: Case, position: int) -> object:
        """A call's receiver and arguments, spelled out so that the names of variables do not matter."""
        earlier = case.statements[:position]
        bound = {s.name: n for n, s in enumerate(earlier) if isinstance(s, Let | Call)}

        def spelled(value: Value) -> object:
            if not isinstance(value, Ref) or value.name not in bound:
                keys = [key for key, _ in getattr(value, "fields", ())]
                return (type(value), keys, [*map(spelled, children(value))]) if children(value) else value
            origin = earlier[bound[value.name]]
            made = spelled(origin.value) if isinstance(origin, Let) else self._inputs(case, bound[value.name])
            return (made, value.path) if value.path else made

        call = case.statements[position]
        assert isinstance(call, Call)
        function = function_called(call.callee, earlier, self._index)
        counted = function.params if function and not any(param.rest for param in function.params) else ()
        receiver = spelled(call.callee) if isinstance(call.callee, Ref) or not function else function.id
        return receiver, [*map(spelled, call.args[: len(counted) or None])]


def _is_independent(check: Check) -> bool:
    """The documentation or the user states it, or it only says that two results agree."""
    is_relation = check.basis == "predicted" and isinstance(check.expected, Ref)
    return is_relation or check.basis in ("documented", "approved")


def _code(case: Case) -> str:
    return "\n".join(statement.code for statement in case.statements if isinstance(statement, Source))


def _mentions(case: Case, function: Function) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(short_name(function))}(?!\w)", _code(case)))


def _quotes(case: Case, seen: Case) -> bool:
    """Whether opaque code holds all the strings and numbers of a suspected call."""
    code = _code(case)
    literals = [value.value for value in walk(seen.calls[-1]) if isinstance(value, Lit)] if seen.calls else []
    return all(str(literal).lower() in code.lower() for literal in literals if literal is not None)
