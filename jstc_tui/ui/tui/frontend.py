"""How actions reach the screen, from any thread."""

from __future__ import annotations

from collections.abc import Callable

from jstc_tui.ui.actions.running import RUNNING
from jstc_tui.ui.state import Item, Layout, Level, reporting
from jstc_tui.ui.tui.dialogs import Page
from jstc_tui.ui.tui.window import Window
from jstc_tui.ui.tui.worker import Job


class ScreenFrontend:
    def __init__(self, app: Window) -> None:
        self._app = app

    def how(self, action: str) -> str:
        keymap = self._app.keymap
        return f"press {key}" if (key := keymap.key(action)) else f"press {keymap.key('commands')} and type {action}"

    def say(self, text: str, level: Level = "info") -> None:
        self._app.ui.messages.append((text, level))
        self._app.on_screen_thread(lambda: self._app.main.tell(text, level))

    def show(self, view: str, item: Item | None = None) -> None:
        self._app.on_screen_thread(lambda: self._app.main.show(view, item))

    def page(self, heading: str, layout: Layout) -> None:
        self._app.on_screen_thread(lambda: self._app.pages.append((Page(heading, layout), None)))

    def confirm(self, heading: str, layout: Layout, action: str, job: Callable[[], None]) -> None:
        def answered(agreed: bool | None) -> None:
            if agreed:
                self.work(action.replace("-", " ").capitalize(), job)
            else:
                self.say("Cancelled: nothing has changed.")

        verb, keys = action.partition("-")[0], self._app.keymap.keys[action]
        self._app.on_screen_thread(lambda: self._app.pages.append((Page(heading, layout, verb, keys), answered)))

    def work(self, label: str, job: Callable[[], None]) -> None:
        def reported() -> None:
            with reporting(self):
                job()

        # A run has no end in sight, so whatever the user asks for next pauses it.
        self._app.worker.stop(only=RUNNING)
        self._app.worker.submit(Job(label, reported))

    def leave(self) -> None:
        self._app.worker.stop()
        self._app.exit()
