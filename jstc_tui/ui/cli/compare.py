"""`jstc compare`: several models or settings on one project. It saves no tests and no sessions."""

import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from jstc_tui import wiring
from jstc_tui.domain.settings import LONGEST_RUN, Settings
from jstc_tui.engine.budget import Budget
from jstc_tui.session.summary import summary
from jstc_tui.ui.cli import options
from jstc_tui.ui.cli.output import print_json, say, table
from jstc_tui.ui.cli.progress import showing_progress
from jstc_tui.ui.cli.run import generate
from jstc_tui.ui.signals import stopping_on_signals

_FIGURES = ("tests", "statements", "branches", "mutants", "candidates", "model", "steps")


@click.command()
@options.project
@click.option("--model", "models", multiple=True, metavar="NAME|FILE|URL|none", help="Each makes a row.")
@click.option("--without", "removed", multiple=True, metavar="LIST", help="Each makes a row, with the first model.")
@options.limits
@options.as_json
@options.machine
def compare(path: Path, models: tuple[str, ...], removed: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Run several models or settings side by side. By default: the model in use, and none."""
    base = replace(options.settings_from(flags), fresh=True, from_nothing=True)
    usual = None if models else click.get_current_context().lookup_default("model")
    choices: list[Any] = [*models] or ([usual] if removed else [usual, "none"])
    variants = [replace(base, model=model) for model in choices]
    variants += [replace(variants[0], without=options.parts(listed)) for listed in removed]
    labelled = {_label(path, settings): settings for settings in variants}  # and a bad model is refused at once
    rows = [{"variant": label, **_measure(path, label, settings)} for label, settings in labelled.items()]
    if as_json:
        print_json(rows, 2)
    else:
        heading = ["Variant", "Tests", "Statements", "Branches", "Mutants", "Candidates passed", "Tokens", "Seconds"]
        table(heading, map(_cells, rows))


def _label(path: Path, settings: Settings) -> str:
    with closing(wiring.open_session(path, settings, journalled=False)) as session:
        name = session.state.model or "none"
    return f"{name} without {','.join(settings.without)}" if settings.without else name


def _measure(path: Path, label: str, settings: Settings) -> dict[str, Any]:
    say(f"Running {label}", err=True)
    budget = Budget(settings.budget or LONGEST_RUN, time.monotonic())
    with closing(wiring.open_session(path, settings, announce=options.announce, journalled=False)) as session:
        with stopping_on_signals(session) as signalled, showing_progress(session):
            generate(session, budget, signalled)
            session.authoring.diff(budget)
        results = summary(session)
    return {**{name: results[name] for name in _FIGURES}, "seconds": round(budget.seconds - budget.left, 1)}


def _cells(row: dict[str, Any]) -> list[object]:
    passed, proposed, model = row["candidates"]["passed"], row["candidates"]["from_model"], row["model"]
    return [
        row["variant"],
        row["tests"],
        f"{row['statements']}%",
        f"{row['branches']}%",
        "{killed}/{total}".format(**row["mutants"]),
        f"{passed}/{proposed} ({passed / proposed:.0%})" if proposed else "-",
        model["prompt_tokens"] + model["completion_tokens"] if model else "-",
        row["seconds"],
    ]
