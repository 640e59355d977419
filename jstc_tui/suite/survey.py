"""Puts what a run of the generated files has shown in the engine's terms: functions, and ids of tests."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from jstc_tui.domain.suite import Suite, Trial
from jstc_tui.domain.tests import Failing, Followed, OnDisk
from jstc_tui.suite.files import SavedFile
from jstc_tui.suite.tree import Tree


def surveyed(project: Path, tree: Tree, trials: Mapping[Suite, Trial], followed: Sequence[Followed]) -> OnDisk:
    files = [file for suite in trials for file in tree.of(suite)]
    return OnDisk(
        passed=sum(trial.runs[key] for trial in trials.values() for key in trial.passed),
        failing=tuple(one for file in files for one in _failing(project, file, trials[file.suite])),
        skipped=tuple(function for file in files for function in _skipped(file, trials[file.suite])),
        unedited=tree.unedited_ids(),
        recorded=tuple(entry.id for file in files for entry in file.entries if entry.id),
        declined=tuple(f"{one.route} {source}" for file in files for one in file.deleted for source in file.sources),
        followed=tuple(followed),
    )


def _fault(file: SavedFile, name: str, trial: Trial) -> str:
    key = file.path, name
    if key in trial.failed:
        return trial.failed[key]
    if file.path in trial.unloaded:
        return f"its file does not load: {trial.unloaded[file.path]}"
    is_unreached = trial.problem and key not in trial.passed
    return f"the test runner did not get to it: {trial.problem}" if is_unreached else ""


def _failing(project: Path, file: SavedFile, trial: Trial) -> Iterator[Failing]:
    shown, ids = os.path.relpath(file.path, project), {name: entry.id for entry, name in file.unedited.items()}
    if file.path in trial.unloaded and not file.blocks:
        named = set(re.findall(r"[\w$]+", file.text))
        functions = (one.id for one in file.suite.index.public if one.name.rpartition(".")[2] in named)
        yield Failing(shown, file.path.name, f"it does not load: {trial.unloaded[file.path]}", tuple(functions))
    for name in file.blocks:
        if fault := _fault(file, name, trial):
            yield Failing(shown, name, fault, tuple(one.id for one in file.functions(name)), ids.get(name, ""))


def _skipped(file: SavedFile, trial: Trial) -> Iterator[str]:
    idle = (name for name in file.blocks if (file.path, name) not in trial.passed and not _fault(file, name, trial))
    return (function.id for name in idle for function in file.functions(name))
