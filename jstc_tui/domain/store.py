"""What outlives a process: journals, caches and vector indexes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from jstc_tui.domain.errors import JstcError

T = TypeVar("T")
Warn = Callable[[str], None]  # hears of a fault that costs only time; it may be called on any thread


class DiskError(JstcError):
    """A disk is full, read-only or damaged. No function is to blame, so the run stops."""


class Overtaken(JstcError):
    """A file changed between planning a write and making it."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} has just changed, so nothing was written. Save again.")
        self.path = path


class Journal(Protocol):
    """The append-only record of one session. An entry outlives the process once `append` returns."""

    @property
    def id(self) -> str: ...

    def append(self, entry: bytes) -> None: ...

    def read(self, start: int = 0) -> list[bytes]: ...

    def salvage(self) -> list[bytes | None]:
        """What can still be read of a damaged journal, with None in the place of each lost entry."""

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
