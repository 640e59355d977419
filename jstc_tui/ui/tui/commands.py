"""Starting actions from keys, clicks and the palette, and those actions that only a screen has."""

from __future__ import annotations

from dataclasses import replace
from pathlib import PurePath

from textual.app import SuspendNotSupported

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.text import counted
from jstc_tui.ui import editor
from jstc_tui.ui.actions import ACTIONS, Action, Given
from jstc_tui.ui.reference import help_rows
from jstc_tui.ui.state import reporting
from jstc_tui.ui.tui import themes
from jstc_tui.ui.tui.dialogs import Ask, Dialog, Edit, Page, Pick
from jstc_tui.ui.tui.window import Window
from jstc_tui.ui.views.catalogue import CONTEXT_VIEWS
from jstc_tui.ui.views.text import ACCENT, FAINT, row, safe

_MOVES = ("up", "down", "page-up", "page-down", "top", "bottom")
# On a small terminal, the view that shows what an action does.
_REVEALS = {"gather": "context", "ask": "reply", "scenario": "tests", "note": "tests"}
_REVEALS |= dict.fromkeys(("set-up", "fixture", "variable", "replace"), "tests")


class Commands:
    def __init__(self, app: Window) -> None:
        self.app, self.main, self.ui = app, app.main, app.ui

    async def press(self, key: str | None) -> None:
        pane = self.main.pane
        if action := self.app.keymap.find(key or "", pane.view, pane.current):
            await self.start(action)

    async def start(self, action: Action) -> None:
        ui, pane = self.ui, self.main.pane
        if action.id not in _MOVES:
            self.app.paint()  # the action is about what the keys before it have led to
            if action.handler and action.id != "quit":
                self.main.tell("", "info")
        given = Given(ui.function.id if ui.function else "", pane.current)
        with reporting(ui.frontend):
            if reason := self._disabled(action):
                ui.frontend.say(reason, "warning")
            elif action.handler is None:
                await self._on_screen(action.id)
            elif action.argument and action.argument.form != "optional":
                await self._ask(action, given)
            else:
                self._perform(action, given)
        if action.id not in _MOVES:
            self.app.paint()

    def _disabled(self, action: Action) -> str:
        pane = self.main.pane
        return action.disabled(self.ui, pane.current if pane.view in action.views else None)

    def _perform(self, action: Action, given: Given) -> None:
        with reporting(self.ui.frontend):
            action.perform(self.ui, given)
            if action.id in _REVEALS:
                self.main.show(_REVEALS[action.id], focus=False)
        self.main.stale = True

    async def _ask(self, action: Action, given: Given) -> None:
        argument = action.argument
        assert argument
        text = action.initial(self.ui, given)

        def answered(answer: str | None) -> None:
            if answer is not None or argument.form == "live":
                self._perform(action, replace(given, text=answer or ""))

        dialog: Dialog[str]
        if argument.form == "editor":
            answered(self._in_editor(text, PurePath(self.ui.file).suffix if action.on else ".txt"))
            return
        if argument.choices:
            dialog = Pick(argument.question, argument.choices(self.ui))
        elif argument.form == "text":
            dialog = Edit(argument.question, text)
        else:
            dialog = Ask(argument.question, text, argument.example, answered if argument.form == "live" else None)
        await self.app.push_screen(dialog, answered)

    def _in_editor(self, text: str, suffix: str) -> str | None:
        try:
            with self.app.suspend():  # which does not take the terminal back after an exception
                try:
                    return editor.edit(text, suffix)
                except JstcError as error:
                    failure = error
        except SuspendNotSupported as error:
            raise JstcError("This terminal cannot be handed to an editor. Edit it here instead.") from error
        raise failure

    async def _on_screen(self, id: str) -> None:
        app, main, pane = self.app, self.main, self.main.pane
        match id.split("-"):
            case _ if id in _MOVES:
                self._move(id)
            case ["pane", number]:
                if main.panes[int(number)] is pane:
                    pane.turn(1)
                main.go(main.panes[int(number)])
            case [direction, "pane"]:
                main.go(main.panes[(pane.number + (0 if direction == "next" else -2)) % len(main.panes) + 1])
            case [direction, "tab"]:
                (main.beside if pane.number == 1 else pane).turn(1 if direction == "next" else -1)
                main.lay_out()
            case ["stop"] if app.worker.label:
                app.worker.stop()
            case ["stop"]:
                self.ui.frontend.say(f"Nothing is running. {self.ui.press('quit')} to quit.")
            case ["zoom"]:
                main.zoomed = not main.zoomed
                main.lay_out()
            case ["escape"]:
                self.ui.query = self.ui.query if main.zoomed or pane.number != 1 else ""
                destination, main.zoomed = pane if main.zoomed else main.panes[1], False
                main.go(destination)
            case ["copy"]:
                app.copy_to_clipboard(text := safe(main.selected_text()))
                self.ui.frontend.say(f"Sent {counted(len(text.splitlines()), 'line')} to the terminal's clipboard.")
            case ["theme"]:
                app.theme = (themes.LIGHT if app.current_theme.dark else themes.DARK).name
            case ["help"]:
                await app.push_screen(Page("Keys", lambda _: help_rows(app.keymap, pane.view)))
            case ["commands"]:
                await self._palette()
        self._gather_if_wanted(id)

    def _gather_if_wanted(self, id: str) -> None:
        """Going to the facts or the prompt is asking for them. Merely passing a function in the tree is not."""
        ui = self.ui
        wanted = self.main.pane.view in CONTEXT_VIEWS and ("pane" in id or "tab" in id)
        if wanted and ui.function and ui.lacks_facts and not self.app.worker.label:
            ACTIONS["gather"].perform(ui, Given(ui.function.id))

    def _move(self, id: str) -> None:
        pane, step = self.main.pane, -1 if id in ("up", "page-up", "top") else 1
        if id in ("top", "bottom"):
            pane.action_edge(max(step, 0))
        else:
            (pane.action_page if id.startswith("page") else pane.action_move)(step)
        if pane.number == 1 and pane.current:
            self.ui.select(pane.current)
        self.main.stale = True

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
