"""A project as a fresh clone has it, once installed and built. The rest is the user's own, and may be secret."""

import os
import re
from functools import cached_property
from itertools import filterfalse, islice
from pathlib import Path

from jstc_tui.sandbox.checkout.copies import copies
from jstc_tui.sandbox.checkout.products import Builds, is_generated_test, is_vendored
from jstc_tui.sandbox.checkout.walking import Entry, below, entries_in, is_folder, is_installed, walk

_CREDENTIALS = re.compile(
    r"\.env(rc)?|\.env[._-](?!(example|sample|template|test)$).*|.+\.env|\.npmrc|\.netrc|\.pypirc"
)
_UNIGNORED_OUTPUT = re.compile(r"/__pycache__/|^(?!.*/src/).*/(dist|target|build/(classes|resources|lib))/")
_SEARCHED = 200  # entries of an ignored folder, which may hold a data set


class Checkout:
    """The project as it is on disk now. Paths are real and absolute."""

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.entries: list[Entry] = []  # all that was looked at, which is not the inside of what is installed
        self._own: list[Entry] = []
        self._output: list[Entry] = []
        self._private: list[Entry] = []
        self._private_files: list[Entry] = []
        self._vendored: list[Checkout] = []
        ignored: list[Entry] = []
        for entry, is_ignored in walk(self.root):
            (ignored if is_ignored else self.entries).append(entry)
        for file in filterfalse(is_folder, self.entries):
            is_output = _UNIGNORED_OUTPUT.search(file.path.removeprefix(str(self.root)))
            (self._output if is_output else self._own).append(file)
        self._builds = Builds(self.root, self._own)
        for entry in ignored:
            self._sort(entry)

    @cached_property
    def hidden(self) -> frozenset[Path]:
        """What Git ignores, what builds made of that, and files of credentials even if they are committed."""
        credentials = (entry for entry in self.entries if _CREDENTIALS.fullmatch(entry.name))
        paths = [entry.path for entry in self._private] + self._copies
        paths += (os.path.realpath(entry) for entry in credentials if os.path.isfile(entry))
        return frozenset(map(Path, paths)).union(*(package.hidden for package in self._vendored))

    @cached_property
    def ignored_files(self) -> list[str]:
        """The hidden files that Git ignores, relative to the root. Of a huge folder, only the first."""
        paths = (*(file.path for file in self._private_files), *self._copies)
        return [path.removeprefix(f"{self.root}/") for path in paths]

    def hides(self, path: Path | str) -> bool:
        """A relative path starts at the root."""
        named = Path(os.path.normpath(self.root / path))
        ways = (named, Path(os.path.realpath(named)))
        return any(not self.hidden.isdisjoint((way, *way.parents)) for way in ways)

    @cached_property
    def _copies(self) -> list[str]:
        return list(copies(self._output, self._private_files, self._own))

    def _sort(self, ignored: Entry) -> None:
        if self._builds.made(ignored):
            self.entries += (within := list(below(ignored)))
            self._output += filterfalse(is_folder, within)
        elif is_installed(ignored) or is_generated_test(ignored):
            self.entries += below(ignored)
        elif is_vendored(ignored):
            self._vendored.append(package := Checkout(Path(ignored)))
            self.entries += package.entries
        elif any(map(self._is_product, within := list(islice(below(ignored), _SEARCHED)))):
            for entry in entries_in(ignored):
                self._sort(entry)
        else:
            self.entries += within
            self._private.append(ignored)
            self._private_files += filterfalse(is_folder, within)

    def _is_product(self, entry: Entry) -> bool:
        is_made = entry.name != "__pycache__" and self._builds.made(entry)
        return is_made or is_installed(entry) or is_generated_test(entry) or is_vendored(entry)
