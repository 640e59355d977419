"""Which of the project's functions a case calls, as far as that shows without running it."""

from __future__ import annotations

from collections.abc import Sequence

from jstc_tui.domain.case import Call, Case, Export, Ref, Statement
from jstc_tui.domain.code import Function, Index


def short_name(function: Function) -> str:
    """The last word of its public name: "hex" for "ColorHash.hex"."""
    return function.member or function.name.rsplit(".", 1)[-1]


def function_called(callee: Export | Ref, earlier: Sequence[Statement], index: Index) -> Function | None:
    if isinstance(callee, Export):
        return None if callee.external else _exported(callee, index)
    if not callee.path:
        return None
    methods = [function for function in index.public if not function.access and function.member == callee.path[-1]]
    return _own_method(callee, earlier, index) or next(iter(methods), None)


def _own_method(callee: Ref, earlier: Sequence[Statement], index: Index) -> Function | None:
    """The method, where the case itself constructs the receiver and its class has one of that name."""
    maker = next((s for s in earlier if isinstance(s, Call) and s.name == callee.name), None)
    owner = _exported(maker.callee, index) if maker and isinstance(maker.callee, Export) else None
    return (
        next((f for f in index.public if f.owner == owner.id and (f.member,) == callee.path), None) if owner else None
    )


def _exported(export: Export, index: Index) -> Function | None:
    """Its own path, or else its name: a function is often exported by its file and by the package too."""
    exact = next((function for function in index.public if function.access == export), None)
    if exact or not export.path:
        return exact
    named = [f for f in index.public if not (f.owner or f.entry) and short_name(f) == export.path[-1]]
    return next((f for f in named if f.file == export.module), named[0] if len(named) == 1 else None)


def calls_to(case: Case, function: Function, index: Index) -> list[int]:
    """The positions of the statements that call it."""
    return [
        position
        for position, statement in enumerate(case.statements)
        if isinstance(statement, Call) and _calls(statement, case.statements[:position], function, index)
    ]


def _calls(call: Call, earlier: Sequence[Statement], function: Function, index: Index) -> bool:
    if isinstance(call.callee, Ref):
        # A receiver's class is often unknown, so any method of that name may be meant.
        if not function.member or call.callee.path[-1:] != (function.member,):
            return False
        known = _own_method(call.callee, earlier, index)
        return known is None or known.id == function.id
    called = function_called(call.callee, earlier, index)
    return call.callee == function.access or (called is not None and called.id == function.id)
