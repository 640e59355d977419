"""What keeps indexing quick: cache keys that change with the analyser's own code, and a rest for the collector."""

import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar

from jstc_tui.domain.store import Cache
from jstc_tui.languages.javascript.host import HARNESS

T = TypeVar("T")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cache
def _version() -> str:
    code = [
        *Path(__file__).parent.glob("*.py"),
        *HARNESS.glob("reflect*.cjs"),
        *HARNESS.glob("compile*.cjs"),
        *(HARNESS / name for name in ("guard.cjs", "places.cjs")),
    ]
    return digest(b"".join(file.read_bytes() for file in sorted(code)))


def key_for(*parts: object) -> str:
    return f"analysis:{_version()}:{digest(repr(parts).encode())}"


def cached(store: Cache, key: str, kind: type[T], compute: Callable[[], T]) -> T:
    value = store.get(key, kind)
    if value is None:
        store.put(key, value := compute())
    return value


@contextmanager
def collector_paused() -> Iterator[None]:
    """Indexing makes a great many objects that all stay alive. Searching them for garbage took half of a reopen."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
