"""The one table of actions."""

from jstc_tui.ui.actions import browsing, differences, explaining, pairing, reviewing, running, set_ups, steering
from jstc_tui.ui.actions.record import Action, Given, action
from jstc_tui.ui.state import UiState
from jstc_tui.ui.views.catalogue import VIEWS

__all__ = ["ACTIONS", "GROUPS", "Action", "Given"]


@action("q", "ctrl+q")
def quit_(ui: UiState, given: Given) -> None:
    """Quit. The session keeps everything, written or not."""
    ui.frontend.leave()


# fmt: off
GROUPS: dict[str, tuple[Action, ...]] = {
    "Run": (
        running.step, running.continue_, running.finish,
        Action("stop", ("x", "ctrl+c"), "Stop at once"),
        running.back_step, running.until, running.break_, browsing.select, running.model,
    ),
    "Browse": (
        browsing.filter_, browsing.sort, browsing.blocked, browsing.unexported, browsing.open_, browsing.fold,
        browsing.follow, browsing.back, browsing.forward, browsing.next_gap,
    ),
    "Find out why": (explaining.why, explaining.why_line, explaining.cause),
    "Debug the context": (
        steering.gather, steering.toggle, steering.pin, steering.evidence, steering.agent, steering.type_,
        steering.hint, steering.edit_prompt, steering.prompt_editor, steering.reset_prompt,
        running.ask, running.rerun, running.compare, running.inspect, running.rerun_from,
    ),
    "Pair": (
        pairing.try_, pairing.type_test, pairing.scenario, pairing.aim, pairing.accept, pairing.reject, pairing.bug,
        pairing.repair, pairing.rename, pairing.edit, pairing.editor, pairing.note, pairing.note_test,
    ),
    "Unblock": (
        set_ups.set_up, set_ups.fixture, set_ups.variable, set_ups.replace, set_ups.share_set_ups, set_ups.drop_set_up,
    ),
    "Judge suspects": (
        pairing.confirm, pairing.intended, pairing.reopen, pairing.locate, pairing.report, pairing.skipped_test,
    ),
    "Compare with a revision": (differences.behaviour, differences.accept_change, differences.suspect_change),
    "Review": (reviewing.review, reviewing.keep, reviewing.drop, reviewing.revise, reviewing.mark_bug, reviewing.skip),
    "Save": (pairing.diff, pairing.write, pairing.undo, quit_),
    "Views": tuple(browsing.showing(view) for view in VIEWS.values() if view.name not in ("why", "diff", "review")),
    "Screen": (
        *(Action(f"pane-{n}", (str(n),), f"Go to pane {n}, or to its next tab") for n in range(1, 6)),
        Action("next-pane", ("tab",), "Go to the next pane"),
        Action("previous-pane", ("shift+tab",), "Go to the previous pane"),
        Action("next-tab", ("]", "right"), "Show the pane's next tab"),
        Action("previous-tab", ("[", "left"), "Show the pane's previous tab"),
        Action("up", ("up", "k"), "Move up"),
        Action("down", ("down", "j"), "Move down"),
        Action("page-up", ("pageup",), "Move up a page"),
        Action("page-down", ("pagedown",), "Move down a page"),
        Action("top", ("home",), "Go to the top"),
        Action("bottom", ("end",), "Go to the bottom"),
        Action("zoom", ("z",), "Give the pane the whole screen, or go back"),
        Action("escape", ("escape",), "Leave the zoom, return to the functions, or clear the filter"),
        Action("copy", ("y",), "Copy the item under the cursor, or the whole view; it works over SSH too"),
        Action("theme", ("L",), "Switch between the dark and the light theme"),
        Action("commands", (":", "ctrl+p"), "Find any command by name"),
        Action("help", ("?", "f1"), "Show the keys, and what the marks mean"),
    ),
}
# fmt: on
ACTIONS = {each.id: each for group in GROUPS.values() for each in group}
