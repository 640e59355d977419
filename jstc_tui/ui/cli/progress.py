"""What `jstc run` shows while it works. It goes to standard error."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.text import Text

from jstc_tui.domain import events as ev
from jstc_tui.domain.outcome import percent
from jstc_tui.domain.text import clip, counted, safe
from jstc_tui.engine.budget import Budget
from jstc_tui.engine.session import Session
from jstc_tui.session.share import Share
from jstc_tui.ui.cli.output import event_data, print_json

_SECONDS_BETWEEN_LINES = 10  # in a log, where nothing can be redrawn
_LONGEST_REMINDER = 80


@contextmanager
def showing_events(session: Session) -> Iterator[None]:
    """For `--json`, and so on standard output."""
    session.subscribe(lambda event: None if isinstance(event, ev.Streamed) else print_json(event_data(event)))
    yield


@contextmanager
def showing_progress(session: Session, budget: Budget | None = None) -> Iterator[None]:
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    active, last_line = True, time.monotonic()
    causes: Counter[str] = Counter()

    def status() -> Text:
        return _status(session, max(0.0, budget.left) if budget else session.machine.seconds_left)

    def hear(event: ev.Event) -> None:
        nonlocal last_line
        if active and isinstance(event, ev.Notice):
            cause = event.text.partition(") failed: ")[2] or event.text  # without the step that met it
            causes[cause] += 1
            if causes[cause] == 1:
                console.print(Text(safe(event.text), "yellow" if event.level == "warning" else ""), soft_wrap=True)
        due = not console.is_terminal and time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES
        if active and due and isinstance(event, ev.StepStarted):
            last_line = time.monotonic()
            console.print(status(), soft_wrap=True)

    session.subscribe(hear)
    try:
        if console.is_terminal:
            with Live(console=console, transient=True, redirect_stdout=False, get_renderable=status):
                yield
        else:
            yield
    finally:
        active = False
        for cause, count in causes.items():
            if count > 1:
                console.print(f"{count} times in all: {clip(safe(cause), _LONGEST_REMINDER)}", soft_wrap=True)


def _status(session: Session, left: float | None) -> Text:
    with session.lock:
        state, step = session.state, session.machine.running
        coverage, tests = Share(state).coverage(), len(Share(state).passing_tests())
        parts = [counted(tests, "test")]
        if state.index:
            parts += [f"statements {percent(coverage.statements):.0f}%", f"branches {percent(coverage.branches):.0f}%"]
        if left is not None:
            parts.append(f"{'' if state.patient else 'at most '}{int(left) // 60}:{int(left) % 60:02} left")
        if speed := session.machine.models.meter.tokens_per_second:
            parts.append(f"{speed:.0f} tokens/s")
        if step:
            parts.append(state.describe(step))
    return Text(safe("  ".join(parts)), no_wrap=True, overflow="ellipsis")
