"""Routes and commands as entry points, from what harness/applications.py found and what their handlers read."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from jstc_tui.domain.case import Export
from jstc_tui.domain.code import Clue, Entry, Function, Param, Skipped
from jstc_tui.domain.entries import GROUPS, as_entry, lacking
from jstc_tui.domain.records import from_data
from jstc_tui.languages.python.analysis.collaborators import Collaborators
from jstc_tui.languages.python.analysis.modules import Def, Definition, Modules
from jstc_tui.languages.python.analysis.schemas import clues_of
from jstc_tui.languages.python.analysis.usage import Usage
from jstc_tui.languages.python.harness.frameworks import framework_of
from jstc_tui.languages.python.harness.frameworks.base import Framework

Node = dict[str, Any]

_METHOD = re.compile(r"(?:\b|_)(GET|POST|PUT|PATCH|DELETE)\b")


class Entries:
    """`definition` finds a function's source by its id."""

    def __init__(
        self, modules: Modules, definition: Callable[[str], Definition], collaborators: Collaborators, manifest: str
    ) -> None:
        self._modules, self._definition, self._collaborators = modules, definition, collaborators
        self._manifest = manifest
        self.skipped: list[Skipped] = []

    def among(self, functions: Sequence[Function], applications: list[Node]) -> list[Function]:
        """The functions, with each handler as its entries. The likeliest application to have a handler serves it."""
        by_id = {function.id: function for function in functions}
        served: dict[str, list[Function]] = {}
        for application in applications:
            ways = [way for way in application["ways"] if way["id"] in by_id and way["id"] not in served]
            entries = [one for way in ways for one in self._entries(by_id[way["id"]], way, application)]
            if entries and application["lacks"]:
                self.skipped.append(lacking(self._manifest, application["lacks"], "route", entries))
                served |= {one.id: [replace(by_id[one.id], public=False, access=None)] for one in entries}
                continue
            counts = Counter[str]()
            for one in entries:
                counts[one.id] += 1
                served.setdefault(one.id, []).append(replace(one, id=f"{one.id}#{counts[one.id]}".removesuffix("#1")))
        passed = {id for ones in served.values() for one in ones if one.entry for id in one.entry.through}
        served = {id: [replace(by_id[id], public=False, access=None)] for id in passed & by_id.keys()} | served
        return [one for function in functions for one in served.get(function.id, [function])]

    def _entries(self, function: Function, way: Node, application: Node) -> Iterator[Function]:
        framework, _ = framework_of(application["framework"])
        found = self._definition(function.id)
        assert isinstance(found.node, Def)
        target = application.get("target")
        entry = Entry(
            framework.driver,
            application["framework"],
            way["label"],
            Export(target[0], (target[1],)) if target else None,
            application.get("fixture", ""),
            application.get("maker", ""),
            tuple(application["through"]),
            overrides=tuple(
                (one["name"], Export(it[0], (it[1],))) for one in way["inputs"] if (it := one["dependency"])
            ),
        )
        declared = {given["name"]: self._param(function, given) for given in way["inputs"]}
        for label in (
            [f"{one} {entry.label}" for one in _methods(found.node)] if entry.label[0] == "/" else [entry.label]
        ):
            read = {one.name: one for one in self._groups_read(found, found.node, framework, label)}
            yield as_entry(function, replace(entry, label=label), (*declared.values(), *_without(read, declared)))

    def _param(self, function: Function, given: Node) -> Param:
        """What the handler does with the value adds to what the framework knows of it."""
        name = given["name"]
        own = next((one for one in function.params if one.name == name.lstrip("-").replace("-", "_")), Param(name))
        if given["dependency"]:
            cls = from_data(given["cls"], Export) if given["cls"] else None
            is_plain = cls is not None and cls.module == "builtins"
            clues = own.clues if is_plain else (Clue("declared", self._collaborators.stand_in(cls), confidence=1),)
        else:
            used = (clue for clue in own.clues if clue.kind in ("compared", "pattern") and name not in GROUPS)
            members = [
                one for one in function.params if name in GROUPS and one.name in given["schema"].get("properties", ())
            ]
            inside = (
                replace(clue, path=(one.name,)) for one in members for clue in one.clues if clue.kind == "compared"
            )
            clues = (*clues_of(given["schema"]), *used, *inside)
        return Param(name, given["optional"], clues=tuple(clues), named=given["named"])

    def _groups_read(self, found: Definition, node: Def, framework: Framework, label: str) -> Iterator[Param]:
        clues = Usage(self._modules, found.module, node.body, [], framework.sources).clues
        has_body = not label.startswith(("GET ", "DELETE "))
        for group in GROUPS:
            is_sent = group in ("body", "form")
            if clues[group] and (has_body or not is_sent):
                texts = (
                    Clue("member", "string", one.path, confidence=0.5) for one in clues[group] if len(one.path) == 1
                )
                whole = Clue("member", "object", confidence=0.9)
                yield Param(
                    group, not is_sent, clues=(whole, *clues[group], *(texts if group != "body" else ())), named=True
                )


def _without(read: dict[str, Param], declared: dict[str, Param]) -> list[Param]:
    return [param for name, param in read.items() if name not in declared]


def _methods(node: Def) -> list[str]:
    """Those that its decorators allow, else GET and those that its body mentions."""
    allowed = _METHOD.findall(" ".join(map(ast.unparse, node.decorator_list)))
    return list(dict.fromkeys(allowed or ["GET", *_METHOD.findall(ast.unparse(node))]))
