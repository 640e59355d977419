"""Compiles a project's sources. That happens in the sandbox, since annotation processors are the project's code."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.languages.java import layout
from jstc_tui.languages.java.host import JVM_OPTIONS, Host, classpath
from jstc_tui.languages.java.source import Undecodable

_SECONDS = 600
_SHOWN_LINES = 9


class Compiler:
    """The analyser and the runner share it, so that the same sources are compiled once."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._latest: tuple[int, Path] | None = None

    def classes(self, stop: Stop) -> Path:
        """Their folder. Files that the index skips are compiled too, since others may need them."""
        sources = dict(_sources(self._host))
        if self._latest and self._latest[0] == hash(tuple(sources.items())):
            return self._latest[1]
        build = self._host.build
        try:
            classes = _compiled(self._host, sources, build.generated, build.processing, stop)
        except JstcError:
            if not build.processed:
                raise
            # A processor that is one of the project's own modules exists only during its build.
            classes = _compiled(self._host, sources, (*build.generated, *build.processed), (), stop)
        if self._latest:
            shutil.rmtree(self._latest[1].parent, ignore_errors=True)
        self._latest = hash(tuple(sources.items())), classes
        return classes


def write_manifest(host: Host, classes: Path, folder: Path, **fields: object) -> Path:
    """harness/jstc/Worker.java defines the fields."""
    modules = sorted({layout.module_of(path) for path in layout.sources(host.project).buildable})
    resources = [host.project / module / f"src/{kind}/resources" for module in modules for kind in ("main", "test")]
    entries = classpath([classes, *filter(Path.is_dir, resources), *host.build.classpath])
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps({"classpath": entries, "release": host.build.release, "packages": {}, **fields}))
    return manifest


def _compiled(
    host: Host, sources: Mapping[str, bytes], generated: Iterable[str], processing: Iterable[str], stop: Stop
) -> Path:
    jail = host.jail()
    classes, staged, written = (jail.scratch / name for name in ("classes", "sources", "written"))
    classes.mkdir()
    written.mkdir()
    if not sources:
        return classes
    words = ["-g", "-parameters", "-nowarn", "-encoding", "UTF-8", "-d", str(classes), "-s", str(written)]
    words += ["-cp", classpath([classes, *host.build.classpath]), *(processing or ["-proc:none"])]
    words += (_file_for_javac(host.project, path, plain, staged) for path, plain in sources.items())
    words += (str(path) for folder in generated for path in sorted(Path(folder).rglob("*.java")))
    arguments = jail.scratch / "arguments"
    arguments.write_bytes(os.fsencode("\n".join(json.dumps(word, ensure_ascii=False) for word in words)))
    options = (f"-J{option}" for option in (*JVM_OPTIONS, *host.tools.sharing, "-Xss16m"))
    done = host.sandbox.run([str(host.tools.program("javac")), *options, f"@{arguments}"], jail, _SECONDS, stop)
    if done.code != 0:
        said = done.stderr.replace(f"{staged}/", "").strip().splitlines()
        cause = "\n".join(line[:200] for line in said[:_SHOWN_LINES]) or done.ended
        advice = "\nGive the jars that it needs with --classpath." * (not host.build.tool and "error: package" in cause)
        raise JstcError(f"The project does not compile:\n{cause}{advice}")
    return classes


def _sources(host: Host) -> Iterator[tuple[str, bytes]]:
    for path in layout.sources(host.project).buildable:
        try:
            yield path, host.read(path)
        except Undecodable:
            raise  # other files may need it, and javac would blame those
        except OSError:
            continue  # the index names it


def _file_for_javac(project: Path, path: str, plain: bytes, staged: Path) -> str:
    """javac takes one encoding and no byte order mark, so it gets a copy of any file that is not plain UTF-8."""
    if plain == (project / path).read_bytes().replace(b"\r\n", b"\n"):
        return path
    (staged / path).parent.mkdir(parents=True, exist_ok=True)
    (staged / path).write_bytes(plain)
    return str(staged / path)
