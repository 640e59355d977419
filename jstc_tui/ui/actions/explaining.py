"""Finding out why a function lacks tests."""

from jstc_tui.domain.errors import JstcError
from jstc_tui.ui.actions.browsing import jump_to
from jstc_tui.ui.actions.record import Argument, Given, action
from jstc_tui.ui.state import Item, UiState


def _explain(ui: UiState, function: str, line: int = 0) -> None:
    """A run that is under way is left to go on, and the view follows it."""
    insight = ui.session.insight

    def show() -> None:
        found = enumerate(insight.why(function))
        above = [(one.line, n) for n, one in found if one.kind == "gap" and one.file == ui.file and one.line <= line]
        ui.frontend.show("why", Item("finding", "gap", max(above)[1]) if above else None)

    def search() -> None:
        insight.search(function)
        show()

    ui.visit(Item("function", function))
    if ui.session.machine.seconds_left is None and insight.can_search(function):
        ui.frontend.work("Searching", search)
    else:
        show()


@action("W", argument=Argument("NAME", "", form="optional"))
def why(ui: UiState, given: Given) -> None:
    """Show why the selected or named function lacks tests, and what would help. Search tries it first."""
    if not (given.text or given.function):
        raise JstcError("Select a function first.")
    _explain(ui, ui.session.find(given.text) if given.text else given.function)


@action("W", views=("source",), on=("line",))
def why_line(ui: UiState, given: Given) -> None:
    """Show why no test reaches a line or one of its branches."""
    _explain(ui, ui.session.find(f"{given.id}:{given.number}"), given.number)


@action("enter", views=("why",), on=("finding",))
def cause(ui: UiState, given: Given) -> None:
    """Go to the line of a finding."""
    found = ui.session.insight.why(given.function)[given.number :]
    if not (found and found[0].file):
        raise JstcError("That finding is not about a line.")
    jump_to(ui, found[0].file, found[0].line)
