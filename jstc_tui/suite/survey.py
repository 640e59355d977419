"""What a run of the generated files has shown, and the same in the engine's terms: functions, and ids of tests."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jstc_tui.domain.errors import Stop
from jstc_tui.domain.suite import Key, Suite, Trial
from jstc_tui.domain.tests import Failing, Followed, OnDisk
from jstc_tui.suite.files import SavedFile
from jstc_tui.suite.moves import Move, find_moves, follow, summed
from jstc_tui.suite.scope import Scope
from jstc_tui.suite.working_copy import WorkingCopy


@dataclass(frozen=True)
class Survey:
    """Of the generated files as they will be once they have followed their sources."""

    working: WorkingCopy = field(default_factory=lambda: WorkingCopy([]))
    moves: Sequence[Move] = ()
    followed: Sequence[Followed] = ()
    trials: Mapping[Suite, Trial] = field(default_factory=dict)

    @classmethod
    def take(
        cls, project: Path, working: WorkingCopy, suites: Sequence[Suite], stop: Stop, scope: Scope | None
    ) -> "Survey":
        found = {suite: find_moves(project, working, suite, stop, scope) for suite in suites}
        moves = [move for own, _ in found.values() for move in own]
        followed = summed(follow(working, moves))
        return cls(working, moves, followed, {suite: trial for suite, (_, trial) in found.items()})

    @property
    def failing(self) -> set[Key]:
        return {key for trial in self.trials.values() for key in trial.failed}

    @property
    def unloaded(self) -> set[Path]:
        return {path for trial in self.trials.values() for path in trial.unloaded}

    def on_disk(self, project: Path, is_owned: Callable[[SavedFile], bool]) -> OnDisk:
        """Of files that the run does not answer for, it tells only how many tests pass."""
        trials, owned = self.trials, self.working.only(is_owned)
        files = [file for suite in trials for file in owned.of(suite)]
        return OnDisk(
            passed=sum(trial.runs[key] for trial in trials.values() for key in trial.passed),
            failing=tuple(one for file in files for one in _failing(project, file, trials[file.suite])),
            skipped=tuple(function for file in files for function in _skipped(file, trials[file.suite])),
            unedited=owned.unedited_ids(),
            recorded=tuple(entry.id for file in files for entry in file.entries if entry.id),
            declined=tuple(f"{one.route} {path}" for file in files for one in file.deleted for path in file.sources),
            followed=tuple(self.followed),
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
