"""The tests on disk that concern a run on some of the sources."""

from __future__ import annotations

import os
from collections.abc import Iterable, Set
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.sketch import GONE, Sketch
from jstc_tui.suite.files import SavedFile, subject_of


@dataclass(frozen=True)
class Scope:
    """Tests of other sources that can reach the chosen ones are run for what they cover, and otherwise left alone."""

    chosen: Set[str]
    idle: Set[Path]  # files of tests that cannot reach them, and so are neither run nor changed
    direct: Set[Path]  # generated files that import one of them
    strays: Set[Path]  # generated files whose source seems to be gone, and may have become one of them
    tested_elsewhere: Set[str]  # the other sources that idle tests reach

    @classmethod
    def of(cls, project: Path, sketch: Sketch, chosen: Set[str], generated: Iterable[Path]) -> Scope:
        saved = {os.path.relpath(path, project) for path in generated}
        tests = saved.union(sketch.tests)
        strays = saved - sketch.reaching(sketch.sources, saved) | {one for one in saved if GONE in sketch.imports(one)}
        idle = tests - sketch.tests_for(chosen, tests) - strays
        direct = (path for path in saved if not chosen.isdisjoint(sketch.imports(path)))

        def absolute(paths: Iterable[str]) -> set[Path]:
            return {Path(os.path.normpath(f"{project}/{path}")) for path in paths}

        return cls(chosen, absolute(idle), absolute(direct), absolute(strays), sketch.closure(idle) - chosen)

    def owns(self, file: SavedFile, ids: Set[str] = frozenset()) -> bool:
        """Whether it holds tests of a chosen source. `ids` are those of the session's."""
        if any(entry.id in ids for entry in file.entries):
            return True
        if file.uses and all(use.source in self.chosen for use in file.uses):
            return True
        if not file.parses:
            return file.path in self.direct
        return any(
            function.file in self.chosen and subject_of(block) in function.name.split(".")
            for name, block in file.blocks.items()
            for function in file.functions(name)[:1]
        )
