"""Remembers a model's replies. Sampling is seeded, so a request determines its reply."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

from jstc_tui.domain.errors import Cancelled
from jstc_tui.domain.model import Model, Reply, Request
from jstc_tui.domain.store import Cache


class CachedModel:
    def __init__(self, model: Model, identity: str, cache: Cache) -> None:
        self._model = model
        self._identity = identity
        self._cache = cache
        self.name, self.context_size = model.name, model.context_size

    def count_tokens(self, text: str) -> int:
        return self._model.count_tokens(text)

    def complete(
        self,
        request: Request,
        on_text: Callable[[int, str], None] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Reply:
        if cancelled and cancelled():
            raise Cancelled
        key = f"reply:{self._identity}:{hashlib.sha256(ascii(request).encode()).hexdigest()}"
        reply = self._cache.get(key, Reply)
        if reply is None:
            reply = self._model.complete(request, on_text, cancelled)
            self._cache.put(key, reply)
            return reply
        if on_text:
            for sample, text in enumerate(reply.texts):
                on_text(sample, text)
        return replace(reply, cached=True)

    def close(self) -> None:
        self._model.close()
