"""What the benchmarks' command lines share."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from jstc_tui.domain.errors import JstcError


def parser_for(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def exit_with(main: Callable[[], bool]) -> NoReturn:
    """0 if the targets are met, 1 if not, and 2 if nothing could be measured."""
    try:
        sys.exit(0 if main() else 1)
    except JstcError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


@contextmanager
def work_folder(keep: Path | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="jstc-bench-") as folder:
        yield (keep or Path(folder)).resolve()


def print_header(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells: object) -> None:
    """Of a Markdown table. None is a figure that does not exist."""
    print(f"| {' | '.join(map(_shown, cells))} |", flush=True)


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.1f}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return "–" if cell is None else str(cell).replace("|", "\\|")
