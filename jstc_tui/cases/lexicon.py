"""Tells words from gibberish, by the words that the project itself uses and those of plain English."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from jstc_tui.cases import typical_values
from jstc_tui.domain.code import Function, Index, SourceFile
from jstc_tui.domain.text import words

_SHORT_WORDS = frozenset({
    "a", "an", "as", "at", "be", "by", "do", "go", "id", "if", "in", "is", "it", "me", "my", "no", "of", "ok", "on",
    "or", "so", "to", "up", "us", "we",
})  # fmt: skip
_FILLERS = frozenset({"abc", "xyz"})  # a project may use them, but they are no words
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f]")
_PART_OF_A_PATTERN = re.compile(r"\\[bdsw]|\(\?[:=!]")
_STUTTER = re.compile(r"(\w.{3,40}\w)\W{0,2}\1")  # search joins a text to itself
_HEAP_OF_MARKS = re.compile(r"""[^\w\s"'()\[\]{}<>]{3,}""")


class Lexicon:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._sources: list[Function | SourceFile] = [*index.functions, *index.files]

    def is_word(self, letters: str) -> bool:
        """Or several, as in `maxAge`. Other alphabets pass, since search does not make them up."""
        return all(self._knows(word) or not word.isascii() or word.isdigit() for word in words(letters))

    def is_constant(self, value: object) -> bool:
        """Whether the code itself spells it out."""
        return value in self._constants

    def is_gibberish(self, text: str) -> bool:
        """Lenient: a letter or two may be a unit or a flag, and what a pattern spells out is needed."""
        if self.is_constant(text):
            return bool(_PART_OF_A_PATTERN.search(text))
        accented = (word for word in re.findall(r"\w{2,}", text) if not word.isascii() and _plain(word))
        if any(not (self._knows(word.lower()) or self._knows(_plain(word))) for word in accented):
            return True  # letters from one of the code's tables, run together
        if len(parts := words(text)) == 2 and parts[0] == parts[1] and parts[0].isalpha() or _STUTTER.search(text):
            return True
        unknown = (word for word in words(text) if len(word) > 2 and not self.is_word(word))
        heaps = (heap for heap in _HEAP_OF_MARKS.findall(text) if len(set(heap)) > 1)
        return bool(_CONTROL.search(text)) or any(part not in self._spelt_out for part in (*unknown, *heaps))

    def within(self, letters: str) -> list[str]:
        """The words that are run together in these letters, the longest first."""
        parts = (letters[start:end] for start in range(len(letters)) for end in range(start + 3, len(letters) + 1))
        return sorted(dict.fromkeys(filter(self._knows, parts)), key=len, reverse=True)

    def ending(self, letters: str) -> Iterator[str]:
        """Longer words that end so, the best first."""
        return (word for word in self._words if word.endswith(letters) and len(word) > len(letters) + 1)

    def starting(self, letters: str) -> Iterator[str]:
        return (word for word in self._words if word.startswith(letters) and len(word) > len(letters) + 1)

    def _knows(self, word: str) -> bool:
        return word in _SHORT_WORDS or word in self._words or word.removesuffix("s") in self._words

    @cached_property
    def _words(self) -> dict[str, None]:
        """The best to write first. Many of the project's own are abbreviations."""
        counts = Counter(word for text in self._texts() for word in words(text) if len(word) > 2 and word.isalpha())
        own = [word for word, _ in counts.most_common() if word not in _FILLERS]
        english = dict.fromkeys(typical_values.english_words())
        return dict.fromkeys((*(word for word in own if word in english), *english, *own))

    def _texts(self) -> Iterable[str]:
        index = self._index
        yield from typical_values.all_texts()
        yield from (constant for constant in self._constants if isinstance(constant, str))
        yield from (file.doc for file in index.files)
        yield from (example.code for example in (*index.examples, *index.tests))
        for function in index.functions:
            source = function.source
            for pattern in function.patterns:  # which hold parts of words
                source = source.replace(pattern, "")
            yield from (function.name, function.doc, source)

    @cached_property
    def _constants(self) -> dict[object, None]:
        return dict.fromkeys(constant for source in self._sources for constant in source.constants)

    @cached_property
    def _spelt_out(self) -> str:
        patterns = (pattern for source in self._sources for pattern in source.patterns)
        texts = (*patterns, *map(str, self._constants), *typical_values.all_texts())
        return "\n".join(texts).replace("\\", "").lower()


def _plain(word: str) -> str:
    """Its Latin letters, without their accents."""
    return unicodedata.normalize("NFKD", word.lower()).encode("ascii", "ignore").decode()
