"""Runs tests with the real pytest, and logs what happens to them as languages/trials.py reads it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any, TextIO

from . import contacts, guard, probes
from .loader import Project


class _Reporter:
    def __init__(self, out: TextIO, mode: str) -> None:
        self._out, self._mode, self._file = out, mode, ""

    def log(self, kind: str, detail: object = "", nodeid: str = "") -> None:
        """A test goes by its file and its name there, with a character between them that neither can hold."""
        ids = [f"{self._file}\0{nodeid.partition('::')[2]}"] if nodeid else []
        print(json.dumps([kind, ids, detail]), file=self._out, flush=True)

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self._mode == "reversed":
            items.reverse()

    def pytest_collectstart(self, collector: Any) -> None:
        self._file = str(getattr(collector, "path", None) or collector.fspath)

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.log("uncollected", [self._file, _last_line(report)])

    def pytest_runtest_protocol(self, item: Any) -> None:
        self._file = str(getattr(item, "path", None) or item.fspath)
        self.log("started", nodeid=item.nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self.log("failed", _last_line(report), report.nodeid)
        elif guard.faults and report.when == "call":
            self.log("unsafe", f"it {guard.faults[0]}", report.nodeid)
        elif report.passed and report.when == "call":
            self.log("passed", 1000 * report.duration, report.nodeid)
        guard.faults.clear()
        if report.when == "teardown":
            self.log("ended", nodeid=report.nodeid)
            self.reached()

    def reached(self) -> None:
        self.log("reached", sorted(set(probes.hits) - {-1}))
        probes.hits.clear()


def _last_line(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    lines = str(crash.message).splitlines()[:1] if crash else report.longreprtext.strip().splitlines()[-1:]
    return "".join(lines)[:300] or "it fails"


def main(mode: str, *arguments: str) -> None:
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
    with open(os.environ["JSTC_LOG"], "w", encoding="utf-8") as out:
        reporter = _Reporter(out, mode)
        code = pytest.main(list(arguments), [reporter, Guarding()])
        reporter.reached()
        reporter.log("exits", int(code))
    guard.real_exit(0)
