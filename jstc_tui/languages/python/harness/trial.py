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
        self._out, self._mode, self._file, self._row = out, mode, "", ""

    def log(self, kind: str, detail: object = "", nodeid: str = "") -> None:
        """A test goes by its file, its name there and its row, with a character between them that none can hold."""
        ids = [f"{self._file}\0{nodeid.partition('::')[2]}\0{self._row}"] if nodeid else []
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
        self._file, self._row = file_of(item), _row_of(item)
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


def _row_of(item: Any) -> str:
    """Its position in its function's table, if that has one. Its id says little: pytest and plugins make those up."""
    tables = [mark.args for mark in item.own_markers if mark.name == "parametrize" and len(mark.args) == 2]
    if len(tables) != 1 or not isinstance(tables[0][1], list) or not hasattr(item, "callspec"):
        return ""
    names, rows = tables[0]
    columns = names.replace(",", " ").split() if isinstance(names, str) else names
    given = [id(item.callspec.params.get(column)) for column in columns]
    for position, row in enumerate(rows):
        is_bare = isinstance(names, str) and len(columns) == 1
        cells = row.values if isinstance(row, type(pytest.param())) else [row] if is_bare else row
        if list(map(id, cells)) == given:
            return str(position)
    return ""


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
