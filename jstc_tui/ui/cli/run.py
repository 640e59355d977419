"""`jstc run`: generate and save, with no questions."""

import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import Cancelled, JstcError, NothingToTest
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.engine import reports
from jstc_tui.engine.budget import Budget
from jstc_tui.engine.session import Session
from jstc_tui.engine.summary import summary
from jstc_tui.ui.cli import INTERRUPTED, options
from jstc_tui.ui.cli.output import event_data, print_json, say
from jstc_tui.ui.cli.progress import showing_progress
from jstc_tui.ui.cli.results import place, print_results

_REPORT = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command()
@options.project
@options.session
@click.option("--json", "as_json", is_flag=True, help="Print one event a line; the last is the summary.")
@click.option("--lcov", type=_REPORT, help="Write coverage as an LCOV tracefile.")
@click.option("--junit", type=_REPORT, help="Write the tests as JUnit XML.")
@click.option("--markdown", type=_REPORT, help="Write a summary in Markdown.")
@click.option("--fail-under", type=options.Number(0, 100), metavar="PERCENT", help="Exit 1 if fewer statements ran.")
@click.pass_obj
def run(
    started: float,
    /,
    path: Path,
    resume: bool,
    session_id: str | None,
    as_json: bool,
    fail_under: float | None,
    **flags: Any,
) -> int:
    """Generate tests and save them."""
    wanted = {kind: file for kind in ("lcov", "junit", "markdown") if (file := flags.pop(kind))}
    settings, earlier = options.settings_from(flags), options.resumed(resume, session_id, flags["fresh"])
    budget = Budget(settings.budget or LONGEST_RUN, started)
    with closing(wiring.open_session(path, settings, earlier, announce=options.announce)) as session:
        if as_json:
            session.subscribe(_print_event)
        if not session.model:
            _say_no_model(session)
        try:
            with stopping_on_signals(session) as signalled, nullcontext() if as_json else showing_progress(session):
                ended = generate(session, budget, signalled)
                session.write(budget)
        except Cancelled:
            if as_json:
                print_json({**summary(session), "ended": "stopped"})
            say(f"Interrupted. Session {session.id} holds all that was kept: continue it with --resume.", err=True)
            return INTERRUPTED
        except NothingToTest:
            if as_json:
                print_json({**summary(session), "ended": "nothing to test"})
            raise
        results = {**summary(session), "ended": ended, "seconds": round(budget.seconds - budget.left, 1)}
        if as_json:
            print_json(results)
        else:
            print_results(session.state, results)
        _write_reports(session, wanted)
        return _exit_code(session, results, fail_under)


def generate(session: Session, budget: Budget, signalled: threading.Event) -> str:
    """Returns why it ended. Raises Cancelled after a signal."""
    ended = session.run(budget=budget)
    while ended == "breakpoint":  # of a resumed session: nobody is here to look
        ended = session.run(budget=budget)
    if signalled.is_set():
        raise Cancelled
    if session.index is None:
        raise NothingToTest(f"The budget of {budget.seconds:g} s ran out while indexing. Give a larger --budget.")
    if not session.index.public and not session.state.tests:
        skipped = "".join(f"\n  {place(s.file, s.line)}: {s.reason}" for s in session.index.skipped[:10])
        raise NothingToTest(f"{session.state.project} exports no functions that can be tested.{skipped}")
    return ended


@contextmanager
def stopping_on_signals(session: Session) -> Iterator[threading.Event]:
    """The first Ctrl+C ends the step cleanly. A second one is Python's own again."""
    signalled = threading.Event()

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def handle(*_: object) -> None:
        signalled.set()
        session.stop()
        restore()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield signalled
    finally:
        restore()


def _print_event(event: ev.Event) -> None:
    if not isinstance(event, ev.Streamed):
        print_json(event_data(event))


def _say_no_model(session: Session) -> None:
    cause = "No model is in use" if session.settings.model else "No model is installed (`jstc setup` fetches one)"
    inputs = "search" if session.state.searches else "simple inputs"
    say(f"{cause}, so tests come from documented examples and {inputs}.", err=True)


def _write_reports(session: Session, wanted: dict[str, Path]) -> None:
    state, index, goals = session.state, session.index, session.goals
    assert index and goals
    tests, suspects = state.wanted_tests(), [entry.suspect for entry in state.raised_suspects()]
    failures = {id: entry.reason for id, entry in state.tests.items() if entry.wanted and not entry.passing}
    texts = {
        "lcov": lambda: reports.lcov(index, goals, state.reach.done),
        "junit": lambda: reports.junit(index, tests, suspects, failures),
        "markdown": lambda: reports.markdown(index, goals, state.reach.done, tests, suspects),
    }
    for kind, file in wanted.items():
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(texts[kind](), "utf-8", "replace")
        except OSError as error:
            raise JstcError(f"The tests are saved, but {file} cannot be written: {error.strerror}.") from error


def _exit_code(session: Session, results: dict[str, Any], fail_under: float | None) -> int:
    state = session.state
    if fail_under is not None and results["statements"] < fail_under:
        say(f"{results['statements']:g}% of statements ran, which is under the {fail_under:g}% asked for.", err=True)
        return 1
    if session.settings.changed is not None and not state.targets:
        say(f"No exported function is affected by changes since {session.settings.changed}.", err=True)
    elif not state.wanted_tests() and not state.baseline.covered:
        say(f"No test could be kept. `jstc sessions show {session.id}` tells what was tried.", err=True)
        return 1
    return 0
