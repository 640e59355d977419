"""The options that commands share, and the settings that they make."""

import math
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from jstc_tui.domain.settings import PARTS, Settings
from jstc_tui.ui.cli.layers import configured

F = TypeVar("F", bound=Callable[..., Any])


class Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


class _Variable(click.ParamType[str]):
    name = "variable"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if not re.fullmatch(r"[A-Za-z_]\w*=[^\0]*", value, re.ASCII):
            self.fail(f"{value.partition('=')[0]!r} is not a variable's name followed by = and its value.", param, ctx)
        return str(value)


class _Parts(click.ParamType):  # type: ignore[type-arg]
    name = "list"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return ",".join(parts(value))


def parts(listed: str) -> tuple[str, ...]:
    names = tuple(name.strip() for name in listed.split(",") if name.strip())
    if unknown := [name for name in names if name not in PARTS]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(PARTS)}.", param_hint="--without")
    return names


def _all(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def with_settings(context: click.Context, _: click.Parameter, path: Path) -> Path:
    """The project is read first, so that its settings can stand in for the flags that were left out."""
    context.default_map = {name: partial(setting.used, context) for name, setting in configured(path).items()}
    return path


def _project(**how: Any) -> Callable[[Any], Any]:
    return click.argument("path", type=click.Path(path_type=Path), is_eager=True, callback=with_settings, **how)


project = _project(default=".")
named_project = _project()
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
out = click.option("--out", type=click.Path(file_okay=False, resolve_path=True), help="The folder for the tests.")
runner = click.option(
    "--runner", type=click.Choice(["mocha", "jest", "vitest", "node"]), help="By default, the project's."
)
variables = click.option(
    "--env", type=_Variable(), multiple=True, metavar="NAME=VALUE", help="A variable that the code needs to load."
)
machine = _all(
    click.option("--python", metavar="PATH", help="By default the project's .venv, else the active Python."),
    click.option("--allow-build/--no-build", help="Java: let Maven or Gradle run, to give the classpath."),
    click.option("--classpath", metavar="JARS", help="Java: the jars that the project needs, instead of a build."),
    click.option("--offline/--online", help="Download nothing."),
    click.option("--no-sandbox/--sandbox", help="Where no sandbox works, run code with no confinement."),
)
models = _all(
    click.option("--model", metavar="NAME|FILE|URL|none", help="The model to ask. By default, the one in use."),
    click.option("--embedder", metavar="NAME|FILE|URL|none", help="The model that retrieves similar text."),
    click.option(
        "--lora", type=click.Path(exists=True, dir_okay=False, resolve_path=True), help="A GGUF adapter for the model."
    ),
    click.option(
        "--model-timeout", type=Number(0, min_open=True), metavar="SECONDS", help="How long a server may stay silent."
    ),
)
context = _all(
    models,
    click.option(
        "--without", type=_Parts(), multiple=True, metavar="LIST", help=f"Switch off any of {', '.join(PARTS)}."
    ),
    click.option("--templates", type=click.Path(exists=True, resolve_path=True), help="Tests to imitate in style."),
    click.option(
        "--prompt-tokens",
        type=click.IntRange(150),
        metavar="N",
        help="A prompt's size (450). Raise it for a fast model.",
    ),
    click.option("--fresh", is_flag=True, help="Ignore earlier sessions and cached replies."),
)
limits = _all(
    click.option(
        "--budget",
        type=Number(0, min_open=True),
        metavar="SECONDS",
        help="Wall time for all phases. By default it stops when gains dry up, after 10 minutes at most.",
    ),
    click.option("--steps", type=click.IntRange(0), metavar="N", help="Stop after this many steps."),
    click.option("--seed", type=int, default=0, metavar="N", help="The same seed and steps give the same tests."),
    click.option("--only", multiple=True, metavar="PATTERN", help="Only functions whose name or file matches."),
    variables,
    runner,
)
session = _all(
    out,
    limits,
    click.option(
        "--changed",
        is_flag=False,
        flag_value="HEAD",
        metavar="[REF]",
        help="Only functions that differ from REF (HEAD).",
    ),
    context,
    click.option(
        "--use-cases", type=click.Path(exists=True, dir_okay=False, resolve_path=True), help="Scenarios, one a line."
    ),
    click.option("--form", type=click.Choice(["call", "test"]), help="Ask the model only for calls, or whole tests."),
    click.option("--review/--no-review", help="Have the model review whole tests before they run."),
    click.option(
        "--judge", "judges", multiple=True, metavar="NAME|FILE|URL", help="A further model that votes on suspects."
    ),
    click.option("--resume", is_flag=True, help="Continue the project's latest session."),
    click.option("--session", "session_id", metavar="ID", help="Continue this session."),
    machine,
)


def settings_from(flags: dict[str, Any]) -> Settings:
    return Settings(**{**flags, "without": parts(",".join(flags.get("without", ())))})


def resumed(resume: bool, session_id: str | None, fresh: bool) -> bool | str:
    if fresh and (resume or session_id):
        raise click.UsageError("--fresh ignores earlier sessions, so it cannot go with --resume or --session.")
    return session_id or resume


def announce(message: str) -> None:
    click.echo(message, err=True)
