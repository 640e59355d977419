"""Models and embedders: GGUF files in a child process (`local`, `native/`), or a server's (`remote/`).

Opening one is cheap: llama.cpp loads on first use, and a server is only asked what it has. `folder` knows what is
installed, and `install` adds to it.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from jstc_tui.domain.addresses import is_url
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.key import take_api_key
from jstc_tui.domain.model import Embedder, Model
from jstc_tui.domain.store import Cache
from jstc_tui.llm.cached import CachedModel
from jstc_tui.llm.folder import ModelFolder
from jstc_tui.llm.hashed import HashedEmbedder
from jstc_tui.llm.header import BadModelFile
from jstc_tui.llm.local import GgufEmbedder, GgufModel

if TYPE_CHECKING:
    from jstc_tui.llm.remote.server import Server

__all__ = ["TIMEOUT", "installed_models", "open_embedder", "open_model"]

TIMEOUT = 60.0  # Seconds that a server may stay silent.


def open_model(
    choice: str | None,
    models: Path,
    cache: Cache | None,
    *,
    lora: str | None = None,
    timeout: float = TIMEOUT,
    offline: bool = False,
) -> Model | None:
    """`choice` is an installed model's name, a GGUF file, a URL, 'none', or None for the one in use."""
    folder = ModelFolder(models)
    choice = choice or folder.in_use()
    if choice is None or choice == "none":
        return None
    model: GgufModel | ServerModel
    if not is_url(choice):
        model = GgufModel(folder.locate(choice), Path(lora).absolute() if lora else None)
    elif lora:
        raise JstcError("--lora needs a local model. Load the adapter in the server, and name it there as URL#NAME.")
    else:
        from jstc_tui.llm.remote.chat import ServerModel

        model = ServerModel(_server(choice, timeout, offline))
    return model if cache is None else CachedModel(model, model.identity, cache)


def open_embedder(
    models: Path, choice: str | None = None, *, timeout: float = TIMEOUT, offline: bool = False
) -> Embedder:
    """Without a `choice`, the installed one, or hashed identifier features where its file is missing or damaged."""
    if choice == "none":
        return HashedEmbedder()
    if choice and is_url(choice):
        from jstc_tui.llm.remote.embeddings import ServerEmbedder

        return ServerEmbedder(_server(choice, timeout, offline))
    if choice:
        return GgufEmbedder(ModelFolder(models).locate_embedder(choice))
    try:
        return GgufEmbedder(ModelFolder(models).embedder)
    except BadModelFile:
        return HashedEmbedder()


def installed_models(models: Path) -> list[str]:
    return ModelFolder(models).names()


def _server(url: str, timeout: float, offline: bool) -> Server:
    from jstc_tui.llm.remote.address import parse_address
    from jstc_tui.llm.remote.server import Server

    return Server(parse_address(url, take_api_key()), timeout, offline)
