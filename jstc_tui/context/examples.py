"""Documented examples of a function, and tests to imitate."""

import re
from collections.abc import Iterator, Sequence

from jstc_tui.context.retrieval import described, nearest
from jstc_tui.domain.callees import short_name
from jstc_tui.domain.code import Example, Function, Index
from jstc_tui.domain.facts import Evidence, Fact
from jstc_tui.domain.store import Vectors
from jstc_tui.domain.text import clip, is_comment, open_brackets

_EXAMPLE_LIMIT = 3
_EMBED_LIMIT = 12
_EXAMPLE_SIZE = 260  # characters
_VALUE_SIZE = 140
_STYLE_SIZE = 600
_DEFINITION = re.compile(r"(?:\w+\s+)?([\w$]+)\s*=\s*(.+?);?(?:\s+(?://|#) .*)?", re.DOTALL)
_BLOCK = re.compile(r"}|(} *)?(async )?(function|if|else|try|catch|finally|for|while)\b.*\{")  # its start or its end
_ARGUMENT = re.compile(r"(?:(?<=[(,])|(?<=, ))([\w$]+)(?=\s*[,)])")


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
    """The calls in an example, with variables replaced by their values: a model copies what it sees in a call."""
    statements = _statements(code)
    values: dict[str, str] = {}
    calls: list[str] = []
    for statement in statements:
        if found := call.search(statement):
            arguments = _ARGUMENT.sub(lambda name: values.get(name[1], name[0]), statement[found.end() - 1 :])
            calls.append(statement[: found.end() - 1] + arguments)
        if defined := _DEFINITION.fullmatch(statement):
            values[defined[1]] = _abridged(" ".join(defined[2].replace("\\\n", "").split()), _VALUE_SIZE)
    kept: list[str] = []
    for statement in calls[:_EXAMPLE_LIMIT] or statements:
        if not kept or sum(map(len, (*kept, statement))) <= _EXAMPLE_SIZE:
            kept.append(_abridged(statement, _EXAMPLE_SIZE))
    return "\n".join(kept)


def _abridged(code: str, size: int) -> str:
    """The cut is in the middle, so that quotes and brackets still close."""
    return code if len(code) <= size else f"{code[: size * 3 // 4]}...{code[-size // 4 :]}"


def _statements(code: str) -> list[str]:
    """Lines that are not comments, joined while a bracket or a string is open."""
    found: list[str] = []
    for line in filter(str.strip, code.splitlines()):
        if found and (open_brackets(found[-1]) > 0 or found[-1].endswith("\\") or found[-1].count("`") % 2):
            found[-1] += f"\n{line.rstrip()}"
        elif not (is_comment(line) or _BLOCK.fullmatch(line.strip())):
            found.append(line.strip())
    return found
