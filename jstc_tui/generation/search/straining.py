"""The moves that keep a case's shape, and push one value towards where two versions of the code may part."""

import re
from dataclasses import dataclass

from jstc_tui.cases.editing import with_value
from jstc_tui.domain.case import Case, ListOf, Lit, Record, Scalar, Value, type_of
from jstc_tui.generation.search.moves import MAX_TEXT, Moves
from jstc_tui.generation.search.patterns import matching

_NUMBERS = (
    0, 1, -1, 2, 9, 10, 11, 12, 13, 59, 60, 99, 100, 101, 255, 256, 999, 1000, 1023, 1024, 999_999, 1_000_000, 2**31,
    0.1, 0.5, -0.5, 0.999, 1.005, 1.5, -1.5, 2.5, 999.99,
)  # fmt: skip
_TEXTS = ("", " ", "0", "-1", "1.5", "A", "constructor", "__proto__", "café", "日本", "😀", "a\r\nb", "a  b")
_MARKS = (*" \t\n.,:;-_+*/\\'\"()[]{}<>=&%$#@!?|^~0Aé", "\r\n", "😀")
_TOKEN = re.compile(r"[^\W\d_]+|\d+|.", re.DOTALL)


@dataclass(frozen=True)
class Leads:
    """The literals of a change. One that stands here twice is tried twice as often."""

    constants: tuple[Scalar, ...] = ()
    patterns: tuple[str, ...] = ()


class Straining(Moves):
    def any(self, leads: Leads) -> Case | None:
        self._leads = leads
        places = [(place, value) for place, value in self._changeable() if isinstance(value, Lit | ListOf | Record)]
        if not places:
            return None
        place, value = self.random.choice(places)
        return with_value(self.case, place, self._strained(value))

    def _strained(self, value: Value) -> Value:
        choice = self.random.choice
        if type_of(value) in ("string", "number") and self.random.random() < 0.1:  # equal values are a boundary too
            return choice([other for _, other in self._changeable() if type_of(other) == type_of(value)])
        match value:
            case Lit(bool(flag)):
                return Lit(not flag)
            case Lit(int(number) | float(number)):
                return Lit(self._number(number))
            case Lit(str(text)):
                return Lit(self._text(text)[:MAX_TEXT])
            case ListOf(items) if items:
                more = (*items[:11], self._strained(choice(items)))
                return ListOf(choice(((), items[:1], items[:6] * 2, items[::-1], more, more)))
            case Record(fields):
                return self._with_field(value, self._word(), choice(fields)[1] if fields else Lit(True))
        return choice((Lit(self._word()), Lit(self._number(0))))

    def _number(self, old: float) -> float:
        choice = self.random.choice
        leads = [one for one in self._leads.constants if isinstance(one, int | float) and not isinstance(one, bool)]
        new = choice(leads) if leads and self.random.random() < 0.5 else choice(_NUMBERS)
        drawn = self.random.randrange(10 ** self.random.randint(1, 7))
        number = choice((new, new, new, new + 1, new - 1, -new, old + new, old * new, -old, drawn))
        return round(number, 6) if abs(number) < 1e16 else new

    def _word(self) -> str:
        texts = [one for one in self._leads.constants if isinstance(one, str)]
        if self._leads.patterns and self.random.random() < 0.4:
            return matching(self.random.choice(self._leads.patterns), self.random)
        return self.random.choice(texts if texts and self.random.random() < 0.7 else _TEXTS)

    def _mark(self) -> str:
        """A pattern's own characters are where it is likeliest to be wrong."""
        written = "".join(str(one) for one in (*self._leads.patterns, *self._leads.constants) if isinstance(one, str))
        marks = re.findall(r"[\W_]", written)
        return self.random.choice(marks if marks and self.random.random() < 0.4 else _MARKS)

    def _text(self, text: str) -> str:
        choice, tokens = self.random.choice, _TOKEN.findall(text) or [""]
        at = self.random.randrange(len(tokens))
        before, token, after = "".join(tokens[:at]), tokens[at], "".join(tokens[at + 1 :])
        word, mark = self._word(), self._mark()
        like = str(self._number(int(token[:9]))) if token.isdecimal() else choice((token.upper(), token.title()))
        inner = choice((word, mark, like, like, token * 2, token[:1], "", token + mark, mark + token, token + word))
        return choice(
            (*[before + inner + after] * 6, word, word, text + mark, mark + text, text + word, text.swapcase())
        )
