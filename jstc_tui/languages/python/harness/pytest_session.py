"""Starts the project's pytest with its settings, plugins and conftest files, on files that need not be saved yet."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from . import needs
from .loader import Project

# What `addopts` may ask for that has nothing to do with how a test runs: other processes, reports, a choice by the last
# run, and files that are no tests.
_SWITCHED_OFF: dict[str, object] = {
    **dict.fromkeys(("maxfail", "numprocesses", "reruns", "timeout"), 0),
    **dict.fromkeys(("cov_source", "tx", "doctestglob"), ()),
    **dict.fromkeys(("xmlpath", "htmlpath", "report_log", "allure_report_dir", "debug", "pastebin"), None),
    **dict.fromkeys(("lf", "failedfirst", "stepwise", "usepdb", "trace", "looponfail", "pyargs", "testmon"), False),
    **dict.fromkeys(("doctestmodules", "flake8", "mypy", "pylint", "black", "ruff", "ruff_format", "isort"), False),
    **dict.fromkeys(("json_report", "randomly_reorganize"), False),
    "dist": "no",
    "randomly_seed": 1,
}


def _at(parent: Any, path: str) -> dict[str, Any]:
    return {"path": Path(path)} if hasattr(parent, "path") else {"fspath": type(parent.fspath)(path)}  # pytest 6


def file_of(node: Any) -> str:
    """The one that holds its text."""
    module = node.getparent(pytest.Module) or node
    return str(getattr(module, "copy", None) or getattr(module, "path", None) or module.fspath)


class _Draft(pytest.Module):
    """A file of tests that pytest takes to be beside a file of the project, while its text is in `copy`."""

    copy = ""

    def _getobj(self) -> Any:
        return pytest.Module.from_parent(self.parent, nodeid=self.nodeid, **_at(self, self.copy)).obj


class _Drafts(pytest.File):
    """Is collected along with that file, or in the place of a conftest.py."""

    copies: dict[str, str]  # by the name that each will have

    def collect(self) -> Iterator[_Draft]:
        for name, copy in self.copies.items():
            draft = _Draft.from_parent(self, nodeid=name, **_at(self, file_of(self)))
            draft.copy = copy
            yield draft


class _Adapter:
    def __init__(self, paths: list[str], drafts: dict[str, dict[str, str]]) -> None:
        self._paths, self._drafts = paths, drafts
        self.error: BaseException | None = None

    def _settle(self, options: Any) -> None:
        vars(options).update({name: value for name, value in _SWITCHED_OFF.items() if hasattr(options, name)})
        options.file_or_dir = self._paths

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: Any, parser: Any, args: list[str]) -> Iterator[None]:
        self._settle(early_config.known_args_namespace)
        outcome: Any = yield
        if outcome.excinfo:
            self.error = outcome.excinfo[1].__cause__ or outcome.excinfo[1]
        unknown = parser.parse_known_and_unknown_args(args)[1]  # of plugins that are not installed
        args[:] = [word for word in args if word not in unknown]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> Iterator[None]:
        self._settle(config.option)
        config.args = self._paths
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(self, parent: Any) -> Iterator[None]:
        outcome: Any = yield
        for file in map(file_of, outcome.get_result()):
            if file in self._drafts:
                holder = _Drafts.from_parent(parent, **_at(parent, file))
                holder.copies = self._drafts[file]
                outcome.force_result([holder] if file.endswith("/conftest.py") else [*outcome.get_result(), holder])
                break


class Stepping:
    """For a plugin that runs tests one by one, with every hook and fixture but with no report."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> bool:
        self._reports = runtestprotocol(item, False, nextitem)
        return True

    def step(self, item: Any, following: Any) -> str:
        """Why it did not pass, if it did not."""
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        return next((last_line(report) for report in self._reports if not report.passed), "")


def last_line(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[-1])[:300]  # why it is skipped
    lines = str(crash.message).splitlines()[:1] if crash else report.longreprtext.strip().splitlines()[-1:]
    return "".join(lines)[:300] or "it fails"


def run(project: Project, plan: dict[str, Any], plugins: Sequence[object]) -> tuple[int, BaseException | None]:
    """Its exit code, and what a conftest.py raised. `Host.pytest_plan` says what a plan holds."""
    needs.withhold_files()
    adapter = _Adapter(plan["paths"], plan["drafts"])
    settings = {"cache_dir": tempfile.mkdtemp(), "log_file": os.devnull, "faulthandler_timeout": 0}
    options = [f"--override-ini={name}={value}" for name, value in {**settings, "required_plugins": ""}.items()]
    options += [f"--basetemp={tempfile.mkdtemp()}", f"--log-file={os.devnull}", "-q", "--tb=line", "--color=no"]
    options += ["--continue-on-collection-errors", "-Wignore::pytest.PytestConfigWarning"]
    with needs.supplied(project.start_settings):
        return int(pytest.main([*options, *plan["options"], *plan["paths"]], [adapter, *plugins])), adapter.error
