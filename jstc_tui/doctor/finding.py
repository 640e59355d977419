"""What one check found."""

import re
from dataclasses import dataclass, replace
from typing import Literal, Self

from jstc_tui.domain.errors import JstcError

State = Literal["ok", "warning", "problem"]  # with a warning, a run works but does less


@dataclass(frozen=True)
class Finding:
    subject: str
    state: State
    detail: str
    fix: str = ""

    @classmethod
    def from_error(cls, subject: str, error: JstcError, fix: str = "") -> Self:
        """A message gives the cause in its first sentence, and the fix in the rest."""
        cause, *advice = re.split(r"(?<=\.) (?=[A-Z])", str(error), maxsplit=1)
        return cls(subject, "problem", cause, "".join(advice) or fix)

    @classmethod
    def not_downloaded(cls, subject: str, offline: bool) -> Self:
        """A run fetches its tools by itself, unless it is offline."""
        return cls(subject, "problem" if offline else "warning", "not downloaded", "Run `jstc setup` while connected.")

    @property
    def allows_a_run(self) -> bool:
        """Here and now, with no download and no build that the user has yet to allow."""
        return self.state == "ok" or (self.state == "warning" and self.subject.endswith("packages"))

    def softened(self) -> Self:
        return replace(self, state="warning") if self.state == "problem" else self
