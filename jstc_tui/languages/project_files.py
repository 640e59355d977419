"""Walks a project as Git sees it, and reads what its files say."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from jstc_tui.sandbox.checkout.walking import Entry, walk


def project_files(root: Path, enters: Callable[[str], bool] = lambda _: True) -> Iterator[str]:
    """Relative paths, without hidden and ignored files, links and installed dependencies.

    A folder's own files come before those of the folders in it. `enters` is asked about each folder, as "a/b/".
    """
    top = os.path.join(os.path.realpath(root), "")

    def is_wanted(folder: Entry) -> bool:
        return not folder.name.startswith((".", "__pycache__")) and enters(folder.path.removeprefix(top) + "/")

    for entry, ignored in walk(Path(top), is_wanted):
        path = entry.path.removeprefix(top)
        if not ignored and not entry.name.startswith(".") and entry.is_file(follow_symlinks=False):
            yield from [path] * path.isprintable()


def text_of(path: Path) -> str:
    """For searching, with Unix line ends. Empty if there is no such file, or it cannot be read."""
    try:
        return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        return ""
