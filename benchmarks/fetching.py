"""Downloads from npm and PyPI. A download that fails leaves nothing that could pass for a whole one."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home

DOWNLOADS = Home.locate().cache / "benchmarks"
DEPENDENCIES_AS_OF = "2025-07-16"
PYTHON_TOOLS = ("pytest==9.2.0", "coverage==7.18.1")


def node_modules(*releases: str) -> Path:
    """A folder of their own, so that no measurement depends on jstc's."""
    modules = DOWNLOADS / "+".join(releases).replace("/", "-") / "node_modules"
    if not modules.exists():
        with _staging(*releases) as staged:
            _npm(staged, *releases)
            modules.parent.mkdir(exist_ok=True)
            (staged / "node_modules").rename(modules)
    return modules


@contextmanager
def from_npm(package: str, version: str) -> Iterator[Path]:
    """The package as a project, in a passing folder."""
    with _staging(release := f"{package}@{version}") as staged:
        _npm(staged, release, "--install-strategy=shallow", f"--before={DEPENDENCIES_AS_OF}")
        project = (staged / "node_modules" / package).rename(staged / "project")
        # npm puts peer dependencies beside the package.
        for peer in (staged / "node_modules").glob("[!.]*"):
            shutil.copytree(peer, project / "node_modules" / peer.name, symlinks=True, dirs_exist_ok=True)
        yield project


@contextmanager
def from_pypi(package: str, version: str, dependencies: Sequence[str], environment: Path) -> Iterator[Path]:
    """The same. Its .venv leads to `environment`, which knows its version, as after an editable install."""
    with _staging(release := f"{package}=={version}") as staged:
        install = (environment / "bin/python", "-m", "pip", "install", "--quiet")
        _run(sys.executable, "-m", "venv", "--clear", environment)
        _run(*install, *PYTHON_TOOLS, *dependencies)
        _run(*install, "--no-deps", "--no-compile", f"--target={(project := staged / 'project')}", release)
        for metadata in project.glob("*.dist-info"):
            shutil.move(metadata, next(environment.glob("lib/*/site-packages")))
        shutil.rmtree(project / "bin", ignore_errors=True)
        (project / ".venv").symlink_to(environment)
        yield project


@contextmanager
def _staging(*releases: str) -> Iterator[Path]:
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    print(f"Downloading {', '.join(releases)}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=DOWNLOADS) as folder:
        yield Path(folder)


def _npm(folder: Path, *wanted: str) -> None:
    if not shutil.which("npm"):
        raise JstcError("npm was not found. Install Node.js and npm.")
    _run(
        "npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", *wanted
    )


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 0:
        raise JstcError(f"`{' '.join(map(str, command))}` failed:\n{done.stderr.strip()}")
