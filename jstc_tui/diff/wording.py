"""A finding as people read it: the call, what it did, and what it does."""

import os
import re
from dataclasses import replace

from jstc_tui.cases.editing import name_of
from jstc_tui.diff.findings import Finding
from jstc_tui.diff.snapshots import ABSENT, Mismatch
from jstc_tui.diff.trials import Run, Trial
from jstc_tui.domain.case import Call, Case, Check, Fixture, Let, Record, Ref, fixture_of
from jstc_tui.domain.differences import Difference
from jstc_tui.domain.doubles import CALLS
from jstc_tui.domain.language import syntax_of
from jstc_tui.oracle.assertions import Assertions
from jstc_tui.oracle.exposing import tidied, with_waits
from jstc_tui.oracle.portability import Portability
from jstc_tui.suite import ProjectSuite

_LONGEST = 100  # of a value
_BEFORE = 30  # characters of a long text, before the first that differs
_MOST_CHECKS = 2
_OPAQUE = re.compile(r"…|\w\[]$| at 0x")  # in a text that does not show all of its value
_VERBS = {"returned": "returns", "threw": "throws", "resolved": "resolves to", "rejected": "rejects with"}
_FAILURES = {"timeout": "does not end: {}", "crashed": "crashes: {}"}


def difference(finding: Finding, suites: dict[str, ProjectSuite]) -> Difference:
    """`suites` has each version's."""
    trial, side = finding.trial, finding.trial.own.side
    now = finding.function if side.version == "new" else side.translation.counterpart.get(finding.function.id)
    function = now or finding.function
    arranged = (one for one in trial.own.case.statements if fixture_of(one, "fix_clock"))
    shown = trial.case if trial.case.fixtures("fix_clock") else Case((*arranged, *trial.case.statements))
    code = suites[side.version].show(shown if trial.probed.status != "ok" else _awaiting(shown, trial))
    old, new = _sentences(trial, _plainest(trial))
    case = _expecting_the_old(trial) if now else None
    return Difference(function.id, function.shown, function.file, function.line, code, old, new, case, (*finding.also,))


def _awaiting(case: Case, trial: Trial) -> Case:
    added = len(case.statements) - len(trial.case.statements)
    awaited = with_waits(trial.case, trial.probed)
    return Case((*case.statements[:added], *awaited.statements))


def _plainest(trial: Trial) -> Mismatch:
    """That in the last call's result, if there is one."""
    last = _last(trial)
    return min(trial.mismatches, key=lambda one: (one.kind == "identity", getattr(one.subject, "name", "") != last))


def _last(trial: Trial) -> str:
    return name_of(trial.case.statements[-1])


def _sentences(trial: Trial, mismatch: Mismatch) -> tuple[str, str]:
    runs, subject = (trial.old, trial.new), mismatch.subject
    old, new = (_ending(run, trial) for run in runs)
    if mismatch.kind == "ending":
        return old, new
    is_result = isinstance(subject, Ref) and subject.name == _last(trial) and not subject.path
    is_plain = all(len(text) <= _LONGEST and not _OPAQUE.search(text) for text in (old, new)) and not _is_object(
        trial, mismatch
    )
    if is_result and old != new and mismatch.kind != "identity" and (is_plain or trial.new.outcome.raised):
        return old, new
    values = _values(trial, mismatch)
    if is_result and not mismatch.path and mismatch.kind != "size":
        verb = _VERBS[_result(trial.new, trial)[0]]
        return f"{verb} {values[0]}", f"{verb} {values[1]}"
    steps = (*getattr(subject, "path", ()), *mismatch.path)
    path = "".join(f"[{step}]" if isinstance(step, int) else step if step[0] == "[" else f".{step}" for step in steps)
    label = f"{'the length of ' * (mismatch.kind == 'size')}{'result' if is_result else _label(trial, mismatch)}{path}"
    verb = "is" if is_result or CALLS in steps else "ends as"
    return f"{label} {verb} {values[0]}", f"{label} {verb} {values[1]}"


def _result(run: Run, trial: Trial) -> tuple[str, str]:
    """How the last statement that was given ended, or an earlier one that threw."""
    given = {name_of(one) for one in trial.case.statements} - {""}
    pairs = zip(run.case.statements, run.outcome.results, strict=False)
    results = [result for statement, result in pairs if name_of(statement) in given]
    last = next((one for one in results if one.how in ("threw", "rejected")), results[-1] if results else None)
    text = f"status {last.status}" if last and last.status else last.text or last.type if last else ""
    return last.how if last else "", Portability(run.outcome.snapshot).masked(text)


