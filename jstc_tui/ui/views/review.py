"""The review queue: one new test at a time, beside the lines that it runs and a mutant that it kills."""

from __future__ import annotations

from collections import Counter
from textwrap import dedent

from jstc_tui.domain.outcome import Goal
from jstc_tui.domain.tests import Test
from jstc_tui.domain.text import counted, place
from jstc_tui.session.progress import TestEntry
from jstc_tui.ui.state import UiState
from jstc_tui.ui.views.text import ACCENT, BAD, FAINT, GOOD, Row, beside, code_rows, highlight, note, row

LEGEND = "m the line of the mutant   ⋮ lines that the test does not run"
_TWO_COLUMNS = 70


def waiting(ui: UiState) -> list[TestEntry]:
    """The unwritten tests that the user has not ruled on, in the order of the sources."""
    state = ui.session.state

    def position(entry: TestEntry) -> tuple[str, int]:
        function = state.functions.get(entry.test.function)
        return (function.file, function.line) if function else ("", 0)

    entries = (state.tests[test.id] for test in state.to_write())
    return sorted((one for one in entries if one.status == "kept" and one.test.id not in ui.skipped), key=position)


def current(ui: UiState) -> TestEntry | None:
    """One that the user has just edited stays, so that they see what it now expects."""
    edited = ui.session.state.tests.get(ui.revised)
    return edited if edited and edited.wanted else next(iter(waiting(ui)), None)


def review(ui: UiState, width: int) -> list[Row]:
    if (entry := current(ui)) is None:
        if ui.session.state.unsaved:
            return note(f"No test is left to review. {ui.press('write')} to write them.")
        return note(f"There is no new test to review. {ui.press('continue')} to generate some.")
    test, left = entry.test, len({entry.test.id, *(one.test.id for one in waiting(ui))})
    mutant = _telling_mutant(ui, test)
    heading = [
        row((ui.name(test.function), "bold"), (f"  {counted(left, 'test')} to review", FAINT)),
        _kill(test, mutant),
        row(),
    ]
    code, lines = code_rows(entry.code, ui.file_of(test.function)), _lines_run(ui, test, mutant)
    return heading + (beside(code, lines, width) if width >= _TWO_COLUMNS else [*code, row(), *lines])


def _telling_mutant(ui: UiState, test: Test) -> Goal | None:
    """One in its own function that the fewest other tests kill."""
    state, goals = ui.session.state, ui.session.goals
    if goals is None or state.chores:
        return None
    killers = Counter(id for entry in state.tests.values() if entry.passing for id in entry.test.kills & test.kills)
    function = state.functions.get(test.function)
    own = goals.within(function.file, function.line, function.end_line) if function else []
    inside = {goal.id for goal in own}
    return min(
        (goals[id] for id in test.kills), key=lambda m: (m.id not in inside, killers[m.id], -m.line), default=None
    )


def _kill(test: Test, mutant: Goal | None) -> Row:
    if mutant is None:
        return row((f"It kills {counted(len(test.kills), 'mutant')}.", FAINT))
    where = f" at {place(mutant.file, mutant.line)}" + f", and {len(test.kills) - 1} more" * (len(test.kills) > 1)
    return row(("Kills the mutant ", ACCENT), (mutant.text, GOOD), " → ", (mutant.arm, BAD), (where, FAINT))


def _lines_run(ui: UiState, test: Test, mutant: Goal | None) -> list[Row]:
    """Of its function. A line that starts no statement goes with the one above it."""
    if (function := ui.session.state.functions.get(test.function)) is None:
        return []
    file, first, last = function.file, function.line, function.end_line
    goals = [goal for goal in ui.session.state.reach.goals(file, first, last) if goal.kind != "mutant"]
    starts, run = {goal.line for goal in goals}, {goal.line for goal in goals if goal.id in test.covers}
    code = dedent("\n".join(ui.session.source(file).split("\n")[first - 1 : last]))
    rows, digits, is_run = [row((f"Runs these lines of {file}", ACCENT))], len(str(last)), True
    for number, text in enumerate(highlight(code, file), first):
        was_run, is_run = is_run, number in run if number in starts else is_run
        if is_run:
            mark = ("m" if mutant and (mutant.file, mutant.line) == (file, number) else " ", "bold magenta")
            rows.append(row((f"{number:>{digits}}", FAINT), mark, " ", text, indent=digits + 4))
        elif was_run:
            rows.append(row((f"{'⋮':>{digits}}", FAINT)))
    return rows
