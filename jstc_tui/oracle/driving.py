"""What a test that goes through a driver asserts, whether or not a mutant asks for it."""

from collections.abc import Iterable, Sequence, Set

from jstc_tui.cases.driving import interaction, last_driver
from jstc_tui.domain.case import Case, Check, Lit, Ref, Value, fixture_of
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.entries import REPLY_PARTS
from jstc_tui.domain.outcome import Goals
from jstc_tui.oracle.verifying import recorded_calls

BODY_CHECKS = 3
SCREEN_CHECKS = 3
EFFECT_CHECKS = 2
_UNREMARKABLE = (Lit(0), Lit(False), Lit(""), Lit("false"))


def main_checks(case: Case, effects: Sequence[Check], siblings: Iterable[Case]) -> list[Check]:
    """The reply, the screen or what a hook gives, and then what else the act caused. None without a driver."""
    if (driver := last_driver(case)) is None:
        return []
    names = (case.calls[-1].name, getattr(case.calls[-1].callee, "name", ""))
    own = [
        one for one in effects if fixture_of(one.subject, "on_screen") or getattr(one.subject, "name", None) in names
    ]
    verified = {case.checks[position] for position in recorded_calls(case)}  # verifying.py chooses among those
    beside = [check for check in effects if check not in (*own, *verified)][:EFFECT_CHECKS]
    if driver.kind == "component":
        said = {check for sibling in siblings for check in sibling.checks}
        given = set(Case(tuple(case.calls)).values())
        said |= {check for check in own if said and _element(check)[-1] in given}  # another test shows the props
        return [*_on_screen(own, said, bool(interaction(case))), *beside]
    return [*(own[:SCREEN_CHECKS] if driver.kind == "hook" else _of_reply(own)), *beside]


def _of_reply(checks: list[Check]) -> list[Check]:
    parts = {part: [check for check in checks if _path(check.subject)[:1] == (part,)] for part in REPLY_PARTS}
    is_page = bool(parts["view"] or parts["location"])
    contents = parts["body"] or parts["errors"] or parts["flash"] or parts["model" if is_page else "text"]
    # An envelope repeats the status, in a flag or as it is.
    echoes = (Lit(True), Lit(False), *(check.expected for check in parts["status"]))
    contents = sorted(contents, key=lambda check: check.expected in echoes)
    return [*parts["status"], *parts["location"], *parts["view"], *contents[:BODY_CHECKS]]


def _on_screen(checks: list[Check], said: Set[Check], interacts: bool) -> list[Check]:
    """What sets this screen apart: what no other test sees, or else the absence of what one does."""
    shown = sorted(
        (one for one in checks if one.expected not in _UNREMARKABLE), key=lambda one: one.expected != Lit(True)
    )
    if interacts:
        appeared = {_element(one) for one in shown}
        gone = [one for one in checks if one not in shown and _element(one) not in appeared]
        # A text that gives way to another is gone as a matter of course.
        is_reworded = any(_element(one)[0] == Lit("text") for one in shown)
        return [*shown, *(one for one in gone if not (is_reworded and _is_count(one)))][:SCREEN_CHECKS]
    elsewhere = {one.subject for one in said if one.expected not in _UNREMARKABLE}
    absent = [one for one in checks if one not in shown and one.subject in elsewhere]
    return ([one for one in shown if one not in said] or absent or shown[:1] or checks)[:SCREEN_CHECKS]


def _element(check: Check) -> tuple[Value, ...]:
    return getattr(check.subject, "args", (Lit(""),))[:2]


def _is_count(check: Check) -> bool:
    return getattr(check.subject, "args", ())[2:] == (Lit("count"),)


def _path(subject: Value) -> tuple[str | int, ...]:
    return subject.path if isinstance(subject, Ref) else ()


def passed_through(called: Sequence[Function], covered: Set[int], index: Index, goals: Goals) -> list[Function]:
    """The middleware that ran on the way to these entry points."""
    ways = (index.by_id[id] for one in called if one.entry for id in one.entry.through if id in index.by_id)
    return [
        one
        for one in ways
        if any(
            goal.id in covered and (goal.kind == "function" or goal.line > one.line)
            for goal in goals.within(one.file, one.line, one.end_line)
        )
    ]
