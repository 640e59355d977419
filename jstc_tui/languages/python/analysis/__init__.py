"""Reads a Python project."""

from jstc_tui.languages.python.analysis.analyser import PyAnalyser

__all__ = ["PyAnalyser"]
