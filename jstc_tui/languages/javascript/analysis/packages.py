"""package.json files: what a package offers, and which file a specifier means."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from jstc_tui.languages.javascript.dialects import source_names
from jstc_tui.languages.javascript.manifest import Manifest

SUFFIXES = (".js", ".cjs", ".mjs")
BUILT = ("dist", "build", "out")
_BUILTIN = re.compile(
    "assert|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|diagnostics_channel|dns|domain|"
    "events|fs|http|http2|https|inspector|module|net|os|path|perf_hooks|process|punycode|querystring|readline|repl|"
    "stream|string_decoder|sys|timers|tls|trace_events|tty|url|util|v8|vm|wasi|worker_threads|zlib"
)
_DEPENDENCIES = ("dependencies", "peerDependencies", "optionalDependencies", "devDependencies")


def package_name(specifier: str) -> str:
    """Empty for a file or a built-in."""
    found = re.match(r"(@[^/]+/)?[\w-][^/:]*(?=/|$)", specifier)
    return found[0] if found and not _BUILTIN.fullmatch(found[0]) else ""


def locate_file(root: Path, path: str) -> str:
    """The file that `require` finds at `path`. Both are relative to `root`; empty if there is none."""
    path = posixpath.normpath(path)
    for ending in ("", *SUFFIXES, ".json", *(f"/index{suffix}" for suffix in SUFFIXES)):
        if os.path.isfile(f"{root}/{path}{ending}"):
            return posixpath.normpath(path + ending)
    return ""


def locate_source(root: Path, path: str) -> str:
    """The TypeScript or JSX file that an import of `path` means."""
    return next((name for name in source_names(posixpath.normpath(path)) if os.path.isfile(f"{root}/{name}")), "")


class Package(Manifest):
    """The package in `folder`, which like every path here is relative to `root`. It need not have a package.json."""

    def __init__(self, root: Path, folder: str = "") -> None:
        super().__init__(root / folder)
        self._root = root
        self.folder = folder

    def path(self, inside: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, inside))

    def declares(self, dependency: str) -> bool:
        return any(dependency in self.table(key) for key in _DEPENDENCIES)

    @cached_property
    def scripts(self) -> set[str]:
        listed = [self.text("bin"), *self.table("bin").values()]
        return {locate_file(self._root, self.path(path)) for path in listed if path and isinstance(path, str)}

    @cached_property
    def main(self) -> str:
        return next((file for _, file in self.entries(())), "")

    @cached_property
    def other_mains(self) -> list[str]:
        """What stands in for `main` in other module formats."""
        named = [
            locate_file(self._root, self.path(path)) for path in (self.text("module"), self.text("browser")) if path
        ]
        listed = [file for subpath, file in self.entries(()) if subpath == "."]
        return [file for file in (*listed, *named) if file and file != self.main]

    def entries(self, files: Iterable[str]) -> list[tuple[str, str]]:
        """(subpath, file), the main one first. Patterns in `exports` are matched against `files`."""
        found = []
        for subpath, target in sorted(self._exported().items(), key=lambda item: item[0] != "."):
            for option in self._targets(target, self._conditions):
                if "*" in option:
                    pattern = re.compile(re.escape(self.path(option)).replace(r"\*", "(.+)"))
                    found += [(subpath.replace("*", m[1]), m[0]) for file in files if (m := pattern.fullmatch(file))]
                else:
                    found.append((subpath, locate_file(self._root, self.path(option))))
        if not self.manifest.get("exports"):
            located = (locate_file(self._root, self.path(path)) for path in (self.text("main") or "index", "index"))
            found.append((".", next(filter(None, located), "")))
        return [entry for entry in dict.fromkeys(found) if entry[1].endswith(SUFFIXES)]

    def named_entries(self) -> list[tuple[str, str]]:
        """(subpath, path) as the manifest names them, whether or not they have been built."""
        exported = sorted(self._exported().items(), key=lambda item: item[0] != ".")
        named = [(key, option) for key, target in exported for option in self._targets(target, self._conditions)]
        named = named or [(".", self.text("main") or "index")]
        return [(subpath, self.path(option)) for subpath, option in named if "*" not in option]

    def private_import(self, specifier: str) -> str:
        """The file behind a `#name` of the `imports` map."""
        for key, target in self.table("imports").items():
            if matched := re.fullmatch(re.escape(key).replace(r"\*", "(.+)"), specifier):
                option = next(self._targets(target, self._conditions), "")
                path = self.path(option.replace("*", "".join(matched.groups()[:1])))
                return locate_file(self._root, path) or locate_source(self._root, path)
        return ""

    @cached_property
    def declaration_files(self) -> list[str]:
        """The .d.ts files that describe its entries."""
        named = [self.text("types"), self.text("typings"), *self._targets(self._exported().get("."), ("types",))]
        stems = [self.path(path).removesuffix(".d.ts") for path in (*named, "index") if path]
        options = [stem + ending for stem in stems for ending in (".d.ts", "/index.d.ts", "")]
        return [path for path in dict.fromkeys(options) if ".d." in path and (self._root / path).is_file()]

    @property
    def _conditions(self) -> tuple[str, ...]:
        return ("import", "require") if self.text("type") == "module" else ("require", "import")

    def _exported(self) -> dict[str, Any]:
        table = self.table("exports")
        return table if any(key.startswith(".") for key in table) else {".": self.manifest.get("exports")}

    def _targets(self, target: object, conditions: tuple[str, ...]) -> Iterator[str]:
        if isinstance(target, str):
            yield target
        elif isinstance(target, list):
            for option in target[:1]:
                yield from self._targets(option, conditions)
        elif isinstance(target, dict):
            chosen = [key for key in dict.fromkeys(("node", *conditions, *self._conditions)) if key in target]
            for key in chosen or ["default"]:
                yield from self._targets(target.get(key), conditions)
