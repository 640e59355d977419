"""The warnings that a saved test must expect, since the project's settings make errors of them."""

from __future__ import annotations

import builtins
import contextlib
import re
import warnings
from collections.abc import Iterator
from typing import Any

from .world import World

_WORDS = re.compile(r"[A-Za-z_][A-Za-z_ ]{1,38}[A-Za-z_]\b")


@contextlib.contextmanager
def recorded(expected: list[list[str]]) -> Iterator[list[Any]]:
    """Within it they do not raise, as under `pytest.warns`. Each that is `expected` has a class and some words."""
    filters: Any = warnings.filters
    if not expected and all(rule[0] != "error" for rule in filters):
        yield []
        return
    with warnings.catch_warnings(record=True) as given:
        warnings.resetwarnings()
        rules = (("always" if action == "error" else "ignore", *rest) for action, *rest in filters)
        warnings.filters.extend(rules)  # type: ignore[attr-defined]
        warnings.simplefilter("ignore", append=True)
        for name, words in expected:
            warnings.filterwarnings("always", f"(?s).*{words}", getattr(builtins, name))
        yield given
    World.uses.update(map(_use, given))


def _use(warning: Any) -> str:
    name = next(cls.__name__ for cls in warning.category.__mro__ if cls.__module__ == "builtins")
    words = _WORDS.search(str(warning.message))
    return f"warning {name} {words[0] if words else ''}"


def lacks(given: list[Any], expected: list[list[str]]) -> bool:
    return not all(
        any(issubclass(one.category, getattr(builtins, name)) and re.search(words, str(one.message)) for one in given)
        for name, words in expected
    )
