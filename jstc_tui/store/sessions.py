"""The folder of sessions. Each is a folder with a journal and a small description."""

import os
import secrets
import shutil
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes

import msgspec

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.store import Journal, SessionInfo
from jstc_tui.store.journal import JournalReader, JournalWriter, claim, explained, extent, is_live
from jstc_tui.store.rows import Damaged

FORMAT = 1
_DESCRIPTION = "session.json"
_ID_BYTES = 4


@dataclass(frozen=True)
class _Versioned:
    format: int


@dataclass(frozen=True)
class _Description(_Versioned):
    project: str  # percent-encoded, since a path need not be valid UTF-8
    created: float


class DiskSessions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def create(self, project: Path) -> Journal:
        folder = self._folder / secrets.token_hex(_ID_BYTES)
        description = _Description(FORMAT, quote_from_bytes(bytes(project.resolve())), time.time())
        with explained("create", folder), ExitStack() as undo:
            folder.mkdir(mode=0o700, parents=True)
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
            journal = JournalWriter(folder)
            undo.callback(journal.close)
            # Last, and by rename: a session exists once it has a description.
            with (folder / f"{_DESCRIPTION}.new").open("wb", buffering=0) as draft:
                draft.write(msgspec.json.encode(description))
                os.fsync(draft.fileno())
            os.rename(draft.name, folder / _DESCRIPTION)
            undo.pop_all()
        return journal

    def open(self, id: str, write: bool) -> Journal:
        folder = self._find(id)
        _describe(folder)
        reader = JournalReader(folder)
        if not write:
            return reader
        reader.read()  # diskcache would take an emptied database for a new one
        return JournalWriter(folder)

    def remove(self, id: str) -> None:
        folder = self._find(id)
        with explained("remove", folder), claim(folder):
            (folder / _DESCRIPTION).unlink()
            shutil.rmtree(folder)

    def _folders(self) -> list[Path]:
        return sorted(path.parent for path in self._folder.glob(f"*/{_DESCRIPTION}"))

    def _find(self, prefix: str) -> Path:
        matches = [folder for folder in self._folders() if prefix and folder.name.startswith(prefix)]
        if not matches:
            raise JstcError(f"There is no session {prefix!r}. `jstc sessions` lists them.")
        if len(matches) > 1:
            raise JstcError(f"{prefix!r} could mean several sessions: {', '.join(path.name for path in matches)}.")
        return matches[0]

    def list(self, project: Path | None = None) -> list[SessionInfo]:
        wanted = project and project.resolve()
        sessions = []
        for folder in self._folders():
            with suppress(JstcError):  # opening it by id says what is wrong
                description = _describe(folder)
                owner, created = Path(os.fsdecode(unquote_to_bytes(description.project))), description.created
                if wanted in (None, owner):
                    entries, updated = extent(folder)
                    sessions.append(
                        SessionInfo(folder.name, owner, created, max(created, updated), entries, is_live(folder))
                    )
        return sorted(sessions, key=lambda session: session.created, reverse=True)


def _describe(folder: Path) -> _Description:
    with explained("read", folder):
        text = (folder / _DESCRIPTION).read_bytes()
        try:
            if msgspec.json.decode(text, type=_Versioned).format > FORMAT:
                raise JstcError(f"Session {folder.name} was written by a newer jstc. Upgrade to open it.")
            return msgspec.json.decode(text, type=_Description)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Damaged(f"{_DESCRIPTION} is unreadable") from error
