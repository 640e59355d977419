"""The one shrinker, for kept tests and for the reproductions of suspects. `reductions.py` has its moves."""

from collections.abc import Callable, Iterable
from itertools import islice

from jstc_tui.domain.case import Case, Ref


def shrunk(
    case: Case, reductions: Callable[[Case], Iterable[Case]], still_works: Callable[[Case], bool], tries: int = 150
) -> Case:
    """In rounds, each of which goes on from its last success: starting again at once would use up the tries."""
    failed, may_free_more = 0, False
    while tries:
        if (candidate := next(islice(reductions(case), failed, None), None)) is None:
            if not may_free_more:
                break
            failed, may_free_more = 0, False
            continue
        tries -= 1
        if still_works(candidate):
            case, may_free_more = candidate, may_free_more or _links(candidate) < _links(case)
        else:
            failed += 1
    return case


def _links(case: Case) -> int:
    """With a statement or a use of one gone, other statements may be free to go."""
    return len(case.statements) + sum(isinstance(value, Ref) for value in case.values())
