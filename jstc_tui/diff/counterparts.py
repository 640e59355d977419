"""Which function of the old version is which of the new one, and a case for one version in the other's words."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Set
from dataclasses import replace
from difflib import SequenceMatcher

from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import Call, Case, Export, Ref, Statement, Value, transform
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.differences import Alteration

_ALIKE = 0.75  # the share of its words that a renamed function keeps
_MOST_GUESSES = 2500
_KEYS: tuple[Callable[[Function], Hashable], ...] = (
    lambda one: one.access and (one.access, one.overload),
    lambda one: (one.file, one.name, one.kind, one.overload),
    lambda one: one.id,
    lambda one: (one.shown, one.kind, one.overload),
    lambda one: (one.file, one.name, one.kind),
)


class Counterparts:
    """Of the public functions. Those of files that are `unloadable` in either version are neither added nor removed."""

    def __init__(self, old: Index, new: Index, unloadable: Set[str] = frozenset()) -> None:
        self._old, self._new = old, new
        self.pairs: list[tuple[Function, Function]] = []
        self.removed, self.added = ([one for one in index.public if one.file not in unloadable] for index in (old, new))
        unloaded = [one for one in (*old.public, *new.public) if one.file in unloadable]
        for key in _KEYS:
            self._pair_by(key)
        self._pair_renamed()
        called = {site.callee for one in old.functions for site in one.calls if site.callee != one.id}
        self._internal = {one.id for one in old.public if one.id in called and not self._is_offered(one)}
        # Callers outside the project cannot follow a change, so the old call is made on the new version as it is.
        broken = [one for one in self.removed if one.id not in self._internal]
        broken += (one for one, now in self.pairs if self._loses_callers(one, now))
        self.broken = {one.id: one for one in broken}
        apart = [(one, now) for one, now in self.pairs if one.id in self._internal and not _takes_same(one, now)]
        self.to_new = Translation(
            [pair for pair in self.pairs if pair[0].id not in self.broken],
            [*(one for one in self.removed if one.id in self._internal), *(one for one, _ in apart), *unloaded],
            old,
            new,
        )
        self.to_old = Translation(
            [(now, one) for one, now in self.pairs],
            [*(one for one in self.added if one.access or one.entry), *(now for _, now in apart), *unloaded],
            new,
            old,
        )

    def alterations(self) -> Iterator[Alteration]:
        yield from (Alteration("added", one.file, new=one.shown) for one in self.added)
        yield from (Alteration("removed", one.file, old=one.shown) for one in self.removed)
        for one, now in self.pairs:
            if short_name(one) != short_name(now) or (one.access and one.name != now.name):
                yield Alteration("renamed", now.file, one.shown, now.shown)
            elif one.file != now.file and not one.owner:
                yield Alteration("moved", now.file, f"{one.shown} in {one.file}", now.file)
            if not _takes_same(one, now) or len(one.params) != len(now.params):
                yield Alteration("signature", now.file, _signature(one), _signature(now))

    def _pair_by(self, key: Callable[[Function], Hashable]) -> None:
        groups: dict[Hashable, tuple[list[Function], list[Function]]] = defaultdict(lambda: ([], []))
        for version, functions in enumerate((self.removed, self.added)):
            for function in filter(key, functions):
                groups[key(function)][version].append(function)
        self._take([(old[0], new[0]) for old, new in groups.values() if len(old) == len(new) == 1])

    def _pair_renamed(self) -> None:
        guesses = [(one, now) for one in self.removed for now in self.added if one.kind == now.kind and not one.entry]
        likeness = {(one.id, now.id): _likeness(one, now) for one, now in guesses[:_MOST_GUESSES]}
        for one, now in sorted(guesses[:_MOST_GUESSES], key=lambda pair: -likeness[pair[0].id, pair[1].id]):
            if likeness[one.id, now.id] >= _ALIKE and one in self.removed and now in self.added:
                self._take([(one, now)])

    def _take(self, pairs: list[tuple[Function, Function]]) -> None:
        self.pairs += pairs
        old, new = ({pair[version].id for pair in pairs} for version in (0, 1))
        self.removed = [one for one in self.removed if one.id not in old]
        self.added = [one for one in self.added if one.id not in new]

    def _is_offered(self, function: Function) -> bool:
        """By the package's entry: itself, or the class that it is a method of."""
        access = self._old.by_id.get(function.owner, function).access
        return access is not None and any(access.module == file for _, file in self._old.entries)

    def _loses_callers(self, one: Function, now: Function) -> bool:
        if one.id in self._internal:
            return False
        is_renamed = one.member != now.member or (one.access and now.access and one.access.path != now.access.path)
        return bool(is_renamed) or (one.access != now.access and self._is_offered(one))


