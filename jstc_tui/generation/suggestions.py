"""Asks the model what a function's arguments look like. Even a small one knows that, and a run checks its answer."""

import json
import re
from collections.abc import Iterable, Iterator

from jstc_tui.cases import typical_values
from jstc_tui.cases.input_profiles import InputProfile, InputProfiles
from jstc_tui.cases.quotations import Quotable, quotations
from jstc_tui.cases.slots import slots
from jstc_tui.cases.vocabulary import Vocabulary
from jstc_tui.domain.callees import calls_to, short_name
from jstc_tui.domain.case import Call, Case
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.model import Request
from jstc_tui.domain.text import gist
from jstc_tui.generation.prompts import TEMPLATES

_MOST_NAMES, _TOKENS_PER_NAME = 5, 20
_LONGEST_TEXT = 80
_MARK, _MOST_MARKS = re.compile(r"[!-~]{1,12} ?"), 5


class Suggestions:
    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self._index, self._vocabulary, self._profiles = index, vocabulary, InputProfiles(index)

    def request(self, function: Function, cases: Iterable[Case], seed: int) -> Request | None:
        """None if it takes no text or number, or if the project shows each one. `cases` are those that call it."""
        inputs = (*self._passed(function, cases), *self._declared(function))
        unknown = (one.name for one in inputs if one.name.isidentifier() and not self._vocabulary.own(one))
        if not (names := list(dict.fromkeys(unknown))[:_MOST_NAMES]):
            return None
        order = [param.name for param in function.params]
        names.sort(key=lambda name: order.index(name) if name in order else len(order))
        start = TEMPLATES.get_template("values.jinja").render(
            project=self._index.name,
            name=function.name,
            names=names,
            doc=gist(function.doc, 100),
            marks=self._marks(function),
        )
        return Request(
            "You choose realistic arguments for unit tests.",
            "Give typical arguments for each function, as JSON.",
            start,
            samples=3,
            max_tokens=_TOKENS_PER_NAME * (1 + len(names)),
            temperature=0.7,
            seed=seed,
            stop=("\n",),
            open_brackets=1,
        )

    def take(self, function: Function, prompt: str, texts: Iterable[str]) -> None:
        """Adds what is usable in a reply to the vocabulary."""
        earlier, _, opening = prompt.rpartition("\n")
        for text in texts:
            # A value that the limit on tokens has cut short has nothing after it.
            for value, _, name in quotations(f"{opening}{text}?"):
                if isinstance(name, str) and isinstance(value, Quotable) and _is_usable(value, name, function, earlier):
                    self._vocabulary.suggest(function, name, value)

    def _marks(self, function: Function) -> list[str]:
        """The short texts that it and its callees look for, which show the format that it reads."""
        callees = (self._index.by_id[site.callee] for site in function.calls if site.callee in self._index.by_id)
        texts = (text for one in (function, *callees) for text in one.constants if isinstance(text, str))
        return [json.dumps(text) for text in dict.fromkeys(texts) if _MARK.fullmatch(text)][:_MOST_MARKS]

    def _passed(self, function: Function, cases: Iterable[Case]) -> Iterator[InputProfile]:
        for case in cases:
            calls = (case.statements[position] for position in calls_to(case, function, self._index))
            functions = {call.name: function for call in calls if isinstance(call, Call)}
            for slot in slots(case, functions, self._profiles):
                if slot.profile.function and not slot.is_content and slot.value not in slot.profile.constants:
                    yield slot.profile

    def _declared(self, function: Function) -> Iterator[InputProfile]:
        """Its parameters and options that take any text or number, and not one of a few."""
        params = [self._profiles.param(function, position) for position in range(len(function.params))]
        for one in (*params, *(param.member(key) for param in params for key in param.keys)):
            if max(one.types, key=one.types.__getitem__, default="") in ("string", "number") and len(one.constants) < 2:
                yield one


def _is_usable(value: Quotable, name: str, function: Function, prompt: str) -> bool:
    """A small model that has no idea repeats its prompt."""
    if isinstance(value, str):
        is_echo = f'"{value}"' in prompt or value == name or f"{short_name(function)}(" in value
        is_echo |= "_" in function.name and short_name(function) in value
        return 0 < len(value) <= _LONGEST_TEXT and not is_echo and value.replace("\n", "").isprintable()
    usual = typical_values.named(name)
    return isinstance(value, int) or not usual or any(isinstance(one, float) for one in usual)
