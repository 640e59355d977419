"""Turns the definitions in a module into Functions."""

import ast
import sys
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

from jstc_tui.domain.case import Export, Scalar
from jstc_tui.domain.code import Argument, CallSite, Function, Subclass
from jstc_tui.languages.python.analysis.documents import docstring_examples
from jstc_tui.languages.python.analysis.modules import (
    Def,
    Definition,
    Module,
    Modules,
    bindings,
    dotted,
    last_name,
    scalar,
    statements,
)
from jstc_tui.languages.python.analysis.parameters import ENUMS, Parameters, callee_of, decorators, stub_of
from jstc_tui.languages.python.analysis.usage import kind_of_literal
from jstc_tui.languages.python.harness import idioms
from jstc_tui.languages.python.harness.kinds import KINDS

Kind = Literal["function", "constructor", "method", "getter", "setter"]
_MUTATORS = frozenset(
    {"append", "extend", "add", "update", "pop", "remove", "clear", "insert", "setdefault", "discard"}
)
_MAX_NEED = 600  # characters


def constants_in(nodes: Iterable[ast.AST]) -> tuple[Scalar, ...]:
    values = (value for node in nodes for value in scalar(node) if type(value) in (str, int, float))
    return tuple(dict.fromkeys(value for value in values if len(str(value)) < 60))[:200]


def library_of(modules: Modules, origin: str) -> str:
    """The top package of an import, unless that is Python's or the project's."""
    top = origin.partition(".")[0]
    return "" if top in modules.tops or top in sys.stdlib_module_names else top


