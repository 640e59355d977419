"""A stated result that the code contradicts: the documentation's, or a model's."""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from jstc_tui.domain.case import Call, Case, Check, ListOf, Lit, Record, Ref, Value, type_of
from jstc_tui.domain.code import Function, is_field
from jstc_tui.domain.outcome import Outcome, Result
from jstc_tui.oracle.failures import classify, is_noise
from jstc_tui.oracle.suspects.experiments import PRIMITIVES, Experiments
from jstc_tui.oracle.suspects.finding import DOUBTFUL, GUESS, HARD, Finding
from jstc_tui.oracle.titles.wording import brief

_ABBREVIATED = re.compile(r"\.\.\.|…|<[\w -]+>$")
_OF_ONE_MACHINE = re.compile(r"^(/(home|Users|tmp|usr|var|path)/|[A-Z]:\\|~/)|\d\d:\d\d:\d\d")


def failed_example(experiments: Experiments, function: Function, case: Case) -> Finding | None:
    outcome = experiments.runner.observe(case)
    asks_machine = any(one.act in ("reads", "asks for") and not one.loading for one in outcome.contacts)
    if (
        is_noise(outcome)
        or {"clock", "random"} & set(outcome.uses)
        or asks_machine
        or "locale" in function.source.lower()
    ):
        return None
    finding = _contradiction(experiments, function, case, outcome, "The documentation says")
    # An example may rely on files, or on calls in an earlier example, that the case does not have.
    is_doubtful = case.fixtures("file") or not all(map(is_field, function.reads))
    return replace(finding, strength=DOUBTFUL) if finding and is_doubtful else finding


def failed_expectation(experiments: Experiments, function: Function, case: Case) -> Finding | None:
    outcome = experiments.runner.observe(case)
    if classify(outcome) not in ("assertion", "error"):
        return None
    finding = _contradiction(experiments, function, case, outcome, "The test expected")
    return replace(finding, strength=GUESS) if finding else None


def _contradiction(
    experiments: Experiments, function: Function, case: Case, outcome: Outcome, claim: str
) -> Finding | None:
    stated = [check for check in case.checks if check.basis in ("documented", "predicted")]
    if not stated or case.opaque:
        return None
    if outcome.raised:
        if any(check.expects_error for check in stated) or classify(outcome).startswith("unknown"):
            return None  # The wording of an error is not a promise, and a missing name is the example's fault.
        reason = f"{claim} that {function.name} gives {shown(stated[0].expected)}, but it fails: {outcome.any_error}"
        culprit = case.statements[len(outcome.results) - 1]
        subject = stated[0].subject
        itself = isinstance(culprit, Call) and isinstance(subject, Ref) and culprit.name == subject.name
        return Finding(reason, HARD if itself else DOUBTFUL, Case(case.statements, (stated[0],)))
    findings = (
        Finding(f"{claim} that {function.name} {difference[0]}", difference[1], Case(case.statements, (check,)))
        for check in (case.checks[position] for position in outcome.broken)
        if check in stated and (difference := _difference(experiments, case, check))
    )
    return max(findings, key=lambda finding: finding.strength, default=None)


def _difference(experiments: Experiments, case: Case, check: Check) -> tuple[str, float] | None:
    """How the result differs, unless the stated one is only a rounded, shortened or printed form of it."""
    if check.expects_error:
        return "fails here, but it does not.", HARD
    for part in parts(check):
        if experiments.holds(case, part) or (actual := experiments.steady(case, part.subject)) is None:
            continue
        if part.op in ("equals", "close", "same") and _illustrates(part.expected, actual):
            continue
        path = part.subject.path if isinstance(part.subject, Ref) else ()
        where = f" at {'.'.join(map(str, path))}" if path else ""
        wanted = shown(part.expected) if part.op in ("equals", "close", "same") else _describe(part)
        comparable = actual.type in (("array", "string") if part.op == "length" else (type_of(part.expected),))
        return f"gives {wanted}{where}, but it gives {actual.text}.", HARD if comparable else DOUBTFUL
    return None


def parts(check: Check) -> Iterator[Check]:
    """One check for each stated leaf: documentation leaves out members, and prints instances as plain objects."""
    subject, expected = check.subject, check.expected
    if check.op != "equals" or not isinstance(subject, Ref) or not isinstance(expected, Record | ListOf):
        yield check
        return
    if isinstance(expected, ListOf):
        if any(isinstance(item, Lit) and _ABBREVIATED.search(str(item.value)) for item in expected.items):
            return
        yield Check(subject, "length", Lit(len(expected.items)), check.basis)
    inside = expected.fields if isinstance(expected, Record) else tuple(enumerate(expected.items))
    for step, value in inside:
        yield from parts(Check(replace(subject, path=(*subject.path, step)), "equals", value, check.basis))


def _illustrates(expected: Value, actual: Result) -> bool:
    if not isinstance(expected, Lit):
        return actual.type not in PRIMITIVES
    stated, printed = expected.value, actual.text.strip("'\"`")
    if isinstance(stated, str):
        same_words = re.sub(r"\s", "", stated) == re.sub(r"\s|\\[nrt]", "", printed)
        return same_words or bool(_ABBREVIATED.search(stated) or _OF_ONE_MACHINE.search(stated))
    if isinstance(stated, int | float) and not isinstance(stated, bool):
        return _rounds_to(printed, stated)
    return printed == shown(expected) or (stated is None and actual.type == "undefined")


def _rounds_to(printed: str, stated: float) -> bool:
    try:
        actual = float(printed)
    except ValueError:
        return False
    exponent = Decimal(repr(stated)).normalize().as_tuple().exponent
    last_digit = 10.0 ** min(int(exponent), 0)
    if actual.is_integer():
        return actual == stated
    return abs(actual - stated) < max(last_digit, abs(stated) * 1e-9)


def _describe(check: Check) -> str:
    wording = {"length": "a length of {}", "ok": "a true value", "matches": "a match for {}"}
    return wording.get(check.op, "a value of type {}").format(shown(check.expected))


def shown(value: Value) -> str:
    return brief(value, sys.maxsize) or "a result"
