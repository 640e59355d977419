"""The Python adapter, for pytest.

`host` finds the project's interpreter, and `runner` drives the fork server of `harness/` in it.
"""

import shutil
from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.domain.language import Analyser, Reader
from jstc_tui.domain.suite import Suite
from jstc_tui.languages.python.analysis import PyAnalyser
from jstc_tui.languages.python.host import Host
from jstc_tui.languages.python.reading import PyReader
from jstc_tui.languages.python.runner import PyRunner
from jstc_tui.languages.python.suite import PySuite


class Python:
    def __init__(self, host: Host, out: Path | None = None) -> None:
        self._host, self._out = host, out
        analyser = PyAnalyser(host)
        self.analyser: Analyser = analyser
        self.runner = PyRunner(host, analyser.samples)

    def reader(self, index: Index) -> Reader:
        return PyReader(index)

    def suites(self, index: Index) -> list[tuple[Suite, int]]:
        return [(PySuite(self._host, index, self.runner, self._out), 0)]

    def close(self) -> None:
        self.runner.close()
        shutil.rmtree(self._host.scratch, ignore_errors=True)
