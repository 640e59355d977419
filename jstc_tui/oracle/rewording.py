"""Cuts a text down to what the code needs of it, and builds it up again from real words."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from jstc_tui.cases import typical_values
from jstc_tui.cases.lexicon import Lexicon
from jstc_tui.domain.case import Lit, Record, Value
from jstc_tui.domain.literals import as_json, in_json
from jstc_tui.domain.text import words

_LINE = re.compile(r".*\n|.+")
# An element with only text in it, a tag, or a word with its marks and what ends it.
_PHRASE = re.compile(r"<\w[^<>]*>[^<>]*</\w+>|<[^<>]*>|[^\s,;&<]+[\s,;&]*|[\s,;&<]+")
_PIECE = re.compile(r"[A-Za-z]+|\d+|\s+|(.)\1*", re.DOTALL)
_LOOSE_WORD = re.compile(r"(?<=\W)(?:[A-Za-z]+|[^\w\s]{2,})\s+(?=\S)|.", re.DOTALL)  # after a mark that is needed
_SPACED = re.compile(r"\s+|\S+")
_PLAIN_PHRASE = re.compile(r"[A-Za-z\d]+[.,:;!?]?")
_LONGEST_WORD = 40
# A text that ends so is unfinished. With each, what may stand before the next word.
_JOINTS = {",": ("",), ";": ("",), "=": ("",), "_": ("",), "--": ("\n",), ":": (" ", "\n    ")}


class Rewording:
    """`works` runs the test with another text. `models` are natural texts for the same place."""

    def __init__(self, lexicon: Lexicon, models: Sequence[str], works: Callable[[str], bool]) -> None:
        self._lexicon, self._models, self._works = lexicon, models, works

    def of(self, text: str) -> str:
        if spelt := in_json(Lit(text)):
            return self._piecewise(self._fewer_members(text, spelt), _PIECE, self._for_piece)
        for unit in (_LINE, _PHRASE):
            text = self._needed(unit.findall(text))
        text = self._piecewise(text, _LOOSE_WORD, lambda _, piece, __: [""] * (len(piece) > 1))
        text = self._piecewise(text, _SPACED, self._for_phrase)
        return self._completed(self._piecewise(text, _PIECE, self._for_piece))

    def _needed(self, parts: list[str]) -> str:
        """Delta debugging: drops ever smaller runs of parts."""
        size = len(parts) // 2
        while size:
            for start in reversed(range(0, len(parts), size)):
                if (rest := parts[:start] + parts[start + size :]) and self._works("".join(rest)):
                    parts = rest
            size = min(size, len(parts)) // 2
        return "".join(parts)

    def _fewer_members(self, text: str, spelt: Value) -> str:
        for at in reversed(range(len(spelt.fields) if isinstance(spelt, Record) else 0)):
            assert isinstance(spelt, Record)
            smaller = Record(spelt.fields[:at] + spelt.fields[at + 1 :])
            if smaller.fields and self._works(shorter := str(as_json(smaller).value)):
                text, spelt = shorter, smaller
        return text

    def _piecewise(self, text: str, unit: re.Pattern[str], instead: Callable[[str, str, str], Iterable[str]]) -> str:
        """Each piece becomes the first that works of those that `instead` offers, given what stands around it."""
        pieces = [piece[0] for piece in unit.finditer(text)]
        for at, piece in enumerate(pieces):
            before, after = "".join(pieces[:at]), "".join(pieces[at + 1 :])
            options = dict.fromkeys(instead(before, piece, after))
            pieces[at] = next((new for new in options if self._works(before + new + after)), piece)
        return "".join(pieces)

    def _for_phrase(self, before: str, phrase: str, after: str) -> Iterator[str]:
        if phrase.isspace():
            if not (before and after):
                yield ""
            plainest = "\n" + phrase.rpartition("\n")[2] if "\n" in phrase else " "
            yield from (plainer for plainer in (" ", plainest) if plainer != phrase)
        elif (before or after) and not _PLAIN_PHRASE.fullmatch(phrase):
            yield self._filler(before, after)

    def _for_piece(self, before: str, piece: str, after: str) -> Iterator[str]:
        if piece.isascii() and piece.isalpha():
            is_cut = any(piece in one != piece for one in typical_values.PLAIN_WORDS[:2]) and len(piece) > 2
            if is_cut or not (self._lexicon.is_word(piece) and len(piece) > 1) or words(before) == words(piece):
                yield from self._words_for(before, piece[-_LONGEST_WORD:], after)
        elif piece.isalnum():
            if before[-1:].isalpha() and after[:1].isalpha():
                yield ""
        elif not piece.isspace() and self._is_stray(before[-1:], piece, after[:1]):
            yield from ("", piece[0]) if len(piece) <= 2 else (piece + "\n",) * bool(after[:1].isalnum())

    def _words_for(self, before: str, letters: str, after: str) -> Iterator[str]:
        """One that is in there, any that suits the place, or one that ends or starts in the same way."""
        lexicon, lower = self._lexicon, letters.lower()
        # Search's own words are the least likely to be the part that is needed.
        plain = typical_values.PLAIN_WORDS
        whole = (word for word in lexicon.within(lower) if not any(word in one != word for one in plain))
        inner = sorted(whole, key=lambda word: word in plain)[:3]
        alike = (lexicon.ending(lower[-3:]), lexicon.ending(lower[-2:]), lexicon.starting(lower[:2]))
        found = (*inner, self._filler(before, after), *(word for some in alike for word in islice(some, 1)))
        if letters.isupper():
            return map(str.upper, found)
        return map(str.capitalize, found) if letters[0].isupper() else iter(found)

    def _filler(self, before: str, after: str) -> str:
        """A new word, if possible one that follows the same mark in a natural text: `html` after a dot."""
        mark = re.escape(before[-1:]) if before else "^"
        following = (word for model in self._models for word in re.findall(mark + "([a-z]{3,})", model)[::-1])
        return next((word for word in (*following, *typical_values.PLAIN_WORDS) if word not in before + after), "word")

    def _is_stray(self, left: str, marks: str, right: str) -> bool:
        """Beside another mark, or at the end, in a way that no natural text shows."""
        pairs = [marks] * (len(marks) > 1) + [left + marks] * _is_mark(left) + [marks + right] * _is_mark(right)
        is_unseen = any(all(pair not in model for model in self._models) for pair in pairs)
        is_unseen |= marks == "_" and not (left.isalnum() and right.isalnum())
        return not marks.isprintable() or (_is_mark(marks[0]) and (is_unseen or not (right or marks in ".!?:%")))

    def _completed(self, text: str) -> str:
        """With words around a bare mark, and after one that dangles."""
        end = self._filler(text, "")
        options = [text + gap + end for joint, gaps in _JOINTS.items() if text.endswith(joint) for gap in gaps]
        if not any(map(str.isalnum, text)):
            first, second = typical_values.PLAIN_WORDS[:2]
            options = [first + text + second, text + first, first + text]
        return next(filter(self._works, options), text)


def _is_mark(char: str) -> bool:
    return bool(char) and not (char.isalnum() or char.isspace() or char in "\"'()[]{}<>")
