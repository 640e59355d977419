"""Proposes the candidates of the attempt in progress, and goes through them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case
from jstc_tui.domain.errors import Cancelled
from jstc_tui.domain.tests import Origin
from jstc_tui.engine.toolbox import Toolbox


def new_candidate(tools: Toolbox, case: Case, origin: Origin, scenario: str = "") -> ev.Candidate:
    return ev.Candidate(0, tools.suite.show(case), case, origin, scenario=scenario)


def proposed(tools: Toolbox, candidates: Iterable[ev.Candidate]) -> ev.Proposed:
    """Numbered, and without repeats."""
    assert tools.state.attempt
    earlier = tools.state.attempt.candidates
    seen = {candidate.case or candidate.text for candidate in earlier}
    new: list[ev.Candidate] = []
    for candidate in candidates:
        if (key := candidate.case or candidate.text) not in seen:
            seen.add(key)
            new.append(replace(candidate, number=len(earlier) + len(new)))
    return ev.Proposed(tuple(new))


def each(tools: Toolbox, status: str) -> Iterator[ev.Candidate]:
    """Those that are added meanwhile too."""
    attempt = tools.state.attempt
    assert attempt
    while waiting := attempt.having(status):
        if tools.stop():
            raise Cancelled
        yield waiting[0]
