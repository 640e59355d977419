"""Printing. Project and model text goes through `safe` and is never markup."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
from rich.cells import cell_len

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.records import TAG, dumps
from jstc_tui.domain.text import safe

_BULK = frozenset({"case", "receiver", "covers", "kills", "covered", "events", "generated"})


def say(text: str = "", *, bold: bool = False, err: bool = False) -> None:
    click.echo(click.style(safe(text), bold=True) if bold else safe(text), err=err)


def print_json(data: object, indent: int | None = None) -> None:
    click.echo(json.dumps(data, indent=indent))


def write_file(target: str | Path, data: bytes) -> None:
    """Whole or not at all. A dash is standard output."""
    path = Path(target)
    try:
        if str(target) == "-" or (path.exists() and not path.is_file()):  # such as /dev/stdout
            with click.open_file(str(target), "wb") as stream:
                stream.write(data)
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".jstc-{os.getpid()}")
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise JstcError(f"Cannot write {target}: {error.strerror}.") from error


def table(heading: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    """The first `text_columns` stand to the left, and the others to the right."""
    cells = [[safe(str(cell)).replace("\n", " ") for cell in row] for row in (heading, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        gaps = (" " * (width - cell_len(cell)) for width, cell in zip(widths, row, strict=True))
        pairs = enumerate(zip(row, gaps, strict=True))
        say("  ".join(c + gap if n < text_columns else gap + c for n, (c, gap) in pairs).rstrip(), bold=not number)


def event_data(event: ev.Event) -> dict[str, Any]:
    """An event for `--json`, without the bulk that only the journal needs."""
    name = re.sub(r"(?<!^)(?=[A-Z])", "_", type(event).__name__).lower()
    if isinstance(event, ev.Indexed):
        return {"event": name, "name": event.name, "files": len(event.files), "functions": len(event.targets)}
    if isinstance(event, ev.Carried):
        return {"event": name, "session": event.session}
    fields = json.loads(dumps(event), object_hook=lambda d: {k: v for k, v in d.items() if k not in _BULK and k != TAG})
    return {"event": name, **fields}
