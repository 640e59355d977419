"""Crashes, hangs, double callbacks and results of the wrong type. They count only on valid input."""

import re

from jstc_tui.domain.callees import calls_to, function_called
from jstc_tui.domain.case import Call, Case, Check, Fixture, Func, Let, ListOf, Lit, Ref, Value
from jstc_tui.domain.code import ELEMENT, TYPES, Function, Index, Param
from jstc_tui.domain.outcome import Outcome, Result
from jstc_tui.oracle.failures import classify
from jstc_tui.oracle.suspects.experiments import PRIMITIVES, Experiments
from jstc_tui.oracle.suspects.finding import ALARM, DOUBTFUL, HARD, Finding

_WHOLE = re.compile(r"\b(int|integer|long|short)\b", re.IGNORECASE)
_MODEST = 1000  # A larger number may just ask for more work than there is time for.


def matches_declared_types(case: Case, index: Index) -> bool:
    """Whether every call gets what its function declares. A declared object may need any member, so none fits."""
    lets = {statement.name: statement.value for statement in case.statements if isinstance(statement, Let)}
    for call in case.calls:
        function = function_called(call.callee, case.statements, index)
        if function is None or len(call.args) > len(function.params):
            return False
        given = [call.position_of(at, [param.name for param in function.params]) for at in range(len(call.args))]
        left_out = [param for at, param in enumerate(function.params) if at not in given]
        if len(function.params) in given or not all(param.optional or param.rest for param in left_out):
            return False
        args = (lets.get(arg.name, arg) if isinstance(arg, Ref) and not arg.path else arg for arg in call.args)
        if not all(_fits(arg, function.params[at], ()) for arg, at in zip(args, given, strict=True)):
            return False
    return bool(case.calls) and not case.opaque and not case.fixtures("inherit")


def _fits(value: Value, param: Param, path: tuple[str, ...]) -> bool:
    clues = [clue for clue in param.clues if clue.kind == "declared" and clue.path == path]
    declared = {clue.type for clue in clues if not clue.constants}
    match value:
        case Lit(scalar) if any(scalar in clue.constants for clue in clues):
            return True
        case Lit(bool()):
            return "boolean" in declared
        case Lit(str()):
            return "string" in declared
        case Lit(int(number) | float(number)):
            is_whole_enough = isinstance(number, int) or not _WHOLE.search(param.declared)
            return "number" in declared and abs(number) <= _MODEST and is_whole_enough
        case ListOf(items):
            return "array" in declared and all(_fits(item, param, (*path, ELEMENT)) for item in items)
        case Fixture() if value.role.part == "file":
            return bool(declared & {"string", "path"})
        case Fixture("spy", args):
            return "function" in declared and args in ((), (Func(),))
    return value == Func() and "function" in declared


def is_another(result: Result, function: Function) -> bool:
    """Whether the run shows that a method of the same name, but of another class, was called."""
    callee = result.callee
    if not function.owner or callee is None or not callee.file:
        return False
    return (callee.file, callee.line) != (function.file, function.line)


def _last_call(experiments: Experiments, function: Function, case: Case) -> Case | None:
    positions = calls_to(case, function, experiments.index)
    return Case(case.statements[: positions[-1] + 1]) if positions else None


def crash(experiments: Experiments, function: Function, case: Case) -> Finding | None:
    alone = _last_call(experiments, function, case)
    if alone is None or classify(experiments.runner.observe(Case(alone.statements[:-1]))) != "passed":
        return None
    outcome = experiments.runner.observe(alone)
    if classify(outcome) == "crash":
        return Finding(f"{function.name} ends the process on valid input: {outcome.any_error}", ALARM, alone)
    if outcome.status == "accident" and classify(outcome) in ("wrong input", "unknown name", "unknown member"):
        # A name that does not exist is wrong whatever the input, but a string may have had to be in some format.
        strength = ALARM if classify(outcome) == "unknown name" else DOUBTFUL
        return Finding(f"{function.name} breaks on valid input: {outcome.any_error}", strength, alone)
    return None


