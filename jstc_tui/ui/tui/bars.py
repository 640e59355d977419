"""The lines above and below the panes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.style import Style
from rich.text import Text
from textual import events
from textual.message import Message
from textual.widgets import Static

from jstc_tui.ui.actions import ACTIONS
from jstc_tui.ui.keymap import Keymap
from jstc_tui.ui.state import Item, Level, UiState
from jstc_tui.ui.views import status
from jstc_tui.ui.views.results import LEVELS
from jstc_tui.ui.views.text import ACCENT, FAINT, WARN, fit, line, safe

_ALWAYS = ("commands", "help", "quit")
_BY_PANE = {
    1: ("why", "filter", "review", "sort", "try", "hint"),
    3: ("edit-prompt", "rerun", "try"),
    4: ("type", "hint", "rerun"),
}


class Bar(Static):
    """One row, or the message's few."""

    @dataclass
    class Clicked(Message):
        action: str

    _text: Text | None = None

    def put(self, text: Text) -> None:
        if text != self._text:
            self._text = text
            self.update(text, layout=self.id == "message")

    def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            self.post_message(self.Clicked(action))


def _ends(left: Text, right: Text, width: int) -> Text:
    return line(fit(left, width - right.cell_len - 1), " ", right)


def header(ui: UiState, working: bool, width: int) -> Text:
    state = ui.session.state
    mode = "READ-ONLY" if ui.session.machine.read_only else "WORKING" if working else "PAUSED"
    name = state.index.name if state.index else Path(state.project).name
    left = line(
        ("jstc ", f"bold {ACCENT}"), (name, "bold"), "  ", (state.model or "no model", FAINT if state.model else WARN)
    )
    right = line(status.totals(ui, brief=width < 120), "  ", (f" {mode} ", f"reverse {WARN if working else ACCENT}"))
    return _ends(left, right, width)


def progress(ui: UiState, label: str, width: int) -> Text:
    step = ui.session.machine.running
    doing = f"{label}: {ui.session.state.describe(step)}" if step else f"{label}…" if label else ""
    pace, stages = line((status.pace(ui), ACCENT)), status.stages(ui)
    if doing and width < 120:
        return _ends(line(doing), pace, width)
    return _ends(line(stages, "  ", doing), pace, width)


def message(text: str, level: Level) -> Text:
    mark, style = LEVELS[level]
    return Text(safe(mark + text), style)


def footer(ui: UiState, keymap: Keymap, pane: int, view: str, item: Item | None, working: bool, width: int) -> Text:
    """The keys that matter here and now, as many as fit."""
    here = [id for id, each in ACTIONS.items() if view in each.views and view != "functions"]
    ids = [
        *(["stop"] if working else ["step", "continue"]),
        "write",
        *here,
        *_BY_PANE.get(pane, ("why", "try", "undo")),
    ]
    ids = [*here, "write", "undo"] if view == "review" else ids
    usable = [id for id in ids if not ACTIONS[id].disabled(ui, item)]
    reachable = [id for id in usable if keymap.find(keymap.key(id), view, item) is ACTIONS[id]]
    end = _keys(keymap, _ALWAYS)
    while reachable and _keys(keymap, reachable).cell_len + end.cell_len > width:
        reachable.pop()
    return line(_keys(keymap, reachable), end)


def _keys(keymap: Keymap, ids: Sequence[str]) -> Text:
    text = line()
    for id in ids:
        if key := keymap.key(id):
            part = line((key, f"bold {ACCENT}"), f" {id.replace('-', ' ')}")
            part.stylize(Style(meta={"action": id}))
            text += line(part, "  ")
    return text
