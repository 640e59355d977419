"""An embedder that needs no model: texts are close when their identifiers share words or parts of words."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Sequence

_DIMENSIONS = 384
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")
_TRIGRAM_WEIGHT = 0.4


class HashedEmbedder:
    identity = f"hashed-identifiers-{_DIMENSIONS}"

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return [_vector(text) for text in texts]

    def close(self) -> None:
        pass


def _vector(text: str) -> list[float]:
    vector = [0.0] * _DIMENSIONS
    for word, count in Counter(word.lower() for word in _WORD.findall(text)).items():
        weight = 1 + math.log(count)
        marked = f"<{word}>"
        _add(vector, word, weight)
        for start in range(len(word)):
            _add(vector, marked[start : start + 3], weight * _TRIGRAM_WEIGHT)
    if not any(vector):
        vector[0] = 1.0  # A text without words needs a unit vector too.
    length = math.hypot(*vector)
    return [value / length for value in vector]


def _add(vector: list[float], feature: str, weight: float) -> None:
    # A random sign makes collisions cancel out on average.
    slot, sign = divmod(zlib.crc32(feature.encode()), 2)
    vector[slot % _DIMENSIONS] += weight if sign else -weight
