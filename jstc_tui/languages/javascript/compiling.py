"""Compiles TypeScript and JSX to CommonJS in the sandbox, each content once. Nothing is written to the project."""

import hashlib
import json
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import msgspec

from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.languages.javascript.analysis.sources import Sources
from jstc_tui.languages.javascript.host import HARNESS, Host

_TIME_LIMIT = 600


@dataclass(frozen=True)
class Compiled:
    code: str = ""
    map: str = ""
    awaits: bool = False  # at its top level
    problem: str = ""  # why it has no code
    line: int = 0


@cache
def _version() -> bytes:
    return b"".join((HARNESS / part).read_bytes() for part in ("compile.cjs", "package.json"))


def compile_sources(host: Host, sources: Sources, texts: Mapping[str, str], stop: Stop) -> Path:
    """Compiles `texts` in place of the files that they are keyed by. Returns the list that compiled.cjs reads."""
    jobs = {
        path: {"path": path, "text": text, "options": sources.layout.config_of(path).options}
        for path, text in texts.items()
    }
    keys = {
        path: "compiled:" + hashlib.sha256(_version() + json.dumps(job).encode()).hexdigest()
        for path, job in jobs.items()
    }
    results = {path: known for path, key in keys.items() if (known := host.cache.get(key, Compiled))}
    if missing := [path for path in jobs if path not in results]:
        for path, result in zip(missing, _compile(host, [jobs[path] for path in missing], stop), strict=True):
            host.cache.put(keys[path], result)
            results[path] = result
    root = host.project.resolve()
    listed = {
        str(root / path): asdict(result)
        | {"links": {item.specifier: str(root / file) for item, file in sources.modules[path].imports if file}}
        for path, result in results.items()
    }
    target = Path(tempfile.mkdtemp(dir=host.scratch), "compiled.json")
    target.write_text(json.dumps(listed))
    return target


def _compile(host: Host, jobs: list[object], stop: Stop) -> list[Compiled]:
    jail = host.jail()
    request = jail.scratch / "jobs.json"
    request.write_text(json.dumps(jobs))
    finished = host.sandbox.run([host.node, HARNESS / "compile.cjs", request], jail, _TIME_LIMIT, stop)
    if finished.code != 0:
        raise JstcError(f"Could not compile the sources ({finished.ended}): {finished.stderr.strip()[-500:]}")
    return msgspec.convert(json.loads(request.read_bytes()), list[Compiled])
