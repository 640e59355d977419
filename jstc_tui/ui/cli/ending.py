"""How `run` and `merge` end: the results, the files for CI and the exit code."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from jstc_tui import wiring
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.outcome import Goals
from jstc_tui.domain.text import first_few
from jstc_tui.engine.session import Session
from jstc_tui.session import reports, shortfall
from jstc_tui.session.exchange import export_session
from jstc_tui.session.share import Share
from jstc_tui.ui.cli import options
from jstc_tui.ui.cli.output import print_json, say, write_file
from jstc_tui.ui.cli.results import NARROWED, print_results

_FILES = {
    "lcov": "Write coverage as an LCOV tracefile.",
    "junit": "Write the tests as JUnit XML.",
    "markdown": "Write a summary in Markdown.",
    "export": "Write the session, for `jstc merge` or `jstc sessions import`.",
}


def flags(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option(
        "--fail-under", type=options.Number(0, 100), metavar="PERCENT", help="Exit 1 if fewer statements ran."
    )(command)
    for name, purpose in reversed(_FILES.items()):
        file = click.Path(dir_okay=False, writable=True, path_type=Path)
        command = click.option(f"--{name}", type=file, help=purpose)(command)
    help = "Print one event a line; the last is the summary."
    return click.option("--json", "as_json", is_flag=True, help=help)(command)


class Ending:
    def __init__(self, given: dict[str, Any]) -> None:
        """Takes its own flags out of `given`, and leaves the setting that they imply."""
        self.as_json: bool = given.pop("as_json")
        self._fail_under: float | None = given.pop("fail_under")
        given["measures_all"] = self._fail_under is not None
        self._files: dict[str, Path] = {kind: file for kind in _FILES if (file := given.pop(kind))}
        for kind, file in self._files.items():  # now, rather than after the work
            folder = next(parent for parent in file.absolute().parents if os.path.exists(parent))
            if not os.path.exists(file) and not (folder.is_dir() and os.access(folder, os.W_OK)):
                raise JstcError(f"Cannot write --{kind} {file}: {folder} is not a writable folder.")

    def conclude(self, session: Session, results: dict[str, Any]) -> int:
        """Returns the exit code."""
        if self.as_json:
            print_json(results)
        else:
            print_results(session.state, results)
        for kind, file in self._files.items():
            try:
                write_file(file, _content(session, kind))
            except JstcError as error:
                raise JstcError(f"{error} The tests are saved.") from error
        return self._exit_code(session, results["statements"])

    def _exit_code(self, session: Session, statements: float) -> int:
        state, settings = session.state, session.machine.settings
        if settings.shard is not None:  # Only the merged result can be judged.
            if not state.targets:
                say(f"Shard {settings.shard} holds no function to work on.", err=True)
            if self._fail_under is not None:
                say("--fail-under does not apply to a shard. Give it to `jstc merge`.", err=True)
        elif self._fail_under is not None and (absent := state.absent_languages):
            say(f"--fail-under is not met, since {absent[0].file} files were not measured.", err=True)
            return 1
        elif self._fail_under is not None and statements < self._fail_under:
            unread = list(state.reach.unread)
            counting = f" Every line of {first_few(unread)} counts as not run." if unread else ""
            say(
                f"{statements:g}% of statements ran, which is under the {self._fail_under:g}% asked for.{counting}",
                err=True,
            )
            return 1
        elif settings.changed is not None and not state.targets:
            say(f"No exported function is affected by changes since {settings.changed}.", err=True)
        elif not shortfall.has_tests(state) and (state.targets or not state.wanted_tests()):
            say("The functions that this run was given still have no test.", err=True)
            return 1
        return 0


def _content(session: Session, kind: str) -> bytes:
    if kind == "export":
        return export_session(wiring.open_sessions(), session.id)
    state, index, goals = session.state, session.index, session.goals
    assert index and goals
    share, counted = Share(state), set(state.reach.counted)
    goals = Goals(goal for goal in goals.all if state.scope is None or goal.file in counted)
    tests, suspects = share.wanted_tests(), [entry.suspect for entry in share.raised_suspects()]
    if kind == "lcov":
        return reports.lcov(index, goals, state.reach.done).encode()
    if kind == "junit":
        failures = {id: entry.reason for id, entry in state.tests.items() if entry.wanted and not entry.passing}
        others = [test for test in state.on_disk.failing if test.id not in failures]
        return reports.junit(index, tests, suspects, failures, others).encode()
    note = f"\n{NARROWED}\n" * (state.scope is not None)
    return (reports.markdown(index, goals, state.reach.done, tests, suspects, share.shard) + note).encode()
