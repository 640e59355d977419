"""Runs project code and model output confined, with limits enforced from outside."""

from jstc_tui.sandbox.jail import Jail
from jstc_tui.sandbox.levels import Level, Sandbox
from jstc_tui.sandbox.process import Ended, Finished, Worker, WorkerLost

__all__ = ["Ended", "Finished", "Jail", "Level", "Sandbox", "Worker", "WorkerLost"]
