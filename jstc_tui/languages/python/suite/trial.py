"""One run of the real pytest, in the sandbox (harness/trial.py)."""

import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.suite import Conditions, Files, Key, Trial
from jstc_tui.languages.project_files import text_of
from jstc_tui.languages.python.host import Host
from jstc_tui.languages.python.runner import ZONES
from jstc_tui.languages.python.suite.blocks import blocks_in
from jstc_tui.languages.splicing import encoded
from jstc_tui.languages.trials import run_logged, under

_Keying = Callable[[Path, str], Key]  # from the file and the name that pytest reports
_ENDED_WELL = {0, 1, 5}  # pytest's exit codes: all passed, some failed, there are none
_SETTINGS = {"pytest.ini": "", "pyproject.toml": "[tool.pytest", "tox.ini": "[pytest]", "setup.cfg": "[tool:pytest]"}


def settings_file(project: Path) -> Path | None:
    files = ((project / name, section) for name, section in _SETTINGS.items())
    return next((file for file, section in files if file.is_file() and section in text_of(file)), None)


def run_files(host: Host, manifest: Path, files: Files, conditions: Conditions, stop: Stop) -> Trial:
    """Saved files are measured where they are, since an edited test may need its conftest.py."""
    folder, originals = Path(tempfile.mkdtemp(dir=host.scratch)), {}
    for number, (path, text) in enumerate(sorted(files.items())):
        is_saved = path.is_file() and path.read_text("utf-8-sig", "surrogateescape") == text
        copy = path if conditions.measured and is_saved else folder / f"test_jstc_{number:04}.py"
        if copy != path:
            copy.write_bytes(encoded(text))
        originals[copy] = path
    names = {path: _names(text) for path, text in files.items()}

    def key_of(copy: Path, name: str) -> Key:
        """A conftest.py that fails is no file of tests, so the first takes the blame."""
        path = originals.get(copy) or next(iter(files))
        return path, name if name in names[path] else name.partition("[")[0].partition("::")[0]

    return run_pytest(host, manifest, list(originals), conditions, stop, key_of)


def _names(text: str) -> set[str]:
    with suppress(SyntaxError):
        return {block.name for block in blocks_in(text)}
    return set()


def run_pytest(
    host: Host, manifest: Path, paths: Sequence[Path], conditions: Conditions, stop: Stop, key_of: _Keying
) -> Trial:
    """The project's settings apply, but for the options that they add: those often write reports."""
    mode = "measured" if conditions.measured else "reversed" if conditions.elsewhere else "ordered"
    variation = ("measured", "ordered", "reversed").index(mode)
    env = {"JSTC_MANIFEST": str(manifest), "TZ": ZONES[variation], "PYTHONHASHSEED": str(7 * variation)}
    if not conditions.measured:
        env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    jail = under(conditions, host.jail(manifest.parent, *{path.parent for path in paths}), env)
    settings = settings_file(host.project) or Path(os.devnull)
    root = host.project if conditions.measured else paths[0].parent
    options = ["-c", settings, "--rootdir", root, "-o", "addopts=", "-o", "required_plugins=", "-p", "no:cacheprovider"]
    options += ["--confcutdir", root]  # or pytest lists every folder above, which Landlock forbids
    options += ["-q", "--tb=line", "--continue-on-collection-errors", "-W", "ignore::pytest.PytestConfigWarning"]
    options += ["--color=no", *([] if conditions.measured else ["--noconftest", "--assert=plain"])]
    run = run_logged("pytest", host.sandbox, host.command("trial", mode, *options, *paths), jail, stop)
    trial = Trial(covered=set().union(*run.details("reached")), problem=run.interruption)
    for file, why in run.details("uncollected"):
        path, _ = key_of(Path(file), "")
        trial.unloaded[path] = why.replace(file, path.name)
    run.add_to(trial, lambda id: key_of(Path(id.partition("\0")[0]), id.partition("\0")[2]))
    if (done := run.finished) and not run.interruption and _ENDED_WELL.isdisjoint(run.details("exits")):
        cause = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2][:300]
        trial.problem = cause if done.ended == "exited" and cause else f"pytest ended early ({done.ended})"
    return trial
