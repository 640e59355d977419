"""Unblocking a function: set-ups that search builds on."""

from collections.abc import Callable

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.set_ups import FILE
from jstc_tui.domain.text import clip, counted
from jstc_tui.ui.actions.record import Argument, Given, a_function, action, indexed
from jstc_tui.ui.actions.running import RUNNING, search_again
from jstc_tui.ui.state import UiState
from jstc_tui.ui.views.text import FAINT, Row, row

_NEEDS = (indexed, a_function)


def _build_on(ui: UiState, given: Given, add: Callable[[str, str], None]) -> None:
    add(given.function, given.text)
    search_again(ui, given.function)


_CODE = Argument(
    "CODE", "Set-up for search to build on", form="text", initial=lambda ui, g: ui.session.arranging.guide(g.function)
)


@action("+", needs=_NEEDS, slow=RUNNING, argument=_CODE)
def set_up(ui: UiState, given: Given) -> None:
    """Write a few lines, such as a login, for search to build on, and search the function again."""
    _build_on(ui, given, ui.session.arranging.add)


def _fixtures(ui: UiState) -> list[Row]:
    fixtures = ui.session.index.fixtures if ui.session.index else ()
    return [row(name, (f"  {kind}", FAINT), item=name) for name, kind in fixtures]


def _has_fixtures(ui: UiState) -> str:
    return "" if _fixtures(ui) else f"The project has no fixture to use. {ui.press('set-up')} to write a set-up."


@action(
    "F", needs=(*_NEEDS, _has_fixtures), slow=RUNNING, argument=Argument("NAME", "Use a fixture", choices=_fixtures)
)
def fixture(ui: UiState, given: Given) -> None:
    """Have search build on one of the project's fixtures."""
    _build_on(ui, given, ui.session.arranging.use_fixture)


_VARIABLE = Argument("NAME=VALUE", "Set a variable. Saved tests hold it, so give no secret", "REGION=eu")


@action("$", needs=_NEEDS, slow=RUNNING, argument=_VARIABLE)
def variable(ui: UiState, given: Given) -> None:
    """Have search build on the value of an environment variable."""
    _build_on(ui, given, ui.session.arranging.set_variable)
    name, index = given.text.partition("=")[0].strip(), ui.session.index
    if index and not any(name in function.source for function in index.functions):
        ui.frontend.say(f"No function names {name}. If a module reads it as it loads, start with --env.", "warning")


_REPLY = Argument("NAME = REPLY", "Replace a function, and give its reply", "db.query = [], or an error to throw")


@action("M", needs=_NEEDS, slow=RUNNING, argument=_REPLY)
def replace(ui: UiState, given: Given) -> None:
    """Have search build on a double with your reply, in the place of a dependency."""
    _build_on(ui, given, ui.session.arranging.replace)


def _set_ups(ui: UiState) -> list[Row]:
    return [row(clip(one.code, 70), item=str(at)) for at, one in enumerate(ui.session.arranging.listed(), 1)]


def _has_set_ups(ui: UiState) -> str:
    return "" if _set_ups(ui) else f"There is no set-up yet. {ui.press('set-up')} to write one."


@action("X", needs=(indexed, _has_set_ups), argument=Argument("NUMBER", "Drop a set-up", choices=_set_ups))
def drop_set_up(ui: UiState, given: Given) -> None:
    """Stop building on a set-up."""
    numbered = {str(at): one for at, one in enumerate(ui.session.arranging.listed(), 1)}
    if given.text not in numbered:
        raise JstcError("Give the number of a set-up, as the tests show it.")
    ui.session.arranging.drop(numbered[given.text])
    ui.frontend.say(f"Dropped. The tests that hold it stay. {ui.press('undo')} to undo.")


@action("K", needs=(indexed, _has_set_ups), slow="Keeping the set-ups")
def share_set_ups(ui: UiState, given: Given) -> None:
    """Keep the set-ups with the project, so that colleagues and CI get them."""
    added = counted(ui.session.arranging.share(), "set-up")
    ui.frontend.say(f"Added {added} to {FILE}. If it holds no real secret, commit it for every run to build on.")
