"""The signatures of an installed dependency, read from its stubs or its source. None of it is run."""

import ast
import importlib.metadata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from jstc_tui.domain.code import Library, Signature
from jstc_tui.languages.python.analysis.documents import docstring_examples
from jstc_tui.languages.python.analysis.modules import Def, Definition, Module, Modules, Parser, bindings
from jstc_tui.languages.python.analysis.parameters import decorators
from jstc_tui.sandbox.checkout import Checkout

_MAX_MODULES = 40
_MAX_SIGNATURES = 400


def locate(name: str, path: Sequence[Path]) -> Path | None:
    endings = ("/__init__.pyi", ".pyi", "/__init__.py", ".py")
    top, _, rest = name.replace(".", "/").partition("/")
    stems = [f"{package}/{rest}".rstrip("/") for package in (f"{top}-stubs", top)]
    options = (folder / (stem + ending) for stem in stems for folder in path for ending in endings)
    return next((file for file in options if file.is_file()), None)


def version_of(name: str, path: Sequence[Path]) -> str:
    for distribution in importlib.metadata.distributions(path=list(map(str, path))):
        record = distribution.read_text("RECORD") or ""
        if any(line.startswith((f"{name}/", f"{name}.")) for line in record.splitlines()):
            return distribution.version
    return ""


def read_library(name: str, version: str, path: Sequence[Path], project: Path, parser: Parser) -> Library:
    loaded: dict[str, Module] = {}
    pending = [name]
    own = Checkout(project)  # an editable install puts the project on the path
    for wanted in pending:
        if len(loaded) == _MAX_MODULES or not (file := locate(wanted, path)) or own.hides(file):
            continue
        try:
            module = Module(
                str(file.relative_to(project) if file.is_relative_to(project) else file), file.read_bytes(), parser
            )
        except (OSError, SyntaxError):
            continue
        module.name, loaded[wanted] = wanted, module
        for origin, _ in module.imports.values():
            pending += [
                one for one in (origin.rpartition(".")[0], origin) if one.startswith(f"{name}.") and one not in pending
            ]
    if name not in loaded:
        return Library(name, version, problem="it is not installed, or has neither source nor stubs")
    modules = Modules(loaded.values())
    offered = {one: modules.resolve(loaded[name], one) for one in (*loaded[name].bound, *loaded[name].imports)}
    for module in loaded.values():
        offered |= {one: Definition(module, node) for one, node in module.bound.items() if not offered.get(one)}
    found = (entry for one, what in offered.items() if what and one[0] != "_" for entry in _signatures(one, what))
    return Library(name, version, tuple(found)[:_MAX_SIGNATURES])


def _signatures(name: str, found: Definition) -> Iterator[Signature]:
    node, module = found.node, found.module
    if isinstance(node, Def):
        yield _signature(name, "function", module, node, node)
    elif isinstance(node, ast.ClassDef):
        members = {key: member for key, member in bindings(node.body).items() if isinstance(member, Def)}
        yield _signature(name, "class", module, node, members.get("__init__"))
        for key, member in members.items():
            if key[0] != "_" and "property" not in decorators(member):
                is_static = decorators(member) & {"staticmethod", "classmethod"}
                yield _signature(
                    f"{name}.{key}", "static method" if is_static else "instance method", module, member, member
                )


def _signature(
    name: str,
    kind: Literal["function", "class", "static method", "instance method"],
    module: Module,
    node: Def | ast.ClassDef,
    called: Def | None,
) -> Signature:
    args = called.args if called else None
    listed = [*args.posonlyargs, *args.args, *args.kwonlyargs] if args else []
    raising = (part for part in (called.body if called else ()) if isinstance(part, ast.If))
    return Signature(
        name=name,
        kind=kind,
        params=tuple(ast.unparse(arg)[:60] for arg in listed if arg.arg not in ("self", "cls")),
        returns=ast.unparse(called.returns) if called and called.returns and kind != "class" else "",
        doc=(ast.get_docstring(node) or "")[:400],
        examples=tuple(example.code[:300] for example in docstring_examples(module.path, node)[:1]),
        constraints=tuple(
            f"raises if {ast.unparse(one.test)}" for one in raising if isinstance(one.body[-1], ast.Raise)
        ),
        file=module.path,
        line=node.lineno,
        source=module.text(node)[:400],
    )
