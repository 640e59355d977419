"""The plan step: what to check in a function, and what is still missed."""

from collections.abc import Iterator
from dataclasses import replace

from jstc_tui.domain import events as ev
from jstc_tui.domain.code import Function
from jstc_tui.engine.steps.context import refreshed
from jstc_tui.engine.toolbox import Toolbox
from jstc_tui.generation import scenarios

_GAPS_PLANNED = 8
_GAPS_EXPLAINED = 30


def plan(tools: Toolbox, step: ev.Step) -> Iterator[ev.Event]:
    """The first plan says what to check. Later ones name what is still missed, and bring the facts up to date."""
    function, work = tools.index.by_id[step.function], tools.state.work[step.function]
    if work.planned:
        gaps = tools.gaps.scenarios(function, tools.state.reach.done)
        found = sorted(gaps, key=lambda scenario: work.tried[scenario.id])[:_GAPS_PLANNED]
    else:
        found = scenarios.plan(function, tools.index, tools.graph, tools.goals, tools.reader)
    if work.planned:
        yield from refreshed(tools, function)
    yield ev.Planned(function.id, tuple(found))
    yield from survey(tools, function)


def hindrances(tools: Toolbox, function: Function) -> Iterator[ev.Event]:
    """What has kept search from the goals that are left."""
    work = tools.state.work[function.id]
    gaps = tools.gaps.find(function, tools.state.reach.done, _GAPS_EXPLAINED) if work.missing else []
    heard = tools.search(function).obstacles
    found = tuple(heard.report(function, {gap.goal for gap in gaps}, tools.suite.show))
    if [replace(one, count=0) for one in found] != [replace(one, count=0) for one in work.obstacles]:
        yield ev.Hindered(function.id, heard.calls[function.id], found)


def survey(tools: Toolbox, function: Function) -> Iterator[ev.Event]:
    reach, work = tools.state.reach, tools.state.work[function.id]
    behind = (tools.index.by_id[id] for id in tools.graph.reached(function.id))
    goals = {goal.id for f in (function, *behind) for goal in reach.goals(f.file, f.line, f.end_line)}
    left = goals - tools.keeper.well_tested(tools.state.settled)
    survivors = len(left & tools.goals.mutants)
    if (len(left) - survivors, survivors) != (work.missing, work.survivors):
        yield ev.Surveyed(function.id, len(left) - survivors, survivors)
