"""Runs tests with the real pytest, and writes one line of JSON for each as it starts and ends."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, TextIO

from . import contacts, guard, probes
from .loader import Project


class _Reporter:
    def __init__(self, out: TextIO, mode: str) -> None:
        self._out, self._mode, self._file = out, mode, ""

    def say(self, **fields: object) -> None:
        print(json.dumps(fields), file=self._out, flush=True)

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self._mode == "reversed":
            items.reverse()

    def pytest_collectstart(self, collector: Any) -> None:
        self._file = str(getattr(collector, "path", None) or collector.fspath)

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.say(file=self._file, test="", error=_last_line(report))

    def pytest_runtest_protocol(self, item: Any) -> None:
        self._file = str(getattr(item, "path", None) or item.fspath)
        self._judge(item.nodeid, "it does not finish", started=True)

    def _judge(self, nodeid: str, error: str, **more: object) -> None:
        self.say(file=self._file, test=nodeid.partition("::")[2], error=error, **more)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self._judge(report.nodeid, _last_line(report))
        elif report.when == "call" or report.skipped:
            self._judge(report.nodeid, f"it {guard.faults[0]}" if guard.faults else "", skipped=report.skipped)
        guard.faults.clear()
        if self._mode == "measured" and report.when == "teardown":
            self.reached()

    def reached(self) -> None:
        self.say(hits=sorted(set(probes.hits) - {-1}))
        probes.hits.clear()


def _last_line(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    lines = str(crash.message).splitlines()[:1] if crash else report.longreprtext.strip().splitlines()[-1:]
    return "".join(lines)[:300] or "it fails"


def main(report: str, mode: str, *arguments: str) -> None:
    """`mode` is "ordered" or "reversed" to confirm new tests, and "measured" for saved ones."""
    Project()
    import pytest

    class Guarding:
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_call(self) -> Iterator[None]:
            # Reads were judged when the test was made, and pytest has many of its own.
            contacts.Guard.active = contacts.Guard.loading = mode != "measured"
            yield
            contacts.Guard.active = False

    guard.install()
    contacts.own.add(contacts.TEMPORARY)  # pytest makes each test's folder there
    with open(report, "w", encoding="utf-8") as out:
        reporter = _Reporter(out, mode)
        code = pytest.main(list(arguments), [reporter, Guarding()])
        reporter.reached()
        reporter.say(ended=int(code))
    guard.real_exit(0)
