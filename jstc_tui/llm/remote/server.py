"""HTTP to a model server, with a time-out, bounded retries, cancellation and messages that hold no credentials."""

import asyncio
import json
import os
import ssl
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import count
from typing import TypeVar

import httpx2 as httpx
import msgspec

from jstc_tui.domain.addresses import API_KEY_VARIABLE
from jstc_tui.domain.errors import Cancelled, JstcError, ModelError
from jstc_tui.domain.text import clip
from jstc_tui.llm.remote.address import Address

T = TypeVar("T")

ATTEMPTS = 4
FIRST_PAUSE = 0.5  # Seconds. Each is twice the last.
_LONGEST_PAUSE = 20.0
_CONNECT_SECONDS = 10.0
_CONNECTIONS = 8
_POLL_SECONDS = 0.02
_LARGEST_BODY = 16 * 2**20
_JSON = {"Content-Type": "application/json"}
_KEY_ADVICE = f"Set {API_KEY_VARIABLE} to the server's key."
_ADVICE = {401: _KEY_ADVICE, 403: _KEY_ADVICE, 404: "Check the URL's path and the model's name."}


class Failure(ModelError):
    """What the server did, as the end of a sentence that starts with its name."""

    def __init__(self, what: str, status: int = 0, retry_after: float | None = None) -> None:
        super().__init__(what)
        self.status = status
        self.retry_after = retry_after  # None where another attempt would not help.


class Server:
    def __init__(self, address: Address, timeout: float, offline: bool) -> None:
        if offline and address.on_the_internet:
            raise JstcError(f"--offline allows only servers on this machine or a private network, not {address.host}.")
        self.address = address
        self._timeout = timeout
        self._direct = offline or address.on_this_machine  # Past any proxy.

    def run(self, work: Callable[["Requests"], Awaitable[T]], cancelled: Callable[[], bool] | None = None) -> T:
        """Runs `work` to its end. Raises ModelError or Cancelled, and leaves no connection open."""
        abandoned = threading.Event()
        # On a thread of its own, because the caller's may be running an event loop already.
        with ThreadPoolExecutor(1) as thread:
            try:
                outcome = thread.submit(asyncio.run, self._watch(work, abandoned))
                while not (cancelled and cancelled()):
                    if wait([outcome], _POLL_SECONDS).done:
                        return outcome.result()
                raise Cancelled
            except Failure as failure:
                raise ModelError(self.address.hide(f"The server at {self.address.base} {failure}")) from None
            finally:
                abandoned.set()

    async def _watch(self, work: Callable[["Requests"], Awaitable[T]], abandoned: threading.Event) -> T:
        async with self._client() as client:
            requests = Requests(client, self.address)
            task = asyncio.ensure_future(work(requests))
            try:
                while not task.done():
                    if abandoned.is_set():
                        raise Cancelled
                    if requests.silence > self._timeout:
                        raise Failure(f"sent nothing for {self._timeout:g} s. If it is slow, raise --model-timeout.")
                    await asyncio.wait([task], timeout=_POLL_SECONDS)
                return task.result()
            finally:
                task.cancel()
                await asyncio.gather(task, return_exceptions=True)

    def _client(self) -> httpx.AsyncClient:
        authorization = self.address.authorization
        try:
            return httpx.AsyncClient(
                headers={"User-Agent": "jstc", **({"Authorization": authorization} if authorization else {})},
                timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
                limits=httpx.Limits(max_connections=_CONNECTIONS),
                verify=_certificates(),
                trust_env=not self._direct,
            )
        except (ValueError, ImportError, OSError, httpx.InvalidURL):  # Its text may hold the proxy's password.
            raise Failure("cannot be reached: check HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.") from None


