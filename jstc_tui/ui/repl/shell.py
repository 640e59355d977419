"""Reads commands, and prints what they do. It asks nothing, so it serves a pipe as it is."""

from __future__ import annotations

import re
import signal
import sys
import textwrap
from collections.abc import Callable, Sequence
from difflib import get_close_matches

from rich.console import Console

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.engine.session import Session
from jstc_tui.ui.actions import ACTIONS, GROUPS, Action, Given
from jstc_tui.ui.reference import usage
from jstc_tui.ui.signals import INTERRUPTED, handling
from jstc_tui.ui.state import Item, Layout, Level, UiState, reporting
from jstc_tui.ui.views import source, status
from jstc_tui.ui.views.catalogue import CONTEXT_VIEWS, VIEWS
from jstc_tui.ui.views.results import LEVELS
from jstc_tui.ui.views.text import ACCENT, FAINT, GOOD, WARN, Row, paragraph, row

COMMANDS = {id: action for id, action in ACTIONS.items() if action.handler}
_SHORT = {"s": "step", "c": "continue", "w": "write", "q": "quit", "b": "break", "l": "source", "exit": "quit"}
_SELF_NUMBERED = ("source", "steps")
_AROUND = 5  # lines shown on either side of one that was jumped to


def _item_of(each: Row) -> Item | None:
    return each.item if isinstance(each.item, Item) and each.item.kind != "mark" else None


