"""A working copy of the project's generated files. It is read from disk, changed in memory, and compared."""

from __future__ import annotations

import copy
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.generated import has_header, unsealed
from jstc_tui.domain.suite import Draft, FileChange, Key, Suite
from jstc_tui.domain.tests import Test
from jstc_tui.suite import disk, record
from jstc_tui.suite.files import SavedFile
from jstc_tui.suite.record import Entry


def _retitled(draft: Draft, plain: SavedFile, fixed: SavedFile) -> Draft:
    """A linter's fix may change a title."""
    names = dict(zip(plain.blocks, fixed.blocks, strict=False))
    return replace(draft, names={id: names.get(name, name) for id, name in draft.names.items()})


class WorkingCopy:
    def __init__(self, suites: Sequence[Suite], left_out: Set[Path] | None = None) -> None:
        """With `left_out` it is a copy of only some files, and the record keeps all that it says of any other."""
        self.files: dict[Path, SavedFile] = {}
        self.closed: Set[Path] = set()  # files that take no new tests, since they do not load
        self._suites = suites
        self._saved: dict[Path, str | None] = {}  # what was read, as it is on disk
        self._records: dict[Path, dict[str, list[Entry]]] = {}  # by folder and name of file
        self._is_partial = left_out is not None
        for suite in suites:
            for path in suite.test_files():
                if path not in (left_out or ()):
                    self._load(suite, path)

    def _load(self, suite: Suite, path: Path) -> None:
        if path.is_symlink() or (saved := self._read(path)) is None:
            return
        entries = tuple(self._record(path.parent).get(path.name, ()))
        if entries or has_header(disk.plain(saved)):
            file = SavedFile(suite, path, disk.plain(saved), entries)
            self.files[path] = file if entries else file.recording(self._left_behind(file)).with_seal_read()

    def _left_behind(self, file: SavedFile) -> list[Entry]:
        """The entries from before someone renamed it."""
        recorded = self._record(file.path.parent)
        orphans = [entry for name in recorded if not file.path.with_name(name).exists() for entry in recorded[name]]
        held = {(block.name, block.fingerprint) for block in file.blocks.values()}
        old = next((entry.file for entry in orphans if (entry.test, entry.syntax) in held), None)
        return [replace(entry, file=file.path.name) for entry in orphans if entry.file == old]

    def _read(self, path: Path) -> str | None:
        if path not in self._saved:
            self._saved[path] = disk.read(path)
        return self._saved[path]

    def _record(self, folder: Path) -> dict[str, list[Entry]]:
        if folder not in self._records:
            self._records[folder] = {}
            for entry in record.parse(disk.plain(self._read(folder / record.NAME) or "")):
                self._records[folder].setdefault(entry.file, []).append(entry)
        return self._records[folder]

    def copy(self) -> WorkingCopy:
        twin = copy.copy(self)
        twin.files = dict(self.files)
        return twin

    def only(self, is_wanted: Callable[[SavedFile], bool]) -> WorkingCopy:
        twin = copy.copy(self)
        twin.files = {path: file for path, file in self.files.items() if is_wanted(file)}
        return twin

    def is_changed(self, file: SavedFile) -> bool:
        return file.text != disk.plain(self._read(file.path) or "")

    def of(self, suite: Suite) -> list[SavedFile]:
        return [file for file in self.files.values() if file.suite is suite and file.text]

    def texts(self, suite: Suite) -> dict[Path, str]:
        return {file.path: file.text for file in self.of(suite)}

    def unedited_ids(self) -> tuple[str, ...]:
        return tuple(entry.id for file in self.files.values() if file.text for entry in file.unedited if entry.id)

    def holds(self, suite: Suite, test: Test) -> bool:
        """By its syntax, since a test's id changes when its source moves, and files of format 1 have no ids."""
        files = [file for file in self.of(suite) if any(use.source in test.case.modules for use in file.uses)]
        printed = files[0].printed([test]).values() if files else ()
        held = {block.fingerprint for file in files for block in file.blocks.values()}
        return any(block.fingerprint in held for block in printed)

    def recorded_ids(self, suite: Suite) -> set[str]:
        """Those of deleted tests too."""
        return {entry.id for file in self.of(suite) for entry in file.entries if entry.id}

    def put(self, file: SavedFile) -> None:
        """One with no text is to be removed."""
        self.files[file.path] = file

    def is_free(self, path: Path) -> bool:
        return not self.files[path].text if path in self.files else not os.path.lexists(path)

    def remove(self, keys: Iterable[Key]) -> None:
        names = defaultdict(set)
        for path, name in keys:
            names[path].add(name)
        for path in names.keys() & self.files.keys():
            self.put(self.files[path].without(names[path] & self.files[path].blocks.keys()))

    def add(
        self, suite: Suite, tests: Sequence[Test], isolate: bool, routes: Mapping[str, str], polish: Stop | None = None
    ) -> dict[str, Key]:
        """Each group goes to the first of its places that is free, or holds a generated file that it can join."""
        groups, planned = suite.groups(tests), self.copy()
        drafts = [planned._place(suite, group, isolate) for group in groups]
        texts = {path: draft.text for path, draft in drafts}
        texts |= suite.polished(texts, polish) if polish else {}
        keys: dict[str, Key] = {}
        joined = {path: self.files[path].text for path in texts if not self.is_free(path)}
        for path, draft in drafts:
            if polish and suite.fixes_code:
                draft = _retitled(draft, SavedFile(suite, path, draft.text), SavedFile(suite, path, texts[path]))
            file = self._joined(suite, path, texts[path]) or planned.files[path]
            names = {id: name for id, name in draft.names.items() if name in file.blocks}
            self.put(file.recording(file.entry_for(name, id, routes.get(id, "")) for id, name in names.items()))
            keys |= {id: (path, name) for id, name in draft.names.items()}
        if polish and suite.fixes_code:
            self._polish_joins(suite, joined, polish)
        return keys

    def _polish_joins(self, suite: Suite, before: Mapping[Path, str], stop: Stop) -> None:
        """Joining may break a rule, such as an order of imports. Where nothing needed a fix, only what is new does."""
        clean = [path for path, text in suite.polished(before, stop).items() if text == before[path]]
        for path, text in suite.polished({path: self.files[path].text for path in clean}, stop).items():
            if len(SavedFile(suite, path, text).blocks) == len(self.files[path].blocks):
                self.put(self.files[path].rewritten(path, text))

    def _place(self, suite: Suite, group: Sequence[Test], isolate: bool) -> tuple[Path, Draft]:
        for path in suite.places(group):
            if self.is_free(path) or (path in self.files and path not in self.closed):
                draft = suite.draft(group, path, self._names_in(path), isolate)
                if file := self._joined(suite, path, draft.text):
                    self.put(file)
                    return path, draft
        raise AssertionError("places have no end")

    def _names_in(self, path: Path) -> Set[str]:
        """Those of deleted tests too, or a new test would pass for an edit of one."""
        if self.is_free(path):
            return set()
        return {*self.files[path].blocks, *(entry.test for entry in self.files[path].entries)}

    def _joined(self, suite: Suite, path: Path, addition: str) -> SavedFile | None:
        if self.is_free(path):
            return SavedFile(suite, path, addition)
        file = self.files[path]
        text = suite.editor.merged(path, file.text, addition) if file.parses else None
        return replace(file, text=text) if text else None

    def changes(self, shared: bool, stop: Stop) -> list[FileChange]:
        """Fixtures come first and records last, so that a kill between two files breaks no test and loses none."""
        changed = {path: unsealed(file.text) for path, file in sorted(self.files.items()) if self.is_changed(file)}
        companions: dict[Path, str] = {}
        for suite in self._suites:
            needy = {path: text for path, text in self.texts(suite).items() if path in changed}
            companions |= suite.polished(suite.companions(needy, shared), stop)
        records = {folder / record.NAME: self._new_record(folder) for folder in {path.parent for path in changed}}
        texts = companions | changed | dict(sorted(records.items()))
        changes = (
            FileChange(path, self._read(path), disk.like(self._read(path), text)) for path, text in texts.items()
        )
        return [change for change in changes if change.before != change.after]

    def _new_record(self, folder: Path) -> str:
        """Entries of files that are gone are dropped: deleting a whole file starts it afresh."""
        own = (file for path, file in self.files.items() if path.parent == folder and file.text)
        unread = {name: entries for name, entries in self._record(folder).items() if folder / name not in self.files}
        others = (entry for name in unread if self._is_partial or (folder / name).is_file() for entry in unread[name])
        return record.render([*(entry for file in own for entry in file.entries), *others])
