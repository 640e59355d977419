"""`jstc functions` and `jstc context`. Neither leaves a session behind."""

from contextlib import closing
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from jstc_tui import wiring
from jstc_tui.domain.errors import NothingToTest
from jstc_tui.domain.text import place
from jstc_tui.home import Home
from jstc_tui.session.shortfall import skipped_by_cause
from jstc_tui.ui.cli import options
from jstc_tui.ui.cli.output import print_json, say, table


@click.command()
@options.project
@options.as_json
@options.machine
def functions(path: Path, as_json: bool, **flags: Any) -> None:
    """List the functions that a test can call."""
    with closing(wiring.open_ports(path, options.settings_from(flags), Home.locate(), options.announce)) as ports:
        index = ports.language().analyser.index()
    for line in skipped_by_cause(index.skipped):
        say(f"Skipped {line}", err=True)
    wanted = (function for function in index.public if function.file not in index.left_out)
    found = sorted(wanted, key=lambda function: (function.file, function.line))
    listed: list[dict[str, Any]] = [
        {name: getattr(function, name) for name in ("name", "file", "line", "end_line", "id", "kind", "style")}
        | {"params": [param.name for param in function.params]}
        | ({"entry": function.shown} if function.shown != function.name else {})
        for function in found
    ]
    if as_json:
        print_json(listed, 2)
    elif listed:
        rows = (
            [f"{f['name']}({', '.join(f['params'])})", f.get("entry", f["kind"]), place(f["file"], f["line"])]
            for f in listed
        )
        table(["Function", "Kind", "Where"], rows, text_columns=3)
    if not listed:
        raise NothingToTest(f"{ports.project} exports no functions that can be tested.")


@click.command()
@options.named_project
@click.argument("function")
@options.context
@options.as_json
@options.machine
def context(path: Path, function: str, as_json: bool, **flags: Any) -> None:
    """Show the facts about a function, and the exact prompt."""
    settings = options.settings_from(flags)
    with closing(wiring.open_session(path, settings, announce=options.announce, journalled=False)) as session:
        session.machine.read_sources()
        id = session.find(function)
        session.machine.gather(id)
        found, outline = session.steering.context(id), session.state.functions[id]
        for notice in session.state.notices:
            say(notice.text, err=True)
    if as_json:
        facts = [{"id": use.fact.id, **asdict(use.fact), "used": use.used, "reason": use.reason} for use in found.facts]
        print_json({"function": outline.name, "facts": facts, "room": found.room, "prompt": found.prompt}, 2)
        return
    say(f"{outline.name}  {place(outline.file, outline.line)}  facts take {found.tokens} of {found.room} tokens")
    for agent, uses in groupby(sorted(found.facts, key=lambda use: use.fact.agent), lambda use: use.fact.agent):
        say(f"\n{agent}", bold=True)
        for use in uses:
            fact = use.fact
            notes = [place(fact.evidence.file, fact.evidence.line), fact.evidence.note]
            notes += [f"confidence {fact.confidence:.2f}", f"{fact.tokens} tokens", use.reason]
            say(f"  [{'x' if use.used else ' '}] {indent(fact.text, ' ' * 6).lstrip()}")
            say(f"      {', '.join(filter(None, notes))}")
    say("\nprompt", bold=True)
    say(found.prompt or "None: no test can call it. Ask for an exported function that does.")
