"""What a project's build provides, from its files and, with the user's yes, from its build tool."""

import glob
import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.store import Cache
from jstc_tui.languages.java.build_tool import LISTING, Failed, Unavailable, list_classpaths
from jstc_tui.languages.java.layout import BUILD_FILES, files_of
from jstc_tui.languages.java.source import normalised
from jstc_tui.sandbox.checkout import Checkout
from jstc_tui.sandbox.scratch import scratch_folder

_SETTINGS = re.compile(r"(^|/)(pom\.xml|gradle\.properties|[^/]+\.(gradle|gradle\.kts|versions\.toml))$")
_RELEASE = re.compile(
    r"<(?:maven\.compiler\.release|maven\.compiler\.source|java\.version|release|source)>(?:1\.)?(\d+)<"
    r"|(?:sourceCompatibility|options\.release|JavaLanguageVersion\.of)[^\d\n]+(?:1[._])?(\d+)"
)
_ENCODING = re.compile(r"""(?:<project\.build\.sourceEncoding>|options\.encoding *= *["'])([\w-]+)""")
_TEST_DEPENDENCY = re.compile(r"<dependency>(?:(?!</dependency>).)*<scope>test</scope>.*?</dependency>", re.DOTALL)
_DEPENDENCY = re.compile(r"<dependency>|<parent>|\b(implementation|api|compileOnly|runtimeOnly|annotationProcessor)\b")
_OLDEST_RELEASE = 8  # JUnit 5 needs it


@dataclass(frozen=True)
class Build:
    tool: str = ""  # "maven", "gradle", or nothing for plain sources
    classpath: tuple[str, ...] = ()  # its tests' dependencies too
    generated: tuple[str, ...] = ()  # folders of sources that the build wrote
    release: str = ""  # the version of Java that tests must keep to
    encoding: str = ""  # of its sources, where it declares one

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
            return replace(self._declared(), classpath=_expanded(given or "", self.project))
        build = self.cache.get(self._key, Build)
        return build if build and all(map(os.path.exists, (*build.classpath, *build.generated))) else None

    def resolve(self, settings: Settings, jdk: Path, announce: Callable[[str], None]) -> Build:
        if build := self.known(settings.classpath):
            return build
        name = self.tool.capitalize()
        if not settings.allow_build:
            raise JstcError(
                f"jstc must ask {name} for the classpath, which runs this project's build outside the sandbox and may "
                "download. Pass --allow-build to agree, or give the jars yourself with --classpath."
            )
        announce(f"Asking {name} for the classpath")
        try:
            build = self._asked(settings, jdk)
        except Unavailable as cause:
            if _DEPENDENCY.search(_TEST_DEPENDENCY.sub("", self._files)):
                raise JstcError(f"{cause}\nOr give the project's jars with --classpath.") from cause
            announce(f"{cause}\nThe project's code needs no library, so jstc goes on with its own JUnit and Mockito.")
            return replace(self._declared(), tool="")
        self.cache.put(self._key, build)
        return build

    @cached_property
    def _files(self) -> str:
        """The text of all build files."""
        paths = (self.project / path for path in files_of(self.project) if _SETTINGS.search(path))
        try:
            return "\0".join(normalised(path.read_bytes()).decode() for path in paths)
        except OSError as error:
            raise JstcError(f"Cannot read {error.filename}: {error.strerror}.") from error

    @property
    def _key(self) -> str:
        return "java-clone-" + hashlib.sha256(bytes(self.project) + b"\0" + self._files.encode()).hexdigest()[:20]

    def _declared(self) -> Build:
        release, encoding = _RELEASE.search(self._files), _ENCODING.search(self._files)
        version = str(max(_OLDEST_RELEASE, int(release[1] or release[2]))) if release else ""
        return Build(self.tool, release=version, encoding=encoding[1] if encoding else "")

    def _asked(self, settings: Settings, jdk: Path) -> Build:
        """A build can write an ignored file's text into sources. If it needs such a file, only its jars are taken."""
        hidden = Checkout(self.project).hidden
        try:
            with self._built(settings, jdk, hidden) as copy:
                return replace(self._declared(), classpath=self._jars(copy), generated=self._generated(copy))
        except Failed:
            if hidden:
                with suppress(Failed), self._built(settings, jdk, frozenset()) as copy:
                    return replace(self._declared(), classpath=self._jars(copy))
            raise

    @contextmanager
    def _built(self, settings: Settings, jdk: Path, without: frozenset[Path]) -> Iterator[Path]:
        """The build runs in a copy, so that the project's tree stays as it is."""
        with scratch_folder() as folder:
            copy = folder / self.project.name
            try:
                shutil.copytree(self.project.resolve(), copy, symlinks=True, ignore=partial(_left_out, without))
            except OSError as error:
                raise JstcError(f"Cannot copy the project to build it: {error}") from error
            list_classpaths(self.tool, copy, jdk, settings.offline, settings.budget)
            yield copy

    def _jars(self, copy: Path) -> tuple[str, ...]:
        """Modules' own classes are left out: jstc compiles all of their sources together."""
        jars: list[Path] = []
        for listing in sorted(copy.rglob(LISTING)):
            for entry in map(Path, filter(None, normalised(listing.read_bytes()).decode().strip().split(os.pathsep))):
                if not entry.is_relative_to(copy):
                    jars.append(entry)
                elif entry.is_file() and not {"target", "build"} & {*entry.relative_to(copy).parts}:
                    jars.append(self.project / entry.relative_to(copy))
        return tuple(dict.fromkeys(str(jar) for jar in jars if jar.is_file()))

    def _generated(self, copy: Path) -> tuple[str, ...]:
        kept: list[Path] = []
        for listing in sorted(copy.rglob(LISTING)):
            for written in (listing.parent / "target/generated-sources", listing.parent / "build/generated/sources"):
                if any(written.rglob("*.java")):
                    kept.append(self.kept / self._key / str(len(kept)))
                    shutil.copytree(written, kept[-1], dirs_exist_ok=True)
        return tuple(map(str, kept))


def _left_out(hidden: frozenset[Path], folder: str, names: list[str]) -> list[str]:
    is_module = any(name in names for files in BUILD_FILES.values() for name in files)
    output = ("node_modules", "target", "build", ".gradle") if is_module else ("node_modules",)
    return [name for name in names if name in output or Path(folder, name) in hidden]


def _expanded(given: str, project: Path) -> tuple[str, ...]:
    """An entry is looked for in the working folder, as java would, and then in the project."""
    entries: list[str] = []
    for entry in filter(None, given.split(os.pathsep)):
        pattern = glob.escape(entry[:-1]) + "*.jar" if entry.endswith("*") else glob.escape(entry)
        found = glob.glob(pattern) or glob.glob(os.path.join(glob.escape(str(project)), pattern))
        if not found:
            raise JstcError(f"--classpath names {entry}, which does not exist.")
        entries += sorted(map(os.path.realpath, found))
    return tuple(entries)
