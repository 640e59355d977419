"""The save step: pruning, titling, confirming with the real runner, and writing."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import replace

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.language import syntax_of
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.store import Overtaken
from jstc_tui.domain.tests import Test
from jstc_tui.engine.steps.existing import known
from jstc_tui.engine.steps.suspects import PINS, pins
from jstc_tui.engine.toolbox import Toolbox
from jstc_tui.oracle import prune
from jstc_tui.oracle.titles import alike, retitled
from jstc_tui.oracle.worth import CONTRIVED, GRAVE
from jstc_tui.session.share import Share
from jstc_tui.session.state import State
from jstc_tui.suite import Update


def prune_tests(tools: Toolbox, _: ev.Step) -> Iterator[ev.Event]:
    """What the user chose stays, and so does what is saved already."""
    state = tools.state
    kept = (entry.test for entry in state.tests.values() if entry.status == "kept")
    pinning = [test for test in kept if pins(tools, test.case)]
    if unsaved := tuple(test.id for test in pinning if test.id not in state.saved):
        yield ev.Marked(unsaved, "dropped", PINS)
    for test in (test for test in pinning if test.id in state.saved):
        yield ev.Notice(f'The saved test "{test.title}" expects a suspected bug. Review it.', "warning")
    passing = [entry for entry in state.tests.values() if entry.passing]
    meant = {id for work in state.work.values() for id, scenario in work.scenarios.items() if scenario.kind == "user"}
    protected = {entry.test.id for entry in passing if entry.status == "accepted" or entry.test.scenario in meant}
    protected.update(state.saved, state.written.tests if state.written else ())
    throws = {goal.id for goal in tools.goals.all if goal.construct == "throw"}
    tests = prune([entry.test for entry in passing], protected, state.baseline.covered, throws=throws)
    left = {test.id for test in prune(tests, protected, state.baseline.covered, _alike(tools, tests), throws)}
    dropped = [entry.test for entry in passing if entry.test.id not in left]
    for reason, is_poor in (("other tests reach all that it does", False), (CONTRIVED, True)):
        if ids := tuple(test.id for test in dropped if (test.flaws >= GRAVE) == is_poor):
            yield ev.Marked(ids, "dropped", reason)
    if titles := _final_titles(tools, protected):
        yield ev.Retitled({test.id: (test.title, tools.suite.show_test(test)) for test in titles})
    if repeated := _with_taken_titles(state, protected):
        yield ev.Marked(repeated, "dropped", "no title can tell it from another test")


def _with_taken_titles(state: State, protected: Set[str]) -> tuple[str, ...]:
    tests = sorted(state.wanted_tests(), key=lambda test: (test.id not in protected, test.flaws, -len(test.covers)))
    first = {(test.function, test.title): test for test in reversed(tests)}
    later = (test for test in tests if first[test.function, test.title] is not test)
    return tuple(test.id for test in later if test.id not in protected and test.origin != "user")


def _alike(tools: Toolbox, tests: list[Test]) -> set[str]:
    siblings: defaultdict[str, list[Test]] = defaultdict(list)
    for test in (test for test in tests if test.function in tools.index.by_id):
        siblings[test.function].append(test)
    return {
        id
        for function, own in siblings.items()
        for id in alike(own, tools.index.by_id[function], tools.goals, syntax_of(own[0].case, tools.runner))
    }


def _final_titles(tools: Toolbox, protected: Set[str]) -> list[Test]:
    """The tests whose titles change. Overloads have one name, so their tests' titles must differ too."""
    namesakes: defaultdict[tuple[str, str], list[Test]] = defaultdict(list)
    for test in tools.state.wanted_tests():
        if function := tools.index.by_id.get(test.function):
            namesakes[function.file, function.name].append(test)
    changed: list[Test] = []
    for tests in namesakes.values():
        settled = [t for t in tests if t.id in protected or t.origin == "user" or not tools.state.tests[t.id].passing]
        ids = {test.id for test in settled}
        unsettled = [test for test in tests if test.id not in ids]
        for id in dict.fromkeys(test.function for test in unsettled):
            own = [test for test in unsettled if test.function == id]
            titled = retitled(own, settled, tools.index.by_id[id], tools.goals, syntax_of(own[0].case, tools.runner))
            settled += titled
            changed += (new for old, new in zip(own, titled, strict=True) if new.title != old.title)
    return changed


def prove(tools: Toolbox, _: ev.Step) -> Iterator[ev.Event]:
    """Runs the unsaved tests under the real runner. What has passed there is not lost when time runs out later."""
    state, wanted = tools.state, update(tools.state)
    tests = [test for test in wanted.tests if state.tests[test.id].passing]
    earlier = set(state.proven.tests)
    if earlier.issuperset(test.id for test in tests) and (state.is_proven_as_titled or not tests):
        return
    seconds = tools.budget.for_confirming(len(tests)) if tools.budget else LONGEST_RUN
    verdict = tools.suite.confirm(replace(wanted, tests=tests), seconds, tools.stop)
    if verdict.failures:
        yield ev.Refuted(verdict.failures)
    waiting = {id: reason for id, reason in verdict.unconfirmed.items() if id not in earlier}
    for reason in dict.fromkeys(waiting.values()):
        yield ev.Marked(tuple(id for id in waiting if waiting[id] == reason), "postponed", reason)
    isolate = verdict.isolate or (state.proven.isolate and not earlier.isdisjoint(verdict.unconfirmed))
    yield ev.Proven(tuple(test.id for test in tests if state.tests[test.id].passing), isolate)


def confirm(tools: Toolbox, step: ev.Step) -> Iterator[ev.Event]:
    yield from prove(tools, step)
    yield ev.Confirmed(tools.suite.runner_name, tools.state.proven.isolate)


def update(state: State) -> Update:
    share = Share(state)
    tests = [test for test in state.to_write() if share.holds(test.function)]
    isolate = bool(state.confirmed and state.confirmed.isolate)
    return Update(known(state), tests, frozenset(state.due_revisions), isolate, state.settings.shard is not None)


def write(tools: Toolbox, _: ev.Step) -> Iterator[ev.Event]:
    state = tools.state
    try:
        plan = tools.suite.write(update(state), tools.stop)
    except Overtaken:  # by an editor: plan again from the files as they are now
        plan = tools.suite.write(update(state), tools.stop)
    tools.writes.append(plan.changes)
    saved = tuple(id for id in plan.saved if id in state.tests)
    yield ev.Written(tuple(map(str, plan.files)), saved, plan.command, plan.advice, len(plan.added))


def unwrite(tools: Toolbox) -> None:
    if not tools.writes:
        raise JstcError("The last thing to undo is a write by an earlier run of jstc, which cannot be undone.")
    try:
        tools.suite.undo(tools.writes[-1])
    except Overtaken as error:
        raise JstcError(f"{error.path} has been edited since it was written, so the write stays.") from error
    tools.writes.pop()
