"""`jstc merge`: the shards of a project become one session, one set of files and one report."""

import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from jstc_tui import wiring
from jstc_tui.domain.errors import JstcError
from jstc_tui.engine import merging
from jstc_tui.session.exchange import find_session
from jstc_tui.session.summary import summary
from jstc_tui.ui.cli import ending, options
from jstc_tui.ui.cli.output import say
from jstc_tui.ui.cli.progress import showing_events, showing_progress
from jstc_tui.ui.signals import stopping_on_signals


@click.command()
@options.named_project
@click.argument("names", metavar="SESSION...", nargs=-1, required=True)
@options.out
@options.runner
@options.machine
@ending.flags
@click.pass_obj
def merge(started: float, /, path: Path, names: tuple[str, ...], **flags: Any) -> int:
    """Join the results of `run --shard`, and save them.

    A SESSION is a file from `run --export`, or an ID.
    """
    if path.is_file():
        raise JstcError(f"{path} is a file. Give the project's folder first: `jstc merge PATH SESSION...`.")
    end, store, project = ending.Ending(flags), wiring.open_sessions(), wiring.project_folder(path)
    parts = {name: find_session(store, name).state for name in names}
    merging.check_complete(parts)
    settings = merging.settings_for(options.settings_from(flags), project, parts.values())
    with ExitStack() as undo, closing(wiring.open_session(project, settings, announce=options.announce)) as session:
        undo.callback(store.remove, session.id)  # a later run must not carry over tests that were never checked
        with stopping_on_signals(session), showing_events(session) if end.as_json else showing_progress(session):
            left_out = merging.merge(session, parts)
        undo.pop_all()
        for reason in left_out:
            say(f"Left out: {reason}", err=True)
        results = {**summary(session), "ended": "merged", "seconds": round(time.monotonic() - started, 1)}
        return end.conclude(session, results)
