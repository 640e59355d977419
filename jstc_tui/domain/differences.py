"""Two versions of a project, and what running both has shown."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Document, Skipped
from jstc_tui.domain.language import Language


@dataclass(frozen=True)
class Tree:
    folder: Path
    language: Callable[[], Language]  # opened when first asked for
    documents: Callable[[], list[Document]]


@dataclass(frozen=True)
class Versions:
    revision: str
    commit: str
    old: Tree
    new: Tree
    changed: tuple[str, ...]  # the files that differ, or that only one has
    ignored: tuple[str, ...] = ()  # those that the old one had, and that neither sees since Git now ignores them


@dataclass(frozen=True)
class Difference:
    """`old` and `new` say what `code` does, as in "returns 3"."""

    function: str  # an id; a file's path if that no longer loads
    name: str
    file: str
    line: int
    code: str
    old: str
    new: str
    case: Case | None = (
        None  # for the new version, with checks of what the old one did. None if it cannot make the call
    )
    also: tuple[str, ...] = ()  # the names of other functions that differ through the same lines


@dataclass(frozen=True)
class Alteration:
    """Of what can be called."""

    kind: Literal["added", "removed", "renamed", "moved", "signature"]
    file: str
    old: str = ""
    new: str = ""


@dataclass(frozen=True)
class Unreached:
    """Changed lines that no input ran on both versions, and those that ran only in part."""

    file: str
    version: Literal["old", "new"]
    lines: tuple[int, ...]
    partly: tuple[int, ...]


@dataclass(frozen=True)
class Comparison:
    revision: str
    commit: str
    files: tuple[str, ...] = ()  # the sources that changed
    differences: tuple[Difference, ...] = ()
    alterations: tuple[Alteration, ...] = ()
    unreached: tuple[Unreached, ...] = ()
    unsteady: tuple[str, ...] = ()  # the names of functions whose results differ by time or chance alone
    skipped: tuple[Skipped, ...] = ()  # changed sources that could not be run
    inputs: int = 0  # that ran on both versions
    ended: Literal["dry", "deadline", "steps", "stopped", "unchanged"] = "unchanged"
