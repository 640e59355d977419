"""What the parts of a session that serve the user have in common."""

from jstc_tui.domain import events as ev
from jstc_tui.domain.code import Function
from jstc_tui.engine.machine import Machine
from jstc_tui.session import lookup
from jstc_tui.session.log import Log
from jstc_tui.session.state import State


class SessionPart:
    def __init__(self, log: Log, machine: Machine) -> None:
        self._log, self._machine = log, machine

    @property
    def _state(self) -> State:
        return self._log.state

    def _record(self, event: ev.Event) -> None:
        self._machine.ports()  # refuses a view that is read-only
        self._log.record(event)

    def _function(self, function: str) -> Function:
        return self._machine.tools.index.by_id[lookup.outline(self._state, function).id]
