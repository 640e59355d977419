"""The line mode for a person: completion, history, a status bar, and questions before it acts."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import PurePath

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, WordCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from jstc_tui.domain import addresses
from jstc_tui.engine.session import Session
from jstc_tui.home import Home
from jstc_tui.ui import editor, fuzzy
from jstc_tui.ui.actions import Action, Given
from jstc_tui.ui.repl.shell import COMMANDS, Shell
from jstc_tui.ui.signals import INTERRUPTED, Terminated
from jstc_tui.ui.state import Layout, UiState, reporting
from jstc_tui.ui.views import status
from jstc_tui.ui.views.text import line, row, safe

_REPEATED = ("step", "s", "back-step")  # by an empty line, as in pdb
_MOST_COMPLETIONS = 200


class Words(Completer):
    """Commands, and then function names or the command's own choices."""

    def __init__(self, ui: UiState) -> None:
        self._ui = ui

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        command, space, typed = document.text_before_cursor.lstrip().partition(" ")
        if not space:
            about = {"help": "List the commands", **{id: action.description for id, action in COMMANDS.items()}}
            return [Completion(id, -len(command), display_meta=about[id]) for id in about if id.startswith(command)]
        argument = COMMANDS[command].argument if command in COMMANDS else None
        words = [str(each.item) for each in argument.choices(self._ui)] if argument and argument.choices else []
        if command in ("select", "break", "filter"):
            words += [function.name for function in self._ui.session.state.functions.values() if function.public]
        ranked = sorted({(rank, word) for word in words if (rank := fuzzy.match(typed, word)) is not None})
        return [Completion(safe(word), -len(typed)) for _, word in ranked[:_MOST_COMPLETIONS]]


class _History(FileHistory):
    def store_string(self, string: str) -> None:
        """Without the password of a `model URL` command."""
        with suppress(OSError):  # a full disk costs only the history
            super().store_string(" ".join(map(addresses.shown, string.split(" "))))


def _history() -> History:
    folder = Home.locate().cache
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "history").touch(0o600)
    except OSError:
        return InMemoryHistory()
    return _History(folder / "history")


class Terminal(Shell):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._prompt: PromptSession[str] = PromptSession(
            history=_history(), completer=Words(self.ui), complete_while_typing=False, bottom_toolbar=self.status_bar
        )
        self._previous = ""

    def loop(self) -> int:
        if not (self.session.machine.read_only or self.session.state.imported):
            with reporting(self):
                self.work("Reading the project", self.session.machine.prepare)
                self.say(status.greeting(self.ui))
        return INTERRUPTED if super().loop() == INTERRUPTED else 0

    def status_bar(self) -> str:
        step = self.session.machine.next_step()
        model = self.session.state.model or "no model"
        return line(" ", model, "  ", status.totals(self.ui, brief=True), f"  next: {step.stage}" if step else "").plain

    def read(self) -> str | None:
        name = line(self.ui.function.name if self.ui.function else "").plain
        try:
            text = self._prompt.prompt(f"(jstc{' ' * bool(name)}{name}) ").strip()
        except Terminated:
            raise
        except KeyboardInterrupt:
            return ""
        except EOFError:
            return None
        self._previous = text or (self._previous if self._previous in _REPEATED else "")
        return self._previous

    def read_on(self) -> str | None:
        return _question("... ")

    def ask(self, action: Action, given: Given) -> str | None:
        argument = action.argument
        assert argument
        text = action.initial(self.ui, given)
        if argument.form == "editor":
            return editor.edit(text, PurePath(self.ui.file).suffix if action.on else ".txt")
        choices = argument.choices(self.ui) if argument.choices else []
        self.print([row(f"  {each.item}: ", each.text) for each in choices])
        multiline = argument.form == "text"
        question = f"{argument.question} (Escape, then Enter, ends it):\n" if multiline else f"{argument.question}: "
        return _question(question, safe(text), multiline, [str(each.item) for each in choices])

    def confirm(self, heading: str, layout: Layout, action: str, job: Callable[[], None]) -> None:
        self.print(layout(self.console.width))
        if (answer := _question(f"{heading}. Go ahead? [Y/n] ")) is not None and answer.lower() in ("", "y", "yes"):
            self.work(action, job)
        else:
            self.say("Cancelled: nothing has changed.")

    def interrupted(self) -> None:
        """Only the command ends."""
        self.session.machine.stop()


def _question(question: str, default: str = "", multiline: bool = False, words: Iterable[str] = ()) -> str | None:
    asking: PromptSession[str] = PromptSession(multiline=multiline, completer=WordCompleter(list(words)))
    try:
        return asking.prompt(question, default=default)
    except Terminated:
        raise
    except (KeyboardInterrupt, EOFError):
        return None
