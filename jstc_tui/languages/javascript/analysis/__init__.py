"""Builds the Index of a JavaScript project: parse first, then confirm exports by loading them in the sandbox."""

from jstc_tui.languages.javascript.analysis.analyser import JsAnalyser

__all__ = ["JsAnalyser"]
