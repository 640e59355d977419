"""Thin views of a session: the command line (`cli/`), the TUI (`tui/`) and the line mode (`repl/`).

The last two share `actions/`, which are what the user can do, `views/`, which are what they see, and `state.UiState`.
"""
