"""Reads prompts, skipping the longest beginning that a recent prompt shared. Reading is the model's main cost."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from os.path import commonprefix

from jstc_tui.llm.native.context import BATCH, Context, Input

_SAVED_BYTES = 256 * 2**20
BLOCK = 32  # Tokens between the points at which a recurrent model's state may be saved.


@dataclass(eq=False)
class _Saved:
    tokens: list[int]
    state: ctypes.Array[ctypes.c_uint8]

    def shares(self, tokens: list[int]) -> int:
        return len(commonprefix([self.tokens, tokens]))


class PromptReader:
    def __init__(self, context: Context, cancelled: Callable[[], bool]) -> None:
        self._context = context
        self._cancelled = cancelled
        self._saved: list[_Saved] = []  # Oldest first.

    def read(self, prompt: list[int]) -> None:
        """Leaves `prompt` alone in the context as sequence 0, with the logits of its last token in the last row."""
        head = prompt[:-1]  # The last token is always decoded, for its logits.
        known = self._recall(max(self._saved, key=lambda saved: saved.shares(head), default=None), head)
        for start in range(known, len(prompt), BATCH):
            self._decode(prompt, start, BATCH)
        self._saved = [saved for saved in self._saved if saved.shares(prompt) < len(saved.tokens)]
        self._remember(_Saved(prompt, self._context.save()))

    def _recall(self, saved: _Saved | None, tokens: list[int]) -> int:
        return self._context.keep(saved.shares(tokens) if saved and self._context.restore(saved.state) else 0)

    def _decode(self, prompt: list[int], start: int, count: int) -> None:
        positions = range(start, min(start + count, len(prompt)))
        with self._context.interruptible(self._cancelled):
            self._context.decode([Input(prompt[at], at, 0, at == len(prompt) - 1) for at in positions])

    def _remember(self, new: _Saved) -> None:
        self._saved = [*(saved for saved in self._saved if saved is not new), new]
        while len(self._saved) > 1 and sum(len(saved.state) for saved in self._saved) > _SAVED_BYTES:
            del self._saved[0]


class RecurrentReader(PromptReader):
    """A recurrent or hybrid model cannot forget its last tokens, so a state serves only prompts that begin with it.

    It is saved near the end of a prompt, and where that departs from the closest earlier one. Blocks always start at
    the same positions, so that rounding does not depend on which prompts came before.
    """

    def read(self, prompt: list[int]) -> None:
        head = prompt[:-1]
        departure = max((saved.shares(head) for saved in self._saved), default=0)
        usable = (saved for saved in self._saved if saved.shares(head) == len(saved.tokens))
        if longest := max(usable, key=lambda saved: len(saved.tokens), default=None):
            self._remember(longest)
        known = self._recall(longest, head)
        for start in range(known, len(prompt), BLOCK):
            if start > known and start // BLOCK in (departure // BLOCK, len(head) // BLOCK):
                self._remember(_Saved(prompt[:start], self._context.save()))
            self._decode(prompt, start, BLOCK)
