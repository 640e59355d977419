"""The first stage: turn a run into a suspect, or dismiss it; and keep suspected behaviour out of saved tests."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from jstc_tui.domain.callees import calls_to, function_called, short_name
from jstc_tui.domain.case import Call, Case, Fixture, Func, Let, Lit, Ref, Source, Value, children, walk
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.facts import Evidence, Scenario
from jstc_tui.domain.language import Runner
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.tests import Origin, Suspect, SuspectKind
from jstc_tui.oracle.failures import classify, is_noise
from jstc_tui.oracle.reductions import reductions_with_checks
from jstc_tui.oracle.relations import relation_case
from jstc_tui.oracle.shrinking import shrunk
from jstc_tui.oracle.suspects import contracts, expectations, pairs
from jstc_tui.oracle.suspects.experiments import Experiments
from jstc_tui.oracle.suspects.finding import DOUBTFUL, HARD, Finding, alarming

Enquiry = Callable[[Case], Finding | None]
_VARIATIONS = 6
_TRIES = 24  # at shrinking
_NOWHERE = Evidence()
_PAIRS = {"twins": pairs.twins_disagree, "round trip": pairs.round_trip_breaks}


class Triage:
    def __init__(self, index: Index, runner: Runner) -> None:
        self._index = index
        self._experiments = Experiments(index, runner)
        self._sightings: dict[str, list[Case]] = defaultdict(list)  # every case that raised each suspect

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
        results = [outcome.results[n] for n in self._calls(case, function) if n < len(outcome.results)]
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
        if kind not in ("example", "expectation", *_PAIRS) and not self._is_valid(case):
            # Documentation without a stated result may be a sketch, whose gaps the reader filled in.
            return replace(finding, strength=min(finding.strength, DOUBTFUL))
        findings = [finding]

        def still_shows(smaller: Case) -> bool:
            if (found := find(smaller)) and found.strength >= findings[-1].strength:
                findings.append(found)
            return found is findings[-1]

        if kind != "hang" and finding.strength > DOUBTFUL:
            shrunk(finding.case, partial(reductions_with_checks, inputs_too=kind in _PAIRS), still_shows, _TRIES)
        return findings[-1]

    def _suspect(
        self, finding: Finding, kind: SuspectKind, function: Function, related: Function | None, evidence: Evidence
    ) -> Suspect:
        names = sorted({function.id, related.id if related else function.id})
        id = hashlib.sha256("\0".join([kind, *names]).encode()).hexdigest()[:8]
        self._sightings[id].append(finding.case)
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
                yield kind, partial(_PAIRS[kind], experiments, (function, related))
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

    def pins(self, case: Case, suspects: Iterable[Suspect]) -> bool:
        """Whether saving this case would record suspected behaviour as expected. It may run the case."""
        return any(self._pins(case, suspect) for suspect in suspects if alarming(suspect))

    def _pins(self, case: Case, suspect: Suspect) -> bool:
        involved = [self._index.by_id[id] for id in (suspect.function, suspect.related) if id in self._index.by_id]
        sightings = [suspect.case, *self._sightings[suspect.id]]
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

    def _calls(self, case: Case, function: Function) -> list[int]:
        return calls_to(case, function, self._index)

    def _shows(self, suspect: Suspect, function: Function, involved: list[Function], case: Case) -> bool:
        """Whether other inputs run into the same fault."""
        if suspect.kind == "type":
            return contracts.wrong_type(self._experiments, function, case) is not None
        if suspect.kind == "double callback":
            return contracts.double_callback(self._experiments, function, case) is not None
        if suspect.kind not in _PAIRS or len(involved) < 2:
            return False
        other = involved[1] if function is involved[0] else involved[0]
        scenario = Scenario("", function.id, "twin" if suspect.kind == "twins" else "round trip", "", related=other.id)
        related = relation_case(scenario, case, self._index)
        return related is not None and _PAIRS[suspect.kind](self._experiments, (function, other), related) is not None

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


def _is_plain(case: Case) -> bool:
    """It has no stand-ins for the files, servers and callbacks that an example had in mind."""
    return not any(isinstance(value, Fixture | Func) for value in case.values())


def _code(case: Case) -> str:
    return "\n".join(statement.code for statement in case.statements if isinstance(statement, Source))


def _mentions(case: Case, function: Function) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(short_name(function))}(?!\w)", _code(case)))


def _quotes(case: Case, seen: Case) -> bool:
    """Whether opaque code holds all the strings and numbers of a suspected call."""
    code = _code(case)
    literals = [value.value for value in walk(seen.calls[-1]) if isinstance(value, Lit)] if seen.calls else []
    return all(str(literal).lower() in code.lower() for literal in literals if literal is not None)
