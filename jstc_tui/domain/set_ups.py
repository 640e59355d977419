"""Lines that the user writes once, and that search puts in front of its own calls."""

from __future__ import annotations

from jstc_tui.domain.records import record

FILE = "jstc-setup.toml"  # in the project's folder: those that are kept with it


@record
class SetUp:
    code: str
    file: str  # a source. It gives the language, and its names need no import
