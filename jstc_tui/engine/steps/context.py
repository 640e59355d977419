"""The context step: the agents' facts about a function."""

from collections.abc import Iterator

from jstc_tui.domain import events as ev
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
        facts = with_runs(tools, function, facts)
        receiver = tools.search(function).receiver(function) if function.owner else None
    yield ev.Gathered(function.id, tuple(facts), step.task, receiver)


def with_runs(tools: Toolbox, function: Function, facts: list[Fact]) -> list[Fact]:
    runs = tools.runs.get(function.id)
    if not runs:
        return facts
    probed = [] if "semantic" in tools.state.agents_off else tools.agents.probed(function, runs)
    checked = tools.agents.checked(function, [fact for fact in facts if fact.kind != "probe"], runs)
    return list({fact.id: fact for fact in (*checked, *probed)}.values())
