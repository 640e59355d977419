"""Stepping, running, breakpoints and going back."""

from collections.abc import Callable

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError, NothingToTest
from jstc_tui.domain.text import counted
from jstc_tui.engine import policy
from jstc_tui.session import lookup
from jstc_tui.session.progress import Attempt, StepRecord
from jstc_tui.session.why import blocked, missed
from jstc_tui.ui.actions.record import Argument, Given, a_function, a_model, action, indexed, writable
from jstc_tui.ui.state import Item, UiState
from jstc_tui.ui.views import steps
from jstc_tui.ui.views.text import FAINT, Row, note, row, share

RUNNING = "Running"  # the label of work that goes on until it is stopped


def _focus(ui: UiState, function: str) -> None:
    if ui.session.state.focus != function:
        ui.session.steering.focus(function or None)


def _said(ui: UiState, record: StepRecord) -> str:
    said = f"Step {record.number}: {ui.session.state.describe(record.step)}: {steps.outcome(record)}."
    is_empty = record.started is not None and record.step.strategy == "search" and not record.started.candidates
    is_stuck = is_empty and missed(ui.session.state, record.step.function) > 0
    return said + f" {ui.press('why')} to see why." * is_stuck


def _next(ui: UiState) -> str:
    step = ui.session.machine.next_step()
    return f"Next: {ui.session.state.describe(step)}." if step else ""


def _standing(ui: UiState, function: str) -> str:
    with ui.session.lock:
        state = ui.session.state
        coverage = state.coverage(function or None)
        tests = sum(entry.wanted for entry in state.tests_of(function)) if function else state.test_count
    figures = f"{share(coverage.statements)[0]} of statements, {share(coverage.branches)[0]} of branches"
    return f"{ui.name(function) + ' has ' if function else ''}{counted(tests, 'test')}, {figures}."


def _run(ui: UiState, function: str, until: ev.Stage | None = None) -> None:
    session = ui.session
    session.machine.notice_edits()
    _focus(ui, function)
    ui.frontend.say(f"Working on {ui.name(function) or 'the whole project'}. {ui.press('stop')} to stop.")
    pause = session.machine.run(until)
    if pause in ("breakpoint", "arrived"):
        last, upcoming = session.state.steps[-1], session.machine.next_step()
        here = last.step.function if session.state.attempt or not upcoming else upcoming.function
        if here in session.state.functions:
            ui.visit(Item("function", here))
        ui.frontend.say(f"{'Breakpoint' if pause == 'breakpoint' else 'Paused'}. {_said(ui, last)} {_next(ui)}")
        return
    if pause == "dry" and session.index and not session.index.public and not session.state.tests:
        raise NothingToTest(f"{session.state.project} exports no functions that can be tested.")
    why = {"dry": "Done", "deadline": "Time is up", "steps": "The step limit is reached", "stopped": "Stopped"}[pause]
    ui.frontend.say(f"{why}: {_standing(ui, function)}{_advice(ui, function)}")


def _advice(ui: UiState, function: str) -> str:
    """What to do after a run."""
    state, how = ui.session.state, ui.frontend.how
    with ui.session.lock:
        words = f" {ui.press('review')} to review them, or {how('write')} to write them." * state.unsaved
        if function and missed(state, function):
            words += f" {ui.press('why')} to see why the rest is missed."
        elif not function and (stuck := blocked(state)):
            words += f" {counted(len(stuck), 'function')} got no test: {how('blocked')}, and {how('why')} to see why."
    return words


def search_again(ui: UiState, function: str) -> None:
    """Until nothing in it is missed. One handler may serve several routes, and each gets a search."""
    session, here = ui.session, ui.session.state.functions[function]
    _focus(ui, function)
    ui.frontend.say(f"Searching {ui.name(function)} again. {ui.press('stop')} to stop.")
    twins = (one.id for one in session.state.functions.values() if (one.file, one.line) == (here.file, here.line))
    for id in dict.fromkeys((function, *(one for one in twins if one in session.state.targets))):
        session.steering.ask(id, "search" if session.state.searches else "simple")
    session.machine.fulfil()
    while missed(session.state, function) and session.machine.run("generate") == "arrived":
        pass
    ui.frontend.say(_standing(ui, function) + _advice(ui, function))


def fulfil(ui: UiState, function: str, verdict: Callable[[], str] = lambda: "") -> None:
    """Take the steps that the user has just asked for, and say what came of them."""
    attempts = ui.session.machine.fulfil()
    passed = sum(len(attempt.having("kept", "dropped")) for attempt in attempts)
    tried = counted(sum(len(attempt.candidates) for attempt in attempts), "candidate")
    kept = sum(len(attempt.tests) for attempt in attempts)
    ui.frontend.say(f"{verdict()}{passed} of {tried} passed, {kept} kept. {_standing(ui, function)}")


@action("s", needs=(writable,), slow="Stepping")
def step(ui: UiState, given: Given) -> None:
    """Take one step on the selected function."""
    ui.session.machine.notice_edits()
    ui.session.machine.prepare()  # all of it, or coverage would read as lost until the tests were measured again
    _focus(ui, given.function)
    if record := ui.session.machine.step():
        ui.frontend.say(f"{_said(ui, record)} {_next(ui)}")
    else:
        where = ui.name(given.function) or "this project"
        ui.frontend.say(f"Nothing is left to try for {where}. {ui.press('hint')} to give a hint, or select another.")


@action("S", needs=(writable,), slow="Stepping back")
def back_step(ui: UiState, given: Given) -> None:
    """Take back the last step."""
    taken = ui.session.state.steps[-1:]
    ui.session.history.step_back()
    ui.frontend.say(f"Took back step {taken[0].number}: {ui.session.state.describe(taken[0].step)}.")


