"""diskcache made safe: every value is checksummed bytes, kept in its row."""

import sqlite3
import zlib
from pathlib import Path

import diskcache

DATABASE = "cache.db"
FAULTS = (OSError, sqlite3.Error, diskcache.Timeout)

_INLINE = 1  # diskcache's mode for a value that is kept in its row
_CHECKSUM_BYTES = 4


class Damaged(sqlite3.DatabaseError):
    """The database opens, but does not hold what was written."""


def _checksum(value: bytes) -> bytes:
    return zlib.crc32(value).to_bytes(_CHECKSUM_BYTES)


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    """The stock class unpickles any row that asks for it, and reads or deletes any file that a row names."""

    def get(self, key: object, raw: bool) -> object:
        return key

    def store(self, value: bytes, read: bool, key: object = None) -> tuple[int, int, None, bytes]:
        return 0, _INLINE, None, _checksum(value) + value

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> bytes:
        if not isinstance(value, bytes) or not value.startswith(_checksum(entry := value[_CHECKSUM_BYTES:])):
            raise Damaged("an entry fails its checksum")
        return entry

    def remove(self, file_path: str) -> None:
        """No row has a file."""


def open_rows(folder: Path, eviction_policy: str, timeout: float, sqlite_synchronous: int = 1) -> diskcache.Cache:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    settings = {"eviction_policy": eviction_policy, "sqlite_synchronous": sqlite_synchronous}
    try:
        # A mapped file turns a failing disk into SIGBUS.
        rows = diskcache.Cache(folder, timeout, _BytesOnly, sqlite_mmap_size=0, **settings)
        len(rows)
    except (LookupError, TypeError, ValueError, AttributeError) as error:  # diskcache trusts its settings table
        raise Damaged("its settings are unreadable") from error
    return rows


def is_damage(error: Exception) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    return isinstance(error, Damaged) or name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"))


def cause(error: Exception) -> str:
    """The fault in a user's words."""
    name = getattr(error, "sqlite_errorname", "")
    if isinstance(error, OSError):
        return (error.strerror or str(error)).lower()
    if is_damage(error):
        return f"it is damaged ({error})"
    if name in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE"):
        return "no space left on device"
    if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
        return "its folder is read-only, or its database is missing"
    return "another process keeps it locked" if isinstance(error, diskcache.Timeout) else str(error)
