"""The main screen: five panes between the bars, or on a small terminal the functions and one other."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.geometry import Region
from textual.screen import Screen

from jstc_tui.ui.keymap import Keymap
from jstc_tui.ui.state import Item, Level, UiState
from jstc_tui.ui.tui import bars
from jstc_tui.ui.tui.bars import Bar
from jstc_tui.ui.tui.pane import Pane, link
from jstc_tui.ui.views import functions
from jstc_tui.ui.views.catalogue import VIEWS
from jstc_tui.ui.views.text import FAINT, line

_ROOMY = (110, 30)  # the least columns and rows for all five panes
_BAR_ROWS = 5


class MainScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "#pane-1"

    def __init__(self, ui: UiState, keymap: Keymap) -> None:
        super().__init__()
        self.ui, self.keymap = ui, keymap
        self.panes = {number: Pane(number, ui) for number in range(1, 6)}
        self.pane = self.panes[1]  # the one that has the keys
        self.beside = self.panes[3]  # the one that a small terminal shows beside the functions
        self.zoomed = False
        self.stale = True
        self.bars = {name: Bar(id=name, markup=False) for name in ("header", "progress", "message", "footer")}

    def compose(self) -> ComposeResult:
        yield self.bars["header"]
        yield from self.panes.values()
        yield Vertical(*(self.bars[name] for name in ("progress", "message", "footer")), id="bottom")

    @property
    def small(self) -> bool:
        return self.app.size.width < _ROOMY[0] or self.app.size.height < _ROOMY[1]

    def go(self, pane: Pane) -> None:
        if pane is not self.pane and self.pane.is_alone:
            self.pane.turn(1)
        self.pane = pane
        self.beside = self.beside if pane.number == 1 else pane
        self.lay_out()
        self.set_focus(pane, scroll_visible=False)

    def show(self, view: str, item: Item | None = None, focus: bool = True) -> None:
        pane = self.panes[VIEWS[view].pane]
        pane.view, pane.wanted = view, item
        if focus:
            self.go(pane)
        elif self.pane.number == 1:
            self.beside = pane
            self.lay_out()

    def lay_out(self) -> None:
        regions = self._regions()
        for number, pane in self.panes.items():
            pane.place(regions.get(number))
        self.stale = True

    def _regions(self) -> dict[int, Region]:
        """Of the panes that show, by number."""
        width, height = self.app.size
        whole = Region(0, 1, width, max(height - _BAR_ROWS, 3))
        if self.zoomed or self.pane.is_alone:
            return {self.pane.number: whole}
        left, right = whole.split_vertical(min(width * 9 // 25, 29) if self.small else min(width * 2 // 7, 52))
        if self.small:
            return {1: left, self.beside.number: right}
        tree, graph = left.split_horizontal(whole.height * 2 // 3)
        # The pane on the right that was last in use has the most room.
        tall = self.beside.number if self.beside.number > 2 else 3
        top, middle = (whole.height * (11 if number == tall else 7) // 25 for number in (3, 4))
        source, rest = right.split_horizontal(top)
        context, results = rest.split_horizontal(middle)
        return {1: tree, 2: graph, 3: source, 4: context, 5: results}

    def on_mount(self) -> None:
        """The first frame is whole, and is drawn before any work competes with it."""
        self.lay_out()
        self.paint("")

    def on_screen_resume(self) -> None:
        self.lay_out()

    def on_resize(self) -> None:
        self.lay_out()

    def on_pane_clicked(self, event: Pane.Clicked) -> None:
        self.show(event.view)

    def tell(self, text: str, level: Level) -> None:
        self.bars["message"].put(bars.message(text, level))

    def paint(self, label: str) -> None:
        """The caller holds the session's lock. `label` is the work in progress."""
        ui, pane, width = self.ui, self.pane, self.app.size.width - 2
        self.stale = False
        if ui.selected is None or not (ui.function or ui.selected.id in ui.session.state.reach.files):
            ui.selected = next((item for item in functions.listed(ui) if item.kind == "function"), None)
        for each in self.panes.values():
            if each.display:
                each.update(self._others() if self.small and each is self.beside and not each.is_alone else None)
        self.bars["header"].put(bars.header(ui, bool(label), width))
        self.bars["progress"].put(bars.progress(ui, label, width))
        self.bars["footer"].put(bars.footer(ui, self.keymap, pane.number, pane.view, pane.current, bool(label), width))

    def _others(self) -> Text:
        """The panes that a small terminal hides."""
        hidden = [pane for pane in self.panes.values() if not pane.display]
        return line(*(line(" ", link(f"{p.number} {p.tabs[0].title()}", p.view, FAINT), " ") for p in hidden))

    def selected_text(self) -> str:
        """What `copy` takes: a test's or a suspect's code, a source line, or else the whole view."""
        state, item = self.ui.session.state, self.pane.current
        if item and item.kind in ("test", "suspect"):
            return state.tests[item.id].code if item.kind == "test" else state.suspects[item.id].code
        if item and item.kind == "line":
            return "".join(self.ui.session.source(item.id).split("\n")[item.number - 1 : item.number])
        if item and item.kind in ("function", "file"):
            return self.ui.name(item.id)
        if self.pane.view == "prompt" and (context := self.ui.context):
            return context.prompt
        with self.ui.session.lock:
            return "\n".join(row.text.plain for row in VIEWS[self.pane.view].rows(self.ui, 1000))
