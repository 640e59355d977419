"""What the code wants of each input, gathered from the index's clues."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

from jstc_tui.domain.case import Scalar
from jstc_tui.domain.code import ELEMENT, RESULT, Clue, Function, Index
from jstc_tui.domain.facts import Fact

EMPTY = frozenset({"null", "undefined"})
_ANYTHING = frozenset({"value", "val", "obj", "object", "data", "item", "input", "arg", "other", "a", "b", "x", "y"})
FOLLOWED_CALLS = 3
SURE = 0.5  # the confidence from which a clue of usage counts as the contract
FOREIGN_WEIGHT = 0.35  # of clues about a member of the same name on some other object
_NO_KEYS = ((), (ELEMENT,), (RESULT,))


def is_options(name: str) -> bool:
    return re.fullmatch(r"opts?|options|config|settings|.*[a-z](Options|_options)", name) is not None


class InputProfile:
    """The clues about one value. `function` is the one that takes it, where known."""

    def __init__(self, profiles: InputProfiles, name: str, clues: Sequence[Clue], function: Function | None) -> None:
        self._profiles, self._clues = profiles, clues
        self.name, self.function = name, function
        self._members: dict[str, InputProfile] = {}
        own = [clue for clue in clues if not clue.path]
        self.constants: tuple[Scalar, ...] = tuple(dict.fromkeys(value for clue in own for value in clue.constants))
        self.patterns = tuple(clue.pattern for clue in own if clue.pattern)
        self.types: dict[str, float] = defaultdict(float)
        for clue in own:
            if clue.type:
                self.types[clue.type] = max(self.types[clue.type], clue.confidence**2)
        if self.keys and not self.types:
            self.types["object"] = 0.4
        self._own = own

    @cached_property
    def declared(self) -> set[str]:
        return {clue.type for clue in self._own if clue.kind == "declared"} - EMPTY

    @cached_property
    def likely(self) -> set[str]:
        """The types that the body relies on. Code that tests for one type is ready for others."""
        used = (clue for clue in self._own if clue.kind not in ("name", "guard") and clue.confidence >= SURE)
        return {clue.type for clue in used if clue.type} - EMPTY

    @cached_property
    def tested(self) -> set[str]:
        """The types that the body looks for."""
        return {clue.type for clue in self._own if clue.kind == "guard" and clue.confidence > SURE}

    @cached_property
    def has_members(self) -> bool:
        """Whether the body reads some without a default."""
        defaulted = {clue.path[:1] for clue in self._clues if clue.kind in ("default", "guard")}
        return any((key,) not in defaulted for key in self.keys) and not self.is_checked

    @cached_property
    def is_checked(self) -> bool:
        """By a compiler."""
        return any(clue.required for clue in self._clues)

    @cached_property
    def required(self) -> set[str]:
        return {clue.path[0] for clue in self._clues if clue.required and len(clue.path) == 1} - {ELEMENT, RESULT}

    @cached_property
    def may_be_empty(self) -> bool:
        if self.function and self.function.typed:  # any reference can be null there, and few should be
            return any(clue.type in EMPTY and clue.confidence > SURE for clue in self._own)
        signs = (clue for clue in self._own if clue.kind == "declared" or not self.is_checked)
        return any((clue.type in EMPTY and clue.kind != "name") or _tests_presence(clue) for clue in signs)

    @cached_property
    def best_type(self) -> str:
        options = self.declared or self.likely or self.types.keys() - EMPTY
        return max(sorted(options), key=self.types.__getitem__, default="")

    def members_of(self, type: str) -> tuple[Scalar, ...]:
        """Of a declared union of literals."""
        declared = [clue for clue in self._own if clue.kind == "declared" and clue.type == type]
        return tuple(one for clue in declared for one in clue.constants) * all(clue.constants for clue in declared)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(clue.path[0] for clue in self._clues if clue.path[:1] not in _NO_KEYS))

    @property
    def clues(self) -> Sequence[Clue]:
        return self._clues

    @cached_property
    def result(self) -> InputProfile:
        """What a double of this function replies, under the function's name."""
        return InputProfile(self._profiles, self.name, self.member(RESULT).clues, self.function)

    def member(self, key: str) -> InputProfile:
        if key not in self._members:
            clues = [replace(clue, path=clue.path[1:]) for clue in self._clues if clue.path[:1] == (key,)]
            name = self.name if key == ELEMENT else key
            self._members[key] = InputProfile(
                self._profiles, name, clues + self._profiles.by_name(key, self.function), self.function
            )
        return self._members[key]


