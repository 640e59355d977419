"""Finds a session's tests in files that no record describes: those of format 1, and those of a killed write."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path

from jstc_tui.domain.suite import Suite
from jstc_tui.domain.tests import Test
from jstc_tui.suite.files import SavedFile
from jstc_tui.suite.record import Entry
from jstc_tui.suite.working_copy import WorkingCopy


@dataclass(frozen=True)
class Known:
    """A session's tests, and what it remembers writing."""

    tests: Sequence[Test] = ()
    written: Set[str] = frozenset()
    files: Set[Path] = frozenset()


def link(working: WorkingCopy, suite: Suite, known: Known, route_of: Callable[[Test], str]) -> None:
    recorded = working.recorded_ids(suite)
    if not any(map(_unclaimed, working.of(suite))):
        return
    for group in suite.groups([test for test in known.tests if test.id not in recorded]):
        paths = takewhile(lambda path: not working.is_free(path), suite.places(group))
        files = [working.files[path] for path in paths if path in working.files and _unclaimed(working.files[path])]
        for file in files:
            had_no_record = file.path in known.files and not any(entry.id for entry in file.entries)
            written = known.written if had_no_record else frozenset()
            entries = _entries(file, group, written, route_of, is_last=file is files[-1])
            working.put(file.recording(entries))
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
    printed = file.printed(tests, {entry.test for entry in file.entries if entry.id})
    by_id, intact = {test.id: test for test in tests}, set(file.unedited.values())
    by_syntax = {block.fingerprint: block for block in file.blocks.values()}
    # Format 1 labels a row with its test's title, in the language's own words.
    rows = (block for name, block in file.blocks.items() if name in intact and name.endswith("]"))
    labels = {block.name.partition("[")[2][:-1]: block for block in rows}
    entries = []
    for id, block in printed.items():
        if block.name not in file.blocks:  # what is a row now may have been written as a single test
            labelled = get_close_matches(by_id[id].title, labels, 1) if id in written else ()
            block = by_syntax.get(block.fingerprint) or (labels.pop(labelled[0]) if labelled else block)
        saved = file.blocks.get(block.name)
        if id in written and block.name in intact:
            entries.append(file.entry_for(block.name, id))
        elif (saved and saved.fingerprint == block.fingerprint) or (id in written and (is_last or saved)):
            entries.append(Entry(file.path.name, block.name, block.fingerprint, id, route_of(by_id[id])))
    return entries
