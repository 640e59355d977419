"""`jstc diff`: how the working tree behaves differently from a revision."""

import time
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from jstc_tui import git, wiring
from jstc_tui.diff import compare
from jstc_tui.domain.differences import Comparison
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.text import place
from jstc_tui.engine.budget import Budget
from jstc_tui.home import Home
from jstc_tui.ui import comparisons
from jstc_tui.ui.cli import options
from jstc_tui.ui.cli.output import print_json, say, write_file


def _places(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> tuple[Path, str]:
    """A single word is a path if there is one of that name, and else a revision."""
    if len(words) > 2:
        raise click.UsageError(f"Give at most a PATH and a REF: {words[2]!r} is one too many.")
    if len(words) == 1 and not context.resilient_parsing:
        (word,) = words
        is_path, is_revision = Path(word).exists(), git.knows(Path(), word)
        if is_path and is_revision:
            raise JstcError(
                f"{word!r} is both a path and a revision. Use `jstc diff . {word}` or `jstc diff {word} HEAD`."
            )
        if not (is_path or is_revision):
            raise JstcError(f"{word!r} is neither a folder nor a revision that git knows here.")
        words = (word, "HEAD") if is_path else (".", word)
    path, revision = words if len(words) == 2 else (".", "HEAD")
    return options.with_settings(context, parameter, Path(path)), revision


@click.command()
@click.argument("places", nargs=-1, metavar="[PATH] [REF]", is_eager=True, callback=_places)
@options.limits
@options.as_json
@click.option(
    "--markdown",
    "report",
    type=click.Path(dir_okay=False, writable=True, allow_dash=True),
    is_flag=False,
    flag_value="-",
    metavar="[FILE]",
    help="Write a report in Markdown to FILE, or print it.",
)
@click.option("--model", "no_model", type=click.Choice(["none"]), expose_value=False, help="It never asks a model.")
@options.machine
@click.pass_obj
def diff(started: float, /, places: tuple[Path, str], as_json: bool, report: str | None, **flags: Any) -> int:
    """Show how the code behaves differently from that at REF (HEAD). Exits 1 if it does."""
    if as_json and report == "-":
        raise click.UsageError("--json prints too, so give --markdown a file.")
    (path, revision), settings = places, options.settings_from(flags)
    if report and report != "-" and git.knows(path, report):
        raise click.UsageError(f"--markdown took the revision {report!r} for its FILE. Put it before --markdown.")
    budget = Budget(settings.budget or LONGEST_RUN, started)
    ports = wiring.open_ports(path, settings, Home.locate(), options.announce)
    with closing(ports), ports.versions(revision) as versions:
        if versions.changed:
            with budget.paused():  # for downloads, and for the project's own build
                versions.new.language()
        comparison = compare(versions, settings, lambda: budget.left, announce=lambda text: say(text, err=True))
    if as_json:
        print_json({**comparisons.data(comparison), "seconds": round(time.monotonic() - started, 1)})
    elif report != "-":
        _print(comparison)
    if report:
        write_file(report, comparisons.markdown(comparison).encode())
    return 1 if comparison.differences else 0


def _print(comparison: Comparison) -> None:
    for one in comparison.differences:
        say(f"{one.name}  {place(one.file, one.line)}" if one.code else place(one.file, one.line), bold=True)
        for line in one.code.splitlines():
            say(f"    {line}")
        for line in filter(None, (f"old: {one.old}", f"new: {one.new}", comparisons.also(one))):
            say(f"  {line}")
        say()
    for remark in comparisons.remarks(comparison):
        say(remark)
    say(comparisons.verdict(comparison), bold=True)