class Shell:
    def __init__(self, session: Session) -> None:
        self.session, self.ui = session, UiState(session, self)
        self.console = Console(highlight=False, soft_wrap=True, emoji=False, markup=False)
        self.exit_code = 0
        self._over = False
        self._last_shown: dict[int, str] = {}  # by pane, the view whose numbers the user has seen
        session.subscribe(self._heard)

    def loop(self) -> int:
        while not self._over and (text := self.read()) is not None:
            with reporting(self, self.failed):
                self.execute(text)
        return self.exit_code

    def read(self) -> str | None:
        return sys.stdin.readline() or None

    def execute(self, text: str) -> None:
        word, _, rest = " ".join(text.strip().split(None, 1)).partition(" ")
        if not word or word.startswith("#"):
            return
        if opening := re.fullmatch(r"(\d+ )?<<(\w+)", rest):
            rest = f"{opening[1] or ''}{self._lines_until(opening[2])}"
        if word in ("help", "?"):
            self._help(rest)
            return
        action, ui = self._command(word), self.ui
        if action.id != "quit":
            self._catch_up(action)
        item = None
        if action.on:
            number, _, rest = rest.partition(" ")
            item = self._item(action, number)
        if reason := action.disabled(ui, item):
            raise JstcError(reason)
        given = Given(ui.function.id if ui.function else "", item, rest.strip())
        if action.argument is None and given.text:
            raise JstcError(f"That is more than it takes. Use: {usage(action)}")
        if action.argument and not given.text and action.argument.form not in ("optional", "live"):
            if (answer := self.ask(action, given)) is None:
                return
            given = Given(given.function, item, answer)
        action.perform(ui, given)

    def _lines_until(self, end: str) -> str:
        """As a shell reads a here-document."""
        lines = []
        while (text := self.read_on()) is not None and text.strip() != end:
            lines.append(text.rstrip("\r\n"))
        if text is None:
            raise JstcError(f"The input ends before a line with {end}.")
        return textwrap.dedent("\n".join(lines))

    def read_on(self) -> str | None:
        """A further line of a command."""
        return self.read()

    def ask(self, action: Action, given: Given) -> str | None:
        """The argument that the command came without."""
        assert action.argument
        choices = [str(choice.item) for choice in action.argument.choices(self.ui)] if action.argument.choices else []
        if action.argument.form == "editor":
            raise JstcError(f"`{action.id}` needs a terminal.")
        raise JstcError(f"Use: {usage(action)}{', with one of: ' * bool(choices)}{', '.join(choices)}")

    def failed(self, exit_code: int) -> None:
        self.exit_code = self.exit_code or exit_code

    def end(self) -> None:
        """On a signal."""
        self.session.machine.stop(for_good=True)
        self.exit_code, self._over = INTERRUPTED, True

    def interrupted(self) -> None:
        """On Ctrl+C."""
        self.end()

    def how(self, action: str) -> str:
        return "press Ctrl+C" if action == "stop" else f"type `{usage(ACTIONS[action])}`"

    def say(self, text: str, level: Level = "info") -> None:
        self.ui.messages.append((text, level))
        mark, style = LEVELS[level]
        self.print(paragraph(mark + text, style))

    def show(self, view: str, item: Item | None = None) -> None:
        self._last_shown[VIEWS[view].pane] = view
        rows = self._rows(view)
        if view == "source" and (place := item or source.place(self.ui)):
            function = None if item or self.ui.place else self.ui.function
            if function:
                rows = rows[function.line - 1 : function.end_line]
            elif item or self.ui.place:
                rows = rows[max(place.number - 1 - _AROUND, 0) : place.number + _AROUND]
        if view not in _SELF_NUMBERED and any(map(_item_of, rows)):
            numbers = iter(range(1, len(rows) + 1))
            rows = [row((f"{next(numbers) if _item_of(each) else '':>3} ", FAINT), each.text) for each in rows]
        self.print(rows)

    def page(self, heading: str, layout: Layout) -> None:
        self.print([row((heading, "bold")), *layout(self.console.width)])

    def confirm(self, heading: str, layout: Layout, action: str, job: Callable[[], None]) -> None:
        job()

    def work(self, label: str, job: Callable[[], None]) -> None:
        """A signal ends the step cleanly, not at whatever line it has reached."""
        with handling(lambda number: self.interrupted() if number == signal.SIGINT else self.end()):
            job()

    def leave(self) -> None:
        self._over = True

    def print(self, rows: Sequence[Row]) -> None:
        for each in rows:
            text = each.text.copy()
            text.end = "\n"
            text.rstrip()
            self.console.print(text)

    def _command(self, word: str) -> Action:
        if action := COMMANDS.get(_SHORT.get(word, word)):
            return action
        close = get_close_matches(word, COMMANDS, 1)
        raise JstcError(f"There is no command {word!r}. {f'Did you mean `{close[0]}`? ' if close else ''}Type `help`.")

    def _catch_up(self, action: Action) -> None:
        """Read the project, or the user's edits. An imported session runs nothing until a command does."""
        session = self.session
        if session.machine.read_only:
            session.refresh()
        elif not session.state.imported and ((edited := session.machine.notice_edits()) or not session.machine.indexed):
            self.work("Reading the project", session.machine.prepare)
            if edited:
                self.say(status.after_edits(self.ui, edited), "warning")
        if action.id in CONTEXT_VIEWS and self.ui.function and self.ui.lacks_facts:
            ACTIONS["gather"].perform(self.ui, Given(self.ui.function.id))

    def _rows(self, view: str) -> Sequence[Row]:
        if view in CONTEXT_VIEWS:
            self.ui.update_context()
        return VIEWS[view].rows(self.ui, self.console.width - 4 if view != "source" else 1 << 16)

    def _item(self, action: Action, number: str) -> Item:
        view = self._last_shown.get(VIEWS[action.views[0]].pane, "")
        view = view if view in action.views else action.views[0]
        items = filter(None, map(_item_of, self._rows(view)))
        numbered = {str(item.number if view in _SELF_NUMBERED else n): item for n, item in enumerate(items, 1)}
        if number not in numbered:
            raise JstcError(f"Use: {usage(action)}, where N is a number that `{view}` shows.")
        return numbered[number]

    def _help(self, word: str) -> None:
        groups = {"": (self._command(word),)} if word else GROUPS
        for title, group in groups.items():
            rows = [row((f"  {usage(each):24}", ACCENT), each.description) for each in group if each.handler]
            self.print([row((title, "bold")), *rows] if rows and title else rows)
        if not word:
            self.say(f"Short forms: {', '.join(f'{short} {full}' for short, full in _SHORT.items())}. Ctrl+C stops.")

    def _heard(self, event: ev.Event) -> None:
        running, name = self.session.machine.running, self.ui.name
        if isinstance(event, ev.Notice):
            self.say(event.text, event.level)
        elif isinstance(event, ev.Kept) and running and running.stage != "index":
            self.print([row(("✓ ", GOOD), (f"{name(event.test.function)}: ", FAINT), event.test.title)])
        elif isinstance(event, ev.Suspected) and event.alarming and not event.suspect.votes:
            self.print([row(("? ", WARN), (f"{name(event.suspect.function)}: ", FAINT), event.suspect.reason)])
