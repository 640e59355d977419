"""Decides what a test says. A harness reports a run as a neutral snapshot, and everything after that is here.

`keeper.py` leads a candidate through the stages, one module each: `aims` and `shrinking`, `assertions` and `steadying`,
`mutants` and `choosing`, and `titles/`. `suspects/` judges the runs that may show a bug. It knows no language.
"""

from jstc_tui.oracle.keeper import NO_GAIN, Keeper
from jstc_tui.oracle.pruning import prune

__all__ = ["NO_GAIN", "Keeper", "prune"]
