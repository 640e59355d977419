"""One module for each step, under the step's name. A step uses the toolbox and yields events; it changes no state."""

from collections.abc import Callable, Iterator

from jstc_tui.domain import events as ev
from jstc_tui.engine.steps import (
    asking,
    context,
    execute,
    existing,
    generate,
    index,
    keep,
    plan,
    refine,
    save,
    suspects,
    validate,
)
from jstc_tui.engine.toolbox import Toolbox

# By task, or by stage for a step that has none.
_PERFORMERS: dict[str, Callable[[Toolbox, ev.Step], Iterator[ev.Event]]] = {
    "earlier session": index.carry_over,
    "sources": index.index_sources,
    "existing tests": existing.measure_existing,
    "stale tests": index.remeasure,
    "context": context.gather,
    "plan": plan.plan,
    "generate": generate.generate,
    "reply": asking.take_reply,
    "validate": validate.validate_candidates,
    "execute": execute.execute,
    "refine": refine.refine,
    "keep": keep.keep,
    "vote": suspects.hold_vote,
    "checkpoint": save.prove,
    "prune": save.prune_tests,
    "confirm": save.confirm,
    "write": save.write,
}


def perform(tools: Toolbox, step: ev.Step) -> Iterator[ev.Event]:
    return (_PERFORMERS.get(step.task) or _PERFORMERS[step.stage])(tools, step)