@action("c", needs=(writable,), slow=RUNNING)
def continue_(ui: UiState, given: Given) -> None:
    """Run on the whole project, or on the only function chosen, until gains dry up or a breakpoint."""
    _run(ui, ui.scope)


@action("C", needs=(writable, a_function), slow=RUNNING)
def finish(ui: UiState, given: Given) -> None:
    """Run on the selected function alone."""
    ui.session.machine.prepare()
    _run(ui, given.function)


def _stages(ui: UiState) -> list[Row]:
    return [row(stage, item=stage) for stage in ev.STAGES[1:-1]]


@action("U", needs=(writable,), slow=RUNNING, argument=Argument("STEP", "Run until which step?", choices=_stages))
def until(ui: UiState, given: Given) -> None:
    """Run on the selected function, and pause just before a kind of step."""
    _run(ui, given.function, lookup.stage(given.text))


def _breakpoints(ui: UiState, function: str) -> dict[str, tuple[ev.Breakpoint, str]]:
    others = [point.value for point in ui.session.state.breakpoints if point.on == "function"]
    return {
        "failure": (ev.Breakpoint("failure"), "after a candidate fails"),
        "suspect": (ev.Breakpoint("suspect"), "after a bug is suspected"),
        **{id: (ev.Breakpoint("function", id), f"before work on {ui.name(id)}") for id in (function, *others) if id},
        **{stage: (ev.Breakpoint("stage", stage), f"before each {stage} step") for stage in ev.STAGES[1:-1]},
    }


def _breakpoint_choices(ui: UiState) -> list[Row]:
    points, active = _breakpoints(ui, ui.function.id if ui.function else ""), ui.session.state.breakpoints
    return [row("[x] " if point in active else "[ ] ", when, item=name) for name, (point, when) in points.items()]


@action("B", needs=(writable,), argument=Argument("WHERE", "Set or clear a breakpoint", choices=_breakpoint_choices))
def break_(ui: UiState, given: Given) -> None:
    """Set or clear a breakpoint: on a failure, a suspect, a function or a kind of step."""
    name = given.text if given.text in _breakpoints(ui, "") else ui.session.find(given.text)
    point, when = _breakpoints(ui, "" if name in _breakpoints(ui, "") else name)[name]
    on = point not in ui.session.state.breakpoints
    ui.session.steering.set_breakpoint(point, on)
    ui.frontend.say(f"A run {'now pauses' if on else 'no longer pauses'} {when}.")


@action("A", needs=(indexed, a_function, a_model), slow="Asking")
def ask(ui: UiState, given: Given) -> None:
    """Ask the model about the selected function now."""
    ui.session.steering.ask(given.function, policy.best_form(ui.session.state))
    fulfil(ui, given.function)


def _compare(ui: UiState, before: Attempt, after: Attempt) -> None:
    heading = f"Two attempts at {ui.name(after.step.function)}"
    ui.frontend.page(heading, lambda width: steps.comparison(ui, before, after, width))


def _asked_before(ui: UiState) -> str:
    return "" if ui.work.last_request else f"The model has not been asked yet. {ui.press('ask')} to ask it."


@action("R", needs=(indexed, a_function, a_model, _asked_before), slow="Rerunning")
def rerun(ui: UiState, given: Given) -> None:
    """Make the function's last request again with the present context, and compare the two."""
    before, after = ui.session.history.retry(given.function)
    ui.frontend.say(_standing(ui, given.function))
    _compare(ui, before, after)


@action("=", needs=(a_function,))
def compare(ui: UiState, given: Given) -> None:
    """Compare the function's last two attempts: coverage, reply and prompt."""
    if (pair := ui.session.state.comparison(given.function)) is None:
        raise JstcError(f"There are not two attempts to compare yet. {ui.press('rerun')} to make another.")
    _compare(ui, *pair)


@action("enter", views=("steps",), on=("step",))
def inspect(ui: UiState, given: Given) -> None:
    """Show a step's inputs and outputs."""
    record = ui.session.state.steps[given.number - 1]
    ui.frontend.page(f"Step {record.number}", lambda _: steps.inspection(ui, record))


@action("r", views=("steps",), on=("step",), needs=(writable,))
def rerun_from(ui: UiState, given: Given) -> None:
    """Take back everything from a step's attempt on, make it again with the present context, and compare."""
    chosen = ui.session.state.steps[given.number - 1]
    lost = ui.session.state.steps[(chosen.attempt or chosen).number - 1 :]
    kept = sum(isinstance(event, ev.Kept) for record in lost for event in record.events)
    warning = f"This takes back {counted(len(lost), 'step')}, which kept {counted(kept, 'test')}. Your edits stay."

    def job() -> None:
        _compare(ui, *ui.session.history.rerun(given.number))

    ui.frontend.confirm(f"Rerun from step {given.number}", lambda _: note(warning), "rerun-from", job)


def _models(ui: UiState) -> list[Row]:
    current = ui.session.state.model or "none"
    about = {"none": "  examples and search only; `jstc models pull` installs a model"}
    names = [*ui.session.steering.models(), "none"]
    return [row("(•) " if name == current else "( ) ", name, (about.get(name, ""), FAINT), item=name) for name in names]


@action("m", needs=(writable,), slow="Changing the model", argument=Argument("NAME", "Use a model", choices=_models))
def model(ui: UiState, given: Given) -> None:
    """Choose the model."""
    ui.session.machine.use_model(given.text)
    ui.frontend.say(f"The model is now {ui.session.state.model or 'none'}.")
