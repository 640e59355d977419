"""Names a test method after its function and its title."""

import re

from jstc_tui.domain.code import Function
from jstc_tui.domain.text import words
from jstc_tui.languages.naming import rounded_off, spelled, unique

_LONGEST = 100
# Titles are worded for every language.
_REWORDINGS = ((r"an empty array", "no items"), (r"an empty object", "defaults"), (r"\bbuilder\(", "("))


def method_name(title: str, function: Function | None, taken: set[str]) -> str:
    subject = "" if not function else "constructor" if function.kind == "constructor" else function.name.split(".")[-1]
    for pattern, wording in _REWORDINGS:
        title = re.sub(pattern, wording, title)
    own, rest = list(words(subject)), spelled(title)
    rest = rest[len(own) :] if rest[: len(own)] == own else rest
    while len(subject + "".join(rest)) > _LONGEST and rest:
        rest = rounded_off(rest[:-1])
    ending = "".join(word.capitalize() for word in rest)
    name = subject + ending if subject and ending else f"test{subject[:1].upper()}{subject[1:]}{ending}"
    return unique(name, taken, "Case{}")
