"""Eight samples of one prompt, decoded together, against eight plain llama-cpp-python calls on the same model."""

import statistics
import time
from collections.abc import Callable
from contextlib import closing

from llama_cpp import Llama
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from jstc_tui.domain.model import Request
from jstc_tui.home import Home
from jstc_tui.llm.catalogue import SMALLEST
from jstc_tui.llm.folder import ModelFolder
from jstc_tui.llm.local import GgufModel
from jstc_tui.llm.native.context import thread_count

TARGET = 1.7
ROUNDS = 3
REQUEST = Request(
    system="You write JavaScript unit tests.",
    user="""Write Mocha tests for this function.

function formatPrice(cents, { currency = 'EUR', free = 'free' } = {}) {
  if (!Number.isInteger(cents)) throw new TypeError('cents must be an integer');
  if (cents === 0) return free;
  return `${cents < 0 ? '-' : ''}${(Math.abs(cents) / 100).toFixed(2)} ${currency}`;
}""",
    prefill="```js\ndescribe('formatPrice', () => {\n  it('",
    samples=8,
    max_tokens=32,
)


def plain_calls(llama: Llama) -> int:
    template = Jinja2ChatFormatter(llama.metadata["tokenizer.chat_template"], eos_token="", bos_token="")
    chat = template(messages=[{"role": "system", "content": REQUEST.system}, {"role": "user", "content": REQUEST.user}])
    replies = (
        llama(chat.prompt + REQUEST.prefill, max_tokens=REQUEST.max_tokens, temperature=REQUEST.temperature, seed=seed)
        for seed in range(REQUEST.samples)
    )
    return sum(reply["usage"]["completion_tokens"] for reply in replies)


def tokens_a_second(write: Callable[[], int]) -> float:
    started = time.perf_counter()
    return write() / (time.perf_counter() - started)


def main() -> bool:
    """Prints both speeds and their ratio. True if it meets the target."""
    path = ModelFolder(Home.locate().models).locate(SMALLEST.name)
    threads = thread_count()
    with (
        closing(GgufModel(path)) as model,
        closing(Llama(str(path), n_threads=threads, n_threads_batch=threads, n_gpu_layers=-1, verbose=False)) as llama,
    ):
        sides = (lambda: model.complete(REQUEST).completion_tokens, lambda: plain_calls(llama))
        for side in sides:  # Loads each model and reads the prompt, which both sides then keep.
            side()
        # Alternating, so that other load on the machine falls on both.
        rounds = [[tokens_a_second(side) for side in sides] for _ in range(ROUNDS)]
    together, plain = (statistics.median(speeds) for speeds in zip(*rounds, strict=True))
    print(
        f"Decoding {REQUEST.samples} samples with {model.name} on {threads} threads: {together:.0f} tokens/s together, "
        f"{plain:.0f} in plain calls, {together / plain:.2f} times as fast (target {TARGET})"
    )
    return together / plain >= TARGET


if __name__ == "__main__":
    raise SystemExit(not main())
