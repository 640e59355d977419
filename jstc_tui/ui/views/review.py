"""The review queue: one new test at a time, beside the lines that it runs and a mutant that it kills."""

from __future__ import annotations

from collections import Counter

from jstc_tui.domain.outcome import Goal
from jstc_tui.domain.tests import Test
from jstc_tui.domain.text import counted, place
from jstc_tui.session.progress import TestEntry
from jstc_tui.ui.state import UiState
from jstc_tui.ui.views.text import ACCENT, BAD, FAINT, GOOD, Row, beside, code_rows, highlight, note, row

LEGEND = "+ the test runs this line   m it kills a mutant there"
_TWO_COLUMNS = 70
_LONGEST_WHOLE = 16  # lines of a function; of a longer one only those that run are shown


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
    heading = [row((f"{ui.name(test.function)}: ", FAINT), (test.title, "bold"), (f"  {left} left", ACCENT)), row()]
    mutant = _telling_mutant(ui, test)
    code = [*code_rows(entry.code, ui.file_of(test.function)), row(), *_kill(test, mutant)]
    lines = _lines_run(ui, test, mutant)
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


def _kill(test: Test, mutant: Goal | None) -> list[Row]:
    if mutant is None:
        return note(f"It kills {counted(len(test.kills), 'mutant')}.")
    more = f", and {len(test.kills) - 1} more" * (len(test.kills) > 1)
    return [
        row((f"Kills this mutant{more}", f"bold {ACCENT}")),
        row((place(mutant.file, mutant.line), FAINT)),
        row((f"- {mutant.text}", GOOD)),
        row((f"+ {mutant.arm}", BAD)),
    ]


def _lines_run(ui: UiState, test: Test, mutant: Goal | None) -> list[Row]:
    if (function := ui.session.state.functions.get(test.function)) is None:
        return []
    file, first, last = function.file, function.line, function.end_line
    goals = [goal for goal in ui.session.state.reach.goals(file, first, last) if goal.kind != "mutant"]
    run = {goal.line for goal in goals if goal.id in test.covers}
    text = ui.session.source(file).split("\n")[first - 1 : last]
    margin = min((len(line) - len(line.lstrip()) for line in text if line.strip()), default=0)
    rows, shown = [row((f"Runs these lines of {file}", f"bold {ACCENT}"))], first - 1
    for number, code in enumerate(highlight("\n".join(line[margin:] for line in text), file), first):
        is_mutated = mutant is not None and (mutant.file, mutant.line) == (file, number)
        if len(text) > _LONGEST_WHOLE and not (number in run or is_mutated):
            continue
        mark = ("m", "bold magenta") if is_mutated else ("+", f"bold {GOOD}") if number in run else (" ", "")
        label = f"{number:>{len(str(last))}}"
        rows += [row((f"{'⋮':>{len(label)}}", FAINT))] * (number > shown + 1)
        rows.append(
            row((label, FAINT), mark, " ", code if mark[0] != " " else (code.plain, FAINT), indent=len(label) + 4)
        )
        shown = number
    return rows
