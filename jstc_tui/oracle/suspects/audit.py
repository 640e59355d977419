"""Tries the rules on a function's calls, within a small share of the run's effort."""

from collections import Counter
from collections.abc import Iterator

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function
from jstc_tui.domain.outcome import Outcome
from jstc_tui.oracle.reductions import reductions_with_checks
from jstc_tui.oracle.shrinking import shrunk
from jstc_tui.oracle.suspects.contracts import is_another
from jstc_tui.oracle.suspects.experiments import Experiments
from jstc_tui.oracle.suspects.finding import ALARM, Finding
from jstc_tui.oracle.suspects.rules import RULES
from jstc_tui.oracle.suspects.rules.edges import ACCIDENT, ERROR
from jstc_tui.oracle.suspects.rules.samples import Rule, Sample, ending_in, near

SHARE, ALLOWANCE = 0.08, 600_000  # of the runner's cost, and besides it
MOST_SAMPLES = 4  # for each function and rule
_TRIES = 8  # at shrinking


class Audit:
    def __init__(self, experiments: Experiments) -> None:
        self._experiments = experiments
        self._spent = 0
        self._rules: dict[str, list[Rule]] = {}  # that apply to each function, and have yet to raise an alarm
        self._seen: set[tuple[str, Case]] = set()
        self._tries: Counter[tuple[str, str]] = Counter()
        self._found: dict[str, list[tuple[Rule, Finding]]] = {}

    def findings(self, function: Function, case: Case, outcome: Outcome) -> Iterator[tuple[Rule, Finding, Case]]:
        """Each with the call that led to it."""
        runner, is_accident = self._experiments.runner, outcome.status == "accident"
        due = self._due(function, is_accident)
        call = ending_in(function, case, self._experiments.index) if due else None
        due = [rule for rule in due if call and (rule.kind, call) not in self._seen]
        if call is None or not due or not self._is_valid(case, outcome):
            return
        self._seen.update((rule.kind, call) for rule in due)
        start, found = runner.cost, []
        if sample := self.sample(function, call):
            for rule in due:
                self._tries[function.id, rule.kind] += not is_accident
                if (finding := rule.find(sample)) and not self._is_known(function, rule, finding):
                    found.append((rule, *self._smallest(rule, sample, finding)))
        self._spent += runner.cost - start
        yield from found

    def _due(self, function: Function, is_accident: bool) -> list[Rule]:
        """What a function promises is always tried once. A first try of any rule comes before a further one."""
        if function.id not in self._rules:
            self._rules[function.id] = [one for one in RULES.values() if one.applies(function, self._experiments.index)]
        used = self._spent / (ALLOWANCE + SHARE * self._experiments.runner.cost)
        if is_accident:  # it is no ground for variations
            return [one for one in self._rules[function.id] if one in (ERROR, ACCIDENT) and used < 1]
        tries = {one: self._tries[function.id, one.kind] for one in self._rules[function.id]}
        first = [one for one, count in tries.items() if not count and (used < 1 or not one.is_general)]
        return [one for one, count in tries.items() if one in first or (count < MOST_SAMPLES and used < 0.5)]

    def sample(self, function: Function, call: Case) -> Sample | None:
        """None if the run stops short of the call, or shows that it is of another function."""
        (outcome,) = self._experiments.runner.probe([call], describe=bool(function.owner))
        is_reached = len(outcome.results) == len(call.statements) and outcome.status not in ("timeout", "crashed")
        if not is_reached or is_another(outcome.results[-1], function):
            return None
        return Sample(self._experiments, function, call, outcome)

    def _is_valid(self, case: Case, outcome: Outcome) -> bool:
        contract = self._experiments.contract
        is_garbled = any(result.garbled for result in outcome.results)
        return not (is_garbled or contract.breaches(case, outcome) or case.fixtures("inherit"))

    def _is_known(self, function: Function, rule: Rule, finding: Finding) -> bool:
        """By another rule on the same call, or by this rule in a function that it calls."""
        for other, known in self._found.get(function.id, ()):
            if known.case.statements == finding.case.statements or {other.kind, rule.kind} == {"error", "accident"}:
                return True
        callees = near(function, self._experiments.index)[1:] if rule.is_general else ()
        return any(other is rule for callee in callees for other, _ in self._found.get(callee.id, ()))

    def _smallest(self, rule: Rule, sample: Sample, finding: Finding) -> tuple[Finding, Case]:
        if finding.strength < ALARM:
            return finding, sample.case
        findings, function = [finding], sample.function

        def still_shows(case: Case) -> bool:
            smaller = self.sample(function, case)
            found = rule.find(smaller) if smaller and self._is_valid(case, smaller.outcome) else None
            if found and found.strength >= finding.strength:
                findings.append(found)
            return found is findings[-1]

        case = shrunk(sample.case, lambda one: reductions_with_checks(one, inputs_too=True), still_shows, _TRIES)
        self._rules[function.id].remove(rule)
        self._found.setdefault(function.id, []).extend((rule, one) for one in findings)
        return findings[-1], case
