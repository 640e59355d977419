"""What an import, or a name that nothing declares, means in this project."""

import posixpath
import re
from collections import defaultdict
from dataclasses import replace

from jstc_tui.domain.callees import function_called, short_name
from jstc_tui.domain.case import Export
from jstc_tui.domain.code import Function, Index

SUPPORT = Export("support", external=True)  # harness/support.cjs, whose calls become fixtures
BUILT_INS = frozenset({
    "buffer", "crypto", "events", "fs", "fs/promises", "http", "https", "net", "os", "path", "querystring", "stream",
    "stream/promises", "string_decoder", "timers/promises", "url", "util", "zlib",
})  # fmt: skip
_BUILT_IN_CLASSES = {"EventEmitter": "events"} | dict.fromkeys(
    ("Readable", "Writable", "Transform", "PassThrough"), "stream"
)
_LONGEST_IMPORT = 200
_SUFFIXES = ("", ".js", ".cjs", ".mjs", ".ts", "/index.js", "/index.cjs", "/index.mjs", "/index.ts")


def _squashed(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.rpartition("/")[2].lower())


class Modules:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._entries = dict(index.entries)
        self._libraries = {library for file in index.files for library in file.libraries}
        self._by_name: dict[str, list[Function]] = defaultdict(list)
        for function in index.public:
            self._by_name[short_name(function)].append(function)
        self._declarations: dict[str, set[str]] = defaultdict(set)
        for function in index.functions:
            self._declarations[function.file].update(need for need in function.needs if len(need) < _LONGEST_IMPORT)
        # A README imports the package once, and its later blocks go on using that name.
        imports = rf"([\w$]+)\s*(?:=\s*require\(|from)\s*['\"]{re.escape(index.name)}['\"]"
        self._aliases = {name for example in index.examples for name in re.findall(imports, example.code)}

    def main(self, target: Function | None) -> Export | None:
        if self.index.entries:
            return Export(self.index.entries[0][1])
        return Export(target.access.module if target.access else target.file) if target else None

    def resolve(self, specifier: str) -> Export | None:
        """The module that the specifier names as it stands."""
        if specifier in self._entries:
            return Export(self._entries[specifier])
        bare = specifier.removeprefix("node:")
        if bare in BUILT_INS:
            return Export(f"node:{bare}", external=True)
        if specifier.endswith("support.cjs"):
            return SUPPORT
        if specifier in self._libraries and specifier != self.index.name:
            return Export(specifier, external=True)
        if not specifier.startswith((".", "/", self.index.name + "/")):
            return None
        path = _from_root(specifier.removeprefix(self.index.name + "/"))
        found = (path + suffix for suffix in _SUFFIXES if path + suffix in self.index.by_path)
        return next(map(Export, found), None) if path else self.main(None)

    def guess(self, specifier: str, target: Function | None) -> Export | None:
        """For a wrong path: the file of that name, else the module under test."""
        stem = posixpath.basename(specifier).partition(".")[0]
        files = [path for path in self.index.by_path if posixpath.basename(path).partition(".")[0] == stem]
        if target and target.file in files:
            return Export(target.file)
        if len(files) == 1:
            return Export(files[0])
        return Export(target.access.module) if target and target.access else self.main(target)

    def default_of(self, module: Export) -> Export:
        file = self.index.by_path.get(module.module)
        has_default = file and file.format == "module" and "default" in dict(file.exports)
        return replace(module, path=("default",)) if has_default else module

    def named(self, name: str, target: Function | None, methods: bool = False) -> Function | None:
        """The public function of that name, preferring the target and its neighbours."""
        found = [f for f in self._by_name.get(name, ()) if (f.owner if methods else f.access and not f.owner)]
        if target is None:
            return next(iter(found), None)
        return max(found, key=lambda f: (f.id == target.id, f.file == target.file), default=None)

    def implicit(self, name: str, member: str, target: Function | None) -> Export | None:
        """What `name`, or `name.member`, means where it was never imported."""
        main = self.main(target)
        if main and name in self._aliases:
            return self.default_of(main)
        if function := self.named(name, target):
            return function.access
        if maker := next((one for one in self.index.functions if one.generated and one.name == name), None):
            return maker.access
        if main and self.exports(main, name):
            return replace(main, path=(name,))
        if main and _squashed(name) in (_squashed(self.index.name), _squashed(self.index.name).removesuffix("js")):
            return self.default_of(main)
        if name in BUILT_INS and member:
            return Export(f"node:{name}", external=True)
        if name in _BUILT_IN_CLASSES:
            return Export(f"node:{_BUILT_IN_CLASSES[name]}", (name,), external=True)
        function = self.named(member, target)
        if function and function.access and function.access.path and not self.named(member, target, methods=True):
            return replace(function.access, path=function.access.path[:-1])
        return None

    def exports(self, module: Export, name: str) -> bool:
        file = self.index.by_path.get(module.module)
        return file is not None and name in dict(file.exports)

    def is_callable(self, export: Export) -> bool:
        """Whether the path leads to a function, as far as the index shows."""
        function = function_called(export, (), self.index)
        if function and function.access == export:
            return True
        file = self.index.by_path.get(export.module)
        kinds = dict(file.exports) if file else {}
        if len(export.path) <= 1:
            return kinds.get("".join(export.path)) in ("function", "class")
        return export.path[0] in kinds and (function is not None or export.path[-1] not in self._by_name)

    def uses(self, path: str, library: re.Pattern[str]) -> bool:
        """Whether the file, or one that it imports, loads such a library or built-in."""
        imports = self.index.by_path[path].imports if path in self.index.by_path else ()
        return any(library.search(line) for file in (path, *imports) for line in self._declarations[file])

    def takes_a_copy(self, member: str) -> bool:
        """Whether a source imports a member of that name by itself, so that replacing it in its module does nothing."""
        named = re.compile(rf"\{{[^}}]*\b{re.escape(member)}\b[^}}]*\}}\s*(=\s*require\(|from\b)")
        return any(named.search(line) for lines in self._declarations.values() for line in lines)

    def is_own_name(self, name: str) -> bool:
        return any(not function.owner for function in self._by_name.get(name, ()))


def _from_root(path: str) -> str:
    """Tests import from folders of any depth, so leading dots say nothing."""
    return re.sub(r"^(\.{0,2}(/|$))+", "", posixpath.normpath(path))
