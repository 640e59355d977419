"""Short, plain strings that match a regular expression."""

import re
import string
import warnings
from functools import cache
from itertools import islice
from random import Random
from re import _parser as parser  # type: ignore[attr-defined]  # the standard library has no public parser
from typing import Any

from jstc_tui.cases.typical_values import PLAIN_WORDS

# In order of preference, so that a match reads like something a person would type.
_CHARACTERS = "abcexyz123079ABCZ -_.,/:" + string.ascii_letters + string.digits + string.punctuation + "\n\t\r"
_CATEGORIES = {"DIGIT": string.digits, "SPACE": string.whitespace, "WORD": string.ascii_letters + string.digits + "_"}
_MAX_REPEATS = 64


@cache
def _parsed(pattern: str) -> Any:
    portable = re.sub(r"\(\?<(?![=!])", "(?P<", pattern).replace("[^]", r"[\s\S]").replace(r"\p{L}", "a")
    try:
        with warnings.catch_warnings(action="ignore"):
            return parser.parse(portable)
    except (re.error, RecursionError, OverflowError):
        return None


def _accepts(item: tuple[Any, Any], char: str) -> bool:
    kind, argument = str(item[0]), item[1]
    if kind == "CATEGORY":
        return (char in _CATEGORIES[str(argument).rsplit("_")[-1]]) != ("NOT" in str(argument))
    return bool(argument[0] <= ord(char) <= argument[1] if kind == "RANGE" else ord(char) == argument)


@cache
def _fitting(members: tuple[tuple[Any, Any], ...], negated: bool) -> list[str]:
    fitting = (char for char in _CHARACTERS if any(_accepts(item, char) for item in members) != negated)
    if preferred := list(islice(fitting, 5)):
        return preferred
    code = 0xE9 if negated else members[0][1][0] if str(members[0][0]) == "RANGE" else members[0][1]
    return [chr(code) if not 0xD800 <= code <= 0xDFFF else "é"]


def _from_class(items: list[tuple[Any, Any]], random: Random) -> str:
    negated = str(items[0][0]) == "NEGATE"
    return random.choice(_fitting(tuple(items[1:]) if negated else (random.choice(items),), negated))


def _words_for(body: Any, least: int, most: int) -> list[str]:
    """Those that one repeated class of characters accepts."""
    if len(body) != 1 or str(body[0][0]) not in ("ANY", "NOT_LITERAL", "IN"):
        return []
    code, argument = str(body[0][0]), body[0][1]

    def accepts(char: str) -> bool:
        if code != "IN":
            return bool(ord(char) != argument)
        negated = str(argument[0][0]) == "NEGATE"
        return any(_accepts(item, char) for item in argument[negated:]) != negated

    return [word for word in PLAIN_WORDS[:3] if least <= len(word) <= most and all(map(accepts, word))]


def _generate(tree: Any, random: Random, groups: dict[int, str]) -> str:
    text = ""
    for code, argument in tree:
        match str(code):
            case "LITERAL" if not 0xD800 <= argument <= 0xDFFF:
                text += chr(argument)
            case "ANY" | "NOT_LITERAL":
                text += random.choice("abc".replace(chr(argument or 0), ""))
            case "IN":
                text += _from_class(argument, random)
            case "BRANCH":
                text += _generate(random.choice(argument[1]), random, groups)
            case "SUBPATTERN":
                groups[argument[0]] = _generate(argument[3], random, groups)
                text += groups[argument[0]]
            case "GROUPREF":
                text += groups.get(argument, "")
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, body = argument
                extra = random.choice((0, 1, 1, 2)) if len(text) < _MAX_REPEATS else 0
                count = min(most, least + extra, _MAX_REPEATS)
                if count and (fitting := _words_for(body, least, most)) and random.random() < 0.7:
                    text += random.choice(fitting)
                    continue
                text += "".join(_generate(body, random, groups) for _ in range(count))
    return text


def matching(pattern: str, random: Random) -> str:
    """Look-arounds are ignored, so it may miss. A pattern that Python cannot read gives an empty string."""
    tree = _parsed(pattern)
    return _generate(tree, random, {}) if tree else ""
