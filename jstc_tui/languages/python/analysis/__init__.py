"""Builds the index of a Python project: its modules, functions, clues about parameters, examples and libraries.

Sources are parsed with `ast`. Only `reflection` runs them, in the sandbox, to learn what they export.
"""

from jstc_tui.languages.python.analysis.analyser import PyAnalyser

__all__ = ["PyAnalyser"]
