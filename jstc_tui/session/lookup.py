"""Finds what the user names by its id, or says that there is none."""

from jstc_tui.domain import events as ev
from jstc_tui.domain.errors import JstcError
from jstc_tui.session.progress import SuspectEntry, TestEntry
from jstc_tui.session.state import State


def stage(name: str) -> ev.Stage:
    if name not in ev.STAGES:
        raise JstcError(f"There is no step {name!r}. The steps are {', '.join(ev.STAGES)}.")
    return name


def outline(state: State, function: str) -> ev.Outline:
    if function not in state.functions:
        raise JstcError(f"There is no function {function!r}.")
    return state.functions[function]


def test(state: State, id: str) -> TestEntry:
    if id not in state.tests:
        raise JstcError(f"There is no test {id!r}.")
    return state.tests[id]


def suspect(state: State, id: str) -> SuspectEntry:
    if id not in state.suspects:
        raise JstcError(f"There is no suspect {id!r}.")
    return state.suspects[id]


def candidate(state: State, attempt: int, number: int) -> tuple[ev.Step, ev.Candidate]:
    found = state.steps[attempt - 1].attempt if 1 <= attempt <= len(state.steps) else None
    if found is None or not 0 <= number < len(found.candidates):
        raise JstcError(f"Step {attempt} has no candidate {number}.")
    return found.step, found.candidates[number]
