"""What outlives a process: journals, caches and vector indexes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

T = TypeVar("T")


class Journal(Protocol):
    """The append-only record of one session. An entry outlives the process once `append` returns."""

    @property
    def id(self) -> str: ...

    def append(self, entry: bytes) -> None: ...

    def read(self, start: int = 0) -> list[bytes]: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class SessionInfo:
    id: str
    project: Path
    created: float  # seconds since the epoch
    updated: float
    entries: int
    live: bool  # a process has it open for writing


class Sessions(Protocol):
    """All journals. Wherever an id is taken, a unique prefix will do. Failures are JstcError."""

    def create(self, project: Path) -> Journal: ...

    def open(self, id: str, write: bool) -> Journal:
        """A session has one writer at a time, and any number of readers, which see entries as they are added."""

    def list(self, project: Path | None = None) -> list[SessionInfo]:
        """Newest first."""

    def remove(self, id: str) -> None: ...


class Cache(Protocol):
    """Results that can be computed again. A damaged or outdated entry is a miss."""

    def get(self, key: str, kind: type[T]) -> T | None:
        """`kind` is any type built from dataclasses, tuples, lists, dicts and scalars, or bytes."""

    def put(self, key: str, value: object) -> None: ...


class VectorIndex(Protocol):
    def nearest(self, query: str, k: int) -> list[tuple[int, float]]:
        """Up to `k` (position of the text, cosine similarity), best first."""


class Vectors(Protocol):
    def index(self, texts: Sequence[str]) -> VectorIndex:
        """An index of `texts`, reused across sessions and projects while they and the embedder are the same."""
