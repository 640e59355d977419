"""Code that moved takes its tests along, and a source that is gone takes its unedited tests with it.

Where it is not clear which has happened, the tests stay as they are, and fail.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from jstc_tui.domain.code import SourceFile
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.suite import Key, Suite, Trial
from jstc_tui.domain.tests import Followed
from jstc_tui.suite.files import SavedFile
from jstc_tui.suite.measuring import measure
from jstc_tui.suite.scope import Scope
from jstc_tui.suite.whereabouts import Stray, Whereabouts
from jstc_tui.suite.working_copy import WorkingCopy


@dataclass(frozen=True)
class Move:
    path: Path  # of a file of tests
    module: str  # which they import
    source: SourceFile | None  # what they are to import instead. None removes them
    tests: frozenset[str]


def find_moves(
    project: Path, working: WorkingCopy, suite: Suite, stop: Stop, scope: Scope | None
) -> tuple[list[Move], Trial]:
    """Names say where code went, and a weak guess must be borne out by a test. Also gives what the tests then show."""
    whereabouts, failing = Whereabouts(project, suite, working.of(suite)), set[Key]()
    refuted: set[tuple[str, str]] = set()
    tried: list[Move] | None = None
    while (moves := _within(scope, working, _grouped(whereabouts.destinations(failing, refuted)))) != tried:
        moved, tried = working.copy(), moves
        arrived = follow(moved, moves)
        if scope:  # the strays that are not taken along would only keep the others from running
            moved = moved.only(lambda file: all(use.source for use in file.uses) or scope.owns(file))
        trial = measure(moved, suite, stop)
        failing |= {*trial.failed, *((path, name) for path in trial.unloaded for name in moved.files[path].blocks)}
        passing = {(move.module, move.source) for move, keys in arrived.items() if not keys.isdisjoint(trial.passed)}
        guesses = ((move.module, move.source) for move in moves)
        refuted |= {(module, to.path) for module, to in guesses if to and (module, to) not in passing}
    return moves, trial


def follow(working: WorkingCopy, moves: Sequence[Move]) -> dict[Move, set[Key]]:
    """Gives the tests that each move has taken, by where they are now."""
    paths: dict[Path, Path] = {}
    taken: dict[Move, set[Key]] = {}
    for move in moves:
        file = working.files.get(paths.get(move.path, move.path))
        if not (file and file.text and (tests := move.tests & {block.name for block in file.using(move.module)})):
            continue
        if move.source is None:
            tests &= set(file.unedited.values())
            working.put(file.giving_up(tests))
            taken[move] = {(file.path, name) for name in tests}
            continue
        is_split = len(tests) < len(file.using(move.module))
        new = _repointed(working, file.only(tests) if is_split else file, move.module, move.source)
        if is_split and new.path == file.path:
            continue  # They are another module's tests, which have no second file to go to.
        working.put(file.giving_up(tests) if is_split else replace(file, text=""))
        working.put(new)
        taken[move] = {(new.path, name) for name in tests}
        if not is_split:
            paths[move.path] = new.path
    return taken


def summed(taken: dict[Move, set[Key]]) -> list[Followed]:
    counts: Counter[tuple[str, str]] = Counter()
    for move, keys in taken.items():
        counts[move.module, move.source.path if move.source else ""] += len(keys)
    return [Followed(module, source, count) for (module, source), count in counts.items() if count]


def _within(scope: Scope | None, working: WorkingCopy, moves: list[Move]) -> list[Move]:
    """A narrowed run removes nothing. It takes tests to a chosen source, and mends the imports of that one's tests."""
    if scope is None:
        return moves
    return [m for m in moves if m.source and (m.source.path in scope.chosen or scope.owns(working.files[m.path]))]


def _repointed(working: WorkingCopy, file: SavedFile, module: str, source: SourceFile) -> SavedFile:
    return file.rewritten(*file.suite.editor.moved(file.path, file.text, module, source, working.is_free))


def _grouped(destinations: dict[Stray, SourceFile | None]) -> list[Move]:
    """Removals first, so that the last group to leave a file can take the file along."""
    tests: dict[tuple[Path, str, SourceFile | None], Set[str]] = {}
    for stray, source in destinations.items():
        key = stray.path, stray.module, source
        tests[key] = tests.get(key, set()) | {stray.test}
    moves = (Move(*key, frozenset(names)) for key, names in tests.items())
    return sorted(moves, key=lambda move: (move.source is not None, len(move.tests)))
