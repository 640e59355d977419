"""A request for values, and what follows its reply: the tests that were kept before it take them on."""

from collections.abc import Iterator

from jstc_tui.domain import events as ev
from jstc_tui.domain.code import Function
from jstc_tui.domain.model import Reply, Request
from jstc_tui.domain.tests import Test
from jstc_tui.engine import prompting
from jstc_tui.engine.steps.suspects import pins
from jstc_tui.engine.toolbox import Toolbox

REVISED = "it was kept again with values from the model"


def request(tools: Toolbox, function: Function) -> Request | None:
    cases = (test.case for test in _open_to_change(tools, function))
    return tools.suggestions.request(function, cases, prompting.seed(tools, tools.state.work[function.id]))


def take_values(tools: Toolbox, function: Function, request: Request, reply: Reply) -> Iterator[ev.Event]:
    tools.suggestions.take(function, request.prefill, reply.texts)
    state = tools.state
    for old in _open_to_change(tools, function):
        new = tools.keeper.revised(old, _done_before(tools, old), tools.stop)
        if new and not (new.id in state.tests or pins(tools, new.case) or tools.suite.is_declined(new, state.on_disk)):
            yield ev.Kept(new, tools.suite.show_test(new))
            yield ev.Marked((old.id,), "dropped", REVISED)


def _open_to_change(tools: Toolbox, function: Function) -> list[Test]:
    """Search's tests that call it, unless they are saved or the user has had a say."""
    state = tools.state
    fixed = {*state.saved, *state.decided, *state.ever_written.tests, *state.notes}
    kept = (entry.test for id, entry in state.tests.items() if entry.status == "kept" and id not in fixed)
    return [test for test in kept if test.origin == "search" and function.id in test.calls]


def _done_before(tools: Toolbox, test: Test) -> set[int]:
    """All but what it was the first to reach or kill, which its stand-in must do too."""
    done = set(tools.state.settled - test.covers - test.kills) | tools.state.baseline.covered
    for id, entry in tools.state.tests.items():
        if id == test.id:
            break
        done |= entry.test.covers | entry.test.kills if entry.passing else set()
    return done
