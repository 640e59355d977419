"""A source that moved takes its tests along, and one that is gone takes its unedited tests with it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from jstc_tui.domain.code import Index, SourceFile
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.suite import Suite, Trial
from jstc_tui.domain.tests import Followed
from jstc_tui.suite.measuring import measure
from jstc_tui.suite.tree import Tree

Moves = Mapping[str, SourceFile | None]  # where each module went that tests import and that is gone


def find_moves(tree: Tree, suite: Suite, stop: Stop) -> tuple[Moves, Trial]:
    """Names suggest where a module went, and its tests decide. Also gives what they show after the moves."""
    gone = sorted({use.module for file in tree.of(suite) for use in file.uses if not use.source})
    moves = {module: _likeliest(tree, suite, module) for module in gone}
    while True:
        moved = tree.copy()
        follow(moved, suite, moves)
        trial = measure(moved, suite, stop)
        refuted = [
            module for module, source in moves.items() if source and _refutes(tree, moved, trial, module, source)
        ]
        if not refuted:
            return moves, trial
        moves |= dict.fromkeys(refuted)


def follow(tree: Tree, suite: Suite, moves: Moves) -> list[Followed]:
    counts: Counter[str] = Counter()
    for file in tree.of(suite):
        for module in sorted(moves.keys() & {use.module for use in file.uses if not use.source}):
            tests = {block.name for block in file.using(module)}
            if source := moves[module]:
                path, text = suite.editor.moved(file.path, file.text, module, source, tree.is_free)
                tree.put(replace(file, text=""))
                file = file.rewritten(path, text)
            else:
                tests &= set(file.unedited.values())
                kept = tuple(entry for entry in file.entries if file.unedited.get(entry) not in tests)
                file = replace(file, entries=kept).without(tests)
            counts[module] += len(tests)
            tree.put(file)
            if not file.text:
                break
    return [Followed(module, getattr(moves[module], "path", ""), count) for module, count in counts.items() if count]


def _likeliest(tree: Tree, suite: Suite, module: str) -> SourceFile | None:
    """The source with most of the functions that the module's tests name. Of equals, one with no tests yet."""
    words = {word for file in tree.of(suite) for block in file.using(module) for word in block.words}
    offered, tested = _offered(suite.index), _tested(tree)

    def likeness(source: SourceFile) -> tuple[int, bool]:
        shared = len(offered.get(source.path, set()) & words) + _is_namesake(module, source)
        return shared, source.path not in tested

    best = max(suite.index.files, key=likeness, default=None)
    return best if best and likeness(best)[0] else None


def _refutes(before: Tree, after: Tree, trial: Trial, module: str, source: SourceFile) -> bool:
    """Code may change as it moves, so some tests may fail, unless the source has tests of its own already."""
    keys = {
        (file.path, block.name)
        for file in after.files.values()
        for use in file.uses
        if use.source == source.path
        for block in file.using(use.module)
    }
    broken = {key for key in keys if key in trial.failed or key[0] in trial.unloaded}
    if source.path in _tested(before):
        return bool(broken)
    return broken == keys and not _is_namesake(module, source)


def _offered(index: Index) -> dict[str, set[str]]:
    names: dict[str, set[str]] = {}
    for function in index.public:
        names.setdefault(function.file, set()).update(function.name.split("."))
    return names


def _tested(tree: Tree) -> set[str]:
    return {use.source for file in tree.files.values() for use in file.uses}


def _is_namesake(module: str, source: SourceFile) -> bool:
    """A module is a path or a dotted name."""
    path = PurePosixPath(source.path)
    return path.stem in (PurePosixPath(module).stem, module.rpartition(".")[2])
