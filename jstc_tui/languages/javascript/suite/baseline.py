"""Runs the project's own tests under their real runner, and collects the goals that they reach."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.suite import Baseline
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.launching import Launcher, Plan
from jstc_tui.languages.javascript.own_runner import config_file, installed, last_words, own_runner, runner_in
from jstc_tui.languages.javascript.suite import runners
from jstc_tui.languages.javascript.suite.conventions import Conventions
from jstc_tui.languages.project_files import text_of

_SECONDS = 120


class OwnTests:
    def __init__(
        self, host: Host, index: Index, conventions: Conventions, manifest: Path, generated: Sequence[Path]
    ) -> None:
        self._host, self._conventions, self._manifest, self._generated = host, conventions, manifest, generated
        files = {conventions.root / test.file for test in index.tests} - {*generated}
        self._files = sorted(file for file in files if file.is_relative_to(conventions.project))

    @cached_property
    def runner(self) -> str:
        """Empty if there are no tests."""
        conventions = self._conventions
        if not self._files:
            return ""
        chosen = runner_in(conventions.test_script) or own_runner(self._host.project)
        return chosen or runners.written_for(text_of(self._files[0]), conventions)

    @property
    def plan(self) -> Plan:
        """The project's script and settings choose the files, if it has any for this runner."""
        is_set_up = self.runner == runner_in(self._conventions.test_script) or config_file(self._host.project, "mocha")
        if self.runner in ("jest", "vitest") or (self.runner == "mocha" and is_set_up):
            return Plan(own=True, skip=self._generated)
        return Plan({file: file for file in self._files})

    def measure(self, stop: Stop) -> Baseline:
        host, conventions, runner = self._host, self._conventions, self.runner
        if not runner:
            return Baseline()
        if runner in ("jest", "vitest") and not installed(host.project, runner):
            return Baseline(problem=f"they need {runner}, which is not installed. Run `npm install`.")
        jail = host.jail(self._manifest.parent, *self._files)
        scratch = jail.scratch.resolve()
        report = scratch / "report.json"
        env = {**conventions.tsx_settings, **runners.counting(self._manifest, scratch), "JSTC_REPORT": str(report)}
        jail = replace(jail, env={**jail.env, **env, "NO_COLOR": "1"})
        command, jail = Launcher(host, runner, conventions.compiles).launch(jail, self.plan, ["collect.cjs"])
        reporting = {
            "jest": ["--json", f"--outputFile={report}"],
            "vitest": ["--reporter=json", f"--outputFile={report}"],
            "mocha": ["--reporter", str(HARNESS / "tally.cjs")],
        }
        if runner == "node":  # each file in a process of its own, as its tests may expect
            command = [command[0], "--test", "--test-reporter=tap", "--test-force-exit", *map(str, self._files)]
        finished = host.sandbox.run([*command, *reporting.get(runner, [])], jail, _SECONDS, stop)
        passed, failed = _counts(report, finished.stdout)
        problem = ""
        if finished.ended != "exited":
            problem = f"they were stopped at the {finished.ended} limit."
        elif not passed and not failed:
            cause = last_words(finished.stderr, finished.stdout)
            problem = f"none ran under {runner}: {cause}"
        return Baseline(passed, failed, frozenset(runners.counted(scratch)), problem)


def _counts(report: Path, printed: str) -> tuple[int, int]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        counts = json.loads(report.read_bytes())
        return int(counts["numPassedTests"]), int(counts["numFailedTests"])
    totals = dict(re.findall(r"^# (pass|fail) (\d+)$", printed, re.MULTILINE))
    return int(totals.get("pass", 0)), int(totals.get("fail", 0))
