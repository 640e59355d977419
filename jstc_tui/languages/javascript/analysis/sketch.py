"""Which files import which, by the look of their text."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from jstc_tui.domain.sketch import GONE, Sketch
from jstc_tui.languages.javascript.analysis.files import Layout
from jstc_tui.languages.javascript.analysis.packages import package_name

_SPECIFIER = re.compile(r"""(?:from|import|require(?:Actual)?|importActual)\s*\(?\s*["'`]([^"'`\n$]+)["'`]""")
_COMPUTED = re.compile(r"""(?:require|import)\((?!\s*["'`][^"'`$]*["'`]\s*[,)])|require\.context|import\.meta\.glob""")


def sketch(layout: Layout) -> Sketch:
    by_name = defaultdict(list)
    for source in layout.sources:
        stem = posixpath.splitext(source)[0].removesuffix("/index")
        by_name[posixpath.basename(stem)].append((f"/{stem}", source))

    def aliased(specifier: str) -> list[str]:
        """A bundler or a runner may map its first step to any folder."""
        tail = re.sub(r"\.[cm]?[jt]sx?$", "", specifier).removesuffix("/index").split("/", 1)[-1].lstrip("@~#")
        return [source for stem, source in by_name[posixpath.basename(tail)] if stem.endswith(f"/{tail}")]

    def imports(path: str, text: str) -> Iterator[str]:
        for specifier in _SPECIFIER.findall(text):
            if file := layout.resolve(specifier, path):
                yield file
            elif specifier.startswith("."):
                yield GONE
            elif _may_be_alias(layout, specifier, path):
                yield from aliased(specifier)
        if _COMPUTED.search(text):
            folder = posixpath.dirname(path) if path not in layout.tests else ""
            yield from (source for source in layout.sources if source.startswith(folder))

    def read(path: str) -> str:
        return layout.read(path).decode(errors="replace")

    entries = [file for _, file in layout.entries if "export" in read(file)]
    return Sketch(layout.sources, layout.tests, read, imports, entries)


def _may_be_alias(layout: Layout, specifier: str, importer: str) -> bool:
    if name := package_name(specifier):
        return not any(package.declares(name) for package in (layout.package_of(importer), layout.packages[""]))
    return specifier.startswith(("@", "~", "#", "$"))
