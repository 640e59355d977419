"""One session's entries: a diskcache whose keys count up from 0.

diskcache writes to whatever it opens. So only the writer opens a journal, and readers open a copy.
"""

import fcntl
import os
import shutil
import sqlite3
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from io import FileIO
from pathlib import Path

import diskcache

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.store import DiskError
from jstc_tui.sandbox.scratch import scratch_folder
from jstc_tui.store.rows import DATABASE, FAULTS, Damaged, cause, is_damage, open_rows

_LOCK, _EXTENT = "lock", "extent"
_COUNT_AND_TIME = struct.Struct("<Qd")
_MEMORY = Path("/dev/shm")
_LOCK_TRIES, _LOCK_PAUSE_SECONDS = 25, 0.01
_BUSY_SECONDS = 30
_LONGEST_GAP = 5_000  # lost entries in a row, past which a damaged journal counts as ended


@contextmanager
def explained(action: str, folder: Path) -> Iterator[None]:
    try:
        yield
    except FAULTS as error:
        message = f"Cannot {action} session {folder.name} in {folder.parent}: {cause(error)}. {_remedy(action, error)}"
        raise DiskError(message.strip()) from error


def _remedy(action: str, error: Exception) -> str:
    if is_damage(error):
        return "A new session carries over what can still be read of it."
    if action == "create":
        return "Mend that, or set JSTC_HOME to a folder that can be written."
    return "It holds all that was kept so far: mend that, and continue it with --resume." if action == "write" else ""


def claim(folder: Path) -> FileIO:
    """The right to write. The kernel takes it back when the file closes or its process dies."""
    lock = FileIO(folder / _LOCK, "a")
    for _ in range(_LOCK_TRIES):  # `is_live` holds it for an instant
        if _take(lock, fcntl.LOCK_EX):
            return lock
        time.sleep(_LOCK_PAUSE_SECONDS)
    lock.close()
    raise JstcError(f"Session {folder.name} is in use by another jstc. Quit that one first, or start a new session.")


def is_live(folder: Path) -> bool:
    try:
        with FileIO(folder / _LOCK) as lock:
            return not _take(lock, fcntl.LOCK_SH)
    except OSError:
        return False


def _take(lock: FileIO, mode: int) -> bool:
    try:
        fcntl.flock(lock, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def _copied(folder: Path, lenient: bool = False) -> Iterator[diskcache.Cache]:
    """The journal as it is now. The copy is in memory where there is room, so that a full disk can be read."""
    database, log = folder.absolute() / DATABASE, folder / f"{DATABASE}-wal"
    fits = os.access(_MEMORY, os.W_OK) and shutil.disk_usage(_MEMORY).free > 4 * database.stat().st_size
    with scratch_folder(_MEMORY if fits else None) as copy:
        try:
            _back_up(f"{database.as_uri()}?mode=ro", copy / DATABASE, lenient)
        except sqlite3.OperationalError:
            # SQLite could not make its side files. With nothing in the log, the main file has every entry.
            if log.exists() and log.stat().st_size:
                raise
            _back_up(f"{database.as_uri()}?immutable=1", copy / DATABASE, lenient)
        with open_rows(copy, "none", _BUSY_SECONDS, sqlite_synchronous=0) as rows:
            yield rows


def _back_up(uri: str, copy: Path, lenient: bool) -> None:
    with closing(sqlite3.connect(uri, _BUSY_SECONDS, uri=True)) as source, closing(sqlite3.connect(copy)) as target:
        source.execute(f"PRAGMA writable_schema = {lenient}")  # SQLite then reads a file that has been cut short
        if source.execute("PRAGMA schema_version").fetchone() == (0,):
            raise Damaged("it is empty")  # which diskcache would take for a new one
        target.execute("PRAGMA synchronous = OFF")
        source.backup(target)


def _entries(rows: diskcache.Cache, start: int) -> list[bytes]:
    if (count := len(rows)) in rows:
        raise Damaged("entries are missing")
    try:
        with rows.transact():  # one lock for all
            return [rows[position] for position in range(start, count)]
    except KeyError:
        raise Damaged("entries are missing") from None


def extent(folder: Path) -> tuple[int, float]:
    """How many entries there are, and when the last was added. Zeros if that can no longer be told."""
    with suppress(OSError, struct.error):
        return _COUNT_AND_TIME.unpack((folder / _EXTENT).read_bytes())
    try:
        files = (file.stat() for file in (folder / DATABASE, folder / f"{DATABASE}-wal") if file.exists())
        updated = max((file.st_mtime for file in files if file.st_size), default=0)
        with _copied(folder) as rows:
            count = len(rows)
    except FAULTS:
        return 0, 0
    _note_extent(folder, count, updated, os.O_EXCL)  # unless a writer has got there first
    return count, updated


def _note_extent(folder: Path, count: int, updated: float, flags: int = 0) -> None:
    """So that neither a listing nor an idle watcher has to open the journal."""
    with suppress(OSError), FileIO(os.open(folder / _EXTENT, os.O_WRONLY | os.O_CREAT | flags, 0o600), "w") as file:
        file.write(_COUNT_AND_TIME.pack(count, updated))


class JournalReader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @property
    def id(self) -> str:
        return self._folder.name

    def append(self, entry: bytes) -> None:
        raise JstcError(f"Session {self.id} is open for reading only.")

    def read(self, start: int = 0) -> list[bytes]:
        if start and start == extent(self._folder)[0]:
            return []
        with explained("read", self._folder), _copied(self._folder) as rows:
            return _entries(rows, start)

    def salvage(self) -> list[bytes | None]:
        found: dict[int, bytes] = {}
        position = length = 0
        with suppress(*FAULTS), _copied(self._folder, lenient=True) as rows:
            while position < length + _LONGEST_GAP:
                with suppress(KeyError, *FAULTS):
                    found[position], length = rows[position], position + 1
                position += 1
        return [found.get(position) for position in range(length)]

    def close(self) -> None:
        """A reader holds nothing open."""


class JournalWriter(JournalReader):
    def __init__(self, folder: Path, is_new: bool = False) -> None:
        super().__init__(folder)
        self._turn = threading.Lock()
        with explained("write", folder), ExitStack() as stack:
            self._claim = stack.enter_context(claim(folder))
            # Read first, so that a damaged journal is never written to.
            self._unread = [] if is_new else super().read()
            if not is_new:
                extent(folder)  # while the file's time is still that of its last entry
            self._rows = stack.enter_context(open_rows(folder, "none", _BUSY_SECONDS))
            self._held = stack.pop_all()

    def append(self, entry: bytes) -> None:
        with self._turn, explained("write", self._folder):
            if self._claim.closed:
                raise JstcError(f"Session {self.id} is closed.")
            self._rows[position := len(self._rows)] = entry
            self._unread = []
            _note_extent(self._folder, position + 1, time.time())

    def read(self, start: int = 0) -> list[bytes]:
        entries, self._unread = self._unread, []
        return entries[start:] if entries else super().read(start)

    def close(self) -> None:
        with self._turn:
            self._held.close()
