"""The Model of a server's chat endpoint. Each sample is a request of its own, since not every server has `n`."""

import asyncio
import zlib
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

import httpx2 as httpx
from msgspec import Struct

from jstc_tui.domain.model import Reply, Request
from jstc_tui.domain.text import estimate_tokens
from jstc_tui.llm.remote.continuation import Continuation
from jstc_tui.llm.remote.dialects import Fields, dialects
from jstc_tui.llm.remote.listing import find_model
from jstc_tui.llm.remote.server import Failure, Requests, Server, decode, garbage, pieces, reason, whole
from jstc_tui.llm.stopping import SampleText

_USUAL_CONTEXT = 4096
_SHORTEST_KEY = 12  # A stand-in such as "test" or "EMPTY" is no secret, and may well occur in code.
_TOP_P = 0.95
_BAD_REQUEST = (400, 422)
_LONGEST_TOKEN = 32  # Characters, on average: more than any real reply has.
# Raise this when the same request would get a different reply, so that cached ones are not reused.
_PROTOCOL_VERSION = 2


class _Message(Struct):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(Struct):
    delta: _Message | None = None
    message: _Message | None = None  # From a server that does not stream.
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Timings(Struct):
    cache_n: int = 0
    prompt_n: int = 0
    predicted_n: int = 0


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    timings: _Timings | None = None
    error: Any = None


class ServerModel:
    def __init__(self, server: Server) -> None:
        served = find_model(server)
        self.name = served.name
        self.identity = f"{served.identity}-{_PROTOCOL_VERSION}"
        self.context_size = served.context_size or _USUAL_CONTEXT
        self._id, self._maker = served.id, served.maker
        self._dialect = 0  # Those before it were refused.
        self._server = server

    def count_tokens(self, text: str) -> int:
        """OpenAI's protocol has no tokenizer."""
        return estimate_tokens(text)

    def complete(
        self,
        request: Request,
        on_text: Callable[[int, str], None] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Reply:
        samples = [_Sample(request, number, on_text) for number in range(request.samples)]

        async def ask_all(requests: Requests) -> None:
            tasks = [asyncio.ensure_future(self._ask(requests, request, sample)) for sample in samples]
            try:
                await asyncio.gather(*tasks)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

        self._server.run(ask_all, cancelled)
        # The prompt counts once, as it does for a local model: the engine's budgets rest on that.
        prompt_tokens = max((sample.prompt_tokens for sample in samples), default=0)
        return Reply(
            texts=tuple(self._server.address.hide(sample.text, _SHORTEST_KEY) for sample in samples),
            prompt_tokens=prompt_tokens or estimate_tokens(request.system + request.user + request.prefill),
            completion_tokens=sum(sample.tokens for sample in samples),
        )

    def close(self) -> None:
        """No connection outlives a request."""

    async def _ask(self, requests: Requests, request: Request, sample: "_Sample") -> None:
        """Refusals have no common wording, so only a plainer request that succeeds shows that a field was at fault."""
        known = dialects(self._maker, continues=bool(request.prefill.strip()))
        for number in range(self._dialect, len(known)):
            try:
                await sample.ask(requests, {"model": self._id, **known[number]})
            except Failure as failure:
                if failure.status not in _BAD_REQUEST or number == len(known) - 1:
                    raise
            else:
                self._dialect = number
                return


class _Sample:
    def __init__(self, request: Request, number: int, on_text: Callable[[int, str], None] | None) -> None:
        self.text = ""
        self.prompt_tokens = self.tokens = 0
        self._request = request
        self._number = number
        self._on_text = on_text
        self._streamed = 0

    async def ask(self, requests: Requests, fields: Fields) -> None:
        body = self._body() | fields
        await requests.request("chat/completions", body, lambda response: self._read(requests, response))

    def _body(self) -> Fields:
        request, prefill = self._request, Continuation(self._request.prefill).sent
        turns = {"system": request.system, "user": request.user, "assistant": prefill}
        return {
            "messages": [{"role": role, "content": text} for role, text in turns.items() if text or role == "user"],
            "max_tokens": request.max_tokens,
            "temperature": request.temperature if self._number else 0,
            "top_p": _TOP_P,
            "seed": zlib.crc32(f"{request.seed} {self._number}".encode()) >> 1,  # Servers read -1 as "random".
            "stream": True,
            "stream_options": {"include_usage": True},
        }

    async def _read(self, requests: Requests, response: httpx.Response) -> None:
        """Leaving early closes the connection, which makes the server stop."""
        continuation, text = Continuation(self._request.prefill), SampleText(self._request)
        room = len(self._request.prefill) + self._request.max_tokens * _LONGEST_TOKEN
        finished = thought = False
        self.text, self.tokens = "", 0
        async with aclosing(_chunks(response)) as chunks:
            async for chunk in chunks:
                if chunk is None:
                    finished = True
                    break
                if chunk.error:
                    raise Failure(f"failed in mid-reply ({requests.quote(reason(chunk.error))}).", retry_after=0)
                choice = chunk.choices[0] if chunk.choices else _Choice()
                message = choice.delta or choice.message or _Message()
                content, reasoning = message.content or "", message.reasoning or message.reasoning_content or ""
                finished |= bool(choice.finish_reason or choice.message)
                thought |= bool(reasoning)
                if content or reasoning:
                    requests.heard()
                    self.tokens += 1
                    self._extend(text, continuation.add(content[:room]))
                    room -= len(content) + len(reasoning)
                self._count(chunk)
                if text.ended or room <= 0:
                    finished = True
                    break
        if not finished:
            raise Failure("dropped the connection (the reply was cut short).", retry_after=0)
        self._extend(text, continuation.add("", last=True), last=True)
        if thought and not self.text:
            raise Failure("spent the whole reply on reasoning. Turn that off in the server, or use another model.")

    def _extend(self, text: SampleText, piece: str, last: bool = False) -> None:
        if not text.ended:
            text.add(piece.encode())
        text.ended |= last
        self.text += text.release()
        if self._on_text and len(self.text) > self._streamed:  # A second attempt repeats what the first one sent.
            self._on_text(self._number, self.text[self._streamed :])
            self._streamed = len(self.text)

    def _count(self, chunk: _Chunk) -> None:
        if usage := chunk.usage:
            self.prompt_tokens = usage.prompt_tokens or self.prompt_tokens
            self.tokens = usage.completion_tokens or self.tokens
        elif timings := chunk.timings:
            self.prompt_tokens, self.tokens = timings.cache_n + timings.prompt_n, timings.predicted_n


async def _chunks(response: httpx.Response) -> AsyncGenerator[_Chunk | None, None]:
    """Server-sent events, then None for the mark of their end. Or one chunk, from a server that does not stream."""
    if "text/event-stream" not in response.headers.get("Content-Type", ""):
        chunk = decode(await whole(response), _Chunk)
        if not (chunk.error or (chunk.choices and chunk.choices[0].message)):
            raise garbage()
        yield chunk
        return
    unfinished = b""
    async for piece in pieces(response):
        *lines, unfinished = (unfinished + piece).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line.removeprefix(b"data:").strip()):
                yield None if data == b"[DONE]" else decode(data, _Chunk)
