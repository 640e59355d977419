"""The moves that change a case's surroundings: its variables, its folders and the time."""

import re

from jstc_tui.cases.editing import inserted
from jstc_tui.cases.surroundings import (
    HOME,
    LATER,
    PLATFORMS,
    clock_at,
    mentions,
    on_platform,
    variables_set,
    with_control,
    with_fixed_clock,
    with_variable,
)
from jstc_tui.domain.case import Call, Case, Fixture, Let, Lit, Record, Value, fixture_of
from jstc_tui.domain.machines import names_a_path, usual_values
from jstc_tui.domain.safety import ALL, variables
from jstc_tui.generation.search.moves import Moves

_FOLDER = re.compile(r"_(DIR|FOLDER|HOME)$")


class SurroundingMoves(Moves):
    def _variables(self) -> list[str]:
        names = (contact.subject for contact in variables(self.outcome.contacts))
        return [name for name in names if name not in (ALL, "HOME")] if self.known.can("set_variable") else []

    def variable_weight(self) -> float:
        """Little for those that only a dependency or a distant function reads."""
        return max((30 if mentions(self.focus, name) else 4 for name in self._variables()), default=0)

    def other_sides(self) -> list[Case]:
        """With the usual values of each variable that the function names, and that the case leaves unset.

        Also on each platform, if it chooses by that.
        """
        unset = (
            name for name in self._variables() if mentions(self.focus, name) and name not in variables_set(self.case)
        )
        elsewhere = (on_platform(self.case, self.outcome.uses, platform) for platform in PLATFORMS)
        varied = [with_variable(self.case, name, value) for name in unset for value in self._usual(name)]
        return varied + [case for case in elsewhere if case is not self.case]

    def _usual(self, name: str) -> list[Value]:
        if names_a_path(name):
            return [self._draft(0).path(self.known.profiles.anything)]
        return [Lit(value) for value in usual_values(name) or ("1", "true")]

    def change_variable(self) -> Case | None:
        name, draft = self.random.choice(self._variables()), self._draft(0)
        values = self._usual(name)
        if not names_a_path(name) and draft.chance(0.5):
            values = [Lit(text) for text in (draft.string(self.known.profiles.anything), "0", "2", "false")]
        return with_variable(self.case, name, self.random.choice(values))

    def let_time_pass(self) -> Case | None:
        """Between two calls."""
        calls = [at for at, statement in enumerate(self.case.statements) if isinstance(statement, Call)]
        if len(calls) < 2 or any(fixture_of(one, "fix_clock") for one in self.case.statements[calls[0] :]):
            return None
        later = Let("", clock_at(self.random.choice(list(LATER)), self.outcome))
        position = calls[-1] if self.random.random() < 0.7 else self.random.choice(calls[1:])
        return with_fixed_clock(inserted(self.case, position, [later]), self.outcome)

    def with_own_folder(self) -> Case | None:
        """A home or a working folder of its own, for a case that strayed into the user's."""
        places = {one.place for one in self.outcome.contacts if not one.loading and one.subject in self.outcome.error}
        reads_home = any(contact.subject == "HOME" for contact in variables(self.outcome.contacts))
        if (
            "home" in places
            and reads_home
            and self.known.can("set_variable")
            and "HOME" not in variables_set(self.case)
        ):
            return with_variable(self.case, "HOME", HOME)
        # Code looks for a folder of its own only where no variable names one.
        unset = [name for name in self._variables() if _FOLDER.search(name) and name not in variables_set(self.case)]
        if places and unset and self.random.random() < 0.7:
            return with_variable(self.case, unset[-1], Fixture("temp_folder", (Lit(unset[-1].lower()), Record())))
        if "project" in places and self.known.can("enter_folder") and not self.case.fixtures("enter_folder"):
            return with_control(self.case, Fixture("enter_folder", (Fixture("temp_folder", (Lit("work"), Record())),)))
        return None
