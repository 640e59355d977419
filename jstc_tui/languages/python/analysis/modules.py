"""Parsed modules, and what the names in them stand for."""

from __future__ import annotations

import ast
import importlib.util
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from jstc_tui.domain.case import Scalar
from jstc_tui.domain.limits import NESTING
from jstc_tui.languages.source_files import sha256

Def = ast.FunctionDef | ast.AsyncFunctionDef
Import = tuple[str, str, str]  # a module, the name taken from it or nothing, and what the file calls that
Parser = Callable[[bytes], ast.Module]  # raises SyntaxError

_PARSING = threading.Lock()  # neither the parser of Python 3.11 nor the filter of warnings is safe on two threads


def parse_here(source: str | bytes) -> ast.Module:
    """With the Python that jstc runs on."""
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "it is nested too deeply") from error


def parse(source: str | bytes, parser: Parser = parse_here) -> ast.Module:
    """Raises SyntaxError for anything that cannot be parsed, or is past the limit on nesting."""
    tree = parser(source) if isinstance(source, bytes) else parse_here(source)
    _nodes(tree)
    return tree


def _nodes(tree: ast.Module) -> list[ast.AST]:
    nodes: list[ast.AST] = []
    level: list[ast.AST] = [tree]
    for _ in range(NESTING):
        nodes += level
        if not (level := [child for node in level for child in ast.iter_child_nodes(node)]):
            return nodes
    raise SyntaxError(f"it is nested more than {NESTING} levels deep")


def calls_something(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Call) for part in ast.walk(node))


def absolute_imports(nodes: Iterable[ast.AST]) -> Iterator[Import]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((alias.name, "", alias.asname or alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield from ((node.module, alias.name, alias.asname or alias.name) for alias in node.names)


def dotted(node: ast.AST | None) -> str:
    """ "a.b.c" for such an expression, and empty for any other."""
    if isinstance(node, ast.Attribute):
        return (base := dotted(node.value)) and f"{base}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST | None) -> str:
    """Of what is named, called or subscripted."""
    if isinstance(node, ast.Call | ast.Subscript):
        return last_name(node.func if isinstance(node, ast.Call) else node.value)
    return node.attr if isinstance(node, ast.Attribute) else dotted(node)


def scalar(node: ast.AST | None) -> tuple[Scalar, ...]:
    """The literal, if it is one that JSON can carry."""
    match node:
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)) if abs(number) < 1e18:
            return (-number,)
        case ast.Constant(int() | float() as number) if abs(number) < 1e18:
            return (number,)
        case ast.Constant(None | str() as value) if len(value or "") < 200:
            return (value,)
    return ()


