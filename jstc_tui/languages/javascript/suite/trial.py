"""One run of files of tests under the real runner, and who is to blame for what it showed."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.suite import Conditions, Files, Key, Trial
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.suite import runners
from jstc_tui.languages.javascript.suite.conventions import Conventions, in_module_scope, installed
from jstc_tui.languages.javascript.suite.places import TEST_FILE
from jstc_tui.languages.javascript.suite.script import Script
from jstc_tui.languages.javascript.suite.staging import staged
from jstc_tui.languages.splicing import encoded
from jstc_tui.languages.stall import Stall
from jstc_tui.sandbox import Finished

_ELSEWHERE = {
    "TZ": "Pacific/Kiritimati",
    "LANG": "de_DE.UTF-8",
    "LC_ALL": "de_DE.UTF-8",
    "JSTC_CLOCK_SHIFT": str((403 * 24 + 7) * 3_600_000 + 1_234_567),
}
_SILENT = "the test runner stopped responding"
_STALL_SECONDS = 1.5  # beyond the runner's timeout, which a busy loop defeats
_MEASURED_SECONDS = 10.0  # for one test, since counting slows it down

_Event = tuple[str, list[str], str]


@dataclass
class Trials:
    host: Host
    conventions: Conventions
    lingers: bool = False  # a test leaves a timer or a server running

    def run(self, files: Files, conditions: Conditions, manifest: Path | None, stop: Stop) -> Trial:
        """Each file runs under the runner that it was written for. With a manifest, its goals are counted."""
        whole = Trial()
        tests = {path: text for path, text in files.items() if TEST_FILE.fullmatch(path.name)}
        companions = {path: text for path, text in files.items() if path not in tests}
        by_runner: dict[str, dict[Path, Script]] = {}
        for path, text in tests.items():
            runner = runners.written_for(text, self.conventions)
            if runner in ("jest", "vitest") and not installed(self.host.project, runner):
                whole.unloaded[path] = f"it needs {runner}, which is not installed"
            elif script := Script.parsed(path, text):
                by_runner.setdefault(runner, {})[path] = script
            else:
                whole.unloaded[path] = "it has a syntax error"
        for runner, scripts in by_runner.items():
            self._run(replace(self.conventions, runner=runner), scripts, companions, conditions, manifest, stop, whole)
        return whole

    def _run(
        self,
        conventions: Conventions,
        scripts: Mapping[Path, Script],
        companions: Files,
        conditions: Conditions,
        manifest: Path | None,
        stop: Stop,
        trial: Trial,
    ) -> None:
        host, runner = self.host, conventions.runner
        jail = host.jail(*{path.parent for path in scripts}, *([manifest.parent] if manifest else []))
        scratch = jail.scratch.resolve()
        copies = _stage(conventions, scripts, companions, conditions.elsewhere, scratch / "suite")
        log = scratch / "log"
        log.touch()
        timeout = _MEASURED_SECONDS if conditions.measured else runners.TIMEOUT_SECONDS[runner]
        counter = [runners.counter(conventions)] if manifest else []
        env = {
            **conditions.env,
            **runners.preloading(host, [*counter, "confirm.cjs"], conventions.needs_tsx),
            **conventions.tsx_settings,
            **(runners.counting(manifest, scratch) if manifest else {}),
            "JSTC_LOG": str(log),
            "JSTC_RUNNER_CACHE": str(scratch / "cache"),
            # A little less than the runner's own, so that the blame is logged first.
            "JSTC_TIMEOUT": str(int(timeout * 900)),
        }
        if conditions.elsewhere:
            env |= _ELSEWHERE | {"JSTC_FOLDER": str(_mirror(host.project, scratch / "elsewhere"))}
        jail = replace(jail, env={**jail.env, **env}, shows_ignored=conditions.shows_ignored)
        stall = Stall(log, timeout + _STALL_SECONDS, lambda: any(e[0] == "started" for e in _events(log)[-1:]))
        finished = None
        with suppress(Cancelled):
            command = runners.confirming(host, runner, scratch, list(copies.values()), timeout)
            finished = host.sandbox.run(command, jail, LONGEST_RUN, lambda: stop() or stall())
        if stop():
            raise Cancelled
        events = _events(log)
        keys = {
            f"{copies[path].name} {position}": (path, name)
            for path, script in scripts.items()
            for position, name in enumerate(script.tests)
        }
        _judge(trial, events, keys, copies, finished, runner)
        trial.covered |= runners.counted(scratch)
        self.lingers |= any(event == "lingers" for event, _, _ in events)


def _stage(
    conventions: Conventions, scripts: Mapping[Path, Script], companions: Files, in_reverse: bool, folder: Path
) -> dict[Path, Path]:
    """Gives the copy of each file of tests, in the order in which they are to run."""
    folder.mkdir()
    (folder / "package.json").write_text(json.dumps({"type": "module"} if conventions.prefers_import else {}))
    # Packages resolve as they would from the project.
    own = installed(conventions.project, conventions.runner)
    nearest = (above / "node_modules" for above in (conventions.project, *conventions.project.parents))
    if modules := next((modules for modules in nearest if modules.is_dir()), None):
        (folder / "node_modules").symlink_to(modules)
    if own and own.parent != modules:
        (folder.parent / "node_modules").symlink_to(own.parent)
    moved = {path: folder / f"{number}-{path.name}" for number, path in enumerate(companions)}
    for path, text in companions.items():
        moved[path].write_bytes(encoded(text))
    copies = {}
    for number, path in enumerate(sorted(scripts, reverse=in_reverse)):
        suffix = path.suffix
        if suffix == ".js" and (conventions.runner == "vitest" or in_module_scope(path.parent)):
            suffix = ".mjs"
        elif suffix == ".js" and not scripts[path].tree.find("import_statement"):  # else Jest has to compile it
            suffix = ".cjs"
        copies[path] = copy = folder / f"{number:04}.test{suffix}"
        copy.write_bytes(encoded(staged(scripts[path], path, copy, moved, conventions, in_reverse)))
    return copies


def _mirror(project: Path, folder: Path) -> Path:
    """Another working directory, in which relative paths still lead to the project's files."""
    folder.mkdir()
    for entry in project.resolve().iterdir():
        (folder / entry.name).symlink_to(entry)
    return folder


