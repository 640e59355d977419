"""Fits arguments to the types that a compiler will hold them to, so that a saved test needs few casts."""

from collections.abc import Iterator, Mapping, Sequence

from jstc_tui.cases.editing import PLAIN, with_value
from jstc_tui.domain.case import Call, Case, Export, ListOf, Lit, Record, Ref, Value, type_of
from jstc_tui.domain.code import ELEMENT, Clue, Function

_Path = tuple[str, ...]


def fitted(case: Case, functions: Mapping[str, Function]) -> Iterator[Case]:
    """For each argument that does not fit, the case with one that does. `functions` is by the name of the result."""
    for position, call in enumerate(case.statements):
        if isinstance(call, Call) and call.name in functions:
            for at, (argument, param) in enumerate(zip(call.positional, functions[call.name].params, strict=False)):
                if any(clue.required for clue in param.clues) and not param.rest:
                    declared = [clue for clue in param.clues if clue.kind == "declared"]
                    if (better := _fit(argument, declared, (), functions) or argument) != argument:
                        yield with_value(case, (position, at + 1), better)


def _fit(value: Value | None, declared: Sequence[Clue], path: _Path, functions: Mapping[str, Function]) -> Value | None:
    """`value` is None for a member that is missing."""
    options = {clue.type: clue for clue in declared if clue.path == path}
    kind = _type(value, functions) if value else "missing"
    if kind and kind not in options and (plain := next((each for each in options if each in PLAIN), "")):
        kind, value = plain, PLAIN[plain]
    match value:
        case Lit(scalar) if kind in options and (listed := options[kind].constants) and scalar not in listed:
            return Lit(listed[0])
        case ListOf(items):
            return ListOf(tuple(_fit(item, declared, (*path, ELEMENT), functions) or item for item in items))
        case Record(fields):
            members = (clue.path[-1] for clue in declared if clue.required and clue.path and clue.path[:-1] == path)
            given: dict[str, Value | None] = {name: None for name in members if name != ELEMENT}
            given |= fields
            complete = {name: _fit(item, declared, (*path, name), functions) for name, item in given.items()}
            kept = {name: item for name, item in complete.items() if item}
            return value if kept == dict(fields) else Record(tuple(kept.items()))
    return value


def _type(value: Value, functions: Mapping[str, Function]) -> str:
    """Empty where it is not known."""
    if isinstance(value, Export) and not value.path:
        return "module"
    if not isinstance(value, Ref):
        return "string" if (kind := type_of(value)) in ("path", "url") else kind
    maker = None if value.path or value.awaited else functions.get(value.name)
    if maker and maker.kind == "constructor":
        return maker.name.rpartition(".")[2]
    return maker.return_types[0] if maker and len(maker.return_types) == 1 else ""
