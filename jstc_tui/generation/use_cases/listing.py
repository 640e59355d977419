"""The use cases that a user lists in a text file, and the functions that they are about."""

import re
from collections.abc import Sequence
from pathlib import Path

from jstc_tui.domain import limits
from jstc_tui.domain.callees import short_name
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.store import Vectors
from jstc_tui.domain.text import clip, gist, words
from jstc_tui.generation.scenarios import user_scenario

_BULLET = re.compile(r"(?:[-*+•‣◦–—]|\(?\d+[.)])\s+(?:\[[ xX]?\]\s*)?|\[[ xX]?\]\s*")
_NOT_A_CASE = re.compile(r"#|//|[-=_*~`]{3,}\w*$")
_CANDIDATES = 48
_LEAST_SIMILARITY = 0.3


def read_use_cases(path: Path) -> list[str]:
    """One for each line or list item. Raises JstcError for a file that is missing, not text, empty or too large."""
    try:
        text = limits.read_within(path, limits.USE_CASE_BYTES, "a list of use cases").decode("utf-8-sig")
    except OSError as error:
        raise JstcError(f"Cannot read the use cases in {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise JstcError(f"{path} is not UTF-8 text. Save it again as plain text in UTF-8.") from error
    if "\0" in text or text.startswith(("{\\rtf", "%PDF")):
        raise JstcError(f"{path} is not plain text. Save it as text in UTF-8, with one use case a line.")
    cases: list[str] = []
    item_indent: int | None = None  # of the list item that a deeper line would continue
    for line in text.expandtabs().splitlines():
        content = line.strip()
        indent = len(line) - len(line.lstrip())
        if not words(content) or _NOT_A_CASE.match(content):
            item_indent = None
        elif bullet := _BULLET.match(content):
            cases.append(content[bullet.end() :])
            item_indent = indent
        elif item_indent is not None and indent > item_indent:
            cases[-1] += f" {content}"
        else:
            cases.append(content)
            item_indent = None
    # A line that ends in a colon introduces a list.
    found = list(dict.fromkeys(" ".join(case.split()) for case in cases if case and not case.endswith(":")))
    if not found:
        raise JstcError(f"{path} holds no use cases. Write one a line, such as: parse rejects an empty string")
    if len(found) > limits.USE_CASES:
        raise JstcError(f"{path} holds {len(found):,} use cases, and the limit is {limits.USE_CASES:,}. Split it.")
    if len(longest := max(found, key=len)) > limits.USE_CASE_CHARACTERS:
        limit = f"the limit of {limits.USE_CASE_CHARACTERS:,} characters"
        raise JstcError(f"{path} has a use case longer than {limit}: {clip(longest, 60)} Write one a line.")
    return found


def match_use_cases(cases: Sequence[str], index: Index, vectors: Vectors) -> tuple[list[Scenario], list[str]]:
    """A scenario for each use case that names or describes a public function, and the use cases that fit none."""
    vocabulary = {function.id: set(words(_description(function))) for function in index.public}
    scenarios, unmatched = [], []
    for case in cases:
        if function := _match(case, index, vocabulary, vectors):
            scenarios.append(user_scenario(function, case))
        else:
            unmatched.append(case)
    return scenarios, unmatched


def _match(case: str, index: Index, vocabulary: dict[str, set[str]], vectors: Vectors) -> Function | None:
    named = _named(case, index.public)
    if len(named) == 1:
        return named[0]
    said = set(words(case))
    candidates = sorted(named or index.public, key=lambda function: -len(said & vocabulary[function.id]))
    candidates = sorted(candidates[:_CANDIDATES], key=lambda function: function.id)
    if not candidates:
        return None
    [(place, score)] = vectors.index([_description(function) for function in candidates]).nearest(case, 1)
    return candidates[place] if named or score >= _LEAST_SIMILARITY else None


def _named(case: str, functions: Sequence[Function]) -> list[Function]:
    """Those of the first name that is written as code, or that opens the sentence. Others may be plain words."""
    for mention in re.finditer(r"[\w$]+(?:\.[\w$]+)*", case):
        name = mention[0]
        marked = case[mention.end() : mention.end() + 1] in ("(", "`", ":")
        if marked or mention.start() == 0 or len(words(name)) > 1:
            exact = [function for function in functions if function.name == name]
            if found := exact or [f for f in functions if short_name(f) == name.rpartition(".")[2]]:
                return found
    return []


def _description(function: Function) -> str:
    params = " ".join(param.name for param in function.params)
    return f"{' '.join(words(function.name))} ({' '.join(words(params))}). {gist(function.doc)}"
