"""What actions and commands may use of the app."""

from collections import deque
from collections.abc import Callable

from textual.app import App

from jstc_tui.ui.keymap import Keymap
from jstc_tui.ui.state import UiState
from jstc_tui.ui.tui.dialogs import Page
from jstc_tui.ui.tui.main_screen import MainScreen
from jstc_tui.ui.tui.worker import Worker


class Window(App[None], inherit_bindings=False):
    ui: UiState
    keymap: Keymap
    main: MainScreen
    worker: Worker
    # Pages wait until no dialog is open, or a key meant for that one could confirm them.
    pages: deque[tuple[Page, Callable[[bool | None], None] | None]]

    def paint(self) -> None:
        raise NotImplementedError

    def on_screen_thread(self, change: Callable[[], object]) -> None:
        raise NotImplementedError
