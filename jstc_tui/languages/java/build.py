"""What a project's build provides, from its files and, with the user's yes, from its build tool."""

import glob
import hashlib
import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.store import Cache
from jstc_tui.languages.java.build_tool import LISTING, Failed, Module, Unavailable, run_build
from jstc_tui.languages.java.layout import BUILD_FILES, files_of
from jstc_tui.sandbox.checkout import Checkout
from jstc_tui.sandbox.scratch import scratch_folder

_SETTINGS = re.compile(r"(^|/)(pom\.xml|gradle\.properties|[^/]+\.(gradle|gradle\.kts|versions\.toml))$")
_MAVEN_OPTIONS = ".mvn/maven.config"  # which may turn profiles on
# These two serve only where the build tool may not be run, or cannot be.
_RELEASE = re.compile(
    rb"<(?:maven\.compiler\.release|maven\.compiler\.source|java\.version|release|source)>(?:1\.)?(\d+)<"
    rb"|(?:sourceCompatibility|options\.release|JavaLanguageVersion\.of)[^\d\n]+(?:1[._])?(\d+)"
)
_ENCODING = re.compile(rb"""(?:<project\.build\.sourceEncoding>|options\.encoding *= *["'])([\w-]+)""")
_TEST_DEPENDENCY = re.compile(rb"<dependency>(?:(?!</dependency>).)*<scope>test</scope>.*?</dependency>", re.DOTALL)
_DEPENDENCY = re.compile(rb"<dependency>|<parent>|\b(implementation|api|compileOnly|runtimeOnly|annotationProcessor)\b")
_OLDEST_RELEASE = 8  # JUnit 5 needs it


@dataclass(frozen=True)
class Build:
    tool: str = ""  # "maven", "gradle", or nothing for plain sources
    classpath: tuple[str, ...] = ()  # its tests' dependencies too
    generated: tuple[str, ...] = ()  # folders of sources that the build wrote
    modules: tuple[Module, ...] = ()

    @property
    def release(self) -> str:
        """The version of Java that tests must keep to: the oldest of any module's."""
        stated = (module.release.removeprefix("1.") for module in self.modules)
        return str(min((max(_OLDEST_RELEASE, int(one)) for one in stated if one.isdecimal()), default=""))

    @property
    def encoding(self) -> str:
        """The one that a module states, unless all are in UTF-8."""
        stated = (module.encoding for module in self.modules)
        return next((one for one in stated if one.upper() not in ("", "UTF-8", "UTF8")), "")

    def encoding_of(self, path: str) -> str:
        around = [module for module in self.modules if path.startswith(module.folder)]
        return max(around, key=lambda module: len(module.folder)).encoding if around else ""

    def has(self, artifact: str) -> bool:
        return any(Path(entry).name.startswith(artifact) for entry in self.classpath)


@dataclass(frozen=True)
class BuildFinder:
    """Finds out a project's `Build`, and remembers it."""

    project: Path
    cache: Cache
    kept: Path  # a folder for generated sources, which outlive the copy

    @property
    def tool(self) -> str:
        found = (tool for tool, names in BUILD_FILES.items() if any((self.project / name).is_file() for name in names))
        return next(found, "")

    def known(self, given: str | None) -> Build | None:
        """The build, unless the build tool must be asked. Its answer holds until a build file changes."""
        if not self.tool:
            return Build(classpath=_expanded(given or "", self.project), modules=self._spelt)
        build = self.cache.get(self._key, Build)
        if given is not None:
            return Build(self.tool, _expanded(given, self.project), modules=build.modules if build else self._spelt)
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
            if _DEPENDENCY.search(_TEST_DEPENDENCY.sub(b"", self._files)):
                raise JstcError(f"{cause}\nOr give the project's jars with --classpath.") from cause
            announce(f"{cause}\nThe project's code needs no library, so jstc goes on with its own JUnit and Mockito.")
            return Build(modules=self._spelt)
        self.cache.put(self._key, build)
        return build

    @cached_property
    def _files(self) -> bytes:
        """All build files, joined."""
        names = [*filter(_SETTINGS.search, files_of(self.project)), _MAVEN_OPTIONS]
        try:
            return b"\0".join(path.read_bytes() for name in names if (path := self.project / name).is_file())
        except OSError as error:
            raise JstcError(f"Cannot read {error.filename}: {error.strerror}.") from error

    @property
    def _key(self) -> str:
        return "java-build-" + hashlib.sha256(bytes(self.project) + b"\0" + self._files).hexdigest()[:20]

    @property
    def _spelt(self) -> tuple[Module]:
        """What the build files spell out, with no regard to parents, properties or profiles."""
        found = (pattern.search(self._files) for pattern in (_RELEASE, _ENCODING))
        return (Module("", *(one[one.lastindex or 0].decode() if one else "" for one in found)),)

    def _asked(self, settings: Settings, jdk: Path) -> Build:
        """A build can write an ignored file's text into sources. If it needs such a file, only its jars are taken."""
        hidden = Checkout(self.project).hidden
        try:
            return self._built(settings, jdk, hidden, keeps_generated=True)
        except Failed:
            if hidden:
                with suppress(Failed):
                    return self._built(settings, jdk, frozenset(), keeps_generated=False)
            raise

    def _built(self, settings: Settings, jdk: Path, without: frozenset[Path], keeps_generated: bool) -> Build:
        """The build runs in a copy, so that the project's tree stays as it is."""
        with scratch_folder() as folder:
            copy = folder / self.project.name
            try:
                shutil.copytree(self.project.resolve(), copy, symlinks=True, ignore=partial(_left_out, without))
            except OSError as error:
                raise JstcError(f"Cannot copy the project to build it: {error}") from error
            modules = run_build(self.tool, copy, jdk, settings.offline, settings.budget) or self._spelt
            return Build(self.tool, self._jars(copy), self._generated(copy) if keeps_generated else (), modules)

    def _jars(self, copy: Path) -> tuple[str, ...]:
        """Modules' own classes are left out: jstc compiles all of their sources together."""
        jars: list[Path] = []
        for listing in sorted(copy.rglob(LISTING)):
            for entry in map(Path, filter(None, os.fsdecode(listing.read_bytes()).strip().split(os.pathsep))):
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
