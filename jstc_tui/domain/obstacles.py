"""What has kept search from the rest of a function."""

from __future__ import annotations

from typing import Literal

from jstc_tui.domain.records import record

Lack = Literal["dependency", "variable", "package", ""]


@record
class Obstacle:
    """error: how calls end, and where.   refusal: why a call that reaches the missed line makes no test.
    comparison: the closest values that the line's condition has seen.
    """

    kind: Literal["error", "refusal", "comparison"]
    text: str
    file: str = ""
    line: int = 0
    code: str = ""  # a call that shows it
    count: int = 0  # of the calls that end in the error
    lack: Lack = ""  # what the failing run went without, where it shows that
    name: str = ""  # of that
