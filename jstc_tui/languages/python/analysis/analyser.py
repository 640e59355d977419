"""Builds the index of a Python project."""

import ast
import hashlib
import posixpath
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from jstc_tui.domain.case import Value
from jstc_tui.domain.code import Example, Function, Index, Library, Skipped, SourceFile
from jstc_tui.domain.errors import Cancelled, JstcError, Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.limits import SOURCE_BYTES
from jstc_tui.languages.ignored import explained
from jstc_tui.languages.python.analysis import libraries
from jstc_tui.languages.python.analysis.documents import code_blocks, docstring_examples, single_tests
from jstc_tui.languages.python.analysis.functions import Functions, constants_in, library_of
from jstc_tui.languages.python.analysis.layout import Layout
from jstc_tui.languages.python.analysis.modules import Module, Modules
from jstc_tui.languages.python.analysis.reflection import Reflection
from jstc_tui.languages.python.analysis.usage import pattern_of
from jstc_tui.languages.python.host import Host
from jstc_tui.sandbox.checkout import Checkout


class PyAnalyser:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._seen: dict[str, tuple[tuple[int, int], str]] = {}  # path -> (size and time, digest)
        self._samples: dict[str, tuple[Value, ...]] = {}

    def samples(self) -> dict[str, tuple[Value, ...]]:
        """Values that the project defines, as of the latest index."""
        return self._samples

    def index(self, stop: Stop = never) -> Index:
        layout, skipped = Layout(self._host.project), list[Skipped]()
        self._seen = {path: self._look(path) for path in layout.sources}
        parsed = self._named(layout, list(self._parse(layout, skipped, stop)), skipped)
        checkout = Checkout(self._host.project)
        modules, reflection = Modules(parsed), Reflection(self._host, parsed, checkout.ignored_files, stop)
        finder = Functions(modules, reflection.accesses())
        self._samples = reflection.samples(parsed)
        functions: list[Function] = []
        for module in parsed:
            if stop():
                raise Cancelled
            problem, line = reflection.problem(module.path)
            skipped += [explained(Skipped(module.path, problem, line), checkout)] if problem else []
            try:
                functions += list(finder.of(module))
            except RecursionError:
                skipped.append(Skipped(module.path, "it is nested too deeply"))
        examples = [
            one for path in layout.documents for one in code_blocks(path, self._read(path).decode(errors="replace"))
        ]
        examples += (one for module in parsed for one in docstring_examples(module.path, module.tree))
        tops = sorted((one for one in parsed if "." not in one.name), key=lambda one: "/__init__" not in one.path)
        return Index(
            name=tops[0].name if len(tops) == 1 else self._host.project.name,
            files=tuple(_source_file(module, modules, reflection) for module in parsed),
            functions=tuple(functions),
            skipped=tuple(skipped),
            examples=tuple(examples),
            tests=tuple(
                one for path in layout.tests if "jstc" not in path for one in single_tests(path, self._read(path))
            ),
            entries=tuple((module.name, module.path) for module in tops),
        )

    def _read(self, path: str) -> bytes:
        try:
            with (self._host.project / path).open("rb") as file:
                return file.read(SOURCE_BYTES + 1)
        except OSError:
            return b""

    def _parse(self, layout: Layout, skipped: list[Skipped], stop: Stop) -> Iterator[Module]:
        for path in layout.sources:
            if stop():
                raise Cancelled
            if len(content := self._read(path)) > SOURCE_BYTES:
                skipped.append(Skipped(path, f"it is larger than {SOURCE_BYTES >> 20} MiB"))
                continue
            try:
                module = Module(path, content)
            except SyntaxError as error:
                is_newer = self._host.interpreter.version > sys.version_info[:2] and bool(error.lineno)
                advice = ". If that is newer syntax, install jstc with the project's version of Python" * is_newer
                kind = "syntax error: " * bool(error.lineno)
                skipped.append(Skipped(path, f"{kind}{error.msg}{advice}", error.lineno or 0))
                continue
            if path in layout.stubs:
                with suppress(SyntaxError):
                    module.stub = Module(path, self._read(path + "i"))
            yield module

    @staticmethod
    def _named(layout: Layout, modules: list[Module], skipped: list[Skipped]) -> list[Module]:
        paths = set(layout.sources)
        scripts = {
            folder
            for module in modules
            for name in _absolute_imports(module)
            if (stem := posixpath.join(folder := posixpath.dirname(module.path), name.partition(".")[0]))
            if (f"{stem}.py" in paths or f"{stem}/__init__.py" in paths) and f"{folder}/__init__.py" not in paths
            if name not in sys.stdlib_module_names and name.partition(".")[0] != posixpath.basename(folder)
        }
        named: dict[str, Module] = {}
        for module in modules:
            module.name = layout.module_name(module.path, any(module.path.startswith(f"{one}/") for one in scripts))
            if not module.name:
                skipped += [Skipped(module.path, "no import statement can name it")] * bool(module.tree.body)
            elif module.name == "__main__" or (module.name.endswith(".__main__") and not _has_guard(module)):
                skipped.append(Skipped(module.path, "importing it would run the program"))
            elif named.setdefault(module.name, module) is not module:
                skipped.append(Skipped(module.path, f"{named[module.name].path} is called {module.name} too"))
        return list(named.values())

    def _look(self, path: str) -> tuple[tuple[int, int], str]:
        try:
            status = (self._host.project / path).stat()
        except OSError:
            return (0, 0), ""
        stamp, known = (status.st_size, status.st_mtime_ns), self._seen.get(path)
        return known if known and known[0] == stamp else (stamp, hashlib.sha256(self._read(path)).hexdigest())

    def changed(self, index: Index) -> list[str]:
        before = {path: digest for path, (_, digest) in self._seen.items()}
        before |= {file.path: file.digest for file in index.files}
        now = {path: self._look(path)[1] for path in Layout(self._host.project).sources}
        return sorted(path for path in before.keys() | now.keys() if before.get(path) != now.get(path))

    def library(self, name: str, importer: str) -> Library:
        path = self._host.interpreter.path
        version = libraries.version_of(name, path)
        key = f"python library:{name}:{version}:{self._host.python}"
        library = self._host.cache.get(key, Library) if version else None
        if library is None:
            self._host.cache.put(key, library := libraries.read_library(name, version, path, self._host.project))
        return library

    def tests_in(self, path: Path) -> list[Example]:
        try:
            files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
            return [test for file in files for test in single_tests(str(file), file.read_bytes())]
        except OSError as error:
            raise JstcError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _has_guard(module: Module) -> bool:
    return any(isinstance(node, ast.If) and "__main__" in ast.dump(node.test) for node in module.tree.body)


