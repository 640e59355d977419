"""Failures that reach the user as one message, never as a traceback."""

from collections.abc import Callable

Stop = Callable[[], bool]  # polled during long work, which raises Cancelled once it is true


class JstcError(Exception):
    """Bad usage, bad input or a missing prerequisite. The message names the cause and the fix."""

    exit_code = 2


class NothingToTest(JstcError):
    exit_code = 1


class ModelError(JstcError):
    """The model could not answer. A run reports it and carries on."""


class Cancelled(Exception):
    """The user stopped the step in progress, or the time budget ran out."""
