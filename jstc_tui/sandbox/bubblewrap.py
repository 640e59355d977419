"""The level for Linux: new namespaces, with a file system that holds only the view."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from jstc_tui.sandbox.checkout.walking import Entry, entries_in
from jstc_tui.sandbox.view import View

PROGRAM = "bwrap"

_MOST_REMOUNTS = 400  # each takes longer than the last


def confine(view: View) -> list[str]:
    words = [shutil.which(PROGRAM) or PROGRAM, "--unshare-all", "--die-with-parent", "--new-session"]
    words += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--dir", "/tmp"]
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in view.readable}
    mounts |= {link: ["--symlink", target, str(link)] for link, target in view.links.items() if _is_outside(link, view)}
    mounts |= _hiding(view)
    mounts[view.scratch] = ["--bind", str(view.scratch), str(view.scratch)]
    # Sorted, so that a folder is mounted before what lies within it.
    words += (word for path in sorted(mounts) for word in mounts[path])
    # Most of these are memory that no limit would count. In /proc, uid 0 needs no capability to write.
    for path in (*(path for path, mount in mounts.items() if mount[0] == "--tmpfs"), "/proc", "/dev", "/"):
        words += ["--remount-ro", str(path)]
    return [*words, "--chdir", str(view.project), "--"]


def _is_outside(link: Path, view: View) -> bool:
    return not view.shows(link) and not link.is_relative_to(view.scratch)


def _hiding(view: View) -> dict[Path, list[str]]:
    """A mount cannot remove a name, so its folder is made anew from the others. In a crowded one it is masked."""
    listed = {folder: entries_in(folder) for folder in {path.parent for path in view.hidden}}
    remade: dict[Path, list[Entry]] = {}
    room = _MOST_REMOUNTS
    for folder in sorted(listed, key=lambda folder: (len(listed[folder]), folder)):
        kept = [entry for entry in listed[folder] if Path(entry) not in view.hidden]
        if len(kept) <= room:
            remade[folder], room = kept, room - len(kept)
    mounts = {Path(entry): _remount(entry) for kept in remade.values() for entry in kept}
    mounts |= dict(_masks({path for path in view.hidden if path.parent not in remade}))
    return mounts | {folder: ["--tmpfs", str(folder)] for folder in remade}


def _remount(entry: Entry) -> list[str]:
    if entry.is_symlink():
        return ["--symlink", os.readlink(entry), entry.path]
    return ["--ro-bind-try", entry.path, entry.path]


def _masks(paths: set[Path]) -> Iterator[tuple[Path, list[str]]]:
    """An empty folder, or a device that cannot be opened there. A link leads to what is judged by itself."""
    for path in paths:
        if not path.is_symlink():
            yield path, ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
