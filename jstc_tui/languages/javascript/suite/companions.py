"""Decides which file of fixtures a draft uses, and when one has to be written."""

import os
import re
from collections import defaultdict
from collections.abc import Set
from pathlib import Path

from jstc_tui.domain.generated import SEAL, is_intact
from jstc_tui.domain.suite import Files
from jstc_tui.languages.javascript.analysis.syntax import string
from jstc_tui.languages.javascript.dialects import is_typescript
from jstc_tui.languages.javascript.suite import places, support
from jstc_tui.languages.javascript.suite.script import Script
from jstc_tui.languages.project_files import text_of

_PURPOSE = "// Fixtures for the tests that jstc generated in this folder. `cleanUp` undoes them after each test.\n"
_HEADER = f"{_PURPOSE}// {SEAL}\n"


def name_for(folder: Path, fixtures: Set[str]) -> str:
    """The first that jstc may write, or that someone has edited and that has them all."""
    paths = places.numbered(folder, *os.path.splitext(support.NAME))
    return next(path.name for path in paths if _is_ours(path) or fixtures <= _offered(path))


def needed_by(files: Files, whole: bool) -> dict[Path, str]:
    """They are yet to be sealed. A file is written only to add a fixture, and keeps those that it had."""
    wanted: dict[Path, set[str]] = defaultdict(set)
    typed = set()
    for path, text in files.items():
        script = Script.parsed(path, text)
        for load in script.loads if script else ():
            if support.is_named_by(specifier := string(load.specifier)):
                wanted[path.parent / specifier] |= support.among({load.origin(name)[1] for name in load.bindings})
                typed |= {path.parent / specifier} if is_typescript(path.name) else set()
    needed = {}
    for path, fixtures in wanted.items():
        declarations = path.with_suffix(support.DECLARATIONS)
        everything = support.exported() if whole else fixtures | _offered(path)
        if _is_ours(path) and not fixtures <= _offered(path):
            needed[path] = _HEADER + support.source(everything)
        is_stale = path in needed if declarations.exists() else path in typed
        if is_stale and _is_ours(declarations):
            needed[declarations] = _HEADER + support.declarations(everything)
    return needed


def _is_ours(path: Path) -> bool:
    return not path.is_symlink() and (not path.exists() or is_intact(text_of(path)))


def _offered(path: Path) -> set[str]:
    text = text_of(path)
    return support.among(set(re.findall(r"\w+", text.rpartition("module.exports")[2]))) if _PURPOSE in text else set()
