"""Whether a case keeps to the contract of what it calls: declared types, documentation and usage."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from jstc_tui.cases.callees import Callees
from jstc_tui.cases.editing import name_of
from jstc_tui.cases.input_profiles import EMPTY, InputProfile, InputProfiles, is_options
from jstc_tui.domain.abilities import ClassParts
from jstc_tui.domain.case import (
    Call,
    Case,
    Export,
    Func,
    Let,
    ListOf,
    Lit,
    Place,
    Raw,
    Record,
    Ref,
    Value,
    class_defined,
    fixture_of,
    type_of,
)
from jstc_tui.domain.code import ELEMENT, RESULT, TYPES, Function, Index, Param, without_item_types
from jstc_tui.domain.doubles import is_double
from jstc_tui.domain.outcome import Outcome

_SCALARS = frozenset({"string", "number", "boolean", "bigint", "path", "url", *EMPTY})
# What else a value of each type may be passed as.
_SERVES_AS = {
    "string": ("path", "url"), "path": ("string", "Path"), "url": ("string",), "Path": ("path",),
    "tuple": ("array",), "set": ("array",), "Iterator": ("array",), "map": ("object",), "datetime": ("date",),
    "type": ("function",),
}  # fmt: skip
_WHOLE = re.compile(r"(?!.*\b(float|double|number|Decimal)\b).*\b(int|integer|long|short)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Input:
    """A value that a function is given, or a part of one."""

    place: Place
    value: Value
    type: str  # as the run showed it; empty if unknown
    profile: InputProfile
    param: Param | None  # None for an argument too many

    @property
    def is_borrowed(self) -> bool:
        """A function that the project made. Such a one was written for other arguments than a callback gets."""
        return self.type == "function" and isinstance(self.value, Ref)

    @property
    def usage(self) -> tuple[object, ...]:
        return self.profile.function and self.profile.function.id, self.profile.name, self.type, self.is_borrowed


@dataclass(frozen=True)
class Breach:
    place: Place  # past the last argument, for one that is missing
    profile: InputProfile | None  # of what belongs there; None if nothing does


class Contract:
    def __init__(self, index: Index) -> None:
        self.callees, self.profiles = Callees(index), InputProfiles(index)
        self._classes = {one.name.rpartition(".")[2] for one in index.functions if one.kind == "constructor"}
        self._met: dict[object, Function] = {}
        self._shown: set[tuple[object, ...]] = set()
        self._counts_shown: set[tuple[str, int]] = set()  # of a function's arguments

    def functions(self, case: Case, outcome: Outcome) -> dict[int, Function]:
        """By position. A fast run does not say which method it called, so earlier runs are asked."""
        found: dict[int, Function] = {}
        makers: dict[str, object] = {}
        for position, call in enumerate(case.statements):
            if isinstance(call, Call):
                maker = makers.get(call.callee.name) if isinstance(call.callee, Ref) else call.callee.module
                makers[call.name] = way = (maker, call.callee.path, call.overload)
                if function := self.callees.of_statement(case, outcome, position) or self._met.get(way):
                    found[position] = function
                    if maker:
                        self._met[way] = function
        return found

    def inputs(self, case: Case, outcome: Outcome) -> Iterator[Input]:
        """Outermost first."""
        variables = {name_of(statement): at for at, statement in enumerate(case.statements)}

        def within(place: Place, value: Value, profile: InputProfile, param: Param | None) -> Iterator[Input]:
            type = type_of(value)
            if isinstance(value, Ref) and not value.path and (at := variables.get(value.name)) is not None:
                if isinstance(let := case.statements[at], Let) and not isinstance(let.value, Ref):
                    yield from within((at, 0), let.value, profile, param)
                    return
                if at < len(outcome.results):
                    type = outcome.results[at].resolved_type if value.awaited else outcome.results[at].type
            yield Input(place, value, type, profile, param)
            for step, item in enumerate(value.items if isinstance(value, ListOf) else ()):
                yield from within((*place, step), item, profile.member(ELEMENT), param)
            for step, (key, field) in enumerate(value.fields if isinstance(value, Record) else ()):
                is_entry = key not in profile.keys and profile.member(ELEMENT).declared
                yield from within((*place, step), field, profile.member(ELEMENT if is_entry else key), param)
            if isinstance(value, Func) and value.action == "returns" and profile.member(RESULT).is_checked:
                for result in value.values:
                    yield from within((*place, 0), result, profile.member(RESULT), param)

        for position, function in self.functions(case, outcome).items():
            call, params = case.statements[position], function.params
            assert isinstance(call, Call)
            for argument, value in enumerate(call.args):
                at = call.position_of(argument, [param.name for param in params])
                param = params[at] if at < len(params) else params[-1] if params and params[-1].rest else None
                yield from within((position, argument + 1), value, self.profiles.param(function, at), param)

    def learn(self, case: Case, outcome: Outcome) -> None:
        """What the documentation or the user passes is right, whatever the clues say."""
        self._shown.update(one.usage for one in self.inputs(case, outcome))
        for position, function in self.functions(case, outcome).items():
            self._counts_shown.add((function.id, len(getattr(case.statements[position], "args", ()))))

    def breaches(self, case: Case, outcome: Outcome) -> list[Breach]:
        found = [
            Breach(one.place, one.profile if one.param else None)
            for one in self.inputs(case, outcome)
            if self.allows(one) is False
        ]
        for position, function in self.functions(case, outcome).items():
            call = case.statements[position]
            assert isinstance(call, Call)
            if self._lacks_argument(case, call, function):
                found.append(Breach((position, len(call.args) + 1), self.profiles.param(function, len(call.args))))
        return found

    def doubts(self, case: Case, outcome: Outcome) -> int:
        """How many inputs are strange, although nothing rules them out."""
        inputs = list(self.inputs(case, outcome))
        strange = (one for one in inputs if not isinstance(one.value, Lit | ListOf | Record))
        is_refused = outcome.raised or any(result.is_refusal for result in outcome.results)
        bare = 0 if is_refused else sum(map(_lacks_all_members, inputs))
        # An object that is compared or joined with itself shows little.
        own = sum(isinstance(call.callee, Ref) and Ref(call.callee.name) in call.args for call in case.calls)
        return sum(self.allows(one) is None for one in strange) + len(case.fixtures("inherit")) + own + bare

    def allows(self, given: Input) -> bool | None:
        """None where nothing is known either way."""
        profile, type, value = given.profile, given.type, given.value
        function = profile.function
        if isinstance(value, Raw) and type == "number":
            return False  # NaN and the infinities
        if isinstance(value, Lit) and not _is_listed(value, profile):
            return False
        is_fraction = isinstance(value, Lit) and isinstance(value.value, float) and len(given.place) == 2
        if is_fraction and given.param and _WHOLE.match(given.param.declared):
            return False
        if isinstance(value, Record) and not profile.required.issubset(dict(value.fields)):
            return False
        if value == Func() and (result := profile.member(RESULT)).is_checked and not result.may_be_empty:
            return False
        is_closed = profile.is_checked and profile.keys and not profile.member(ELEMENT).declared
        if is_closed and isinstance(value, Record) and not set(profile.keys).issuperset(dict(value.fields)):
            return False
        if is_options(profile.name) and value in (Lit(""), Lit(0)) and type not in profile.declared:
            return False  # a falsy stand-in for leaving them out
        if isinstance(value, Raw) and type == "object" and (is_options(profile.name) or profile.required):
            return False
        if given.usage in self._shown:
            return True
        if type == "symbol" and type not in profile.types:
            return False
        if given.param is None:
            # A wrapper may take a callback, and a class its parent's arguments.
            inherits = (
                function and not function.params and function.kind == "constructor" and "extends" in function.source
            )
            return None if inherits or (function and function.style != "sync" and type == "function") else False
        if type in EMPTY:
            return profile.may_be_empty
        if isinstance(value, Export) and len(value.path) == 1 and self._wants_instance(profile):
            return False
        if fixture_of(value, "instance", "double") and not (function and function.typed):
            if profile.declared and profile.declared <= _SCALARS:
                return False
            if fixture_of(value, "instance") and not profile.types and len(given.place) == 2:
                return None
        if not type or (function and function.typed) or fixture_of(value, "set-up") or is_double(value):
            return None if isinstance(value, Export) and not (function and function.typed) else True
        if given.is_borrowed and not profile.is_checked:
            return None
        if type == "path" and profile.types.keys().isdisjoint(("path", "Path", "url")):
            return None
        wanted = profile.declared or profile.likely
        known = {*wanted, *(() if profile.is_checked else profile.tested if profile.declared else profile.types)}
        if isinstance(value, Ref):
            known |= set(map(without_item_types, known))
        if not known.isdisjoint((type, *_SERVES_AS.get(type, ()))):
            return True
        return None if not wanted or any(self._may_be(type, one) for one in wanted) else False

    def _wants_instance(self, profile: InputProfile) -> bool:
        """Of a class, so that neither a class nor a function will do."""
        is_typed = profile.function is not None and profile.function.typed
        return not is_typed and bool(profile.declared) and all(type[0].isupper() for type in profile.declared)

    def _may_be(self, type: str, wanted: str) -> bool:
        """Inheritance and aliases are not known here."""
        if wanted not in TYPES and wanted not in self._classes and wanted[0].isupper() and wanted not in _SERVES_AS:
            return True
        if type in _SCALARS or type in ("array", "function"):
            return False
        return wanted == "object" or (type not in TYPES and wanted not in _SCALARS)

    def _lacks_argument(self, case: Case, call: Call, function: Function) -> bool:
        count = len(call.args)
        if function.strict or function.typed or count >= len(function.params):
            return False
        if (function.id, count) in self._counts_shown:
            return False
        param, profile = function.params[count], self.profiles.param(function, count)
        if param.optional or param.rest or profile.may_be_empty or (count and profile.tested):
            return False
        if count and any(clue.kind == "default" and not clue.path for clue in param.clues):
            return False
        has_callback = bool(call.args) and isinstance(call.args[-1], Func | Ref | Raw)  # an earlier one may be left out
        if not has_callback and any(map(is_double, case.values())):
            return True  # a double would take it without complaint
        return profile.is_checked or not count or (bool(profile.declared or profile.likely) and not has_callback)


def is_misfilled(case: Case, parts: ClassParts) -> bool:
    """Whether an instance of a class that the case defines gets another type than a field declares."""
    classes = {name_of(statement) for statement in case.statements if class_defined(statement)}
    made = (call for call in case.calls if isinstance(call.callee, Ref) and call.callee.name in classes)
    given = ((parts.fields.get(name), type_of(value)) for call in made for name, value in call.named.items())
    return any(field and type not in ("", "null", type_of(field.value)) for field, type in given)


def _lacks_all_members(given: Input) -> bool:
    is_needed = given.param is not None and not (given.param.optional or is_options(given.param.name))
    return is_needed and len(given.place) == 2 and given.value == Record() and given.profile.has_members


def _is_listed(value: Lit, profile: InputProfile) -> bool:
    """Whether it is among the members of a union of literals, if that is what its type is."""
    members = profile.members_of(type_of(value))
    return not members or value.value in members
