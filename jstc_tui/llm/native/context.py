"""A llama.cpp context: several sequences of tokens that share one key-value cache."""

import ctypes
import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import llama_cpp as llama
import numpy as np
import psutil
from numpy.typing import NDArray

from jstc_tui.domain.errors import Cancelled
from jstc_tui.llm.native.weights import Weights, failure

BATCH = 512
_ABORTED = 2
_MOST_THREADS = 16  # Beyond this, memory bandwidth is the limit.


class Input(NamedTuple):
    token: int
    position: int
    sequence: int
    wants_output: bool


def thread_count() -> int:
    """Physical cores, within this process's affinity and its container's quota, less one for search."""
    limits = [_MOST_THREADS, psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    with suppress(OSError, ValueError):  # No such file, or "max" for no quota.
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        limits.append(math.ceil(quota / period))
    return max(1, min(limits) // int(os.environ.get("JSTC_WORKERS", "1")) - 1)  # Those of `--jobs` share the cores.


class Context:
    def __init__(self, weights: Weights, cells: int, sequences: int, embeddings: bool = False) -> None:
        params = llama.llama_context_default_params()
        params.n_ctx = cells
        params.n_batch = params.n_ubatch = BATCH
        params.n_seq_max = sequences
        params.n_threads = params.n_threads_batch = thread_count()
        params.kv_unified = True  # So that sequences share their prompt's cells.
        params.embeddings = embeddings
        if not llama.llama_supports_gpu_offload():
            # On a CPU flash attention is no faster, and its rounding depends on how a prompt is split
            # into batches, so a reply would depend on which prompts came before it.
            params.flash_attn_type = llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
        context = llama.llama_init_from_model(weights.model, params)
        if not context:
            raise failure("llama.cpp cannot set up the model, perhaps for lack of memory")
        if weights.adapter:
            adapters = (llama.llama_adapter_lora_p_ctypes * 1)(weights.adapter)
            if llama.llama_set_adapters_lora(context, adapters, 1, (ctypes.c_float * 1)(1.0)) != 0:
                raise failure("llama.cpp cannot apply the adapter")
        self._weights = weights
        self._context = context
        self._batch = llama.llama_batch_init(BATCH, 0, 1)

    def decode(self, inputs: Sequence[Input]) -> None:
        batch = self._batch
        batch.n_tokens = len(inputs)
        for row, (token, position, sequence, wants_output) in enumerate(inputs):
            batch.token[row] = token
            batch.pos[row] = position
            batch.n_seq_id[row] = 1
            batch.seq_id[row][0] = sequence
            batch.logits[row] = wants_output
        status = llama.llama_decode(self._context, batch)
        if status == _ABORTED:
            raise Cancelled
        if status != 0:
            raise failure(f"llama.cpp could not decode (status {status})")

    @contextmanager
    def interruptible(self, cancelled: Callable[[], bool]) -> Iterator[None]:
        """Lets `decode` stop half-way. It calls back after every operation, which only long batches are worth."""
        callback = llama.ggml_abort_callback(lambda _: cancelled())
        llama.llama_set_abort_callback(self._context, callback, ctypes.c_void_p())
        try:
            yield
        finally:
            llama.llama_set_abort_callback(self._context, llama.ggml_abort_callback(), ctypes.c_void_p())

    def logits(self, row: int) -> NDArray[np.float32]:
        """A view, valid until the next `decode`."""
        return np.ctypeslib.as_array(llama.llama_get_logits_ith(self._context, row), (self._weights.vocabulary_size,))

    def embedding(self, sequence: int) -> NDArray[np.float32]:
        """A view, valid until the next `decode`."""
        size = llama.llama_model_n_embd(self._weights.model)
        return np.ctypeslib.as_array(llama.llama_get_embeddings_seq(self._context, sequence), (size,))

    def clear(self) -> None:
        if memory := llama.llama_get_memory(self._context):  # An encoder has none.
            llama.llama_memory_clear(memory, False)

    def fork(self, sequence: int, copy: int) -> None:
        llama.llama_memory_seq_cp(self._memory, sequence, copy, -1, -1)

    def keep(self, length: int) -> int:
        """Drops all but the first `length` tokens of sequence 0. Returns how many it could keep."""
        llama.llama_memory_seq_keep(self._memory, 0)
        if length and llama.llama_memory_seq_rm(self._memory, 0, length, -1):
            return length
        llama.llama_memory_clear(self._memory, False)
        return 0

    def save(self) -> ctypes.Array[ctypes.c_uint8]:
        """The state of sequence 0."""
        size: int = llama.llama_state_seq_get_size(self._context, 0)
        state = (ctypes.c_uint8 * size)()
        llama.llama_state_seq_get_data(self._context, state, len(state), 0)
        return state

    def restore(self, state: ctypes.Array[ctypes.c_uint8]) -> bool:
        self.keep(0)
        return bool(llama.llama_state_seq_set_data(self._context, state, len(state), 0))

    @property
    def _memory(self) -> llama.llama_memory_t:
        memory: llama.llama_memory_t | None = llama.llama_get_memory(self._context)
        assert memory, "only an encoder has none"
        return memory
