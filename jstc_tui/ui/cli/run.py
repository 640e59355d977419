"""`jstc run`: generate and save, with no questions."""

import threading
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from jstc_tui import wiring
from jstc_tui.domain import limits
from jstc_tui.domain.errors import Cancelled, JstcError, NothingToTest
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.shards import Shard
from jstc_tui.engine import jobs
from jstc_tui.engine.budget import Budget
from jstc_tui.engine.session import Session
from jstc_tui.session.shortfall import skipped_by_cause
from jstc_tui.session.summary import summary
from jstc_tui.ui.cli import ending, options
from jstc_tui.ui.cli.output import print_json, say
from jstc_tui.ui.cli.progress import showing_events, showing_progress
from jstc_tui.ui.signals import INTERRUPTED, stopping_on_signals
from jstc_tui.wiring.workers import workers


def _shard(text: str) -> str:
    try:
        return str(Shard.parse(text))
    except JstcError as error:
        raise ValueError(str(error)) from error


@click.command()
@options.project
@options.session
@click.option("--shard", type=_shard, metavar="I/N", help="Work on one of N shares of the files. See `jstc merge`.")
@click.option("--jobs", type=click.IntRange(1, limits.JOBS), default=1, metavar="N", help="Work in N processes.")
@ending.flags
@click.pass_obj
def run(started: float, /, path: Path, resume: bool, session_id: str | None, **flags: Any) -> int:
    """Generate tests and save them."""
    end = ending.Ending(flags)
    settings, earlier = options.settings_from(flags), options.resumed(resume, session_id, flags["fresh"])
    budget = Budget(settings.budget or LONGEST_RUN, started)
    with closing(wiring.open_session(path, settings, earlier, announce=options.announce)) as session:
        if not session.machine.model:
            _say_no_model(session)
        showing = showing_events(session) if end.as_json else showing_progress(session, budget)
        try:
            with stopping_on_signals(session) as signalled, showing:
                ended = generate(session, budget, signalled)
                session.authoring.write(budget)
        except (Cancelled, KeyboardInterrupt):
            if end.as_json:
                print_json({**summary(session), "ended": "stopped"})
            say(f"Interrupted. Session {session.id} holds all that was kept: continue it with --resume.", err=True)
            return INTERRUPTED
        except NothingToTest as error:
            if end.as_json:
                cause, _, remedy = str(error).partition(". ")
                print_json({**summary(session), "why": {"cause": cause, "remedy": remedy}, "ended": "nothing to test"})
            raise
        seconds = round(time.monotonic() - started, 1)
        return end.conclude(session, {**summary(session), "ended": ended, "seconds": seconds})


def generate(session: Session, budget: Budget, signalled: threading.Event) -> str:
    """Returns why it ended. Raises Cancelled after a signal."""
    if session.machine.settings.jobs > 1:
        ended = jobs.run(session, budget, signalled.is_set, workers)
    else:
        ended = jobs.run_unattended(session, budget)
    if signalled.is_set():
        raise Cancelled
    if session.index is None:
        raise NothingToTest(f"The budget of {budget.seconds:g} s ran out while indexing. Give a larger --budget.")
    if not session.index.public and not session.state.tests and not session.index.outside:
        skipped = "".join(f"\n  {line}" for line in skipped_by_cause(session.index.skipped)[:10])
        raise NothingToTest(f"{session.state.project} exports no functions that can be tested.{skipped}")
    return ended


def _say_no_model(session: Session) -> None:
    cause = (
        "No model is in use" if session.machine.settings.model else "No model is installed (`jstc setup` fetches one)"
    )
    inputs = "search" if session.state.searches else "simple inputs"
    say(f"{cause}, so tests come from documented examples and {inputs}.", err=True)
