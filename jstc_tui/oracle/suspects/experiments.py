"""Small experiments on a case."""

from dataclasses import dataclass

from jstc_tui.domain.case import Case, Check, Let, Value
from jstc_tui.domain.code import Index
from jstc_tui.domain.language import Runner
from jstc_tui.domain.outcome import Result

PRIMITIVES = frozenset({"string", "number", "bigint", "boolean", "null", "undefined"})


@dataclass(frozen=True)
class Experiments:
    index: Index
    runner: Runner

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
