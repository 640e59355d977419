"""What the TUI and the line mode share: a session, what is selected in it, and how to answer the user."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from jstc_tui.domain.differences import Comparison
from jstc_tui.domain.errors import Cancelled, JstcError
from jstc_tui.domain.events import Outline
from jstc_tui.domain.suite import FileChange
from jstc_tui.engine.facts import Context
from jstc_tui.engine.session import Session
from jstc_tui.session.progress import Work
from jstc_tui.session.scope import file_of
from jstc_tui.ui.views.text import Row

if TYPE_CHECKING:
    from jstc_tui.engine.trying import TypedCall

Kind = Literal[
    "file", "function", "mark", "library", "line", "agent", "fact", "test", "candidate", "trial", "suspect", "step",
    "difference", "finding",
]  # fmt: skip
Level = Literal["info", "warning", "error"]
Layout = Callable[[int], Sequence[Row]]  # rows for a width


class Item(NamedTuple):
    """What a row stands for. A line is (file, number), and a candidate is (its attempt's number, its own).

    A mark only gives the cursor a place to stop.
    """

    kind: Kind
    id: str = ""
    number: int = 0


class Frontend(Protocol):
    """The TUI or the line mode, as actions see it. Any thread may call it."""

    def how(self, action: str) -> str:
        """The words for using an action: "press s", or "type `step`"."""

    def say(self, text: str, level: Level = "info") -> None: ...

    def show(self, view: str, item: Item | None = None) -> None: ...

    def page(self, heading: str, layout: Layout) -> None: ...

    def confirm(self, heading: str, layout: Layout, action: str, job: Callable[[], None]) -> None:
        """Show what `job` will do, and if the user agrees, `work` on it."""

    def work(self, label: str, job: Callable[[], None]) -> None:
        """Do something slow, which the user can stop. Its failures are reported."""

    def leave(self) -> None: ...


@contextmanager
def reporting(frontend: Frontend, failed: Callable[[int], None] = lambda exit_code: None) -> Iterator[None]:
    """Turns any failure into a message. The journal is whole whatever happened, so the session goes on."""
    try:
        yield
    except Cancelled:
        frontend.say("Stopped.")
    except JstcError as error:
        frontend.say(str(error), "error")
        failed(error.exit_code)
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        frontend.say(
            f"That failed, and nothing is lost. Please report: {error!r} in {where.name}:{where.lineno}", "error"
        )
        failed(1)


class UiState:
    def __init__(self, session: Session, frontend: Frontend) -> None:
        self.session, self.frontend = session, frontend
        self.selected: Item | None = None  # a function or a file
        self.place: Item | None = None  # a line that was jumped to, which the source shows in the selection's stead
        self.scope = ""  # the only function that `continue` works on, if any
        self.past: list[Item] = []
        self.future: list[Item] = []
        # The function tree:
        self.query = ""
        self.order = ""  # in words, unless it is by file
        self.ranks: dict[str, tuple[float, int]] | None = None  # in that order: each function's when it was chosen
        self.unexported = False
        self.folded: frozenset[str] = frozenset()
        # The review queue:
        self.has_reviewed = False  # or the line mode would rule on a test that nobody has seen
        self.skipped: frozenset[str] = frozenset()
        self.revised = ""  # the test that an edit has just made
        # Results that are not in the journal:
        self.trial: tuple[str, TypedCall] | None = None
        self.diff: tuple[int, list[FileChange]] | None = None  # with the number of events that it holds for
        self.comparison: Comparison | None = None
        self.made_of_differences: dict[int, str] = {}  # by position there: the id of a test or of a suspect
        self.messages: list[tuple[str, Level]] = []
        self.drafts: dict[tuple[str, Item | None], str] = {}  # typed text that an action refused
        self.earlier_prompt = ""  # the selected function's, before it last changed
        self._context: tuple[str, Context] | None = None  # with its function
        self._context_as_of: object = None
        self._previewed: object = None  # the last context that facts were looked up for

    @property
    def function(self) -> Outline | None:
        return self.session.state.functions.get(self.selected.id) if self.selected else None

    @property
    def file(self) -> str:
        if self.selected and self.selected.kind == "file":
            return self.selected.id
        return self.function.file if self.function else ""

    @property
    def work(self) -> Work:
        return self.session.state.work.get(self.function.id if self.function else "") or Work()

    @property
    def context(self) -> Context | None:
        """The selected function's, as of the last `update_context`."""
        known = self._context
        return known[1] if known and self.function and known[0] == self.function.id else None

    @property
    def context_is_stale(self) -> bool:
        return self.function is not None and self._context_as_of != (self.function.id, len(self.session.events))

    @property
    def lacks_facts(self) -> bool:
        """Whether the agents have yet to gather the selected function's, and could."""
        return self.function is not None and self.session.machine.indexed and not self.work.deep

    @property
    def can_preview_facts(self) -> bool:
        context = self.context
        return (
            context is not None
            and context is not self._previewed
            and not context.gathered
            and self.lacks_facts
            and not self.session.state.chores
        )

    def preview_facts(self) -> None:
        """It takes no step, and gives up as the selection moves."""
        if function := self.function:
            try:
                with suppress(Cancelled):
                    self.session.insight.preview_facts(function.id, lambda: self.function != function)
            finally:
                self.update_context()
                self._previewed = self.context if self.function == function else None

    def update_context(self) -> None:
        """It may wait for the model's tokenizer to start."""
        if function := self.function:
            as_of = function.id, len(self.session.events)
            try:
                old, new = self.context, self.session.steering.context(function.id)
                if old is None or not old.gathered or old.prompt != new.prompt:
                    self.earlier_prompt = old.prompt if old and old.gathered else new.prompt
                self._context = function.id, new
            finally:
                self._context_as_of = as_of

    def select(self, item: Item) -> None:
        self.selected, self.place = item, None

    def visit(self, item: Item) -> None:
        """Go to a function, a file or a line, and remember where from."""
        here = self.place or self.selected
        if here and here != item:
            self.past.append(here)
            self.future.clear()
        self._arrive(item)

    def travel(self, source: list[Item], sink: list[Item]) -> None:
        """Back from `past` to `future`, or the reverse."""
        if here := self.place or self.selected:
            sink.append(here)
        self._arrive(source.pop())

    def press(self, action: str) -> str:
        """`Frontend.how`, to start a sentence."""
        words = self.frontend.how(action)
        return words[0].upper() + words[1:]

    def name(self, function: str) -> str:
        return self.session.state.name(function)

    def file_of(self, function: str) -> str:
        return file_of(function, self.session.state.functions)

    def _arrive(self, item: Item) -> None:
        if item.kind == "line":
            self.place = item
        else:
            self.select(item)
            self.folded -= {self.file}
