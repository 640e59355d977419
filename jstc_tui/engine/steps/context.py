"""The context step: the agents' facts about a function."""

from collections.abc import Iterator
from functools import partial

from jstc_tui.domain import events as ev
from jstc_tui.domain.callees import calls_to
from jstc_tui.domain.case import Case, Wait
from jstc_tui.domain.code import Function
from jstc_tui.domain.facts import Fact
from jstc_tui.engine.toolbox import Toolbox


def gather(tools: Toolbox, step: ev.Step) -> Iterator[ev.Event]:
    """Search needs only types, which cost next to nothing. The rest waits until a prompt or a person needs it."""
    function, work, without = tools.index.by_id[step.function], tools.state.work[step.function], tools.state.agents_off
    if step.task == "inquire" and tools.models.writer:
        facts = [*(work.facts or ()), *tools.agents.additions(function, tools.models.writer, without, tools.stop)]
    elif step.task:
        facts = tools.agents.facts(function, without, tools.stop)
    else:
        facts = [] if "semantic" in without else tools.agents.types(function)
    receiver = work.receiver
    if step.task:
        facts = _with_runs(tools, function, facts)
        receiver = tools.search(function).receiver(function) if function.owner else None
    yield ev.Gathered(function.id, tuple(facts), step.task, receiver)


def refreshed(tools: Toolbox, function: Function) -> Iterator[ev.Event]:
    """Facts that have been gathered follow what later runs show."""
    work = tools.state.work[function.id]
    if work.deep:
        facts = tuple(_with_runs(tools, function, list(work.facts or ())))
        receiver = tools.search(function).receiver(function) if function.owner else None
        if (facts, receiver) != (work.facts, work.receiver):
            yield ev.Gathered(function.id, facts, "deep", receiver)


def _with_runs(tools: Toolbox, function: Function, facts: list[Fact]) -> list[Fact]:
    runs, without = tools.runs.get(function.id, []), tools.state.agents_off
    checked = tools.agents.checked(function, [fact for fact in facts if fact.kind != "probe" and not fact.case], runs)
    seen = tools.agents.probed(function, runs) if runs else []
    if case := next(_working_calls(tools, function), None):
        seen += tools.agents.of_working_call(function, case, partial(tools.suite.show, function=function.id))
    return list({fact.id: fact for fact in (*checked, *(one for one in seen if one.agent not in without))}.values())


def _working_calls(tools: Toolbox, function: Function) -> Iterator[Case]:
    """The best first: of the test that gets furthest, of what others have offered, and of search."""
    tests = (entry.test for entry in tools.state.tests_of(function.id) if entry.passing)
    sound = sorted((one for one in tests if not one.case.expects_error), key=lambda one: (one.flaws, -len(one.covers)))
    runs = (*reversed(tools.runs.get(function.id, [])), *tools.search(function).notable(function))
    passed = (case for case, outcome in runs if outcome.status == "ok" and not outcome.raised)
    for case in (*(test.case for test in sound), *passed):
        calls = calls_to(case, function, tools.index)
        calls = [at for at in calls if getattr(case.statements[at], "overload", "") in ("", function.overload)]
        if calls and not (case.opaque or function.entry):
            yield Case(tuple(one for one in case.statements[: calls[-1] + 1] if not isinstance(one, Wait)))
