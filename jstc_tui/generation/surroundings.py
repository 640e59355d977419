"""Makes a case supply the variables, the home folder and the clock that its run reads."""

from jstc_tui.domain.case import Case, Fixture, Let, Lit, Record, Statement, Value
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.safety import ALL, Contact, variables
from jstc_tui.generation.editing import inserted, with_statement

HOME = Fixture("temp_folder", (Lit("home"), Record()))
NOON = "2024-06-15T12:00:00Z"
LATER = {
    "2024-06-15T12:00:01Z": "a second later",
    "2024-06-15T13:00:00Z": "an hour later",
    "2024-06-16T12:00:00Z": "a day later",
    "2025-06-15T12:00:00Z": "a year later",
}
# Without these, code would ask the system instead.
NEVER_UNSET: dict[str, Value] = {"HOME": HOME, "COLUMNS": Lit("80"), "LINES": Lit("24")}
_FIRST = ("feed_input", "fix_arguments", "clear_variables")


def control(statement: Statement, *kinds: str) -> Fixture | None:
    value = statement.value if isinstance(statement, Let) else None
    return value if isinstance(value, Fixture) and value.kind in kinds else None


def variables_set(case: Case) -> dict[str, Value]:
    fixtures = (control(statement, "set_variable") for statement in case.statements)
    return {str(one.args[0].value): one.args[-1] for one in fixtures if one and isinstance(one.args[0], Lit)}


def with_control(case: Case, fixture: Fixture) -> Case:
    position = next((at for at, statement in enumerate(case.statements) if not control(statement, *_FIRST)), 0)
    return inserted(case, position, [Let("", fixture)])


def with_variable(case: Case, name: str, value: Value) -> Case:
    setting = Fixture("set_variable", (Lit(name), value))
    for position, statement in enumerate(case.statements):
        if (old := control(statement, "set_variable")) and old.args[0] == Lit(name):
            return with_statement(case, position, Let("", setting))
    return with_control(case, setting)


def with_variables_read(case: Case, outcome: Outcome) -> Case:
    """Sets each variable that the run read to what it found. With those set, the next run may read others."""
    read, given = variables(outcome.contacts), variables_set(case)
    is_cleared = any(control(statement, "clear_variables") for statement in case.statements)
    if not is_cleared and any(contact.subject == ALL for contact in read):
        return with_control(case, Fixture("clear_variables"))
    for contact in reversed(read):
        is_open = contact.subject in NEVER_UNSET or not is_cleared
        if is_open and contact.subject not in given:
            case = with_variable(case, contact.subject, _as_found(contact))
    return case


def _as_found(contact: Contact) -> Value:
    if contact.subject in NEVER_UNSET:
        return NEVER_UNSET[contact.subject]
    return Fixture("temp_folder", (Lit(contact.subject.lower()), Record())) if contact.place else Lit(contact.found)


def clock_at(time: str, outcome: Outcome) -> Fixture:
    clocks = sorted(use.removeprefix("clock ") for use in outcome.uses if use.startswith("clock "))
    return Fixture("fix_clock", tuple(map(Lit, (time, *clocks))))


def with_fixed_clock(case: Case, outcome: Outcome) -> Case:
    is_fixed = any(control(statement, "fix_clock") for statement in case.statements)
    return case if is_fixed else with_control(case, clock_at(NOON, outcome))
