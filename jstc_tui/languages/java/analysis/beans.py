"""How an object gets its fields other than from its constructor: by injection, setters or a builder.

harness/jstc/Setters.java does each of these for the keyword of its name.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from jstc_tui.languages.java.analysis.catalogue import Catalogue, Class
from jstc_tui.languages.java.syntax import field, modifiers, parts, text, type_name

_INJECTED = {"@Autowired", "@Inject", "@Resource", "@Value", "@PersistenceContext", "@EJB"}
_MANAGED = {"@Service", "@Component", "@Repository", "@Singleton", "@ApplicationScoped", "@Stateless"}
_ASSIGNMENT = re.compile(r"\{\s*(this\.)?\w+\s*=\s*\w+;\s*(return this;\s*)?\}")
_COLLECTIONS = ("List", "Set", "Collection")


@dataclass(frozen=True)
class Property:
    owner: Class
    name: str
    type: Node
    node: Node  # the field or the parameter


def is_collaborator(found: Class) -> bool:
    """A managed class that is given others may lead out of the process. One that needs nothing is built."""
    fields = ((name, node) for name, node in found.fields.items() if "static" not in modifiers(node))
    return bool(modifiers(found.node) & _MANAGED) and any("=" not in text(parts(node)[-1]) for _, node in fields)


def fields_of(catalogue: Catalogue, found: Class) -> Iterator[Property]:
    """An instance's, the inherited ones first."""
    for owner in reversed(catalogue.lineage(found)):
        for name, node in owner.fields.items():
            type = node.child_by_field_name("type")
            if type and owner.kind != "interface" and "static" not in modifiers(node):
                yield Property(owner, name, type, node)


def injected(catalogue: Catalogue, found: Class) -> list[Property]:
    fields = (one for one in fields_of(catalogue, found) if modifiers(one.node) & _INJECTED)
    return [*fields, *(one for method, one in _setters(catalogue, found) if modifiers(method) & _INJECTED)]


def settable(catalogue: Catalogue, found: Class) -> list[Property]:
    """Through setters that only assign. One that does more is for search to call."""
    plain = (one for method, one in _setters(catalogue, found) if _ASSIGNMENT.fullmatch(field(method, "body")))
    return list({one.name: one for one in plain}.values())


def handed_out(catalogue: Catalogue, found: Class) -> list[Property]:
    """Collections that a getter gives as they are, as an entity's associations."""
    return [
        one
        for one in fields_of(catalogue, found)
        if type_name(one.type) in _COLLECTIONS and "=" in text(parts(one.node)[-1])
        for getter in one.owner.methods
        if field(getter, "name").lower() == f"get{one.name.lower()}" and "private" not in modifiers(getter)
        if re.fullmatch(rf"\{{\s*return (this\.)?{one.name};\s*\}}", field(getter, "body"))
    ]


def builder_of(catalogue: Catalogue, found: Class) -> tuple[str, Class] | None:
    """The static method that starts one, and its class."""
    for method in found.methods:
        builder = catalogue.declared(method.child_by_field_name("type"), found.unit)
        is_start = "static" in modifiers(method) and "private" not in modifiers(method) and not _parameters(method)
        ends = (one for one in builder.methods if field(one, "name") == "build") if builder and is_start else ()
        if builder and any(type_name(one.child_by_field_name("type")) == found.path[-1] for one in ends):
            return field(method, "name"), builder
    return None


def _setters(catalogue: Catalogue, found: Class) -> Iterator[tuple[Node, Property]]:
    for owner in reversed(catalogue.lineage(found)):
        for method in owner.methods:
            given = _parameters(method)
            type = given[0].child_by_field_name("type") if len(given) == 1 else None
            is_overloaded = sum(field(one, "name") == field(method, "name") for one in owner.methods) > 1
            if type and not is_overloaded and modifiers(method).isdisjoint(("static", "private")):
                yield method, Property(owner, _property(field(method, "name")), type, given[0])


def _parameters(method: Node) -> list[Node]:
    return parts(method.child_by_field_name("parameters"))


def _property(setter: str) -> str:
    """`setURLPath` sets `urlPath`."""
    return re.sub(r"^set([A-Z]+?)(?=[A-Z][a-z]|[^A-Z]|$)", lambda start: start[1].lower(), setter)
