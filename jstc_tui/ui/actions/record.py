"""What an action is. Keys, the palette, help, the footer, the line mode and docs/keys.md all read these records."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from jstc_tui.domain.errors import JstcError
from jstc_tui.engine.machine import READ_ONLY
from jstc_tui.ui.state import Item, Kind, UiState
from jstc_tui.ui.views.text import Row


@dataclass(frozen=True)
class Given:
    """What an action applies to, fixed when the user asks: the selection may move before a slow one starts."""

    function: str = ""
    item: Item | None = None
    text: str = ""

    @property
    def id(self) -> str:
        return self.item.id if self.item else ""

    @property
    def number(self) -> int:
        return self.item.number if self.item else 0


Handler = Callable[[UiState, Given], None]
Need = Callable[[UiState], str]  # why an action cannot be used now; empty if it can


@dataclass(frozen=True)
class Argument:
    """Text that the TUI asks for in a dialog, and that the line mode takes after the command."""

    name: str
    question: str
    example: str = ""
    # live: the action runs on every change, and with nothing on cancel.   optional: it is never asked for.
    form: Literal["line", "live", "optional", "text", "editor"] = "line"
    initial: Callable[[UiState, Given], str] = lambda ui, given: ""
    choices: Callable[[UiState], Sequence[Row]] | None = None  # each row's item is the text


@dataclass(frozen=True)
class Action:
    id: str  # also its command in the line mode, and its name in the user's file of keys
    keys: tuple[str, ...]
    description: str
    handler: Handler | None = None  # None: it belongs to the TUI's screen, and the line mode lacks it
    views: tuple[str, ...] = ()  # its keys work only in these; none means everywhere
    on: tuple[Kind, ...] = ()  # what the cursor must be on
    needs: tuple[Need, ...] = ()
    argument: Argument | None = None
    slow: str = ""  # what the status says while it runs on the worker; empty if it returns at once

    def disabled(self, ui: UiState, item: Item | None) -> str:
        """Why it cannot be used now; empty if it can."""
        if reason := next(filter(None, (need(ui) for need in self.needs)), ""):
            return reason
        if self.on and (item is None or item.kind not in self.on):
            return f"Choose a {' or '.join(self.on)} in the {self.views[0].title()} view first."
        return ""

    def initial(self, ui: UiState, given: Given) -> str:
        assert self.argument
        return ui.drafts.get((self.id, given.item)) or self.argument.initial(ui, given)

    def perform(self, ui: UiState, given: Given) -> None:
        def job() -> None:
            assert self.handler
            ui.drafts.pop((self.id, given.item), None)
            try:
                self.handler(ui, given)
            except JstcError:
                ui.drafts[self.id, given.item] = given.text
                raise

        if self.slow:
            ui.frontend.work(self.slow, job)
        else:
            job()


def action(
    *keys: str,
    views: tuple[str, ...] = (),
    on: tuple[Kind, ...] = (),
    needs: tuple[Need, ...] = (),
    argument: Argument | None = None,
    slow: str = "",
) -> Callable[[Handler], Action]:
    """Makes a record of a handler, whose name gives the id and whose docstring the description."""

    def record(handler: Handler) -> Action:
        id = handler.__name__.strip("_").replace("_", "-")
        return Action(id, keys, (handler.__doc__ or "").removesuffix("."), handler, views, on, needs, argument, slow)

    return record


def in_editor(inline: Action, id: str, key: str, description: str) -> Action:
    """The same action, with its text edited in $EDITOR."""
    assert inline.argument
    return replace(
        inline, id=id, keys=(key,), description=description, argument=replace(inline.argument, form="editor")
    )


def writable(ui: UiState) -> str:
    return READ_ONLY if ui.session.machine.read_only else ""


def indexed(ui: UiState) -> str:
    if ui.session.machine.indexed:
        return ""
    return (
        writable(ui) or f"The sources have not been read yet. Wait for that, or {ui.frontend.how('step')} to start it."
    )


def a_function(ui: UiState) -> str:
    return "" if ui.function else "Select a function first."


def a_model(ui: UiState) -> str:
    return "" if ui.session.machine.model else f"That needs a model. {ui.press('model')} to choose one."
