"""The request to the model that a step leads to, and a preview of it."""

import re
from dataclasses import replace

from jstc_tui.cases.editing import renumbered
from jstc_tui.cases.working_call import WorkingCall
from jstc_tui.domain import events as ev
from jstc_tui.domain.callees import calls_to
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function
from jstc_tui.domain.facts import Fact, Scenario
from jstc_tui.domain.model import Request
from jstc_tui.engine import policy
from jstc_tui.engine.facts import Context, fact_uses
from jstc_tui.engine.toolbox import Toolbox
from jstc_tui.generation.prompts import DEFAULT_BUDGET, edited, prompt_text
from jstc_tui.session.log import Log
from jstc_tui.session.progress import Work


def used_facts(tools: Toolbox, function: Function, work: Work | None = None) -> list[Fact]:
    room, source = tools.prompts.room(function), tools.prompts.source(function)
    uses = fact_uses(tools.state, work or tools.state.work[function.id], room, source)
    return [use.fact for use in uses if use.used]


def request(tools: Toolbox, step: ev.Step, work: Work | None = None) -> Request:
    function, work = tools.index.by_id[step.function], work or tools.state.work[step.function]
    build = tools.prompts.call if step.strategy == "model call" else tools.prompts.test
    facts = used_facts(tools, function, work)
    receiver = _hinted_receiver(tools, function, facts) or work.receiver
    built = build(function, facts, scenario_of(tools, step), receiver, seed=seed(tools, work))
    return built if work.prompt is None else edited(built, work.prompt)


def _hinted_receiver(tools: Toolbox, function: Function, facts: list[Fact]) -> Case | None:
    """The newest hint's `code in backticks` that builds a method's receiver. A reply can only finish the last call."""
    hints = [fact.text for fact in reversed(facts) if fact.agent == "user" and function.owner]
    for code in (code for hint in hints for code in re.findall(r"`([^`]+)`", hint)):
        for case in (snippet.case for snippet in tools.reader.read(code, function)):
            if case and not case.opaque and case.calls and case.calls[-1].callee.path[-1:] != (function.member,):
                return Case(case.statements)
    return None


def grounded(tools: Toolbox, step: ev.Step, written: Case) -> Case:
    """A call that the model wrote, with what the facts in use supply of one that has worked."""
    function, scenario = tools.index.by_id[step.function], scenario_of(tools, step)
    facts, last = used_facts(tools, function), len(written.statements) - 1
    known = {fact.agent: fact.case for fact in facts if fact.case}
    if (
        step.strategy != "model call"
        or not known
        or written.opaque
        or written.checks
        or last not in calls_to(written, function, tools.index)
    ):
        return written
    is_edited = tools.state.work[function.id].prompt is not None
    has_receiver = is_edited or _hinted_receiver(tools, function, facts) is not None
    # What the model leaves out may be the very thing that it was asked for.
    is_steered = is_edited or any(fact.agent == "user" for fact in facts)
    fills_in = not (is_steered or (scenario and scenario.kind in ("error", "default", "user")))
    working = WorkingCall(next(iter(known.values())), function)
    return renumbered(working.beneath(written, known.keys(), fills_in, has_receiver))


def scenario_of(tools: Toolbox, step: ev.Step) -> Scenario | None:
    return tools.state.work[step.function].scenarios.get(step.subject)


def seed(tools: Toolbox, work: Work) -> int:
    """A rerun has the same one, so only its context differs."""
    return (1000 * tools.settings.seed + sum(len(attempt.replies) for attempt in work.attempts)) % (1 << 31)


def preview(log: Log, tools: Toolbox | None, function: str) -> Context:
    with log.lock:
        state, work = log.state, log.state.work[function]
        asked = [step for step in state.requests if step.function == function and step.asks_model]
        step = asked[0] if asked else policy.model_request(state, function)
        journalled = work.last_request.prompts[0] if work.last_request else ""
        work = replace(work, added=dict(work.added), modes=dict(work.modes))
        if (
            tools
            and not work.deep
            and (facts := tools.previews.get((function, frozenset(state.agents_off)))) is not None
        ):
            work.facts, work.deep = facts, True
    if tools is None or (found := tools.index.by_id.get(function)) is None:
        room, source, prompt = DEFAULT_BUDGET // 2, "", work.prompt or journalled
    else:
        room, source = tools.prompts.room(found), tools.prompts.source(found)
        prompt = prompt_text(request(tools, step, work)) if found.public else ""
    return Context(fact_uses(state, work, room, source), prompt, room, work.deep, work.prompt is not None)
