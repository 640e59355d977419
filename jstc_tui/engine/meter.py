"""Counts what a model is asked, for the journal, the policy and the progress display."""

import threading
import time
from collections.abc import Callable
from os.path import commonprefix

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.events import Spent, Streamed
from jstc_tui.domain.model import Model, Reply, Request
from jstc_tui.engine import policy
from jstc_tui.session.log import Log


class Meter:
    def __init__(self, log: Log) -> None:
        self.effort = 0
        self.texts: tuple[str, ...] = ()  # the samples of the reply that is streaming, or of the last one
        self.tokens_per_second = 0.0
        self._log, self._last_prompt = log, ""
        self._turn = threading.Lock()

    def stream(self, model: Model, request: Request, cancelled: Stop | None) -> Reply:
        """From any thread, one at a time. It journals nothing."""
        texts = [""] * request.samples
        first, pieces = 0.0, 0

        def on_text(sample: int, text: str) -> None:
            nonlocal first, pieces
            first, pieces = first or time.monotonic(), pieces + 1
            if (elapsed := time.monotonic() - first) > 0.2:
                self.tokens_per_second = pieces / elapsed
            texts[sample] += text
            self.texts = tuple(texts)
            self._log.announce(Streamed(sample, text))

        with self._turn:
            self.texts = tuple(texts)
            reply = model.complete(request, on_text, cancelled)
            self.texts = reply.texts
        return reply

    def charge(self, request: Request, reply: Reply) -> Reply:
        """A cached reply costs as much as a new one, so that a second run takes the same steps."""
        prompt = f"{request.system}\n{request.user}\n{request.prefill}"
        unread = 1 - len(commonprefix([prompt, self._last_prompt])) / len(prompt)
        self._last_prompt = prompt
        self.effort += int(policy.PROMPT_TOKEN_EFFORT * reply.prompt_tokens * unread)
        self.effort += policy.COMPLETION_TOKEN_EFFORT * reply.completion_tokens
        self._log.record(Spent(reply.prompt_tokens, reply.completion_tokens, reply.cached))
        return reply


class MeteredModel:
    """Its text goes to the session's listeners, whoever asks."""

    def __init__(self, model: Model, meter: Meter) -> None:
        self.name, self.context_size = model.name, model.context_size
        self.count_tokens, self.close = model.count_tokens, model.close
        self.unmetered, self._meter = model, meter

    def complete(
        self, request: Request, on_text: Callable[[int, str], None] | None = None, cancelled: Stop | None = None
    ) -> Reply:
        return self._meter.charge(request, self._meter.stream(self.unmetered, request, cancelled))
