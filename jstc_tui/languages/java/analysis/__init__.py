"""Indexes Java sources with tree-sitter."""

import hashlib
import re
import textwrap
from pathlib import Path

from jstc_tui.domain.code import Example, Index, Library, Skipped, SourceFile
from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.limits import NESTING, SOURCE_BYTES
from jstc_tui.languages.ignored import needs
from jstc_tui.languages.java import layout
from jstc_tui.languages.java.analysis.catalogue import Catalogue, Unit
from jstc_tui.languages.java.analysis.functions import Functions, constants_in, patterns_in
from jstc_tui.languages.java.analysis.libraries import library
from jstc_tui.languages.java.host import Host
from jstc_tui.languages.java.syntax import descendants, field, javadoc, line, modifiers, nests_deeper, parse, text

_FENCED = re.compile(r"^```java\n(.*?)^```", re.DOTALL | re.MULTILINE)


class JavaAnalyser:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._units: dict[tuple[str, str], Unit] = {}  # by path and digest
        self.catalogue = Catalogue([])  # of the latest index

    def index(self, stop: Stop = never) -> Index:
        project, units = self._host.project, {}
        sources, unbuildable = layout.sources(project)
        skipped = [Skipped(path, needs(file)) for path, file in unbuildable.items()]
        documents = (Path(path) for path in layout.files_of(project) if path.endswith(".md") and "/" not in path)
        for path in sources:
            if stop():
                raise Cancelled
            if isinstance(found := self._unit(path), str):
                skipped.append(Skipped(path, found))
            else:
                units[path, found[0]] = found[1]
        self._units, self.catalogue = units, Catalogue(list(units.values()))
        return Index(
            name=project.name,
            files=tuple(self._file(unit, digest) for (_, digest), unit in units.items()),
            functions=tuple({one.id: one for one in Functions(self.catalogue).all()}.values()),
            skipped=tuple(skipped),
            examples=tuple(example for path in documents for example in self._fenced(path)),
            tests=tuple(test for path in layout.own_tests(project) for test in _tests(self._read(path), path, False)),
        )

    def changed(self, index: Index) -> list[str]:
        now = {(path, _digest(self._read(path))) for path in layout.sources(self._host.project).buildable}
        differing = {path for path, _ in now ^ {(file.path, file.digest) for file in index.files}}
        return sorted(differing - {skipped.file for skipped in index.skipped})

    def library(self, name: str, importer: str) -> Library:
        imports = {one.rpartition(".") for unit in self.catalogue.units.values() for one in unit.imports}
        return library(
            self._host, name, sorted(last for package, _, last in imports if package == name and last != "*")
        )

    def tests_in(self, path: Path) -> list[Example]:
        files = sorted(path.rglob("*.java")) if path.is_dir() else [path]
        return [test for file in files for test in _tests(self._read(file.absolute()), file.name, True)]

    def _unit(self, path: str) -> tuple[str, Unit] | str:
        """With its digest, or why it is skipped."""
        try:
            if (self._host.project / path).stat().st_size > SOURCE_BYTES:
                return f"is larger than {SOURCE_BYTES >> 20} MB"
            source = self._host.read(path)
        except OSError as error:
            return f"cannot be read: {error.strerror}"
        if unit := self._units.get((path, digest := _digest(source))):
            return digest, unit
        root = parse(source)
        return f"nests more than {NESTING} levels deep" if nests_deeper(root, NESTING) else (digest, Unit(path, root))

    def _read(self, path: Path | str) -> bytes:
        """Nothing of a file that cannot be read, or is too large."""
        try:
            return self._host.read(path) if (self._host.project / path).stat().st_size <= SOURCE_BYTES else b""
        except OSError:
            return b""

    def _fenced(self, path: Path) -> list[Example]:
        content = self._read(path).decode()
        blocks = _FENCED.finditer(content)
        return [Example(block[1], path.name, content.count("\n", 0, block.start()) + 2) for block in blocks]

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
    return hashlib.sha256(source).hexdigest()[:16]


def _tests(source: bytes, shown: str, with_generated: bool) -> list[Example]:
    if source.startswith(b"// Generated by jstc") and not with_generated:
        return []
    return [
        Example(textwrap.dedent(" " * node.start_point[1] + text(node)), shown, line(node), field(node, "name"))
        for node in descendants(parse(source), "method_declaration")
        if "@Test" in modifiers(node)
    ]
