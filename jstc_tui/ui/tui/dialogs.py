"""The four kinds of dialog: ask for a line, edit a text, pick from a list, and read a page."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input

from jstc_tui.ui import fuzzy
from jstc_tui.ui.tui.rows import Rows
from jstc_tui.ui.views.text import ACCENT, FAINT, Row, line, note, row, safe, wrapped

T = TypeVar("T")
_BREAK = "⏎"


class Dialog(ModalScreen[T | None]):
    """Closes with None on Escape."""

    BINDINGS = [Binding("escape,ctrl+c", "cancel")]

    def __init__(self, heading: str) -> None:
        super().__init__()
        self.heading = heading

    async def take(self, event: events.Key) -> bool:
        """Run the key's binding now, if it has one. Textual would run it only after keys that were typed later."""
        bound = self.active_bindings.get(event.key)
        if bound is None or self.focused is None:
            return False
        caught_up = asyncio.Event()
        if self.focused.call_later(caught_up.set):
            await caught_up.wait()
        await self.app.run_action(bound.binding.action, bound.node)
        return True

    def action_cancel(self) -> None:
        self.dismiss(None)

    def frame(self, *keys: tuple[str, str]) -> Vertical:
        box = Vertical(classes="dialog")
        box.border_title = line(self.heading)
        box.border_subtitle = line(*(line((f" {key} ", f"bold {ACCENT}"), f"{does} ") for key, does in keys))
        return box


class _Line(Input):
    """It holds all of a paste, where Textual's would take the first line."""

    def _on_paste(self, event: events.Paste) -> None:
        event.text = _BREAK.join(event.text.rstrip().splitlines())


class Ask(Dialog[str]):
    BINDINGS = [Binding("enter", "submit", priority=True)]

    def __init__(self, heading: str, text: str, example: str, typed: Callable[[str], None] | None = None) -> None:
        super().__init__(heading)
        self.typed = typed
        self.field = _Line(safe(text).replace("\n", _BREAK), placeholder=example, compact=True, select_on_focus=False)

    def compose(self) -> ComposeResult:
        with self.frame(("enter", "done"), ("esc", "cancel")):
            yield self.field

    def on_input_changed(self, event: Input.Changed) -> None:
        if self.typed and self.is_active:
            self.typed(event.value)

    def action_submit(self) -> None:
        self.dismiss(self.field.value.replace(_BREAK, "\n"))


class Edit(Dialog[str]):
    BINDINGS = [Binding("ctrl+s", "save", priority=True)]

    def __init__(self, heading: str, text: str) -> None:
        super().__init__(heading)
        from textual.widgets import TextArea  # not needed for the first paint

        self.area = TextArea(safe(text), compact=True, show_line_numbers=True)
        if text.endswith("\n") and all(line.startswith(("#", "//")) for line in text.splitlines()):
            self.area.move_cursor(self.area.document.end)  # below the advice

    def compose(self) -> ComposeResult:
        with self.frame(("ctrl+s", "done"), ("esc", "cancel")):
            yield self.area

    def action_save(self) -> None:
        self.dismiss(self.area.text)


class Pick(Dialog[str]):
    """Closes with the item of the chosen row. Typing narrows the rows."""

    BINDINGS = [Binding("up", "move(-1)"), Binding("down", "move(1)"), Binding("enter", "submit", priority=True)]

    def __init__(self, heading: str, choices: Sequence[Row]) -> None:
        super().__init__(heading)
        self.choices, self.rows = choices, Rows()
        self.field = Input(placeholder="Type to narrow the list", compact=True)
        self.rows.can_focus = False
        self._query: str | None = None

    def compose(self) -> ComposeResult:
        with self.frame(("↑↓", "move"), ("enter", "choose"), ("esc", "cancel")):
            yield self.field
            yield self.rows

    def on_mount(self) -> None:
        self._narrow()

    def on_input_changed(self) -> None:
        self._narrow()

    def _narrow(self) -> None:
        if (query := self.field.value) == self._query:
            return
        self._query = query

        def rank(choice: Row) -> int | None:
            by_name = fuzzy.match(query, str(choice.item))
            if by_name is None and query.lower() in choice.text.plain.lower():
                return 4
            return by_name

        ranked = [(found, choice) for choice in self.choices if (found := rank(choice)) is not None]
        shown = [choice for _, choice in sorted(ranked, key=lambda pair: pair[0])] or note("Nothing matches.")
        self.rows.reset()
        self.rows.show(shown, [choice.item for choice in shown])

    def action_move(self, step: int) -> None:
        self._narrow()
        self.rows.action_move(step)

    def action_submit(self) -> None:
        self._narrow()
        if self.rows.item is not None:
            self.dismiss(str(self.rows.item))

    def on_rows_moved(self, event: Rows.Moved) -> None:
        event.stop()
        if event.chosen:
            self.dismiss(str(event.item))


class Page(Dialog[bool]):
    """Text to read, laid out for a width. With `confirm`, Enter or one of `keys` closes it with True."""

    BINDINGS = [Binding("q", "cancel")]

    def __init__(
        self, heading: str, view: Callable[[int], Sequence[Row]], confirm: str = "", keys: Sequence[str] = ()
    ) -> None:
        super().__init__(heading)
        self.view, self.confirm, self.keys, self.rows = view, confirm, (*keys, "enter"), Rows()

    def compose(self) -> ComposeResult:
        closing = [(" or ".join(self.keys), self.confirm), ("esc", "cancel")] if self.confirm else [("esc", "close")]
        with self.frame(("↑↓", "scroll"), *closing):
            yield self.rows

    def on_resize(self) -> None:
        self.call_after_refresh(self._lay_out)

    def _lay_out(self) -> None:
        rows = list(self.view(self.rows.text_width))
        if self.confirm:
            call = row((f"Press {' or '.join(self.keys)} to {self.confirm}.", "bold"), (" Escape cancels.", FAINT))
            rows = [call, row(), *rows]
        rows = wrapped(rows, self.rows.text_width)
        self.rows.show(rows, [None] * len(rows))

    async def take(self, event: events.Key) -> bool:
        if event.key in self.keys or event.character in self.keys:
            self.dismiss(bool(self.confirm))
            return True
        return await super().take(event)
