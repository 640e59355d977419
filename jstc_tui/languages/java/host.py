"""Where and how a project's Java runs."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.languages.java.build import Build
from jstc_tui.languages.java.source import normalised
from jstc_tui.languages.java.tools import Tools
from jstc_tui.sandbox import Jail, Sandbox

# A quick start matters more than peak speed.
JVM_OPTIONS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx768m")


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
        shown = (self.tools.jdk, self.tools.harness.parent, *map(Path, (*self.build.classpath, *self.build.generated)))
        return Jail(self.project, Path(tempfile.mkdtemp(dir=self.scratch)), (*shown, *readable))

    def java(self, jail: Jail, main: str, *options: str, without: str = "") -> list[str]:
        """The command that runs a class of the harness, with all of its jars but the artifact `without`."""
        jars = [jar for artifact, jar in self.tools.jars.items() if artifact != without]
        settings = ["-ea", "-Dfile.encoding=UTF-8", "-Djava.awt.headless=true", f"-Djava.io.tmpdir={jail.scratch}/tmp"]
        settings.append("-Dnet.bytebuddy.experimental=true")  # or Mockito refuses a JDK newer than itself
        java = str(self.tools.program("java"))
        return [java, *JVM_OPTIONS, *settings, *options, "-cp", classpath([self.tools.harness, *jars]), f"jstc.{main}"]
