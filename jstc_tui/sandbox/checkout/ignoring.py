"""Which paths Git ignores. Git itself is asked, and its files of patterns are read only where it gives no answer."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from jstc_tui import git

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


@dataclass(frozen=True)
class Listed:
    """Git's answer for one repository."""

    paths: frozenset[str]

    def within(self, folder: str) -> Listed:
        return self

    def ignores(self, path: str, is_folder: bool) -> bool:
        return path in self.paths


@dataclass(frozen=True)
class Patterns:
    """They do not know which files are tracked, so they err on the side of ignoring."""

    files: tuple[tuple[str, GitIgnoreSpec], ...]  # with the folder that each applies to; the last one wins

    def within(self, folder: str) -> Patterns:
        file = Path(folder, ".gitignore")
        return Patterns((*self.files, (folder, _rules_in(file)))) if os.path.isfile(file) else self

    def ignores(self, path: str, is_folder: bool) -> bool:
        for folder, rules in reversed(self.files):
            verdict = rules.check_file(path.removeprefix(folder).lstrip("/") + "/" * is_folder).include
            if verdict is not None:
                return verdict
        return False


def ignoring(root: Path) -> Listed | Patterns:
    """For the absolute paths below `root`, as far as the next repository. `within` must be told of each folder."""
    top = next((folder for folder in (root, *root.parents) if os.path.lexists(folder / ".git")), None)
    if top is None:
        return Patterns(())
    listed = git.ignored_paths(root)
    if listed is not None and "./" not in listed:
        return Listed(frozenset(os.path.join(root, path.rstrip("/")) for path in listed))
    files = [(top, git.global_excludes()), (top, _common_folder(top) / "info/exclude")]
    files += [(folder, folder / ".gitignore") for folder in reversed(root.parents) if folder.is_relative_to(top)]
    outer = ((str(folder), _rules_in(file)) for folder, file in files)
    # Patterns that ignore the whole project do not tell its files apart.
    return Patterns(tuple(one for one in outer if not Patterns((one,)).ignores(f"{root}/any", False)))


def _common_folder(top: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that points to it."""
    own = top / (_text(top / ".git").removeprefix("gitdir:").strip() or ".git")
    return own / _text(own / "commondir").strip()


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace")
    except OSError:
        return ""


def _rules_in(file: Path) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec  # not needed for the first paint

    def is_valid(line: str) -> bool:
        """Git passes over a malformed line, where pathspec raises."""
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            return False
        return True

    return GitIgnoreSpec.from_lines(filter(is_valid, _text(file).splitlines()))
