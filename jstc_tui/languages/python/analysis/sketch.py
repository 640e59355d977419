"""Which files import which, by the look of their text."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from jstc_tui.domain.sketch import GONE, Sketch
from jstc_tui.languages.project_files import text_of
from jstc_tui.languages.python.analysis.layout import Layout

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import\b[ \t]*(\([^)]*\)|(?:\\\n|[^\n;#])*)", re.MULTILINE
)
_COMPUTED = re.compile(r"import_module\(|__import__\(|runpy\.")


def sketch(root: Path, layout: Layout) -> Sketch:
    sources, files = set(layout.sources), {*layout.sources, *layout.tests}
    by_name = defaultdict(list)
    for file in files:
        by_name[layout.module_name(file)].append(file)
    folders = {name for module in by_name for name in _with_parents(module)[:-1]}

    def beside(folder: str, module: str) -> set[str]:
        stem = posixpath.normpath(posixpath.join(folder, *module.split(".")))
        return files & {f"{stem}.py", posixpath.normpath(f"{stem}/__init__.py")}

    def named(folder: str, dots: str, module: str) -> set[str]:
        if dots:
            return beside(posixpath.join(folder, *[".."] * (len(dots) - 1)), module)
        return {*by_name.get(module, ()), *beside(folder, module)}

    def imports(path: str, text: str) -> Iterator[str]:
        folder = posixpath.dirname(path)
        for dots, origin, listed in _IMPORT.findall(text):
            for name in re.findall(r"(?:^|,)[\s(\\]*([\w.*]+)", re.sub(r"#.*", "", listed)):
                if dots or origin:
                    found = named(folder, dots, f"{origin}.{name}") or named(folder, dots, origin)
                else:  # `import a.b` gives all of `a`
                    found = {file for module in _with_parents(name) for file in named(folder, "", module)}
                yield from found
                module = origin or name
                is_own = module.partition(".")[0] in folders or path.endswith(f"/test_{module}.py")
                if is_own and module not in folders and not named(folder, dots, module):
                    yield GONE
        is_test = path not in sources
        if is_test:
            yield from above(path, "conftest.py")
        if _COMPUTED.search(text):
            yield from (source for source in layout.sources if is_test or source.startswith(folder))

    def above(path: str, name: str) -> set[str]:
        return files & {name, *(f"{folder}/{name}" for folder in _with_parents(posixpath.dirname(path), "/"))}

    return Sketch(
        layout.sources, layout.tests, lambda path: text_of(root / path), imports, (), lambda p: above(p, "__init__.py")
    )


def _with_parents(name: str, separator: str = ".") -> list[str]:
    return list(accumulate(name.split(separator), lambda parent, step: parent + separator + step))
