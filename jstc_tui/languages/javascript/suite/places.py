"""The names of files of tests."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from jstc_tui.domain.code import Index
from jstc_tui.languages import naming

TEST_FILE = re.compile(r"(?P<stem>.*?)(\.\d+)?(?P<ending>\.(test|spec)\.[cm]?[jt]s)")


def numbered(folder: Path, stem: str, ending: str) -> Iterator[Path]:
    """Without names that differ from another file's only in letter case, which some systems cannot tell apart."""
    present = {path.name.lower(): path.name for path in folder.glob("*")}
    names = (name + ending for name in naming.numbered(stem, ".{}"))
    return (folder / name for name in names if present.get(name.lower(), name) == name)


def stem_for(source: str, index: Index) -> str:
    """The shortest of its name, its folders with its name, and all with the extension that no other source has."""
    own, name = _stems(source), PurePosixPath(source).stem.lower()
    rivals = [_stems(path) for path in {source, *index.paths} if _cleaned(name) in _cleaned(path.lower())]
    claims = Counter(stem for stems in rivals for stem in {stem.lower() for stem in stems})
    # A file at the top keeps its plain name, which no longer name can take from it.
    if own[0] == own[1] and [stems[1].lower() for stems in rivals].count(own[0].lower()) == 1:
        return own[0]
    return next((stem for stem in own if claims[stem.lower()] == 1), own[-1])


def renamed(path: Path, old: str, source: str, index: Index) -> Iterator[Path]:
    """For a file of tests whose import of `old` now leads to `source`. There are none unless it is named after that."""
    name = TEST_FILE.fullmatch(path.name)
    if name and name["stem"] in _stems(old) and (stem := stem_for(source, index)) != name["stem"]:
        yield from numbered(path.parent, stem, name["ending"])


def _stems(file: str) -> list[str]:
    path = PurePosixPath(file)
    return [_cleaned(name) or "module" for name in (path.stem, str(path.with_suffix("")), file.replace(".", "-"))]


def _cleaned(name: str) -> str:
    """Runners read some characters in a file's name as patterns."""
    return re.sub(r"[^\w.]+", "-", name).strip(".-")
