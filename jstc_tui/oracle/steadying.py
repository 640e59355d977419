"""The stage that asserts: a case gets its surroundings, and every check that holds whenever and wherever it runs."""

import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import pairwise

from jstc_tui.cases.surroundings import (
    variables_set,
    with_fixed_clock,
    with_variable,
    with_variables_read,
    without_terminal,
)
from jstc_tui.domain.case import Call, Case, Check, Let, Lit, Ref, fixture_of, walk
from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.domain.language import Runner, syntax_of
from jstc_tui.domain.machines import MACHINES
from jstc_tui.domain.outcome import Outcome
from jstc_tui.oracle.assertions import Assertions
from jstc_tui.oracle.exposing import controlled, exposed

LOOSENINGS = 2  # from a record to its fields, and from a field to its type
VARIABLE_ROUNDS = 4  # setting one variable may lead the code to read another
_NO_TIME = re.compile(r"^0(\.0)?$|(?<![\d.:])0(\.0+)? ?(ms|s|seconds)\b")


class Refused(Exception):
    """Why a case cannot become a test."""


@dataclass(frozen=True)
class Steady:
    case: Case
    outcome: Outcome
    stateful: bool  # it needs fresh modules, or leaves them changed
    is_whole: bool  # no check had to be given up


def passing(outcome: Outcome) -> Outcome:
    if outcome.status != "ok":
        raise Refused(outcome.error or "a check fails")
    return outcome


def steadied(runner: Runner, case: Case, probed: Outcome, stop: Stop) -> Steady:
    if races(case):
        raise Refused("its calls race for a file")
    watched = case if case.opaque else exposed(case, probed, syntax_of(case, runner))
    full, outcome = _supplied(runner, controlled(watched, *probed.uses))
    if outcome.status != "ok" or not probed.covered <= outcome.covered:
        full, outcome = _supplied(runner, controlled(case, *probed.uses))  # the code tells a spy from a function
    as_it_is = _attempt(runner, full, outcome, stop)
    attempts = [as_it_is]
    is_whole = isinstance(as_it_is, Steady) and as_it_is.is_whole
    # A check on a date may hold in every variation, and still fail in some later year.
    if ("date" in probed.uses or ("clock" in probed.uses and not is_whole)) and (
        fixed := with_fixed_clock(full, probed)
    ) != full:
        stopped = _attempt(runner, fixed, runner.observe(fixed), stop)  # it fails if the code waits for the clock
        attempts.insert(_only_stands_still(stopped, as_it_is), stopped)
    best = next((one for one in attempts if isinstance(one, Steady)), as_it_is)
    if isinstance(best, Refused):
        raise best
    return best


def on_any_terminal(runner: Runner, steady: Steady, named: Set[str]) -> tuple[Case, Outcome]:
    """Libraries ask about the terminal whether or not they print. A test that no answer would change sets none."""
    bare = without_terminal(steady.case, named)
    names = variables_set(steady.case).keys() - variables_set(bare).keys()
    if not names:
        return steady.case, steady.outcome
    outcomes = [runner.observe(bare)]
    for variation, machine in enumerate(MACHINES, 1):
        there = bare
        for name in sorted(names):
            there = with_variable(there, name, Lit(machine.variables.get(name, "1" if machine.sets_all else None)))
        outcomes += (runner.observe(there), runner.observe(bare, variation))
    is_alike = all(one.status == "ok" for one in outcomes) and outcomes[0].covered == steady.outcome.covered
    return (bare, outcomes[0]) if is_alike else (steady.case, steady.outcome)


def _only_stands_still(stopped: Steady | Refused, running: Steady | Refused) -> bool:
    """Whether all that stopping the clock adds is that no time has passed, which any sum of its readings would say."""
    if isinstance(stopped, Refused) or isinstance(running, Refused):
        return False
    with_it, without_it = (
        Counter(value for check in one.case.checks if not check.is_vague for value in walk(check.expected))
        for one in (stopped, running)
    )
    added = [value.value for value in with_it - without_it if isinstance(value, Lit)]
    return bool(added) and all(_NO_TIME.search(str(value)) for value in added)


