"""Imports the project's modules from their instrumented code, and remembers what loading them passes and touches."""

from __future__ import annotations

import builtins
import contextlib
import importlib
import importlib.util
import json
import marshal
import os
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from . import contacts, needs, probes, sites
from .contacts import Guard


class Project:
    """As JSTC_MANIFEST describes it: see `Host.manifest`."""

    def __init__(self) -> None:
        with open(os.environ["JSTC_MANIFEST"], encoding="utf-8") as file:
            manifest = json.load(file)
        self.root = os.getcwd()
        self.names: dict[str, str] = manifest["modules"]
        self.files = {name: file for file, name in self.names.items()}
        self.paths = {os.path.abspath(file) for file in self.names}
        self.entries: dict[tuple[str, int], int] = {}
        self.top_modules: list[str] = manifest["top_modules"]
        self.pytest: dict[str, Any] = manifest["pytest"]
        self.start_settings: dict[str, str] = manifest["start_settings"]
        self.needs: dict[str, tuple[dict[str, str], bool]] = manifest["needs"]
        self.touched_by_set_up: list[contacts.Contact] = []
        self._code: dict[str, bytes] = {}
        self._passed: dict[str, set[int]] = {}
        self._touched: dict[str, list[contacts.Contact]] = {}
        self._imports: dict[str, set[str]] = {}
        sys.path[:0] = [os.path.abspath(root) for root in manifest["roots"]]
        if manifest["code"]:
            with open(manifest["code"], "rb") as code:
                self._code, self.entries, calls = marshal.load(code)
            sites.TABLES.update(calls)
            self._serve_instrumented()
        self._record_loading()

    def _serve_instrumented(self) -> None:
        get_code = SourceFileLoader.get_code

        def instrumented(loader: SourceFileLoader, name: str) -> CodeType | None:
            code = self._code.get(os.path.realpath(loader.path))
            return marshal.loads(code) if code else get_code(loader, name)

        probes.install()
        SourceFileLoader.get_code = instrumented  # type: ignore[assignment]

    def _record_loading(self) -> None:
        execute = SourceFileLoader.exec_module

        def recording(loader: SourceFileLoader, module: ModuleType) -> None:
            start, earlier = len(probes.hits), len(contacts.contacts)
            execute(loader, module)
            if module.__name__ in self.files:
                self._passed[module.__name__] = set(probes.hits[start:])
                self._touched[module.__name__] = list(contacts.contacts)[earlier:]

        SourceFileLoader.exec_module = recording  # type: ignore[assignment]

    def watch_set_up(self) -> None:
        """What a conftest.py and its imports change is the user's own doing. What they read is still an input."""
        execute = SourceFileLoader.exec_module

        def watching(loader: SourceFileLoader, module: ModuleType) -> None:
            if Guard.active or not contacts.is_project_file(loader.path):
                return execute(loader, module)
            contacts.take()
            Guard.active = Guard.loading = Guard.lenient = True
            try:
                with self._noting_imports():
                    return execute(loader, module)
            finally:
                Guard.active = Guard.loading = Guard.lenient = False
                self.touched_by_set_up += contacts.take()

        SourceFileLoader.exec_module = watching  # type: ignore[assignment]

    def load(self, file: str) -> ModuleType:
        name = self.names[file]
        if name in sys.modules:
            module = sys.modules[name]
        else:
            with self._noting_imports(), needs.supplied(*self.needs.get(file, ({}, False))):
                module = importlib.import_module(name)
        found = getattr(module, "__file__", None)
        if isinstance(found, str) and os.path.realpath(found) != os.path.join(self.root, file):
            raise ImportError(f"the name {name} belongs to another module")
        return module

    def export_of(self, value: Any) -> dict[str, Any] | None:
        """A module or a class: of the project, or of a library under the shortest name that imports it."""
        is_module = isinstance(value, ModuleType)
        home, path = (value.__name__, []) if is_module else (value.__module__, [value.__name__])
        steps = home.lstrip("_").split(".")
        modules = [home] if is_module or home in self.files else [".".join(steps[: at + 1]) for at in range(len(steps))]
        for name in modules:
            is_there = is_module or getattr(sys.modules.get(name), path[0], None) is value
            if is_there and not any(step[0] == "_" for step in (*path, *name.split(".") * (name not in self.files))):
                return {
                    "_": "Export",
                    "module": self.files.get(name, name),
                    "path": path,
                    "external": name not in self.files,
                }
        return None

    def forget(self) -> None:
        """As the fixtures in suite/own_copies.py do."""
        packages = {name.partition(".")[0] for name in self.files}
        for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
            del sys.modules[name]

    @contextlib.contextmanager
    def _noting_imports(self) -> Iterator[None]:
        original = builtins.__import__
        builtins.__import__ = self._noting(original)
        try:
            yield
        finally:
            builtins.__import__ = original

    def _noting(self, original: Any) -> Any:
        def noted(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
            module = original(name, globals, locals, fromlist, level)
            if globals and (importer := globals.get("__name__")) in self.files:
                full = importlib.util.resolve_name("." * level + name, globals.get("__package__"))
                self._imports.setdefault(importer, set()).update([full], (f"{full}.{one}" for one in fromlist or ()))
            return module

        return noted

    def imported_by(self, files: set[str]) -> set[str]:
        pending, seen = [self.names[file] for file in files], {""}
        while pending:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                pending += [name.rpartition(".")[0], *self._imports.get(name, ())]
        return seen

    def passed_loading(self, files: set[str]) -> set[int]:
        """What importing these passes in a new process."""
        return {goal for name in self.imported_by(files) for goal in self._passed.get(name, ())}

    def touched_loading(self, files: set[str]) -> list[contacts.Contact]:
        found = (contact for name in sorted(self.imported_by(files)) for contact in self._touched.get(name, ()))
        return list(dict.fromkeys(found))

    def modules(self) -> list[ModuleType]:
        return [sys.modules[name] for name in self.files if name in sys.modules]
