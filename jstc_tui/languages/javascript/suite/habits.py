"""What the project's own tests show of where a test goes and what it is called. The runner has the last word."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from jstc_tui.domain.generated import has_header
from jstc_tui.languages.javascript.analysis.files import is_test
from jstc_tui.languages.javascript.suite.places import TEST_FILE
from jstc_tui.languages.project_files import project_files, text_of

_SAMPLED_FILES = 60
_DECLARES_TESTS = re.compile(r"^\s*(describe|it|test|suite)[.(]", re.MULTILINE)
_DRIVES_A_BROWSER = re.compile(r"@playwright/test|\bcy\.\w+\(")
_TEST_FOLDER = re.compile(r"_*(tests?|specs?)_*")


class Naming(NamedTuple):
    prefix: str
    mark: str  # between the stem and the extension

    def of(self, stem: str, extension: str) -> str:
        return f"{self.prefix}{stem}{self.mark}{extension}"


@dataclass(frozen=True)
class Arrangement:
    """Tests are all in `base`, or else in folders that repeat those below `sources`, and then in `inner`."""

    base: Path
    sources: Path | None = None
    inner: str = ""

    def folder_for(self, source_folder: Path) -> Path | None:
        if self.sources is None:
            return self.base
        if not source_folder.is_relative_to(self.sources):
            return None
        return self.base / source_folder.relative_to(self.sources) / self.inner


def own_tests(project: Path) -> dict[Path, str]:
    """A sample of those that people wrote, with their texts."""
    paths = [
        project / path for path in project_files(project) if is_test(path) and TEST_FILE.fullmatch(Path(path).name)
    ]
    found = {}
    for path in sorted(paths, key=lambda path: path.name):  # which spreads the sample over the folders
        text = text_of(path)
        if _DECLARES_TESTS.search(text) and not has_header(text) and not _DRIVES_A_BROWSER.search(text):
            found[path] = text
        if len(found) == _SAMPLED_FILES:
            break
    return found


def habits(project: Path, tests: Mapping[Path, str], source_folders: Set[Path]) -> list[tuple[Arrangement, Naming]]:
    """The most common first."""
    votes: Counter[tuple[Arrangement, Naming]] = Counter()
    for path in tests:
        name = TEST_FILE.fullmatch(path.name)
        assert name
        arrangement = next(_arrangements(project, path.parent, source_folders), Arrangement(path.parent))
        naming = Naming(name["prefix"] or "", name["mark"] or "")
        # A lone test.js says nothing of what a second file would be called.
        if any(naming) or any(map(_TEST_FOLDER.fullmatch, path.parent.relative_to(project).parts)):
            votes[arrangement, naming] += 1
    return [habit for habit, _ in votes.most_common()]


def _arrangements(project: Path, folder: Path, source_folders: Set[Path]) -> Iterator[Arrangement]:
    if folder in source_folders:
        yield Arrangement(project, project)
    if folder.parent != project and folder.parent in source_folders and _TEST_FOLDER.fullmatch(folder.name):
        yield Arrangement(project, project, folder.name)
    steps = folder.relative_to(project).parts
    for start in range(1, len(steps)):
        for source in sorted(source_folders):
            if source.relative_to(project).parts[start - len(steps) :] == steps[start:]:
                yield Arrangement(project.joinpath(*steps[:start]), source.parents[len(steps) - start - 1])
