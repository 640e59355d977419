"""`jstc sessions`: list, show, hand over, remove and watch."""

import json
import shlex
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import click

from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError, NothingToTest
from jstc_tui.domain.text import counted
from jstc_tui.engine.session import Session
from jstc_tui.session.exchange import export_session, find_session, import_session
from jstc_tui.session.log import Log
from jstc_tui.session.pairs import pairs
from jstc_tui.session.summary import summary
from jstc_tui.ui.cli import options
from jstc_tui.ui.cli.interactive import has_terminal
from jstc_tui.ui.cli.output import event_data, print_json, say, table, write_file
from jstc_tui.ui.cli.results import print_results

_POLL_SECONDS = 0.25


@click.group(invoke_without_command=True)
@click.pass_context
def sessions(context: click.Context) -> None:
    """List, show, export, import, remove and watch sessions. A unique start of an ID will do."""
    if context.invoked_subcommand is None:
        context.invoke(list_sessions)


@sessions.command("list")
@click.argument("path", type=click.Path(path_type=Path), required=False)
@options.as_json
def list_sessions(path: Path | None, as_json: bool) -> None:
    """The sessions of one project, or of all. The newest come first."""
    found = wiring.open_sessions().list(path)
    if as_json:
        print_json([{**vars(info), "project": str(info.project)} for info in found], 2)
    elif found:
        rows = (
            [i.id, f"{datetime.fromtimestamp(i.updated):%Y-%m-%d %H:%M}", "live" * i.live, i.project, i.entries]
            for i in found
        )
        table(["Session", "Updated", "", "Project", "Events"], rows, text_columns=4)
    else:
        say("There are no sessions yet.")


@sessions.command()
@click.argument("id")
@click.option("--steps", is_flag=True, help="Replay every step, with its prompts, replies and tests.")
@options.as_json
def show(id: str, steps: bool, as_json: bool) -> None:
    """A session's results and notes. Nothing runs."""
    with closing(wiring.follow_session(id)) as session:
        for event in session.events if steps else ():
            _print_event(session, event, as_json)
        results, state = summary(session), session.state
    notes = [note for notes in state.notes.values() for note in notes]
    if as_json:
        print_json({**results, "project": state.project, "notes": [vars(note) for note in notes]})
        return
    say(f"{state.project}: {counted(len(state.steps), 'step')}{', imported' * state.imported}")
    for note in notes:
        subject = state.tests[note.subject].test.title if note.subject in state.tests else note.subject
        say(f"Note on {subject}{f' by {note.author}' * bool(note.author)}: {note.text}")
    print_results(state, results)


@sessions.command()
@click.argument("id")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), required=False)
@click.option("-o", "--out", "--output", type=click.Path(dir_okay=False, allow_dash=True), help="The same as FILE.")
def export(id: str, file: str | None, out: str | None) -> None:
    """Write a session as one JSON file, or to standard output. It holds excerpts of the project's source."""
    write_file(file or out or "-", export_session(wiring.open_sessions(), id))


@sessions.command("pairs")
@click.argument("names", metavar="[SESSION]...", nargs=-1)
@click.option("--project", type=click.Path(path_type=Path), help="Take all of this project's sessions.")
@click.option("--reviewed", is_flag=True, help="Only tests that a person has accepted.")
@click.option("-o", "--out", type=click.Path(dir_okay=False, allow_dash=True), default="-", help="Write to a file.")
def pairs_(names: tuple[str, ...], project: Path | None, reviewed: bool, out: str) -> None:
    """Prompts with their kept tests, as JSON Lines.

    A SESSION is an ID or an exported file. By default, all sessions of the project in the current folder.
    """
    if names and project:
        raise click.UsageError("Give sessions or --project, and not both.")
    store = wiring.open_sessions()
    states = [find_session(store, name).state for name in names]
    if not names:
        folder = wiring.project_folder(project or Path())
        if not (listed := sorted(store.list(folder), key=lambda info: info.updated)):
            raise JstcError(f"{folder} has no sessions. Name one from `jstc sessions list`, or give --project.")
        for info in listed:
            try:
                states.append(Log(store.open(info.id, False)).state)
            except JstcError as error:
                say(f"Left out: {error}", err=True)
    found = pairs(states, reviewed)
    if not found:
        tests = "a person has accepted" if reviewed else "was kept"
        raise NothingToTest(f"There are no pairs: no test that {tests} came from a model's reply.")
    write_file(out, "".join(json.dumps(pair) + "\n" for pair in found).encode())
    say(f"Wrote {counted(len(found), 'pair')}.", err=True)


@sessions.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--project", type=click.Path(path_type=Path), help="Where the project lies on this machine.")
def import_(file: Path, project: Path | None) -> None:
    """Add an exported session, and print its ID. It runs nothing until you ask."""
    id = import_session(wiring.open_sessions(), file, project and wiring.project_folder(project))
    with closing(wiring.follow_session(id)) as session:
        folder = session.state.project
    say(id)
    if Path(folder).is_dir():
        say(f"Open it with: jstc {shlex.quote(folder)} --session {id}", err=True)
    else:
        say(f"{folder} is not here. `jstc sessions show {id}` works; to go on, import it with --project.", err=True)


@sessions.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def rm(ids: tuple[str, ...]) -> None:
    """Remove sessions. Saved tests stay."""
    store = wiring.open_sessions()
    for id in dict.fromkeys(store.open(id, False).id for id in ids):  # a mistyped one removes nothing
        store.remove(id)
        say(f"Removed session {id}.")


@sessions.command()
@click.argument("id", required=False)
@options.as_json
def watch(id: str | None, as_json: bool) -> None:
    """Follow a session from a second terminal, read-only. By default, the newest live one."""
    store = wiring.open_sessions()
    id = id or next((info.id for info in store.list() if info.live), None)
    if id is None:
        raise JstcError("No session is live. Give an ID from `jstc sessions list`.")
    with closing(wiring.follow_session(id)) as session:
        if has_terminal() and not as_json:
            from jstc_tui.ui.tui import run

            run(session)
            return
        shown, live = 0, True
        while live:
            live = any(info.live for info in store.list() if info.id == session.id)
            session.refresh()
            for event in session.events[shown:]:
                _print_event(session, event, as_json)
            shown = len(session.events)
            time.sleep(_POLL_SECONDS * live)


def _print_event(session: Session, event: ev.Event, as_json: bool) -> None:
    if as_json:
        print_json(event_data(event))
    elif isinstance(event, ev.StepStarted):
        say(session.state.describe(event.step), bold=True)
    elif text := _told(event):
        say("  " + text.rstrip().replace("\n", "\n  "))


def _told(event: ev.Event) -> str:
    match event:
        case ev.Prompted():
            return event.prompt
        case ev.Replied():
            return "\n".join(f"sample {number}: {text}" for number, text in enumerate(event.texts, 1))
        case ev.Assessed() if event.reason:
            return f"candidate {event.number} {event.status}: {event.reason}"
        case ev.Kept() | ev.Authored():
            return event.code
        case ev.Suspected():
            return f"suspect: {event.suspect.reason}"
        case ev.Notice() | ev.Noted():
            return event.text
        case ev.Rewound():
            return f"stepped back to before step {event.step}"
        case ev.Written():
            return f"saved {counted(len(event.tests), 'test')}"
    return ""
