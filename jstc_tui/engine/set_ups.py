"""The set-ups in force: the project's and the session's, each read and run once for an index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from jstc_tui.cases.editing import free_names, name_of, renamed
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.language import Reader, Runner, for_file
from jstc_tui.domain.set_ups import SetUp
from jstc_tui.domain.text import clip
from jstc_tui.suite.set_up_file import kept_set_ups


class SetUps:
    def __init__(self, project: Path, index: Index, reader: Reader, runner: Runner) -> None:
        self._index, self._reader, self._runner = index, reader, runner
        self.kept = kept_set_ups(project)
        self._read: dict[SetUp, Case | str] = {}  # or why it cannot be used

    def with_(self, own: Sequence[SetUp]) -> list[SetUp]:
        return list(dict.fromkeys((*self.kept, *own)))

    def cases(self, own: Sequence[SetUp], runner: Runner) -> list[Case]:
        """Of those that work, in the language of that runner."""
        same = (one for one in self.with_(own) if for_file(self._runner, one.file) is runner)
        return [case for case in map(self.tried, same) if isinstance(case, Case)]

    def warnings(self, own: Sequence[SetUp]) -> Iterator[str]:
        for one in self.with_(own):
            if isinstance(problem := self.tried(one), str):
                yield f"The set-up `{clip(one.code, 60)}` is not used: {problem}"

    def problem(self, set_up: SetUp) -> str:
        """As far as is known. It runs nothing."""
        return found if isinstance(found := self._read.get(set_up), str) else ""

    def tried(self, set_up: SetUp) -> Case | str:
        if set_up not in self._read:
            try:
                self._read[set_up] = self._working(set_up)
            except JstcError as error:
                self._read[set_up] = str(error)
        return self._read[set_up]

    def _working(self, set_up: SetUp) -> Case:
        snippet = for_file(self._reader, set_up.file).user_code.set_up(set_up.code, self._beside(set_up.file))
        if snippet.case is None or not snippet.case.statements:
            raise JstcError(" ".join(one.message for one in snippet.problems) or "It does nothing.")
        made_up = (name for name in map(name_of, snippet.case.statements) if name[1:].isdigit() and name[0] == "_")
        case = renamed(
            Case(snippet.case.statements), dict(zip(made_up, free_names(snippet.case.statements), strict=False))
        )
        outcome = for_file(self._runner, set_up.file).observe(case)
        if outcome.status == "unsafe":
            raise JstcError(f"No saved test may do that: {outcome.error}.")
        if outcome.status != "ok" or outcome.raised:
            raise JstcError(f"It fails: {(outcome.any_error or outcome.status).splitlines()[0]}")
        if refused := next((result for result in outcome.results if result.is_refusal), None):
            raise JstcError(f"One of its requests is refused: {refused.text or refused.status}")
        return case

    def _beside(self, file: str) -> Function:
        if function := next((one for one in self._index.functions if one.file == file), None):
            return function
        raise JstcError(f"Its `file`, {file}, is no source with functions.")
