"""Twins that disagree, and round trips that do not come back. The cases come from `relation_case`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from jstc_tui.cases.editing import swapped
from jstc_tui.domain.callees import calls_to, short_name
from jstc_tui.domain.case import Call, Case, Check, Lit, Ref, Value
from jstc_tui.domain.code import Function
from jstc_tui.domain.facts import Scenario
from jstc_tui.oracle.failures import classify
from jstc_tui.oracle.relations import TWIN_PREFIX, relation_case
from jstc_tui.oracle.suspects.experiments import Experiments
from jstc_tui.oracle.suspects.finding import ALARM, DOUBTFUL, HARD, Finding

_LOSSLESS = re.compile(r"(encode|escape|compress|encrypt|pack|quote|deflate)", re.IGNORECASE)


def _in_order(
    experiments: Experiments, case: Case, pair: tuple[Function, Function]
) -> tuple[Function, Function] | None:
    """The function that the case calls first, then the one that it ends with."""
    for first, second in (pair, pair[::-1]):
        if len(case.statements) - 1 in calls_to(case, second, experiments.index) and calls_to(
            case, first, experiments.index
        ):
            return (first, second) if case.checks else None
    return None


def twin_variations(pair: tuple[Function, Function], case: Case) -> Iterator[Case]:
    """The case with inputs that hold a constant which only one twin's code has: there they are likely to differ."""
    one, other = ([*map(Lit, function.constants)] for function in pair)
    telling = [constant.value for constant in dict.fromkeys(one + other) if (constant in one) != (constant in other)]
    contents = [content for file in case.fixtures("temp_file") for content in file.args[1:]]
    inputs = [value for value in dict.fromkeys((*contents, *case.calls[-1].args)) if isinstance(value, Lit)]
    for constant, old in product(telling, inputs):
        if isinstance(constant, str) and isinstance(old.value, str):
            yield swapped(case, old, Lit(constant + old.value))
        elif type(constant) is type(old.value):
            yield swapped(case, old, Lit(constant))


def twins_disagree(experiments: Experiments, pair: tuple[Function, Function], case: Case) -> Finding | None:
    ordered = _in_order(experiments, case, pair)
    outcome = experiments.runner.observe(case)
    if ordered is None or classify(outcome) not in ("assertion", "error"):
        return None
    first, second = ordered
    split = calls_to(case, first, experiments.index)[-1] + 1
    errors = [_error(experiments, Case(case.statements[:split])), _error(experiments, case)]
    if errors[0] is not None:
        return None  # They are compared on input that one of them takes; twins that both fail agree.
    if errors[1] is not None:
        reason = f"{second.name} fails on input that its twin {first.name} takes: {errors[1]}"
        return Finding(reason, DOUBTFUL, case) if errors[1] else None
    check = case.checks[0]
    one, other = experiments.steady(case, check.expected), experiments.steady(case, check.subject)
    if one is None or other is None or one.type != other.type or TWIN_PREFIX in other.text:
        return None  # Results of different kinds, such as a handle and a descriptor, differ by design.
    if one.type in ("function", "stream", "promise") or one.text == other.text:
        return None
    verb = "gives" if isinstance(check.subject, Ref) else "writes"
    reason = f"On the same input, {first.name} {verb} {one.text} but its twin {second.name} {verb} {other.text}."
    return Finding(reason, HARD if _repeats(experiments, case, split, check.expected) else DOUBTFUL, case)


def _repeats(experiments: Experiments, case: Case, split: int, result: Value) -> bool:
    """Whether the first twin agrees with itself: one that counts, or reads what it changes, never can."""
    half = case.statements[:split]
    call = half[-1]
    if not isinstance(call, Call) or not isinstance(result, Ref) or result.name != call.name:
        return True
    again = Case((*half, replace(call, name="again")))
    return experiments.holds(again, Check(replace(result, name="again"), "equals", result))


def _error(experiments: Experiments, case: Case) -> str | None:
    """The error that the last call ends with, if any. It is empty where that shows nothing about the code."""
    outcome = experiments.runner.observe(Case(case.statements))
    if classify(outcome) != "passed":
        return outcome.any_error if classify(outcome) == "error" else ""
    call = case.statements[-1]
    last = call.args[-1] if isinstance(call, Call) and call.args else None
    passed = experiments.look(case, Ref(last.name, ("calls", 0, 0))) if isinstance(last, Ref) else None
    return passed.text if passed and passed.type.lower().endswith("error") else None


def round_trip_breaks(experiments: Experiments, pair: tuple[Function, Function], case: Case) -> Finding | None:
    ordered = _in_order(experiments, case, pair)
    if ordered is None or classify(experiments.runner.observe(case)) != "assertion":
        return None
    forward, inverse = ordered
    check = case.checks[0]
    original, restored = experiments.steady(case, check.expected), experiments.steady(case, check.subject)
    if original is None or restored is None or original.type != restored.type or original.text == restored.text:
        return None
    call = case.statements[calls_to(case, forward, experiments.index)[-1]]
    if not isinstance(call, Call) or len(call.args) > 1 + (forward.style == "callback"):
        return None  # The inverse was not told the other arguments.
    reason = f"{inverse.name} does not undo {forward.name}: {original.text} comes back as {restored.text}."
    if _drifts(experiments, case, call, ordered):
        return Finding(f"{reason} A second trip changes it again.", HARD, case)
    # It has settled on a normal form, which is a fault only in a pair that is meant to lose nothing.
    lossless = _LOSSLESS.match(short_name(forward)) and original.type == "string"
    return Finding(reason, ALARM, case) if lossless else None


def _drifts(experiments: Experiments, case: Case, call: Call, pair: tuple[Function, Function]) -> bool:
    restored = case.checks[0].subject
    if not isinstance(restored, Ref):
        return False
    if call.args:
        again = replace(call, name="again", args=(restored, *call.args[1:]))
    else:
        again = replace(call, name="again", callee=replace(restored, path=(*restored.path, pair[0].member)))
    scenario = Scenario("", pair[0].id, "round trip", "", related=pair[1].id)
    second = relation_case(scenario, Case((*case.statements, again)), experiments.index)
    if second is None or classify(experiments.runner.observe(second)) != "assertion":
        return False
    once, twice = experiments.look(second, restored), experiments.look(second, second.checks[0].subject)
    return once is not None and twice is not None and _rounded(once.text) != _rounded(twice.text)


def _rounded(text: str) -> str:
    return re.sub(r"\d+\.\d+", lambda number: f"{float(number[0]):.6g}", text)


ENQUIRIES = {"twins": twins_disagree, "round trip": round_trip_breaks}
