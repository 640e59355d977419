"""Finds what a build made of hidden files: a copy has the name of its source, and a bundle has its strings."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from jstc_tui.sandbox.checkout.products import read
from jstc_tui.sandbox.checkout.walking import Entry

_CODE = re.compile(r"(\.d)?\.([cm]?[jt]sx?|coffee|pyi?|java)(\.map)?$|(\.\w+-\d+[\w.-]*)?\.pyc$|(\$.*)?\.class$")
_PACKED = re.compile(r"/(dist|target|build/libs|build/distributions)/[^/]+\.(jar|war|whl|egg|zip|tgz|tar\.gz)$")
_BUNDLED = re.compile(r"\.([cm]?[jt]sx?|json|map)$")
_VALUE = re.compile(rb"""(?:["'`]|(?<==))([^\s"'`\\=]{8,})""")
_SOURCE_FOLDERS = frozenset({"src", "lib", "source"})
_MOST_BUNDLE_BYTES = 64 << 20

_Stamped = tuple[tuple[str, int], ...]


def copies(output: list[Entry], hidden: list[Entry], shown: list[Entry]) -> Iterator[str]:
    """Of the files in a build's `output`, those that stem from a `hidden` file rather than a `shown` one."""
    if not hidden or not output:
        return
    yield from (file.path for file in output if _PACKED.search(file.path))
    yield from _namesakes(output, hidden, shown)
    bundles = _stamped(file for file in output if _BUNDLED.search(file.name))
    inputs = _stamped(file for file in hidden if _BUNDLED.search(file.name) or file.name.startswith(".env"))
    if bundles and inputs:
        yield from _inlining(bundles, inputs, tuple(file.path for file in shown if _BUNDLED.search(file.name)))


def _namesakes(output: list[Entry], hidden: list[Entry], shown: list[Entry]) -> Iterator[str]:
    hidden_by_name, shown_by_name = _by_name(hidden), _by_name(shown)
    shown_folders = set(map(os.path.dirname, shown))
    for file in output:
        name = _CODE.sub("", file.name)
        for source in hidden_by_name.get(name, ()):
            claim = _claim(source, file)
            # Folders of reports and caches are full of common names, so there the name alone says too little.
            is_near = claim.shared_folders > 0 or claim.among_sources or os.path.dirname(source) in shown_folders
            is_best = all(claim >= _claim(rival, file) for rival in shown_by_name.get(name, ()))
            if (is_near and is_best) or (not is_near and read(source) == read(file) != b""):
                yield file.path
                break


def _by_name(files: list[Entry]) -> dict[str, list[Entry]]:
    found: dict[str, list[Entry]] = {}
    for file in files:
        found.setdefault(_CODE.sub("", file.name), []).append(file)
    return found


class _Claim(NamedTuple):
    """How likely a file is the source of another of its name. The first field counts most."""

    shared_folders: int
    among_sources: bool
    shallowness: int


def _claim(source: Entry, copy: Entry) -> _Claim:
    folders = [file.path.replace("/__pycache__/", "/").split("/")[-2::-1] for file in (source, copy)]
    own_folders = os.path.relpath(source, os.path.commonpath([source, copy])).split("/")
    return _Claim(len(os.path.commonprefix(folders)), not _SOURCE_FOLDERS.isdisjoint(own_folders), -len(folders[0]))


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