def _events(log: Path) -> list[_Event]:
    events = []
    for line in log.read_bytes().splitlines():
        with suppress(ValueError):  # the last line of a killed process may be cut short
            event, ids, detail = json.loads(line)
            events.append((event, ids, detail))
    return events


def _judge(
    trial: Trial,
    events: list[_Event],
    keys: Mapping[str, Key],
    copies: Mapping[Path, Path],
    finished: Finished | None,
    runner: str,
) -> None:
    """`finished` is None after a stall."""
    loaded = set()
    last: list[Key] = []
    running = disturbed = False
    for event, ids, detail in events:
        tests = [keys[id] for id in ids if id in keys]
        if event in ("started", "ended"):
            last, running = tests, event == "started"
        elif event == "passed":
            trial.note_pass(tests[0], float(detail) / 1000)
        elif event == "loaded":
            loaded.add(detail)
        elif event != "failed":
            trial.misbehaved = dict.fromkeys(tests, detail) | trial.misbehaved
            disturbed |= event == "late" and bool(tests)
        elif not disturbed:  # after an uncaught error, a runner abandons whichever test it was in
            trial.failed = dict.fromkeys(tests, detail) | trial.failed
    if finished and finished.ended == "timeout":
        trial.problem = f"{runner} did not finish in {LONGEST_RUN:g} s"
        return
    if finished is None or (running and not disturbed):
        ended = "does not finish in time" if finished is None else "ends the test process"
        trial.misbehaved = dict.fromkeys(last, f"it {ended}") | trial.misbehaved
    # Mocha and node:test load every file first, and give up at the first that fails.
    unloaded = [path for path, copy in copies.items() if copy.name not in loaded]
    if finished is None or finished.code or unloaded:
        trial.problem = runners.last_words(finished.stderr, finished.stdout) if finished else _SILENT
        if runner in ("mocha", "node") or not (running or finished is None):
            trial.unloaded |= dict.fromkeys(unloaded[:1] if runner in ("mocha", "node") else unloaded, trial.problem)
