"""What a shard answers for. Its session may know more, from earlier ones, but saves and reports only this."""

from jstc_tui.domain.outcome import Coverage, coverage
from jstc_tui.domain.shards import WHOLE, Shard
from jstc_tui.domain.tests import Test
from jstc_tui.session.progress import SuspectEntry, TestEntry
from jstc_tui.session.scope import file_of
from jstc_tui.session.state import State


class Share:
    """Without `--shard`, the whole project."""

    def __init__(self, state: State) -> None:
        self.shard, self._state = Shard.parse(state.settings.shard), state

    def holds(self, function: str) -> bool:
        return self.shard.holds(file_of(function, self._state.functions))

    def files(self) -> list[str]:
        return [path for path in self._state.reach.counted if self.shard.holds(path)]

    def entries(self) -> list[TestEntry]:
        return [entry for entry in self._state.tests.values() if self.holds(entry.test.function)]

    def passing_tests(self) -> list[Test]:
        return [entry.test for entry in self.entries() if entry.passing]

    def wanted_tests(self) -> list[Test]:
        return [entry.test for entry in self.entries() if entry.wanted]

    def raised_suspects(self) -> list[SuspectEntry]:
        return [entry for entry in self._state.raised_suspects() if self.holds(entry.suspect.function)]

    def coverage(self) -> Coverage:
        reach = self._state.reach
        if self.shard == WHOLE:
            return reach.total
        return coverage((goal for file in self.files() for goal in reach.goals(file)), reach.done)
