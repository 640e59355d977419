"""Stepping, running, breakpoints and going back."""

from collections.abc import Callable

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError, NothingToTest
from jstc_tui.engine import policy
from jstc_tui.session.progress import Attempt, StepRecord
from jstc_tui.ui.actions.record import Argument, Given, a_function, a_model, action, indexed, writable
from jstc_tui.ui.desk import Desk, Item
from jstc_tui.ui.views import steps
from jstc_tui.ui.views.context import last_request
from jstc_tui.ui.views.text import FAINT, Row, count, note, row, share

RUNNING = "Running"  # the label of work that goes on until it is stopped


def _focus(desk: Desk, function: str) -> None:
    if desk.session.state.focus != function:
        desk.session.steering.focus(function or None)


def _said(desk: Desk, record: StepRecord) -> str:
    return f"Step {record.number}: {steps.describe(desk, record.step)}: {steps.outcome(record)}."


def _next(desk: Desk) -> str:
    step = desk.session.machine.next_step()
    return f"Next: {steps.describe(desk, step)}." if step else ""


def _standing(desk: Desk, function: str) -> str:
    with desk.session.lock:
        state = desk.session.state
        coverage = state.coverage(function or None)
        tests = sum(entry.wanted for entry in (state.tests_of(function) if function else state.tests.values()))
    figures = f"{share(coverage.statements)[0]} of statements, {share(coverage.branches)[0]} of branches"
    return f"{desk.name(function) + ' has ' if function else ''}{count(tests, 'test')}, {figures}."


def _run(desk: Desk, function: str, until: ev.Stage | None = None) -> None:
    session = desk.session
    session.machine.notice_edits()
    _focus(desk, function)
    desk.front.say(f"Working on {desk.name(function) or 'the whole project'}. {desk.press('stop')} to stop.")
    pause = session.machine.run(until)
    if pause in ("breakpoint", "arrived"):
        last, upcoming = session.state.steps[-1], session.machine.next_step()
        here = last.step.function if session.state.attempt or not upcoming else upcoming.function
        if here in session.state.functions:
            desk.visit(Item("function", here))
        desk.front.say(f"{'Breakpoint' if pause == 'breakpoint' else 'Paused'}. {_said(desk, last)} {_next(desk)}")
        return
    if pause == "dry" and session.index and not session.index.public and not session.state.tests:
        raise NothingToTest(f"{session.state.project} exports no functions that can be tested.")
    why = {"dry": "Done", "deadline": "Time is up", "steps": "The step limit is reached", "stopped": "Stopped"}[pause]
    advice = f" {desk.press('write')} to review and write them." if session.state.unsaved else ""
    desk.front.say(f"{why}: {_standing(desk, function)}{advice}")


def fulfil(desk: Desk, function: str, verdict: Callable[[], str] = lambda: "") -> None:
    """Take the steps that the user has just asked for, and say what came of them."""
    attempts = desk.session.machine.fulfil()
    passed = sum(len(attempt.having("kept", "dropped")) for attempt in attempts)
    tried = count(sum(len(attempt.candidates) for attempt in attempts), "candidate")
    kept = sum(len(attempt.tests) for attempt in attempts)
    desk.front.say(f"{verdict()}{passed} of {tried} passed, {kept} kept. {_standing(desk, function)}")


@action("s", needs=(writable,), slow="Stepping")
def step(desk: Desk, given: Given) -> None:
    """Take one step on the selected function."""
    desk.session.machine.notice_edits()
    desk.session.machine.prepare()  # all of it, or coverage would read as lost until the tests were measured again
    _focus(desk, given.function)
    if record := desk.session.machine.step():
        desk.front.say(f"{_said(desk, record)} {_next(desk)}")
    else:
        where = desk.name(given.function) or "this project"
        desk.front.say(f"Nothing is left to try for {where}. {desk.press('hint')} to give a hint, or select another.")


@action("S", needs=(writable,), slow="Stepping back")
def back_step(desk: Desk, given: Given) -> None:
    """Take back the last step."""
    taken = desk.session.state.steps[-1:]
    desk.session.machine.step_back()
    desk.front.say(f"Took back step {taken[0].number}: {steps.describe(desk, taken[0].step)}.")


@action("c", needs=(writable,), slow=RUNNING)
def continue_(desk: Desk, given: Given) -> None:
    """Run on the whole project, or on the only function chosen, until gains dry up or a breakpoint."""
    _run(desk, desk.scope)


@action("C", needs=(writable, a_function), slow=RUNNING)
def finish(desk: Desk, given: Given) -> None:
    """Run on the selected function alone."""
    desk.session.machine.prepare()
    _run(desk, given.function)


def _stages(desk: Desk) -> list[Row]:
    return [row(stage, item=stage) for stage in ev.STAGES[1:-1]]


