"""Thin views of a session: the command line, the TUI and the line mode."""
