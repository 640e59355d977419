"""Which files of settings, in a project or above it, confined code may see."""

import os
from collections.abc import Iterator
from pathlib import Path

from jstc_tui.sandbox.checkout.walking import walk


def folders_up(project: Path) -> Iterator[Path]:
    """The project's, then those above it as far as its repository reaches. Never the home folder."""
    yield project
    for below, folder in zip((project, *project.parents), project.parents, strict=False):
        if (below / ".git").exists() or Path.home().is_relative_to(folder):
            return
        yield folder


def may_show(file: Path, project: Path) -> bool:
    """Not one that Git ignores, nor a link, which could bring any file into view. Only the way to it is walked."""
    if file.is_symlink() or not file.is_file():
        return False
    file = file.resolve()
    entries = walk(Path(os.path.commonpath([project.resolve(), file])), enters=file.is_relative_to)
    return any(entry.path == str(file) and not ignored for entry, ignored in entries)
