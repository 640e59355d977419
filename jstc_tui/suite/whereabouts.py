"""Works out, from names alone, where the code went that saved tests can no longer reach."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from jstc_tui.domain.code import SourceFile
from jstc_tui.domain.suite import Block, Key, Suite
from jstc_tui.git import left_out_paths
from jstc_tui.sandbox.checkout.walking import walk
from jstc_tui.suite import disk
from jstc_tui.suite.files import SavedFile, subject_of

_MOST_GUESSES = 3  # for one function, since each costs a run


@dataclass(frozen=True)
class Stray:
    """A test with an import that no longer leads to what it needs."""

    path: Path
    test: str
    module: str
    name: str  # of what it tests there. Empty where it only needs the module on the way
    is_gone: bool  # the module, and not only that name


class Whereabouts:
    def __init__(self, project: Path, suite: Suite, files: Sequence[SavedFile]) -> None:
        self._project, self._suite, self._files, self._index = project, suite, files, suite.index
        self._offered: dict[str, set[str]] = defaultdict(set)  # by source: what it defines or passes on
        self._public: dict[str, set[str]] = defaultdict(set)
        for function in self._index.functions:
            self._offered[function.file].update(function.name.split("."))
            self._offered[function.access.module if function.access else function.file].update(function.name.split("."))
            self._public[function.file].update(function.name.split(".")[:1] * function.public)
        for source in self._index.files:
            self._offered[source.path].update(name for name, _ in source.exports)

    def destinations(self, failing: Set[Key], refuted: Set[tuple[str, str]]) -> dict[Stray, SourceFile | None]:
        """None for a test whose code is gone. `refuted` pairs a module with a source where none of its tests passed."""
        strays = [stray for file in self._files for stray in self._strays(file, failing)]
        names: dict[str, set[str]] = defaultdict(set)
        for stray in strays:
            names[stray.module] |= {stray.name} - {""}
        homes = {
            (module, name): next(self._homes(module, name, names[module], refuted), None)
            for module, name in {(stray.module, stray.name) for stray in strays}
        }
        found = {}
        for stray in strays:
            home = homes[stray.module, stray.name]
            if home is None and not stray.name:  # It follows most of the module's own tests.
                others = Counter(
                    one for (module, _), one in sorted(homes.items(), key=str) if one and module == stray.module
                )
                home = next((one for one, _ in others.most_common()), None)
            if home or (stray.is_gone and not self._may_exist(stray.module, names[stray.module])):
                found[stray] = home
        return found

    def _strays(self, file: SavedFile, failing: Set[Key]) -> Iterator[Stray]:
        is_whole = all(use.source for use in file.uses)
        for block in file.blocks.values():
            if is_whole and (file.path, block.name) not in failing:
                continue
            uses, name = [use for use in file.uses if not use.names.isdisjoint(block.words)], subject_of(block)
            is_at_hand = any(name in self._offered[use.source] for use in uses)
            main = max(uses, key=lambda use: (name in use.names, not use.source), default=None)
            for use in uses:
                is_main = use is main and not is_at_hand
                if not use.source:
                    yield Stray(
                        file.path, block.name, use.module, name if is_main else self._helper(use.names, block), True
                    )
                elif is_main and name and getattr(self._index.by_path.get(use.source), "loads", False):
                    yield Stray(file.path, block.name, use.module, name, False)

    def _helper(self, names: Set[str], block: Block) -> str:
        """The name by which a test uses a module on the way, if some source has it."""
        return min(
            (name for name in names & block.words if any(name in one for one in self._offered.values())), default=""
        )

    def _homes(self, module: str, name: str, names: Set[str], refuted: Set[tuple[str, str]]) -> Iterator[SourceFile]:
        """Best first. A source whose function of that name has tests already had that function before."""
        untested = [source for source in self._index.files if name not in self._tested[source.path]]
        offering = [source for source in untested if name and name in self._offered[source.path]]
        namesakes = [
            source for source in untested if _is_namesake(module, source.path) and not self._tested[source.path]
        ]
        # A module that is one function, perhaps without a name, may be called anything.
        nameless = [
            source for source in untested if source.path in self._one_function and not self._tested[source.path]
        ]
        ranked = sorted(
            offering, key=lambda one: (len(self._offered[one.path] & names), one in namesakes), reverse=True
        )
        for source in [*dict.fromkeys([*ranked, *namesakes, *nameless])][:_MOST_GUESSES]:
            if (module, source.path) not in refuted or (source in offering and self._is_plain(module, names, source)):
                yield source

    def _is_plain(self, module: str, names: Set[str], source: SourceFile) -> bool:
        """Whether names alone show the move, so that tests which fail there show a regression."""
        shared, unclaimed = self._offered[source.path] & names, self._public[source.path] - self._tested[source.path]
        return len(shared) > 1 or 2 * len(shared) >= len(unclaimed) or _is_namesake(module, source.path)

    @cached_property
    def _tested(self) -> dict[str, set[str]]:
        """By source, the names that tests find there."""
        found: dict[str, set[str]] = defaultdict(set)
        for file in self._files:
            for use in (use for use in file.uses if use.source):
                found[use.source] |= set(map(subject_of, file.using(use.module))) & self._offered[use.source]
        return found

    @cached_property
    def _one_function(self) -> set[str]:
        return {one.file for one in self._index.public if one.access and one.access.is_whole_module}

    def _may_exist(self, module: str, names: Set[str]) -> bool:
        """In a file that cannot be read, in a folder that holds no sources, or outside a sparse checkout."""
        if any(_is_namesake(module, path) for path in self._left_out):
            return True
        unread = [one.file for one in self._index.skipped if not one.is_copy and not self._offered[one.file]]
        paths = [*unread, *(path for path in self._unindexed if _is_namesake(module, path))]
        return any(not names.isdisjoint(re.findall(r"[\w$]+", disk.read(self._project / path) or "")) for path in paths)

    @cached_property
    def _left_out(self) -> list[str]:
        return left_out_paths(self._project)

    @cached_property
    def _unindexed(self) -> list[str]:
        files = (
            entry for entry, ignored in walk(self._project) if not ignored and entry.name.endswith(self._suite.suffixes)
        )
        paths = (str(Path(entry).relative_to(self._project)) for entry in files)
        return [path for path in paths if path not in self._index.by_path]


def _is_namesake(module: str, path: str) -> bool:
    """A module is a path, which may end as its file does, or else a dotted name."""
    file = PurePosixPath(path)
    return file.stem == (
        PurePosixPath(module).stem if "/" in module or module.endswith("js") else module.split(".")[-1]
    )
