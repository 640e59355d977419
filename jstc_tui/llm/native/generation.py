"""Decodes several samples together from one prompt."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from jstc_tui.domain.errors import Cancelled, ModelError
from jstc_tui.domain.model import Reply, Request
from jstc_tui.llm.native.context import Context, Input
from jstc_tui.llm.native.prefixes import PromptReader, RecurrentReader
from jstc_tui.llm.native.weights import Weights
from jstc_tui.llm.stopping import SampleText

_MOST_TOGETHER = 16
_SPARE_CELLS = 2048  # Room for the other samples, beyond one prompt and its reply.
_TOP_K = 40
_TOP_P = 0.95

Logits = NDArray[np.float32]


class _Sample:
    def __init__(self, request: Request, number: int) -> None:
        self.number = number
        self.tokens: list[int] = []
        self.text = SampleText(request)
        self._temperature = request.temperature if number else 0.0
        self._random = np.random.default_rng([request.seed % 2**64, number])

    def choose(self, logits: Logits) -> int:
        if self._temperature <= 0:
            return int(logits.argmax())
        top = np.argpartition(logits, -min(_TOP_K, len(logits)))[-_TOP_K:]
        top = top[np.argsort(-logits[top], kind="stable")]
        cumulative = np.cumsum(np.exp((logits[top] - logits[top[0]]) / self._temperature))
        nucleus = cumulative[np.searchsorted(cumulative, _TOP_P * cumulative[-1])]
        return int(top[np.searchsorted(cumulative, self._random.random() * nucleus)])


# Samples that have chosen the same tokens so far. They are decoded once, as one sequence.
Branch = list[_Sample]


class Generator:
    def __init__(self, weights: Weights, context_size: int, cancelled: Callable[[], bool]) -> None:
        self._weights = weights
        self._context_size = context_size
        self._cancelled = cancelled
        self._context = Context(weights, context_size + _SPARE_CELLS, _MOST_TOGETHER)
        self._reader = (RecurrentReader if weights.is_recurrent else PromptReader)(self._context, cancelled)
        self._only_starting_with = lru_cache(maxsize=16)(self._mask)

    def complete(self, request: Request, on_text: Callable[[int, str], None]) -> Reply:
        prompt = self._weights.prompt(request)
        if len(prompt) + request.max_tokens > self._context_size:
            raise ModelError(
                f"The prompt is too long: its {len(prompt)} tokens and {request.max_tokens} for the reply "
                f"exceed the model's context of {self._context_size}."
            )
        samples = [_Sample(request, number) for number in range(request.samples)]
        together = min(_MOST_TOGETHER, (self._context_size + _SPARE_CELLS - len(prompt)) // request.max_tokens)
        for first in range(0, len(samples), together):
            self._decode(request, prompt, samples[first : first + together], on_text)
        return Reply(
            texts=tuple(sample.text.text for sample in samples),
            prompt_tokens=len(prompt),
            completion_tokens=sum(len(sample.tokens) for sample in samples),
        )

    def _decode(
        self, request: Request, prompt: list[int], samples: list[_Sample], on_text: Callable[[int, str], None]
    ) -> None:
        # `('` and `({` are single tokens, so a model that has read a lone `(` expects neither a string nor an
        # object. It is therefore made to write the prefill's last token itself, or one that begins with it.
        rewritten = self._weights.pieces[prompt[-1]] if request.prefill and len(prompt) > 1 else b""
        prompt = prompt[:-1] if rewritten else prompt
        self._reader.read(prompt)
        logits = [self._context.logits(-1) + self._only_starting_with(rewritten)]
        branches = {0: samples}
        sequences = 1
        for step in range(request.max_tokens):
            if self._cancelled():
                raise Cancelled
            forks: dict[int, Branch] = {}
            for (sequence, branch), row in zip(branches.items(), logits, strict=True):
                for sample in branch:
                    self._extend(sample, row, len(rewritten) if step == 0 else 0, request.max_tokens)
                    if text := sample.text.release():
                        on_text(sample.number, text)
                for index, fork in enumerate(_split(branch)):
                    if index == 0:
                        forks[sequence] = fork
                    else:
                        self._context.fork(sequence, sequences)
                        forks[sequences] = fork
                        sequences += 1
            branches = dict(sorted(forks.items()))
            if not branches:
                return
            position = len(prompt) + step
            self._context.decode([Input(b[0].tokens[-1], position, number, True) for number, b in branches.items()])
            logits = [self._context.logits(row) for row in range(len(branches))]

    def _extend(self, sample: _Sample, logits: Logits, known_bytes: int, max_tokens: int) -> None:
        token = sample.choose(logits)
        sample.tokens.append(token)
        if self._weights.ends_reply(token):
            sample.text.ended = True
        else:
            sample.text.add(self._weights.pieces[token][known_bytes:])
            sample.text.ended |= len(sample.tokens) == max_tokens

    def _mask(self, start: bytes) -> Logits:
        allowed = [piece.startswith(start) for piece in self._weights.pieces]
        return np.where(allowed, 0, -np.inf).astype(np.float32)


def _split(branch: Branch) -> list[Branch]:
    """The samples that go on, grouped by the token that they just chose."""
    forks: dict[int, Branch] = {}
    for sample in branch:
        if not sample.text.ended:
            forks.setdefault(sample.tokens[-1], []).append(sample)
    return list(forks.values())
