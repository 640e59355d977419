"""A numbered pane: a list in a frame, with a tab for each of its views."""

from collections.abc import Hashable
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message

from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.tui.rows import Rows
from jstc_tui.ui.views import graph, review, source
from jstc_tui.ui.views.catalogue import VIEWS
from jstc_tui.ui.views.text import FAINT, LazyRows, line, wrapped


def link(label: str, view: str, style: str = "") -> Text:
    """Shows the view when it is clicked."""
    text = line((label, style))
    text.stylize(Style(meta={"view": view}))
    return text


class Pane(Rows, inherit_bindings=False):
    FOCUS_ON_CLICK = False  # focus resizes panes, which between press and release would move what is clicked

    @dataclass
    class Clicked(Message):
        view: str

    def __init__(self, number: int, ui: UiState) -> None:
        super().__init__()
        self.id, self.number, self.ui = f"pane-{number}", number, ui
        self.view = next(view.name for view in VIEWS.values() if view.pane == number)
        self.wanted: Item | None = None  # where the cursor goes at the next update
        self._region = Region()
        self._subject: Hashable = None
        self._frame: tuple[Text, Text] | None = None

    @property
    def tabs(self) -> list[str]:
        own = (view for view in VIEWS.values() if view.pane == self.number)
        return [view.name for view in own if view.name == self.view or view.is_tab(self.ui)]

    @property
    def is_alone(self) -> bool:
        return VIEWS[self.view].is_alone

    @property
    def current(self) -> Item | None:
        return self.item if isinstance(self.item, Item) else None

    @property
    def text_width(self) -> int:
        """Known before the layout has caught up. The frame, the cursor's mark and the scroll bar take the rest."""
        return max(self._region.width - 4, 10)

    @property
    def text_height(self) -> int:
        return max(self._region.height - 2, 1)

    def place(self, region: Region | None) -> None:
        """None hides it."""
        self.display = region is not None
        if region and region != self._region:
            self._region = region
            self.styles.offset = region.offset
            self.styles.width, self.styles.height = region.size
            self._lead()

    def turn(self, step: int) -> None:
        self.view = self.tabs[(self.tabs.index(self.view) + step) % len(self.tabs)]

    def update(self, foot: Text | None = None) -> None:
        """The caller holds the session's lock."""
        ui, opening = self.ui, None
        per_function = self.view not in ("functions", "suspects", "steps", "diff", "changes", "output")
        subject: Hashable = self.view, per_function and ui.selected, self.view == "source" and ui.place
        subject = (self.view, entry.test.id) if self.view == "review" and (entry := review.current(ui)) else subject
        if subject != self._subject:
            self._subject, opening = subject, {"source": source.place(ui), "graph": graph.CENTRE}.get(self.view)
            self.reset()
        rows = VIEWS[self.view].rows(ui, self.text_width)
        wanted, self.wanted = ui.selected if self.view == "functions" else self.wanted or opening, None
        if isinstance(rows, LazyRows):
            self.show(rows, rows.items, wanted)
        elif (rows := wrapped(rows, self.text_width)) != self.rows or wanted:
            self.show(rows, [row.item for row in rows], wanted)
        if opening:
            self._lead()
        if (frame := (self._heading(), foot or self._foot())) != self._frame:
            self._frame = frame
            self.border_title, self.border_subtitle = frame

    def _lead(self) -> None:
        """Scroll so that what matters around the cursor shows: a function's body, or both sides of the graph."""
        if self.cursor is not None and self.view in ("source", "graph"):
            self.scroll_top(self.cursor - self.text_height // (3 if self.view == "graph" else 6))
        else:
            self.reveal()

    def _heading(self) -> Text:
        suspects = sum(entry.raised for entry in self.ui.session.state.suspects.values())
        heading = line(str(self.number))
        if self.is_alone:
            return line((self.view.title(), "bold"))
        for tab in self.tabs:
            label = f"Suspects:{suspects}" if tab == "suspects" and suspects else tab.title()
            if tab == self.view:
                heading += line(" ", link(f"[{label}]" if len(self.tabs) > 1 else label, tab, "bold"))
            else:
                heading += line(" ", link(label, tab, FAINT))
        return heading

    def _foot(self) -> Text:
        ui = self.ui
        if self.view == "functions":
            return line(f"/{ui.query}" if ui.query else ui.order)
        if self.view == "review":
            return line("esc leaves")
        if self.view == "graph":
            return line(f"< {len(ui.past)}  > {len(ui.future)}" if ui.past or ui.future else "")
        place = source.place(ui) if self.view == "source" else None
        return line(place.id if place else "")

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        self.post_message(self.Clicked(event.style.meta.get("view", self.view)))
        super().on_click(event)
