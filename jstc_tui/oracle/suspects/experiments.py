"""Small experiments on a case."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace

from jstc_tui.cases.contract import Contract
from jstc_tui.domain.case import Case, Check, Let, Ref, Value, walk
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.language import Runner, syntax_of
from jstc_tui.domain.outcome import Result
from jstc_tui.oracle.assertions import Assertions

PRIMITIVES = frozenset({"string", "number", "bigint", "boolean", "null", "undefined"})
Cases = Callable[[Function], Sequence[Case]]


@dataclass(frozen=True)
class Experiments:
    index: Index
    runner: Runner
    contract: Contract
    examples: Cases  # from the documentation
    calls: Cases  # plain ones, from search

    def look(self, case: Case, value: Value, variation: int = 0) -> Result | None:
        """What `value` is once the statements have run. None if they stop short, or it does not exist."""
        statements = (*case.statements, Let("lookedAt", value))
        results = self.runner.observe(Case(statements), variation).results
        return results[-1] if len(results) == len(statements) and results[-1].how == "returned" else None

    def holds(self, case: Case, *checks: Check, variation: int = 0) -> bool:
        outcome = self.runner.observe(Case(case.statements, checks), variation)
        return outcome.status == "ok" and not outcome.broken and len(outcome.results) == len(case.statements)

    def steady(self, case: Case, value: Value) -> Result | None:
        """Like `look`, but None also if the clock, the random source or the folder changes it."""
        first, second = self.look(case, value), self.look(case, value, variation=1)
        return first if first and second and (first.type, first.text) == (second.type, second.text) else None

    def state(self, case: Case, names: Set[str]) -> list[Check]:
        """What these variables hold once the statements have run, as checks that name no other."""
        outcome = self.runner.observe(Case(case.statements))
        if outcome.status != "ok" or outcome.raised:
            return []
        named = (one for one in outcome.snapshot.observations if getattr(one.subject, "name", "") in names)
        snapshot = replace(outcome.snapshot, observations=tuple(replace(one, how="made") for one in named), files=None)
        checks = Assertions(case, snapshot, syntax_of(case, self.runner)).all()
        alone = (one for one in checks if not any(isinstance(part, Ref) for part in walk(one.expected)))
        return [replace(one, basis="predicted") for one in alone]

    def changes(self, before: Case, after: Case, names: Set[str]) -> list[Check]:
        """What holds of these variables every time after the first case, but not after the second."""
        if not (checks := self.state(before, names)):
            return []
        outcome = self.runner.observe(Case(after.statements, tuple(checks)))
        broken = tuple(checks[at] for at in outcome.broken if not outcome.raised)
        varying = self.runner.observe(Case(before.statements, broken)).broken if broken else ()
        return [check for at, check in enumerate(broken) if at not in varying]
