"""Imports the project's modules from their instrumented code, and remembers what loading them passes and touches."""

from __future__ import annotations

import builtins
import importlib
import importlib.util
import json
import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from . import contacts, probes


class Project:
    """As JSTC_MANIFEST describes it: `roots` to import from, `modules` by file, and the instrumented `code`."""

    def __init__(self) -> None:
        with open(os.environ["JSTC_MANIFEST"], encoding="utf-8") as file:
            manifest = json.load(file)
        self.root = os.getcwd()
        self.names: dict[str, str] = manifest["modules"]
        self.files = {name: file for file, name in self.names.items()}
        self.paths = {os.path.abspath(file) for file in self.names}
        self.entries: dict[tuple[str, int], int] = {}
        self.top_modules: list[str] = manifest["top_modules"]
        self._code: dict[str, bytes] = {}
        self._passed: dict[str, set[int]] = {}
        self._touched: dict[str, list[contacts.Contact]] = {}
        self._imports: dict[str, set[str]] = {}
        sys.path[:0] = [os.path.abspath(root) for root in manifest["roots"]]
        sys.path += manifest["extra"]
        if manifest["code"]:
            with open(manifest["code"], "rb") as code:
                self._code, self.entries = marshal.load(code)
            self._serve_instrumented()

    def _serve_instrumented(self) -> None:
        get_code, execute = SourceFileLoader.get_code, SourceFileLoader.exec_module

        def instrumented(loader: SourceFileLoader, name: str) -> CodeType | None:
            code = self._code.get(os.path.realpath(loader.path))
            return marshal.loads(code) if code else get_code(loader, name)

        def recording(loader: SourceFileLoader, module: ModuleType) -> None:
            start, earlier = len(probes.hits), len(contacts.contacts)
            execute(loader, module)
            if module.__name__ in self.files:
                self._passed[module.__name__] = set(probes.hits[start:])
                self._touched[module.__name__] = list(contacts.contacts)[earlier:]

        probes.install()
        SourceFileLoader.get_code = instrumented  # type: ignore[assignment]
        SourceFileLoader.exec_module = recording  # type: ignore[assignment]

    def load(self, file: str) -> ModuleType:
        name = self.names[file]
        if name in sys.modules:
            module = sys.modules[name]
        else:
            original = builtins.__import__
            builtins.__import__ = self._noting(original)
            try:
                module = importlib.import_module(name)
            finally:
                builtins.__import__ = original
        found = getattr(module, "__file__", None)
        if isinstance(found, str) and os.path.realpath(found) != os.path.join(self.root, file):
            raise ImportError(f"the name {name} belongs to another module")
        return module

    def _noting(self, original: Any) -> Any:
        def noted(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
            module = original(name, globals, locals, fromlist, level)
            if globals and (importer := globals.get("__name__")) in self.files:
                full = importlib.util.resolve_name("." * level + name, globals.get("__package__"))
                self._imports.setdefault(importer, set()).update([full], (f"{full}.{one}" for one in fromlist or ()))
            return module

        return noted

    def _imported_by(self, files: set[str]) -> set[str]:
        pending, seen = [self.names[file] for file in files], {""}
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                pending += [name.rpartition(".")[0], *self._imports.get(name, ())]
        return seen

    def passed_loading(self, files: set[str]) -> set[int]:
        """What importing these passes in a new process."""
        return {goal for name in self._imported_by(files) for goal in self._passed.get(name, ())}

    def touched_loading(self, files: set[str]) -> list[contacts.Contact]:
        found = (contact for name in sorted(self._imported_by(files)) for contact in self._touched.get(name, ()))
        return list(dict.fromkeys(found))

    def modules(self) -> list[ModuleType]:
        return [sys.modules[name] for name in self.files if name in sys.modules]
