"""Asks the project's runner which files its own command would run, through harness/list-tests.cjs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.language import never
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.own_runner import installed, own_arguments, own_runner, program, runner_in
from jstc_tui.languages.javascript.suite.conventions import Conventions


@dataclass(frozen=True)
class Answer:
    files: tuple[str, ...] = ()
    globals: tuple[str, ...] | None = None  # that Mocha's interface defines
    exits: bool = False  # Mocha is set to end its process
    problem: str = ""


class Listing:
    def __init__(self, host: Host, conventions: Conventions) -> None:
        self._host, self._conventions = host, conventions
        self._found: dict[Path, bool] = {}
        self.latest = Answer()
        runner, project = conventions.runner, conventions.project
        is_own = runner in (runner_in(conventions.test_script), own_runner(project))
        self.can_ask = is_own and (runner == "node" or installed(project, runner) is not None)

    def knows(self, path: Path) -> bool:
        return path in self._found

    def found(self, paths: Iterable[Path]) -> set[Path]:
        """Those that it would run, if they existed."""
        wanted = {path for path in paths if self.can_ask and path.is_relative_to(self._conventions.project)}
        if unknown := wanted - self._found.keys():
            self.latest = self._ask(unknown)
            listed = set(self.latest.files)
            self._found |= {path: str(path) in listed for path in unknown}
        return {path for path in wanted if self._found[path]}

    def _ask(self, paths: set[Path]) -> Answer:
        runner, script = self._conventions.runner, self._conventions.test_script
        request = {
            "runner": runner,
            "folder": "" if runner == "node" else installed(self._host.project, runner),
            "program": "" if runner == "node" else program(self._host, runner)[1],
            "words": own_arguments(script, runner),
            "env": {"NODE_ENV": "test", **dict(re.findall(r"(?:^|\s)([A-Z_]+)=([\w./:-]+)(?=\s)", script))},
            "files": sorted(paths),
        }
        try:
            return self._host.ask("list-tests.cjs", request, Answer, f"ask {runner} which files it runs", never)
        except JstcError as error:  # the copy of a very large project reaches the sandbox's limits
            return Answer(problem=str(error))
