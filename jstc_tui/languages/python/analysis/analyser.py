"""Builds the index of a Python project."""

import ast
import posixpath
import sys
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from jstc_tui.domain.case import Value
from jstc_tui.domain.code import Example, Function, Index, Library, Skipped, SourceFile
from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.sketch import Sketch, among
from jstc_tui.languages.ignored import explained
from jstc_tui.languages.load_settings import LoadSettings
from jstc_tui.languages.python.analysis import libraries
from jstc_tui.languages.python.analysis.arranging import Arranging
from jstc_tui.languages.python.analysis.collaborators import Collaborators
from jstc_tui.languages.python.analysis.documents import code_blocks, docstring_examples, single_tests
from jstc_tui.languages.python.analysis.entries import Entries
from jstc_tui.languages.python.analysis.functions import Functions, constants_in, library_of
from jstc_tui.languages.python.analysis.layout import Layout
from jstc_tui.languages.python.analysis.modules import Module, Modules, absolute_imports
from jstc_tui.languages.python.analysis.newer_syntax import parser_of
from jstc_tui.languages.python.analysis.reflection import Reflection
from jstc_tui.languages.python.analysis.sketch import sketch
from jstc_tui.languages.python.analysis.usage import member_clues, pattern_of
from jstc_tui.languages.python.host import Host
from jstc_tui.languages.source_files import SourceFiles
from jstc_tui.sandbox.checkout import Checkout

_MANIFESTS = ("requirements.txt", "pyproject.toml", "setup.py")
_NO_DJANGO = (
    "lacks pytest-django with DJANGO_SETTINGS_MODULE and a test database that needs no server, which would unlock "
    "tests of Django's models and views"
)
_NO_RUNNER = (
    "The project's pytest cannot run a test in the sandbox: {}. Mend that, or choose a folder with --out that no "
    "conftest.py applies to."
)


