"""Which of a function's facts stand, once the user has had their say."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from jstc_tui.domain.facts import Fact
from jstc_tui.session.progress import Work
from jstc_tui.session.state import State

if TYPE_CHECKING:
    from jstc_tui.context import FactUse


@dataclass(frozen=True)
class Context:
    """What the next request about a function would hold."""

    facts: list[FactUse]
    prompt: str  # before this process has indexed: the last one in the journal
    room: int  # tokens for facts
    gathered: bool  # if not, `Machine.gather` brings the agents' facts
    edited: bool

    @property
    def tokens(self) -> int:
        return sum(use.fact.tokens for use in self.facts if use.used)


def fact_uses(state: State, work: Work, room: int, source: str = "") -> list[FactUse]:
    from jstc_tui.context import choose  # not needed for the first paint

    pinned, off = ({id for id, mode in work.modes.items() if mode == wanted} for wanted in ("pinned", "off"))
    return choose([*(work.facts or ()), *work.added.values()], room, pinned, off, state.agents_off, source)


def type_facts(state: State, work: Work) -> list[Fact]:
    """Those that stand, whether or not a prompt has room for them."""
    return [use.fact for use in fact_uses(state, work, 1 << 30) if use.used and use.fact.kind == "type"]
