"""Makes a case supply the variables, the home folder and the clock that its run reads."""

import re
from collections.abc import Iterable, Set
from itertools import takewhile

from jstc_tui.cases.editing import inserted, names_used, with_statement
from jstc_tui.domain.case import Call, Case, Fixture, Let, Lit, Record, Value, fixture_of
from jstc_tui.domain.code import Function
from jstc_tui.domain.doubles import REPLACEMENTS
from jstc_tui.domain.machines import TERMINAL_VARIABLES, usual_values
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.safety import ALL, Contact, variables

HOME = Fixture("temp_folder", (Lit("home"), Record()))
NOON = "2024-06-15T12:00:00Z"
LATER = {
    "2024-06-15T12:00:01Z": "a second later",
    "2024-06-15T13:00:00Z": "an hour later",
    "2024-06-16T12:00:00Z": "a day later",
    "2025-06-15T12:00:00Z": "a year later",
}
PLATFORMS = {"linux": "Linux", "darwin": "macOS", "win32": "Windows"}
# Without these, code would ask the system instead.
NEVER_UNSET: dict[str, Value] = {"HOME": HOME, "COLUMNS": Lit("80"), "LINES": Lit("24")}
_FIRST = ("feed_input", "fix_arguments", "clear_variables")

# A function, a variable that it reads, and its state. Each deserves a test, even where no branch tells them apart.
Side = tuple[str, str, str]


def mentions(function: Function | None, variable: str) -> bool:
    return (
        function is not None
        and re.search(rf"\b{re.escape(variable)}\b", function.source) is not None
        and variable != ALL
    )


def _side(function_id: str, name: str, value: object) -> Side:
    """Where a variable has several usual values, such as TERM, each is a state. Any other counts as the first."""
    usual = usual_values(name) or ["set"]
    return function_id, name, "unset" if value is None else str(value) if value in usual else usual[0]


def sides_taken(function: Function, outcome: Outcome) -> set[Side]:
    named = (one for one in variables(outcome.contacts) if mentions(function, one.subject))
    return {_side(function.id, one.subject, one.found) for one in named}


def sides_set(function_id: str, case: Case) -> set[Side]:
    return {_side(function_id, name, getattr(value, "value", value)) for name, value in variables_set(case).items()}


def _set_up(case: Case, kind: str) -> dict[int, Fixture]:
    """By position, the controls of one kind that are in force from the first call on."""
    before_calls = takewhile(lambda statement: not isinstance(statement, Call), case.statements)
    return {at: fixture for at, statement in enumerate(before_calls) if (fixture := fixture_of(statement, kind))}


def variables_set(case: Case) -> dict[str, Value]:
    return {str(getattr(one.args[0], "value", "")): one.args[-1] for one in _set_up(case, "set_variable").values()}


def surroundings_of(case: Case) -> Case:
    """Its opening controls and replacements, which any call could follow."""
    opening = takewhile(lambda one: fixture_of(one, "environment", *REPLACEMENTS), case.statements)
    return Case(tuple(one for one in opening if not names_used(one)))


def with_control(case: Case, fixture: Fixture) -> Case:
    position = next((at for at, statement in enumerate(case.statements) if not fixture_of(statement, *_FIRST)), 0)
    return inserted(case, position, [Let("", fixture)])


def with_variable(case: Case, name: str, value: Value) -> Case:
    setting = Fixture("set_variable", (Lit(name), value))
    for position, old in _set_up(case, "set_variable").items():
        if old.args[0] == Lit(name):
            return with_statement(case, position, Let("", setting))
    return with_control(case, setting)


def with_variables_read(case: Case, outcome: Outcome) -> Case:
    """Sets each variable that the run read to what it found. With those set, the next run may read others."""
    read, given = variables(outcome.contacts), variables_set(case)
    is_cleared = bool(_set_up(case, "clear_variables"))
    if not is_cleared and any(contact.subject == ALL for contact in read):
        return with_control(case, Fixture("clear_variables"))
    for contact in reversed(read):
        is_open = contact.subject in NEVER_UNSET or not is_cleared
        if is_open and contact.subject not in given:
            case = with_variable(case, contact.subject, _as_found(contact))
    return case


def without_terminal(case: Case, named: Set[str]) -> Case:
    """Without the statements that only keep a terminal's variables as the sandbox has them.

    Those stay that the project has `named`, and all do in a test of output.
    """
    names = () if case.fixtures("printed") else (name for name in TERMINAL_VARIABLES if name not in named)
    plain = [Let("", Fixture("set_variable", (Lit(name), NEVER_UNSET.get(name, Lit(None))))) for name in names]
    return Case(tuple(one for one in case.statements if one not in plain), case.checks)


def _as_found(contact: Contact) -> Value:
    if contact.subject in NEVER_UNSET:
        return NEVER_UNSET[contact.subject]
    return Fixture("temp_folder", (Lit(contact.subject.lower()), Record())) if contact.place else Lit(contact.found)


def clock_at(time: str, outcome: Outcome) -> Fixture:
    clocks = sorted(use.removeprefix("clock ") for use in outcome.uses if use.startswith("clock "))
    return Fixture("fix_clock", tuple(map(Lit, (time, *clocks))))


def on_platform(case: Case, uses: Iterable[str], platform: str = "") -> Case:
    """Where the code chooses by the platform: on that one, or else on the one that it ran on."""
    asked = [use.split()[1:] for use in sorted(uses) if use.startswith("platform ")]
    if not asked or case.fixtures("fix_platform"):
        return case
    fixed = Fixture("fix_platform", tuple(map(Lit, (platform or asked[0][0], *(source for _, source in asked)))))
    return Case((Let("", fixed), *case.statements), case.checks)


def with_fixed_clock(case: Case, outcome: Outcome) -> Case:
    return case if _set_up(case, "fix_clock") else with_control(case, clock_at(NOON, outcome))
