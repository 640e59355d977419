"""How the working tree behaves differently from a revision."""

from jstc_tui.domain.text import place
from jstc_tui.ui import comparisons
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views.text import BAD, FAINT, GOOD, WARN, Row, code_rows, note, row

_MARKS = {"": ("≠ ", WARN), "accepted": ("★ accepted: ", GOOD), "suspected": ("✗ suspected: ", BAD)}


def has_compared(ui: UiState) -> bool:
    return ui.comparison is not None


def changes(ui: UiState, _: int) -> list[Row]:
    if ui.comparison is None:
        return note(f"{ui.press('behaviour')} to compare the code's behaviour with that at a revision.")
    rows = [row((comparisons.verdict(ui.comparison), "bold"))]
    for number, one in enumerate(ui.comparison.differences):
        where, item = f"  {place(one.file, one.line)}", Item("difference", number=number)
        rows.append(row(_MARKS[_decision(ui, number)], (one.name, "bold"), (where, FAINT), item=item))
        rows += code_rows(one.code, one.file, "    ") if one.code else []
        rows += [row(("  old: ", FAINT), one.old, indent=7), row(("  new: ", FAINT), one.new, indent=7)]
        rows += [row("  ", (comparisons.also(one), FAINT))] if one.also else []
    return rows + [row((remark, FAINT)) for remark in comparisons.remarks(ui.comparison)]


def _decision(ui: UiState, number: int) -> str:
    """Read from the session, in which it may have been undone."""
    state, made = ui.session.state, ui.made_of_differences.get(number, "")
    if made in state.tests and state.tests[made].wanted:
        return "accepted"
    return "suspected" if made in state.suspects and state.suspects[made].raised else ""
