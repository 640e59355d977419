"""The Embedder of a server's embeddings endpoint."""

import math
import zlib
from collections.abc import Sequence

from msgspec import Struct

from jstc_tui.llm.remote.listing import find_model
from jstc_tui.llm.remote.server import Failure, Requests, Server, garbage

_BATCH = 32
_LONGEST_TEXT = 500  # In bytes, so that no text exceeds the 512 tokens at which small embedders refuse it.
_PROBE = "parse a date from text"


class _Row(Struct):
    embedding: list[float]
    index: int = 0


class _Rows(Struct):
    data: list[_Row]


class ServerEmbedder:
    def __init__(self, server: Server) -> None:
        served = find_model(server)
        self._server, self._id, self._dimensions = server, served.id, 0
        # Another model may be served under the same name tomorrow. Signs tell, and survive rounding noise.
        (probe,) = self.embed([_PROBE])
        self.identity = f"server-{served.identity}-{len(probe)}-{zlib.crc32(bytes(value > 0 for value in probe)):x}"

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        async def ask(requests: Requests) -> list[list[float]]:
            batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
            return [vector for batch in batches for vector in await self._vectors(requests, batch)]

        return self._server.run(ask)

    def close(self) -> None:
        """No connection outlives a request."""

    async def _vectors(self, requests: Requests, texts: Sequence[str]) -> list[list[float]]:
        clipped = (text.encode(errors="replace")[:_LONGEST_TEXT].decode(errors="ignore") for text in texts)
        body = {"model": self._id, "input": [text.strip() or "-" for text in clipped]}  # An empty one is refused.
        rows = (await requests.fetch("embeddings", body, _Rows)).data
        requests.heard()
        if len(rows) != len(texts):
            raise garbage()
        return [self._unit(row.embedding) for row in sorted(rows, key=lambda row: row.index)]

    def _unit(self, vector: list[float]) -> list[float]:
        length = math.hypot(*vector)
        if not 0 < length < math.inf:
            raise garbage()
        self._dimensions = self._dimensions or len(vector)
        if len(vector) != self._dimensions:
            raise Failure("has changed its embedding model during the run.")
        return [value / length for value in vector]
