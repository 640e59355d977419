"""What a call calls, with the usual mistakes put right: a wrong path, or a method without its instance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from jstc_tui.domain.case import Export, Ref, Value
from jstc_tui.domain.code import Function
from jstc_tui.languages.javascript.reading.draft import Draft, Unknown, Unstructured
from jstc_tui.languages.javascript.reading.guesses import invented_arguments
from jstc_tui.languages.javascript.reading.modules import Modules
from jstc_tui.languages.javascript.reading.syntax import Node, dotted


class Reading(Protocol):
    """The reader of the expression that the call stands in."""

    draft: Draft
    modules: Modules
    target: Function | None

    def value(self, node: Node) -> Value: ...

    def is_global(self, name: str) -> bool: ...

    def lookup(self, name: str, member: str = "") -> Value | None: ...

    def member_of(self, owner: Value, key: str) -> Export | Ref: ...

    def emit(self, callee: Export, args: Sequence[Value], function: Function, new: bool, name: str) -> Ref: ...


def callee_of(reader: Reading, node: Node) -> Export | Ref:
    draft, modules = reader.draft, reader.modules
    root, name = dotted(node).partition(".")[0], dotted(node).rpartition(".")[2]
    if reader.is_global(root):
        raise Unstructured
    method = modules.named(name, reader.target, methods=True)
    if method and root and dotted(node) == f"{root}.{name}" and not reader.lookup(root, name):
        draft.names[root] = _receiver(reader, method, root)
    callee = draft.shadowed.get(name) or reader.lookup(name) if node.type == "Identifier" else reader.value(node)
    if callee is None:
        if method is None:
            raise Unknown(name)
        return reader.member_of(_receiver(reader, method), name)
    if isinstance(callee, Export):
        return callee if callee.external or modules.is_callable(callee) else _corrected(reader, callee, name)
    if not isinstance(callee, Ref):
        return draft.let("fn", callee)
    # A promise has no such method, unless the project has promises of its own.
    if method and callee.name in draft.promises and not modules.named("then", None, methods=True):
        return replace(callee, awaited=True)
    return callee


def _corrected(reader: Reading, callee: Export, name: str) -> Export | Ref:
    """A path that leads to no function, where the project has one of that name."""
    modules = reader.modules
    default = modules.default_of(callee)
    if not callee.path and default != callee:
        return default
    if (function := modules.named(name, reader.target)) and function.access:
        reader.draft.repair("import", f"Took {name} from {function.access.module}.")
        return function.access
    if method := modules.named(name, reader.target, methods=True):
        return reader.member_of(_receiver(reader, method), name)
    return callee


def _receiver(reader: Reading, method: Function, name: str = "") -> Ref:
    owner = reader.modules.index.by_id.get(method.owner)
    if owner is None or owner.access is None:
        raise Unknown(name or method.member)
    reader.draft.made_up("receiver", f"Called {method.member} on a new {owner.name}.")
    return reader.emit(owner.access, invented_arguments(owner), owner, True, name)
