"""Documented examples of a function, and tests to imitate."""

import re
from collections.abc import Iterator, Sequence

from jstc_tui.context.retrieval import described, nearest
from jstc_tui.domain.callees import short_name
from jstc_tui.domain.code import Example, Function, Index
from jstc_tui.domain.facts import Evidence, Fact
from jstc_tui.domain.store import Vectors
from jstc_tui.domain.text import clip

_EXAMPLE_LIMIT = 3
_EMBED_LIMIT = 12
_EXAMPLE_SIZE = 240  # characters
_STYLE_SIZE = 600


class ExampleAgent:
    def __init__(self, index: Index, templates: Sequence[Example], vectors: Vectors) -> None:
        self._index = index
        self._templates = templates
        self._vectors = vectors

    def facts(self, function: Function) -> list[Fact]:
        call = re.compile(rf"(?<![\w$]){re.escape(short_name(function))}\s*\(")
        return [*self._documented(function, call), *self._style(function, call)]

    def _documented(self, function: Function, call: re.Pattern[str]) -> Iterator[Fact]:
        found: dict[str, Evidence] = {}
        for example in dict.fromkeys((*function.examples, *self._index.examples)):
            if len(found) < _EXAMPLE_LIMIT and (example in function.examples or call.search(example.code)):
                found.setdefault(_essence(example.code, call), Evidence(example.file, example.line, example.title))
        return (Fact("examples", "example", code, evidence, 0.9) for code, evidence in found.items() if code)

    def _style(self, function: Function, call: re.Pattern[str]) -> Iterator[Fact]:
        """The user's templates come before the project's tests, and tests of this function before others."""
        tests = self._templates or [test for test in self._index.tests if len(test.code) <= _STYLE_SIZE]
        own = [test for test in tests if call.search(test.code)]
        pool = own or tests
        texts = [clip(f"{test.title} {test.code}", 200) for test in pool]
        for place, score in nearest(self._vectors, texts, described(function), 1, _EMBED_LIMIT):
            test = pool[place]
            confidence = 1.0 if own or self._templates else 0.4
            evidence = Evidence(test.file, test.line, test.title)
            yield Fact("examples", "style", test.code.strip(), evidence, confidence, score=score)


def _essence(code: str, call: re.Pattern[str]) -> str:
    """A short example whole. Of a long one, the first call and the lines after it."""
    lines = [line.rstrip() for line in code.strip().splitlines() if line.strip()]
    if sum(map(len, lines)) > _EXAMPLE_SIZE:
        lines = lines[next((place for place, line in enumerate(lines) if call.search(line)), 0) :]
    kept: list[str] = []
    for line in lines:
        if kept and sum(map(len, (*kept, line))) > _EXAMPLE_SIZE:
            break
        kept.append(line[:_EXAMPLE_SIZE])
    return "\n".join(kept)
