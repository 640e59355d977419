"""What keeps indexing quick: cache keys that change with the adapter's own code, and a rest for the collector."""

import gc
import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.store import Cache
from jstc_tui.languages.javascript.host import HARNESS, Host

T = TypeVar("T")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def stamp(path: Path | str) -> tuple[int, ...]:
    """Changes when a file is touched, and when a file or folder comes or goes."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return (0,) if stat.S_ISDIR(status.st_mode) else (status.st_mtime_ns, status.st_ctime_ns, status.st_size)


@cache
def _version() -> str:
    code = [*HARNESS.parent.glob("analysis/*.py"), *HARNESS.rglob("*.*")]
    return digest(b"".join(file.read_bytes() for file in sorted(code)))


def key_for(*parts: object) -> str:
    return f"analysis:{_version()}:{digest(repr(parts).encode())}"


def cached(store: Cache, key: str, kind: type[T], compute: Callable[[], T]) -> T:
    value = store.get(key, kind)
    if value is None:
        store.put(key, value := compute())
    return value


def cached_each(
    store: Cache, keys: Mapping[str, str], kind: type[T], compute: Callable[[list[str]], Iterable[T]]
) -> dict[str, T]:
    """`keys` is by path. All the paths that the cache lacks are computed at once."""
    results = {path: known for path, key in keys.items() if (known := store.get(key, kind))}
    missing = [path for path in keys if path not in results]
    for path, result in zip(missing, compute(missing) if missing else (), strict=True):
        store.put(keys[path], result)
        results[path] = result
    return results


def ask_compiler(host: Host, script: str, request: object, kind: type[T], purpose: str, stop: Stop) -> T:
    """For a script of harness/compiler.cjs. Its answer is reused until something that it looked at has changed."""
    key = key_for(script, host.project, request)
    reply: Any = tuple[kind, list[str]]  # type: ignore[valid-type]
    known = host.cache.get(key, reply)
    if known is None or host.cache.get(f"{key}:state", str) != _state(known[1]):
        known = host.ask(script, request, reply, purpose, stop)
        host.cache.put(key, known)
        host.cache.put(f"{key}:state", _state(known[1]))
    answer: T = known[0]
    return answer


def _state(paths: list[str]) -> str:
    return digest(repr([stamp(path) for path in paths]).encode())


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
