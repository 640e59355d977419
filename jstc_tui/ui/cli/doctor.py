"""`jstc doctor`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home
from jstc_tui.ui.cli import options
from jstc_tui.ui.cli.layers import PROJECT_FILE, configured

_MARKS = (PROJECT_FILE, ".git", "package.json", "pyproject.toml", "setup.py", "pom.xml", "build.gradle*")
_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@click.command()
@options.project
@options.models
@options.as_json
@options.machine
@click.pass_context
def doctor(context: click.Context, /, path: Path, as_json: bool, **flags: Any) -> int:
    """Check this machine and a project, and give each fix."""
    from jstc_tui.doctor import Finding, examine
    from jstc_tui.ui.cli.output import print_json
    from jstc_tui.ui.cli.run import run
    from jstc_tui.ui.views.text import safe
    from jstc_tui.wiring import project_folder

    named = context.get_parameter_source("path") is click.core.ParameterSource.COMMANDLINE
    project = project_folder(path) if named or any(any(path.glob(mark)) for mark in _MARKS) else None
    sources: dict[str, list[str]] = {}
    findings, of_a_run = [], dict[str, Any](jobs=1)
    for setting in configured(path).values():
        try:
            value = setting.used(click.Context(run))
        except JstcError as error:
            findings.append(Finding.from_error("settings", error, "Correct it, or remove it."))
            continue
        sources.setdefault(setting.source, []).append(setting.key)
        of_a_run |= {setting.key: value} if setting.key in ("jobs", "runner") else {}
    findings += [Finding("settings", "ok", f"{', '.join(keys)} from {source}") for source, keys in sources.items()]
    findings += examine(project, options.settings_from(flags | of_a_run), Home.locate())
    if as_json:
        print_json([asdict(finding) for finding in findings], indent=2)
    else:
        for finding in findings:
            state = click.style(f"{finding.state:8}", fg=_COLOURS[finding.state])
            click.echo(f"{state} {finding.subject:16} {safe(finding.detail)}")
            if finding.fix:
                click.echo(f"{'':25} Fix: {safe(finding.fix)}")
    return int(any(finding.state == "problem" for finding in findings))
