"""Moving about the project."""

from jstc_tui.domain.errors import JstcError
from jstc_tui.ui.actions.record import Action, Argument, Given, action
from jstc_tui.ui.desk import Desk, Item
from jstc_tui.ui.views import functions, source
from jstc_tui.ui.views.catalogue import View


def showing(view: View) -> Action:
    return Action(view.name, (), f"Show {view.about}", lambda desk, _: desk.front.show(view.name))


def jump_to(desk: Desk, file: str, line: int) -> None:
    if not desk.session.source(file):
        raise JstcError(f"{file} cannot be read here." if file else "That comes from a run or from you, not a file.")
    desk.visit(Item("line", file, max(line, 1)))
    desk.front.show("source", desk.place)


@action("f", argument=Argument("NAME", "", form="optional"))
def select(desk: Desk, given: Given) -> None:
    """Work only on the selected or named function; once more, without a name, on the whole project again."""
    function = desk.session.find(given.text) if given.text else given.function
    desk.scope = function if given.text or function != desk.scope else ""
    if desk.scope:
        desk.visit(Item("function", function))
    desk.front.say(f"Working on {desk.name(desk.scope) + ' only' if desk.scope else 'the whole project'}.")


@action("/", argument=Argument("TEXT", "Filter", "letters of a name, or a path", "live", lambda desk, _: desk.query))
def filter_(desk: Desk, given: Given) -> None:
    """Narrow the functions to those that match."""
    desk.query = given.text
    if desk.query and (found := functions.listed(desk)):
        desk.select(found[0])
    desk.front.show("functions")


@action("o")
def sort(desk: Desk, given: Given) -> None:
    """Sort the functions with the least tested first, or by file again."""
    with desk.session.lock:
        desk.ranks, desk.query = functions.need(desk.session.state) if desk.ranks is None else None, ""
    if desk.ranks is not None and (found := functions.listed(desk)):
        desk.visit(found[0])
    desk.front.show("functions")


@action(".")
def unexported(desk: Desk, given: Given) -> None:
    """List the unexported functions too, or hide them."""
    desk.unexported = not desk.unexported
    desk.front.show("functions")


@action("enter", "space", views=("functions",), on=("file",))
def fold(desk: Desk, given: Given) -> None:
    """Fold or unfold a file."""
    desk.folded ^= {given.id}


@action("enter", views=("functions",), on=("function",))
def open_(desk: Desk, given: Given) -> None:
    """Go to a function's source."""
    desk.select(Item("function", given.id))
    desk.front.show("source")


@action("enter", views=("graph",), on=("function", "library"))
def follow(desk: Desk, given: Given) -> None:
    """Go to a neighbour, or to the facts about a library."""
    if given.item and given.item.kind == "library":
        desk.front.show("library")
    elif given.id in desk.session.state.functions:
        desk.visit(Item("function", given.id))
        desk.front.show("graph")
    elif index := desk.session.index:  # a nested function is not in the tree
        jump_to(desk, index.by_id[given.id].file, index.by_id[given.id].line)


@action("<", "backspace", needs=(lambda desk: "" if desk.past else "There is nowhere to go back to.",))
def back(desk: Desk, given: Given) -> None:
    """Go back to where you were before a jump."""
    desk.travel(desk.past, desk.future)


@action(">", needs=(lambda desk: "" if desk.future else "There is nowhere to go forward to.",))
def forward(desk: Desk, given: Given) -> None:
    """Go forward again."""
    desk.travel(desk.future, desk.past)


@action("n", views=("source",), on=("line",))
def next_gap(desk: Desk, given: Given) -> None:
    """Go to the file's next line that is not fully covered."""
    reach = desk.session.state.reach
    lines = [goal.line for goal in reach.goals(given.id) if goal.kind != "mutant" and goal.id not in reach.done]
    if not lines:
        raise JstcError(f"Every line of {given.id} is covered.")
    target = Item("line", given.id, next((line for line in lines if line > given.number), lines[0]))
    desk.front.show("source", target)
    if goals := desk.session.goals:
        missing = source.remark(
            [g for g in goals.within(given.id, target.number, target.number) if g.kind == "branch"], reach.done
        )
        desk.front.say(f"Line {target.number}: {missing or 'never runs'}. {desk.press('aim')} to aim a test at it.")
