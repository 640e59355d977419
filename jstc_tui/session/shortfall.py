"""Why a run has added no test, and what became of those that it kept for a while."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from jstc_tui.domain import events as ev
from jstc_tui.domain.code import Skipped
from jstc_tui.domain.text import clip, counted, first_few, place
from jstc_tui.session.state import State

_LONGEST_CAUSE = 300
_NAMED_FILES = 3
# What differs between the files of one cause: the way by which it reached them, and who asked for what is missing.
_PARTICULARS = re.compile(
    r"^imports .+?, which (?:at line \d+ )?|^[\w$.]+ (?=needs )| (?:imported from \S+|from '[^']+'$)"
)
_BY_HAND = "`jstc why PATH FUNCTION` tells what would help, and `jstc sessions show {id} --steps` what was tried."


@dataclass(frozen=True)
class Why:
    cause: str
    remedy: str


def dropped(state: State) -> dict[str, int]:
    """By reason, commonest first, without the details that follow a colon."""
    return dict(Counter(reason.partition(": ")[0] for reason in _reasons(state)).most_common())


def dropped_in_full(state: State) -> list[str]:
    """A line for each of those reasons, with its commonest details."""
    reasons = [reason for reason, _ in Counter(_reasons(state)).most_common()]
    fullest = {reason.partition(": ")[0]: reason for reason in reversed(reasons)}
    return [f"{count}: {clip(fullest[reason], _LONGEST_CAUSE)}" for reason, count in dropped(state).items()]


def skipped_by_cause(skipped: Iterable[Skipped]) -> list[str]:
    """A line for each cause. The file in which it lies comes before those that import that."""
    causes: dict[str, list[Skipped]] = {}
    for one in sorted(skipped, key=lambda one: one.reason.startswith("imports ")):
        causes.setdefault(_PARTICULARS.sub("", one.reason), []).append(one)
    lines: list[str] = []
    for cause, group in causes.items():
        places = list({one.file: place(one.file, one.line) for one in reversed(group)}.values())[::-1]
        if len(places) == 1:
            lines += (f"{place(one.file, one.line)}: {one.reason}" for one in group)
        else:
            lines.append(f"{files_counted(places)}: {cause}")
    return lines


def files_counted(names: list[str]) -> str:
    return f"{counted(len(names), 'file')} ({first_few(names, _NAMED_FILES)})"


def has_tests(state: State) -> bool:
    """Whether any test, whoever wrote it, reaches any function that the run was given."""
    tested = {id for entry in state.tests.values() if entry.wanted for id in (entry.test.function, *entry.test.calls)}
    return any(map(state.is_entered, state.targets)) or not (tested | state.on_hold).isdisjoint(state.targets)


def why_nothing(state: State, session: str) -> Why | None:
    """None if it has added a test, or has not come to saving."""
    if not state.written or state.written.added is None or state.written.added or not state.targets:
        return None
    by_hand = _BY_HAND.format(id=session)
    attempts = [attempt for work in state.work.values() for attempt in work.attempts]
    refused = (entry for id, entry in state.tests.items() if id in state.unreliable or entry.status == "postponed")
    if lost := [entry.reason for entry in refused if not entry.wanted]:
        reason, count = Counter(lost).most_common(1)[0]
        is_waiting = any(entry.status == "postponed" for entry in state.tests.values())
        remedy = "The session keeps them. See that the test runner works, and run again." if is_waiting else by_hand
        return Why(f"Of {counted(len(lost), 'kept test')}, {count} could not be saved, since {reason}", remedy)
    if held := [state.functions[id].name for id in state.targets if id in state.on_hold]:
        return Why(f"Saved tests of {first_few(held)} fail or are skipped", "Mend the code, or those tests.")
    if not any(attempt.candidates or attempt.executions for attempt in attempts):
        return _never_started(state)
    untested = {id for id in state.targets if not state.is_entered(id)}
    errors = Counter(error for a in attempts if a.step.function in untested for error in a.errors)
    if errors:
        commonest = clip(errors.most_common(1)[0][0], _LONGEST_CAUSE)
        return Why(f"Calls of the untested functions fail, most often because {commonest}", by_hand)
    if has_tests(state):
        remedy = "A larger --budget searches for longer. To generate a file of tests afresh, delete it."
        return Why("The tests on disk already reach all that this run found", remedy)
    refusals = Counter(c.reason for a in attempts for c in a.having("dropped", "failed", "invalid"))
    if refusals:
        return Why(f"No call made a test, most often because {refusals.most_common(1)[0][0]}", by_hand)
    return Why("The run ended before any call had made a test", "Give a larger --budget, or more --steps.")


def _never_started(state: State) -> Why:
    if state.settings.steps is not None and sum(r.step.stage != "index" for r in state.steps) >= state.settings.steps:
        return Why("The run's steps were used up before any function was tried", "Give more --steps.")
    seconds = sum(record.end.seconds for record in state.steps if record.end and record.step.stage == "index")
    spent = f"Building and reading the project, and running its tests, took {seconds:.0f} s"
    return Why(f"{spent}, which left no time to try a function", "Give a larger --budget.")


def _reasons(state: State) -> list[str]:
    """Of the tests that this session's steps have taken out."""
    marks = (event for record in state.steps for event in record.events if isinstance(event, ev.Marked | ev.Refuted))
    ids = {id for mark in marks for id in (mark.tests if isinstance(mark, ev.Marked) else mark.failures)}
    entries = (entry for id, entry in state.tests.items() if id in ids)
    return [entry.reason for entry in entries if entry.status in ("dropped", "postponed") and entry.reason]
