"""The data that a project shows or ships as samples: the blocks of its README, and its small fixture files."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from jstc_tui.domain.code import Document
from jstc_tui.languages.markdown import examples_in
from jstc_tui.languages.project_files import project_files, text_of

_FORMATS = ("csv", "tsv", "json", "ndjson", "yaml", "yml", "toml", "ini", "properties", "xml", "html", "md", "txt")
_SAMPLES = re.compile(r"(^|/)(_*fixtures?_*|test-?data|samples?|tests?/(data|resources))/")
_ON_THE_WAY = re.compile(r"((src|tests?|__tests__|spec|docs?)/)+")
_PRIVATE = re.compile(r"secret|credential|password|token|key", re.IGNORECASE)
_LARGEST, _MOST = 600, 60  # bytes of a file that a test can spell out; documents


def documents_of(root: Path) -> list[Document]:
    return list(islice((one for one in _documents(root) if 0 < len(one.text.strip()) <= _LARGEST), _MOST))


def _documents(root: Path) -> Iterator[Document]:
    for path in project_files(root, lambda folder: bool(_ON_THE_WAY.fullmatch(folder) or _SAMPLES.search(folder))):
        name = PurePosixPath(path)
        if not _SAMPLES.search(path):
            markdown = (
                text_of(root / path) if name.name.lower() == "readme.md" or re.match(r"docs?/.*\.md$", path) else ""
            )
            for format in (one for one in _FORMATS if f"```{one}" in markdown):
                blocks = examples_in(path, markdown, [format])
                yield from (Document(block.title, format, block.code + "\n") for block in blocks)
        elif name.suffix[1:] in _FORMATS and not _PRIVATE.search(path) and (root / path).stat().st_size <= _LARGEST:
            yield Document(name.stem, name.suffix[1:], text_of(root / path))
