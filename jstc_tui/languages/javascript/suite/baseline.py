"""Runs the project's own tests under their real runner, and collects the goals that they reach."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.suite import Baseline
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.suite import runners
from jstc_tui.languages.javascript.suite.conventions import Conventions, config_file, installed, own_runner, runner_in
from jstc_tui.languages.project_files import text_of

_SECONDS = 120
_NOT_FOR_US = re.compile(r"-[wbp]|--(watch\w*|bail|parallel|coverage\S*|inspect\S*|check-leaks|ci)")


class OwnTests:
    def __init__(
        self, host: Host, index: Index, conventions: Conventions, manifest: Path, generated: Sequence[Path]
    ) -> None:
        self._host, self._conventions, self._manifest, self._generated = host, conventions, manifest, generated
        files = {conventions.root / test.file for test in index.tests} - {*generated}
        self._files = sorted(file for file in files if file.is_relative_to(conventions.project))

    def measure(self, stop: Stop) -> Baseline:
        if not self._files:
            return Baseline()
        host, conventions = self._host, self._conventions
        named = runner_in(conventions.test_script)
        runner = named or own_runner(host.project) or runners.written_for(text_of(self._files[0]), conventions)
        own_compiler = runner in ("jest", "vitest")
        if own_compiler and not installed(host.project, runner):
            return Baseline(problem=f"The project's tests need {runner}, which is not installed. Run `npm install`.")
        # The project's script and settings choose the files, if it has any for this runner.
        own_way = own_compiler or runner == named or config_file(host.project, runner) is not None
        own_loader = own_compiler or (own_way and runner == "mocha" and runners.loads_typescript(conventions))
        jail = host.jail(self._manifest.parent, *self._files)
        scratch = jail.scratch.resolve()
        report, counter = scratch / "report.json", runners.counter(replace(conventions, runner=runner))
        env = dict(re.findall(r"(?:^|\s)([A-Z_]+)=([\w./:-]+)(?=\s)", conventions.test_script)) | {
            **runners.preloading(host, [counter], conventions.compiles and not own_loader),
            **conventions.tsx_settings,
            **runners.counting(self._manifest, scratch),
            "JSTC_REPORT": str(report),
            "NO_COLOR": "1",
        }
        command = self._command(runner, own_way, scratch, report)
        finished = host.sandbox.run(command, replace(jail, env={**jail.env, **env}), _SECONDS, stop)
        passed, failed = _counts(report, finished.stdout)
        problem = ""
        if finished.ended != "exited":
            problem = f"The project's own tests were stopped at the {finished.ended} limit."
        elif not passed and not failed:
            cause = runners.last_words(finished.stderr, finished.stdout)
            problem = f"The project's own tests did not run under {runner}: {cause}"
        return Baseline(passed, failed, frozenset(runners.counted(scratch)), problem)

    def _command(self, runner: str, own_way: bool, scratch: Path, report: Path) -> list[str]:
        host, files, skipped = self._host, list(map(str, self._files)), list(map(str, self._generated))
        words = [w for w in runners.own_words(self._conventions.test_script, runner) if not _NOT_FOR_US.fullmatch(w)]
        match runner:
            case "jest":
                words += ["--testPathIgnorePatterns", "/node_modules/", *map(re.escape, skipped)] if skipped else []
                return [*runners.jest_words(host, scratch), "--json", f"--outputFile={report}", *words]
            case "vitest":
                settings = {"reporters": ["json"], "outputFile": str(report)}
                return [*runners.vitest_words(host, scratch, settings), *(f"--exclude={path}" for path in skipped)]
            case "node":
                return [str(host.node), "--test", "--test-reporter=tap", "--test-force-exit", *files]
        words += [word for path in skipped for word in ("--exclude", path)]
        chosen = words if own_way else ["--no-config", "--no-package", *files]
        return [*runners.program(host, "mocha"), *chosen, "--exit", "--reporter", str(HARNESS / "tally.cjs")]


def _counts(report: Path, printed: str) -> tuple[int, int]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        counts = json.loads(report.read_bytes())
        return int(counts["numPassedTests"]), int(counts["numFailedTests"])
    totals = dict(re.findall(r"^# (pass|fail) (\d+)$", printed, re.MULTILINE))
    return int(totals.get("pass", 0)), int(totals.get("fail", 0))