class PyAnalyser:
    def __init__(self, host: Host, settings: LoadSettings) -> None:
        self._host, self._settings, self._parser = host, settings, parser_of(host)
        self._tests_in = partial(single_tests, self._parser)
        self._files = SourceFiles(host.project)
        self._samples: dict[str, tuple[Value, ...]] = {}

    def samples(self) -> dict[str, tuple[Value, ...]]:
        """Values that the project defines, as of the latest index."""
        return self._samples

    def sketch(self) -> Sketch:
        return sketch(self._host.project, self._layout())

    def index(self, stop: Stop = never, within: Set[str] | None = None) -> Index:
        layout, skipped, read = self._layout(), list[Skipped](), self._files.content
        layout.tests = among(layout.tests, within)
        parsed = self._named(layout, list(self._parse(layout, within, skipped, stop)), skipped)
        checkout = Checkout(self._host.project)
        modules = Modules(parsed)
        reflection = Reflection(self._host, parsed, checkout.ignored_files, self._settings, stop)
        if reflection.runner_problem:
            skipped.append(Skipped("*.py", _NO_RUNNER.format(reflection.runner_problem), is_language=True))
        finder = Functions(modules, reflection.accesses())
        self._samples = reflection.samples(parsed)
        functions: list[Function] = []
        for module in parsed:
            if stop():
                raise Cancelled
            problem, line = reflection.problem(module.path)
            skipped += [explained(Skipped(module.path, problem, line), checkout)] * bool(
                problem and not reflection.runner_problem
            )
            try:
                functions += list(finder.of(module))
            except RecursionError:
                skipped.append(Skipped(module.path, "it is nested too deeply"))
        functions = self._as_applications(functions, modules, finder, reflection.applications, skipped)
        documents = {path: read(path).decode(errors="replace") for path in layout.documents}
        examples = [one for path, text in documents.items() for one in code_blocks(path, text)]
        examples += (one for module in parsed for one in docstring_examples(module.path, module.tree))
        tops = sorted((one for one in parsed if "." not in one.name), key=lambda one: "/__init__" not in one.path)
        return Index(
            name=tops[0].name if len(tops) == 1 else self._host.project.name,
            files=tuple(_source_file(module, modules, reflection) for module in parsed),
            functions=tuple(functions),
            skipped=tuple(skipped),
            examples=tuple(examples),
            tests=tuple(one for path in layout.tests if "jstc" not in path for one in self._tests_in(path, read(path))),
            entries=tuple((module.name, module.path) for module in tops),
            fixtures=tuple((name, one["kind"]) for name, one in reflection.applications["fixtures"].items()),
            outside=tuple(path for path in layout.sources if within is not None and path not in within),
        )

    def _as_applications(
        self,
        functions: list[Function],
        modules: Modules,
        finder: Functions,
        found: dict[str, Any],
        skipped: list[Skipped],
    ) -> list[Function]:
        """With handlers as entry points, and with what each function needs around it. It adds to the samples."""
        collaborators = Collaborators(modules)
        manifest = next((name for name in _MANIFESTS if (self._host.project / name).exists()), _MANIFESTS[0])
        entries = Entries(modules, finder.definitions.__getitem__, collaborators, manifest)
        functions = entries.among(functions, found["applications"])
        skipped += entries.skipped
        if "problem" in found:
            skipped.append(Skipped(manifest, f"its routes, commands and fixtures cannot be listed: {found['problem']}"))
        has_django = any(
            one.startswith("django.db") for module in modules.by_name.values() for one, _ in module.imports.values()
        )
        if has_django and "db" not in found["fixtures"] and "problem" not in found:
            skipped.append(Skipped(manifest, _NO_DJANGO))
        arranging = Arranging(modules, functions, found)
        self._samples = collaborators.samples | arranging.samples() | self._samples
        return list(map(arranging.of, functions))

    def _layout(self) -> Layout:
        return Layout(self._host.project, self._host.pytest.marks_as_test)

    def _parse(self, layout: Layout, within: Set[str] | None, skipped: list[Skipped], stop: Stop) -> Iterator[Module]:
        for path, content in self._files.for_index(among(layout.sources, within), skipped, stop):
            try:
                module = Module(path, content, self._parser)
            except SyntaxError as error:
                kind = "syntax error: " * bool(error.lineno)
                skipped.append(Skipped(path, f"{kind}{error.msg}", error.lineno or 0))
                continue
            if path in layout.stubs:
                with suppress(SyntaxError):
                    module.stub = Module(path, self._files.content(path + "i"), self._parser)
            yield module

    @staticmethod
    def _named(layout: Layout, modules: list[Module], skipped: list[Skipped]) -> list[Module]:
        paths = set(layout.sources)
        scripts = {
            folder
            for module in modules
            for name, _, _ in absolute_imports(module.import_nodes)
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

    def changed(self, index: Index) -> list[str]:
        return self._files.changed(index, self._layout().sources)

    def library(self, name: str, importer: str) -> Library:
        path = self._host.interpreter.path
        version = libraries.version_of(name, path)
        key = f"python library:{name}:{version}:{self._host.python}"
        library = self._host.cache.get(key, Library) if version else None
        if library is None:
            library = libraries.read_library(name, version, path, self._host.project, self._parser)
            self._host.cache.put(key, library)
        return library

    def tests_in(self, path: Path) -> list[Example]:
        return self._files.tests_in(path, ".py", self._tests_in)


def _has_guard(module: Module) -> bool:
    return any(isinstance(node, ast.If) and "__main__" in ast.dump(node.test) for node in module.tree.body)


def _source_file(module: Module, modules: Modules, reflection: Reflection) -> SourceFile:
    origins = [origin for origin, _ in module.imports.values()]
    origins += (name for name, _, _ in absolute_imports(module.import_nodes))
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
        settings=reflection.settings(module.path),
        writes=reflection.writes(module.path),
        constants=constants_in(inside),
        patterns=tuple(filter(None, patterns)),
        members=member_clues(modules, module),
    )