def _ending(run: Run, trial: Trial) -> str:
    outcome = run.outcome
    if outcome.status != "ok":
        return _FAILURES.get(outcome.status, "throws {}").format(outcome.error)
    how, text = _result(run, trial)
    return f"{_VERBS[how]} {text or 'nothing'}" if how in _VERBS else "never settles"


def _is_object(trial: Trial, mismatch: Mismatch) -> bool:
    """Whose text would show its private state, or nothing."""
    observations = (one for run in (trial.old, trial.new) for one in run.outcome.snapshot.observations)
    return bool(mismatch.path) and any(one.subject == mismatch.subject and one.seen.class_name for one in observations)


def _values(trial: Trial, mismatch: Mismatch) -> tuple[str, str]:
    """As the language writes them, where that shows the difference."""
    old, new = mismatch.old, mismatch.new
    if isinstance(mismatch.subject, Ref) and mismatch.kind == "value" and not mismatch.is_text:
        part = replace(mismatch.subject, path=(*mismatch.subject.path, *mismatch.path))
        before, after = (
            ABSENT if text == ABSENT else _look(run, part) for run, text in ((trial.old, old), (trial.new, new))
        )
        if before and after and before != after and max(len(before), len(after)) <= _LONGEST:
            return before, after
    if max(len(old), len(new)) <= _LONGEST:
        return old, new
    start = max(0, len(os.path.commonprefix([old, new])) - _BEFORE)
    old, new = (
        "…" * bool(start) + text[start : start + _LONGEST] + "…" * (len(text) > start + _LONGEST) for text in (old, new)
    )
    return old, new


def _look(run: Run, part: Ref) -> str:
    statements = (*run.case.statements, Let("lookedAt", part))
    outcome = run.side.runner.observe(Case(statements))
    is_seen = outcome.status == "ok" and len(outcome.results) == len(statements) and not outcome.raised
    text = outcome.results[-1].text if is_seen else ""
    return "" if _OPAQUE.search(text) else Portability(outcome.snapshot).masked(text)


def _label(trial: Trial, mismatch: Mismatch) -> str:
    subject, run = mismatch.subject, trial.own
    if isinstance(subject, Fixture):
        named = {"printed": "the output", "list_files": "the folder"}
        return named.get(subject.kind) or " ".join(str(getattr(arg, "value", "")) for arg in subject.args)
    position = [name_of(one) for one in run.case.statements].index(getattr(subject, "name", ""))
    statement = run.case.statements[position]
    for given in run.side.contract.inputs(run.case, run.outcome):
        if given.place == (position, 0) and given.profile.name:
            return given.profile.name
    if isinstance(statement, Call):
        kind = run.outcome.results[position].type
        return (
            f"the {kind}"
            if statement.new
            else f"the result of {''.join(map(str, statement.callee.path[-1:])) or 'the call'}"
        )
    fixture = statement.value if isinstance(statement, Let) else None
    if isinstance(fixture, Fixture):
        return fixture.role.variable or str(getattr(fixture.args[-1:] and fixture.args[1], "value", "it"))
    return "the value"


def _expecting_the_old(trial: Trial) -> Case:
    """For the new version, on which its checks fail."""
    old, new = trial.old, trial.new
    if old.outcome.status == "ok":
        checks = Assertions(old.case, old.outcome.snapshot, syntax_of(old.case, old.side.runner)).all()
        checks = old.side.translation.of(Case((), checks)).checks
    else:
        checks = (Check(Ref(_last(trial)), "throws", Record()),) * (old.outcome.status == "accident")
    names = {getattr(one.subject, "name", one.subject) or _last(trial) for one in trial.mismatches}
    checks = tuple(one for one in checks if getattr(one.subject, "name", one.subject) in names)
    broken = new.side.runner.observe(Case(new.case.statements, checks)).broken
    checks = tuple(replace(one, basis="approved") for one in [checks[at] for at in broken] or checks)
    case = Case(new.case.statements, checks[:_MOST_CHECKS])
    is_whole = old.outcome.status == "ok" and len(old.outcome.results) == len(case.statements)
    return tidied(with_waits(case, old.outcome) if is_whole else case, trial.case)
