"""Counts what a model is asked, for the journal, the policy and the progress display."""

import time
from collections.abc import Callable
from os.path import commonprefix

from jstc_tui.domain.events import Event, Spent, Streamed
from jstc_tui.domain.model import Model, Reply, Request
from jstc_tui.engine import policy


class Meter:
    def __init__(self, record: Callable[[Event], None], announce: Callable[[Event], None]) -> None:
        self.effort = 0
        self.texts: tuple[str, ...] = ()  # the samples of the reply that is streaming, or of the last one
        self.tokens_per_second = 0.0
        self._record, self._announce = record, announce
        self._last_prompt = ""

    def complete(self, model: Model, request: Request, cancelled: Callable[[], bool] | None) -> Reply:
        texts = [""] * request.samples
        self.texts = tuple(texts)
        first, pieces = 0.0, 0

        def on_text(sample: int, text: str) -> None:
            nonlocal first, pieces
            first, pieces = first or time.monotonic(), pieces + 1
            if (elapsed := time.monotonic() - first) > 0.2:
                self.tokens_per_second = pieces / elapsed
            texts[sample] += text
            self.texts = tuple(texts)
            self._announce(Streamed(sample, text))

        reply = model.complete(request, on_text, cancelled)
        self.texts = reply.texts
        self._charge(request, reply)
        self._record(Spent(reply.prompt_tokens, reply.completion_tokens, reply.cached))
        return reply

    def _charge(self, request: Request, reply: Reply) -> None:
        """A cached reply costs as much as a new one, so that a second run takes the same steps."""
        prompt = f"{request.system}\n{request.user}\n{request.prefill}"
        unread = 1 - len(commonprefix([prompt, self._last_prompt])) / len(prompt)
        self._last_prompt = prompt
        self.effort += int(policy.PROMPT_TOKEN_EFFORT * reply.prompt_tokens * unread)
        self.effort += policy.COMPLETION_TOKEN_EFFORT * reply.completion_tokens


class MeteredModel:
    """Its text goes to the session's listeners, whoever asks."""

    def __init__(self, model: Model, meter: Meter) -> None:
        self.name, self.context_size = model.name, model.context_size
        self._model, self._meter = model, meter

    def count_tokens(self, text: str) -> int:
        return self._model.count_tokens(text)

    def complete(
        self,
        request: Request,
        on_text: Callable[[int, str], None] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Reply:
        return self._meter.complete(self._model, request, cancelled)

    def close(self) -> None:
        self._model.close()
