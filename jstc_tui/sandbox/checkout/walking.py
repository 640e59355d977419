"""Walks folders, without following links or entering what is installed."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from jstc_tui.sandbox.checkout.ignoring import Listed, Patterns, ignoring

Entry = os.DirEntry[str]

_DEPENDENCIES = frozenset({"node_modules", "bower_components", "jspm_packages", "site-packages", "__pypackages__"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


def is_folder(entry: Entry) -> bool:
    return entry.is_dir(follow_symlinks=False)


def is_installed(entry: Entry) -> bool:
    if entry.name in _DEPENDENCIES:
        return True
    return os.path.isdir(entry) and any(os.path.lexists(f"{entry.path}/{mark}") for mark in _ENVIRONMENT_MARKS)


def entries_in(folder: str | Path | Entry) -> list[Entry]:
    """Files first. None of a folder that cannot be listed."""
    try:
        return sorted(os.scandir(os.fspath(folder)), key=lambda entry: (is_folder(entry), entry.name))
    except OSError:
        return []


def below(top: Entry) -> Iterator[Entry]:
    """`top` and all within it, the nearest first."""
    pending = [top]
    for entry in pending:
        yield entry
        if _can_enter(entry):
            pending += entries_in(entry)


def walk(root: Path, enters: Callable[[Entry], bool] = lambda _: True) -> Iterator[tuple[Entry, bool]]:
    """Each entry below the absolute `root`, and whether Git ignores it. An ignored folder is not entered."""
    return _walk(str(root), ignoring(root), enters)


def _walk(folder: str, rules: Listed | Patterns, enters: Callable[[Entry], bool]) -> Iterator[tuple[Entry, bool]]:
    rules = rules.within(folder)
    for entry in entries_in(folder):
        ignored = entry.name != ".git" and rules.ignores(entry.path, is_folder(entry))
        yield entry, ignored
        if not ignored and _can_enter(entry) and enters(entry):
            is_repository = os.path.lexists(f"{entry.path}/.git")
            yield from _walk(entry.path, ignoring(Path(entry)) if is_repository else rules, enters)


def _can_enter(entry: Entry) -> bool:
    return is_folder(entry) and entry.name != ".git" and not is_installed(entry)
