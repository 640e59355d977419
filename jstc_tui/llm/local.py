"""The Model and the Embedder of a GGUF file, each backed by llama.cpp in a child process."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from jstc_tui.domain.errors import ModelError
from jstc_tui.domain.model import Reply, Request
from jstc_tui.llm.adapter import adapter_fingerprint
from jstc_tui.llm.child import Child
from jstc_tui.llm.header import BadModelFile, read_header, read_writer_header

# Prompts are short by design, and a longer context only costs memory.
_LONGEST_CONTEXT = 4096
# Raise this when the same request would get a different reply, so that cached ones are not reused.
_DECODING_VERSION = 2


class GgufModel:
    def __init__(self, path: Path, adapter: Path | None = None) -> None:
        header = read_writer_header(path)
        self.name = path.stem
        self.identity = f"{header.fingerprint}-{_DECODING_VERSION}"
        if adapter:
            self.identity += f"-{adapter_fingerprint(adapter, header, self.name)}"
            self.name += f"+{adapter.stem}"
        self.context_size = min(header.context_length or _LONGEST_CONTEXT, _LONGEST_CONTEXT)
        self._generator: Child[Request, Reply] = Child("generate", path, str(self.context_size), str(adapter or ""))
        # A process of its own, with only the vocabulary, so that counting never waits for a completion.
        self._counter: Child[str, int] = Child("count", path)
        self._count = lru_cache(maxsize=4096)(self._counter.ask_again_if_crashed)

    def count_tokens(self, text: str) -> int:
        return self._count(text)

    def complete(
        self,
        request: Request,
        on_text: Callable[[int, str], None] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Reply:
        if request.samples < 1 or request.max_tokens < 1:
            raise ModelError("A request needs at least one sample of at least one token.")
        return self._generator.ask(request, on_text, cancelled)

    def close(self) -> None:
        self._generator.stop()
        self._counter.stop()


class GgufEmbedder:
    def __init__(self, path: Path) -> None:
        header = read_header(path)
        if not header.embeds:
            raise BadModelFile(f"{path} is not an embedding model. Give --embedder one that is, or `none`.")
        self.identity = f"{path.stem}-{header.fingerprint}"
        self._child: Child[list[str], list[list[float]]] = Child("embed", path)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return self._child.ask_again_if_crashed(list(texts)) if texts else []

    def close(self) -> None:
        self._child.stop()