def _absolute_imports(module: Module) -> Iterator[str]:
    for node in module.import_nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif node.module and not node.level:
            yield node.module


def _source_file(module: Module, modules: Modules, reflection: Reflection) -> SourceFile:
    origins = [*(origin for origin, _ in module.imports.values()), *_absolute_imports(module)]
    imported = (modules.by_name.get(name) or modules.by_name.get(name.rpartition(".")[0]) for name in origins)
    values = [
        node.value for node in module.bound.values() if isinstance(node, ast.Assign | ast.AnnAssign) and node.value
    ]
    inside = [part for value in values for part in ast.walk(value)]
    patterns = (pattern_of(node, node.args[0]) for node in inside if isinstance(node, ast.Call) and node.args)
    foreign = {name for name, (origin, _) in module.imports.items() if not modules.resolve(module, name)}
    exports = (entry for entry in reflection.exports(module) if entry["name"] not in foreign - module.bound.keys())
    return SourceFile(
        path=module.path,
        digest=module.digest,
        language="python",
        format=module.name,
        doc=ast.get_docstring(module.tree) or "",
        imports=tuple(dict.fromkeys(one.path for one in imported if one and one is not module)),
        libraries=tuple(dict.fromkeys(filter(None, (library_of(modules, origin) for origin in origins)))),
        exports=tuple((entry["name"], entry["kind"]) for entry in exports),
        loads=not reflection.problem(module.path)[0],
        constants=constants_in(inside),
        patterns=tuple(filter(None, patterns)),
    )
