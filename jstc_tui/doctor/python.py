"""The interpreter that a run would use, and the packages that a project declares."""

import configparser
import re
import shlex
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from jstc_tui.doctor.finding import Finding
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.text import first_few
from jstc_tui.home import Home
from jstc_tui.languages.python.environments import find_python
from jstc_tui.languages.python.host import Host, Interpreter
from jstc_tui.sandbox import Sandbox
from jstc_tui.store.cache import DiskCache

_MANAGERS = {"uv.lock": "uv sync", "poetry.lock": "poetry install", "pdm.lock": "pdm install"}


def examine(project: Path | None, settings: Settings, home: Home) -> Iterator[Finding]:
    try:
        with tempfile.TemporaryDirectory() as scratch, closing(DiskCache(Path(scratch, "cache"))) as cache:
            folder = project or Path(scratch)
            python = find_python(folder, settings.python)
            # A project's .venv is its own code, so it is asked in the sandbox.
            sandbox = Sandbox.detect(allow_none=settings.no_sandbox)
            interpreter = Host(folder, python, sandbox, cache, Path(scratch)).interpreter
    except JstcError as error:
        yield Finding.from_error("Python", error)
        return
    yield Finding("Python", "ok", f"{python}, version {'.'.join(map(str, interpreter.version))}")
    if project:
        yield _packages(project, python, interpreter)


def _packages(project: Path, python: Path, interpreter: Interpreter) -> Finding:
    try:
        declared = list(_requirements(project))
    except (OSError, ValueError, TypeError, AttributeError, configparser.Error) as error:
        cause = str(error).partition("\n")[0]
        return Finding("Python packages", "warning", f"Their list cannot be read: {cause}.", "Mend the file.")
    found = reversed(list(metadata.distributions(path=list(map(str, interpreter.path)))))
    versions = {canonicalize_name(one.name): one.version for one in found if "Name" in one.metadata}
    version = ".".join(map(str, interpreter.version))
    markers = {"python_version": version, "python_full_version": f"{version}.99", "extra": ""}
    missing, outdated = [], []
    for need in (need for need in declared if not need.marker or need.marker.evaluate(markers)):
        if (present := versions.get(canonicalize_name(need.name))) is None:
            missing.append(f"{need.name}{need.specifier}")
        elif not need.specifier.contains(present, prereleases=True):
            outdated.append(f"{need.name}{need.specifier}")
    if not missing and not outdated:
        return Finding("Python packages", "ok", "none is missing")
    wanted = list(dict.fromkeys(missing + outdated))
    pip = shlex.join([str(python), "-m", "pip", "install", *wanted])
    command = next((command for lock, command in _MANAGERS.items() if (project / lock).is_file()), pip)
    fix = f"Run `{command}`, or choose the project's environment with --python."
    return Finding("Python packages", "problem" if missing else "warning", f"not installed: {first_few(wanted)}", fix)


def _requirements(project: Path) -> Iterator[Requirement]:
    def text(name: str) -> str:
        return (project / name).read_text("utf-8-sig") if (project / name).is_file() else ""

    pyproject, setup = tomllib.loads(text("pyproject.toml")), configparser.ConfigParser(interpolation=None)
    setup.read_string(text("setup.cfg"), "setup.cfg")
    poetry = pyproject.get("tool", {}).get("poetry", {}).get("dependencies", {})
    lines = [
        *pyproject.get("project", {}).get("dependencies", []),
        *(name for name, wanted in poetry.items() if name != "python" and _is_always_needed(wanted)),
        *setup.get("options", "install_requires", fallback="").splitlines(),
        *_listed(project / "requirements.txt", set()),
    ]
    for line in lines:
        with suppress(InvalidRequirement):  # a comment, an option or a path
            yield Requirement(re.split(r"\s(?:#|--|\\$)", line)[0].strip())


def _is_always_needed(wanted: object) -> bool:
    """Of a dependency in Poetry's form."""
    conditions = {"optional", "markers", "python", "platform"}
    return isinstance(wanted, str) or (isinstance(wanted, dict) and conditions.isdisjoint(wanted))


def _listed(file: Path, seen: set[Path]) -> Iterator[str]:
    """The lines of a requirements file, and of those that it includes."""
    if file.is_file() and file.resolve() not in seen:
        seen.add(file.resolve())
        for line in file.read_text("utf-8-sig").splitlines():
            included = re.match(r"\s*(?:-r|--requirement)[ =]*(\S+)", line)
            yield from _listed(file.parent / included[1], seen) if included else [line]
