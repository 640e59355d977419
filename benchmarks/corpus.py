"""Packages as npm and PyPI publish them, laid out as projects without their own tests. Each is fetched once."""

import argparse
import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.fetching import DOWNLOADS, from_npm, from_pypi, node_modules
from jstc_tui.domain.errors import JstcError

TOOLS = ("mocha@11.8.0", "c8@10.1.3", "istanbul-lib-instrument@6.0.3")
TESTS = Path("test/jstc")
PYTHON_TESTS = Path("tests/jstc")


@dataclass(frozen=True)
class Package:
    name: str
    package: str  # in its registry
    version: str
    budget: int  # seconds
    sets: Sequence[str]
    include: Sequence[str]  # globs of the files whose coverage counts
    exclude: Sequence[str] = ()
    delete: Sequence[str] = ()  # its own tests, and sources that its built files repeat
    language: str = "javascript"
    dependencies: Sequence[str] = ()  # of a Python package, indirect ones too
    paper: dict[str, float] = field(default_factory=dict)  # its row in the paper's Table 4

    @property
    def tests(self) -> Path:
        return PYTHON_TESTS if self.language == "python" else TESTS

    def sources(self, project: Path) -> list[Path]:
        found = {file for pattern in self.include for file in project.glob(pattern)}
        return sorted(file for file in found if not any(map(file.match, self.exclude)))

    def fetch(self) -> Path:
        """The untouched copy, which nothing may write to."""
        pristine = DOWNLOADS / f"{self.name}@{self.version}" / self.name
        if not pristine.exists():
            with self._downloaded(pristine.with_name("environment")) as project:
                for path in self.delete:
                    _delete(project / path)
                pristine.parent.mkdir(exist_ok=True)
                project.rename(pristine)
        return pristine

    def _downloaded(self, environment: Path) -> AbstractContextManager[Path]:
        if self.language == "python":
            return from_pypi(self.package, self.version, self.dependencies, environment)
        return from_npm(self.package, self.version)

    def lay_out(self, folder: Path) -> Path:
        project = folder.resolve() / self.name
        if project.exists():
            raise JstcError(f"{project} exists already. Name a new folder.")
        return Path(shutil.copytree(self.fetch(), project, symlinks=True))

    @contextmanager
    def with_tests_of(self, project: Path) -> Iterator[Path]:
        """A new copy at another path, which takes nothing from `project` but its saved tests."""
        with tempfile.TemporaryDirectory(prefix="jstc-bench-") as folder:
            copy = self.lay_out(Path(folder))
            shutil.copytree(project / self.tests, copy / self.tests)
            yield copy


CORPUS = [Package(**entry) for entry in json.loads(Path(__file__).with_suffix(".json").read_text())]


def select(names: Sequence[str]) -> list[Package]:
    known = {name for package in CORPUS for name in (package.name, *package.sets)}
    if unknown := set(names) - known:
        raise JstcError(f"{min(unknown)!r} is not a set or a package. Choose from {', '.join(sorted(known))}.")
    return [package for package in CORPUS if not {package.name, *package.sets}.isdisjoint(names)]


def add_selection(parser: argparse.ArgumentParser, *default: str) -> None:
    help = f"paper, quick, python, apps, or names of their packages ({' '.join(default)})"
    parser.add_argument("packages", nargs="*", default=list(default), help=help)


def measuring_tools() -> Path:
    return node_modules(*TOOLS)


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
        return
    path.unlink()
    # c8 leaves out a file that names a missing source map.
    if path.suffix == ".map" and (mapped := path.with_suffix("")).exists():
        mapped.write_bytes(re.sub(rb"(?m)^//# sourceMappingURL=.*$", b"", mapped.read_bytes()))
