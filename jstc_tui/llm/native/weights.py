"""A loaded GGUF file: its vocabulary and its chat template."""

import ctypes
import os
from functools import cached_property
from pathlib import Path

import llama_cpp as llama

from jstc_tui.domain.errors import ModelError
from jstc_tui.domain.model import Request
from jstc_tui.llm.native.template import ChatTemplate

_LOG_LEVEL_ERROR = 4
_ALL_LAYERS = 999
_errors: list[str] = []


@llama.llama_log_callback  # type: ignore[untyped-decorator]
def _keep_errors(level: int, text: bytes, _: object) -> None:
    if level == _LOG_LEVEL_ERROR:
        _errors.append(text.decode(errors="replace").strip())


def failure(what: str) -> ModelError:
    """`what` failed, with the first reason that llama.cpp logged."""
    message = ": ".join([what, *_errors[:1]])
    _errors.clear()
    return ModelError(message)


class Weights:
    def __init__(self, path: Path, vocabulary_only: bool = False, adapter: str = "") -> None:
        llama.llama_log_set(_keep_errors, ctypes.c_void_p())
        llama.llama_backend_init()
        params = llama.llama_model_default_params()
        params.vocab_only = vocabulary_only
        params.n_gpu_layers = _ALL_LAYERS if llama.llama_supports_gpu_offload() else 0
        model = llama.llama_model_load_from_file(os.fsencode(path), params)
        if not model and params.n_gpu_layers:  # Too large for the GPU.
            params.n_gpu_layers = 0
            model = llama.llama_model_load_from_file(os.fsencode(path), params)
        vocabulary = llama.llama_model_get_vocab(model) if model else None
        if not model or not vocabulary:
            raise failure(f"llama.cpp cannot load {path}")
        self.model = model
        self.adapter = llama.llama_adapter_lora_init(model, os.fsencode(adapter)) if adapter else None
        if adapter and not self.adapter:
            raise failure(f"llama.cpp cannot load the adapter {adapter}")
        self._vocabulary = vocabulary
        self.vocabulary_size = llama.llama_vocab_n_tokens(vocabulary)
        self.is_recurrent = llama.llama_model_is_recurrent(model) or llama.llama_model_is_hybrid(model)

    def tokenize(self, text: str, framed: bool = False) -> list[int]:
        """`framed` adds the tokens that the model expects around a text."""
        data = text.encode(errors="replace")
        tokens = (llama.llama_token * (len(data) + 8))()
        count = llama.llama_tokenize(self._vocabulary, data, len(data), tokens, len(tokens), framed, True)
        if count < 0:  # Normalisation made the text longer.
            tokens = (llama.llama_token * -count)()
            count = llama.llama_tokenize(self._vocabulary, data, len(data), tokens, len(tokens), framed, True)
        return list(tokens[:count])

    @cached_property
    def pieces(self) -> list[bytes]:
        """The text of each token. Control tokens have none."""
        buffer = ctypes.create_string_buffer(1024)
        return [
            buffer[: max(0, llama.llama_token_to_piece(self._vocabulary, token, buffer, len(buffer), 0, False))]  # type: ignore[misc]
            for token in range(self.vocabulary_size)
        ]

    def ends_reply(self, token: int) -> bool:
        return bool(llama.llama_vocab_is_eog(self._vocabulary, token))

    def prompt(self, request: Request) -> list[int]:
        tokens = self.tokenize(self._chat(request.system, request.user) + request.prefill)
        start = llama.llama_vocab_bos(self._vocabulary)
        if llama.llama_vocab_get_add_bos(self._vocabulary) and tokens[:1] != [start]:
            tokens.insert(0, start)
        return tokens

    def _chat(self, system: str, user: str) -> str:
        if self._template is None:  # A base model continues plain text.
            return f"{system}\n\n{user}\n\n" if system else f"{user}\n\n"
        return self._template.opening(system, user)

    @cached_property
    def _template(self) -> ChatTemplate | None:
        source = llama.llama_model_chat_template(self.model, None)
        if not source:
            return None
        end, start = (
            llama.llama_vocab_get_text(self._vocabulary, token).decode(errors="replace") if token >= 0 else ""
            for token in (llama.llama_vocab_eos(self._vocabulary), llama.llama_vocab_bos(self._vocabulary))
        )
        return ChatTemplate(source.decode(), start, end)
