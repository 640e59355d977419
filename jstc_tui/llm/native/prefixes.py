"""Reads prompts, skipping the longest beginning that a recent prompt shared. Reading is the model's main cost."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from os.path import commonprefix

from jstc_tui.llm.native.context import BATCH, Context, Input

_SAVED_BYTES = 256 * 2**20


@dataclass(eq=False)
class _Saved:
    tokens: list[int]
    state: ctypes.Array[ctypes.c_uint8]


class PromptReader:
    def __init__(self, context: Context, cancelled: Callable[[], bool]) -> None:
        self._context = context
        self._cancelled = cancelled
        self._saved: list[_Saved] = []  # Oldest first.

    def read(self, prompt: list[int]) -> None:
        """Leaves `prompt` alone in the context as sequence 0, with the logits of its last token in the last row."""
        last = len(prompt) - 1
        known = self._recall(prompt[:last])  # The last token is always decoded, for its logits.
        with self._context.interruptible(self._cancelled):
            for start in range(known, len(prompt), BATCH):
                positions = range(start, min(start + BATCH, len(prompt)))
                self._context.decode([Input(prompt[at], at, 0, at == last) for at in positions])
        self._remember(prompt)

    def _recall(self, tokens: list[int]) -> int:
        best = max(self._saved, key=lambda saved: len(commonprefix([saved.tokens, tokens])), default=None)
        if best is None or not self._context.restore(best.state):
            return self._context.keep(0)
        return self._context.keep(len(commonprefix([best.tokens, tokens])))

    def _remember(self, prompt: list[int]) -> None:
        self._saved = [saved for saved in self._saved if saved.tokens != prompt[: len(saved.tokens)]]
        self._saved.append(_Saved(prompt, self._context.save()))
        while len(self._saved) > 1 and sum(len(saved.state) for saved in self._saved) > _SAVED_BYTES:
            del self._saved[0]
