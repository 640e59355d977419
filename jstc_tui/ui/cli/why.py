"""`jstc why`. It leaves no session behind, and writes nothing."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from jstc_tui import wiring
from jstc_tui.domain.text import counted, place
from jstc_tui.ui.cli import options
from jstc_tui.ui.cli.output import print_json, say


@click.command()
@options.named_project
@click.argument("function")
@options.as_json
@options.out
@options.runner
@options.variables
@options.machine
def why(path: Path, function: str, as_json: bool, **flags: Any) -> None:
    """Show why a function lacks tests, and what would help."""
    from jstc_tui.ui.repl.shell import Shell
    from jstc_tui.ui.state import Item
    from jstc_tui.ui.views.why import why as rows

    settings = options.settings_from({**flags, "model": "none", "embedder": "none"})
    with closing(wiring.open_session(path, settings, announce=options.announce, journalled=False)) as session:
        session.machine.read_sources()
        id = session.find(function)
        say(f"Running the project's tests, and trying {session.state.name(id)}…", err=True)
        session.insight.search(id)
        if session.state.to_write():
            session.authoring.diff()  # some tests are dropped only now
        outline, coverage = session.state.functions[id], session.state.coverage(id)
        unsaved = sum(test.function == id for test in session.state.to_write())
        if as_json:
            found = [asdict(finding) for finding in session.insight.why(id)]
            reached = {"statements": coverage.statements, "branches": coverage.branches}
            print_json({"function": outline.name, **reached, "unsaved": unsaved, "findings": found}, 2)
            return
        figures = "{} of {} statements, {} of {} branches".format(*coverage.statements, *coverage.branches)
        say(f"{outline.name}  {place(outline.file, outline.line)}  {figures}", bold=True)
        if unsaved:
            say(f"That is with {counted(unsaved, 'test')} that search finds and `jstc run` would save.")
        shell = Shell(session)
        shell.ui.select(Item("function", id))
        shell.print(rows(shell.ui, shell.console.width))
        if session.insight.why(id):
            say(f"Type commands in `jstc repl {path}`, after `select {outline.name}`.")
