"""The Analyser for JavaScript."""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from jstc_tui.domain.code import Example, Function, Index, Library, Skipped, SourceFile
from jstc_tui.domain.errors import Cancelled, JstcError, Stop
from jstc_tui.domain.language import never
from jstc_tui.languages.javascript.analysis.caching import cached, collector_paused, digest, key_for
from jstc_tui.languages.javascript.analysis.declarations import Declarations, sibling_declarations
from jstc_tui.languages.javascript.analysis.documents import code_blocks, single_tests
from jstc_tui.languages.javascript.analysis.files import Layout
from jstc_tui.languages.javascript.analysis.libraries import read_library
from jstc_tui.languages.javascript.analysis.linking import browser_functions, link_functions
from jstc_tui.languages.javascript.analysis.loader import Loaded
from jstc_tui.languages.javascript.analysis.packages import package_name
from jstc_tui.languages.javascript.analysis.reflection import Reflection
from jstc_tui.languages.javascript.analysis.sources import Module, Sources, read_source
from jstc_tui.languages.javascript.dialects import is_compiled, is_typescript
from jstc_tui.languages.javascript.host import Host

_Finder = Callable[[str, bytes], list[Example]]


class JsAnalyser:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._digests: dict[str, tuple[tuple[int, ...], str | None]] = {}

    @collector_paused()
    def index(self, stop: Stop = never) -> Index:
        layout = Layout(self._host.project)
        sources = Sources(layout, self._host.cache, stop)
        reflection = Reflection(self._host, sources, stop)
        broken = [Skipped(each.path("package.json"), each.problem) for each in layout.packages.values() if each.problem]
        broken += [Skipped(file, config.problem) for file, config in layout.configs.items() if config.problem]
        skipped = (*broken, *sources.skipped, *reflection.skipped, *browser_functions(sources, reflection.modules))
        return Index(
            name=layout.packages[""].text("name") or layout.root.name,
            files=tuple(_file(module, sources, reflection.modules[module.path]) for module in sources.modules.values()),
            functions=self._with_declarations(link_functions(sources, reflection.modules), layout),
            skipped=tuple(sorted(skipped, key=lambda each: each.file)),
            examples=self._examples(
                layout, sorted(layout.documents, key=lambda path: path.count("/")), code_blocks, stop
            ),
            tests=self._examples(layout, layout.tests, single_tests, stop),
            entries=tuple(entry for entry in layout.entries if entry[1] in sources.modules),
        )

    def changed(self, index: Index) -> list[str]:
        layout, known = Layout(self._host.project), {file.path: file.digest for file in index.files}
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
        try:
            status = os.stat(layout.root / path)
        except OSError:
            return None
        stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
        if path not in self._digests or self._digests[path][0] != stamp:
            content = read_source(layout, path)
            self._digests[path] = stamp, (digest(content) if isinstance(content, bytes) else None)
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

    def _with_declarations(self, functions: list[Function], layout: Layout) -> tuple[Function, ...]:
        """A file's own .d.ts describes its functions, and a package's describes what its entries export."""
        entries = {file for _, file in layout.entries}
        access = {function.id: function.access for function in functions if function.access}
        read = cache(lambda files: Declarations(layout.root, files, self._host.cache, layout.checkout.hides))
        sibling = cache(lambda file: [path for path in [sibling_declarations(file)] if (layout.root / path).is_file()])

        def enriched(function: Function) -> Function:
            way = function.access or access.get(function.owner)
            shared = layout.package_of(function.file).declaration_files if way and way.module in entries else []
            return read((*sibling(function.file), *shared)).enrich(function, function.id.rpartition(":")[2])

        return tuple(
            enriched(function) if function.public and not is_compiled(function.file) else function
            for function in functions
        )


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
        stays_open=result.stays_open,
        constants=parsed.constants,
        patterns=parsed.patterns,
        members=parsed.members,
    )
