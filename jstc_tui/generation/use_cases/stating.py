"""What a use case says: "returns 0 and logs a warning | for an empty cart" is two outcomes and a circumstance."""

import json
import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from jstc_tui.domain.case import ListOf, Lit, Record, Value, type_of
from jstc_tui.domain.text import words

_QUOTED = r"""(?<!\w)(?:"[^"]*"|'[^']*'|`[^`]*`|“[^”]*”|‘[^’]*’)"""
_NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?(?!\w|\.\d)"
_COMPARISONS = {
    "at least": operator.ge, "at most": operator.le, "up to": operator.le,
    **dict.fromkeys(("above", "over", "more than", "greater than", "higher than"), operator.gt),
    **dict.fromkeys(("below", "under", "less than", "fewer than", "lower than"), operator.lt),
}  # fmt: skip
_SPELT = {"negative": "below 0", "positive": "above 0", "zero": "0", "not found": "404", "[]": "empty", "{}": "empty"}
_TERM = re.compile(
    rf"(?:({'|'.join(_COMPARISONS)}) )?({_NUMBER})|\b(true|false|null|none|undefined|nothing|empty)\b|\0(\d+)\0",
    re.IGNORECASE,
)
_CIRCUMSTANCE = re.compile(
    r"\b(?:when|whenever|if|for|given|unless|without|after|before|once|while|even|on)\b"
    r"|\b(?P<verb>accepts?|allows?|rejects?|refuses?)\b(?! with\b)",
    re.IGNORECASE,
)
NEGATION = re.compile(r"\b(?:not|never|no|cannot|unless|without|non)\b|n['’]t\b", re.IGNORECASE)


def stems(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(re.sub(r"(?<=\w{3})(ing|ed|es|(?<!s)s|e)$", "", word) for text in texts for word in words(text))


_GIVING = stems(["returns gives yields resolves responds replies answers is are be equals stays remains"])
_FILLERS = _GIVING | stems([
    "a an the it its that this should must will shall does doesn do don to of with as by from in then always just "
    "when whenever if for given on status code http response value result input argument not never no t sets"
])  # fmt: skip
KINDS = stems(["number string text list array object dict"])


@dataclass(frozen=True)
class Term:
    """A value that the sentence names, or a range of them."""

    types: tuple[str, ...]
    fits: Callable[[Value], bool]
    text: str = ""  # if it is a quotation, which may also be a part of a message


@dataclass(frozen=True)
class Clause:
    words: frozenset[str]  # stems, without the terms
    terms: tuple[Term, ...]
    is_negated: bool
    gives: bool  # it is about the result


@dataclass(frozen=True)
class Statement:
    outcomes: tuple[Clause, ...]
    circumstance: Clause


@lru_cache(1024)
def stated(text: str, function: str) -> Statement:
    """`function` is the name of the one that it is about, which says nothing more."""
    name = rf"`?(?:(?:GET|POST|PUT|PATCH|DELETE) /[^\s`]*|(?:[\w$]+\.)*{re.escape(function)}\b(?:\((.*?)\))?)`?:?"
    opening = re.match(name, text)
    arguments, text = (opening[1] or "", text[opening.end() :]) if opening else ("", text)
    quotations: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if found[0][0] == "`" and not re.fullmatch(_QUOTED, found[0][1:-1]):
            return found[0][1:-1]  # code, such as a name or a number
        quotations.append(found[0].strip("`")[1:-1])
        return f"\0{len(quotations) - 1}\0"

    outcome, circumstance = _halves(re.sub(_QUOTED, set_aside, text).strip())
    outcomes = tuple(_clause(part, quotations) for part in re.split(r"\b(?:and|but)\b|;", outcome) if words(part))
    return Statement(outcomes, _clause(f"{re.sub(_QUOTED, set_aside, arguments)} {circumstance}", quotations))


def _halves(text: str) -> tuple[str, str]:
    found = _CIRCUMSTANCE.search(text)
    if found is None:
        return text, ""
    if not (found.start() or found["verb"]):
        circumstance, *outcome = re.split(r",|\bthen\b", text, maxsplit=1)
        return "".join(outcome), circumstance
    cut = found.end() if found["verb"] else found.start()
    # "rejects a blank name with a 400", "returns 0 for an empty cart and logs it"
    circumstance, *more = re.split(r"\band\b|;" + r"|(?=\bwith\b)" * bool(found["verb"]), text[cut:], maxsplit=1)
    rest = "".join(more)
    if rest.startswith("with"):
        return f"{text[:cut]} {rest}", circumstance
    is_outcome = re.match(r"\s*(?:it |then |also )*(?:[a-z]+s|should|never)\b(?! is| are)", rest)
    return (f"{text[:cut]} and {rest}", circumstance) if is_outcome else (text[:cut], text[cut:])


def _clause(text: str, quotations: list[str]) -> Clause:
    for spelt, plain in _SPELT.items():
        text = re.sub(rf"(?i)(?<!\w){re.escape(spelt)}(?!\w)", plain, text)
    terms = tuple(_term(found, quotations) for found in _TERM.finditer(text))
    said = stems([_TERM.sub(" ", text)])
    return Clause(said - _FILLERS, terms, bool(NEGATION.search(text)), not said.isdisjoint(_GIVING))


def _term(found: re.Match[str], quotations: list[str]) -> Term:
    comparison, number, word, quotation = (part and part.lower() for part in found.groups())
    if number:
        compare, limit = _COMPARISONS.get(comparison, operator.eq), float(number)
        return Term(("number",), lambda one: type_of(one) == "number" and _compares(one, compare, limit))
    if word == "empty":
        return Term(("string", "array", "object"), lambda one: one in (Lit(""), ListOf(), Record()))
    if word in ("null", "none", "undefined", "nothing"):
        types = {"nothing": ("null", "undefined"), "none": ("null",)}.get(word, (word,))
        return Term(types, lambda one: type_of(one) in types)
    value = Lit(json.loads(word) if word else quotations[int(quotation)])
    return Term((type_of(value),), lambda one: one == value, "" if word else str(value.value))


def _compares(value: Value, compare: Callable[[float, float], bool], limit: float) -> bool:
    return isinstance(value, Lit) and isinstance(value.value, int | float) and compare(value.value, limit)
