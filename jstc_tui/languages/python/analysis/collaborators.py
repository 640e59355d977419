"""Samples for the classes that a test cannot build, and so doubles, and for the errors that the project handles."""

import ast
import builtins
import sys
from collections.abc import Iterator

from jstc_tui.domain.case import Export, Fixture, Lit, Raw, Record, Value
from jstc_tui.domain.doubles import double_of
from jstc_tui.languages.python.analysis.annotations import expression
from jstc_tui.languages.python.analysis.modules import Def, Definition, Module, Modules, dotted, last_name
from jstc_tui.languages.python.analysis.parameters import RECORDS, decorators
from jstc_tui.languages.python.analysis.tables import columns_of
from jstc_tui.languages.python.harness.declared import DOUBLE
from jstc_tui.languages.python.harness.kinds import KINDS

_STANDARD_WAYS_OUT = ("ftplib", "http", "imaplib", "logging", "smtplib", "socket", "sqlite3", "subprocess")
_MADE_OF_DATA = ("numpy", "pandas", "pydantic", "typing_extensions")
_REAL = {
    "requests.Response": Fixture("response", (Lit("requests"), Lit(200), Record())),
    "httpx.Response": Fixture("response", (Lit("httpx"), Lit(200), Record())),
}


class Collaborators:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self.samples: dict[str, tuple[Value, ...]] = {DOUBLE: (double_of(Record()),)}
        for cls in modules.classes:
            is_protocol = "Protocol" in modules.marks(cls) and not any(
                isinstance(one, Def) for one in ast.walk(cls.node)
            )
            if (_is_interface(cls) or is_protocol) and (name := getattr(cls.node, "name", "_"))[0] != "_":
                self.samples.setdefault(name, (double_of(Record(), Export(cls.module.path, (name,))),))
        for module in modules.by_name.values():
            for node in ast.walk(module.tree):
                if isinstance(node, ast.arg) and node.annotation:
                    self._note(module, node.annotation, is_error=False)
                elif isinstance(node, ast.ExceptHandler) and node.type:
                    self._note(module, node.type, is_error=True)

    def stand_in(self, cls: Export | None) -> str:
        """The type of what takes the place of a dependency's result: a real model, or else a double."""
        if cls is None:
            return DOUBLE
        found = (
            one for one in self._modules.classes if Export(one.module.path, (getattr(one.node, "name", ""),)) == cls
        )
        if any(self._modules.marks(one) & RECORDS or columns_of(self._modules, one) for one in found):
            return cls.path[0]
        self.samples[name := f"{DOUBLE} of {cls.path[0]}"] = (double_of(Record(), cls),)
        return name

    def _note(self, module: Module, annotation: ast.expr, is_error: bool) -> None:
        for name in _names_in(annotation):
            first, last = name.partition(".")[0], name.rpartition(".")[2]
            origin = module.imports[first][0] + name[len(first) :] if first in module.imports else ""
            package, (home, _, member) = origin.partition(".")[0], origin.rpartition(".")
            is_foreign = bool(home) and package not in self._modules.tops and member[:1].isupper()
            if is_error and (is_foreign or (not origin and hasattr(builtins, name) and "Exception" not in name)):
                made = Fixture("instance", (Export(home, (member,), external=True), Record()))
                self.samples.setdefault(last, (made if is_foreign else Raw(f"{name}()", "error"),))
            elif is_foreign and last not in KINDS and _may_lead_out(package):
                cls = Export(home, (member,), external=True)
                self.samples.setdefault(last, (_REAL.get(origin) or double_of(Record(), cls),))


def _may_lead_out(package: str) -> bool:
    return package in _STANDARD_WAYS_OUT or not (package in sys.stdlib_module_names or package in _MADE_OF_DATA)


def _names_in(node: ast.AST | None) -> Iterator[str]:
    if name := dotted(node):
        yield name
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield from _names_in(expression(node.value))
    elif isinstance(node, ast.Subscript | ast.BinOp | ast.Tuple) and last_name(node) != "Literal":
        yield from (name for child in ast.iter_child_nodes(node) for name in _names_in(child))


def _is_interface(cls: Definition) -> bool:
    """A protocol, or a class all of whose public methods are left to others."""
    assert isinstance(cls.node, ast.ClassDef)
    methods = [one for one in cls.node.body if isinstance(one, Def) and one.name[0] != "_"]
    left = (
        "abstractmethod" in decorators(one) or "NotImplementedError" in ast.unparse(one.body[-1]) for one in methods
    )
    is_protocol = "Protocol" in map(last_name, cls.node.bases)
    return (is_protocol and not any(getattr(one, "name", "") == "__call__" for one in cls.node.body)) or (
        bool(methods) and all(left)
    )
