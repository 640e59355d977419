"""Runs project code and model output confined, with limits enforced from outside.

A `Jail` says what a command is given, `view` what it then sees, and `checkout/` which of a project's files stay hidden.
`levels` picks the confinement, and `process` runs the command below the `warden/`.
"""

from jstc_tui.sandbox.jail import Jail
from jstc_tui.sandbox.levels import Level, Sandbox
from jstc_tui.sandbox.process import Ended, Finished, Worker, WorkerLost

__all__ = ["Ended", "Finished", "Jail", "Level", "Sandbox", "Worker", "WorkerLost"]
