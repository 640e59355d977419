"""Runs tests with the real pytest, and logs what happens to them as languages/trials.py reads it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any, TextIO

import pytest

from . import contacts, guard, probes, pytest_session
from .errors import error_text
from .loader import Project
from .pytest_session import file_of, last_line


class _Reporter:
    def __init__(self, out: TextIO, mode: str) -> None:
        self._out, self._mode, self._file = out, mode, ""

    def log(self, kind: str, detail: object = "", nodeid: str = "") -> None:
        """A test goes by its file and its name there, with a character between them that neither can hold."""
        ids = [f"{self._file}\0{nodeid.partition('::')[2]}"] if nodeid else []
        print(json.dumps([kind, ids, detail]), file=self._out, flush=True)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self._mode == "reversed":
            items.reverse()

    def pytest_collectstart(self, collector: Any) -> None:
        self._file = file_of(collector)

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.log("uncollected", [self._file, last_line(report)])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> None:
        self._file = file_of(item)
        self.log("started", nodeid=item.nodeid)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self) -> Iterator[None]:
        # Reads were judged when the test was made, and pytest has many of its own.
        contacts.Guard.active = contacts.Guard.loading = self._mode != "measured"
        yield
        contacts.Guard.active = False

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self.log("failed", last_line(report), report.nodeid)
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


def main(mode: str, plan: str) -> None:
    """`mode` is "ordered" or "reversed" to confirm new tests, and "measured" for saved ones."""
    project = Project()
    guard.install()
    contacts.own.add(contacts.TEMPORARY)  # pytest makes each test's folder there
    with open(os.environ["JSTC_LOG"], "w", encoding="utf-8") as out, open(plan, encoding="utf-8") as file:
        reporter = _Reporter(out, mode)
        code, error = pytest_session.run(project, json.load(file), [reporter])
        reporter.reached()
        if error:
            reporter.log("unstarted", error_text(error))
        reporter.log("exits", code)
    guard.real_exit(0)
