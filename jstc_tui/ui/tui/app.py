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
from jstc_tui.ui.desk import Desk, Item, reporting
from jstc_tui.ui.signals import INTERRUPTED
from jstc_tui.ui.tui import themes
from jstc_tui.ui.tui.bars import Bar
from jstc_tui.ui.tui.board import Board
from jstc_tui.ui.tui.commands import Commands
from jstc_tui.ui.tui.dialogs import Dialog
from jstc_tui.ui.tui.front import ScreenFront
from jstc_tui.ui.tui.rows import Rows
from jstc_tui.ui.tui.window import Window
from jstc_tui.ui.tui.worker import Worker
from jstc_tui.ui.views import status
from jstc_tui.ui.views.catalogue import FACT_VIEWS

_TICK = 0.04  # seconds between looks at whether to repaint
_REPAINT = 0.25  # the least between repaints for the session's events, of which search makes hundreds a second
_POLL = 1.0  # between looks at the sources, or at the journal of a session that is only followed


class JstcApp(Window, inherit_bindings=False):
    CSS_PATH = "app.tcss"
    TITLE = "jstc"
    ENABLE_COMMAND_PALETTE = False  # ours reads the table of actions

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.front = session, ScreenFront(self)
        self.desk = Desk(session, self.front)
        self.worker = Worker(session.machine.stop, self._touch)
        self.pages = deque()
        self._complaint, self._ending = "", False
        try:
            self.keymap = keymap.load(keymap.location())
        except JstcError as error:
            self.keymap, self._complaint = keymap.Keymap(), str(error)
        self.board = Board(self.desk, self.keymap)
        self.commands = Commands(self)
        # Counting a prompt's tokens and looking for edits can wait on other processes, but not on the worker.
        self._errands = ThreadPoolExecutor(1, "errands")
        self._briefing: Future[None] | None = None
        self._changed, self._painted, self._screen_thread = False, 0.0, threading.get_ident()
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.ansi_theme_dark, self.ansi_theme_light = themes.DARK_TERMINAL, themes.LIGHT_TERMINAL
        self.theme = f"jstc-{self.keymap.theme}"

    def get_default_screen(self) -> Board:
        return self.board

    @property
    def settled(self) -> bool:
        """Whether no work is in progress, and the screen shows the result of the last."""
        return not (self.worker.label or self.pages or self._changed or self.board.stale or self._wants_context())

    def on_ready(self) -> None:
        self._screen_thread = threading.get_ident()
        self.session.subscribe(self._heard)
        self.set_interval(_TICK, self._tick)
        self.set_interval(_POLL, lambda: self._errands.submit(self._poll) and None)
        self.front.say(status.greeting(self.desk))
        if not (self.session.machine.read_only or self.session.state.imported):
            self.front.work("Reading the project", self._read_project)
        elif self._complaint:
            self.front.say(self._complaint, "error")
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
            self.board.stale = True
        else:
            self.call_later(self.on_screen_thread, change)
            self._touch()

    def paint(self) -> None:
        # A step back holds the lock while it folds the journal again. The next tick will do.
        if self.session.lock.acquire(timeout=0.01):
            try:
                self._changed, self._painted = False, time.monotonic()
                self.board.paint(self.worker.label)
            finally:
                self.session.lock.release()

    async def on_event(self, event: events.Event) -> None:
        """Keys are taken here, before any queue, so that those typed ahead apply in order and reach a new dialog."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            if self.screen is self.board:
                await self.commands.press(event.character if event.is_printable and event.key != "space" else event.key)
                return
            if isinstance(self.screen, Dialog) and await self.screen.take(event):
                return
        await super().on_event(event)

    async def on_rows_moved(self, event: Rows.Moved) -> None:
        if isinstance(event.item, Item) and self.board.pane.number == 1:
            self.desk.select(event.item)
        self.board.stale = True
        if event.chosen:
            await self.commands.press("enter")

    async def on_bar_clicked(self, event: Bar.Clicked) -> None:
        await self.commands.start(ACTIONS[event.action])

    def _read_project(self) -> None:
        self.session.machine.prepare()
        self.front.say(*((self._complaint, "error") if self._complaint else (status.greeting(self.desk), "info")))

    def _touch(self) -> None:
        self._changed = True

    def _heard(self, event: ev.Event) -> None:
        self._touch()
        if isinstance(event, ev.Notice):
            self.front.say(event.text, event.level)

    def _wants_context(self) -> bool:
        shown = any(pane.display and pane.view in ("prompt", *FACT_VIEWS) for pane in self.board.panes.values())
        return shown and self.desk.context_is_stale

    def _tick(self) -> None:
        if self._ending:
            self.exit(return_code=INTERRUPTED)
            return
        self.worker.insist()
        if self.pages and self.screen is self.board:
            self.push_screen(*self.pages.popleft())
        working = bool(self.worker.label)
        due = time.monotonic() - self._painted >= _REPAINT
        if self.board.stale or (due if working else self._changed):
            self.paint()
        elif working and self.desk.context:
            return
        if self._wants_context() and (self._briefing is None or self._briefing.done()):
            self._briefing = self._errands.submit(self._brief)

    def _brief(self) -> None:
        shown = self.desk.context
        with reporting(self.front):
            self.desk.update_context()
        if self.desk.context != shown:
            self.board.stale = True

    def _poll(self) -> None:
        with reporting(self.front):
            if self.session.machine.read_only:
                self.session.refresh()
            elif not self.worker.label and (files := self.session.machine.notice_edits()):
                self.front.work("Reading your edits", lambda: self._reread(files))

    def _reread(self, files: list[str]) -> None:
        self.session.machine.prepare()
        self.front.say(status.after_edits(self.desk, files), "warning")
