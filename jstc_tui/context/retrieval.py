"""Vector search that embeds only a bounded number of texts, since embedding takes time from a run."""

from collections.abc import Sequence

from jstc_tui.domain.code import Function
from jstc_tui.domain.store import Vectors
from jstc_tui.domain.text import gist, words

_PHRASES, _ALIKE = 12, 0.6  # how many are embedded for one query; the least similarity


def nearest(vectors: Vectors, texts: Sequence[str], query: str, k: int, limit: int) -> list[tuple[int, float]]:
    """Up to `k` (position, similarity), best first. Of over `limit` texts, those sharing most words are searched."""
    places = list(range(len(texts)))
    if len(texts) > limit:
        asked = set(words(query))
        places = sorted(sorted(places, key=lambda place: -len(asked.intersection(words(texts[place]))))[:limit])
    hits = vectors.index([texts[place] for place in places]).nearest(query, k) if places else []
    return [(places[hit], round(score, 3)) for hit, score in hits]


def most_alike(vectors: Vectors, texts: Sequence[str], query: str) -> list[int]:
    """The positions of the few short phrases that mean much the same."""
    return [place for place, score in nearest(vectors, texts, query, 2, _PHRASES) if score >= _ALIKE]


def in_words(name: str, params: Sequence[str], doc: str) -> str:
    """A sentence embedder reads "parse url" better than `parseURL`."""
    return f"{' '.join(words(name))} ({' '.join(words(' '.join(params))[:8])}). {gist(doc)}".strip()


def described(function: Function) -> str:
    return in_words(function.name, [param.name for param in function.params], function.doc)
