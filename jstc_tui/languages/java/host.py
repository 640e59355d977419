"""Where and how a project's Java runs."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.languages.java import junit
from jstc_tui.languages.java.build import Build
from jstc_tui.languages.java.source import normalised
from jstc_tui.languages.java.tools import Tools
from jstc_tui.sandbox import Jail, Sandbox

# A quick start matters more than peak speed.
JVM_OPTIONS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx768m")
CONSOLE = "junit-platform-console-standalone"  # which holds JUnit 4 and 5
_MOCKITO = ("mockito-core", "byte-buddy", "byte-buddy-agent", "objenesis")


def classpath(entries: Iterable[Path | str]) -> str:
    return os.pathsep.join(map(str, entries))


@dataclass(frozen=True)
class Host:
    project: Path
    tools: Tools
    build: Build
    sandbox: Sandbox
    scratch: Path  # removed when the language closes

    def read(self, path: Path | str) -> bytes:
        """One of the project's files, as plain UTF-8."""
        return self.normalised((self.project / path).read_bytes(), path)

    def normalised(self, content: bytes, path: Path | str) -> bytes:
        """The build states the encoding of Java files alone."""
        relative = os.path.relpath(self.project / path, self.project)
        stated = self.build.encoding_of(relative) if relative.endswith(".java") else ""
        return normalised(content, stated or "UTF-8", relative)

    def jail(self, *readable: Path) -> Jail:
        build = self.build
        libraries = map(Path, (*build.classpath, *build.processors, *build.generated, *build.processed))
        shown = (self.tools.jdk, self.tools.harness.parent, *libraries)
        return Jail(self.project, Path(tempfile.mkdtemp(dir=self.scratch)), (*shown, *readable))

    @property
    def lent_mockito(self) -> list[Path]:
        """jstc's jars of it, unless the project has its own."""
        has_own = any(Path(entry).name.startswith("mockito-") for entry in self.build.classpath)
        return [] if has_own else [self.tools.jars[artifact] for artifact in _MOCKITO]

    @property
    def agent(self) -> str:
        """Mockito would otherwise attach it through a socket, which the sandbox and newer JDKs object to."""
        return f"-javaagent:{self.tools.jars['byte-buddy-agent']}"

    def for_tests(self, entries: str) -> str:
        """The project's classpath with its own JUnit, or with jstc's where that is not whole."""
        classes, _, libraries = entries.partition(os.pathsep)
        console, jars = self.tools.jars[CONSOLE], [Path(entry).name for entry in self.build.classpath]
        has_jupiter = junit.has_jupiter(jars)
        before, after = [console] * (has_jupiter and not junit.can_launch(jars)), [console] * (not has_jupiter)
        return classpath(filter(None, [classes, *before, libraries, *after, *self.lent_mockito]))

    def java(self, jail: Jail, main: str, *options: str, runs_tests: bool = False) -> list[str]:
        """The command that runs a class of the harness. One that `runs_tests` loads JUnit and Mockito by itself."""
        apart = (CONSOLE, *_MOCKITO, "mockito-subclass") if runs_tests else ()
        jars = [jar for artifact, jar in self.tools.jars.items() if artifact not in apart]
        settings = ["-ea", "-Dfile.encoding=UTF-8", "-Djava.awt.headless=true", f"-Djava.io.tmpdir={jail.scratch}/tmp"]
        # Or Mockito refuses a JDK newer than itself. Tests go without, as they will under the project's command.
        settings += ["-Dnet.bytebuddy.experimental=true"] * (not runs_tests)
        java = str(self.tools.program("java"))
        settings += [*JVM_OPTIONS, *self.tools.sharing]
        return [java, *settings, *options, "-cp", classpath([self.tools.harness, *jars]), f"jstc.{main}"]
