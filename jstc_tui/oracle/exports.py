"""The test of a module that no other test loads: that it loads, and what it offers."""

from jstc_tui.domain.case import Case, Check, Export, Lit
from jstc_tui.domain.code import SourceFile
from jstc_tui.domain.language import Runner
from jstc_tui.domain.outcome import Outcome
from jstc_tui.oracle.steadying import Refused, varied

MAX_CHECKS = 6
_PLAIN_TYPES = ("function", "string", "number", "boolean", "bigint", "symbol")
_VARY = "its exports vary"


def exports_case(runner: Runner, source: SourceFile) -> tuple[Case, Outcome]:
    checks = tuple(
        Check(Export(source.path, (name,) if name else ()), "type", Lit(type if type in _PLAIN_TYPES else "object"))
        for name, type in source.exports
        if not name.startswith("_") and type not in ("null", "undefined")
    )
    if not checks:
        raise Refused("it exports nothing")
    checks = (checks[1:] if len(checks) > 1 and checks[0].expected == Lit("object") else checks)[:MAX_CHECKS]
    outcome = runner.observe(Case((), checks))
    if outcome.status != "ok":
        raise Refused(outcome.error or _VARY)
    broken, _ = varied(runner, Case((), checks), stateful=True)
    if len(broken) == len(checks):
        raise Refused(_VARY)
    return Case((), tuple(check for at, check in enumerate(checks) if at not in broken)), outcome


def exports_title(case: Case) -> str:
    names = [check.subject.path[0] for check in case.checks if isinstance(check.subject, Export) and check.subject.path]
    kind = "a function" if case.checks[0].expected == Lit("function") else "an object"
    return f"exports {', '.join(names[:3])}{' and more' * (len(names) > 3)}" if names else f"exports {kind}"
