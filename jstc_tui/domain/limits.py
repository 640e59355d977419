"""Limits on input. Each is far above real use, and is there so that a refusal comes quickly."""

from pathlib import Path

from jstc_tui.domain.errors import JstcError

SOURCE_BYTES = 2 << 20  # of one source file
NESTING = 400  # levels in the syntax tree of one source file

USE_CASE_BYTES = 1 << 20  # of the list
USE_CASES = 5_000
USE_CASE_CHARACTERS = 2_000  # of one; more would not fit a small model's prompt

SET_UP_BYTES = 1 << 20  # of the file of set-ups

SESSION_BYTES = 256 << 20  # of an exported session
SESSION_NESTING = 200  # levels of its JSON

JOBS = 64


def read_within(path: Path, most: int, what: str) -> bytes:
    """A pipe has no size to ask for, so the reading is bounded too."""
    with path.open("rb") as file:
        if path.stat().st_size <= most and len(data := file.read(most + 1)) <= most:
            return data
    raise JstcError(f"{path} is larger than the limit of {most >> 20} MB for {what}.")
