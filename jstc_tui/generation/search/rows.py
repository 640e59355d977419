"""Fills the rows that a function expects in its database, so that they go with the call that it is given."""

from jstc_tui.cases.editing import free_names, inserted, name_of, renamed
from jstc_tui.cases.replies import Replies
from jstc_tui.domain.case import Call, Case, Fixture, Lit, Record, Value, fixture_of, transform, type_of
from jstc_tui.domain.code import Function
from jstc_tui.domain.text import words
from jstc_tui.generation.search.knowledge import Knowledge

_SHARED = 0.7  # how often a field holds what the call passes under its name, which is what makes a look-up succeed
_KEYS = ("id", "pk")


def arranged(case: Case, function: Function, known: Knowledge, careful: bool) -> Case:
    """With the function's `arranged` statements. Each row has the fields that it needs, and some of the others."""
    if not function.arranged:
        return case
    passed = _passed(function, case.calls[-1]) if case.calls else {}
    values = Replies(case, lambda _, type: next(iter(known.samples.get(type, ())), None))

    def filled(value: Value) -> Value:
        if not (row := fixture_of(value, "row")) or not isinstance(given := row.args[2], Record):
            return value
        constructor = next((one for one in known.index.public if one.access == row.args[0]), None)
        if constructor is None:
            return value
        shared = passed if careful or known.random.random() < _SHARED else {}
        keys = (shared[name] for name in shared if _is_key_of(name, constructor) and type_of(shared[name]) == "number")
        fields: dict[str, Value] = dict(zip(["id"], keys, strict=False))
        for at, param in enumerate(constructor.params):
            profile = known.profiles.param(constructor, at)
            if param.name in shared and type_of(shared[param.name]) in profile.types:
                fields[param.name] = shared[param.name]
            elif param.name not in _KEYS and (not param.optional or known.random.random() < 0.5):
                fields[param.name] = values.value(profile, is_field=True)
        return Fixture("row", (*row.args[:2], Record(tuple((fields | dict(given.fields)).items()))))

    names = dict(zip(map(name_of, function.arranged), free_names(case.statements), strict=False))
    position = next(at for at, one in enumerate(case.statements) if not fixture_of(one, "project_fixture"))
    before = renamed(transform(Case(function.arranged), filled), names)
    return inserted(_sharing(case, before), position, before.statements)


def _sharing(case: Case, before: Case) -> Case:
    """It uses the extensions that are installed already, and makes no second one."""
    installed = {call.callee: call.name for call in before.calls if call.new}
    twins = {call.name: installed[call.callee] for call in case.calls[:-1] if call.new and call.callee in installed}
    return renamed(Case(tuple(one for one in case.statements if name_of(one) not in twins)), twins)


def _passed(function: Function, call: Call) -> dict[str, Value]:
    """The literals, by the name of their parameter or their field."""
    named = {param.name: value for param, value in zip(function.params, call.positional, strict=False)} | call.named
    inside = {key: field for value in named.values() if isinstance(value, Record) for key, field in value.fields}
    return {name: value for name, value in (inside | named).items() if isinstance(value, Lit)}


def _is_key_of(name: str, constructor: Function) -> bool:
    *owner, last = words(name) or [""]
    return last in _KEYS and set(owner) <= set(words(constructor.name))
