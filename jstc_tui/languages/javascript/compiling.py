"""Compiles TypeScript and JSX to CommonJS in the sandbox, each content once. Nothing is written to the project."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from jstc_tui.domain.errors import Stop
from jstc_tui.languages.javascript.analysis.sources import Sources
from jstc_tui.languages.javascript.caching import cached_each, key_for
from jstc_tui.languages.javascript.host import Host


@dataclass(frozen=True)
class Compiled:
    code: str = ""
    map: str = ""
    awaits: bool = False  # at its top level
    problem: str = ""  # why it has no code
    line: int = 0


def compile_sources(host: Host, sources: Sources, texts: Mapping[str, str], stop: Stop) -> Path:
    """Compiles `texts` in place of the files that they are keyed by. Returns the list that compiled.cjs reads."""
    jobs = {
        path: {"path": path, "text": text, "options": sources.layout.config_of(path).options}
        for path, text in texts.items()
    }

    def compile_all(paths: list[str]) -> list[Compiled]:
        return host.ask("compile.cjs", [jobs[path] for path in paths], list[Compiled], "compile the sources", stop)

    results = cached_each(host.cache, {path: key_for(job) for path, job in jobs.items()}, Compiled, compile_all)
    root = host.project.resolve()
    listed = {
        str(root / path): asdict(result) | {"links": sources.modules[path].links(root)}
        for path, result in results.items()
    }
    target = Path(tempfile.mkdtemp(dir=host.scratch), "compiled.json")
    target.write_text(json.dumps(listed))
    return target
