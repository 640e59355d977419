"""Turns a case that gains something into a test: shrunk, asserted, stable and titled."""

from jstc_tui.generation.keep.keeper import Keeper
from jstc_tui.generation.keep.pruning import prune

__all__ = ["Keeper", "prune"]
