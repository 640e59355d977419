"""Which of a run's texts another machine would repeat."""

import re
from pathlib import PurePosixPath

from jstc_tui.domain.snapshot import Snapshot

_LONGEST_PATTERN = 60
_HALF_A_CHARACTER = r"[\ud800-\udfff]"
_FOLDERS = r"\S*[/\\]\S*(?=[/\\])"
_SPECIAL = re.compile(r"[][.*+?^${}()|\\]")


class Portability:
    def __init__(self, snapshot: Snapshot) -> None:
        self._folder = snapshot.folder
        above = (str(folder) for folder in PurePosixPath(snapshot.project).parents if len(folder.parts) > 2)
        paths = sorted({snapshot.folder, snapshot.project, *above, *snapshot.paths} - {"", "/"}, key=len, reverse=True)
        whole_paths = (rf"{re.escape(path)}(?![\w-])" for path in paths)
        self._local = "|".join(filter(None, (*whole_paths, snapshot.noise, _HALF_A_CHARACTER)))

    def allows(self, text: str) -> bool:
        return not re.search(self._local, text)

    def is_above_folder(self, text: str) -> bool:
        """Whether it is one of those that hold the test's own, as whatever takes a path apart would show."""
        return text not in ("", "/") and self._folder.startswith(f"{text}/")

    def masked(self, text: str) -> str:
        """With an ellipsis for each stretch that another machine would not repeat."""
        return re.sub(self._local, "…", text)

    def temporary_name(self, text: str) -> str:
        """Its name in the test's own folder, if it is a plain path there."""
        name = text.removeprefix(f"{self._folder}/") if self._folder else text
        return name if name != text and re.fullmatch(r"\.?\w[\w.!@+-]*(/\.?\w[\w.!@+-]*)*", name) else ""

    def pattern(self, text: str) -> str:
        """For its longest stretch that any machine would repeat. Empty if there is none to speak of."""
        marked = re.sub(self._local, "\0", text)
        stretches = (part.strip() for part in re.split(rf"<[^<>\0]*\0[^<>]*>+|{_FOLDERS}|[\n\0]", marked))
        best = max(filter(str.isprintable, stretches), key=len, default="")
        if len(best) > _LONGEST_PATTERN:  # it ends after a sentence or a word, if one ends late enough
            cuts = (best[:_LONGEST_PATTERN].rpartition(mark)[0] for mark in (". ", " "))
            best = next((cut for cut in cuts if 2 * len(cut) > _LONGEST_PATTERN), best[:_LONGEST_PATTERN])
        return _SPECIAL.sub(r"\\\g<0>", best) if len(best) > 2 else ""