class Functions:
    """`accesses` gives, by id, a shorter way to a definition than through its own module."""

    def __init__(self, modules: Modules, accesses: dict[str, Export]) -> None:
        self._modules, self._accesses = modules, accesses
        self._parameters = Parameters(modules)
        self._ids: dict[ast.stmt, str] = {}
        self.definitions: dict[str, Definition] = {}  # by id
        for module in modules.by_name.values():
            self._identify(module, module.tree.body, "")

    def _identify(self, module: Module, body: list[ast.stmt], prefix: str) -> None:
        """A later definition of a name takes its place, as overloads and fallbacks do."""
        named: dict[str, Def | ast.ClassDef] = {}
        for node in _definitions(body):
            is_setter = isinstance(node, Def) and "setter" in decorators(node)
            if node.name == "_" or not (isinstance(node, Def) and decorators(node) & {"deleter", "overload"}):
                named[node.name + idioms.SETTER * is_setter + str(node.lineno) * (node.name == "_")] = node
        for name, node in named.items():
            self._ids[node] = f"{module.path}:{prefix[:-1] if name == '__init__' and prefix else prefix + name}"
            self.definitions[self._ids[node]] = Definition(module, node)
            self._identify(module, node.body, f"{prefix}{name}.")

    def of(self, module: Module) -> Iterator[Function]:
        for node in _definitions(module.tree.body):
            if node in self._ids:
                shorter = self._accesses.get(self._ids[node])
                is_public = node.name in module.bound and (node.name[0] != "_" or shorter is not None)
                access = (shorter or Export(module.path, (node.name,))) if is_public else None
                yield from self._defined(module, node, access, "")

    def _defined(
        self, module: Module, node: Def | ast.ClassDef, access: Export | None, parent: str
    ) -> Iterator[Function]:
        if isinstance(node, ast.ClassDef):
            yield from self._class(Definition(module, node), node, access, parent)
            return
        name = ".".join(access.path) if access else node.name
        function = self._function(module, node, None, parent)
        yield replace(function, name=name, access=access, public=access is not None)
        yield from self._nested(module, node, function.id)

    def _nested(self, module: Module, node: Def, parent: str) -> Iterator[Function]:
        for inner in _definitions(node.body):
            if inner in self._ids:
                yield from self._defined(module, inner, None, parent)

    def _class(self, cls: Definition, node: ast.ClassDef, access: Export | None, parent: str) -> Iterator[Function]:
        module, id, marks = cls.module, self._ids[node], self._modules.marks(cls)
        name = ".".join(access.path) if access else node.name
        own, doc = bindings(node.body).get("__init__"), ast.get_docstring(node) or ""
        if "TypedDict" in marks or "Protocol" in map(last_name, node.bases):
            return
        members = [inner for inner in _definitions(node.body) if inner in self._ids]
        if isinstance(own, Def) and own in self._ids:
            constructor = self._function(module, own, cls, parent)
        else:
            end = min([_first_line(member) - 1 for member in members] + [node.end_lineno or node.lineno])
            source = "\n".join(module.lines[node.lineno - 1 : max(end, node.lineno)]).strip()
            constructor = Function(id, name, module.path, node.lineno, node.lineno + source.count("\n"), source)
        abstract = self._abstract(cls)
        is_mixin = members and not (own or marks & ENUMS or self._parameters.of(cls))
        is_made = access is not None and not abstract and not (marks & ENUMS and not members)
        yield replace(
            constructor,
            name=name,
            kind="constructor",
            params=self._parameters.of(cls),
            public=is_made,
            access=access if is_made else None,
            doc=f"{doc}\n\n{constructor.doc}".strip(),
            examples=(*docstring_examples(module.path, node), *constructor.examples),
            # A base from elsewhere may take arguments that the source does not show.
            strict=bool(self._parameters.of(cls)) or not node.bases,
            subclass=_subclass(access, abstract) if access and (abstract or is_mixin) else None,
            returns="",
            return_types=(),
        )
        for member in members:
            inner = replace(access, path=(*access.path, member.name)) if access and member.name[0] != "_" else None
            if isinstance(member, ast.ClassDef):
                yield from self._class(Definition(module, member), member, inner, parent)
                continue
            if member is not own:
                method = self._function(module, member, cls, parent)
                yield self._as_member(method, member, name, id, inner, is_reachable=not parent)
            yield from self._nested(module, member, self._ids[member])

    def _abstract(self, cls: Definition) -> dict[str, Def]:
        """The members that a subclass has to define."""
        lineage = reversed(self._modules.lineage(cls))
        members = {name: node for one in lineage for name, node in bindings(getattr(one.node, "body", ())).items()}
        return {
            name: one for name, one in members.items() if isinstance(one, Def) and "abstractmethod" in decorators(one)
        }

    @staticmethod
    def _as_member(
        method: Function, node: Def, owner: str, owner_id: str, access: Export | None, is_reachable: bool
    ) -> Function:
        marks, name = decorators(node), f"{owner}.{node.name}"
        if marks & {"staticmethod", "classmethod"}:
            return replace(method, name=name, access=access, public=access is not None)
        kind: Kind = "setter" if "setter" in marks else "getter" if any("property" in m for m in marks) else "method"
        is_offered = (node.name[0] != "_" or node.name in idioms.CALLABLE) and "abstractmethod" not in marks
        public = is_reachable and is_offered and owner[0] != "_"
        member = node.name + idioms.SETTER * (kind == "setter")
        return replace(method, name=name, kind=kind, owner=owner_id, member=member, public=public)

    def _function(self, module: Module, node: Def, cls: Definition | None, parent: str) -> Function:
        params = self._parameters.of(Definition(module, node), cls)
        doc = ast.get_docstring(node) or ""
        inside = [part for statement in node.body[bool(doc) :] for part in ast.walk(statement)]
        stub = stub_of(module, node, cls)
        returns = node.returns or (stub.returns if stub else None)
        is_lazy = any(isinstance(part, ast.Yield | ast.YieldFrom) for part in inside)
        is_plain = returns and not is_lazy and decorators(node) <= {"staticmethod", "classmethod", "property"}
        names = dict.fromkeys(part.id for part in (*inside, *ast.walk(node.args)) if isinstance(part, ast.Name))
        shared = [name for name in names if name not in {param.name for param in params}]
        reads, writes = _state(module, inside)
        tables = [found.value for name in shared if (found := self._modules.resolve(module, name)) and found.value]
        return Function(
            id=self._ids[node],
            name=node.name,
            file=module.path,
            line=node.lineno,
            end_line=node.end_lineno or node.lineno,
            source="" if parent else module.text(node).lstrip(),
            params=params,
            parent=parent,
            strict=True,
            style="promise" if isinstance(node, ast.AsyncFunctionDef) else "sync",
            doc=doc,
            returns=ast.unparse(returns) if returns else "",
            return_types=self._parameters.annotations.result_types(module, returns) if returns and is_plain else (),
            needs=tuple(dict.fromkeys(filter(None, (_declaration(module, name) for name in shared)))),
            calls=tuple(self._calls(module, cls, inside, {param.name for param in params})),
            reads=reads,
            writes=writes,
            guards=tuple(_guards(inside)),
            constants=constants_in([*inside, *(part for table in tables for part in ast.walk(table))]),
            patterns=tuple(dict.fromkeys(self._parameters.patterns.get(node, ()))),
            examples=tuple(docstring_examples(module.path, node)),
        )

    def _calls(
        self, module: Module, cls: Definition | None, inside: list[ast.AST], names: set[str]
    ) -> Iterator[CallSite]:
        def id_of(call: ast.AST) -> str:
            found = callee_of(self._modules, module, cls, call) if isinstance(call, ast.Call) else None
            return self._ids.get(found.node, "") if found else ""

        def argument(node: ast.expr) -> Argument:
            passed = dotted(node) if dotted(node) in names else ""
            return Argument(ast.unparse(node)[:40], kind_of_literal(node), scalar(node), passed, id_of(node))

        for call in inside:
            if not isinstance(call, ast.Call):
                continue
            first, _, rest = dotted(call.func).partition(".")
            origin = module.imports[first][0] if first in module.imports else ""
            library, callee = library_of(self._modules, origin), id_of(call)
            if library or callee:
                member = f"{origin}.{rest}".strip(".").rpartition(".")[2] if library else ""
                args = tuple(map(argument, call.args))
                yield CallSite(call.lineno, ast.unparse(call)[:80], callee, library, member, args)


