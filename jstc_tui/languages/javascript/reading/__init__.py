"""Reads a model's replies, documented examples and typed code into cases."""

from jstc_tui.languages.javascript.reading.reader import JsReader

__all__ = ["JsReader"]
