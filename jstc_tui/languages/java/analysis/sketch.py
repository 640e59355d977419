"""Which files use which, by the names of classes in their text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from jstc_tui.domain.generated import has_header
from jstc_tui.domain.sketch import GONE, Sketch
from jstc_tui.languages.java import layout
from jstc_tui.languages.project_files import text_of

_CLASS = re.compile(r"\b[A-Z][\w$]*")
_SUPERTYPES = re.compile(r"\b(?:extends|implements)\b([^{;]*)\{")
# A framework's own kind of test starts an application, which finds its classes by itself.
_FINDS_CLASSES = re.compile(r"@(?!Parameterized|Repeated)\w+Test\b|@ContextConfiguration|Class\.forName|ServiceLoader")


def sketch(project: Path) -> Sketch:
    sources, tests = list(layout.sources(project).buildable), list(layout.own_tests(project))
    by_name, subtypes = defaultdict(list), defaultdict(list)
    for path in (*sources, *tests):
        by_name[PurePosixPath(path).stem].append(path)
    for path in sources:
        for name in _CLASS.findall(" ".join(_SUPERTYPES.findall(text_of(project / path)))):
            subtypes[name].append(path)

    def imports(path: str, text: str) -> Iterator[str]:
        own = PurePosixPath(path).stem
        yield from (file for name in set(_CLASS.findall(text)) for file in by_name.get(name, ()))
        yield from subtypes.get(own, ())  # a call to it may end up in any of them
        if _FINDS_CLASSES.search(text):
            yield from sources
        tested = has_header(text) and re.fullmatch(r"((.+?)_?\d*)(?:Jstc)?Tests?", own)
        if tested and not by_name.keys() & set(tested.groups()):
            yield GONE

    return Sketch(sources, tests, lambda path: text_of(project / path), imports)
