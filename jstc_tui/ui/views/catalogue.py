"""Every view, by name, and the numbered pane that it is a tab of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from jstc_tui.ui.state import UiState
from jstc_tui.ui.views import context, differences, functions, graph, results, review, source, steps, why
from jstc_tui.ui.views.text import Row


@dataclass(frozen=True)
class View:
    name: str
    pane: int
    rows: Callable[[UiState, int], Sequence[Row]]  # for a width; the caller holds the session's lock
    about: str
    legend: str = ""
    is_tab: Callable[[UiState], bool] = lambda ui: True  # a view that few need takes no room until they do
    is_alone: bool = False  # it takes the whole screen while it is shown


def _agent(name: str) -> View:
    return View(name, 4, partial(context.facts, agent=name), f"the {name} agent's facts", context.LEGEND)


_ALL = (
    View("functions", 1, functions.tree, "the functions, with their status and coverage", functions.LEGEND),
    View("graph", 2, graph.graph, "the function's callers, callees and other neighbours"),
    View("source", 3, source.source, "the source, with what the tests miss", source.LEGEND),
    View("prompt", 3, context.prompt, "the exact text of the function's next prompt"),
    View("reply", 3, context.reply, "the model's reply, as it is written"),
    View("context", 4, context.facts, "all facts about the function, and which are in the prompt", context.LEGEND),
    _agent("library"),
    _agent("structural"),
    _agent("semantic"),
    View("tests", 5, results.tests, "the function's tests, notes and failed candidates", results.LEGEND),
    View("why", 5, why.why, "why the function lacks tests", why.LEGEND),
    View("suspects", 5, results.suspects, "the project's suspected bugs"),
    View("steps", 5, steps.steps, "the steps taken, newest first"),
    View("diff", 5, results.diff, "what writing would change"),
    View("changes", 5, differences.changes, "the differences from a revision", is_tab=differences.has_compared),
    View("output", 5, results.output, "messages and skipped files"),
    View("review", 5, review.review, "the new tests, one at a time", review.LEGEND, lambda ui: False, is_alone=True),
)
VIEWS = {view.name: view for view in _ALL}
FACT_VIEWS = tuple(view.name for view in _ALL if view.pane == 4)
CONTEXT_VIEWS = ("prompt", *FACT_VIEWS)  # those that show what the model is told
