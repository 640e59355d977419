"""Starting actions from keys, clicks and the palette, and those actions that only a screen has."""

from __future__ import annotations

from dataclasses import replace
from pathlib import PurePath

from textual.app import SuspendNotSupported

from jstc_tui.domain.errors import JstcError
from jstc_tui.ui import editor
from jstc_tui.ui.actions import ACTIONS, Action, Given
from jstc_tui.ui.desk import reporting
from jstc_tui.ui.reference import help_rows
from jstc_tui.ui.tui import themes
from jstc_tui.ui.tui.dialogs import Ask, Dialog, Edit, Page, Pick
from jstc_tui.ui.tui.window import Window
from jstc_tui.ui.views.catalogue import FACT_VIEWS
from jstc_tui.ui.views.text import ACCENT, FAINT, count, row, safe

_MOVES = ("up", "down", "page-up", "page-down", "top", "bottom")
# On a small terminal, the view that shows what an action does.
_REVEALS = {"gather": "context", "ask": "reply", "scenario": "tests", "note": "tests"}


class Commands:
    def __init__(self, app: Window) -> None:
        self.app, self.board, self.desk = app, app.board, app.desk

    async def press(self, key: str | None) -> None:
        pane = self.board.pane
        if action := self.app.keymap.find(key or "", pane.view, pane.current):
            await self.start(action)

    async def start(self, action: Action) -> None:
        desk, pane = self.desk, self.board.pane
        if action.id not in _MOVES:
            self.app.paint()  # the action is about what the keys before it have led to
            if action.handler and action.id != "quit":
                self.board.tell("", "info")
        given = Given(desk.function.id if desk.function else "", pane.current)
        with reporting(desk.front):
            if reason := self._disabled(action):
                desk.front.say(reason, "warning")
            elif action.handler is None:
                await self._on_screen(action.id)
            elif action.argument and action.argument.form != "optional":
                await self._ask(action, given)
            else:
                self._perform(action, given)
        if action.id not in _MOVES:
            self.app.paint()

    def _disabled(self, action: Action) -> str:
        pane = self.board.pane
        return action.disabled(self.desk, pane.current if pane.view in action.views else None)

    def _perform(self, action: Action, given: Given) -> None:
        with reporting(self.desk.front):
            action.perform(self.desk, given)
            if action.id in _REVEALS:
                self.board.show(_REVEALS[action.id], focus=False)
        self.board.stale = True

    async def _ask(self, action: Action, given: Given) -> None:
        argument = action.argument
        assert argument
        text = action.initial(self.desk, given)

        def answered(answer: str | None) -> None:
            if answer is not None or argument.form == "live":
                self._perform(action, replace(given, text=answer or ""))

        dialog: Dialog[str]
        if argument.form == "editor":
            answered(self._in_editor(text, PurePath(self.desk.file).suffix if action.on else ".txt"))
            return
        if argument.choices:
            dialog = Pick(argument.question, argument.choices(self.desk))
        elif argument.form == "text":
            dialog = Edit(argument.question, text)
        else:
            dialog = Ask(argument.question, text, argument.example, answered if argument.form == "live" else None)
        await self.app.push_screen(dialog, answered)

    def _in_editor(self, text: str, suffix: str) -> str | None:
        """None if nothing was changed."""
        edited, failure = text, None
        try:
            with self.app.suspend():  # which does not take the terminal back after an exception
                try:
                    edited = editor.edit(text, suffix)
                except JstcError as error:
                    failure = error
        except SuspendNotSupported as error:
            raise JstcError("This terminal cannot be handed to an editor. Edit it here instead.") from error
        if failure:
            raise failure
        return None if edited.strip() == text.strip() else edited

    async def _on_screen(self, id: str) -> None:
        app, board, pane = self.app, self.board, self.board.pane
        match id.split("-"):
            case _ if id in _MOVES:
                self._move(id)
            case ["pane", number]:
                if board.panes[int(number)] is pane:
                    pane.turn(1)
                board.go(board.panes[int(number)])
            case [direction, "pane"]:
                board.go(board.panes[(pane.number + (0 if direction == "next" else -2)) % len(board.panes) + 1])
            case [direction, "tab"]:
                (board.beside if pane.number == 1 else pane).turn(1 if direction == "next" else -1)
            case ["stop"] if app.worker.label:
                app.worker.stop()
            case ["stop"]:
                self.desk.front.say(f"Nothing is running. {self.desk.press('quit')} to quit.")
            case ["zoom"]:
                board.zoomed = not board.zoomed
                board.lay_out()
            case ["escape"]:
                self.desk.query = self.desk.query if board.zoomed or pane.number != 1 else ""
                destination, board.zoomed = pane if board.zoomed else board.panes[1], False
                board.go(destination)
            case ["copy"]:
                app.copy_to_clipboard(text := safe(board.selected_text()))
                self.desk.front.say(f"Sent {count(len(text.splitlines()), 'line')} to the terminal's clipboard.")
            case ["theme"]:
                app.theme = (themes.LIGHT if app.current_theme.dark else themes.DARK).name
            case ["help"]:
                await app.push_screen(Page("Keys", lambda _: help_rows(app.keymap, pane.view)))
            case ["commands"]:
                await self._palette()
        self._gather_if_wanted(id)

    def _gather_if_wanted(self, id: str) -> None:
        """Going to the facts or the prompt is asking for them. Merely passing a function in the tree is not."""
        desk = self.desk
        wanted = self.board.pane.view in ("prompt", *FACT_VIEWS) and ("pane" in id or "tab" in id)
        if (
            wanted
            and desk.function
            and desk.session.machine.indexed
            and not desk.work.deep
            and not self.app.worker.label
        ):
            ACTIONS["gather"].perform(desk, Given(desk.function.id))

    def _move(self, id: str) -> None:
        pane, step = self.board.pane, -1 if id in ("up", "page-up", "top") else 1
        if id in ("top", "bottom"):
            pane.action_edge(max(step, 0))
        else:
            (pane.action_page if id.startswith("page") else pane.action_move)(step)
        if pane.number == 1 and pane.current:
            self.desk.select(pane.current)
        self.board.stale = True

    async def _palette(self) -> None:
        async def chosen(id: str | None) -> None:
            if id:
                await self.start(ACTIONS[id])

        rows = []
        for each in sorted(ACTIONS.values(), key=lambda each: bool(self._disabled(each))):
            reason, key = self._disabled(each), self.app.keymap.key(each.id)
            about = (f"({reason})", FAINT) if reason else each.description
            if each.id not in _MOVES:
                rows.append(
                    row((f"{each.id:14}", FAINT if reason else "bold"), (f"{key:10}", ACCENT), about, item=each.id)
                )
        await self.app.push_screen(Pick("Commands", rows), chosen)
