"""Sends a request or a command line through a framework's own test client, as domain/entries.py describes them."""

from __future__ import annotations

import contextlib
import functools
import importlib
import io
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote, urlencode

from . import contacts
from .arrangements import application
from .errors import THROWN_ON_REQUEST, error_kind, error_text
from .frameworks import MOUNTED, framework_of
from .frameworks.fastapi import OVERRIDES, dependency_of
from .world import World

COST = 3000  # of one request or command, in the worker's rough microseconds
_THREAD_SECONDS = 1.0


@functools.cache
def _compiled(template: str) -> Callable[..., Any]:
    namespace: dict[str, Any] = {}
    code = template.format("a", "b", "c")
    exec(f"def run(a, b=None, c=None): {'' if ' = ' in code else 'return '}{code}", namespace)
    return namespace["run"]  # type: ignore[no-any-return]


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Reply:
    """Its attributes are those of the neutral parts that it has."""

    status: int

    def __init__(self, kind: str, parts: dict[str, Any]) -> None:
        self.kind, self.parts = kind, parts
        vars(self).update(parts)

    def __repr__(self) -> str:
        return repr(self.parts)


class Driver:
    def __init__(self, word: str, target: Any, undoings: contextlib.ExitStack) -> None:
        self._framework, is_ready = framework_of(word)
        target = application(self._framework.name, target) if word.endswith(MOUNTED) else target
        self._target, self._undoings = target, undoings
        module, _, name = self._framework.client_class.rpartition(".")
        cls = getattr(importlib.import_module(module), name)
        self._client = target if is_ready else _compiled(self._framework.client)(target, cls)

    def send(self, label: str, args: list[Any], named: dict[str, Any]) -> Reply:
        raise NotImplementedError

    def _read(self, response: Any, part: str) -> Any:
        return _compiled("{0}." + self._framework.parts[part])(response)


class HttpClient(Driver):
    def send(self, label: str, args: list[Any], named: dict[str, Any]) -> Reply:
        method, _, template = label.partition(" ")
        values = iter(args)
        path = re.sub(r":\w+", lambda _: quote(_text(next(values)), safe="@"), template)
        query = urlencode([(key, _text(one)) for key, given in named.pop("query", {}).items() for one in _each(given)])
        with self._framework.swallowed(self._client) as errors, _serving():
            response = getattr(self._client, method.lower())(
                path + "?" * bool(query) + query, **self._sent(label, named)
            )
        if accident := next((error for error in errors if error_kind(error) == "accident"), None):
            raise accident
        reply = Reply("reply", dict(self._parts(response)))
        is_unexplained = reply.status == 500 and self._framework.hides_errors(self._client)
        if is_unexplained or not all(hasattr(error, THROWN_ON_REQUEST) for error in errors):
            # What it lacks here, such as a server, the user may have.
            cause = next((error for error in errors if not hasattr(error, THROWN_ON_REQUEST)), None)
            raise TypeError("the route crashes" + (f" with {error_text(cause)}" if cause else "")) from cause
        return reply

    def _sent(self, label: str, named: dict[str, Any]) -> dict[str, Any]:
        """The client's own arguments. It also sets the cookies and the overrides."""
        framework = self._framework
        keywords: dict[str, Any] = _compiled(f"dict({framework.no_redirect})")(None)
        for name, value in named.items():
            if name == "cookies":
                for key, cookie in value.items():
                    _compiled(framework.set_cookie)(self._client, key, _text(cookie))
            elif name in framework.keywords:
                sent = value if name == "body" else {key: _text(one) for key, one in value.items()}
                keywords.update(_compiled(f"dict({framework.keywords[name]})")(sent))
            else:
                self._override(dependency_of(self._client.app, label, name), value)
        return keywords

    def _override(self, dependency: Any, value: Any) -> None:
        overrides = getattr(self._client.app, OVERRIDES)
        overrides[dependency] = lambda: value
        self._undoings.callback(overrides.pop, dependency, None)

    def _parts(self, response: Any) -> Iterator[tuple[str, Any]]:
        yield "status", self._read(response, "status")
        if "location" in response.headers:
            yield "location", self._read(response, "location")
        with contextlib.suppress(ValueError, AttributeError):  # a body that is empty, binary or a stream
            if self._framework.is_own_page(response):
                return
            if "json" in response.headers.get("content-type", ""):
                yield "body", self._read(response, "body")
            elif text := self._read(response, "text"):
                yield "text", text


@contextlib.contextmanager
def _serving() -> Iterator[None]:
    """The threads in which a client runs the application may outlast the reply by a moment."""
    earlier, contacts.Guard.serving = set(threading.enumerate()), True
    try:
        yield
    finally:
        contacts.Guard.serving = False
        for thread in set(threading.enumerate()) - earlier:
            if thread.name.startswith(("AnyIO", "asyncio")):
                thread.join(_THREAD_SECONDS)


class _Typed(io.BytesIO):
    wanted_more = False

    def read1(self, size: int | None = -1) -> bytes:
        data = super().read1(size)
        self.wanted_more |= not data
        return data


class CommandRunner(Driver):
    def send(self, label: str, args: list[Any], named: dict[str, Any]) -> Reply:
        words = label.split()[1:]
        for flag, given in named.items():
            for value in _each(given):
                words += [flag] if value is True else [] if value is None or value is False else [flag, _text(value)]
        words += (_text(value) for given in args for value in _each(given))
        typed = _Typed("".join(f"{line}\n" for line in World.lines).encode())
        result = self._client.invoke(self._target, words, input=typed)
        for contact in [one for one in contacts.contacts if one[0] == "reads" and one[1].endswith("_COMPLETE")]:
            del contacts.contacts[contact]  # only a shell sets it, while it completes that very command
        if typed.wanted_more and result.exit_code:
            World.uses.add("input")
            raise EOFError("it asks for input")
        if isinstance(result.exception, Exception):  # an error that escapes is no exit code to pin
            raise result.exception if error_kind(result.exception) == "accident" else TypeError("the command crashes")
        parts = {part: self._read(result, part) for part in self._framework.parts}
        if not parts["text"] or parts["text"].startswith("Usage: "):  # Click's wording
            del parts["text"]
        return Reply("exit", parts)