def statements(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """Those of one scope, from within `if` and `try` too, but not what runs only as a script."""
    for node in body:
        if isinstance(node, ast.If) and "__main__" not in ast.dump(node.test):
            yield from statements((*node.body, *node.orelse))
        elif isinstance(node, ast.Try):
            yield from statements((*(s for handler in node.handlers for s in handler.body), *node.body, *node.orelse))
        else:
            yield node


def bindings(body: Iterable[ast.stmt]) -> dict[str, ast.stmt]:
    """The last definition or assignment of each name."""
    found: dict[str, ast.stmt] = {}
    for node in statements(body):
        if isinstance(node, Def | ast.ClassDef):
            found[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            found.update({target.id: node for target in targets if isinstance(target, ast.Name)})
    return found


class Module:
    """Raises SyntaxError. A BOM, CRLF and an encoding cookie are all honoured."""

    def __init__(self, path: str, content: bytes, parser: Parser = parse_here) -> None:
        self.path, self.name, self.digest = path, "", sha256(content)
        self.tree = parser(content)
        self.import_nodes = [node for node in _nodes(self.tree) if isinstance(node, ast.Import | ast.ImportFrom)]
        self.lines = importlib.util.decode_source(content).split("\n")
        self.bound = bindings(self.tree.body)
        self.stub: Module | None = None

    @cached_property
    def imports(self) -> dict[str, tuple[str, ast.stmt]]:
        """Each imported name's dotted origin, with the statement. The names of star imports start with "*"."""
        found: dict[str, tuple[str, ast.stmt]] = {}
        for node in self.import_nodes:
            for alias in node.names:
                if isinstance(node, ast.Import):
                    top = alias.name.partition(".")[0]
                    found[alias.asname or top] = alias.name if alias.asname else top, node
                elif alias.name == "*":
                    found[f"*{self.origin(node)}"] = self.origin(node), node
                else:
                    found[alias.asname or alias.name] = f"{self.origin(node)}.{alias.name}", node
        return found

    def origin(self, node: ast.ImportFrom) -> str:
        package = self.name.split(".")[: None if self.path.rpartition("/")[2].startswith("__init__.") else -1]
        base = package[: max(0, len(package) - node.level + 1)] if node.level else []
        return ".".join([*base, *filter(None, [node.module])])

    def text(self, node: ast.stmt, first: int = 0) -> str:
        return "\n".join(self.lines[(first or node.lineno) - 1 : node.end_lineno])


@dataclass(frozen=True)
class Definition:
    module: Module
    node: ast.stmt

    @property
    def value(self) -> ast.expr | None:
        """What is assigned, if it is a variable."""
        return self.node.value if isinstance(self.node, ast.Assign | ast.AnnAssign) else None


class Modules:
    def __init__(self, modules: Iterable[Module]) -> None:
        self.by_name = {module.name: module for module in modules}
        self.tops = {name.partition(".")[0] for name in self.by_name}
        self.classes = [
            Definition(module, node)
            for module in self.by_name.values()
            for node in module.bound.values()
            if isinstance(node, ast.ClassDef)
        ]
        self._lineages: dict[Definition, list[Definition]] = {}

    def resolve(self, module: Module, name: str, depth: int = 8) -> Definition | None:
        """What a dotted name in a module refers to, through imports and re-exports."""
        first, _, rest = name.partition(".")
        if first in module.bound:
            found = Definition(module, module.bound[first])
            return self.member(found, rest) if rest else found
        if first in module.imports:
            origins = [module.imports[first][0] + name[len(first) :]]
        else:
            origins = [f"{origin}.{name}" for key, (origin, _) in module.imports.items() if key[0] == "*"]
        for origin in origins if depth and name else ():
            parts = origin.split(".")
            cut = next((at for at in range(len(parts) - 1, 0, -1) if ".".join(parts[:at]) in self.by_name), 0)
            if cut and (inner := self.resolve(self.by_name[".".join(parts[:cut])], ".".join(parts[cut:]), depth - 1)):
                return inner
        return None

    def lineage(self, cls: Definition) -> list[Definition]:
        """A class, then those of its ancestors that the project defines."""
        if cls not in self._lineages:
            line = self._lineages[cls] = [cls]
            for base in getattr(cls.node, "bases", ()):
                parent = self.resolve(cls.module, dotted(base.value if isinstance(base, ast.Subscript) else base))
                if parent and isinstance(parent.node, ast.ClassDef):
                    line += [one for one in self.lineage(parent) if one not in line]
        return self._lineages[cls]

    def member(self, cls: Definition, name: str, inherited_only: bool = False) -> Definition | None:
        for owner in self.lineage(cls)[inherited_only:] if isinstance(cls.node, ast.ClassDef) else ():
            if node := bindings(getattr(owner.node, "body", ())).get(name):
                return Definition(owner.module, node)
        return None

    def marks(self, cls: Definition) -> set[str]:
        """The last names of all its bases and decorators, such as Enum or dataclass."""
        nodes = [one.node for one in self.lineage(cls) if isinstance(one.node, ast.ClassDef)]
        return {last_name(mark) for node in nodes for mark in (*node.bases, *node.decorator_list)}

    @cached_property
    def attributes(self) -> dict[Definition, set[str]]:
        """What the instances of each class have."""
        own = {
            cls: {*bindings(getattr(cls.node, "body", ()))}
            | {
                node.attr
                for node in ast.walk(cls.node)
                if isinstance(node, ast.Attribute) and dotted(node.value) == "self"
            }
            for cls in self.classes
        }
        return {cls: {name for one in self.lineage(cls) for name in own.get(one, ())} for cls in self.classes}

    @cached_property
    def subclasses(self) -> dict[Definition, list[Definition]]:
        found: dict[Definition, list[Definition]] = defaultdict(list)
        for cls in self.classes:
            for ancestor in self.lineage(cls)[1:]:
                found[ancestor].append(cls)
        return found

    @cached_property
    def _holders(self) -> dict[str, list[Definition]]:
        found: dict[str, list[Definition]] = defaultdict(list)
        for cls, names in self.attributes.items():
            for name in names:
                found[name].append(cls)
        return found

    def having(self, names: set[str], most: int) -> list[str]:
        """Classes whose instances have all of these members."""
        likely = min((self._holders[name] for name in sorted(names)), key=len, default=self.classes)
        return [
            getattr(cls.node, "name", "") for cls in islice((c for c in likely if names <= self.attributes[c]), most)
        ]