def hang(experiments: Experiments, function: Function, case: Case) -> Finding | None:
    alone = _last_call(experiments, function, case)
    if alone is None or classify(experiments.runner.observe(Case(alone.statements[:-1]))) != "passed":
        return None
    outcome = experiments.runner.observe(alone)
    if outcome.status != "timeout":
        return None
    # Asynchronous work may rightly wait for something that the case never provides, and a large input for its work.
    large = any(isinstance(v, Lit) and isinstance(v.value, int | float) and v.value > 20 for v in alone.values())
    strength = ALARM if function.style == "sync" and not large else DOUBTFUL
    return Finding(f"{function.name} does not finish on valid input.", strength, alone)


def callback_of(function: Function, case: Case, index: Index) -> Ref | None:
    """The spy that the last call reports its end to."""
    positions = calls_to(case, function, index) if function.style == "callback" else []
    call = case.statements[positions[-1]] if positions else None
    last = call.args[-1] if isinstance(call, Call) and call.args else None
    spies = [s.name for s in case.statements if isinstance(s, Let) and isinstance(s.value, Fixture)]
    used_once = sum(value == last for statement in case.calls for value in statement.args) == 1
    return last if isinstance(last, Ref) and last.name in spies and used_once else None


def double_callback(experiments: Experiments, function: Function, case: Case) -> Finding | None:
    alone, spy = _last_call(experiments, function, case), callback_of(function, case, experiments.index)
    if alone is None or spy is None:
        return None
    calls = Ref(spy.name, ("calls",))
    if not experiments.holds(alone, Check(calls, "length", Lit(2))):
        return None
    first, second = (experiments.look(alone, Ref(spy.name, ("calls", n, 0))) for n in (0, 1))
    kinds = [result.type.lower() if result else "undefined" for result in (first, second)]
    if not all(kind in ("null", "undefined") or kind.endswith("error") for kind in kinds):
        return None  # It is not an error-first callback, so it may be meant for each item.
    once = Case(alone.statements, (Check(calls, "length", Lit(1), "predicted"),))
    if kinds[0].endswith("error"):
        return Finding(f"{function.name} calls its callback again after reporting an error.", HARD, once)
    return Finding(f"{function.name} calls its callback twice.", DOUBTFUL, once)


def undeclared_result(function: Function, case: Case, outcome: Outcome, index: Index) -> tuple[int, Result] | None:
    """The first call that returned a value outside the declared type, and its result."""
    declared = {"string" if kind in ("path", "url") else kind for kind in function.return_types}
    if not declared <= TYPES or declared <= {"undefined"} or function.kind == "constructor":
        return None  # A class name may be an alias of anything.
    for position in calls_to(case, function, index):
        result = outcome.results[position] if position < len(outcome.results) else None
        if result is None or result.how != "returned" or not result.type or result.type in declared:
            continue
        has_stub = bool(case.fixtures("spy")) or Func() in case.values()
        if is_another(result, function) or (has_stub and result.type in ("null", "undefined")):  # the stub's own answer
            continue
        is_reference = result.type not in PRIMITIVES or result.type == "null"
        if not (is_reference and declared - PRIMITIVES) and function.style == "sync":
            return position, result
    return None


def wrong_type(experiments: Experiments, function: Function, case: Case) -> Finding | None:
    found = undeclared_result(function, case, experiments.runner.observe(Case(case.statements)), experiments.index)
    if found is None:
        return None
    position, result = found
    call = case.statements[position]
    assert isinstance(call, Call)
    declared = {"path": "string", "url": "string"}.get(function.return_types[0], function.return_types[0])
    type = declared if declared in {*PRIMITIVES, "array", "function"} else "object"
    check = Check(Ref(call.name), "type", Lit(type), "documented")
    reason = f"{function.name} is declared to return {function.returns}, but it returns {result.text or result.type}."
    return Finding(reason, HARD, Case(case.statements[: position + 1], (check,) if call.name else ()))
