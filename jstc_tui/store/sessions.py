"""The folder of sessions. Each is a folder with a journal and a small description."""

import os
import secrets
import shutil
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote_from_bytes, unquote_to_bytes

import msgspec

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.store import DiskError, Journal, SessionInfo, Warn
from jstc_tui.sandbox.scratch import locked
from jstc_tui.store.journal import JournalReader, JournalWriter, claim, explained, extent, is_live
from jstc_tui.store.rows import Damaged

FORMAT = 1
_DESCRIPTION = "session.json"
_DRAFT = "session.json.new"  # its name while the session is being made or removed
_ID_BYTES = 4


@dataclass(frozen=True)
class _Versioned:
    format: int


@dataclass(frozen=True)
class _Description(_Versioned):
    project: str  # percent-encoded, since a path need not be valid UTF-8
    created: float


_Described = TypeVar("_Described", bound=_Versioned)


class DiskSessions:
    def __init__(self, folder: Path, warn: Warn = lambda _: None) -> None:
        self._folder, self._warn = folder, warn

    def create(self, project: Path) -> Journal:
        folder = self._folder / secrets.token_hex(_ID_BYTES)
        description = _Description(FORMAT, quote_from_bytes(bytes(project.resolve())), time.time())
        with explained("create", folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            with locked(self._folder), ExitStack() as undo:
                self._sweep()
                folder.mkdir(mode=0o700)
                undo.callback(shutil.rmtree, folder, ignore_errors=True)
                draft = folder / _DRAFT
                with draft.open("wb") as file:
                    file.write(msgspec.json.encode(description))
                    file.flush()
                    os.fsync(file.fileno())
                journal = JournalWriter(folder, is_new=True)
                undo.callback(journal.close)
                draft.rename(folder / _DESCRIPTION)  # last: a session exists once it has a description
                undo.pop_all()
        return journal

    def open(self, id: str, write: bool) -> Journal:
        folder = self._find(id)
        with suppress(DiskError):  # the journal may be whole all the same, and it names its own format
            if (format := _describe(folder, _Versioned).format) > FORMAT:
                raise JstcError(
                    f"Session {folder.name} was written by a newer jstc, in format {format}; "
                    f"this one reads up to {FORMAT}. Upgrade to open it."
                )
        return JournalWriter(folder) if write else JournalReader(folder)

    def remove(self, id: str) -> None:
        folder = self._find(id)
        with explained("remove", folder), claim(folder), locked(self._folder):
            (folder / _DESCRIPTION).rename(folder / _DRAFT)
            shutil.rmtree(folder)

    def _sweep(self) -> None:
        """Removes what a kill has left of a session that was being made or removed."""
        for folder in self._folder.glob("[0-9a-f]" * 2 * _ID_BYTES):
            with suppress(OSError):
                if (folder / _DRAFT).exists() or not any(folder.iterdir()):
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
            try:
                description = _describe(folder, _Description)
            except DiskError:
                if (folder / _DESCRIPTION).exists():  # or it has just been removed
                    self._warn(
                        f"Session {folder.name} is passed over, since its {_DESCRIPTION} is unreadable. Recover it "
                        "with `jstc sessions export` and `import`, then remove it with `jstc sessions rm`."
                    )
                continue
            owner, created = Path(os.fsdecode(unquote_to_bytes(description.project))), description.created
            if wanted in (None, owner):
                entries, updated = extent(folder)
                updated = max(created, updated)
                sessions.append(SessionInfo(folder.name, owner, created, updated, entries, is_live(folder)))
        return sorted(sessions, key=lambda session: session.created, reverse=True)


def _describe(folder: Path, kind: type[_Described]) -> _Described:
    with explained("read", folder):
        text = (folder / _DESCRIPTION).read_bytes()
        try:
            return msgspec.json.decode(text, type=kind)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Damaged(f"{_DESCRIPTION} is unreadable") from error
