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

COMPILED_LIST = "compiled.json"  # beside the manifest, in a project with TypeScript or JSX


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
    (folder / "manifest.json").write_text(json.dumps({"goals": len(goals), "files": entries, "hidden": hidden}))
    if texts := {file.path: results[file.path].code for file in index.files if file.language in COMPILED_LANGUAGES}:
        _compile(host, index, texts, stop).replace(folder / COMPILED_LIST)
    return Goals(goals)


def _compile(host: Host, index: Index, instrumented: dict[str, str], stop: Stop) -> Path:
    """Types go only now, so that the goals are those of the source, and none of the compiler's making."""
    from jstc_tui.languages.javascript.analysis.files import Layout
    from jstc_tui.languages.javascript.analysis.sources import Sources
    from jstc_tui.languages.javascript.compiling import compile_sources

    sources = Sources(Layout(host, stop), host.cache, stop, index.by_path.keys())
    texts = {
        path: instrumented[path] or module.content.decode(errors="replace")
        for path, module in sources.modules.items()
        if path in instrumented
    }
    return compile_sources(host, sources, texts, stop)
