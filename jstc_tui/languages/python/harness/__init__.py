"""Runs inside the sandbox, in the project's own interpreter: Python 3.9 or later, and the standard library only."""
