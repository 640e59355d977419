"""Reads and writes files of tests, keeping every byte that jstc has no reason to change."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.generated import check_folder
from jstc_tui.domain.store import DiskError, Overtaken
from jstc_tui.domain.suite import FileChange
from jstc_tui.sandbox.scratch import scratch_folder

_BOM = "\ufeff"


def read(path: Path) -> str | None:
    try:
        return path.read_bytes().decode(errors="surrogateescape")
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except OSError as error:
        raise JstcError(f"Cannot read {path}: {error.strerror}.") from error


def plain(saved: str) -> str:
    return saved.removeprefix(_BOM).replace("\r\n", "\n")


def like(saved: str | None, text: str) -> str | None:
    """`text` with the line ends and the byte order mark of the file that it replaces. None if it is empty."""
    if not text or saved is None:
        return text or None
    return _BOM * saved.startswith(_BOM) + (text.replace("\n", "\r\n") if "\r\n" in saved else text)


def apply(changes: Sequence[FileChange]) -> None:
    """In order. Every file is written aside first, so that a full disk changes none."""
    if not changes:
        return
    for change in changes:
        check_folder(change.path.parent)
        if change.path.is_symlink():
            raise JstcError(f"{change.path} is a symbolic link, and jstc never writes through one. Remove it.")
    folder = changes[0].path.parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder) as aside:
            texts = {change.path: change.after for change in changes if change.after is not None}
            staged = {path: _stage(aside / str(at), text, path) for at, (path, text) in enumerate(texts.items())}
            for change in changes:
                if read(change.path) not in (change.before, change.after):
                    raise Overtaken(change.path)
            for path, file in staged.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                file.replace(path)
            # Removals come last: a failure must not leave a test in neither file.
            for path in {change.path for change in changes} - staged.keys():
                path.unlink(missing_ok=True)
    except OSError as error:
        raise DiskError(
            f"Cannot save tests in {folder}: {error.strerror}. The session keeps them: mend that or choose another "
            "folder with --out, and run again."
        ) from error


def _stage(path: Path, text: str, target: Path) -> Path:
    with path.open("wb") as file:
        file.write(text.encode(errors="surrogateescape"))
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave an empty file in the old one's place
    if target.exists():
        shutil.copymode(target, path)
    return path