def _definitions(body: list[ast.stmt]) -> list[Def | ast.ClassDef]:
    return [node for node in statements(body) if isinstance(node, Def | ast.ClassDef)]


def _subclass(base: Export, abstract: dict[str, Def]) -> Subclass:
    members: dict[bool, list[tuple[str, str]]] = {False: [], True: []}
    for name, node in abstract.items():
        members["property" in decorators(node)].append((name, KINDS.get(last_name(node.returns), "")))
    name = base.path[-1].removeprefix("Abstract").removeprefix("Base")
    return Subclass(f"Simple{name}", base, tuple(members[False]), tuple(members[True]))


def _first_line(node: Def | ast.ClassDef) -> int:
    return min(part.lineno for part in (node, *node.decorator_list))


def _declaration(module: Module, name: str) -> str:
    """The import or the variable that a name stands for, with the comments above it."""
    node = module.bound.get(name) or (module.imports[name][1] if name in module.imports else None)
    if node is None or isinstance(node, Def | ast.ClassDef):
        return ""
    first = node.lineno
    while first > 1 and node.lineno - first < 3 and module.lines[first - 2].lstrip().startswith("# "):
        first -= 1
    text = textwrap.dedent(module.text(node, first))
    return text if len(text) <= _MAX_NEED else f"{text[:_MAX_NEED].rpartition(',')[0]}, ..."


def _state(module: Module, inside: list[ast.AST]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The fields and the module's variables that it reads, and those that it changes."""
    rebound = {name for node in inside if isinstance(node, ast.Global) for name in node.names}

    def shared(node: ast.AST) -> str:
        match node:
            case ast.Attribute(ast.Name("self"), field):
                return f"self.{field}"
            case ast.Name(name) if name in rebound or isinstance(module.bound.get(name), ast.Assign | ast.AnnAssign):
                return name
        return ""

    writes = []
    for node in inside:
        is_store = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if isinstance(node, ast.Attribute | ast.Subscript) and (is_store or getattr(node, "attr", "") in _MUTATORS):
            writes.append(shared(node) or shared(node.value))
        elif isinstance(node, ast.Name) and is_store and node.id in rebound:
            writes.append(node.id)
    reads = (name for node in inside if (name := shared(node)) and not name.isupper())
    return tuple(dict.fromkeys(reads)), tuple(dict.fromkeys(filter(None, writes)))


def _guards(inside: list[ast.AST]) -> Iterator[tuple[int, str]]:
    for node in inside:
        if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Raise):
            yield node.lineno, ast.unparse(node.test)[:100]
        elif isinstance(node, ast.Assert):
            yield node.lineno, f"not ({ast.unparse(node.test)[:100]})"
