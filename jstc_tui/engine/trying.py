"""Runs code that the user has typed.

If it has a form as a case, the worker runs it, and it can join the generated tests. Whatever else the project's runner
accepts is run by that runner, as a file of its own.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.callees import function_called, short_name
from jstc_tui.domain.case import Call, Case, Check, Let, Lit, Record, Ref, Source
from jstc_tui.domain.code import Function
from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.language import Runner, for_file
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.tests import Snippet
from jstc_tui.domain.text import clip, counted, safe
from jstc_tui.engine.steps.execute import result_text
from jstc_tui.engine.toolbox import Toolbox

_UNFAITHFUL = ("dropped", "unknown name", "syntax", "cut off", "shadowed name")  # repairs that lose some of the code
_ASSERTS = re.compile(r"\b(assert|expect|verify|should)|\braises\b")
_EXPECTING = {
    "close": "about ", "same": "the very same ", "length": "a length of ", "type": "the type ",
    "instance": "an instance of ", "matches": "a match for ",
}  # fmt: skip
_MOST_FAILURES = 3
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class TypedCall:
    """Typed code, and what it did."""

    function: str
    case: Case
    title: str
    outcome: Outcome
    result: str  # for people, such as "returned 8080"
    new_goals: int
    file: Path | None = None  # where it would be saved as `text`, if it has no form as a case
    text: str = ""


def tried(tools: Toolbox, code: str, in_view: Function | None, stop: Stop) -> TypedCall:
    if not code.strip():
        raise JstcError("Type a call, such as name(1, 'a').")
    snippets = tools.reader.read(code, in_view)
    first, is_test = snippets[0], any(one.title for one in snippets) or bool(_ASSERTS.search(code))
    is_whole = len(snippets) == 1 and not any(repair.code in _UNFAITHFUL for repair in first.repairs)
    subject = in_view or _named(tools, code)
    if first.case and (is_whole or not (is_test and subject)):
        trial = _as_case(tools, first, in_view)
        # The reader may have misread a whole test, so only the runner can fail one.
        is_judged = trial.outcome.status == "ok" or (trial.outcome.status == "failed" and not first.title)
        if trial.function and (is_judged or not (is_test and subject)):
            return trial
        if not (is_test and subject):
            raise JstcError(f"That runs none of the project's functions. {trial.outcome.any_error}".strip())
    if is_test and subject:
        return _as_file(tools, code, subject, stop)
    problems = "; ".join(problem.message for snippet in snippets for problem in snippet.problems)
    raise JstcError(f"Cannot read that code: {problems or 'it holds no call'}")


def failure(case: Case, outcome: Outcome, runner: Runner) -> str:
    """With what each broken check expected, and what it found."""
    broken = (_compared(case, case.checks[at], outcome, runner) for at in outcome.broken[:_MOST_FAILURES])
    return "; ".join(broken) or outcome.error or outcome.status


def _compared(case: Case, check: Check, outcome: Outcome, runner: Runner) -> str:
    if check.expects_error and isinstance(check.subject, Ref):
        names = [getattr(one, "name", "") for one in case.statements]
        result = outcome.results[names.index(check.subject.name)]
        parts = check.expected.fields if isinstance(check.expected, Record) else (("", check.expected),)
        marks = (str(getattr(one, "value", getattr(one, "source", ""))) for key, one in parts if key != "class")
        return (
            f"expected it to throw {': '.join(marks) or 'an error'}, but it {result.how} {result.text or result.type}"
        )
    errors = tuple(one for one in case.checks if one.expects_error)
    actual, wanted = (
        _shown(Case((*case.statements, Let("shown", value)), errors), runner)
        for value in (check.subject, check.expected)
    )
    if check.op == "ok":
        wanted = "something true"
    elif check.op in ("type", "instance") and isinstance(check.expected, Lit):
        wanted = str(check.expected.value)
    where = "".join(f"{step}: " for step in getattr(check.subject, "path", ())[-1:] if str(step).isidentifier())
    return f"{where}expected {_EXPECTING.get(check.op, '')}{wanted}, but got {actual}"


def _shown(case: Case, runner: Runner) -> str:
    """The value of its last statement."""
    outcome = runner.observe(case)
    last = outcome.results[-1] if len(outcome.results) == len(case.statements) else None
    return clip((last and last.text) or outcome.error or (last.type if last else "nothing"), _LONGEST_VALUE)


def _as_case(tools: Toolbox, snippet: Snippet, in_view: Function | None) -> TypedCall:
    case = snippet.case
    assert case
    runner = for_file(tools.runner, case.file or (in_view.file if in_view else ""))
    outcome = runner.observe(case)
    result = f"failed: {failure(case, outcome, runner)}" if outcome.broken else result_text(outcome)
    if outcome.status == "ok" and (case.checks or case.opaque):
        result = "passed"
    new = len(outcome.covered - tools.state.reach.done)
    return TypedCall(_subject(tools, case, outcome.covered, in_view), case, snippet.title, outcome, result, new)


def _as_file(tools: Toolbox, code: str, function: Function, stop: Stop) -> TypedCall:
    path = tools.suite.free_place(function)
    text = for_file(tools.reader, function.file).user_code.test_file(
        code, function, Path(os.path.relpath(path, tools.ports.project))
    )
    trial = tools.suite.try_file(path, text, stop)
    failed = {name: why for (_, name), why in (trial.failed | trial.misbehaved).items()}
    several = len(failed) + len(trial.passed) > 1
    faults = [f"{name}: " * several + why for name, why in failed.items()][:_MOST_FAILURES] or trial.unloaded.values()
    error = safe("; ".join(faults) or ("" if trial.passed else trial.problem or "the runner finds no test in it"))
    outcome = Outcome("failed" if error else "ok", error, covered=frozenset(trial.covered))
    result = f"failed: {error}" if error else f"{counted(trial.runs.total(), 'test')} passed"
    new = len(outcome.covered - tools.state.reach.done)
    return TypedCall(function.id, Case(()), "", outcome, result, new, path, text)


def _subject(tools: Toolbox, case: Case, covered: Set[int], in_view: Function | None) -> str:
    """The public function that it is a test of: the one in view if it gets there, else the last that it calls."""
    statements, index = case.statements, tools.index
    calls = ((position, one) for position, one in enumerate(statements) if isinstance(one, Call))
    called = [one.id for at, call in calls if (one := function_called(call.callee, statements[:at], index))]
    names = set(re.findall(r"[\w$]+", " ".join(one.code for one in statements if isinstance(one, Source))))
    entered = sorted(_entered(tools, covered), key=lambda one: (short_name(one) in names, one.entry is not None))
    found = called or [function.id for function in entered]
    if in_view and in_view.public and (in_view.id in found or (not found and case.modules)):
        return in_view.id
    return found[-1] if found else ""


def _entered(tools: Toolbox, covered: Set[int]) -> Iterator[Function]:
    starts = {(goal.file, goal.line) for goal in map(tools.goals.__getitem__, covered) if goal.kind == "function"}
    for function in tools.index.public:
        if any(file == function.file and function.line <= line <= function.end_line for file, line in starts):
            yield function


def _named(tools: Toolbox, code: str) -> Function | None:
    names = set(re.findall(r"[\w$]+", code))
    public = tools.index.public
    return next((one for one in public if short_name(one) in names or one.name in names), None)
