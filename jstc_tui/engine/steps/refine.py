"""The refine step: the model gets a failure back, to mend it."""

from collections.abc import Iterator

from jstc_tui.domain import events as ev
from jstc_tui.engine.steps.asking import ask, rewrite
from jstc_tui.engine.toolbox import Toolbox


def refine(tools: Toolbox, step: ev.Step) -> Iterator[ev.Event]:
    """Of the latest failures, one that ran is closest to working."""
    assert tools.state.attempt
    failed = max(tools.state.attempt.having("invalid", "failed"), key=lambda c: (c.status == "failed", c.number))
    yield from ask(tools, step, rewrite(tools, step, failed))
