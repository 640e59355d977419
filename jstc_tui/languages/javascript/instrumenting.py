"""Instruments a project's sources in the sandbox, each content once, and numbers their goals."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from jstc_tui.domain.code import Index, SourceFile
from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.domain.outcome import Goal, Goals
from jstc_tui.languages.javascript.dialects import COMPILED_LANGUAGES
from jstc_tui.languages.javascript.host import HARNESS, Host

TIME_LIMIT = 900
COMPILED_LIST = "compiled.json"  # beside the manifest, in a project with TypeScript or JSX


@dataclass(frozen=True)
class Instrumented:
    """A file that Babel refuses has no code and no goals, and runs as it is."""

    code: str = ""
    goals: tuple[tuple[Literal["statement", "branch", "function", "mutant"], int, str, str, str], ...] = ()
    hidden: tuple[tuple[str, str], ...] = ()  # (class, member) for what TypeScript keeps private or protected


@cache
def _version() -> str:
    parts = ("instrument.cjs", "rewrites.cjs", "types.cjs", "package-lock.json")
    return hashlib.sha256(b"".join((HARNESS / part).read_bytes() for part in parts)).hexdigest()[:16]


def _key(file: SourceFile) -> str:
    return f"instrumented:{_version()}:{file.format}:{Path(file.path).suffix}:{file.digest}"


def _instrument(host: Host, files: list[SourceFile], stop: Stop) -> dict[str, Instrumented]:
    jail = host.jail()
    targets = [jail.scratch / f"{number}.json" for number in range(len(files))]
    jobs = [
        {"source": str(host.project / file.path), "module": file.format == "module", "target": str(target)}
        for file, target in zip(files, targets, strict=True)
    ]
    job_list = jail.scratch / "jobs.json"
    job_list.write_text(json.dumps(jobs))
    finished = host.sandbox.run(
        [str(host.node), str(HARNESS / "instrument.cjs"), str(job_list)], jail, TIME_LIMIT, stop
    )
    if finished.code != 0:
        raise JstcError(f"Could not instrument the sources ({finished.ended}): {finished.stderr.strip()[-500:]}")
    results = {}
    for file, target in zip(files, targets, strict=True):
        results[file.path] = msgspec.convert(json.loads(target.read_bytes()), Instrumented)
        host.cache.put(_key(file), results[file.path])
    return results


def instrument_project(host: Host, index: Index, folder: Path, stop: Stop) -> Goals:
    """Writes the instrumented sources into `folder`, with the manifest.json that sources.cjs reads."""
    results = {file.path: known for file in index.files if (known := host.cache.get(_key(file), Instrumented))}
    if missing := [file for file in index.files if file.path not in results]:
        results |= _instrument(host, missing, stop)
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
        _compile(host, texts, stop).replace(folder / COMPILED_LIST)
    return Goals(goals)


def _compile(host: Host, instrumented: dict[str, str], stop: Stop) -> Path:
    """Types go only now, so that the goals are those of the source, and none of the compiler's making."""
    from jstc_tui.languages.javascript.analysis.files import Layout
    from jstc_tui.languages.javascript.analysis.sources import Sources
    from jstc_tui.languages.javascript.compiling import compile_sources

    sources = Sources(Layout(host.project), host.cache, stop)
    texts = {
        path: instrumented[path] or module.content.decode(errors="replace")
        for path, module in sources.modules.items()
        if path in instrumented
    }
    return compile_sources(host, sources, texts, stop)
