"""`jstc [PATH]` and `jstc repl`."""

import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from jstc_tui import wiring
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.ui.cli import options
from jstc_tui.wiring.languages import build_to_allow


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _with_consent(path: Path, settings: Settings) -> Settings:
    tool = build_to_allow(path, settings) if has_terminal() else ""
    question = f"Run {tool} to get the classpath? That runs the project's build outside the sandbox, and may download."
    return replace(settings, allow_build=click.confirm(question)) if tool else settings


@click.command()
@options.project
@options.session
def tui(path: Path, resume: bool, session_id: str | None, **flags: Any) -> int:
    """Open the TUI. `jstc PATH` does the same."""
    settings, earlier = options.settings_from(flags), options.resumed(resume, session_id, flags["fresh"])
    if not has_terminal():
        wiring.project_folder(path)
        raise JstcError(f"The TUI needs a terminal. Use `jstc run {path}`, or `jstc repl {path}` with a pipe.")
    from jstc_tui.ui.tui import run

    with closing(wiring.open_session(path, _with_consent(path, settings), earlier)) as session:
        return run(session)


@click.command()
@options.project
@options.session
def repl(path: Path, resume: bool, session_id: str | None, **flags: Any) -> int:
    """The line mode. It reads commands from a pipe too."""
    from jstc_tui.ui.repl import run

    settings, earlier = options.settings_from(flags), options.resumed(resume, session_id, flags["fresh"])
    settings = _with_consent(path, settings)
    with closing(wiring.open_session(path, settings, earlier, announce=options.announce)) as session:
        return run(session)
