"""Where and how a project's Python runs."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.store import Cache
from jstc_tui.sandbox import Jail, Sandbox

HARNESS = Path(__file__).parent / "harness"
_OLDEST = (3, 9)
_PYTEST = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
_DESCRIBE = (
    "import importlib.util, json, sys; "
    "print(json.dumps([sys.version_info[:2], sys.path, bool(importlib.util.find_spec('pytest'))]))"
)


def find_python(project: Path, choice: str | None = None) -> Path:
    """Links are not followed: a virtual environment is known by where its interpreter seems to be."""
    if choice:
        found = shutil.which(Path(choice, "bin", "python") if os.path.isdir(choice) else choice)
        if found is None:
            raise JstcError(f"--python {choice} is not a program. Give an interpreter or a virtual environment.")
        return _behind_shim(Path(found).absolute())
    active = (os.environ.get(name) for name in ("VIRTUAL_ENV", "CONDA_PREFIX"))
    for folder in (project / ".venv", project / "venv", *map(Path, filter(None, active))):
        if shutil.which(python := folder / "bin" / "python"):
            return python
    return _behind_shim(Path(shutil.which("python3") or sys.executable).absolute())


def _behind_shim(python: Path) -> Path:
    """A version manager's shim is a script, which cannot work in the sandbox. It is the user's, so it is asked."""
    if python.parent.name != "shims":
        return python
    command = [str(python), "-I", "-S", "-c", "import sys; print(sys.executable)"]
    answer = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    if answer.returncode:
        raise JstcError(f"{python} does not run: {answer.stderr.strip()[:200]}. Choose an interpreter with --python.")
    return Path(answer.stdout.strip())


def root_of(file: str, module: str) -> str:
    """The folder that must be on the import path for `file` to be called `module`."""
    depth = module.count(".") + file.endswith("__init__.py")
    return str(PurePosixPath(file).parents[depth])


@dataclass(frozen=True)
class Interpreter:
    version: tuple[int, ...]
    path: tuple[Path, ...]  # where it imports from
    has_pytest: bool


@dataclass(frozen=True)
class Host:
    project: Path
    python: Path
    sandbox: Sandbox
    cache: Cache
    scratch: Path  # removed when the language closes

    def jail(self, *readable: Path, env: Mapping[str, str] | None = None) -> Jail:
        settings = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "TZ": "UTC", **(env or {})}
        shown = (HARNESS, *self.spare_pytest.iterdir(), self.spare_pytest, *readable)
        return Jail(self.project, Path(tempfile.mkdtemp(dir=self.scratch)), shown, settings)

    def command(self, role: str, *arguments: object) -> list[str]:
        """Runs `main` of a module of the harness."""
        return [str(word) for word in (self.python, HARNESS / "launch.py", role, *arguments)]

    def manifest(self, modules: Mapping[str, str], code: Path | None = None) -> Path:
        """What harness/loader.py reads, in a folder of its own or that of `code`."""
        path = (code.parent if code else Path(tempfile.mkdtemp(dir=self.scratch))) / "manifest.json"
        roots = dict.fromkeys([*sorted(root_of(file, name) for file, name in modules.items()), "."])
        extra = [] if self.interpreter.has_pytest else [str(self.spare_pytest)]
        tops = sorted({file.stem for root in roots for file in (self.project / root).glob("*.py")})
        places = {"modules": modules, "top_modules": tops, "roots": [*roots], "extra": extra}
        path.write_text(json.dumps({**places, "code": code and str(code)}))
        return path

    @cached_property
    def interpreter(self) -> Interpreter:
        finished = self.sandbox.run([self.python, "-I", "-c", _DESCRIBE], self.jail(), 30)
        try:
            version, path, has_pytest = json.loads(finished.stdout.splitlines()[-1])
        except (ValueError, IndexError, TypeError):
            cause = finished.stderr.strip().rpartition("\n")[2] or finished.ended
            raise JstcError(f"{self.python} is not Python 3.9 or later ({cause}). Choose one with --python.") from None
        if tuple(version) < _OLDEST:
            raise JstcError(f"{self.python} is Python {version[0]}.{version[1]}. Choose 3.9 or later with --python.")
        return Interpreter(tuple(version), tuple(Path(entry) for entry in path if os.path.isdir(entry)), has_pytest)

    @cached_property
    def spare_pytest(self) -> Path:
        """A folder of links to jstc's own pytest and to nothing else that jstc has installed."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for name in _PYTEST:
            if (spec := importlib.util.find_spec(name)) and spec.origin:
                origin = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
                (folder / origin.name).symlink_to(origin)
        return folder
