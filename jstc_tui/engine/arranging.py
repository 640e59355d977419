"""The set-ups that the user gives a session. These calls run code, so they wait for the step in progress."""

from __future__ import annotations

import re
import textwrap

from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case, Fixture, Let, Lit
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.language import UserCode, for_file
from jstc_tui.domain.set_ups import FILE, SetUp
from jstc_tui.domain.store import Overtaken
from jstc_tui.domain.text import first_few
from jstc_tui.engine.part import SessionPart


class Arranging(SessionPart):
    """`function` is the one in view. It gives the language, and the file whose names need no import."""

    def listed(self) -> list[SetUp]:
        return self._machine.tools.set_ups.with_(self._state.set_ups) if self._machine.indexed else self._state.set_ups

    def is_kept(self, set_up: SetUp) -> bool:
        return self._machine.indexed and set_up in self._machine.tools.set_ups.kept

    def problem(self, set_up: SetUp) -> str:
        return self._machine.tools.set_ups.problem(set_up) if self._machine.indexed else ""

    def guide(self, function: str) -> str:
        """Comments with which an editor of set-ups opens."""
        code = self._user_code(function)
        return "".join(f"{code.comment} {line}\n" for line in code.guide(self._function(function)))

    def add(self, function: str, code: str) -> None:
        """It is run in the sandbox first. If it does not work, the error says why."""
        with self._machine.prepared() as tools:
            guide = self.guide(function).splitlines()
            code = textwrap.dedent("\n".join(line for line in code.splitlines() if line not in guide)).strip()
            if not code:
                raise JstcError("The set-up is empty.")
            set_up = SetUp(code, self._function(function).file)
            if isinstance(problem := tools.set_ups.tried(set_up), str):
                raise JstcError(f"That set-up cannot be used. {problem}")
            self._record(ev.SetUpAdded(set_up))

    def use_fixture(self, function: str, name: str) -> None:
        names = [name for name, _ in self._machine.tools.index.fixtures]
        if name not in names:
            known = f"Choose from {first_few(names)}." if names else "It has none that a saved test may ask for."
            raise JstcError(f"The project has no fixture {name!r}. {known}")
        self.add(function, name)

    def set_variable(self, function: str, setting: str) -> None:
        """`setting` is NAME=VALUE."""
        tools, file = self._machine.tools, self._function(function).file
        if not (found := re.fullmatch(r"""\s*([A-Za-z_]\w*)\s*=\s*(["']?)(.*?)\2\s*""", setting)):
            raise JstcError("Give a name and a value, such as `REGION=eu`.")
        if "set_variable" not in for_file(tools.runner, file).abilities.fixtures:
            raise JstcError("A test in this language cannot set a variable. Replace what reads it instead.")
        case = Case((Let("", Fixture("set_variable", (Lit(found[1]), Lit(found[3])))),))
        self.add(function, tools.suite.show(case, function))

    def replace(self, function: str, replacement: str) -> None:
        """`replacement` is NAME = REPLY: a function as the source calls it, and what it is to give or throw."""
        if not (
            found := re.fullmatch(r"\s*([\w$]+(?:\.[\w$]+)*)(?:\(\))?\s*=\s*(\S.*?)[\s;]*", replacement, re.DOTALL)
        ):
            raise JstcError("Give a function and its reply, such as `db.query = []`.")
        self.add(function, self._user_code(function).replacement(found[1], found[2], self._function(function)))

    def drop(self, set_up: SetUp) -> None:
        """The tests that were built on it stay."""
        if self.is_kept(set_up):
            raise JstcError(f"That one is kept in {FILE}. Delete it there.")
        self._record(ev.SetUpDropped(set_up))

    def share(self) -> int:
        """Adds the session's set-ups to the project's file, and returns how many."""
        from jstc_tui.suite import disk, set_up_file

        with self._machine.prepared() as tools:
            kept = set_up_file.kept_set_ups(tools.ports.project)
            if not (new := [one for one in self._state.set_ups if one not in kept]):
                raise JstcError(f"{FILE} has every set-up already." if kept else "There is no set-up to keep yet.")
            try:
                disk.apply(changes := [set_up_file.adding(tools.ports.project, new)])
            except Overtaken as error:
                raise JstcError(f"{FILE} has just been edited. Try again.") from error
            tools.writes.append(changes)
            tools.set_ups.kept = [*kept, *new]
            self._record(ev.SetUpsShared(tuple(new)))
            return len(new)

    def _user_code(self, function: str) -> UserCode:
        return for_file(self._machine.tools.reader, self._function(function).file).user_code
