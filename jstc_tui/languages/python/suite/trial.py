"""Runs of the project's pytest in the sandbox: of tests (harness/trial.py), and against mutants (strength.py)."""

import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from jstc_tui.domain.errors import Cancelled, Stop
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.suite import Conditions, Files, Key, Trial
from jstc_tui.languages.project_files import text_of
from jstc_tui.languages.python.host import Host
from jstc_tui.languages.python.runner import ZONES
from jstc_tui.languages.splicing import encoded
from jstc_tui.languages.trials import run_logged, under
from jstc_tui.sandbox import Jail

_Keying = Callable[[Path, str, str], Key]  # from the file, the name that pytest reports, and any row's position
_ENDED_WELL = {0, 1, 5}  # pytest's exit codes: all passed, some failed, there are none


def placed(host: Host, files: Files) -> dict[Path, Path]:
    """For each file to run, the path that it stands for. One that is saved runs where it is."""
    folder, originals = Path(tempfile.mkdtemp(dir=host.scratch)), {}
    for number, (path, text) in enumerate(sorted(files.items())):
        is_saved = path.is_file() and path.read_text("utf-8-sig", "surrogateescape") == text
        copy = path if is_saved else folder / f"test_jstc_{number:04}.py"
        if copy != path:
            copy.write_bytes(encoded(text))
        originals[copy] = path
    return originals


def kills(
    host: Host, manifest: Path, files: Mapping[Path, Path], mutants: Sequence[int], stop: Stop
) -> dict[int, bool]:
    jail = _jail(host, manifest, files)
    plan = {**host.pytest_plan(files, ["--assert=plain"]), "mutants": mutants}
    (jail.scratch / "plan.json").write_text(json.dumps(plan))
    with suppress(Cancelled):
        host.sandbox.run(host.command("strength", jail.scratch), jail, LONGEST_RUN, stop)
    verdicts = map(str.split, text_of(jail.scratch / "verdicts").split("\n")[:-1])
    return {int(mutant): is_killed == "1" for mutant, is_killed in verdicts}


def _jail(host: Host, manifest: Path, files: Mapping[Path, Path]) -> Jail:
    outside = {file.parent for file in files if not file.is_relative_to(host.project)}
    return host.jail(manifest.parent, *outside, env={"JSTC_MANIFEST": str(manifest)})


def run_pytest(
    host: Host, manifest: Path, files: Mapping[Path, Path], conditions: Conditions, stop: Stop, key_of: _Keying
) -> Trial:
    mode = "measured" if conditions.measured else "reversed" if conditions.elsewhere else "ordered"
    variation = ("measured", "ordered", "reversed").index(mode)
    env = {"TZ": ZONES[variation], "PYTHONHASHSEED": str(7 * variation)}
    jail = under(conditions, _jail(host, manifest, files), env)
    plan = jail.scratch / "plan.json"
    plan.write_text(json.dumps(host.pytest_plan(files, [] if conditions.measured else ["--assert=plain"])))
    with host.keeping_bytecode(jail) as jail:
        run = run_logged("pytest", host.sandbox, host.command("trial", mode, plan), jail, stop)
    trial = Trial(covered=set().union(*run.details("reached")), problem=run.interruption)
    for file, why in run.details("uncollected"):
        path, _ = key_of(Path(file), "", "")
        trial.unloaded[path] = why.replace(file, path.name)
    run.add_to(trial, lambda id: key_of(Path(id.partition("\0")[0]), *id.split("\0")[1:]))
    if (done := run.finished) and not run.interruption and _ENDED_WELL.isdisjoint(run.details("exits")):
        cause = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2][:300]
        trial.problem = cause if done.ended == "exited" and cause else f"pytest ended early ({done.ended})"
    for cause in run.details("unstarted"):
        trial.problem = f"a conftest.py or a plugin raises {cause}"
    return trial
