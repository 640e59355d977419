"""One run of the real pytest, in the sandbox (harness/trial.py)."""

import json
import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.suite import Conditions, Files, Key, Trial
from jstc_tui.languages.python.host import Host
from jstc_tui.languages.python.runner import ZONES
from jstc_tui.languages.python.suite.reading import blocks_in
from jstc_tui.languages.splicing import encoded
from jstc_tui.languages.stall import Stall

_HANG_SECONDS = 60  # in one test
_SETTINGS = {"pytest.ini": "", "pyproject.toml": "[tool.pytest", "tox.ini": "[pytest]", "setup.cfg": "[tool:pytest]"}


@dataclass
class Report:
    """Tests go by their file and their name in it. The name is empty for a file that cannot be collected."""

    errors: dict[Key, str] = field(default_factory=dict)  # empty if it passed
    skipped: set[Key] = field(default_factory=set)
    hits: set[int] = field(default_factory=set)
    problem: str = ""  # why pytest did not get to its end


def settings_file(project: Path) -> Path | None:
    for name, section in _SETTINGS.items():
        if (file := project / name).is_file() and section in file.read_text(errors="replace"):
            return file
    return None


def run_files(host: Host, manifest: Path, files: Files, conditions: Conditions, stop: Stop) -> Trial:
    """Saved files are measured where they are, since an edited test may need its conftest.py."""
    folder, originals = Path(tempfile.mkdtemp(dir=host.scratch)), {}
    for number, (path, text) in enumerate(sorted(files.items())):
        is_saved = path.is_file() and path.read_text("utf-8-sig", "surrogateescape") == text
        copy = path if conditions.measured and is_saved else folder / f"test_jstc_{number:04}.py"
        if copy != path:
            copy.write_bytes(encoded(text))
        originals[copy] = path
    report = run_pytest(host, manifest, list(originals), conditions, stop)
    trial = Trial(covered=report.hits, problem=report.problem)
    names = {path: _names(text) for path, text in files.items()}
    for (copy, name), error in report.errors.items():
        path = originals.get(copy) or next(iter(files))  # a conftest.py that fails is no file of tests
        key = path, name if name in names[path] else name.partition("[")[0].partition("::")[0]
        if not name:
            trial.unloaded[path] = error.replace(str(copy), path.name)
        elif error:
            trial.failed.setdefault(key, error)
        elif (copy, name) not in report.skipped:
            trial.note_pass(key)
    return trial


def _names(text: str) -> set[str]:
    with suppress(SyntaxError):
        return {block.name for block in blocks_in(text)}
    return set()


def run_pytest(host: Host, manifest: Path, paths: Sequence[Path], conditions: Conditions, stop: Stop) -> Report:
    """The project's settings apply, but for the options that they add: those often write reports."""
    mode = "measured" if conditions.measured else "reversed" if conditions.elsewhere else "ordered"
    variation = ("measured", "ordered", "reversed").index(mode)
    env = {**conditions.env, "JSTC_MANIFEST": str(manifest), "TZ": ZONES[variation]}
    env["PYTHONHASHSEED"] = str(7 * variation)
    if not conditions.measured:
        env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    jail = host.jail(manifest.parent, *{path.parent for path in paths}, env=env)
    jail = replace(jail, shows_ignored=conditions.shows_ignored)
    settings = settings_file(host.project) or Path(os.devnull)
    root = host.project if conditions.measured else paths[0].parent
    options = ["-c", settings, "--rootdir", root, "-o", "addopts=", "-o", "required_plugins=", "-p", "no:cacheprovider"]
    options += ["--confcutdir", root]  # or pytest lists every folder above, which Landlock forbids
    options += ["-q", "--tb=line", "--continue-on-collection-errors", "-W", "ignore::pytest.PytestConfigWarning"]
    options += ["--color=no", *([] if conditions.measured else ["--noconftest", "--assert=plain"])]
    log = jail.scratch / "report"
    log.touch()
    stall = Stall(log, _HANG_SECONDS, lambda: any("started" in entry for entry in _entries(log)[-1:]))
    try:
        done = host.sandbox.run(
            host.command("trial", log, mode, *options, *paths), jail, LONGEST_RUN, lambda: stop() or stall()
        )
    except Cancelled:
        if stop():
            raise
        return _report(log, "a test does not finish")
    if done.ended == "timeout":
        return _report(log, f"pytest did not finish in {LONGEST_RUN:g} s")
    cause = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2][:300]
    return _report(log, cause if done.ended == "exited" and cause else f"pytest ended early ({done.ended})")


def _entries(log: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in log.read_text().split("\n")[:-1]]


def _report(log: Path, problem: str) -> Report:
    """`problem` stands unless pytest got to its end."""
    report = Report(problem=problem)
    for entry in _entries(log):
        report.hits.update(entry.get("hits", ()))
        if "test" in entry:
            key = Path(entry["file"]), entry["test"]
            report.errors[key] = entry["error"]
            report.skipped |= {key} if entry.get("skipped") else set()
        if entry.get("ended") in (0, 1, 5):
            report.problem = ""
    return report
