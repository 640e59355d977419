"""`jstc models`: list, fetch, choose and remove local models."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from jstc_tui.ui.cli.setup import offline_option, provisioner


@click.group(invoke_without_command=True)
@click.pass_context
def models(context: click.Context) -> None:
    """List, download, add, choose and remove models."""
    if context.invoked_subcommand is None:
        context.invoke(list_models)


@models.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print an array of objects.")
def list_models(as_json: bool) -> None:
    """Show the installed models and those that can be downloaded."""
    listings = provisioner().models()
    if as_json:
        click.echo(json.dumps([asdict(listing) for listing in listings], indent=2))
        return
    width = max(len(listing.name) for listing in listings)
    for listing in listings:
        line = f"{listing.name:{width}}  {listing.state:9}  {listing.megabytes:5} MB  {listing.description}"
        click.secho(line, bold=listing.state == "in use")


@models.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@offline_option
def pull(names: tuple[str, ...], offline: bool) -> None:
    """Download models from the catalogue."""
    for name in names:
        provisioner(offline).pull(name)


@models.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", help="What to call it. By default, the name of the file or folder.")
def add(path: Path, name: str | None) -> None:
    """Copy a GGUF file, or convert a folder of safetensors."""
    provisioner().add(path, name)


@models.command()
@click.argument("name")
def use(name: str) -> None:
    """Choose the model for runs that name none."""
    provisioner().use(name)


@models.command()
@click.argument("name")
def rm(name: str) -> None:
    """Delete an installed model."""
    provisioner().remove(name)
