"""Compiles a project's sources. That happens in the sandbox, since annotation processors are the project's code."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.languages.java import layout
from jstc_tui.languages.java.host import JVM_OPTIONS, Host, classpath
from jstc_tui.languages.java.source import Undecodable

_SECONDS = 600
_SHOWN_LINES = 9


def compile_project(host: Host, stop: Stop) -> Path:
    """Returns the folder of its classes. Files that the index skips are compiled too, since others may need them."""
    jail = host.jail()
    classes, staged, arguments = jail.scratch / "classes", jail.scratch / "sources", jail.scratch / "arguments"
    classes.mkdir()
    generated = [str(path) for folder in host.build.generated for path in sorted(Path(folder).rglob("*.java"))]
    if not (sources := list(_sources(host, staged))):
        return classes
    libraries = classpath([classes, *host.build.classpath])
    words = ["-g", "-parameters", "-nowarn", "-encoding", "UTF-8", "-d", str(classes), "-cp", libraries]
    words += ["-proc:none"] if generated else ["-processorpath", libraries]
    lines = (json.dumps(word, ensure_ascii=False) for word in (*words, *sources, *generated))
    arguments.write_bytes(os.fsencode("\n".join(lines)))
    options = (f"-J{option}" for option in (*JVM_OPTIONS, "-Xss16m"))
    done = host.sandbox.run([str(host.tools.program("javac")), *options, f"@{arguments}"], jail, _SECONDS, stop)
    if done.code != 0:
        said = done.stderr.replace(f"{staged}/", "").strip().splitlines()
        cause = "\n".join(line[:200] for line in said[:_SHOWN_LINES]) or done.ended
        advice = "\nGive the jars that it needs with --classpath." * (not host.build.tool and "error: package" in cause)
        raise JstcError(f"The project does not compile:\n{cause}{advice}")
    return classes


def _sources(host: Host, staged: Path) -> Iterator[str]:
    """javac takes one encoding and no byte order mark, so it gets a copy of any file that is not plain UTF-8."""
    for path in layout.sources(host.project).buildable:
        try:
            plain, saved = host.read(path), (host.project / path).read_bytes()
        except Undecodable:
            raise  # other files may need it, and javac would blame those
        except OSError:
            continue  # the index names it
        if plain == saved.replace(b"\r\n", b"\n"):
            yield path
        else:
            (staged / path).parent.mkdir(parents=True, exist_ok=True)
            (staged / path).write_bytes(plain)
            yield str(staged / path)
