"""The record that is committed with the tests: one line of JSON for each test that jstc has put in a folder.

With it any clone can tell an edit from a reformatting, and knows which tests were deleted.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import msgspec

NAME = "jstc-record.jsonl"


@dataclass(frozen=True)
class Entry:
    file: str
    test: str  # its name there
    syntax: str  # its fingerprint as it was written
    id: str = ""
    route: str = ""  # see routes.py


def parse(text: str) -> list[Entry]:
    """Other lines are passed over, so that an unresolved merge reads as the entries of both sides."""
    entries = []
    for line in text.split("\n"):
        with suppress(ValueError, RecursionError):
            entries.append(msgspec.convert(json.loads(line), Entry))
    return list(dict.fromkeys(entries))


def render(entries: Iterable[Entry]) -> str:
    """Sorted, so that what two branches add seldom lands on the same line."""
    return "".join(sorted(json.dumps(vars(entry)) + "\n" for entry in entries))
