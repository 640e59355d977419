"""Why the selected function lacks tests, and what would help."""

from __future__ import annotations

from jstc_tui.domain.text import place
from jstc_tui.session.why import Finding, Remedy, missed
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views.text import ACCENT, BAD, FAINT, GOOD, WARN, Row, code_rows, note, row

LEGEND = "✗ stops calls   ! not reached   – dropped"
_MARKS = {"halt": ("✗ ", BAD), "error": ("✗ ", BAD), "gap": ("! ", WARN), "dropped": ("– ", FAINT)}


def why(ui: UiState, _: int) -> list[Row]:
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
    advised: tuple[Remedy, ...] = ()
    for number, finding in enumerate(found):
        rows += _finding(ui, finding, number)
        if finding.remedies != advised:
            advised = finding.remedies
            rows.append(row("  ", (_advice(ui, advised), ACCENT)))
    return rows


def _finding(ui: UiState, finding: Finding, number: int) -> list[Row]:
    rows = [row(_MARKS[finding.kind], (finding.text, "bold"), item=Item("finding", finding.kind, number))]
    if finding.file:
        lines = ui.session.source(finding.file).split("\n") if finding.kind == "error" else []
        source = "".join(lines[finding.line - 1 : finding.line]).strip()
        rows.append(row("  ", (place(finding.file, finding.line), FAINT), f"  {source[:200]}", indent=4))
    rows += [row("  ", detail, indent=4) for detail in finding.details]
    return rows + (code_rows(finding.code, ui.file, "    ") if finding.code else [])


def _advice(ui: UiState, remedies: tuple[Remedy, ...]) -> str:
    ways = (
        f"{f'run `{one.action}`' if one.action.startswith('jstc ') else ui.frontend.how(one.action)} to {one.purpose}"
        for one in remedies
    )
    words = ", or ".join(ways)
    return f"→ {words[0].upper()}{words[1:]}."
