"""Moving about the project."""

from collections.abc import Callable

from jstc_tui.domain.errors import JstcError
from jstc_tui.session.state import State
from jstc_tui.ui.actions.record import Action, Argument, Given, action
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views import functions, source
from jstc_tui.ui.views.catalogue import View


def showing(view: View) -> Action:
    return Action(view.name, (), f"Show {view.about}", lambda ui, _: ui.frontend.show(view.name))


def jump_to(ui: UiState, file: str, line: int) -> None:
    if not ui.session.source(file):
        raise JstcError(f"{file} cannot be read here." if file else "That comes from a run or from you, not a file.")
    ui.visit(Item("line", file, max(line, 1)))
    ui.frontend.show("source", ui.place)


@action("f", argument=Argument("NAME", "", form="optional"))
def select(ui: UiState, given: Given) -> None:
    """Work only on the selected or named function; once more, without a name, on the whole project again."""
    function = ui.session.find(given.text) if given.text else given.function
    ui.scope = function if given.text or function != ui.scope else ""
    if ui.scope:
        ui.visit(Item("function", function))
    ui.frontend.say(f"Working on {ui.name(ui.scope) + ' only' if ui.scope else 'the whole project'}.")


@action("/", argument=Argument("TEXT", "Filter", "letters of a name, or a path", "live", lambda ui, _: ui.query))
def filter_(ui: UiState, given: Given) -> None:
    """Narrow the functions to those that match."""
    ui.query = given.text
    if ui.query and (found := functions.listed(ui)):
        ui.select(found[0])
    ui.frontend.show("functions")


@action("o")
def sort(ui: UiState, given: Given) -> None:
    """Sort the functions with the least tested first, or by file again."""
    _order(ui, "least tested first", functions.need)


@action("O")
def blocked(ui: UiState, given: Given) -> None:
    """Sort the functions with those that search is stuck on first, or by file again."""
    _order(ui, "blocked first", functions.blockage)


def _order(ui: UiState, name: str, ranks: Callable[[State], dict[str, tuple[float, int]]]) -> None:
    ui.order, ui.query = "" if ui.order == name else name, ""
    with ui.session.lock:
        ui.ranks = ranks(ui.session.state) if ui.order else None
    if ui.ranks is not None and (found := functions.listed(ui)):
        ui.visit(found[0])
    ui.frontend.show("functions")


@action(".")
def unexported(ui: UiState, given: Given) -> None:
    """List the unexported functions too, or hide them."""
    ui.unexported = not ui.unexported
    ui.frontend.show("functions")


@action("enter", "space", views=("functions",), on=("file",))
def fold(ui: UiState, given: Given) -> None:
    """Fold or unfold a file."""
    ui.folded ^= {given.id}


@action("enter", views=("functions",), on=("function",))
def open_(ui: UiState, given: Given) -> None:
    """Go to a function's source."""
    ui.select(Item("function", given.id))
    ui.frontend.show("source")


@action("enter", views=("graph",), on=("function", "library"))
def follow(ui: UiState, given: Given) -> None:
    """Go to a neighbour, or to the facts about a library."""
    if given.item and given.item.kind == "library":
        ui.frontend.show("library")
    elif given.id in ui.session.state.functions:
        ui.visit(Item("function", given.id))
        ui.frontend.show("graph")
    elif index := ui.session.index:  # a nested function is not in the tree
        jump_to(ui, index.by_id[given.id].file, index.by_id[given.id].line)


@action("<", "backspace", needs=(lambda ui: "" if ui.past else "There is nowhere to go back to.",))
def back(ui: UiState, given: Given) -> None:
    """Go back to where you were before a jump."""
    ui.travel(ui.past, ui.future)


@action(">", needs=(lambda ui: "" if ui.future else "There is nowhere to go forward to.",))
def forward(ui: UiState, given: Given) -> None:
    """Go forward again."""
    ui.travel(ui.future, ui.past)


@action("n", views=("source",), on=("line",))
def next_gap(ui: UiState, given: Given) -> None:
    """Go to the file's next line that is not fully covered."""
    reach = ui.session.state.reach
    lines = [goal.line for goal in reach.goals(given.id) if goal.kind != "mutant" and goal.id not in reach.done]
    if not lines:
        raise JstcError(f"Every line of {given.id} is covered.")
    target = Item("line", given.id, next((line for line in lines if line > given.number), lines[0]))
    ui.frontend.show("source", target)
    if goals := ui.session.goals:
        missing = source.remark(
            [g for g in goals.within(given.id, target.number, target.number) if g.kind == "branch"], reach.done
        )
        ui.frontend.say(f"Line {target.number}: {missing or 'never runs'}. {ui.press('aim')} to aim a test at it.")
