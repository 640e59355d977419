"""What a run tells of why it got no further: where it ended, and the comparisons that have gone only one way."""

from __future__ import annotations

import enum
import os
from itertools import islice
from typing import Any

from .contacts import PROJECT
from .probes import State, hits


def end_of(error: BaseException | None, sources: set[str]) -> tuple[str, int] | int | None:
    """The innermost line of the sources that the error, or else its cause, came through. Or the last goal passed."""
    for one in (error, error and error.__cause__):
        step, found = one and one.__traceback__, None
        while step:
            found, step = step if step.tb_frame.f_code.co_filename in sources else found, step.tb_next
        if found:
            return found.tb_frame.f_code.co_filename[len(PROJECT) :].lstrip(os.sep), found.tb_lineno or 0
    return next((goal for goal in reversed(hits) if goal >= 0), None)


def comparisons() -> list[tuple[int, bool, str, str]]:
    return [(*key, _shown(left), _shown(right)) for key, (left, right) in State.trace.comparisons.items()]


def _shown(value: Any, is_inner: bool = False) -> str:
    """It runs none of the project's code."""
    if type(value) in (str, bytes):
        return repr(value[:60])
    if value is None or type(value) in (bool, float) or (type(value) is int and value.bit_length() < 200):
        return repr(value)
    if type(value) in (tuple, list, set, frozenset, dict) and not is_inner:
        return f"[{', '.join(_shown(item, True) for item in islice(value, 4))}{', ...' * (len(value) > 4)}]"
    return (
        f"{type(value).__name__}.{value._name_}" if issubclass(type(value), enum.Enum) else f"<{type(value).__name__}>"
    )
