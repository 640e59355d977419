"""The Analyser for JavaScript."""

from collections.abc import Callable, Set
from functools import partial
from pathlib import Path

from jstc_tui.domain.code import Example, Index, Library, Skipped, SourceFile
from jstc_tui.domain.errors import Cancelled, JstcError, Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.sketch import Sketch, among
from jstc_tui.languages.javascript.analysis.declarations import ProjectTypes
from jstc_tui.languages.javascript.analysis.documents import code_blocks, single_tests
from jstc_tui.languages.javascript.analysis.files import Layout
from jstc_tui.languages.javascript.analysis.libraries import read_library
from jstc_tui.languages.javascript.analysis.linking import browser_functions, link_functions
from jstc_tui.languages.javascript.analysis.loader import Loaded
from jstc_tui.languages.javascript.analysis.packages import package_name
from jstc_tui.languages.javascript.analysis.reflection import Reflection
from jstc_tui.languages.javascript.analysis.sketch import sketch
from jstc_tui.languages.javascript.analysis.sources import Module, Sources, read_source
from jstc_tui.languages.javascript.caching import cached, collector_paused, digest, key_for, stamp
from jstc_tui.languages.javascript.dialects import is_typescript
from jstc_tui.languages.javascript.frameworks.express import Express
from jstc_tui.languages.javascript.frameworks.react import React
from jstc_tui.languages.javascript.host import Host

_Finder = Callable[[str, bytes], list[Example]]


class JsAnalyser:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._digests: dict[str, tuple[tuple[int, ...], str | None]] = {}

    def sketch(self) -> Sketch:
        return sketch(Layout(self._host))

    @collector_paused()
    def index(self, stop: Stop = never, within: Set[str] | None = None) -> Index:
        layout = Layout(self._host, stop)
        sources = Sources(layout, self._host.cache, stop, within)
        reflection = Reflection(self._host, sources, stop)
        types = ProjectTypes(self._host, sources, stop)
        broken = [Skipped(each.path("package.json"), each.problem) for each in layout.packages.values() if each.problem]
        broken += [Skipped(file, config.problem) for file, config in layout.configs.items() if config.problem]
        broken += types.skipped
        frameworks = Express(sources, reflection.modules, self._host.sandbox), React(sources, reflection.modules)
        entered = {id for framework in frameworks for id in framework.entered}
        functions = link_functions(sources, reflection.modules, types, entered)
        skipped = [*broken, *sources.skipped, *reflection.skipped]
        skipped += browser_functions(sources, reflection.modules, entered)
        for framework in frameworks:
            functions = framework.applied(functions)
            skipped += framework.skipped
        return Index(
            name=layout.packages[""].text("name") or layout.root.name,
            files=tuple(_file(module, sources, reflection.modules[module.path]) for module in sources.modules.values()),
            functions=tuple(sorted(functions.values(), key=lambda function: (function.file, function.line))),
            skipped=tuple(sorted(skipped, key=lambda each: each.file)),
            examples=self._examples(
                layout, sorted(layout.documents, key=lambda path: path.count("/")), code_blocks, stop
            ),
            tests=self._examples(layout, among(layout.tests, within), single_tests, stop),
            entries=tuple(entry for entry in layout.entries if entry[1] in sources.modules),
            left_out=tuple(sorted(layout.left_out & sources.modules.keys())),
            outside=sources.outside,
        )

    def changed(self, index: Index) -> list[str]:
        layout, known = Layout(self._host), {file.path: file.digest for file in index.files}
        return [path for path in sorted({*layout.sources, *known}) if self._digest(layout, path) != known.get(path)]

    def library(self, name: str, importer: str) -> Library:
        return read_library(self._host, name, importer)

    def tests_in(self, path: Path) -> list[Example]:
        try:
            content = path.read_bytes()
        except OSError as error:
            raise JstcError(f"Cannot read {path}: {error.strerror}.") from error
        inside = path.is_relative_to(self._host.project)
        return single_tests((path.relative_to(self._host.project) if inside else path).as_posix(), content)

    def _digest(self, layout: Layout, path: str) -> str | None:
        """None for a file that an index would not hold. It is read again only if it was touched."""
        state = stamp(layout.root / path)
        if path not in self._digests or self._digests[path][0] != state:
            content = read_source(layout, path)
            self._digests[path] = state, (digest(content) if isinstance(content, bytes) else None)
        return self._digests[path][1]

    def _examples(self, layout: Layout, paths: list[str], find: _Finder, stop: Stop) -> tuple[Example, ...]:
        found: list[Example] = []
        for path in paths:
            if stop():
                raise Cancelled
            content = layout.read(path)
            key = key_for("examples", path, digest(content))
            found += cached(self._host.cache, key, list[Example], partial(find, path, content))
        return tuple(found)


def _file(module: Module, sources: Sources, result: Loaded) -> SourceFile:
    parsed = module.parsed
    libraries = (package_name(item.specifier) for item, file in module.imports if not file)
    untyped = "jsx" if module.path in sources.compiled else "javascript"
    return SourceFile(
        path=module.path,
        digest=module.digest,
        language="typescript" if is_typescript(module.path) else untyped,
        format=module.format,
        doc=parsed.doc,
        imports=tuple(file for file in module.files if file in sources.modules),
        libraries=tuple(dict.fromkeys(filter(None, libraries))),
        exports=result.exports,
        loads=not result.problem,
        settings=result.needs.settings,
        logs=result.needs.logs,
        stays_open=result.stays_open,
        constants=parsed.constants,
        patterns=parsed.patterns,
        members=parsed.members,
    )
