"""Retrieval of past errors, so that a rewrite can learn from earlier ones."""

from collections.abc import Sequence

from jstc_tui.domain.facts import PastError
from jstc_tui.domain.store import Vectors
from jstc_tui.domain.text import clip

_RECENT = 64
_LEAST_SIMILARITY = 0.4


def similar_errors(kind: str, error: str, past: Sequence[PastError], vectors: Vectors, k: int = 2) -> list[PastError]:
    """The mended errors in `past` (oldest first) that are most like this one, best first."""
    mended = list({_text(entry.kind, entry.error): entry for entry in past if entry.fix}.items())[-_RECENT:]
    if not mended:
        return []
    nearest = vectors.index([text for text, _ in mended]).nearest(_text(kind, error), k)
    return [mended[place][1] for place, score in nearest if score >= _LEAST_SIMILARITY]


def _text(kind: str, error: str) -> str:
    return clip(f"{kind}: {error}", 200)
