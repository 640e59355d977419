"""The JavaScript adapter."""

import shutil
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.domain.language import Analyser, Reader
from jstc_tui.domain.suite import Suite
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.runner import JsRunner


class JavaScript:
    """Its parts are imported when first asked for, so that a screen can paint before the parsers load."""

    def __init__(self, host: Host, out: Path | None = None, runner: str | None = None) -> None:
        from jstc_tui.languages.javascript.analysis import JsAnalyser

        host = replace(host, runner=runner)
        self._host, self._out = host, out
        self.analyser: Analyser = JsAnalyser(host)
        self.runner = JsRunner(host)
        self._latest_suite = ExitStack()

    def reader(self, index: Index) -> Reader:
        from jstc_tui.languages.javascript.reading import JsReader

        return JsReader(index)

    def suites(self, index: Index) -> list[tuple[Suite, int]]:
        from jstc_tui.languages.javascript.suite import JsSuite

        self._latest_suite.close()
        suite = JsSuite(self._host, index, self.runner, self._out, self._host.runner)
        self._latest_suite.callback(suite.close)
        return [(suite, 0)]

    def close(self) -> None:
        self._latest_suite.close()
        self.runner.close()
        shutil.rmtree(self._host.scratch, ignore_errors=True)
