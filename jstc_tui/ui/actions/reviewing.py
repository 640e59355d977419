"""The review queue. Its actions apply to the test that it shows."""

from jstc_tui.ui.actions.record import Argument, Given, action, indexed, writable
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views import review as queue

_REVIEW = ("review",)


def _a_test(ui: UiState) -> str:
    if not ui.has_reviewed:
        return f"No test is under review. {ui.press('review')} to start."
    return "" if queue.current(ui) else "No test is waiting for review."


def _shown(ui: UiState) -> str:
    with ui.session.lock:
        entry = queue.current(ui)
    assert entry
    return entry.test.id


def _move_on(ui: UiState, test: str, done: str) -> None:
    ui.revised = ""
    ui.drafts.pop(("revise", None), None)
    ui.frontend.say(f"{done}: {ui.session.state.tests[test].test.title}")
    _show(ui)


def _show(ui: UiState) -> None:
    with ui.session.lock:
        entry = queue.current(ui)
    if entry and entry.test.function in ui.session.state.functions:
        ui.select(Item("function", entry.test.function))
    ui.frontend.show("review")


@action("V", needs=(writable,), slow="Confirming the tests")
def review(ui: UiState, given: Given) -> None:
    """Go through the new tests one at a time, before they are written."""
    if ui.session.state.tests:
        ui.session.authoring.diff()  # so that nobody reviews a test that would be pruned
    ui.has_reviewed, ui.skipped, ui.revised = True, frozenset(), ""
    _show(ui)


@action("a", views=_REVIEW, needs=(writable, _a_test))
def keep(ui: UiState, given: Given) -> None:
    """Keep the test, and go to the next."""
    if ui.session.state.tests[test := _shown(ui)].status == "kept":
        ui.session.authoring.accept_test(test)
    _move_on(ui, test, "Kept")


@action("r", "delete", views=_REVIEW, needs=(writable, _a_test))
def drop(ui: UiState, given: Given) -> None:
    """Drop the test. Neither it nor its like comes back."""
    ui.session.steering.reject_test(test := _shown(ui))
    _move_on(ui, test, "Dropped")


_CODE = Argument(
    "CODE",
    "Change a value, and the expected result follows",
    form="text",
    initial=lambda ui, _: ui.session.authoring.editable(_shown(ui)),
)


@action("e", views=_REVIEW, needs=(indexed, _a_test), argument=_CODE)
def revise(ui: UiState, given: Given) -> None:
    """Edit the test. If you change only its inputs, it is rerun and expects what it then gives."""
    old = _shown(ui)

    def job() -> None:
        ui.drafts["revise", None] = given.text  # until it has passed
        ui.revised = ui.session.authoring.edit_test(old, given.text).id
        del ui.drafts["revise", None]
        ui.frontend.say(f"It has run again. {ui.press('keep')} to go on, or {ui.frontend.how('undo')} to undo.")
        _show(ui)

    ui.frontend.work("Running the edited test", job)


@action("b", views=_REVIEW, needs=(indexed, _a_test))
def mark_bug(ui: UiState, given: Given) -> None:
    """What the test expects is a bug: drop it, and list it among the suspects."""
    ui.session.steering.mark_bug(test := _shown(ui))
    _move_on(ui, test, "Dropped, and listed as a bug")


@action("n", views=_REVIEW, needs=(_a_test,))
def skip(ui: UiState, given: Given) -> None:
    """Go to the next test. This one is still written."""
    ui.skipped |= {test := _shown(ui)}
    _move_on(ui, test, "Skipped")