def races(case: Case) -> bool:
    """Whether a call's work on a file is still going on when one on another object starts. Only load would show it."""
    files = {Ref(let.name) for let in case.statements if isinstance(let, Let) and fixture_of(let, "file")}
    for call, following in pairwise(case.statements):
        if isinstance(call, Call) and not call.settle and isinstance(following, Call):
            has_file = any(value in files or fixture_of(value, "file") for value in walk(call))
            objects = {call.name, getattr(call.callee, "name", call.name)}
            if has_file and getattr(following.callee, "name", None) not in objects:
                return True
    return False


def _supplied(runner: Runner, case: Case) -> tuple[Case, Outcome]:
    """The case with every variable set that it reads, and how it then runs."""
    for _ in range(VARIABLE_ROUNDS):
        outcome = runner.observe(case)
        if (supplied := with_variables_read(case, outcome)) == case:
            return case, outcome
        case = supplied
    return case, Outcome("unsafe", "it reads ever more variables")


def _attempt(runner: Runner, case: Case, outcome: Outcome, stop: Stop) -> Steady | Refused:
    try:
        return _stable(runner, case, passing(outcome), stop)
    except Refused as refusal:
        return refusal


def _stable(runner: Runner, case: Case, outcome: Outcome, stop: Stop) -> Steady:
    """Of an observed value that varies, only the parts and the shape that do not are asserted."""
    assertions = Assertions(case, outcome.snapshot, syntax_of(case, runner))
    observed, stated = assertions.all(), {(check.subject, check.expects_error) for check in case.checks}
    new = () if case.opaque else (check for check in observed if (check.subject, check.expects_error) not in stated)
    checks = whole = (*(sharpened(check, observed) for check in case.checks), *new)
    stateful = False
    for _ in range(LOOSENINGS + 1):
        broken, stateful = varied(runner, Case(case.statements, checks), stateful, stop)
        if any(at < len(case.checks) or checks[at].expects_error for at in broken):
            raise Refused("its result depends on the time, the place or chance")
        holding = tuple(check for at, check in enumerate(checks) if at not in broken)
        checks = (*holding, *(loose for at in sorted(broken) for loose in assertions.loosened(checks[at])))
        if checks == holding:
            break
    return Steady(Case(case.statements, holding), outcome, stateful or outcome.stateful, holding == whole)


def sharpened(check: Check, observed: tuple[Check, ...]) -> Check:
    """A whole number that comes out exactly needs no tolerance."""
    is_whole = check.op == "close" and isinstance(check.expected, Lit) and isinstance(check.expected.value, int)
    is_exact = is_whole and Check(check.subject, "equals", check.expected) in observed
    return replace(check, op="equals") if is_exact else check


def varied(runner: Runner, checked: Case, stateful: bool, stop: Stop) -> tuple[set[int], bool]:
    """The checks that fail elsewhere and later, and whether the case needs fresh modules."""
    broken: set[int] = set()
    variation, wanted = 0, 1
    while (variation := variation + 1) <= wanted:
        if stop():  # each may start a process that imports the whole project
            raise Cancelled
        again = runner.observe(checked, variation, fresh=stateful)
        # Code that remembers where a variable pointed would, after another test, act on the user's folder.
        if again.status == "unsafe" and checked.fixtures("set_variable", "enter_folder"):
            raise Refused(again.error)
        if again.status != "ok" and not stateful:
            afresh = runner.observe(checked, variation)
            stateful = (afresh.status, afresh.broken) != (again.status, again.broken)
            again = afresh
        if again.status != "ok" and not again.broken:
            raise Refused(again.error if again.status == "unsafe" else f"it is not stable: {again.error}")
        broken.update(again.broken)
        wanted = max(wanted, again.variations)
    return broken, stateful
