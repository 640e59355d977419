"""One run of files of tests under the real runner, watched by harness/confirm.cjs."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.suite import Conditions, Files, Trial
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.launching import Launcher, Plan
from jstc_tui.languages.javascript.own_runner import installed, last_words
from jstc_tui.languages.javascript.suite import runners
from jstc_tui.languages.javascript.suite.conventions import Conventions, in_module_scope
from jstc_tui.languages.javascript.suite.places import TEST_FILE
from jstc_tui.languages.javascript.suite.script import Script
from jstc_tui.languages.javascript.suite.staging import relocated, staged
from jstc_tui.languages.splicing import encoded
from jstc_tui.languages.trials import LoggedRun, run_logged, under

_ELSEWHERE = {
    "TZ": "Pacific/Kiritimati",
    "LANG": "de_DE.UTF-8",
    "LC_ALL": "de_DE.UTF-8",
    "JSTC_CLOCK_SHIFT": str((403 * 24 + 7) * 3_600_000 + 1_234_567),
}
_LATE_MOCK = re.compile(r"require\(['\"]\.[\s\S]*\bjest\.mock\(")
_STALL_SECONDS = 1.5  # beyond the runner's timeout, which a busy loop defeats
_MEASURED_SECONDS = 10.0  # for one test, since counting slows it down


@dataclass
class Trials:
    host: Host
    conventions: Conventions
    lingers: bool = False  # a test leaves a timer or a server running

    def run(self, files: Files, conditions: Conditions, manifest: Path | None, stop: Stop) -> Trial:
        """Each file runs under the runner that it was written for. With a manifest, its goals are counted."""
        by_runner, companions, unloaded = sorted_by_runner(self.conventions, files)
        whole = Trial(unloaded=unloaded)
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
        copies = stage(conventions, scripts, companions, scratch / "suite", conditions.elsewhere)
        timeout = _MEASURED_SECONDS if conditions.measured else runners.TIMEOUT_SECONDS[runner]
        env = {
            **conventions.tsx_settings,
            **(runners.counting(manifest, scratch) if manifest else {}),
            "JSTC_RUNNER_CACHE": str(scratch / "cache"),
            # A little less than the runner's own, so that the blame is logged first.
            "JSTC_TIMEOUT": str(int(timeout * 900)),
        }
        if conditions.elsewhere:
            env |= _ELSEWHERE | {"JSTC_FOLDER": str(_mirror(host.project, scratch / "elsewhere"))}
        plan = Plan({copy: path for path, copy in copies.items()}, timeout=int(1000 * timeout))
        preloads = ["collect.cjs", "confirm.cjs"] if manifest else ["confirm.cjs"]
        command, jail = Launcher(host, runner, conventions.compiles).launch(
            under(conditions, jail, env), plan, preloads
        )
        run = run_logged(runner, host.sandbox, command, jail, stop, timeout + _STALL_SECONDS)
        keys = {
            f"{copies[path].name} {position}": (path, name)
            for path, script in scripts.items()
            for position, name in enumerate(script.tests)
        }
        run.add_to(trial, keys.get)
        _note_ending(trial, run, copies)
        trial.covered |= runners.counted(scratch)
        self.lingers |= bool(run.details("lingers"))


def sorted_by_runner(
    conventions: Conventions, files: Files
) -> tuple[dict[str, dict[Path, Script]], Files, dict[Path, str]]:
    """The tests that can run, their companions, and why the others cannot."""
    tests = {path: text for path, text in files.items() if TEST_FILE.fullmatch(path.name)}
    by_runner: dict[str, dict[Path, Script]] = {}
    unloaded = {}
    for path, text in tests.items():
        runner = runners.written_for(text, conventions)
        if runner in ("jest", "vitest") and not installed(conventions.project, runner):
            unloaded[path] = f"it needs {runner}, which is not installed"
        elif script := Script.parsed(path, text):
            by_runner.setdefault(runner, {})[path] = script
        else:
            unloaded[path] = "it has a syntax error"
    return by_runner, {path: text for path, text in files.items() if path not in tests}, unloaded


def stage(
    conventions: Conventions,
    scripts: Mapping[Path, Script],
    companions: Files,
    folder: Path,
    in_reverse: bool = False,
    watched: bool = True,
) -> dict[Path, Path]:
    """Gives the copy of each file of tests, in the order in which they are to run."""
    folder.mkdir()
    (folder / "package.json").write_text(json.dumps({"type": "module"} if conventions.prefers_import else {}))
    # Packages resolve as they would from the project.
    own = installed(conventions.project, conventions.runner)
    nearest = (above / "node_modules" for above in (conventions.project, *conventions.project.parents))
    if modules := next((modules for modules in nearest if modules.is_dir()), None):
        (folder / "node_modules").symlink_to(modules)
    # A workspace hoists its runner, and packages such as supertest, to a folder above.
    if hoisted := own.parent if own and own.parent != modules else next(filter(Path.is_dir, nearest), None):
        (folder.parent / "node_modules").symlink_to(hoisted)
    moved = {path: folder / f"{number}-{path.name}" for number, path in enumerate(companions)}
    for path, text in companions.items():
        moved[path].write_bytes(encoded(text))
    copies = {}
    for number, path in enumerate(sorted(scripts, reverse=in_reverse)):
        suffix = path.suffix
        if suffix == ".js" and (conventions.runner == "vitest" or in_module_scope(path.parent)):
            suffix = ".mjs"
        elif suffix == ".js" and not _needs_compiling(scripts[path]):
            suffix = ".cjs"
        copies[path] = copy = folder / f"{number:04}.test{suffix}"
        where = scripts[path], path, copy, moved, conventions
        copy.write_bytes(encoded(staged(*where, in_reverse) if watched else relocated(*where)))
    return copies


def _needs_compiling(script: Script) -> bool:
    """By Jest, which also moves a `jest.mock` above the `require` of a source."""
    return bool(script.tree.find("import_statement") or _LATE_MOCK.search(script.source))


def _mirror(project: Path, folder: Path) -> Path:
    """Another working directory, in which relative paths still lead to the project's files."""
    folder.mkdir()
    for entry in project.resolve().iterdir():
        (folder / entry.name).symlink_to(entry)
    return folder


def _note_ending(trial: Trial, run: LoggedRun, copies: Mapping[Path, Path]) -> None:
    """Why the runner did not end well, and which files did not load."""
    loaded, finished = run.details("loaded"), run.finished
    unloaded = [path for path, copy in copies.items() if copy.name not in loaded]
    if run.interruption:
        trial.problem = run.interruption
    elif finished and (finished.code or unloaded):
        trial.problem = last_words(finished.stderr, finished.stdout)
    if run.is_overdue:
        return
    if run.runner in ("mocha", "node"):  # They load every file first, and give up at the first that fails.
        trial.unloaded |= dict.fromkeys(unloaded[:1], trial.problem)
    elif not run.ended_in_a_test:
        trial.unloaded |= dict.fromkeys(unloaded, trial.problem)