class InputProfiles:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._params: dict[tuple[str, int], InputProfile] = {}
        self._advice: dict[str, list[Fact]] = {}
        self._by_name: dict[str, list[tuple[str, Clue]]] = defaultdict(list)
        for file in index.files:
            for clue in file.members:
                self._by_name[clue.path[0]].append((file.path, clue))
        self._by_file: dict[str, list[Function]] = defaultdict(list)
        for function in index.functions:
            self._by_file[function.file].append(function)
        params = (param for function in index.functions for param in function.params)
        self.uses_files = any(clue.type == "path" for param in params for clue in param.clues)
        self.anything = InputProfile(self, "", (), None)

    def advise(self, function: Function, facts: Iterable[Fact]) -> None:
        self._advice[function.id] = [fact for fact in facts if fact.types and not fact.refuted]
        for position in range(len(function.params) + 1):
            self._params.pop((function.id, position), None)

    def by_name(self, key: str, function: Function | None) -> list[Clue]:
        """How the function's own file uses members of this name, else how the project does."""
        found = self._by_name.get(key, [])
        near = [clue for file, clue in found if function and file == function.file] or [clue for _, clue in found[:40]]
        weight = FOREIGN_WEIGHT**0.5
        return [Clue("name", c.type, c.path[1:], c.constants, c.pattern, c.confidence * weight) for c in near]

    def param(self, function: Function | None, position: int) -> InputProfile:
        if function is None:
            return self.anything
        params = function.params
        position = min(position, len(params) - (bool(params) and params[-1].rest))
        if (function.id, position) not in self._params:
            name = params[position].name if position < len(params) else ""
            clues = self._clues(function, position, FOLLOWED_CALLS)
            if not any(clue.type and clue.kind != "name" for clue in clues):
                clues += self._of_namesakes(function, name)
            for fact in () if function.typed else self._advice.get(function.id, ()):
                if fact.param == name:
                    kind: Literal["declared", "name"] = "declared" if fact.agent == "user" else "name"
                    clues += (Clue(kind, type, confidence=fact.confidence) for type in fact.types)
            profile = InputProfile(self, name, clues, function)
            is_rest = position < len(params) and params[position].rest
            self._params[function.id, position] = profile.member(ELEMENT) if is_rest else profile
        return self._params[function.id, position]

    def _of_namesakes(self, function: Function, name: str) -> list[Clue]:
        """What the file's other functions declare for a parameter of this name, if they agree."""
        others = (param for one in self._by_file[function.file] for param in one.params if param.name == name)
        declared = {param.declared: param for param in others if param.declared and not param.rest}
        if len(declared) != 1 or name in _ANYTHING:
            return []
        (param,) = declared.values()
        return [_passed_on(clue) for clue in param.clues if clue.kind == "declared"]

    def _clues(self, function: Function, position: int, depth: int) -> list[Clue]:
        """A parameter's own clues, and those of the parameters that it is passed on to."""
        if position >= len(function.params):
            return []
        param = function.params[position]
        clues = list(param.clues)
        for site in function.calls if depth else ():
            callee = self._index.by_id.get(site.callee)
            for passed_at, argument in enumerate(site.args):
                if callee and argument.parameter == param.name and len(clues) < 300:
                    inner = self._clues(callee, passed_at, depth - 1)
                    inner = [clue for clue in inner if not (function.typed and clue.type)]
                    clues += map(_passed_on, inner)
        return clues


def _tests_presence(clue: Clue) -> bool:
    """As `if (callback)` does."""
    return (clue.kind, clue.type) == ("guard", "boolean") and clue.confidence < SURE


def _passed_on(clue: Clue) -> Clue:
    """A callee's declaration does not bind the caller's own callers."""
    kind = "passed" if clue.kind == "declared" else clue.kind
    return replace(clue, kind=kind, confidence=clue.confidence * 0.85, required=False)