@action("U", needs=(writable,), slow=RUNNING, argument=Argument("STEP", "Run until which step?", choices=_stages))
def until(desk: Desk, given: Given) -> None:
    """Run on the selected function, and pause just before a kind of step."""
    if given.text not in ev.STAGES:
        raise JstcError(f"There is no step {given.text!r}. The steps are {', '.join(ev.STAGES)}.")
    _run(desk, given.function, given.text)


def _breakpoints(desk: Desk, function: str) -> dict[str, tuple[ev.Breakpoint, str]]:
    others = [point.value for point in desk.session.state.breakpoints if point.on == "function"]
    return {
        "failure": (ev.Breakpoint("failure"), "after a candidate fails"),
        "suspect": (ev.Breakpoint("suspect"), "after a bug is suspected"),
        **{id: (ev.Breakpoint("function", id), f"before work on {desk.name(id)}") for id in (function, *others) if id},
        **{stage: (ev.Breakpoint("stage", stage), f"before each {stage} step") for stage in ev.STAGES[1:-1]},
    }


def _breakpoint_choices(desk: Desk) -> list[Row]:
    points, active = _breakpoints(desk, desk.function.id if desk.function else ""), desk.session.state.breakpoints
    return [row("[x] " if point in active else "[ ] ", when, item=name) for name, (point, when) in points.items()]


@action("B", needs=(writable,), argument=Argument("WHERE", "Set or clear a breakpoint", choices=_breakpoint_choices))
def break_(desk: Desk, given: Given) -> None:
    """Set or clear a breakpoint: on a failure, a suspect, a function or a kind of step."""
    name = given.text if given.text in _breakpoints(desk, "") else desk.session.find(given.text)
    point, when = _breakpoints(desk, "" if name in _breakpoints(desk, "") else name)[name]
    on = point not in desk.session.state.breakpoints
    desk.session.steering.set_breakpoint(point, on)
    desk.front.say(f"A run {'now pauses' if on else 'no longer pauses'} {when}.")


@action("A", needs=(indexed, a_function, a_model), slow="Asking")
def ask(desk: Desk, given: Given) -> None:
    """Ask the model about the selected function now."""
    desk.session.steering.ask(given.function, policy.best_form(desk.session.state))
    fulfil(desk, given.function)


def _compare(desk: Desk, before: Attempt, after: Attempt) -> None:
    heading = f"Two attempts at {desk.name(after.step.function)}"
    desk.front.page(heading, lambda width: steps.comparison(desk, before, after, width))


def _asked_before(desk: Desk) -> str:
    return "" if last_request(desk) else f"The model has not been asked yet. {desk.press('ask')} to ask it."


@action("R", needs=(indexed, a_function, a_model, _asked_before), slow="Rerunning")
def rerun(desk: Desk, given: Given) -> None:
    """Make the function's last request again with the present context, and compare the two."""
    before, after = desk.session.machine.retry(given.function)
    desk.front.say(_standing(desk, given.function))
    _compare(desk, before, after)


@action("=", needs=(a_function,))
def compare(desk: Desk, given: Given) -> None:
    """Compare the function's last two attempts: coverage, reply and prompt."""
    if (pair := desk.session.state.comparison(given.function)) is None:
        raise JstcError(f"There are not two attempts to compare yet. {desk.press('rerun')} to make another.")
    _compare(desk, *pair)


@action("enter", views=("steps",), on=("step",))
def inspect(desk: Desk, given: Given) -> None:
    """Show a step's inputs and outputs."""
    record = desk.session.state.steps[given.number - 1]
    desk.front.page(f"Step {record.number}", lambda _: steps.inspection(desk, record))


@action("r", views=("steps",), on=("step",), needs=(writable,))
def rerun_from(desk: Desk, given: Given) -> None:
    """Take back everything from a step's attempt on, make it again with the present context, and compare."""
    lost = desk.session.state.steps[given.number - 1 :]
    kept = sum(isinstance(event, ev.Kept) for record in lost for event in record.events)
    warning = note(f"This takes back {count(len(lost), 'step')}, which kept {count(kept, 'test')}. Your edits stay.")
    desk.front.confirm(
        f"Rerun from step {given.number}",
        lambda _: warning,
        "rerun-from",
        lambda: _compare(desk, *desk.session.machine.rerun(given.number)),
    )


def _models(desk: Desk) -> list[Row]:
    current = desk.session.state.model or "none"
    about = {"none": "  examples and search only; `jstc models pull` installs a model"}
    names = [*desk.session.steering.models(), "none"]
    return [row("(•) " if name == current else "( ) ", name, (about.get(name, ""), FAINT), item=name) for name in names]


@action("m", needs=(writable,), slow="Changing the model", argument=Argument("NAME", "Use a model", choices=_models))
def model(desk: Desk, given: Given) -> None:
    """Choose the model."""
    desk.session.machine.use_model(given.text)
    desk.front.say(f"The model is now {desk.session.state.model or 'none'}.")
