"""What a project's build provides, from its files and, with the user's yes, from its build tool."""

import glob
import hashlib
import os
import re
import shutil
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.store import Cache
from jstc_tui.languages.java import junit
from jstc_tui.languages.java.build_tool import LISTING, Failed, Module, Unavailable, fetch_with_maven, listed, run_build
from jstc_tui.languages.java.layout import BUILD_FILES, files_of
from jstc_tui.sandbox.checkout import Checkout
from jstc_tui.sandbox.scratch import scratch_folder

_SETTINGS = re.compile(r"(^|/)(pom\.xml|gradle\.properties|[^/]+\.(gradle|gradle\.kts|versions\.toml))$")
_MAVEN_OPTIONS = ".mvn/maven.config"  # which may turn profiles on
# These three serve only where the build tool may not be run, or cannot be.
_RELEASE = re.compile(
    rb"<(?:maven\.compiler\.release|maven\.compiler\.source|java\.version|release|source)>(?:1\.)?(\d+)<"
    rb"|(?:sourceCompatibility|options\.release|JavaLanguageVersion\.of)[^\d\n]+(?:1[._])?(\d+)"
)
_ENCODING = re.compile(rb"""(?:<project\.build\.sourceEncoding>|options\.encoding *= *["'])([\w-]+)""")
_JARS = {
    "junit-jupiter.jar": re.compile(rb"junit-jupiter|spring-boot-starter-[\w-]*test"),
    "junit.jar": re.compile(rb"<artifactId>junit<|junit:junit:"),
    "mockito-core.jar": re.compile(rb"mockito-(core|junit-jupiter|inline)|spring-boot-starter-[\w-]*test"),
}
_FORMATTERS = {
    "spring-javaformat": re.compile(rb"io\.spring\.javaformat"),
    "spotless": re.compile(rb"com\.diffplug\.spotless"),
}
_PROCESSORS = "META-INF/services/javax.annotation.processing.Processor"
_PROCESSED = ("annotations", "annotationProcessor")  # the folders in which Maven and Gradle have processors write
_TEST_DEPENDENCY = re.compile(rb"<dependency>(?:(?!</dependency>).)*<scope>test</scope>.*?</dependency>", re.DOTALL)
_DEPENDENCY = re.compile(rb"<dependency>|<parent>|\b(implementation|api|compileOnly|runtimeOnly|annotationProcessor)\b")
_OLDEST_RELEASE = 8  # JUnit 5 needs it


