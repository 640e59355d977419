"""Decides which file of fixtures a draft uses, and when one has to be written."""

import os
import re
from collections import defaultdict
from collections.abc import Set
from pathlib import Path

from jstc_tui.domain.generated import SEAL, fingerprint, is_intact
from jstc_tui.domain.suite import Files
from jstc_tui.languages.javascript.analysis.syntax import string
from jstc_tui.languages.javascript.dialects import is_typescript
from jstc_tui.languages.javascript.suite import places, support
from jstc_tui.languages.javascript.suite.script import Script, syntax_of
from jstc_tui.languages.project_files import text_of
from jstc_tui.languages.splicing import remarks

_HEADER = f"{support.PURPOSE}. `cleanUp` undoes them after each test.\n// {SEAL}\n"
_CHECKSUM = re.compile(r"(?<=matches its checksum, )(\w+|\{\})(?=\.)")


def name_for(folder: Path, fixtures: Set[str]) -> str:
    """The first that jstc may write, or that someone has edited and that has them all."""
    paths = places.numbered(folder, *os.path.splitext(support.NAME))
    return next(path.name for path in paths if _is_ours(path) or fixtures <= _offered(path))


def needed_by(files: Files, whole: bool, prefixed: bool) -> dict[Path, str]:
    """They are yet to be sealed. A file is written only to add a fixture, and keeps those that it had."""
    wanted: dict[Path, set[str]] = defaultdict(set)
    typed = set()
    for path, text in files.items():
        script = Script.parsed(path, text)
        for load in script.loads if script else ():
            if support.is_named_by(specifier := string(load.specifier)):
                file = Path(os.path.normpath(path.parent / specifier))
                wanted[file] |= support.among({load.origin(name)[1] for name in load.bindings})
                typed |= {file} if is_typescript(path.name) else set()
    needed = {}
    for path, fixtures in wanted.items():
        declarations = path.with_suffix(support.DECLARATIONS)
        everything = support.exported() if whole else fixtures | _offered(path)
        if _is_ours(path) and not fixtures <= _offered(path):
            needed[path] = _HEADER + support.source(everything, prefixed)
        is_stale = path in needed if declarations.exists() else path in typed
        if is_stale and _is_ours(declarations):
            needed[declarations] = _HEADER + support.declarations(everything)
    return needed


def sealed(path: Path, text: str) -> str:
    """With a checksum that formatting does not change."""
    root = Script(path, _CHECKSUM.sub("0", text, 1)).root
    return _CHECKSUM.sub(fingerprint([syntax_of(root), *remarks(root)]), text, 1)


def _is_ours(path: Path) -> bool:
    """Earlier releases took the checksum of the text itself."""
    text = text_of(path)
    is_unedited = is_intact(text) or (
        _CHECKSUM.search(text) and Script.parsed(path, text) and sealed(path, text) == text
    )
    return not path.is_symlink() and (not path.exists() or bool(is_unedited))


def _offered(path: Path) -> set[str]:
    text = text_of(path)
    return (
        support.among(set(re.findall(r"\w+", text.rpartition("module.exports")[2])))
        if support.PURPOSE in text
        else set()
    )
