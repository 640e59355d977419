"""Drives the real app by keys."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path

from textual import events

from jstc_tui.ui.tui import JstcApp

SNAPSHOTS = Path(__file__).parent / "snapshots"


class Driver:
    def __init__(self, app, pilot, patience):
        self.patience = patience
        self.app, self.pilot, self.session, self.state = app, pilot, app.session, app.ui

    async def send(self, *keys):
        """Like a terminal, it does not wait for a key's effect before the next."""
        for key in keys:
            character = key if len(key) == 1 else " " if key == "space" else None
            self.app.post_message(events.Key("space" if key == " " else key, character))
        await self.pilot.pause(0)

    async def until(self, holds):
        deadline = time.monotonic() + self.patience
        while not holds():
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.01)

    async def settle(self):
        for _ in range(2):
            await self.pilot.pause(0)
            await self.until(lambda: self.app.settled)
        await self.pilot.pause(0.02)

    async def press(self, *keys):
        for key in keys:
            await self.send(key)
            await self.settle()

    async def answer(self, key, text):
        """Opens a dialog, and replaces what it offers."""
        await self.press(key)
        await self.send("ctrl+u")
        await self.type(text)
        await self.press("enter")

    async def type(self, text):
        await self.send(*text)
        await self.settle()

    async def select(self, name):
        await self.answer("/", name)
        await self.press("escape")
        assert self.state.function.name == name

    async def show(self, view):
        await self.answer(":", view)
        assert self.app.main.pane.view == view

    async def move_to(self, text):
        """Puts the cursor on the first row that holds `text`."""
        pane = self.app.main.pane
        await self.press("home")
        for _ in pane.items:
            if text in pane.rows[pane.cursor].text.plain:
                return await self.settle()
            await self.send("down")
        raise AssertionError(f"no row holds {text!r}:\n{self.text}")

    @property
    def text(self):
        """The screen."""
        strips = self.app.screen._compositor.render_strips()
        return "".join(f"{strip.text.rstrip()}\n" for strip in strips)

    @property
    def said(self):
        return self.state.messages[-1][0]

    def pane(self, number):
        """All its rows, those out of sight too."""
        return "\n".join(row.text.plain for row in self.app.main.panes[number].rows)

    def matches(self, name):
        """To take the present screens as right: UPDATE_SNAPSHOTS=1 .venv/bin/pytest tests/ui"""
        path = SNAPSHOTS / f"{name}-{self.app.size.width}x{self.app.size.height}.txt"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.parent.mkdir(exist_ok=True)
            path.write_text(self.text, "utf-8")
        assert self.text == path.read_text("utf-8")


@asynccontextmanager
async def driving(session, size, patience=60):
    """Yields once the app has read the project. Only a hang should get near `patience` seconds."""
    app = JstcApp(session)
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot, patience)
        await driver.until(lambda: driver.state.messages)
        await driver.settle()
        yield driver
    assert not [text for text, _ in driver.state.messages if "Please report" in text]
