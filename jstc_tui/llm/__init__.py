"""Local GGUF models and embedders. Opening one is cheap: llama.cpp is loaded in a child process, on first use."""

from pathlib import Path

from jstc_tui.domain.model import Embedder, Model
from jstc_tui.domain.store import Cache
from jstc_tui.llm.cached import CachedModel
from jstc_tui.llm.hashed import HashedEmbedder
from jstc_tui.llm.header import BadModelFile
from jstc_tui.llm.local import GgufEmbedder, GgufModel
from jstc_tui.llm.shelf import Shelf

__all__ = ["installed_models", "open_embedder", "open_model"]


def open_model(choice: str | None, models: Path, cache: Cache | None) -> Model | None:
    """`choice` is an installed model's name, a GGUF file, 'none', or None for the one in use. Never downloads."""
    shelf = Shelf(models)
    choice = choice or shelf.in_use()
    if choice is None or choice == "none":
        return None
    model = GgufModel(shelf.locate(choice))
    return model if cache is None else CachedModel(model, model.identity, cache)


def open_embedder(models: Path) -> Embedder:
    """The sentence embedder, or hashed identifier features where its file is missing or damaged."""
    try:
        return GgufEmbedder(Shelf(models).embedder)
    except BadModelFile:
        return HashedEmbedder()


def installed_models(models: Path) -> list[str]:
    return Shelf(models).names()
