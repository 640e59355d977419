"""The one object that a view holds."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from jstc_tui.domain.code import Index
from jstc_tui.domain.outcome import Goals
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.store import Journal
from jstc_tui.engine.arranging import Arranging
from jstc_tui.engine.authoring import Authoring
from jstc_tui.engine.history import History
from jstc_tui.engine.insight import Insight
from jstc_tui.engine.machine import Machine
from jstc_tui.engine.ports import Ports
from jstc_tui.engine.steering import Steering
from jstc_tui.session.log import Log
from jstc_tui.session.scope import find_function

if TYPE_CHECKING:
    from jstc_tui.context import Graph


class Session(Log):
    """A journal to read, with the parts that add to it. Without `ports` it only follows the journal."""

    def __init__(self, journal: Journal, settings: Settings, ports: Ports | None) -> None:
        super().__init__(journal)
        self.machine = Machine(self, settings, ports)
        self.history = History(self, self.machine)
        self.steering = Steering(self, self.machine)
        self.arranging = Arranging(self, self.machine)
        self.insight = Insight(self, self.machine)
        self.authoring = Authoring(self, self.machine)

    @property
    def index(self) -> Index | None:
        """This, `graph` and `goals` are None until it is indexed. `state.functions` and `state.reach` never are."""
        return self.machine.tools.index if self.machine.indexed else None

    @property
    def graph(self) -> Graph | None:
        return self.machine.tools.graph if self.machine.indexed else None

    @property
    def goals(self) -> Goals | None:
        return self.machine.tools.goals if self.machine.indexed else None

    def find(self, name: str) -> str:
        """The id of the function with this name, the end of one, an id or FILE:LINE."""
        with self.lock:
            return find_function(name, self.state.functions).id

    def source(self, file: str) -> str:
        """The text of an indexed file as it is now; empty if it cannot be read."""
        project = Path(self.state.project)
        with suppress(OSError, ValueError):
            if file in self.state.reach.files and not Path(file).is_absolute() and ".." not in Path(file).parts:
                return (project / file).read_text("utf-8-sig", "replace")
        return ""

    def close(self) -> None:
        self.machine.close()
        super().close()
