"""The condition of a branch in words. The languages write the common ones nearly alike."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from jstc_tui.domain.case import Lit, Value
from jstc_tui.domain.text import open_brackets, words
from jstc_tui.oracle.titles.wording import article

_NAME = r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*"
_VALUE = rf"-?\d+(?:\.\d+)?|'[^'\\]{{0,20}}'|{_NAME}"
_SPELLINGS = (
    (r"([=!])==", r"\1="), (r" is not ", " != "), (r" is ", " == "), (r"\?\.", "."), ('"', "'"),
    (rf"\blen\(({_NAME})\)", r"\1.length"), (r"\.(size|length)\b(\(\))?", ".length"),
    (rf"({_VALUE})\.equals\(({_VALUE})\)", r"\1 == \2"), (rf"^('[^']*') ([=!]=) ((?:typeof )?{_NAME})$", r"\3 \2 \1"),
    (r"\.get([A-Z]\w*)\(\)", lambda found: f".{found[1][0].lower()}{found[1][1:]}"),
)  # fmt: skip
_OPPOSITES = {" != ": " == ", " >= ": " < ", " <= ": " > ", " not in ": " in "}
# What is so of X when the test holds, and when it does not.
_RULES = (
    (r"X == (null|undefined|None)|typeof X == 'undefined'", "is missing", "is given"),
    (r"X\.length (== 0|< 1)|X\.is_?[eE]mpty\(\)|X == ''", "is empty", "is not empty"),
    (r"X\.length( > 0)?", "is not empty", "is empty"),
    (r"(\w+\.)?is(NaN|nan)\(X\)", "is not a number", "is a number"),
    (r"typeof X == 'T'|X instanceof T|isinstance\(X, T\)|type\(X\) == T", "is {kind}", "is not {kind}"),
    (r"(\w+\.)?is_?Q\(X\)|X\.is_?Q\(\)", "is {quality}", "is not {quality}"),
    (r"[\w.]*exists(Sync)?\(X\)|X\.exists\(\)", "exists", "does not exist"),
    (r"X\.length == Y", "has length {value}", "does not have length {value}"),
    (r"X\.length < Y", "is shorter than {value}", "is not shorter than {value}"),
    (r"X\.length > Y", "is longer than {value}", "is not longer than {value}"),
    (r"X < 0", "is negative", "is not negative"),
    (r"X > 0", "is positive", "is not positive"),
    (r"X < Y", "is below {value}", "is at least {value}"),
    (r"X > Y", "is above {value}", "is at most {value}"),
    (r"X == Y", "is {value}", "is not {value}"),
    (r"X\.starts[wW]ith\(Y\)", "starts with {value}", "does not start with {value}"),
    (r"X\.ends[wW]ith\(Y\)", "ends with {value}", "does not end with {value}"),
    (r"X\.(includes|contains|containsKey|has)\(Y\)|(?=')Y in X", "has {value}", "lacks {value}"),
    (r"X in Y", "is in {value}", "is not in {value}"),
    (r"X", "is set", "is not set"),
)
_HOLES = {
    "X": f"(?P<subject>{_NAME})",
    "Y": f"(?P<value>{_VALUE})",
    "T": r"(\w+\.)*(?P<kind>\w+)",
    "Q": r"(?P<quality>\w+)",
}
_PATTERNS = [
    (re.compile(re.sub(r"(?<![A-Za-z])[XYT]|Q", lambda hole: _HOLES[hole[0]], form)), yes, no)
    for forms, yes, no in _RULES
    for form in re.split(r"\|(?![^(]*(?<!\\)\))", forms)
]
_NOUNS = re.compile(r"(string|array|list|integer|number|function|object|buffer|date|class|enum|dict|file|directory)$")
_TYPES = {"str": "string", "int": "integer", "bool": "boolean"}
_COMPARED: dict[str, Callable[[float, float], bool]] = {"<": operator.lt, ">": operator.gt, "==": operator.eq}


@dataclass(frozen=True)
class Clause:
    subject: str
    predicate: str
    fits: bool | None = None  # the call's own arguments, where that can be worked out


def clauses(text: str, holds: bool, given: Mapping[str, Value]) -> list[list[Clause]]:
    """What is known once the condition has come out so: all of these, and of each at least one clause."""
    text = text.strip()
    for word, is_and in ((r" \|\| | or ", False), (r" && | and ", True)):
        if len(parts := _split(text, word)) > 1:
            known = [clauses(part, holds, given) for part in parts]
            if is_and == holds:
                return [choice for part in known for choice in part]
            return _either([part[0] for part in known]) if all(known) else _either([*sum(known, []), []])
    if text.startswith("(") and all(open_brackets(text[:end]) > 0 for end in range(1, len(text))):
        return clauses(text[1:-1], holds, given)
    if negation := re.match(r"!|not ", text):
        return clauses(text[negation.end() :], not holds, given)
    return [[clause]] if (clause := _clause(text, holds, given)) else []


def _split(text: str, word: str) -> list[str]:
    cuts = [found for found in re.finditer(word, text) if open_brackets(text[: found.start()]) == 0]
    starts, ends = (0, *(cut.end() for cut in cuts)), (*(cut.start() for cut in cuts), len(text))
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _either(choices: list[list[Clause]]) -> list[list[Clause]]:
    """An empty choice is one that has no words, and that may be the one that holds."""
    possible = [clause for choice in choices for clause in choice if clause.fits is not False]
    certain = [clause for clause in possible if clause.fits]
    return [certain[:1]] if certain else [possible] if possible and all(choices) else []


def _clause(text: str, holds: bool, given: Mapping[str, Value]) -> Clause | None:
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text)
    for sign, opposite in _OPPOSITES.items():
        if sign in text:
            text, holds = text.replace(sign, opposite), not holds
    for form, yes, no in _PATTERNS:
        if found := form.fullmatch(text):
            if yes == "is set" and given.get(found["subject"]) in (Lit(0), Lit(False), Lit("")):
                return None  # it is set, to something false
            if yes == "is set" and re.search(r"(^|\.)_?(is|has|can|should)[_A-Z]\w*$", found["subject"]):
                yes, no = "is true", "is false"
            parts = found.groupdict()
            kind, quality = parts.get("kind", ""), " ".join(words(parts.get("quality", "")))
            parts |= {
                "kind": article(_TYPES.get(kind, kind)),
                "quality": article(quality) if _NOUNS.search(quality) else quality,
            }
            result = _evaluated(text, given)
            return Clause(
                found["subject"], (yes if holds else no).format(**parts), None if result is None else result == holds
            )
    return None


def _evaluated(text: str, given: Mapping[str, Value]) -> bool | None:
    """Of an argument that is compared with a number."""
    found = re.fullmatch(r"(\w+) (<|>|==) (-?\d+(?:\.\d+)?)", text)
    argument = given.get(found[1]) if found else None
    if not (found and isinstance(argument, Lit) and isinstance(argument.value, int | float)):
        return None
    return _COMPARED[found[2]](argument.value, float(found[3]))
