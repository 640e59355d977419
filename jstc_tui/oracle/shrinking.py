"""The one shrinker, for kept tests and for the reproductions of suspects. `reductions.py` has its moves."""

from collections.abc import Callable, Iterable
from itertools import islice

from jstc_tui.domain.case import Case, Ref


def shrunk(
    case: Case, reductions: Callable[[Case], Iterable[Case]], still_works: Callable[[Case], bool], tries: int = 90
) -> Case:
    failed = 0  # reductions before the last success have failed once, so they are not tried again
    for _ in range(tries):
        if (candidate := next(islice(reductions(case), failed, None), None)) is None:
            break
        if still_works(candidate):
            case, failed = candidate, 0 if _links(candidate) < _links(case) else failed
        else:
            failed += 1
    return case


def _links(case: Case) -> int:
    """With a statement or a use of one gone, other statements may be free to go."""
    return len(case.statements) + sum(isinstance(value, Ref) for value in case.values())
