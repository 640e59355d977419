"""What the engine needs from outside. Each is called when first needed, so that opening a session is instant."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.code import Document
from jstc_tui.domain.differences import Versions
from jstc_tui.domain.language import Language
from jstc_tui.domain.model import Model
from jstc_tui.domain.store import Sessions, Vectors


@dataclass(frozen=True)
class Ports:
    project: Path
    sessions: Sessions
    language: Callable[[], Language]
    vectors: Callable[[], Vectors]
    model: Callable[[str | None], Model | None]
    installed_models: Callable[[], list[str]]
    changed_lines: Callable[[str], dict[str, list[range]]]  # by file, since a revision
    versions: Callable[[str], AbstractContextManager[Versions]]  # the project at a revision, and as it is
    close: Callable[[], None] = lambda: None
    warnings: Callable[[], list[str]] = list  # from adapters, since it was last called
    documents: Callable[[], list[Document]] = list
