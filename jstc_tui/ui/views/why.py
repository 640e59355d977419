"""Why the selected function lacks tests, and what would help."""

from __future__ import annotations

from jstc_tui.domain.text import clip, place
from jstc_tui.session.why import Finding, Remedy, missed
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views.text import ACCENT, BAD, FAINT, GOOD, WARN, Row, code_rows, note, row

LEGEND = "✗ stops calls   ! not reached   – dropped"
_MARKS = {"halt": ("✗ ", BAD), "error": ("✗ ", BAD), "gap": ("! ", WARN), "dropped": ("– ", FAINT)}


def why(ui: UiState, width: int) -> list[Row]:
    if (function := ui.function) is None:
        return note("Select a function to see why it lacks tests.")
    found, left = ui.session.insight.why(function.id), missed(ui.session.state, function.id)
    rows = []
    if not left:
        rows.append(row(("✓ ", GOOD), f"Tests reach all of {function.name}."))
    elif ui.session.insight.can_search(function.id):
        rows += note(f"Search has more to try. {ui.press('why')} to let it.")
    elif not found:
        rows += note(f"Nothing has been tried yet. {ui.press('finish')} to run on this function.")
    for number, finding in enumerate(found):
        is_repeat = number > 0 and finding.remedies == found[number - 1].remedies
        rows += _finding(ui, finding, number, width)
        rows += [] if is_repeat else [row("  ", (_advice(ui, finding.remedies), ACCENT), indent=4)]
    return rows


def _finding(ui: UiState, finding: Finding, number: int, width: int) -> list[Row]:
    rows = [row(_MARKS[finding.kind], (finding.text, "bold"), item=Item("finding", finding.kind, number))]
    if finding.file:
        where = place(finding.file, finding.line)
        lines = ui.session.source(finding.file).split("\n") if finding.kind == "error" else []
        source = clip("".join(lines[finding.line - 1 : finding.line]), max(width - len(where) - 4, 20))
        rows.append(row("  ", (where, FAINT), f"  {source}", indent=4))
    rows += [row("  ", detail, indent=4) for detail in finding.details]
    return rows + (code_rows(finding.code, ui.file, "  ") if finding.code else [])


def _advice(ui: UiState, remedies: tuple[Remedy, ...]) -> str:
    ways = (
        f"{f'run `{one.action}`' if one.action.startswith('jstc ') else ui.frontend.how(one.action)} to {one.purpose}"
        for one in remedies
    )
    words = ", or ".join(ways)
    return f"→ {words[0].upper()}{words[1:]}."