class Translation:
    """`pairs` lead from its `own` version to the `other`. That has no match for the `unmatched` functions."""

    def __init__(
        self, pairs: list[tuple[Function, Function]], unmatched: list[Function], own: Index, other: Index
    ) -> None:
        self._other = other
        self.counterpart = {one.id: to for one, to in pairs}
        self.unmatched = {one.id for one in unmatched}
        self._exports = {one.access: to.access for one, to in pairs if one.access and to.access}
        self._modules = {one.module: to.module for one, to in self._exports.items() if one.module not in other.by_path}
        members = {one.member for one in other.functions}
        self._members = {one.member: to.member for one, to in pairs if one.member and one.member not in members}
        self._own_members = {one.member for one in own.public if one.id not in self.counterpart} - {""}
        self._overloads = {(short_name(one), one.overload): to.overload for one, to in pairs if one.overload}

    def lacks(self, case: Case) -> bool:
        """Whether a translated case names a file, an export or a method that the other version does not have."""
        for value in case.values():
            if isinstance(value, Ref) and not self._own_members.isdisjoint(value.path):
                return True
            if isinstance(value, Export) and not value.external and value not in self._exports.values():
                file = self._other.by_path.get(value.module)
                if file is None or (file.exports and value.path and value.path[0] not in dict(file.exports)):
                    return True
        return False

    def of(self, case: Case) -> Case:
        return transform(Case(tuple(map(self._statement, case.statements)), case.checks), self.value)

    def value(self, value: Value) -> Value:
        if not isinstance(value, Export) or value.external:
            return value
        for length in range(len(value.path), 0, -1):  # a constant goes along with its class
            if to := self._exports.get(replace(value, path=value.path[:length])):
                return replace(to, path=(*to.path, *value.path[length:]))
        return self._exports.get(value) or replace(value, module=self._modules.get(value.module, value.module))

    def _statement(self, call: Statement) -> Statement:
        if not (isinstance(call, Call) and call.callee.path):
            return call
        *holder, name = call.callee.path
        call = replace(call, overload=self._overloads.get((str(name), call.overload), call.overload))
        if isinstance(call.callee, Ref) and name in self._members:
            return replace(call, callee=replace(call.callee, path=(*holder, self._members[str(name)])))
        return call


def _takes_same(old: Function, new: Function) -> bool:
    """Whether every call of the old function means the same to the new one. Its parameters may have other names."""
    before, after = ([param.name for param in one.params if not param.named] for one in (old, new))
    if old.overload != new.overload or any(name in after and after.index(name) != at for at, name in enumerate(before)):
        return False
    names = {param.name for param in new.params}
    keeps_names = all(param.name in names for param in old.params if param.named)
    return keeps_names and len(old.params) <= len(new.params) and _required(new) <= _required(old)


def _required(function: Function) -> int:
    return sum(not (param.optional or param.rest) for param in function.params)


def _signature(function: Function) -> str:
    params = (f"{param.declared} {param.name}" if function.typed else param.name for param in function.params)
    return f"{function.shown}({', '.join(params)})"


def _likeness(old: Function, new: Function) -> float:
    before, after = (one.source.replace(short_name(one), "").split() for one in (old, new))
    return SequenceMatcher(None, before, after).ratio() if before and after else 0
