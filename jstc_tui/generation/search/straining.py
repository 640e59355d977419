"""The moves that keep a case's shape, and push its values towards where two versions of the code may part."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from jstc_tui.cases.editing import names_used, with_value
from jstc_tui.domain.case import Call, Case, Func, ListOf, Lit, Place, Raw, Record, Scalar, Value, children, type_of
from jstc_tui.generation.search.moves import MAX_TEXT, Moves
from jstc_tui.generation.search.patterns import matching

_NUMBERS = (
    0, 1, -1, 2, 4, 5, 9, 10, 11, 12, 13, 59, 60, 99, 100, 101, 255, 256, 999, 1000, 1023, 1024, 999_999, 1_000_000,
    2**31, 0.1, 0.5, -0.5, 0.999, 1.005, 1.5, -1.5, 2.5, 999.99, 1234.5678,
)  # fmt: skip
_TEXTS = ("", " ", "0", "-", "-1", "1.5", "A", "constructor", "__proto__", "café", "日本", "😀", "a\r\nb", "a  b")
_MARKS = (*" \t\n.,:;-_+*/\\'\"()[]{}<>=&%$#@!?|^~0Aé", "\r\n", "😀")
_USUAL: dict[str, tuple[Value, ...]] = {
    "string": (Lit(""), Lit(" Hello, World! "), Lit("café")),
    "number": (Lit(0), Lit(-1), Lit(2.5)),
    "array": (ListOf(),),
}
_USUAL_PLACES, _USUAL_LEADS = 3, 4
_TOKEN = re.compile(r"[^\W\d_]+|\d+|.", re.DOTALL)
_IN_SOURCE = re.compile(r"""(?<=["'])[a-z]+(?=["'])|(?<![\w.])\d+\b""")


@dataclass(frozen=True)
class Leads:
    """The literals of a change. One that stands here twice is tried twice as often."""

    constants: tuple[Scalar, ...] = ()
    patterns: tuple[str, ...] = ()
    names: frozenset[str] = frozenset()  # that stand on the changed lines of only one version


class Straining(Moves):
    def any(self, leads: Leads, other: Case) -> Case | None:
        """Often of several values at once, since a difference may need them all. `other` is a case to borrow from."""
        self._leads = leads
        if self.random.random() < 0.2 and (crossed := self._crossed(other)) != self.case:
            return crossed
        kinds = Lit | ListOf | Record | Raw | Func
        places = [(place, value) for place, value in self._changeable() if isinstance(value, kinds)]
        chosen = self.random.sample(places, min(len(places), self.random.choice((1, 1, 1, 2, 3))))
        case = self.case
        for place, value in chosen:
            if not any(place != outer and place[: len(outer)] == outer for outer, _ in chosen):
                case = with_value(case, place, self._strained(value, place))
        return case if chosen else None

    def usual(self, leads: Leads) -> list[Case]:
        """With each of the values that most changes show on, which chance would take long to come to."""
        cases: list[Case] = []
        for place, value in self._changeable()[:_USUAL_PLACES]:
            named = [one for one in map(Lit, dict.fromkeys(leads.constants)) if type_of(one) == type_of(value)]
            usual = (*named[:_USUAL_LEADS], *_USUAL.get(type_of(value), ()))
            cases += (with_value(self.case, place, one) for one in usual)
        return cases

    def _crossed(self, other: Case) -> Case:
        """With an argument of the same call in the other case. Two records are joined."""
        position, theirs = len(self.case.statements) - 1, other.statements[-1]
        ours = self.case.statements[position]
        if not (isinstance(ours, Call) and isinstance(theirs, Call) and ours.callee.path == theirs.callee.path):
            return self.case
        pairs = enumerate(zip(ours.positional, theirs.positional, strict=False), 1)
        unlike = [(at, old, new) for at, (old, new) in pairs if old != new and not names_used(new)]
        if not unlike:
            return self.case
        at, old, new = self.random.choice(unlike)
        if isinstance(old, Record) and isinstance(new, Record):
            new = Record(tuple((dict(new.fields) | dict(old.fields)).items()))
        return with_value(self.case, (position, at), new)

    def _strained(self, value: Value, place: Place) -> Value:
        choice, roll = self.random.choice, self.random.random()
        if type_of(value) in ("string", "number") and roll < 0.08:  # equal values are a boundary too
            return choice([value, *(one for _, one in self._changeable() if type_of(one) == type_of(value))])
        if type_of(value) in ("string", "number") and roll < 0.18 and not self.focus.typed:
            retyped = Lit(str(getattr(value, "value", 1)) if type_of(value) == "number" else self._number(0))
            return choice((retyped, *self.known.samples.get(type_of(value), ())))
        match value:
            case Lit(bool(flag)):
                return Lit(not flag)
            case Lit(int(number) | float(number)):
                return Lit(self._number(number))
            case Lit(str(text)):
                return Lit(self._text(text)[:MAX_TEXT])
            case ListOf(items):
                item = self._strained(choice(items), place) if items else Lit(self._word())
                more = (*items[:11], item), (item, *items[:11]), (*items[:11], Lit(self._word()))
                return ListOf(choice(((), items[:1], items[:6] * 2, items[::-1], more[0], *more)))
            case Record():
                return self._with_more(value, place)
            case Raw(source, type) if "\n" not in source and (found := list(_IN_SOURCE.finditer(source))):
                old = choice(found)
                new = str(abs(int(self._number(0)))) if old[0].isdecimal() else choice(("b", "c", "Ada", "é", ""))
                return Raw(source[: old.start()] + new + source[old.end() :], type)
            case Raw():
                return choice(self.known.samples.get(value.type) or [value])
            case Func():
                return Func("returns", (Lit(choice((0, -1, self._number(0), self._word(), True, False))),))
        return choice((Lit(self._word()), Lit(self._number(0))))

    def _with_more(self, record: Record, place: Place) -> Value:
        """A member that the code knows and has not been given, or else one that it does not expect."""
        profile, draft = self._profile(place), self._draft(place[0])
        unused = [key for key in profile.keys if key not in dict(record.fields)]
        if not unused or self.random.random() < 0.2:
            return self._with_field(record, self._word(), self.random.choice(children(record) or [Lit(True)]))
        key, draft.careful = self.random.choice(unused), True
        value = draft.value(profile.member(key), 2)
        return record if draft.added else self._with_field(record, key, value)

    def _number(self, old: float) -> float:
        choice = self.random.choice
        leads = [one for one in self._leads.constants if isinstance(one, int | float) and not isinstance(one, bool)]
        new = choice(leads) if leads and self.random.random() < 0.4 else choice(_NUMBERS)
        drawn = self.random.randrange(10 ** self.random.randint(1, 7))
        number = choice((new, new, new, new + 1, new - 1, -new, old + new, old * new, -old, old + 1, old * 2, drawn))
        return round(number, 6) if abs(number) < 1e16 else new

    def _word(self) -> str:
        texts = [one for one in self._leads.constants if isinstance(one, str)]
        if self._leads.patterns and self.random.random() < 0.4:
            return matching(self.random.choice(self._leads.patterns), self.random)
        return self.random.choice(texts if texts and self.random.random() < 0.6 else _TEXTS)

    def _mark(self) -> str:
        """The change's own characters are where it is likeliest to be wrong."""
        written = "".join(one for one in (*self._leads.patterns, *self._leads.constants) if isinstance(one, str))
        marks = re.findall(r"[\W_]", written)
        return self.random.choice(marks if marks and self.random.random() < 0.4 else _MARKS)

    def _text(self, text: str) -> str:
        choice, tokens = self.random.choice, _TOKEN.findall(text) or [""]
        at = self.random.randrange(len(tokens))
        before, token, after = "".join(tokens[:at]), tokens[at], "".join(tokens[at + 1 :])
        word, mark = self._word(), self._mark()
        if token.isdecimal():
            like = str(self._number(int(token[:9])))
        elif token.isalpha():
            like = choice((token.upper(), token.title(), f'"{token}"', "apple"))
        else:  # a mark that has been escaped
            like = choice((quote(token, safe="", errors="replace"), f"\\{token}", f" {token} "))
        inner = choice(
            (word, mark, like, like, like, token * 2, token[:1], "", token + mark, mark + token, token + word)
        )
        joint = choice([one for one in tokens if not one.isalnum()] or [mark])
        whole = (word, word, before + word, before + token + word, text + mark, mark + text, text.swapcase())
        return choice((*[before + inner + after] * 8, *whole, text + joint + before + inner + after))
