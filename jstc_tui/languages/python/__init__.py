"""The Python adapter, for pytest.

`environments` finds the project's interpreter and `pytest_settings` its set-up. `host` starts the parts of `harness/`
with both, and `runner` drives the fork server among them.
"""

import shutil
from collections.abc import Iterable

from jstc_tui.domain.code import Index
from jstc_tui.domain.language import Analyser, Reader
from jstc_tui.domain.suite import Suite
from jstc_tui.languages.load_settings import LoadSettings
from jstc_tui.languages.python.analysis import PyAnalyser
from jstc_tui.languages.python.host import Host
from jstc_tui.languages.python.reading import PyReader
from jstc_tui.languages.python.runner import PyRunner
from jstc_tui.languages.python.suite import PySuite


class Python:
    def __init__(self, host: Host, settings: Iterable[str] = ()) -> None:
        self._host = host
        analyser = PyAnalyser(host, LoadSettings(host.project, settings))
        self.analyser: Analyser = analyser
        self.runner = PyRunner(host, analyser.samples)

    def reader(self, index: Index) -> Reader:
        return PyReader(index)

    def suites(self, index: Index) -> list[tuple[Suite, int]]:
        return [(PySuite(self._host, index, self.runner), 0)]

    def close(self) -> None:
        self.runner.close()
        shutil.rmtree(self._host.scratch, ignore_errors=True)
