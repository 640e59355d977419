"""Reads and parses a project's source files, and knows which imports which."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from jstc_tui.domain.code import Skipped
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.limits import SOURCE_BYTES
from jstc_tui.domain.sketch import among
from jstc_tui.domain.store import Cache
from jstc_tui.languages.javascript.analysis.batch import scan_all
from jstc_tui.languages.javascript.analysis.files import Layout, copy_kind
from jstc_tui.languages.javascript.analysis.parsed import Import, ParsedFile, Span
from jstc_tui.languages.javascript.analysis.syntax import decode, without_bom
from jstc_tui.languages.javascript.caching import cached_each, digest, key_for
from jstc_tui.languages.javascript.dialects import is_compiled


@dataclass(frozen=True)
class Module:
    path: str
    content: bytes
    digest: str
    parsed: ParsedFile
    format: str
    imports: tuple[tuple[Import, str], ...]  # each with the project's file that it means, data files too

    def text(self, span: Span) -> str:
        return decode(self.content[span[0] : span[1]])

    @cached_property
    def files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(file for _, file in self.imports if file))

    def links(self, root: Path) -> dict[str, str]:
        """Where each specifier that names a file of the project leads."""
        return {item.specifier: str(root / file) for item, file in self.imports if file}

    def function_at(self, line: int, column: int, name: str = "") -> str:
        """The id of the only function of that name, or else of the one that V8 places there.

        The nearest will do: a BOM shifts the first line.
        """
        functions = (parsed.function for parsed in self.parsed.functions) if name else ()
        if len(named := [one.id for one in functions if one.name.rpartition(".")[2] == name]) == 1:
            return named[0]
        return min(self._anchors.get(line, [(0, "")]), key=lambda anchor: abs(anchor[0] - column))[1]

    @cached_property
    def _anchors(self) -> dict[int, list[tuple[int, str]]]:
        by_line: dict[int, list[tuple[int, str]]] = {}
        for parsed in self.parsed.functions:
            for line, column in parsed.anchors:
                by_line.setdefault(line, []).append((column, parsed.function.id))
        return by_line


def read_source(layout: Layout, path: str) -> bytes | Skipped:
    try:
        if (size := (layout.root / path).stat().st_size) > SOURCE_BYTES:
            return Skipped(path, f"is too large: {size / (1 << 20):.1f} MB, and the limit is {SOURCE_BYTES >> 20} MB")
        content = (layout.root / path).read_bytes()
    except OSError as error:
        return Skipped(path, f"cannot be read: {error.strerror}")
    kind = "" if any(file == path for _, file in layout.entries) else copy_kind(content)
    return Skipped(path, f"is {kind}, not source", is_copy=True) if kind else content


class Sources:
    def __init__(self, layout: Layout, cache: Cache, stop: Stop, within: Set[str] | None = None) -> None:
        self.layout = layout
        self.skipped: list[Skipped] = []
        self._closures: dict[str, frozenset[str]] = {}
        modules: dict[str, Module] = {}
        seen = set(pending := among(layout.sources, within))
        while pending:
            modules |= self._read(pending, cache, stop)
            pending = sorted(filter(layout.holds, {file for each in modules.values() for file in each.files} - seen))
            seen.update(pending)
        self.modules = dict(sorted(modules.items()))
        self.outside = tuple(path for path in layout.sources if path not in seen)

    @cached_property
    def compiled(self) -> frozenset[str]:
        """TypeScript and JSX, and the ES modules in .js files that are linked with them, as a bundler would have it."""
        neighbours = defaultdict(list)
        for path, module in self.modules.items():
            for file in module.files:
                neighbours[path].append(file)
                neighbours[file].append(path)
        pending = [path for path, module in self.modules.items() if is_compiled(path) or module.parsed.jsx]
        plain = {path for path, module in self.modules.items() if path.endswith(".js") and module.parsed.module_syntax}
        if self.outside and (any(map(is_compiled, self.outside)) or self.layout.packages[""].declares("react")):
            # The files that link these with TypeScript or JSX may be among those that were not read.
            pending += (path for path in plain if self.layout.package_of(path).text("type") != "module")
        for path in pending:
            pending += plain.intersection(neighbours[path])
            plain.difference_update(neighbours[path])
        return frozenset(pending)

    def closure(self, path: str) -> frozenset[str]:
        """The file and every other that loading it may load."""
        if path not in self._closures:
            reached, pending = {path}, [path]
            while pending:
                fresh = self._edges.get(pending.pop(), frozenset()) - reached
                reached |= fresh
                pending += fresh
            self._closures[path] = frozenset(reached)
        return self._closures[path]

    def eager_imports(self, path: str) -> list[tuple[int, str]]:
        """(line, file) of the modules that it cannot load without."""
        return [(item.line, file) for item, file in self.modules[path].imports if item.eager and file in self.modules]

    @cached_property
    def imports_first(self) -> list[str]:
        """Every module, after those that it cannot load without, cycles aside."""
        order: list[str] = []
        seen = set()
        pending = [(path, False) for path in reversed(self.modules)]
        while pending:
            path, ready = pending.pop()
            if ready:
                order.append(path)
            elif path not in seen:
                seen.add(path)
                pending += [(path, True), *((file, False) for _, file in self.eager_imports(path))]
        return order

    @cached_property
    def readme_words(self) -> set[str]:
        readme = next((path for path in self.layout.documents if "/" not in path), "")
        return set(re.findall(r"[\w$]+", decode(self.layout.read(readme))))

    @cached_property
    def member_calls(self) -> Counter[str]:
        """How often the source calls a member of each name."""
        calls = (re.findall(rb"\.([\w$]+)\(", module.content) for module in self.modules.values())
        return Counter(name.decode() for names in calls for name in names)

    @cached_property
    def _edges(self) -> dict[str, frozenset[str]]:
        edges = {}
        for path, module in self.modules.items():
            # A computed specifier is taken to mean any file in the same folder or below it.
            computed = any(not item.specifier for item, _ in module.imports)
            near = [file for file in self.modules if file.startswith(posixpath.dirname(path))] if computed else []
            edges[path] = frozenset((*module.files, *near))
        return edges

    def _read(self, paths: list[str], cache: Cache, stop: Stop) -> dict[str, Module]:
        read = {path: read_source(self.layout, path) for path in paths}
        self.skipped += [each for each in read.values() if isinstance(each, Skipped)]
        contents = {path: each for path, each in read.items() if isinstance(each, bytes)}
        stamps = {path: digest(content) for path, content in contents.items()}
        keys = {path: key_for("file", path, stamp) for path, stamp in stamps.items()}

        def scan(missing: list[str]) -> list[ParsedFile]:
            fresh = scan_all({path: contents[path] for path in missing}, stop)
            return [fresh[path] for path in missing]

        parsed = cached_each(cache, keys, ParsedFile, scan)
        return {path: self._module(path, contents[path], stamps[path], parsed[path]) for path in contents}

    def _module(self, path: str, content: bytes, stamp: str, parsed: ParsedFile) -> Module:
        declared = self.layout.package_of(path).text("type")
        is_module = declared == "module" or (parsed.module_syntax and declared != "commonjs")
        kind = "module" if path.endswith(".mjs") or (is_module and not path.endswith(".cjs")) else "commonjs"
        if is_compiled(path):  # It is written as an ES module, whatever it is compiled to.
            kind = "module" if parsed.module_syntax else "commonjs"
        imports = tuple((item, self.layout.resolve(item.specifier, path)) for item in parsed.imports)
        return Module(path, without_bom(content), stamp, parsed, kind, imports)