class Requests:
    """Requests that run together. They share one clock, since one may wait in the server's queue for another."""

    def __init__(self, client: httpx.AsyncClient, address: Address) -> None:
        self._client = client
        self._address = address
        self._heard_at = time.monotonic()
        self._retrying = asyncio.Lock()

    @property
    def silence(self) -> float:
        return time.monotonic() - self._heard_at

    def heard(self) -> None:
        """For real progress only: a stalled server may still send keep-alive lines."""
        self._heard_at = max(self._heard_at, time.monotonic())

    async def fetch(self, path: str, body: object, kind: type[T]) -> T:
        async def read(response: httpx.Response) -> T:
            return decode(await whole(response), kind)

        return await self.request(path, body, read)

    async def request(self, path: str, body: object, read: Callable[[httpx.Response], Awaitable[T]]) -> T:
        """A GET if `body` is None."""
        try:
            return await self._attempt(path, body, read)
        except Failure as first:
            failure = first
        for attempt in count(1):
            if failure.retry_after is None:
                break
            if attempt == ATTEMPTS:
                raise Failure(f"{failure} That was the last of {ATTEMPTS} attempts.", failure.status)
            async with self._retrying:  # One at a time, which is what an overloaded server needs.
                pause = min(max(failure.retry_after, FIRST_PAUSE * 2 ** (attempt - 1)), _LONGEST_PAUSE)
                self._heard_at = time.monotonic() + pause
                await asyncio.sleep(pause)
                try:
                    return await self._attempt(path, body, read)
                except Failure as again:
                    failure = again
        raise failure

    async def _attempt(self, path: str, body: object, read: Callable[[httpx.Response], Awaitable[T]]) -> T:
        url = f"{self._address.base}/{path}?{self._address.query}".removesuffix("?")
        method, content = ("GET", None) if body is None else ("POST", _encode(body))
        try:
            async with self._client.stream(method, url, content=content, headers=_JSON) as response:
                if not response.is_success:
                    raise self._refusal(response, await whole(response))
                return await read(response)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL) as error:
            raise Failure(f"cannot be reached ({_cause(error)}). Check the URL, and that it runs.", 0, 0) from None
        except httpx.HTTPError as error:
            raise Failure(f"dropped the connection ({_cause(error)}).", retry_after=0) from None

    def _refusal(self, response: httpx.Response, body: bytes) -> Failure:
        status = response.status_code
        advice = "Give the URL that it redirects to." if response.is_redirect else _ADVICE.get(status, "")
        what = f"answered HTTP {status} ({self.quote(_explanation(body)) or response.reason_phrase}). {advice}".strip()
        if status not in (408, 429) and (status < 500 or status == 501):
            return Failure(what, status)
        pause = response.headers.get("Retry-After", "")
        return Failure(what, status, float(pause) if pause.isdecimal() else 0)

    def quote(self, text: str) -> str:
        """The server's own words, fit for a message. Secrets go before the text is cut, or half of one might stay."""
        printable = "".join(letter if letter.isprintable() else " " for letter in self._address.hide(text)[:1000])
        return clip(printable, 200).rstrip(".")


async def pieces(response: httpx.Response) -> AsyncIterator[bytes]:
    size = 0
    async for piece in response.aiter_bytes():
        size += len(piece)
        if size > _LARGEST_BODY:
            raise Failure(f"sent more than {_LARGEST_BODY >> 20} MB in one reply.")
        yield piece


async def whole(response: httpx.Response) -> bytes:
    return b"".join([piece async for piece in pieces(response)])


def decode(data: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=kind)
    except (ValueError, RecursionError):
        raise garbage() from None


def garbage() -> Failure:
    return Failure("sent a reply that is not in OpenAI's format. Check the URL's path.", 200)


def reason(error: object) -> str:
    """Servers put it in `error.message`, `error`, `message` or `detail`."""
    while isinstance(error, dict):
        error = error.get("error") or error.get("message") or error.get("detail")
    return str(error or "")


def _explanation(body: bytes) -> str:
    try:
        return reason(json.loads(body))
    except (ValueError, RecursionError):
        return "" if body.lstrip().startswith(b"<") else body.decode(errors="replace")


def _encode(body: object) -> bytes:
    """Source files may hold lone surrogates, which servers refuse."""
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")


def _cause(error: BaseException) -> str:
    """The innermost one, which says "Connection refused" where the outer ones say "All attempts failed"."""
    while inner := error.__cause__ or error.__context__:
        if not isinstance(inner, Exception):
            break
        error = inner.exceptions[0] if isinstance(inner, ExceptionGroup) else inner
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno)
    return clip(str(error), 120).rstrip(".") or type(error).__name__


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
