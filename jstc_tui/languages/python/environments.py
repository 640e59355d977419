"""Finds the interpreter that a project runs in. Only files are read: none of its code or its tools is run."""

import base64
import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path, user_config_path

from jstc_tui.domain.errors import JstcError
from jstc_tui.languages.project_files import text_of
from jstc_tui.sandbox.checkout.showing import folders_up


def find_python(project: Path, choice: str | None = None) -> Path:
    """Links are not followed: a virtual environment is known by where its interpreter seems to be."""
    if choice:
        found = shutil.which(Path(choice, "bin", "python") if os.path.isdir(choice) else choice)
        if found is None:
            raise JstcError(f"--python {choice} is not a program. Give an interpreter or a virtual environment.")
        return _behind_shim(Path(found).absolute())
    for folder in _environments(project):
        if shutil.which(python := folder / "bin" / "python"):
            return python
    return _behind_shim(Path(shutil.which("python3") or sys.executable).absolute())


def _environments(project: Path) -> Iterator[Path]:
    """The likeliest first. A member of a workspace shares the environment of its root."""
    roots = [project, *(folder for folder in [*folders_up(project)][1:] if (folder / "pyproject.toml").is_file())]
    if chosen := os.environ.get("UV_PROJECT_ENVIRONMENT"):
        yield next((root for root in roots if (root / "uv.lock").is_file()), project) / chosen
    for root in roots:
        yield from (root / ".venv", root / "venv", *_of_poetry(root))
    yield from (Path(folder) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if (folder := os.environ.get(name)))


def _of_poetry(root: Path) -> list[Path]:
    """Poetry names them after a digest of the project's path, and notes which one `poetry env use` chose."""
    if not (root / "poetry.lock").is_file():
        return []
    settings = _table(Path(os.environ.get("POETRY_CONFIG_DIR") or user_config_path("pypoetry"), "config.toml"))
    cache = os.environ.get("POETRY_CACHE_DIR") or settings.get("cache-dir") or user_cache_path("pypoetry")
    place = os.environ.get("POETRY_VIRTUALENVS_PATH") or settings.get("virtualenvs", {}).get("path")
    folder = Path((place or "{cache-dir}/virtualenvs").replace("{cache-dir}", str(cache))).expanduser()
    digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(root.resolve())).digest()).decode()[:8]
    chosen = {f"{name}-py{entry.get('minor')}" for name, entry in _table(folder / "envs.toml").items()}
    return sorted(folder.glob(f"*-{digest}-py*"), key=lambda one: (one.name not in chosen, -one.stat().st_mtime))


def _table(file: Path) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(text_of(file))
    raise JstcError(f"{file} is not valid TOML. Mend it, or choose an interpreter with --python.")


def _behind_shim(python: Path) -> Path:
    """A version manager's shim is a script, which cannot work in the sandbox. It is the user's, so it is asked."""
    if python.parent.name != "shims":
        return python
    command = [str(python), "-I", "-S", "-c", "import sys; print(sys.executable)"]
    answer = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    if answer.returncode:
        raise JstcError(f"{python} does not run: {answer.stderr.strip()[:200]}. Choose an interpreter with --python.")
    return Path(answer.stdout.strip())
