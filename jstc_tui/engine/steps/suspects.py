"""Raises suspected bugs during any step, and holds the votes on them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function
from jstc_tui.domain.facts import Evidence, Scenario
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.tests import Origin, Suspect
from jstc_tui.engine.toolbox import Toolbox
from jstc_tui.oracle.suspects import alarming, vote

PINS = "it would record a suspected bug as expected"


def pins(tools: Toolbox, case: Case) -> bool:
    suspects = [entry.suspect for entry in tools.state.suspects.values() if entry.raised]
    return bool(suspects) and tools.triage.pins(case, suspects)


def examine(
    tools: Toolbox, function: Function, case: Case, outcome: Outcome, origin: Origin, scenario: Scenario | None = None
) -> Iterator[ev.Event]:
    place = re.search(r" at (.+):(\d+)", scenario.text) if scenario and scenario.kind == "example" else None
    evidence = Evidence(place[1], int(place[2])) if place else Evidence()
    suspect = tools.triage.examine(function, case, outcome, origin, scenario, evidence)
    if suspect:
        yield from _raise(tools, suspect)


def audit(tools: Toolbox, function: Function, case: Case, outcome: Outcome) -> Iterator[ev.Event]:
    """Tries the rules that need no stated result."""
    for suspect in tools.triage.audit(function, case, outcome) if not tools.stop() else ():
        yield from _raise(tools, suspect)


def _raise(tools: Toolbox, suspect: Suspect) -> Iterator[ev.Event]:
    """A suspect that is known stays as it is, unless the new evidence is stronger."""
    known = tools.state.suspects.get(suspect.id)
    if known is None or (known.suspect.verdict == "open" and suspect.strength > known.suspect.strength):
        yield from _suspected(tools, suspect)


def hold_vote(tools: Toolbox, step: ev.Step) -> Iterator[ev.Event]:
    found, function = tools.state.suspects[step.subject], tools.index.by_id[step.function]
    voted = vote(found.suspect, function, found.code, tools.models.judges, tools.settings.seed, tools.stop)
    yield from _suspected(tools, replace(voted, verdict=tools.state.suspects[step.subject].suspect.verdict))


def _suspected(tools: Toolbox, suspect: Suspect) -> Iterator[ev.Event]:
    """Tests that expect it go at once, so that search can replace them. Saved ones can only be marked."""
    state, pinning = tools.state, tools.tests_pinning(suspect)
    suspect = replace(suspect, pinned_by=tuple(id for id in pinning if id in state.saved))
    yield ev.Suspected(suspect, tools.suite.show(suspect.case), alarming(suspect))
    if unsaved := tuple(id for id in pinning if id not in state.saved):
        yield ev.Marked(unsaved, "dropped", PINS)
