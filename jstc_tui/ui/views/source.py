"""A file's text, with what the tests reach and miss on each line."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence, Set
from functools import lru_cache

from rich.text import Text

from jstc_tui.domain.outcome import Goal
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views.text import BAD, FAINT, GOOD, WARN, LazyRows, Row, fit, highlight, line, note

LEGEND = "+ covered   ~ partly covered   ! missed   m covered, but a mutant survives"
_STYLES = {"+": GOOD, "~": WARN, "!": BAD, "m": "magenta", " ": ""}


def mark(goals: Sequence[Goal], done: Set[int]) -> str:
    """For the goals of one line."""
    reached = [goal.id in done for goal in goals if goal.kind != "mutant"]
    if not reached:
        return " "
    if not all(reached):
        return "~" if any(reached) else "!"
    return "+" if all(goal.id in done for goal in goals) else "m"


def _arm(goal: Goal) -> str:
    return f"gets to {goal.arm}" if goal.construct == "logical" else goal.arm


def remark(goals: Sequence[Goal], done: Set[int]) -> str:
    """What is missing on a line that has run."""
    left = [goal for goal in goals if goal.id not in done]
    if arms := [_arm(goal) for goal in left if goal.kind == "branch"]:
        return f"never {', '.join(arms)}" if all(arms) else "a branch is missed"
    if mutants := [goal for goal in left if goal.kind == "mutant"]:
        first, more = mutants[0], f" (+{len(mutants) - 1})" if len(mutants) > 1 else ""
        return f"survives: {first.text} → {first.arm}{more}" if first.text else "a mutant survives"
    return ""


def place(ui: UiState) -> Item | None:
    """The line that the view opens at."""
    if ui.place or not ui.file:
        return ui.place
    return Item("line", ui.file, ui.function.line if ui.function else 1)


def source(ui: UiState, width: int) -> LazyRows | list[Row]:
    session, start = ui.session, place(ui)
    if start is None:
        return note("Select a function to see its source.")
    file, reach, detailed = start.id, session.state.reach, session.goals
    lines, items = _lines(file, session.source(file))
    if not lines:
        return note(f"{file} cannot be read here.")
    # Colouring begins anew at each function, so that showing one screen never lexes a long file.
    cuts = sorted({0, len(lines), *(f.line - 1 for f in session.state.functions.values() if f.file == file)})
    own = range(ui.function.line, ui.function.end_line + 1) if ui.function and file == ui.file else range(0)
    digits = len(str(len(lines)))

    def make(position: int) -> Text:
        number, cut = position + 1, bisect_right(cuts, position)
        code = highlight("\n".join(lines[cuts[cut - 1] : cuts[cut]]), file)[position - cuts[cut - 1]]
        goals = detailed.within(file, number, number) if detailed else reach.goals(file, number, number)
        sign = mark(goals, reach.done)
        text = line(
            (f"{number:>{digits}} ", "" if number in own else FAINT), (sign, f"bold {_STYLES[sign]}"), " ", code
        )
        if sign in "~m" and (missing := remark(goals, reach.done)):
            text += line(("  ◂ " + missing, f"italic {_STYLES[sign]}"))
        return fit(text, width) if text.cell_len > width else text

    return LazyRows(items, make)


@lru_cache(maxsize=4)
def _lines(file: str, text: str) -> tuple[list[str], list[Item]]:
    lines = text.removesuffix("\n").split("\n") if text else []
    return lines, [Item("line", file, number + 1) for number in range(len(lines))]
