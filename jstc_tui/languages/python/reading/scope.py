"""What the names in a snippet stand for."""

import ast
import builtins
import sys

from jstc_tui.domain.case import Export
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.tests import Feedback
from jstc_tui.languages.python.harness.definitions import LIBRARIES


class Unreadable(Exception):
    """The code has no form as a case."""


class Scope:
    def __init__(self, index: Index, function: Function | None) -> None:
        self._index, self._function = index, function
        self._files = {file.format: file.path for file in index.files}
        self._tops = {name.partition(".")[0] for name in self._files}
        self.file = function.file if function else next(iter(self._files.values()), "")
        self._imported: dict[str, str] = {}  # name -> dotted origin
        self.variables: dict[str, str] = {}  # name in the code -> name in the case
        self.repairs: list[Feedback] = []

    def note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                self._imported[alias.asname or alias.name] = f"{node.module}.{alias.name}"
            else:
                top = alias.name.partition(".")[0]
                self._imported[alias.asname or top] = alias.name if alias.asname else top

    def knows(self, name: str) -> bool:
        return bool(name in self.variables or self.is_fixture(name) or self.import_of(name))

    def is_fixture(self, name: str) -> bool:
        """One of the project's, which the code has not hidden."""
        return name in dict(self._index.fixtures) and name not in self._imported and name not in self.variables

    def foreign(self, name: str) -> str:
        """Its full name if it stands for a library, or for something in one."""
        is_plain = name in sys.stdlib_module_names and bool(self.standard(name))
        origin = self._imported.get(name, name * is_plain)
        return "" if name in self.variables or origin.partition(".")[0] in self._tops else origin

    def within_project(self, parts: list[str]) -> Export | None:
        """What a full dotted name stands for, as it is written."""
        cuts = (cut for cut in range(len(parts), 0, -1) if ".".join(parts[:cut]) in self._files)
        return next((Export(self._files[".".join(parts[:cut])], tuple(parts[cut:])) for cut in cuts), None)

    def standard(self, name: str) -> str:
        """Its full name if it is a built-in or comes from the standard library or LIBRARIES."""
        origin = self._imported.get(name, LIBRARIES.get(name, name))
        top = origin.partition(".")[0]
        if (alias := next((one for one in LIBRARIES if LIBRARIES[one] == top), "")) and top not in self._files:
            return (alias + origin.removeprefix(top)) * (name not in self.variables)
        is_standard = top in sys.stdlib_module_names or (name not in self._imported and hasattr(builtins, name))
        is_own = top in self._files or (name not in self._imported and self._defining(name))
        return origin if is_standard and not is_own and name not in self.variables else ""

    def export(self, dotted: str) -> Export | None:
        """A wrong or missing import is mended where the project has that name."""
        name, *rest = dotted.split(".")
        parts = [*self._imported.get(name, name).split("."), *rest]
        for cut in range(len(parts), 0, -1):
            file = self._index.by_path.get(self._files.get(".".join(parts[:cut]), ""))
            following = parts[min(cut, len(parts) - 1)]
            is_last_resort = not self._defining(following)
            if file and (is_last_resort or (cut < len(parts) and following in dict(file.exports))):
                return Export(file.path, tuple(parts[cut:]))
        at = next((at for at, part in enumerate(parts) if self._defining(part)), None)
        if at is None or (found := self._defining(parts[at])) is None:
            return None
        self.repairs.append(Feedback("import", f"{parts[at]} is imported from {self.module_of(found)}."))
        return Export(found.module, (*found.path, *parts[at + 1 :]))

    def module_of(self, export: Export) -> str:
        return self._index.by_path[export.module].format

    def import_of(self, name: str) -> str:
        """A statement that binds the name, for code that stays opaque. Empty for a built-in or an unknown name."""
        first, dot, rest = self.standard(name).partition(".")
        origin = LIBRARIES.get(first, first) + dot + rest
        if not origin and (export := self.export(name)):
            origin = ".".join((self.module_of(export), *export.path))
        origin = origin or self._imported.get(name, "pytest" * (name == "pytest"))
        module, _, last = origin.rpartition(".")
        if not origin or (origin == name and hasattr(builtins, name)):
            return ""
        return f"from {module} " * bool(module) + f"import {last}" + f" as {name}" * (last != name)

    def _defining(self, name: str) -> Export | None:
        accesses = [(f.file, f.access) for f in self._index.public if f.access and f.access.path == (name,)]
        accesses += (
            (file.path, Export(file.path, (name,))) for file in self._index.files if name in dict(file.exports)
        )
        near = (access for file, access in accesses if self._function and file == self._function.file)
        return next(near, accesses[0][1] if accesses else None)
