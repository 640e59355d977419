"""What importing each module showed (harness/reflect.py)."""

import json
from collections import defaultdict
from typing import Any

from jstc_tui.domain.case import Export, Value
from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.languages.python.analysis.modules import Module
from jstc_tui.languages.python.host import HARNESS, Host
from jstc_tui.languages.source_files import sha256

_SECONDS = 300


class Reflection:
    def __init__(self, host: Host, modules: list[Module], ignored: list[str], stop: Stop) -> None:
        names = {module.path: module.name for module in modules}
        installed = [(str(folder), folder.stat().st_mtime_ns) for folder in host.interpreter.path]
        harness = [file.read_bytes() for file in sorted(HARNESS.glob("*.py"))]
        facts = (host.project, host.python, installed, harness, ignored, names, [module.digest for module in modules])
        key = f"python reflection:{sha256(repr(facts).encode())}"
        cached = host.cache.get(key, bytes)
        report = cached or _reflect(host, names, stop)
        self._found: dict[str, Any] = dict(zip(names, map(json.loads, report.splitlines()), strict=False))
        for path in names.keys() - self._found.keys():
            self._found[path] = {"problem": "does not finish"}
        if not cached and not any("problem" in found for found in self._found.values()):
            host.cache.put(key, report)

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


def _reflect(host: Host, names: dict[str, str], stop: Stop) -> bytes:
    manifest = host.manifest(names)
    jail = host.jail(manifest.parent, env={"JSTC_MANIFEST": str(manifest)})
    report = jail.scratch / "report"
    finished = host.sandbox.run(host.command("reflect", report), jail, _SECONDS, stop)
    if not report.exists():
        raise JstcError(f"Cannot run {host.python}: {finished.stderr.strip()[-300:] or finished.ended}")
    return report.read_bytes()
