"""Builds the index of a Java project with tree-sitter. It is compiled for that only if it has annotation processors.

`catalogue` resolves the names of classes, `functions` and `clues` describe their members, `generated` adds those
of processors, `beans` and `repositories` know how applications are wired, and `libraries` reads jars.
"""

import re
from collections.abc import Set
from pathlib import Path

from jstc_tui.domain.code import Example, Index, Library, Skipped, SourceFile
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.generated import has_header
from jstc_tui.domain.language import never
from jstc_tui.domain.limits import NESTING
from jstc_tui.domain.sketch import Sketch
from jstc_tui.languages.ignored import needs
from jstc_tui.languages.java import layout
from jstc_tui.languages.java.analysis.catalogue import Catalogue, Unit
from jstc_tui.languages.java.analysis.functions import Functions, constants_in, patterns_in
from jstc_tui.languages.java.analysis.generated import Generated, generated_members
from jstc_tui.languages.java.analysis.libraries import library
from jstc_tui.languages.java.analysis.sketch import sketch
from jstc_tui.languages.java.compiling import Compiler
from jstc_tui.languages.java.frameworks.spring import Routes
from jstc_tui.languages.java.host import Host
from jstc_tui.languages.java.syntax import dedented, descendants, field, javadoc, line, modifiers, nests_deeper, parse
from jstc_tui.languages.left_out import left_out
from jstc_tui.languages.markdown import examples_in
from jstc_tui.languages.source_files import SourceFiles, sha256


class JavaAnalyser:
    def __init__(self, host: Host, compiler: Compiler) -> None:
        self._compiler = compiler
        self._host, self._files = host, SourceFiles(host.project, host.read, _digest)
        self._units: dict[tuple[str, str], Unit] = {}  # by path and digest
        self.catalogue = Catalogue([])  # of the latest index
        self.written: dict[str, list[str]] = {}  # its classes' members, if processors add others

    def sketch(self) -> Sketch:
        return sketch(self._host.project)

    def index(self, stop: Stop = never, within: Set[str] | None = None) -> Index:
        """Always whole: any class may be the implementation that a parameter needs."""
        project, read, units = self._host.project, self._files.content, {}
        sources, unbuildable = layout.sources(project)
        skipped = [Skipped(path, needs(file)) for path, file in unbuildable.items()]
        documents = (path for path in layout.files_of(project) if path.endswith(".md") and "/" not in path)
        tests = {path: source for path in layout.own_tests(project) if not has_header((source := read(path)).decode())}
        for path, source in self._files.for_index(sources, skipped, stop):
            key = path, _digest(source)
            unit = self._units.get(key) or Unit(path, parse(source))
            if key not in self._units and nests_deeper(unit.root, NESTING):
                skipped.append(Skipped(path, f"nests more than {NESTING} levels deep"))
            else:
                units[key] = unit
        self._units, self.catalogue = units, Catalogue(list(units.values()))
        functions, generated = Functions(self.catalogue, self._host.build.may_mock), Generated()
        if self._host.build.processors:
            self.written = functions.written()
            generated = generated_members(self._host, self._compiler, self.written, stop)
        by_id = {one.id: one for one in functions.all(generated)}
        skipped += Routes(self.catalogue, self._host.build, by_id).add()
        return Index(
            name=project.name,
            files=tuple(self._file(unit, digest) for (_, digest), unit in units.items()),
            functions=tuple(by_id.values()),
            skipped=tuple(skipped),
            left_out=tuple(sorted(left_out(project, sources))),
            examples=tuple(one for path in documents for one in examples_in(path, read(path).decode(), ["java"])),
            tests=tuple(test for path, source in tests.items() for test in _tests(path, source)),
        )

    def changed(self, index: Index) -> list[str]:
        return self._files.changed(index, layout.sources(self._host.project).buildable)

    def library(self, name: str, importer: str) -> Library:
        imports = {one.rpartition(".") for unit in self.catalogue.units.values() for one in unit.imports}
        return library(
            self._host, name, sorted(last for package, _, last in imports if package == name and last != "*")
        )

    def tests_in(self, path: Path) -> list[Example]:
        return self._files.tests_in(path, ".java", _tests)

    def _file(self, unit: Unit, digest: str) -> SourceFile:
        classes = [one for one in self.catalogue.classes if one.unit is unit]
        own = {other.package for other in self.catalogue.units.values()}
        packages = {re.sub(r"\.([A-Z].*|\*)$", "", one) for one in unit.imports if not one.startswith("java.")}
        fields = [node for one in classes for node in one.fields.values()]
        return SourceFile(
            path=unit.path,
            digest=digest,
            language="java",
            format=unit.package,
            doc=javadoc(classes[0].node) if classes else "",
            imports=tuple(self.catalogue.used_by(unit)),
            libraries=tuple(sorted(packages - own)),
            constants=tuple(dict.fromkeys(value for node in fields for value in constants_in(node))),
            patterns=tuple(pattern for node in fields for pattern in patterns_in(node)),
        )


def _digest(source: bytes) -> str:
    return sha256(source)[:16]


def _tests(path: str, source: bytes) -> list[Example]:
    return [
        Example(dedented(node), path, line(node), field(node, "name"))
        for node in descendants(parse(source), "method_declaration")
        if "@Test" in modifiers(node)
    ]
