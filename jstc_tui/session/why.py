"""Why a function lacks tests, as findings, each with the actions that would help."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from jstc_tui.domain.obstacles import Obstacle
from jstc_tui.domain.text import clip, counted, place
from jstc_tui.session.state import State

if TYPE_CHECKING:
    from jstc_tui.generation.gaps import Gap

_LONGEST_REASON = 300


@dataclass(frozen=True)
class Remedy:
    action: str  # the id of an action, or else a command of jstc's, with its name
    purpose: str  # follows "to"


@dataclass(frozen=True)
class Finding:
    kind: Literal["halt", "error", "gap", "dropped"]
    text: str
    file: str = ""
    line: int = 0
    details: tuple[str, ...] = ()
    code: str = ""  # an input that shows it
    remedies: tuple[Remedy, ...] = ()


_SET_UP = Remedy("set-up", "write what must run first")
_TRY = Remedy("try", "type a call that gets there")
_DOCTOR = Remedy("jstc doctor", "see what the project's runner lacks")


def missed(state: State, function: str) -> int:
    """Its statements and branches that no test reaches."""
    coverage = state.coverage(function)
    return sum(total - done for done, total in (coverage.statements, coverage.branches))


def is_blocked(state: State, function: str) -> bool:
    """Whether it has been tried, and no test runs it all the same."""
    work = state.work.get(function)
    is_tried = work is not None and bool(work.obstacles or work.attempts or work.tests)
    return is_tried and not state.is_entered(function) and not any(one.wanted for one in state.tests_of(function))


def blocked(state: State) -> list[str]:
    """The functions that the run was given, with the most to gain first."""
    return sorted((id for id in state.targets if is_blocked(state, id)), key=lambda id: -missed(state, id))


def in_brief(state: State, function: str) -> str:
    """What is most in the way of a blocked function."""
    first = next(iter([*_dropped_tests(state, function), *findings(state, function, function, None)]), None)
    if first is None:
        return "no call of it has made a test"
    return first.text + f" ({place(first.file, first.line)})" * bool(first.file)


def findings(
    state: State, function: str, caller: str, gaps: Sequence[Gap] | None, has_fixtures: bool = False
) -> list[Finding]:
    """The most telling first. `caller` is the function through which search reaches it. `gaps` need an index."""
    work = state.work.get(caller)
    obstacles, calls = (work.obstacles, work.calls) if work else ((), 0)
    dropped = list(_dropped_tests(state, function))
    if not (missed(state, function) or gaps):
        return [*_halts(state, function, caller), *dropped]
    errors = [one for one in obstacles if one.kind == "error"]
    failing = [_error(one, calls, has_fixtures) for one in errors]
    places = [_gap(gap, obstacles) for gap in gaps or ()]
    # Search also passes what no caller would, so errors explain little where most calls go through.
    is_failing = 2 * sum(one.count for one in errors) > calls
    rest = [*failing, *places] if is_failing else [*places, *(one for one in failing if one.file)]
    rest = [*dropped, *rest] if is_blocked(state, function) else [*rest, *dropped]
    return [*_halts(state, function, caller), *rest, *_refused_candidates(state, caller)]


def _halts(state: State, function: str, caller: str) -> Iterator[Finding]:
    """What keeps search from it altogether."""
    outline = state.functions[function]
    for skipped in (one for one in state.skipped if one.file == outline.file):
        remedies = (Remedy("variable", "set a variable that it needs"), _DOCTOR)
        yield Finding("halt", f"Its file {skipped.reason}", skipped.file, skipped.line, remedies=remedies)
    if not caller:
        yield Finding("halt", "It is not exported, and no exported function is known to call it", remedies=(_TRY,))
    if function in state.on_hold:
        text = "A saved test of it fails or is skipped, so it gets no new ones"
        yield Finding("halt", text, remedies=(Remedy("tests", "see that test"),))


def _error(error: Obstacle, calls: int, has_fixtures: bool) -> Finding:
    remedies = {
        "dependency": (Remedy("replace", f"replace {error.name or 'what it calls'} and give its reply"),),
        "variable": (Remedy("variable", f"set {error.name}"),),
        "package": (Remedy("jstc doctor", "see what is not installed"),),
        "": (_SET_UP, Remedy("fixture", "use a fixture") if has_fixtures else Remedy("try", "type a call that works")),
    }[error.lack]
    text = f"{error.count} of {counted(calls, 'call')}: {error.text}"
    return Finding("error", text, error.file, error.line, (), error.code, remedies)


def _gap(gap: Gap, obstacles: Sequence[Obstacle]) -> Finding:
    here = [one for one in obstacles if one.kind != "error" and (one.file, one.line) == (gap.file, gap.line)]
    lead = {"refusal": "A call gets there, but", "comparison": "Closest seen:"}
    details = tuple(dict.fromkeys(f"{lead[one.kind]} {one.text}" for one in here))
    remedies: tuple[Remedy, ...]
    if any(one.kind == "refusal" for one in here):
        remedies = (Remedy("type-test", "write its test yourself"), _SET_UP)
    elif gap.kind == "error handling" and not here:
        remedies = (Remedy("replace", "make a dependency fail"), _TRY)
    else:
        remedies = (_TRY, Remedy("set-up", "arrange it"))
    return Finding(
        "gap", f"No test where {gap.text}", gap.file, gap.line, details, here[0].code if here else "", remedies
    )


def _dropped_tests(state: State, function: str) -> Iterator[Finding]:
    lost = defaultdict(list)
    for entry in state.tests_of(function):
        if entry.status in ("dropped", "postponed", "rejected") and entry.test.id not in state.replaced:
            lost[entry.status, entry.reason or "you dropped it"].append(entry)
    for (status, reason), entries in lost.items():
        if status == "rejected":
            remedy = Remedy("tests", "find it, and accept it after all")
        elif status == "postponed" or entries[0].test.id in state.unreliable:
            remedy = _DOCTOR
        else:
            remedy = Remedy("type-test", "keep such a test all the same")
        text = f"{counted(len(entries), 'test')} {'not saved' if status == 'postponed' else 'dropped'}"
        titles = tuple(entry.test.title for entry in entries)
        yield Finding("dropped", f"{text}: {clip(reason, _LONGEST_REASON)}", details=titles, remedies=(remedy,))


def _refused_candidates(state: State, function: str) -> Iterator[Finding]:
    from jstc_tui.oracle.keeper import NO_GAIN, UNCHOSEN  # not needed for the first paint

    refused = defaultdict(list)
    for attempt in state.work[function].attempts if function in state.work else ():
        for candidate in attempt.having("dropped", "failed"):
            if candidate.reason not in (NO_GAIN, UNCHOSEN):  # nothing is lost with those
                refused[candidate.reason].append(candidate.text.strip())
    for reason, texts in sorted(refused.items(), key=lambda pair: -len(pair[1]))[:3]:
        text = f"{counted(len(texts), 'candidate')} made no test: {clip(reason, _LONGEST_REASON)}"
        yield Finding("dropped", text, code=texts[0], remedies=(Remedy("type-test", "write the test yourself"),))
