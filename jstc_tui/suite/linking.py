"""Finds a session's tests in files that no record describes: those of format 1, and those of a killed write."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from jstc_tui.domain.suite import Suite
from jstc_tui.domain.tests import Test
from jstc_tui.suite.files import SavedFile
from jstc_tui.suite.record import Entry
from jstc_tui.suite.tree import Tree


@dataclass(frozen=True)
class Known:
    """A session's tests, and what it remembers writing."""

    tests: Sequence[Test] = ()
    written: Set[str] = frozenset()
    files: Set[Path] = frozenset()


def link(tree: Tree, suite: Suite, known: Known, route_of: Callable[[Test], str]) -> None:
    recorded = {entry.id for file in tree.of(suite) for entry in file.entries}
    if not any(map(_unclaimed, tree.of(suite))):
        return
    for group in suite.groups([test for test in known.tests if test.id not in recorded]):
        paths = takewhile(lambda path: not tree.is_free(path), suite.places(group))
        files = [tree.files[path] for path in paths if path in tree.files and _unclaimed(tree.files[path])]
        for file in files:
            had_no_record = file.path in known.files and not any(entry.id for entry in file.entries)
            written = known.written if had_no_record else frozenset()
            entries = _entries(file, group, written, route_of, is_last=file is files[-1])
            tree.put(file.recording(entries))
            group = [test for test in group if all(entry.id != test.id for entry in entries)]


def _unclaimed(file: SavedFile) -> Set[str]:
    return file.blocks.keys() - {entry.test for entry in file.entries if entry.id}


def _entries(
    file: SavedFile, tests: Sequence[Test], written: Set[str], route_of: Callable[[Test], str], is_last: bool
) -> list[Entry]:
    """Printing the tests again gives their names. One that was written and is in no file has been deleted."""
    tests = [test for test in tests if test.id in written] or tests
    if not tests:
        return []
    draft = file.suite.draft(tests, file.path, {entry.test for entry in file.entries if entry.id}, False)
    printed, intact = replace(file, text=draft.text, entries=()), set(file.unedited.values())
    routes = {test.id: route_of(test) for test in tests}
    entries = []
    for id, name in draft.names.items():
        if id in written and name in intact:
            entries.append(file.entry_for(name, id))
        elif name in printed.blocks:
            is_there = printed.blocks[name].fingerprint == getattr(file.blocks.get(name), "fingerprint", "")
            if is_there or (id in written and (is_last or name in file.blocks)):
                entries.append(printed.entry_for(name, id, routes[id]))
    return entries
