"""The names of files of tests."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from jstc_tui.domain.code import Index
from jstc_tui.languages import naming
from jstc_tui.languages.detection import SUFFIXES

_MOST_IN_SERIES = 20
# Any script but a file of fixtures: in a folder for tests, a project need not mark their names.
TEST_FILE = re.compile(
    r"(?!support(\.\d+)?\.(cjs|d\.cts)$)(?P<prefix>test[-_])?(?P<stem>.*?)(\.\d+)?"
    r"(?P<ending>(?P<mark>(\.(unit|int|integration))?[._-](tests?|spec)|(?<=[a-z])(Test|Spec))?\.[cm]?[jt]sx?)"
)


def numbered(folder: Path, stem: str, ending: str) -> Iterator[Path]:
    """Without names that differ from another file's only in letter case, which some systems cannot tell apart."""
    present = {path.name.lower(): path.name for path in folder.glob("*")}
    names = (name + ending for name in naming.numbered(stem, ".{}"))
    return (folder / name for name in names if present.get(name.lower(), name) == name)


def stem_for(source: str, index: Index, among_siblings: bool = False) -> str:
    """The shortest of its name, its folders with its name, and all with the extension that no other source has."""
    file, paths = PurePosixPath(source), {source, *index.paths}
    if among_siblings:
        source, paths = file.name, {one.name for one in map(PurePosixPath, paths) if one.parent == file.parent}
    own, name = _stems(source), file.stem.lower()
    rivals = [_stems(path) for path in paths if _cleaned(name) in _cleaned(path.lower())]
    claims = Counter(stem for stems in rivals for stem in {stem.lower() for stem in stems})
    # A file at the top keeps its plain name, which no longer name can take from it.
    if own[0] == own[1] and [stems[1].lower() for stems in rivals].count(own[0].lower()) == 1:
        return own[0]
    return next((stem for stem in own if claims[stem.lower()] == 1), own[-1])


def with_stem(name: str, stem: str) -> str:
    parts = TEST_FILE.fullmatch(name)
    return f"{parts['prefix'] or ''}{stem}{parts['ending']}" if parts else name


def is_named_after(path: Path, source: str) -> bool:
    name = TEST_FILE.fullmatch(path.name)
    names = (
        (source, f"{source}.js", f"{source}/index.js")
        if PurePosixPath(source).suffix not in SUFFIXES["javascript"]
        else (source,)
    )
    stems = {stem for one in names for spelling in (one, PurePosixPath(one).name) for stem in _stems(spelling)}
    return name is not None and not stems.isdisjoint({name["stem"], f"{name['prefix']}{name['stem']}"})


def beside(path: Path) -> Iterator[Path]:
    """The names of its series, from the first."""
    name = TEST_FILE.fullmatch(path.name)
    assert name
    return numbered(path.parent, (name["prefix"] or "") + name["stem"], name["ending"])


def renamed(path: Path, old: Path, source: Path, root: Path, index: Index) -> Iterator[Path]:
    """For a file of tests whose import of `old` now leads to `source`. There are none unless it is named after that.

    One that stood beside its source, or in `__tests__` there, goes along.
    """
    inner = {old.parent: "", old.parent / "__tests__": "__tests__"}.get(path.parent)
    folder = path.parent if inner is None else source.parent / inner
    name = with_stem(path.name, stem_for(os.path.relpath(source, root), index, among_siblings=inner is not None))
    if is_named_after(path, os.path.relpath(old, root)) and path not in islice(beside(folder / name), _MOST_IN_SERIES):
        yield from beside(folder / name)


def _stems(file: str) -> list[str]:
    path = PurePosixPath(file)
    return [_cleaned(name) or "module" for name in (path.stem, file.removesuffix(path.suffix), file.replace(".", "-"))]


def _cleaned(name: str) -> str:
    """Runners read some characters in a file's name as patterns."""
    return re.sub(r"[^\w.]+", "-", name).strip(".-")
