"""A generated file of tests, with what the record says of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from jstc_tui.domain.code import Function
from jstc_tui.domain.generated import is_intact
from jstc_tui.domain.suite import Block, Suite, Use
from jstc_tui.domain.tests import Test
from jstc_tui.domain.text import words
from jstc_tui.suite.record import Entry

_ROUTE = re.compile(r"[A-Z]+ /")  # it is no identifier


def subject_of(test: Block) -> str:
    """The identifier that it is named after: in every language a test's name starts with that of its function."""
    title = "" if _ROUTE.match(test.name) else "".join(words(test.name)).removeprefix("test")
    return max(
        (word for word in sorted(test.words) if words(word) and title.startswith("".join(words(word)))),
        key=len,
        default="",
    )


@dataclass(frozen=True)
class SavedFile:
    suite: Suite
    path: Path
    text: str
    entries: tuple[Entry, ...] = ()

    @cached_property
    def _parsed(self) -> list[Block] | None:
        return self.suite.editor.blocks(self.path, self.text)

    @property
    def parses(self) -> bool:
        return self._parsed is not None

    @cached_property
    def blocks(self) -> dict[str, Block]:
        return {block.name: block for block in self._parsed or ()}

    @cached_property
    def uses(self) -> list[Use]:
        return self.suite.editor.uses(self.path, self.text) if self.parses else []

    @cached_property
    def unedited(self) -> dict[Entry, str]:
        """The entries whose tests stand as they were written, each with the name that it has now."""
        names = {block.fingerprint: name for name, block in self.blocks.items()}
        found = {}
        for entry in self.entries:
            if block := self.blocks.get(entry.test):
                name = block.name if block.fingerprint == entry.syntax else None
            else:
                name = names.get(entry.syntax)
            if name:
                found[entry] = name
        return found

    @property
    def deleted(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.test not in self.blocks and entry not in self.unedited]

    @cached_property
    def sources(self) -> set[str]:
        """Those that it imports, and those whose functions they pass on."""
        index = self.suite.index
        imported = {use.source for use in self.uses} & index.by_path.keys()
        passed_on = (one.file for one in index.public if one.access and one.access.module in imported)
        driven = (one.file for name in self.blocks for one in self._entry_points(name))
        return imported.union(passed_on, driven, *(index.by_path[path].imports for path in imported))

    def _entry_points(self, name: str) -> list[Function]:
        """A test of a route or a command names it only in its title: by what users type, or by its handler."""
        driven = [one for one in self.suite.index.public if one.entry and one.shown == one.member]
        title = f"{' '.join(words(name)).removeprefix('test ')} "
        named = [one for one in driven if title.startswith(f"{' '.join(words(one.name.rpartition('.')[2]))} ")]
        shown = [one for one in driven if name.startswith(f"{one.shown}: ")]
        return shown or sorted(named, key=lambda one: len(one.name))[-1:]

    def functions(self, name: str) -> list[Function]:
        """Those that a test names, starting with the one that it is named after."""
        block, title = self.blocks[name], set(words(name))
        subject, offered = subject_of(block), (one for one in self.suite.index.public if one.file in self.sources)

        def likeness(function: Function) -> tuple[bool, int]:
            return subject in function.name.split("."), len(title.intersection(words(function.name)))

        named = sorted((one for one in offered if one.name.split(".")[-1] in block.words), key=likeness, reverse=True)
        return list(dict.fromkeys((*self._entry_points(name), *named)))

    def using(self, module: str) -> list[Block]:
        names = {name for use in self.uses if use.module == module for name in use.names}
        return [block for block in self.blocks.values() if not names.isdisjoint(block.words)]

    def printed(self, tests: Sequence[Test], taken: Set[str] = frozenset()) -> dict[str, Block]:
        """By id, as they would stand in this file. A saved test is known again by that, whatever the record says."""
        draft = self.suite.draft(tests, self.path, taken, False)
        blocks = SavedFile(self.suite, self.path, draft.text).blocks
        return {id: blocks[name] for id, name in draft.names.items() if name in blocks}

    def recording(self, entries: Iterable[Entry]) -> SavedFile:
        """They take the place of those with the same names."""
        return replace(self, entries=tuple({entry.test: entry for entry in (*self.entries, *entries)}.values()))

    def entry_for(self, name: str, id: str = "", route: str = "") -> Entry:
        return Entry(self.path.name, name, self.blocks[name].fingerprint, id, route)

    def with_seal_read(self) -> SavedFile:
        """A file of format 1 has no record. While it matches its checksum, no test in it has been edited."""
        return self.recording(map(self.entry_for, self.blocks)) if not self.entries and is_intact(self.text) else self

    def without(self, names: Set[str]) -> SavedFile:
        return replace(self, text=self.suite.editor.without(self.path, self.text, names)) if names else self

    def giving_up(self, names: Set[str]) -> SavedFile:
        """Without these tests, and with no trace that it had them."""
        kept = (entry for entry in self.entries if self.unedited.get(entry, entry.test) not in names)
        return replace(self, entries=tuple(kept)).without(names)

    def only(self, names: Set[str]) -> SavedFile:
        part = self.giving_up(self.blocks.keys() - names)
        return replace(part, entries=tuple(entry for entry in part.entries if entry not in self.deleted))

    def rewritten(self, path: Path, text: str) -> SavedFile:
        """After a change that keeps its tests in order, and that is no edit of theirs."""
        new = SavedFile(self.suite, path, text)
        successors = dict(zip(self.blocks, new.blocks.values(), strict=True))

        def followed(entry: Entry) -> Entry:
            if entry not in self.unedited:
                return replace(entry, file=path.name)
            block = successors[self.unedited[entry]]
            return replace(entry, file=path.name, test=block.name, syntax=block.fingerprint)

        return replace(new, entries=tuple(map(followed, self.entries)))
