"""A file's summary: its entities, their relationships with evidence, and its context. All of it is parsed."""

from dataclasses import dataclass

from jstc_tui.context.graph import Graph
from jstc_tui.domain.code import Index, is_field
from jstc_tui.domain.facts import Evidence
from jstc_tui.domain.graph import Relation
from jstc_tui.domain.text import gist, signature

_VERBS: dict[Relation, str] = {"callees": "calls", "consumers": "feeds", "libraries": "uses"}
_SHOWN = 6


@dataclass(frozen=True)
class Entity:
    name: str
    kind: str
    attributes: tuple[str, ...] = ()
    description: str = ""


@dataclass(frozen=True)
class Relationship:
    subject: str  # a function's id
    text: str
    evidence: Evidence


@dataclass(frozen=True)
class FileSummary:
    path: str
    entities: tuple[Entity, ...]  # exported ones first
    relationships: tuple[Relationship, ...]
    purpose: str
    imports: tuple[str, ...]

    @property
    def text(self) -> str:
        shown = [f"{entity.name} ({', '.join((entity.kind, *entity.attributes))})" for entity in self.entities[:_SHOWN]]
        more = f" and {len(self.entities) - _SHOWN} more" if len(self.entities) > _SHOWN else ""
        imports = f" It imports {', '.join(self.imports[:_SHOWN])}." if self.imports else ""
        return f"{self.path} defines {', '.join(shown) or 'no functions'}{more}.{imports} {self.purpose}".strip()


def summarise(path: str, index: Index, graph: Graph) -> FileSummary:
    file = index.by_path[path]
    functions = sorted(graph.in_file(path), key=lambda function: not function.public)
    entities = []
    for function in functions:
        attributes = (
            "" if function.public else "not exported",
            "" if function.style == "sync" else function.style,
            function.returns and f"returns {function.returns}",
        )
        entities.append(Entity(signature(function), function.kind, tuple(filter(None, attributes)), gist(function.doc)))
    state = dict.fromkeys(name for function in functions for name in function.writes)
    entities += [Entity(name, "field" if is_field(name) else "variable") for name in state]
    relationships = (
        Relationship(function.id, f"{function.name} {verb} {link.name}", link.evidence)
        for function in functions
        for relation, verb in _VERBS.items()
        for link in graph.links(function.id, relation)
    )
    return FileSummary(path, tuple(entities), tuple(relationships), gist(file.doc), (*file.imports, *file.libraries))
