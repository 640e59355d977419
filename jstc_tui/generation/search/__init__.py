"""Coverage-guided search over cases, for every language."""

from jstc_tui.generation.search.explorer import Exploration, Search

__all__ = ["Exploration", "Search"]
