"""The list that every pane is made of. It draws only the rows in sight, so their number does not matter."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from jstc_tui.ui.views.text import Row

GUTTER = 1  # the cursor's mark, which shows without colour too


class Rows(ScrollView, can_focus=True):
    COMPONENT_CLASSES = {"rows--cursor"}
    BINDINGS = [
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("home", "edge(0)"),
        Binding("end", "edge(1)"),
    ]

    @dataclass
    class Moved(Message):
        """The user moved the cursor, or double-clicked the row (`chosen`)."""

        item: Hashable
        chosen: bool = False

    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self.items: Sequence[Hashable] = ()  # of each row; apart from them, because rows may be made on demand
        self.cursor: int | None = None
        self._placed, self._base = False, Style()

    @property
    def text_width(self) -> int:
        """Leaves room for the scroll bar whether or not it shows, so that rows never wrap twice."""
        return max(self.size.width - GUTTER - 1, 10)

    @property
    def text_height(self) -> int:
        return self.size.height

    @property
    def item(self) -> Hashable:
        return None if self.cursor is None else self.items[self.cursor]

    def show(self, rows: Sequence[Row], items: Sequence[Hashable], current: Hashable = None) -> None:
        """Put the cursor on `current`. Else, once it has been placed, it stays on its item or near where it was."""
        before = self.item, self.cursor
        self.rows, self.items = rows, items
        self.virtual_size = Size(0, len(rows))
        self._placed |= current is not None
        wanted = next((item for item in (current, before[0]) if item is not None and item in items), None)
        if not self._placed:
            self.cursor = self._stop(0, 1)
        elif wanted is not None:
            self.cursor = items.index(wanted)
        else:
            start = min(self.cursor or 0, len(items))
            below = self._stop(start, 1)
            self.cursor = self._stop(start - 1, -1) if below is None else below
        self.scroll_top(round(self.scroll_y))
        if self.item != before[0] or (self.cursor != before[1] and current is not None):
            self.reveal()
        self.refresh()

    def reset(self) -> None:
        self.rows, self.items, self.cursor, self._placed = (), (), None, False
        self.scroll_top(0)

    def scroll_top(self, y: int) -> None:
        """At once, whereas Textual's own scrolling needs the next layout to know of new rows."""
        self.scroll_target_y = self.scroll_y = self.validate_scroll_y(y)

    def validate_scroll_y(self, value: float) -> float:
        return max(0, min(value, len(self.items) - self.text_height))

    def reveal(self) -> None:
        """Scroll to the cursor, with the row above it and as many of its details below as fit."""
        if self.cursor is not None:
            first = self.cursor - 1 if self._stop(self.cursor - 1, -1) is not None else 0
            first = max(first, self.cursor - self.text_height // 2)
            end = (self._stop(self.cursor + 1, 1) or len(self.items)) + 1
            self.scroll_top(min(first, max(round(self.scroll_y), end - self.text_height)))

    def _stop(self, start: int, step: int) -> int | None:
        positions = range(start, len(self.items) if step > 0 else -1, step)
        return next((position for position in positions if self.items[position] is not None), None)

    def _go(self, position: int | None, chosen: bool = False) -> None:
        if position is not None:
            self.cursor, self._placed = position, True
            self.reveal()
            self.refresh()
            self.post_message(self.Moved(self.item, chosen))

    def action_move(self, step: int) -> None:
        target = None if self.cursor is None else self._stop(self.cursor + step, step)
        top = round(self.scroll_y)
        # Text between two stops may be longer than the pane: scroll through it rather than jump over it.
        if target is None or not top - 2 <= target <= top + self.text_height + 1:
            self.scroll_top(top + step)
        else:
            self._go(target)

    def action_page(self, step: int) -> None:
        self.scroll_top(round(self.scroll_y) + step * (self.text_height - 1))
        if self.cursor is not None:
            start = min(max(self.cursor + step * (self.text_height - 1), 0), len(self.items) - 1)
            if self.items[start] is not None or abs((self._stop(start, step) or -9) - start) < 3:
                self._go(self._stop(start, step))

    def action_edge(self, end: int) -> None:
        self.scroll_top(end * len(self.items))
        self._go(self._stop(len(self.items) - 1, -1) if end else self._stop(0, 1))

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and (y := offset.y + round(self.scroll_y)) < len(self.items):
            self._go(self._stop(y, -1), chosen=event.chain == 2)

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style  # which is slow to work out for each line
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        position, base = y + round(self.scroll_y), self._base
        if position >= len(self.rows):
            return Strip.blank(self.size.width, base)
        mark = " "
        if position == self.cursor:
            mark = "▌" if self.has_focus else "▏"
            base += Style(bgcolor=self.get_component_rich_style("rows--cursor").bgcolor, bold=self.has_focus)
        segments = [Segment(mark), *self.rows[position].text.render(self.app.console)]
        return Strip(Segment.apply_style(segments, base)).adjust_cell_length(self.size.width, base)
