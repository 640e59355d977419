"""The first stage: turn a run into a suspect, or dismiss it."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from jstc_tui.cases.contract import Contract
from jstc_tui.domain.callees import calls_to
from jstc_tui.domain.case import Case, Fixture, Func
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.facts import Evidence, Scenario
from jstc_tui.domain.language import Runner
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.tests import Origin, Suspect, SuspectKind
from jstc_tui.oracle.failures import classify, is_noise
from jstc_tui.oracle.reductions import reductions_with_checks
from jstc_tui.oracle.shrinking import shrunk
from jstc_tui.oracle.suspects import contracts, expectations, pairs
from jstc_tui.oracle.suspects.audit import Audit
from jstc_tui.oracle.suspects.experiments import Cases, Experiments
from jstc_tui.oracle.suspects.finding import DOUBTFUL, HARD, Finding
from jstc_tui.oracle.suspects.pinning import Pinning
from jstc_tui.oracle.suspects.rules import RULES

Enquiry = Callable[[Case], Finding | None]
_VARIATIONS = 6
_TRIES = 24  # at shrinking
_NOWHERE = Evidence()
_ORIGINS: dict[str, Origin] = {"example": "documented", "expectation": "model test"}


class Triage:
    def __init__(
        self, index: Index, runner: Runner, examples: Cases = lambda _: (), calls: Cases = lambda _: ()
    ) -> None:
        """`examples` gives a function's documented cases, and `calls` a few plain calls of it."""
        self._index = index
        self._experiments = Experiments(index, runner, Contract(index), examples, calls)
        self._audit = Audit(self._experiments)
        self._pinning = Pinning(self._experiments, self._audit)
        self.pins, self.allowed = self._pinning.pins, self._pinning.allowed

    def audit(self, function: Function, case: Case, outcome: Outcome) -> Iterator[Suspect]:
        """Tries the rules on a case that calls the function. `outcome` is described."""
        for rule, finding, call in self._audit.findings(function, case, outcome):
            named = replace(finding, reason=f"{finding.reason} Rule: {rule.statement}.")
            yield replace(self._suspect(named, rule.kind, function, None, _NOWHERE), call=call)

    def stands(self, suspect: Suspect) -> bool:
        """Whether it still shows, now that the sources have changed."""
        function = self._index.by_id.get(suspect.function)
        if function is None or (suspect.related and suspect.related not in self._index.by_id):
            return False
        if rule := RULES.get(suspect.kind):
            sample = self._audit.sample(function, suspect.call) if rule.applies(function, self._index) else None
            return sample is not None and rule.find(sample) is not None
        outcome = self._experiments.runner.observe(suspect.case)
        if suspect.verdict == "bug" and suspect.kind == "expectation":
            return outcome.status != "ok"
        pair = Scenario(
            "", function.id, "twin" if suspect.kind == "twins" else "round trip", "", related=suspect.related
        )
        origin = "relation" if suspect.related else _ORIGINS.get(suspect.kind, "documented")
        return self.examine(function, suspect.case, outcome, origin, pair if suspect.related else None) is not None

    def examine(
        self,
        function: Function,
        case: Case,
        outcome: Outcome,
        origin: Origin,
        scenario: Scenario | None = None,
        evidence: Evidence = _NOWHERE,
    ) -> Suspect | None:
        """Cheap where nothing is wrong. The id is the same for every suspect of one function (or pair) and kind."""
        if origin == "documented":
            self._experiments.contract.learn(case, outcome)
        results = [outcome.results[n] for n in calls_to(case, function, self._index) if n < len(outcome.results)]
        if is_noise(outcome) or (results and all(contracts.is_another(result, function) for result in results)):
            return None
        related = self._related(function, scenario) if origin == "relation" else None
        for kind, find in self._enquiries(function, case, outcome, origin, scenario, related):
            varied = pairs.twin_variations((function, related), case) if related and kind == "twins" else ()
            findings = (found for tried in (case, *islice(varied, _VARIATIONS)) if (found := find(tried)))
            if finding := next(findings, None):
                finding = self._weighed(finding, kind, find, case)
                return self._suspect(finding, kind, function, related, evidence)
        return None

    def _weighed(self, finding: Finding, kind: SuspectKind, find: Enquiry, case: Case) -> Finding:
        if kind not in ("example", "expectation", *pairs.ENQUIRIES) and not self._is_valid(case):
            # Documentation without a stated result may be a sketch, whose gaps the reader filled in.
            return replace(finding, strength=min(finding.strength, DOUBTFUL))
        findings = [finding]

        def still_shows(smaller: Case) -> bool:
            if (found := find(smaller)) and found.strength >= findings[-1].strength:
                findings.append(found)
            return found is findings[-1]

        if kind != "hang" and finding.strength > DOUBTFUL:
            shrunk(
                finding.case, partial(reductions_with_checks, inputs_too=kind in pairs.ENQUIRIES), still_shows, _TRIES
            )
        return findings[-1]

    def _suspect(
        self, finding: Finding, kind: SuspectKind, function: Function, related: Function | None, evidence: Evidence
    ) -> Suspect:
        names = sorted({function.id, related.id if related else function.id})
        id = hashlib.sha256("\0".join([kind, *names]).encode()).hexdigest()[:8]
        self._pinning.sightings[id].append(finding.case)
        return Suspect(
            id,
            function.id,
            kind,
            finding.reason,
            finding.case,
            evidence if evidence.file else Evidence(function.file, function.line, evidence.note),
            finding.strength,
            hard=finding.strength >= HARD,
            related=related.id if related else "",
        )

    def _related(self, function: Function, scenario: Scenario | None) -> Function | None:
        if scenario is None or scenario.kind not in ("twin", "round trip"):
            return None
        return self._index.by_id.get(scenario.function if scenario.related == function.id else scenario.related)

    def _is_valid(self, case: Case) -> bool:
        documented = any(check.basis == "documented" for check in case.checks)
        return documented or contracts.matches_declared_types(case, self._index)

    def _enquiries(
        self,
        function: Function,
        case: Case,
        outcome: Outcome,
        origin: Origin,
        scenario: Scenario | None,
        related: Function | None,
    ) -> Iterator[tuple[SuspectKind, Enquiry]]:
        experiments, cause = self._experiments, classify(outcome)
        if related and scenario:
            kind: SuspectKind = "twins" if scenario.kind == "twin" else "round trip"
            if cause != "passed" or kind == "twins":
                yield kind, partial(pairs.ENQUIRIES[kind], experiments, (function, related))
            return
        bases = {check.basis for check in case.checks}
        if "documented" in bases and cause not in ("passed", "timeout"):
            yield "example", partial(expectations.failed_example, experiments, function)
        is_sketch = origin == "documented" and _is_plain(case) and cause != "unknown member"
        if is_sketch or self._is_valid(case):
            if cause == "timeout":
                yield "hang", partial(contracts.hang, experiments, function)
            if outcome.status in ("crashed", "accident"):
                yield "crash", partial(contracts.crash, experiments, function)
            if contracts.undeclared_result(function, case, outcome, self._index):
                yield "type", partial(contracts.wrong_type, experiments, function)
            if outcome.status in ("ok", "failed") and contracts.callback_of(function, case, self._index):
                yield "double callback", partial(contracts.double_callback, experiments, function)
        if "predicted" in bases and cause in ("assertion", "error") and origin != "relation":
            yield "expectation", partial(expectations.failed_expectation, experiments, function)


def _is_plain(case: Case) -> bool:
    """It has no stand-ins for the files, servers and callbacks that an example had in mind."""
    return not any(isinstance(value, Fixture | Func) for value in case.values())
