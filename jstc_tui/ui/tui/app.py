"""Joins the parts: keys become actions, and the session's events become repaints."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from textual import events

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.engine.session import Session
from jstc_tui.ui import keymap
from jstc_tui.ui.actions import ACTIONS
from jstc_tui.ui.signals import INTERRUPTED
from jstc_tui.ui.state import Item, UiState, reporting
from jstc_tui.ui.tui import themes
from jstc_tui.ui.tui.bars import Bar
from jstc_tui.ui.tui.commands import Commands
from jstc_tui.ui.tui.dialogs import Dialog
from jstc_tui.ui.tui.frontend import ScreenFrontend
from jstc_tui.ui.tui.main_screen import MainScreen
from jstc_tui.ui.tui.rows import Rows
from jstc_tui.ui.tui.window import Window
from jstc_tui.ui.tui.worker import Worker
from jstc_tui.ui.views import status
from jstc_tui.ui.views.catalogue import CONTEXT_VIEWS

_TICK = 0.04  # seconds between looks at whether to repaint
_REPAINT = 0.25  # the least between repaints for the session's events, of which search makes hundreds a second
_REST = 0.25  # that the selection must stay on a function before its facts are looked up
_POLL = 1.0  # between looks at the sources, or at the journal of a session that is only followed


class JstcApp(Window, inherit_bindings=False):
    CSS_PATH = "app.tcss"
    TITLE = "jstc"
    ENABLE_COMMAND_PALETTE = False  # ours reads the table of actions

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.frontend = session, ScreenFrontend(self)
        self.ui = UiState(session, self.frontend)
        self.worker = Worker(session.machine.stop, self._touch)
        self.pages = deque()
        self._complaint, self._ending = "", False
        try:
            self.keymap = keymap.load(keymap.location())
        except JstcError as error:
            self.keymap, self._complaint = keymap.Keymap(), str(error)
        self.main = MainScreen(self.ui, self.keymap)
        self.commands = Commands(self)
        # Counting a prompt's tokens and looking for edits can wait on other processes, but not on the worker.
        self._errands = ThreadPoolExecutor(1, "errands")
        self._context_update: Future[None] | None = None
        self._changed, self._painted, self._screen_thread = False, 0.0, threading.get_ident()
        self._resting: tuple[Item | None, float] = None, 0.0  # the selection, and since when
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.ansi_theme_dark, self.ansi_theme_light = themes.DARK_TERMINAL, themes.LIGHT_TERMINAL
        self.theme = self._styled_for = f"jstc-{self.keymap.theme}"
        self.stylesheet.set_variables(self.get_css_variables())

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse every style twice more before the first paint, for a theme that they already have."""
        if self._styled_for != self.theme:
            self._styled_for = self.theme
            super().refresh_css(animate)

    def get_default_screen(self) -> MainScreen:
        return self.main

    @property
    def settled(self) -> bool:
        """Whether no work is in progress, and the screen shows the result of the last."""
        return not (self.worker.label or self.pages or self._changed or self.main.stale or self._wants_context())

    def on_ready(self) -> None:
        self._screen_thread = threading.get_ident()
        self.session.subscribe(self._heard)
        self.set_interval(_TICK, self._tick)
        self.set_interval(_POLL, lambda: self._errands.submit(self._poll) and None)
        self.frontend.say(status.greeting(self.ui))
        if not (self.session.machine.read_only or self.session.state.imported):
            self.frontend.work("Reading the project", self._read_project)
        elif self._complaint:
            self.frontend.say(self._complaint, "error")
        self.paint()

    def on_unmount(self) -> None:
        self.worker.stop()
        self._errands.shutdown(cancel_futures=True)

    def end(self) -> None:
        """From a signal handler, which may run within any other method. The next tick closes the screen."""
        self._ending = True
        self.session.machine.stop(for_good=True)

    def on_screen_thread(self, change: Callable[[], object]) -> None:
        if threading.get_ident() == self._screen_thread:
            change()
            self.main.stale = True
        else:
            self.call_later(self.on_screen_thread, change)
            self._touch()

    def paint(self) -> None:
        # A step back holds the lock while it folds the journal again. The next tick will do.
        if self.session.lock.acquire(timeout=0.01):
            try:
                self._changed, self._painted = False, time.monotonic()
                self.main.paint(self.worker.label)
            finally:
                self.session.lock.release()

    async def on_event(self, event: events.Event) -> None:
        """Keys are taken here, before any queue, so that those typed ahead apply in order and reach a new dialog."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            if self.screen is self.main:
                await self.commands.press(event.character if event.is_printable and event.key != "space" else event.key)
                return
            if isinstance(self.screen, Dialog) and await self.screen.take(event):
                return
        await super().on_event(event)

    async def on_rows_moved(self, event: Rows.Moved) -> None:
        if isinstance(event.item, Item) and self.main.pane.number == 1:
            self.ui.select(event.item)
        self.main.stale = True
        if event.chosen:
            await self.commands.press("enter")

    async def on_bar_clicked(self, event: Bar.Clicked) -> None:
        await self.commands.start(ACTIONS[event.action])

    def _read_project(self) -> None:
        self.session.machine.prepare()
        self.frontend.say(*((self._complaint, "error") if self._complaint else (status.greeting(self.ui), "info")))

    def _touch(self) -> None:
        self._changed = True

    def _heard(self, event: ev.Event) -> None:
        self._touch()
        if isinstance(event, ev.Notice):
            self.frontend.say(event.text, event.level)

    def _wants_context(self) -> bool:
        shown = any(pane.display and pane.view in CONTEXT_VIEWS for pane in self.main.panes.values())
        return shown and (self.ui.context_is_stale or self.ui.can_preview_facts)

    def _tick(self) -> None:
        if self._ending:
            self.exit(return_code=INTERRUPTED)
            return
        self.worker.insist()
        if self.pages and self.screen is self.main:
            self.push_screen(*self.pages.popleft())
        working = bool(self.worker.label)
        due = time.monotonic() - self._painted >= _REPAINT
        if self.main.stale or (due if working else self._changed):
            self.paint()
        elif working and self.ui.context and not self.ui.can_preview_facts:
            return
        if self._wants_context() and (self._context_update is None or self._context_update.done()):
            self._refresh_context()

    def _refresh_context(self) -> None:
        ui = self.ui
        if self._resting[0] != ui.selected:
            self._resting = ui.selected, time.monotonic()
        if ui.can_preview_facts and time.monotonic() - self._resting[1] >= _REST:
            self._context_update = self._errands.submit(self._update_context, ui.preview_facts)
        elif ui.context_is_stale:
            self._context_update = self._errands.submit(self._update_context, ui.update_context)

    def _update_context(self, update: Callable[[], None]) -> None:
        shown = self.ui.context
        with reporting(self.frontend):
            update()
        if self.ui.context != shown:
            self.main.stale = True

    def _poll(self) -> None:
        with reporting(self.frontend):
            if self.session.machine.read_only:
                self.session.refresh()
            elif not self.worker.label and (files := self.session.machine.notice_edits()):
                self.frontend.work("Reading your edits", lambda: self._reread(files))

    def _reread(self, files: list[str]) -> None:
        self.session.machine.prepare()
        self.frontend.say(status.after_edits(self.ui, files), "warning")