@dataclass(frozen=True)
class Build:
    tool: str = ""  # "maven", "gradle", or nothing for plain sources
    classpath: tuple[str, ...] = ()  # its tests' dependencies too
    generated: tuple[str, ...] = ()  # folders of sources that the build wrote
    modules: tuple[Module, ...] = ()
    processed: tuple[str, ...] = ()  # folders of sources that its annotation processors wrote
    is_plain: bool = True  # there is no build file, so the tests run with jstc's own jars
    formatters: tuple[str, ...] = ()
    maven: tuple[str, ...] = ()  # its installation and its repository, once it has run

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
        return self._module_of(path).encoding

    def jars_of(self, path: str) -> tuple[str, ...]:
        """The names of those that the tests of a source have."""
        return self._module_of(path).jars

    def may_mock(self, path: str) -> bool:
        return self.is_plain or junit.has_mockito(self.jars_of(path))

    def has_tables(self, path: str) -> bool:
        return self.is_plain or any(name.startswith("junit-jupiter-params") for name in self.jars_of(path))

    @cached_property
    def processors(self) -> tuple[str, ...]:
        """The path on which javac finds annotation processors, if there are any."""
        stated = [jar for module in self.modules for jar in module.processors or () if os.path.exists(jar)]
        searches = not self.modules or any(module.processors is None for module in self.modules)
        found = self.classpath if searches and any(map(_holds_a_processor, self.classpath)) else ()
        return tuple(dict.fromkeys((*stated, *found)))

    @property
    def processing(self) -> tuple[str, ...]:
        """javac's options for them."""
        options = dict.fromkeys(module.options for module in self.modules)
        path = ("-processorpath", os.pathsep.join(self.processors))
        return (*path, *(word for words in options for word in words)) if self.processors else ()

    def _module_of(self, path: str) -> Module:
        around = [module for module in self.modules if path.startswith(module.folder)]
        return max(around, key=lambda module: len(module.folder), default=Module("", "", ""))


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
        jars = _expanded(given or "", self.project)
        if not self.tool:
            return Build(classpath=jars, modules=self._spelt(jars))
        build = self.cache.get(self._key, Build)
        if given is not None:
            return self._build(jars, build.modules if build else self._spelt(jars))
        needed = (*build.classpath, *build.generated, *build.processed) if build else ()
        return build if all(map(os.path.exists, needed)) else None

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
            announce(f"{cause}\nThe project's code needs no library, so jstc goes on with its own JUnit.")
            return replace(self._build((), self._spelt(())), tool="")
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
        return "java-build-2-" + hashlib.sha256(bytes(self.project) + b"\0" + self._files).hexdigest()[:20]

    def _build(self, jars: tuple[str, ...], modules: tuple[Module, ...]) -> Build:
        formatters = tuple(name for name, pattern in _FORMATTERS.items() if pattern.search(self._files))
        return Build(self.tool, jars, modules=modules, is_plain=False, formatters=formatters)

    def _spelt(self, jars: Iterable[str]) -> tuple[Module]:
        """What the build files spell out, with no regard to parents, properties or profiles."""
        found = (pattern.search(self._files) for pattern in (_RELEASE, _ENCODING))
        release, encoding = (one[one.lastindex or 0].decode() if one else "" for one in found)
        named = (name for name, pattern in _JARS.items() if pattern.search(self._files))
        return (Module("", release, encoding, (*(Path(jar).name for jar in jars), *named)),)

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
                shutil.copytree(self.project.resolve(), copy, symlinks=True, ignore=partial(left_out, without))
            except OSError as error:
                raise JstcError(f"Cannot copy the project to build it: {error}") from error
            answer, jars = run_build(self.tool, copy, jdk, settings.offline), self._jars(copy)
            modules = tuple(self._in_project(module, copy) for module in answer.modules)
            build = self._build(jars, modules or self._spelt(jars))
            if answer.maven_home:
                repository = _repository(jars)
                runners = _runners(jars, repository, None if settings.offline else copy, jdk)
                build = replace(build, classpath=(*jars, *runners), maven=(answer.maven_home, str(repository)))
            if keeps_generated:
                build = replace(build, generated=self._generated(copy, False), processed=self._generated(copy, True))
            return build

    def _in_project(self, module: Module, copy: Path) -> Module:
        moved = (jar.replace(str(copy), str(self.project), 1) for jar in module.processors or ())
        return replace(module, processors=tuple(moved)) if module.processors else module

    def _jars(self, copy: Path) -> tuple[str, ...]:
        """Modules' own classes are left out: jstc compiles all of their sources together."""
        jars: list[Path] = []
        for listing in sorted(copy.rglob(LISTING)):
            for entry in listed(listing.parent):
                if not entry.is_relative_to(copy):
                    jars.append(entry)
                elif entry.is_file() and not {"target", "build"} & {*entry.relative_to(copy).parts}:
                    jars.append(self.project / entry.relative_to(copy))
        return tuple(dict.fromkeys(str(jar) for jar in jars if jar.is_file()))

    def _generated(self, copy: Path, by_processors: bool) -> tuple[str, ...]:
        kept: list[Path] = []
        for listing in sorted(copy.rglob(LISTING)):
            for written in (listing.parent / "target/generated-sources", listing.parent / "build/generated/sources"):
                sources = (path.relative_to(written) for path in written.rglob("*.java"))
                if wanted := [path for path in sources if (path.parts[0] in _PROCESSED) == by_processors]:
                    kept.append(self.kept / self._key / f"{'processed' if by_processors else 'generated'}-{len(kept)}")
                for path in wanted:
                    (kept[-1] / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(written / path, kept[-1] / path)
        return tuple(map(str, kept))


def _holds_a_processor(entry: str) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(entry) as jar:
        return _PROCESSORS in jar.NameToInfo
    return Path(entry, _PROCESSORS).is_file()


def _repository(jars: Iterable[str]) -> Path:
    found = filter(None, (re.match(r"(.*?)/(org/junit|junit/junit)/", jar) for jar in jars))
    return next((Path(one[1]) for one in found), Path.home() / ".m2/repository")


def _runners(jars: Iterable[str], repository: Path, online: Path | None, jdk: Path) -> list[str]:
    """The jars that Maven adds only when it runs the tests. `online` is the project, if Maven may download them."""
    found = []
    for coordinates in junit.missing_to_run(jars):
        group, name, version = coordinates.split(":")
        jar = repository.joinpath(*group.split("."), name, version, f"{name}-{version}.jar")
        if online and not jar.is_file():
            with suppress(Failed):
                fetch_with_maven(coordinates, online, jdk)
        found += [str(jar)] * jar.is_file()
    return found


def left_out(hidden: frozenset[Path], folder: str, names: list[str]) -> list[str]:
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
