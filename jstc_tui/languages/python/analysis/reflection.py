"""What importing each module showed."""

import json
from collections import defaultdict
from typing import Any

from jstc_tui.domain.case import Export, Value
from jstc_tui.domain.errors import Stop
from jstc_tui.languages.load_settings import FILES, LoadSettings
from jstc_tui.languages.project_files import text_of
from jstc_tui.languages.python.analysis.discovery import RUNNER, Discovery
from jstc_tui.languages.python.analysis.modules import Module
from jstc_tui.languages.python.harness.frameworks import FRAMEWORKS
from jstc_tui.languages.python.host import HARNESS, Host
from jstc_tui.languages.source_files import sha256


class Reflection:
    def __init__(
        self, host: Host, modules: list[Module], ignored: list[str], settings: LoadSettings, stop: Stop
    ) -> None:
        names = {module.path: module.name for module in modules}
        installed = [(str(folder), folder.stat().st_mtime_ns) for folder in host.interpreter.path]
        harness = [file.read_bytes() for file in sorted(HARNESS.rglob("*.py"))]
        set_up = [*host.pytest.conftests(host.pytest.out), *filter(None, [host.pytest.file])]
        values = settings.given, [(file, text_of(file)) for file in (*set_up, *map(host.project.joinpath, FILES))]
        facts = (host.project, host.python, installed, harness, ignored, names, [one.digest for one in modules], values)
        key = f"python reflection:{sha256(repr(facts).encode())}"
        discovery = Discovery(host, names, settings, stop)
        self._found: dict[str, Any]
        if cached := host.cache.get(key, bytes):
            self._found, start_settings = json.loads(cached)
            host.start_settings.clear()
            host.start_settings.update(start_settings)
        else:
            self._found = discovery.found()
            if not any("problem" in found for found in self._found.values()):
                host.cache.put(key, json.dumps([self._found, host.start_settings]).encode())
        self.applications: dict[str, Any] = {"fixtures": {}, "applications": []}
        origins = {origin.partition(".")[0] for module in modules for origin, _ in module.imports.values()}
        if origins & FRAMEWORKS.keys() or any("fixture" in text for _, text in values[1]):
            self.applications |= self._applications(host, discovery, key)
        self.runner_problem: str = self._found.pop(RUNNER).get("problem", "")

    def _applications(self, host: Host, discovery: Discovery, modules_key: str) -> dict[str, Any]:
        in_use = host.pytest.fixtures_in_use()
        key = f"python applications:{sha256(repr((modules_key, in_use)).encode())}"
        if cached := host.cache.get(key, bytes):
            return dict(json.loads(cached))
        found = discovery.applications(self._found, in_use)
        if not any("problem" in one for one in (found, *self._found.values())):
            host.cache.put(key, json.dumps(found).encode())
        return found

    def settings(self, path: str) -> tuple[tuple[str, str], ...]:
        return tuple(self._found[path].get("settings", {}).items())

    def writes(self, path: str) -> bool:
        return bool(self._found[path].get("writes"))

    def problem(self, path: str) -> tuple[str, int]:
        """Why it cannot be imported, and the line at fault."""
        found = self._found[path]
        return f"importing it {found['problem']}" if "problem" in found else "", found.get("line", 0)

    def exports(self, module: Module) -> list[dict[str, Any]]:
        """What it defines comes first."""
        return sorted(self._found[module.path].get("exports", ()), key=lambda entry: entry["name"] not in module.bound)

    def accesses(self) -> dict[str, Export]:
        """By id, the topmost package that re-exports a definition of one of its modules."""
        found: dict[str, Export] = {}
        packages = (path for path in self._found if path.endswith("/__init__.py"))
        for path in sorted(packages, key=lambda path: path.count("/")):
            listed = self._found[path].get("all")
            for entry in self._found[path].get("exports", ()):
                origin, name = entry.get("origin", ""), entry["name"]
                is_offered = name in listed if listed else name[0] != "_"
                keeps_name = origin.endswith(f":{name}") or ":_" in origin
                if is_offered and keeps_name and origin.startswith(path.removesuffix("__init__.py")):
                    found.setdefault(origin, Export(path, (name,)))
        return found

    def samples(self, modules: list[Module]) -> dict[str, tuple[Value, ...]]:
        """By type: the members of enums, objects that modules hold, and the classes themselves."""
        found: dict[str, list[Value]] = defaultdict(list)
        accesses = self.accesses()
        found["module"] += (Export(one.path) for one in modules[:6] if not self.problem(one.path)[0])
        for module in modules:
            for entry in self.exports(module):
                name = entry["name"]
                if name[0] == "_" or name not in module.bound:
                    continue
                export = accesses.get(f"{module.path}:{name}", Export(module.path, (name,)))
                found[name] += (Export(export.module, (*export.path, member)) for member in entry.get("members", ()))
                if entry.get("instance"):
                    found[entry["kind"]].append(export)
                elif entry["kind"].endswith("GenericAlias"):
                    found["alias"].append(export)
                elif type(module.bound[name]).__name__ == "ClassDef" and len(found["type"]) < 15:
                    found["type"].append(export)
        return {type: tuple(values) for type, values in found.items() if values}
