"""The context and plan steps, and the request that they lead to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from jstc_tui.context import FactUse, choose
from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function
from jstc_tui.domain.facts import Fact, Scenario
from jstc_tui.domain.model import Request
from jstc_tui.engine import policy
from jstc_tui.engine.log import Log
from jstc_tui.engine.progress import Work
from jstc_tui.engine.state import State
from jstc_tui.engine.steering import Context
from jstc_tui.generation import scenarios
from jstc_tui.generation.prompts import DEFAULT_BUDGET, edited, prompt_text

if TYPE_CHECKING:
    from jstc_tui.engine.workshop import Workshop

_GAPS_PLANNED = 8


def gather(shop: Workshop, step: ev.Step) -> Iterator[ev.Event]:
    """Search needs only types, which cost next to nothing. The rest waits until a prompt or a person needs it."""
    function, work, without = shop.index.by_id[step.function], shop.state.work[step.function], shop.state.agents_off
    if step.task == "inquire" and shop.machine.model:
        facts = [*(work.facts or ()), *shop.agents.additions(function, shop.machine.model, without, shop.stop)]
    elif step.task:
        facts = shop.agents.facts(function, without, shop.stop)
    else:
        facts = [] if "semantic" in without else shop.agents.types(function)
    receiver = work.receiver
    if step.task:
        facts = _with_runs(shop, function, facts)
        receiver = shop.search(function).receiver(function) if function.owner else None
    yield ev.Gathered(function.id, tuple(facts), step.task, receiver)


def _with_runs(shop: Workshop, function: Function, facts: list[Fact]) -> list[Fact]:
    runs = shop.runs.get(function.id)
    if not runs:
        return facts
    probed = [] if "semantic" in shop.state.agents_off else shop.agents.probed(function, runs)
    checked = shop.agents.checked(function, [fact for fact in facts if fact.kind != "probe"], runs)
    return list({fact.id: fact for fact in (*checked, *probed)}.values())


def plan(shop: Workshop, step: ev.Step) -> Iterator[ev.Event]:
    """The first plan says what to check. Later ones name what is still missed, and bring the facts up to date."""
    function, work = shop.index.by_id[step.function], shop.state.work[step.function]
    if work.planned:
        gaps = shop.gaps.scenarios(function, shop.state.reach.done)
        found = sorted(gaps, key=lambda scenario: work.tried[scenario.id])[:_GAPS_PLANNED]
    else:
        found = scenarios.plan(function, shop.index, shop.graph, shop.goals, shop.reader)
    if work.planned and work.deep:
        facts = tuple(_with_runs(shop, function, list(work.facts or ())))
        receiver = shop.search(function).receiver(function) if function.owner else None
        if (facts, receiver) != (work.facts, work.receiver):
            yield ev.Gathered(function.id, facts, "deep", receiver)
    yield ev.Planned(function.id, tuple(found))
    yield from survey(shop, function)


def survey(shop: Workshop, function: Function) -> Iterator[ev.Event]:
    reach, work = shop.state.reach, shop.state.work[function.id]
    behind = (shop.index.by_id[id] for id in shop.graph.reached(function.id))
    goals = {goal.id for f in (function, *behind) for goal in reach.goals(f.file, f.line, f.end_line)}
    left = goals - shop.state.settled
    survivors = len(left & shop.goals.mutants)
    if (len(left) - survivors, survivors) != (work.missing, work.survivors):
        yield ev.Surveyed(function.id, len(left) - survivors, survivors)


def fact_uses(state: State, work: Work, room: int, source: str = "") -> list[FactUse]:
    pinned, off = ({id for id, mode in work.modes.items() if mode == wanted} for wanted in ("pinned", "off"))
    return choose([*(work.facts or ()), *work.added.values()], room, pinned, off, state.agents_off, source)


def type_facts(state: State, work: Work) -> list[Fact]:
    """Those that stand, whether or not a prompt has room for them."""
    return [use.fact for use in fact_uses(state, work, 1 << 30) if use.used and use.fact.types]


def used_facts(shop: Workshop, function: Function) -> list[Fact]:
    room, source = shop.prompts.room(function), shop.prompts.source(function)
    uses = fact_uses(shop.state, shop.state.work[function.id], room, source)
    return [use.fact for use in uses if use.used]


def request(shop: Workshop, step: ev.Step) -> Request:
    function, work = shop.index.by_id[step.function], shop.state.work[step.function]
    build = shop.prompts.call if step.strategy == "model call" else shop.prompts.test
    facts = used_facts(shop, function)
    receiver = _hinted_receiver(shop, function, facts) or work.receiver
    built = build(function, facts, scenario_of(shop, step), receiver, seed=seed(shop, work))
    return built if work.prompt is None else edited(built, work.prompt)


def _hinted_receiver(shop: Workshop, function: Function, facts: list[Fact]) -> Case | None:
    """The newest hint's `code in backticks` that builds a method's receiver. A reply can only finish the last call."""
    hints = [fact.text for fact in reversed(facts) if fact.agent == "user" and function.owner]
    for code in (code for hint in hints for code in re.findall(r"`([^`]+)`", hint)):
        for case in (snippet.case for snippet in shop.reader.read(code, function)):
            if case and not case.opaque and case.calls and case.calls[-1].callee.path[-1:] != (function.member,):
                return Case(case.statements)
    return None


def scenario_of(shop: Workshop, step: ev.Step) -> Scenario | None:
    return shop.state.work[step.function].scenarios.get(step.subject)


def seed(shop: Workshop, work: Work) -> int:
    """A rerun has the same one, so only its context differs."""
    return (1000 * shop.settings.seed + sum(len(attempt.replies) for attempt in work.attempts)) % (1 << 31)


def preview(log: Log, shop: Workshop | None, function: str) -> Context:
    with log.lock:
        state, work = log.state, log.state.work[function]
        asked = [step for step in state.requests if step.function == function and step.strategy in ev.MODEL_STRATEGIES]
        step = asked[0] if asked else policy.model_request(state, function)
        journalled = [prompt for attempt in work.attempts for prompt in attempt.prompts[:1]]
        work = replace(work, added=dict(work.added), modes=dict(work.modes))
    if shop is None or function not in shop.index.by_id:
        room, source, prompt = DEFAULT_BUDGET // 2, "", work.prompt or "".join(journalled[-1:])
    else:
        room, source = shop.prompts.room(shop.index.by_id[function]), shop.prompts.source(shop.index.by_id[function])
        prompt = prompt_text(request(shop, step)) if shop.index.by_id[function].public else ""
    return Context(fact_uses(state, work, room, source), prompt, room, work.deep, work.prompt is not None)
