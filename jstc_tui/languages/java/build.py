"""Asks Maven or Gradle for the classpath. The build runs in a copy, so that the project's tree stays as it is."""

import glob
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.store import Cache
from jstc_tui.languages.java.layout import BUILD_FILES, files_of
from jstc_tui.languages.java.tools import HARNESS

_LISTING = "jstc.classpath"  # what each module's build writes
_SETTINGS = re.compile(r"(^|/)(pom\.xml|gradle\.properties|[^/]+\.(gradle|gradle\.kts|versions\.toml))$")
_RELEASE = re.compile(r"<(?:maven\.compiler\.)?(?:release|source)>(?:1\.)?(\d+)<|sourceCompatibility\D+(?:1[._])?(\d+)")
_OLDEST_RELEASE = 8  # JUnit 5 needs it
_SECONDS = 900


@dataclass(frozen=True)
class Build:
    tool: str = ""  # "maven", "gradle", or nothing for plain sources
    classpath: tuple[str, ...] = ()  # its tests' dependencies too
    generated: tuple[str, ...] = ()  # folders of sources that the build wrote
    release: str = ""  # the version of Java that tests must keep to

    def has(self, artifact: str) -> bool:
        return any(Path(entry).name.startswith(artifact) for entry in self.classpath)


@dataclass(frozen=True)
class Builder:
    project: Path
    cache: Cache
    kept: Path  # a folder for generated sources, which outlive the copy

    @property
    def tool(self) -> str:
        found = (tool for tool, names in BUILD_FILES.items() if any((self.project / name).is_file() for name in names))
        return next(found, "")

    def known(self, given: str | None) -> Build | None:
        """The build, unless the build tool must be asked. Its answer holds until a build file changes."""
        if given is not None or not self.tool:
            return Build(self.tool, _expanded(given or ""), release=self._release())
        build = self.cache.get(self._key(), Build)
        return build if build and all(map(os.path.exists, (*build.classpath, *build.generated))) else None

    def resolve(
        self, given: str | None, allowed: bool, offline: bool, jdk: Path, announce: Callable[[str], None]
    ) -> Build:
        if build := self.known(given):
            return build
        name = self.tool.capitalize()
        if not allowed:
            raise JstcError(
                f"jstc must ask {name} for the classpath, which runs this project's build outside the sandbox and may "
                "download. Pass --allow-build to agree, or give the jars yourself with --classpath."
            )
        announce(f"Asking {name} for the classpath")
        with tempfile.TemporaryDirectory(prefix="jstc-build-") as folder:
            copy = Path(folder).resolve() / self.project.name
            shutil.copytree(self.project, copy, symlinks=True, ignore=_left_out)
            self._run(copy, offline, jdk)
            build = replace(self._read(copy), release=self._release())
        self.cache.put(self._key(), build)
        return build

    def _settings(self) -> list[bytes]:
        return [(self.project / path).read_bytes() for path in files_of(self.project) if _SETTINGS.search(path)]

    def _key(self) -> str:
        return "java-build-" + hashlib.sha256(b"\0".join([bytes(self.project), *self._settings()])).hexdigest()[:20]

    def _release(self) -> str:
        found = _RELEASE.search(b"".join(self._settings()).decode(errors="replace"))
        return str(max(_OLDEST_RELEASE, int(found[1] or found[2]))) if found else ""

    def _run(self, copy: Path, offline: bool, jdk: Path) -> None:
        if self.tool == "maven":
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
            name, arguments = "mvn", ["-B", "-q", "compile", goal, f"-Dmdep.outputFile={_LISTING}"]
        else:
            name, arguments = "gradle", ["-q", "--no-daemon", "-I", str(HARNESS / "classpath.gradle"), "jstcClasspath"]
        wrapper, installed = shutil.which(copy / f"{name}w"), shutil.which(name)
        program = (installed or wrapper) if offline else (wrapper or installed)  # a wrapper downloads its tool
        if program is None:
            raise JstcError(f"{name} was not found. Install it, or give the project's jars with --classpath.")
        try:
            done = subprocess.run(
                [program, *arguments, *["--offline"] * offline],
                cwd=copy,
                env={"MAVEN_OPTS": "-XX:TieredStopAtLevel=1", **os.environ, "JAVA_HOME": str(jdk)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise JstcError(f"The build did not finish: {error}") from error
        if done.returncode != 0:
            output = re.sub(r"\x1b\[[\d;]*m", "", done.stdout + done.stderr).replace(f"{copy}/", "")
            raise JstcError("The project does not build:\n" + "\n".join(output.strip().splitlines()[:8]))

    def _read(self, copy: Path) -> Build:
        """Modules' own classes are left out: jstc compiles all of their sources together."""
        entries: list[Path] = []
        generated: list[Path] = []
        for listing in sorted(copy.rglob(_LISTING)):
            for entry in map(Path, filter(None, listing.read_text().strip().split(os.pathsep))):
                entries.append(self.project / entry.relative_to(copy) if entry.is_relative_to(copy) else entry)
            for written in (listing.parent / "target/generated-sources", listing.parent / "build/generated/sources"):
                if any(written.rglob("*.java")):
                    generated.append(self.kept / self._key() / str(len(generated)))
                    shutil.copytree(written, generated[-1], dirs_exist_ok=True)
        jars = dict.fromkeys(str(entry) for entry in entries if entry.is_file())
        return Build(self.tool, tuple(jars), tuple(map(str, generated)))


def _left_out(folder: str, names: list[str]) -> list[str]:
    is_module = any(name in names for files in BUILD_FILES.values() for name in files)
    return [name for name in names if name == "node_modules" or (is_module and name in ("target", "build", ".gradle"))]


def _expanded(given: str) -> tuple[str, ...]:
    entries: list[str] = []
    for entry in filter(None, given.split(os.pathsep)):
        found = sorted(glob.glob(glob.escape(entry[:-1]) + "*.jar")) if entry.endswith("*") else [entry]
        if not found or not os.path.exists(found[0]):
            raise JstcError(f"--classpath names {entry}, which does not exist.")
        entries += map(os.path.abspath, found)
    return tuple(entries)
