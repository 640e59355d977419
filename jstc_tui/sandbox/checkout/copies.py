"""Finds what a build made of hidden files: a copy has the name of its source, and a bundle has its strings."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from jstc_tui.sandbox.checkout.products import read
from jstc_tui.sandbox.checkout.walking import Entry

_CODE = re.compile(r"(\.d)?\.([cm]?[jt]sx?|coffee|pyi?|java)(\.map)?$|(\.\w+-\d+[\w.-]*)?\.pyc$|(\$.*)?\.class$")
_PACKED = re.compile(r"/(dist|target|build/libs|build/distributions)/[^/]+\.(jar|war|whl|egg|zip|tgz|tar\.gz)$")
_BUNDLED = re.compile(r"\.([cm]?[jt]sx?|json|map)$")
_VALUE = re.compile(rb"""(?:["'`]|(?<==))([^\s"'`\\=]{8,})""")
_MOST_BUNDLE_BYTES = 64 << 20

_Stamped = tuple[tuple[str, int], ...]


def origin(path: str) -> tuple[str, ...]:
    """The steps of a path from the last one up, which a source shares with what it is compiled to."""
    return tuple(step for step in reversed(_CODE.sub("", path).split("/")) if step != "__pycache__")


def copies(output: list[Entry], hidden: list[Entry], shown: list[Entry]) -> Iterator[str]:
    """Of the files in a build's `output`, those that stem from a `hidden` file rather than a `shown` one."""
    if not hidden or not output:
        return
    hidden_origins = _by_name(hidden)
    shown_origins = _by_name(shown)
    for file in output:
        steps = origin(file.path)
        likeness = _likeness(steps, hidden_origins)
        if _PACKED.search(file.path) or (likeness and likeness >= _likeness(steps, shown_origins)):
            yield file.path
    bundles = _stamped(file for file in output if _BUNDLED.search(file.name))
    inputs = _stamped(file for file in hidden if _BUNDLED.search(file.name) or file.name.startswith(".env"))
    if bundles and inputs:
        yield from _inlining(bundles, inputs, tuple(file.path for file in shown if _BUNDLED.search(file.name)))


def _by_name(files: list[Entry]) -> dict[str, list[tuple[str, ...]]]:
    found: dict[str, list[tuple[str, ...]]] = {}
    for steps in (origin(file.path) for file in files):
        found.setdefault(steps[0], []).append(steps)
    return found


def _likeness(steps: tuple[str, ...], origins: dict[str, list[tuple[str, ...]]]) -> int:
    return max((len(os.path.commonprefix([steps, other])) for other in origins.get(steps[0], ())), default=0)


def _stamped(files: Iterable[Entry]) -> _Stamped:
    stamps = []
    for file in files:
        with suppress(OSError):
            stamps.append((file.path, file.stat().st_mtime_ns))
    return tuple(stamps)


@lru_cache(maxsize=16)
def _inlining(bundles: _Stamped, inputs: _Stamped, sources: tuple[str, ...]) -> list[str]:
    """The bundles with a string that only a hidden file has, and one that the sources use."""
    public = b"\n".join(map(read, sources))
    values = {value for path, _ in inputs if _is_used(Path(path), public) for value in _VALUE.findall(read(path))}
    private = [value for value in values if not value.isalpha() and value not in public]
    texts = ((path, read(path, _MOST_BUNDLE_BYTES)) for path, _ in bundles if private)
    return [path for path, text in texts if any(value in text for value in private)]


def _is_used(file: Path, sources: bytes) -> bool:
    name = os.fsencode(file.parent.name if file.stem == "index" else file.stem)
    return file.name.startswith(".env") or bool(re.search(rb"""/%b(\.\w+)?["'`]""" % re.escape(name), sources))
