"""Instruments a project's sources in the sandbox, each content once, and numbers their goals."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.outcome import Goal, Goals
from jstc_tui.languages.javascript.caching import cached_each, key_for
from jstc_tui.languages.javascript.dialects import COMPILED_LANGUAGES
from jstc_tui.languages.javascript.host import Host


@dataclass(frozen=True)
class Instrumented:
    """A file that Babel refuses has no code and no goals, and runs as it is."""

    code: str = ""
    goals: tuple[tuple[Literal["statement", "branch", "function", "mutant"], int, str, str, str], ...] = ()
    hidden: tuple[tuple[str, str], ...] = ()  # (class, member) for what TypeScript keeps private or protected


def _instrumented(host: Host, index: Index, stop: Stop) -> dict[str, Instrumented]:
    def instrument(paths: list[str]) -> list[Instrumented]:
        jobs = [{"source": host.project / path, "module": index.by_path[path].format == "module"} for path in paths]
        return host.ask("instrument.cjs", jobs, list[Instrumented], "instrument the sources", stop)

    keys = {
        file.path: key_for("instrumented", file.format, Path(file.path).suffix, file.digest) for file in index.files
    }
    return cached_each(host.cache, keys, Instrumented, instrument)


def instrument_project(host: Host, index: Index, folder: Path, stop: Stop) -> Goals:
    """Writes the instrumented sources into `folder`, with the manifest.json that sources.cjs reads."""
    results = _instrumented(host, index, stop)
    goals: list[Goal] = []
    entries = {}
    for number, file in enumerate(index.files):
        result, base = results[file.path], len(goals)
        if not result.code:
            continue
        code = folder / f"{number}.js"
        code.write_text(result.code, encoding="utf-8", errors="replace")
        entries[str(host.project / file.path)] = {"code": str(code), "base": base, "module": file.format == "module"}
        goals += (Goal(id, goal[0], file.path, *goal[1:]) for id, goal in enumerate(result.goals, base))
    hidden = [f"{owner}.{member}" for result in results.values() for owner, member in result.hidden]
    needy = (file for file in index.files if file.settings or file.logs)
    needs = {file.path: {"settings": dict(file.settings), "logs": file.logs} for file in needy}
    manifest = {"root": str(host.project.resolve()), "goals": len(goals), "files": entries, "hidden": hidden}
    libraries = sorted({library for file in index.files for library in file.libraries})
    (folder / "manifest.json").write_text(json.dumps(manifest | {"needs": needs, "kept": [], "libraries": libraries}))
    return Goals(goals)


def compile_project(host: Host, index: Index, folder: Path, stop: Stop) -> dict[str, str]:
    """Compiles the instrumented TypeScript and JSX into `folder`, and gives the bare worker's variables for them.

    Types go only now, so that the goals are those of the source, and none of the compiler's making.
    """
    typed = [file.path for file in index.files if file.language in COMPILED_LANGUAGES]
    if not typed:
        return {}
    from jstc_tui.languages.javascript.analysis.files import Layout
    from jstc_tui.languages.javascript.analysis.sources import Sources
    from jstc_tui.languages.javascript.compiling import compile_sources

    results = _instrumented(host, index, stop)
    instrumented = {path: results[path].code for path in typed}
    sources = Sources(Layout(host, stop), host.cache, stop, index.by_path.keys())
    texts = {
        path: instrumented[path] or module.content.decode(errors="replace")
        for path, module in sources.modules.items()
        if path in instrumented
    }
    return {"JSTC_COMPILED": str(compile_sources(host, sources, texts, stop).replace(folder / "compiled.json"))}
