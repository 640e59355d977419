"""First contact with a server: that it answers, that it takes the key, and which model is meant."""

import hashlib
from typing import Any

from msgspec import Struct

from jstc_tui.domain.text import clip
from jstc_tui.llm.remote.address import Address
from jstc_tui.llm.remote.server import Failure, Requests, Server

_REFUSED = (401, 403)
_NO_LISTING = (200, 404, 405, 501)  # 200 with something else in its body.
# These give the time of the request as `created`. Ollama gives that of the model's last change.
_UNDATED = ("llamacpp", "vllm")


class _Entry(Struct):
    id: str
    aliases: list[str] | None = None
    owned_by: str | None = None
    created: Any = None
    root: Any = None  # vLLM: the weights behind the name
    meta: Any = None  # llama-server: the file's size and shape
    max_model_len: int | None = None


class _Listing(Struct):
    data: list[_Entry] | None


class _Slot(Struct):
    n_ctx: int


class _Properties(Struct):
    default_generation_settings: _Slot


class ServedModel(Struct, frozen=True):
    id: str
    name: str
    identity: str
    context_size: int | None
    maker: str


def find_model(server: Server) -> ServedModel:
    address = server.address
    entry = server.run(lambda requests: _entry(requests, address))
    traits = (address.base, entry.id, entry.root, entry.meta, None if entry.owned_by in _UNDATED else entry.created)
    short = clip("".join(filter(str.isprintable, entry.id.rpartition("/")[2].removesuffix(".gguf"))), 80)
    identity = hashlib.sha256(ascii(traits).encode()).hexdigest()[:16]
    return ServedModel(entry.id, f"{short}@{address.host}", identity, entry.max_model_len, entry.owned_by or "")


async def _entry(requests: Requests, address: Address) -> _Entry:
    try:
        entries = (await requests.fetch("models", None, _Listing)).data or []
    except Failure as failure:
        if failure.status not in _NO_LISTING:
            raise
        if not address.model:
            raise Failure(f"{failure} If it has no list of models, name one: URL#NAME.") from None
        return _Entry(address.model)
    names = (address.model, f"{address.model}:latest")
    meant = [e for e in entries if not address.model or any(name in (e.id, *(e.aliases or ())) for name in names)]
    if len(meant) != 1:
        offered = requests.quote(", ".join(entry.id for entry in entries))
        problem = f"has no model {address.model!r}" if address.model else "has several models"
        raise Failure(f"{problem}. End the URL with #NAME, one of: {offered}." if entries else "has no models.")
    if meant[0].owned_by == "llamacpp":
        meant[0].max_model_len = await _slot_size(requests)
    return meant[0]


async def _slot_size(requests: Requests) -> int | None:
    """This also checks the key: llama-server lists its models for anyone, but not its properties."""
    try:
        return (await requests.fetch("../props", None, _Properties)).default_generation_settings.n_ctx
    except Failure as failure:
        if failure.status in _REFUSED:
            raise
        return None
