"""Tries the tests on disk against mutants, under their real runner: see harness/runners/mutants.cjs."""

import json
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.suite import Files
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.launching import Launcher, Plan
from jstc_tui.languages.javascript.suite import runners
from jstc_tui.languages.javascript.suite.baseline import OwnTests
from jstc_tui.languages.javascript.suite.conventions import Conventions
from jstc_tui.languages.javascript.suite.trial import sorted_by_runner, stage

_HANG_SECONDS = 12  # in code that no step limit sees, such as a regular expression
Event = tuple[str, list[int]]


class Kills:
    """A mutant is left out if a test reaches it that cannot be repeated, or if it runs as its module loads."""

    def __init__(self, host: Host, conventions: Conventions, manifest: Path, own: OwnTests) -> None:
        self._host, self._conventions, self._manifest, self._own = host, conventions, manifest, own

    def judge(self, generated: Files, mutants: Sequence[int], stop: Stop) -> dict[int, bool]:
        by_runner, companions, _ = sorted_by_runner(self._conventions, generated)
        killed: set[int] = set()
        untried: set[int] = set()
        for runner in dict.fromkeys([*filter(None, [self._own.runner]), *by_runner]):
            conventions, scripts = replace(self._conventions, runner=runner), by_runner.get(runner, {})

            def plan(scratch: Path) -> Plan:
                own = self._own.plan if runner == self._own.runner else Plan()  # noqa: B023
                copies = stage(conventions, scripts, companions, scratch / "suite", watched=False)  # noqa: B023
                return replace(own, files={**own.files, **{copy: path for path, copy in copies.items()}})

            while alive := [mutant for mutant in mutants if mutant not in killed]:
                events, is_whole = self._run(conventions, plan, [path.parent for path in scripts], alive, stop)
                killed.update(mutant for kind, ids in events if kind == "killed" for mutant in ids)
                untried.update(mutant for kind, ids in events if kind == "untried" for mutant in ids)
                if stop() or not events or events[-1][0] != "started":
                    untried.update([] if is_whole and any(kind == "passed" for kind, _ in events) else alive)
                    break
                killed.update(events[-1][1])  # it hung, or ended the process
        return {mutant: mutant in killed for mutant in mutants if mutant in killed or mutant not in untried}

    def _run(
        self,
        conventions: Conventions,
        plan: Callable[[Path], Plan],
        folders: Sequence[Path],
        mutants: Sequence[int],
        stop: Stop,
    ) -> tuple[list[Event], bool]:
        """What happened, and whether the runner came to its end."""
        jail = self._host.jail(self._manifest.parent, *folders, env=conventions.tsx_settings)
        scratch = jail.scratch.resolve()
        log = scratch / "log"
        log.touch()
        jail = replace(jail, env={**jail.env, **runners.counting(self._manifest, scratch), "JSTC_LOG": str(log)})
        launcher = Launcher(self._host, conventions.runner, conventions.compiles)
        command, jail = launcher.launch(jail, replace(plan(scratch), mutants=mutants), ["collect.cjs"])

        def hangs() -> bool:
            is_still = time.time() - log.stat().st_mtime > _HANG_SECONDS
            return is_still and any(kind == "started" for kind, _ in _events(log)[-1:])

        is_whole = False
        with suppress(Cancelled):
            is_whole = self._host.sandbox.run(command, jail, LONGEST_RUN, lambda: stop() or hangs()).ended == "exited"
        return _events(log), is_whole


def _events(log: Path) -> list[Event]:
    events = []
    for line in log.read_bytes().splitlines():
        with suppress(ValueError):  # the last line of a killed process may be cut short
            kind, mutants = json.loads(line)
            events.append((kind, mutants))
    return events
