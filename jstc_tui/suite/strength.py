"""Which mutants to try the tests on disk against, and in what order."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest

from jstc_tui.domain.code import Index
from jstc_tui.domain.outcome import Goal


def spread(mutants: Iterable[Goal], index: Index) -> list[int]:
    """One of each function in turn, so that a short run still finds the weakly tested ones."""
    outermost = defaultdict(list)
    for function in (function for function in index.functions if not function.parent):
        outermost[function.file].append(function)
    groups = defaultdict(list)
    for goal in mutants:
        around = (one.id for one in outermost[goal.file] if one.line <= goal.line <= one.end_line)
        groups[next(around, goal.file)].append(goal.id)
    return [mutant for turn in zip_longest(*groups.values()) for mutant in turn if mutant is not None]
