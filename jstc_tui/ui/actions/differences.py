"""Comparing behaviour with a revision, and deciding on each difference."""

from jstc_tui.domain.differences import Difference
from jstc_tui.ui import comparisons
from jstc_tui.ui.actions.record import Argument, Given, action, writable
from jstc_tui.ui.state import UiState

_CHANGES = ("changes",)
_REVISION = Argument(
    "REF", "Compare behaviour with", "main", initial=lambda ui, _: ui.comparison.revision if ui.comparison else "HEAD"
)


@action("D", needs=(writable,), slow="Comparing the two versions", argument=_REVISION)
def behaviour(ui: UiState, given: Given) -> None:
    """Find inputs on which the code behaves differently from that at a Git revision."""
    ui.comparison, ui.made_of_differences = ui.session.authoring.compare(given.text.strip() or "HEAD"), {}
    ui.frontend.show("changes")
    choice = f"{ui.press('accept-change')} to accept one, or {ui.frontend.how('suspect-change')} to suspect it."
    ui.frontend.say(choice if ui.comparison.differences else comparisons.verdict(ui.comparison))


def _difference(ui: UiState, given: Given) -> Difference:
    assert ui.comparison
    return ui.comparison.differences[given.number]


@action("a", views=_CHANGES, on=("difference",), needs=(writable,), slow="Keeping the test")
def accept_change(ui: UiState, given: Given) -> None:
    """Accept a difference: keep its input as a test of the new behaviour."""
    test = ui.session.authoring.accept_difference(_difference(ui, given))
    ui.made_of_differences[given.number] = test.id
    ui.frontend.say(f"Kept: {test.title}")


@action("b", views=_CHANGES, on=("difference",), needs=(writable,), slow="Noting the bug")
def suspect_change(ui: UiState, given: Given) -> None:
    """Keep a difference as a suspected bug, with the old behaviour as the right one."""
    assert ui.comparison
    suspect = ui.session.authoring.suspect_difference(_difference(ui, given), ui.comparison.revision)
    if (earlier := ui.made_of_differences.get(given.number, "")) in ui.session.state.tests:
        ui.session.steering.reject_test(earlier)
    ui.made_of_differences[given.number] = suspect.id
    ui.frontend.say("Kept as a suspect, so no test pins the new behaviour.")
