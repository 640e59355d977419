"""Tells what an install or a build has made from the other ignored files. Every clone gets the first kind back."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from jstc_tui.domain.generated import has_header
from jstc_tui.domain.limits import SOURCE_BYTES
from jstc_tui.sandbox.checkout.walking import Entry, entries_in, is_folder

_MANIFEST = re.compile(r"package\.json|pyproject\.toml|setup\.(py|cfg)|pom\.xml|build\.gradle(\.kts)?")
_COMPILER_SETTINGS = re.compile(r"[tj]sconfig(\..+)?\.json")
_USUAL_OUTPUT = ("dist", "build", "out", "target", "lib")
_OUTPUT_SETTING = re.compile(
    r"""(?:"outDir"|"declarationDir"|\bwrite_to|\bversion[_-]file|\bversionfile_source)["']?\s*[:=]\s*["']?([^"'\s,]+)"""
    r"|(?:--out-?[dD]ir|\b(?:babel|swc|tsup|coffee)\b[^\"&;]* -[do])[ =]([\w./-]+)"
)
_ENTRY_FIELDS = ("main", "module", "browser", "bin", "types", "typings", "exports")
_MADE = re.compile(
    r"__pycache__|_*generated_*|VERSION|_*version_*\.(pyi?|[cm]?[jt]s|json|txt)"
    r"|.+\.(egg-info|dist-info|egg|so(\.\d+)*|pyd|dylib|node|wasm|jar)"
)
_NOT_SOURCE = re.compile(r"\..*|package\.json|.+\.(md|d\.ts)")
_RECORDS = (".dist-info", ".egg-info")
_VENDORED = re.compile(r"_?vendor(ed)?|third[_-]party")
_COMPILED = re.compile(r"(.+?)(?:\.d\.[cm]?ts|\.[cm]?js|_pb2(?:_grpc)?\.pyi?)(?:\.map)?")
_SOURCE_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".jsx", ".coffee", ".pegjs", ".peggy", ".jison", ".ne", ".proto")
_TEST_SUFFIXES = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx", ".py", ".java")
_HEADER_BYTES = 200
_SAMPLED_FILES = 20


def read(file: str | Path | Entry, size: int = SOURCE_BYTES) -> bytes:
    """The start of a regular file, and nothing of any other."""
    with suppress(OSError):
        if os.path.isfile(file):
            with open(file, "rb") as opened:
                return opened.read(size)
    return b""


def is_generated_test(entry: Entry) -> bool:
    """Or a folder of them."""
    if is_folder(entry):
        files = (inner for inner in entries_in(entry)[:_SAMPLED_FILES] if not is_folder(inner))
        return entry.name == "jstc" or any(map(is_generated_test, files))
    return entry.name.endswith(_TEST_SUFFIXES) and has_header(read(entry, _HEADER_BYTES).decode("utf-8-sig", "replace"))


def is_vendored(entry: Entry) -> bool:
    """A folder for other people's code, by its name or by the records that an installer has left in it."""
    if not is_folder(entry):
        return False
    return bool(_VENDORED.fullmatch(entry.name)) or any(inner.name.endswith(_RECORDS) for inner in entries_in(entry))


class Builds:
    """Where a project's builds write, going by the files that Git does not ignore."""

    def __init__(self, root: Path, files: list[Entry]) -> None:
        self._files = {file.path for file in files}
        sources = (file for file in files if not _NOT_SOURCE.fullmatch(file.name))
        self._sourced = _with_parents(set(map(os.path.dirname, sources)))
        self._outputs: set[str] = set()
        self._entries: set[str] = set()
        self._add_unsourced(str(root), *_USUAL_OUTPUT)
        for file in files:
            if _MANIFEST.fullmatch(file.name) or _COMPILER_SETTINGS.fullmatch(file.name):
                self._read(file)
        self._entries = _with_parents(self._entries)

    def made(self, entry: Entry) -> bool:
        if _MADE.fullmatch(entry.name) or _COMPILER_SETTINGS.fullmatch(entry.name) or entry.path in self._entries:
            return True
        compiled = _COMPILED.fullmatch(entry.path)
        if compiled and any(compiled[1] + suffix in self._files for suffix in _SOURCE_SUFFIXES):
            return True
        return any(f"{entry.path}/".startswith(f"{output}/") for output in self._outputs)

    def _read(self, manifest: Entry) -> None:
        folder, text = os.path.dirname(manifest), read(manifest).decode("utf-8-sig", "replace")
        self._add_unsourced(folder, *_USUAL_OUTPUT)
        for setting, option in _OUTPUT_SETTING.findall(text):
            if (output := os.path.normpath(f"{folder}/{setting or option}")).startswith(f"{folder}/"):
                self._entries.add(output)
                self._add_unsourced(folder, output.removeprefix(f"{folder}/"))
        with suppress(ValueError, AttributeError, RecursionError):
            package = json.loads(text) if manifest.name == "package.json" else {}
            for path in map(os.path.normpath, _strings([package.get(field) for field in _ENTRY_FIELDS])):
                self._entries.update(f"{folder}/{path}{suffix}" for suffix in ("", ".js"))
                self._add_unsourced(folder, *path.split("/")[:-1][:1])

    def _add_unsourced(self, folder: str, *names: str) -> None:
        """In a folder that holds the project's own files, an ignored one is not output."""
        outputs = {os.path.normpath(f"{folder}/{name}") for name in names} - self._sourced
        self._outputs |= {output for output in outputs if output.startswith(f"{folder}/")}


def _with_parents(paths: set[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path not in found:
            found.add(path)
            path = os.path.dirname(path)
    return found


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
