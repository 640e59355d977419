"""The paper's packages as npm publishes them, and the tools that measure tests. Both are fetched once."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home

DOWNLOADS = Home.locate().cache / "benchmarks"
TOOLS = ("mocha@11.8.0", "c8@10.1.3", "istanbul-lib-instrument@6.0.3")
DEPENDENCIES_AS_OF = "2025-07-16"
TESTS = Path("test/jstc")


@dataclass(frozen=True)
class Package:
    name: str
    package: str  # on npm
    version: str
    budget: int  # seconds
    sets: Sequence[str]
    paper: dict[str, float]  # its row in the paper's Table 4
    include: Sequence[str]  # globs of the files whose coverage counts
    exclude: Sequence[str] = ()
    delete: Sequence[str] = ()  # its own tests, and sources that its built files repeat

    def sources(self, project: Path) -> list[Path]:
        found = {file for pattern in self.include for file in project.glob(pattern)}
        return sorted(file for file in found if not any(map(file.match, self.exclude)))

    def fetch(self) -> Path:
        """The untouched copy, which nothing may write to."""
        pristine = DOWNLOADS / f"{self.name}@{self.version}" / self.name
        if not pristine.exists():
            wanted = (f"{self.package}@{self.version}", "--install-strategy=shallow", f"--before={DEPENDENCIES_AS_OF}")
            with _installed(*wanted) as staged:
                project = (staged / "node_modules" / self.package).rename(staged / self.name)
                # npm puts peer dependencies beside the package.
                for peer in (staged / "node_modules").glob("[!.]*"):
                    shutil.copytree(peer, project / "node_modules" / peer.name, symlinks=True, dirs_exist_ok=True)
                for path in self.delete:
                    _delete(project / path)
                pristine.parent.mkdir(exist_ok=True)
                project.rename(pristine)
        return pristine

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
            shutil.copytree(project / TESTS, copy / TESTS)
            yield copy


CORPUS = [Package(**entry) for entry in json.loads(Path(__file__).with_suffix(".json").read_text())]


def select(names: Sequence[str]) -> list[Package]:
    known = {name for package in CORPUS for name in (package.name, *package.sets)}
    if unknown := set(names) - known:
        raise JstcError(f"{min(unknown)!r} is not a set or a package. Choose from {', '.join(sorted(known))}.")
    return [package for package in CORPUS if not {package.name, *package.sets}.isdisjoint(names)]


def add_selection(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("packages", nargs="*", default=[default], help=f"paper, quick, or names of them ({default})")


def measuring_tools() -> Path:
    """A node_modules of their own, so that no measurement depends on jstc's."""
    modules = DOWNLOADS / "+".join(TOOLS) / "node_modules"
    if not modules.exists():
        with _installed(*TOOLS) as staged:
            modules.parent.mkdir(exist_ok=True)
            (staged / "node_modules").rename(modules)
    return modules


@contextmanager
def _installed(*wanted: str) -> Iterator[Path]:
    """A passing folder, so that a failed download leaves nothing behind."""
    if not shutil.which("npm"):
        raise JstcError("npm was not found. Install Node.js and npm.")
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    print(f"Downloading {', '.join(word for word in wanted if word[0] != '-')}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=DOWNLOADS) as folder:
        command = ["npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", *wanted]
        done = subprocess.run([*command, "--loglevel=error"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode != 0:
            raise JstcError(f"npm could not install {wanted[0]}:\n{done.stderr.strip()}")
        yield Path(folder)


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
        return
    path.unlink()
    # c8 leaves out a file that names a missing source map.
    if path.suffix == ".map" and (mapped := path.with_suffix("")).exists():
        mapped.write_bytes(re.sub(rb"(?m)^//# sourceMappingURL=.*$", b"", mapped.read_bytes()))
