"""The Java adapter, for JUnit 4 to 6 and Mockito.

`build` and `tools` find the classpath and the JDK, and `runner` drives the JVM of `harness/` with them.
"""

from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.domain.suite import Suite
from jstc_tui.languages.java.analysis import JavaAnalyser
from jstc_tui.languages.java.compiling import Compiler
from jstc_tui.languages.java.host import Host
from jstc_tui.languages.java.reading import JavaReader
from jstc_tui.languages.java.runner import JavaRunner
from jstc_tui.languages.java.suite import JavaSuite


class Java:
    def __init__(self, host: Host, out: Path | None = None) -> None:
        self._host, self._out = host, out
        compiler = Compiler(host)
        self.analyser = JavaAnalyser(host, compiler)
        self.runner = JavaRunner(host, self.analyser, compiler)

    def reader(self, index: Index) -> JavaReader:
        return JavaReader(self.analyser.catalogue, self.runner)

    def suites(self, index: Index) -> list[tuple[Suite, int]]:
        return [(JavaSuite(self._host, index, self.runner, self._out), 0)]

    def close(self) -> None:
        self.runner.close()
