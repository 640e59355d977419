"""Titles that are true by construction: each says what a check asserts, and for which inputs."""

from collections.abc import Sequence

from jstc_tui.domain.abilities import Syntax
from jstc_tui.domain.case import Case, Export
from jstc_tui.domain.code import Function
from jstc_tui.domain.outcome import Goal, Outcome
from jstc_tui.domain.tests import Test
from jstc_tui.domain.text import counted
from jstc_tui.oracle.titles.behaviours import Behaviours
from jstc_tui.oracle.titles.circumstances import circumstances, differences
from jstc_tui.oracle.titles.focal_call import FocalCall
from jstc_tui.oracle.titles.wording import LONGEST, expectation, listing

_LONGEST_TO_DIFFER = 100


def title(
    case: Case,
    function: Function | None,
    outcome: Outcome,
    gained: Sequence[Goal],
    siblings: Sequence[Test],
    syntax: Syntax,
) -> str:
    """The most telling behaviour that `case.checks` hold, with as much of its circumstances as fits.

    Where it can, it says what sets the case apart from `siblings`, the function's other tests.
    """
    if not case.calls:
        return _without_calls(case, function)
    focal = FocalCall(case, function, outcome, [test.case for test in siblings], syntax)
    behaviours, *others = Behaviours(focal).all()
    whens = [*circumstances(focal, gained), ""]
    # A shorter way to say the behaviour is better than leaving out when it happens.
    titles = (f"{behaviour} {when}".strip() for when in whens for behaviour in behaviours)
    if focal.fails and len(behaviours[0]) > LONGEST // 2:  # a long message says when it happens by itself
        titles = (f"{behaviour} {when}".strip() for behaviour in behaviours for when in whens)
    best = next((text for text in titles if len(text) <= LONGEST), behaviours[0][: LONGEST - 3] + "...")
    namesakes = [test.case for test in siblings if test.title == best]
    if not namesakes:
        return best
    details = [*differences(focal, gained, namesakes), *(f"and {other[0]}" for other in others)]
    longer = (_extended(start, detail) for detail in details if detail not in best for start in (best, *behaviours))
    taken = {test.title for test in siblings}
    return next((text for text in longer if len(text) <= _LONGEST_TO_DIFFER and text not in taken), best)


def _extended(start: str, detail: str) -> str:
    """A detail that spells out the title's last words takes their place."""
    vague = detail.partition("(")[0]
    return start.removesuffix(vague) + detail if start.endswith(vague) else f"{start}, {detail}"


def _without_calls(case: Case, function: Function | None) -> str:
    names = [c.subject.path[-1] for c in case.checks if isinstance(c.subject, Export) and c.subject.path]
    if not case.checks:
        return "passes its own assertions"
    if function:
        return f"is {expectation(case.checks[-1])}"
    if names:
        names = list(dict.fromkeys(names))
        text = f"exports {listing(names)}"
        return text if len(text) <= LONGEST else f"exports {names[0]} and {counted(len(names) - 1, 'other name')}"
    return f"exports {expectation(case.checks[0])}"
