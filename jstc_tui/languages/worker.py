"""Runs cases in warm workers, and reads their replies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import msgspec

from jstc_tui.domain import safety
from jstc_tui.domain.abilities import Abilities
from jstc_tui.domain.case import Case, Raw, Value
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.outcome import Goals, Hint, Member, Outcome, Result, Seam
from jstc_tui.domain.records import from_data
from jstc_tui.domain.safety import Contact
from jstc_tui.domain.snapshot import Snapshot
from jstc_tui.languages.causes import cause_of
from jstc_tui.languages.connection import RUN_SECONDS, Connection, Line
from jstc_tui.languages.rehearsal import Stage, Vocabulary
from jstc_tui.languages.wire import Ending, Glance, Kills, Members, Observe, Probe, Reply
from jstc_tui.sandbox import Worker

T = TypeVar("T")


def raws(type: str, *sources: str) -> tuple[Value, ...]:
    return tuple(Raw(source, type) for source in sources)


class WorkerClient(ABC):
    """All of a Runner but `prepare`, which must set `goals`, `abilities` and `vocabulary`."""

    run_seconds = RUN_SECONDS
    abilities: Abilities
    vocabulary: Vocabulary

    def __init__(self) -> None:
        self._connections: dict[tuple[int, int], Connection] = {}  # by lane and variation, which is 0 for this machine
        self._stages: dict[int, Stage] = {}
        self._rehearses = False  # most libraries never give a reason to
        self._known_members: dict[Members, tuple[Member, ...]] = {}
        self.goals = Goals()

    @abstractmethod
    def _start(self, stage: Stage | None) -> tuple[Worker, Path]:
        """A new worker, and the scratch folder to remove when it ends."""

    def _lane(self, case: Case) -> int:
        """Cases of different lanes need workers of their own."""
        return 0

    def _start_in(self, lane: int, stage: Stage | None) -> tuple[Worker, Path]:
        return self._start(stage)

    def _can_mend(self, reason: str) -> bool:
        """Whether the next worker will not fail for the reason that this one did."""
        return False

    @property
    def cost(self) -> int:
        return sum(connection.cost for connection in self._connections.values())

    def probe(self, cases: Sequence[Case], stop: Stop = never, describe: bool = False) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for batch in (list(group) for _, group in groupby(cases, self._lane)):
            replies = self._ask(batch, lambda rest: Probe(op="probe", cases=rest, describe=describe), batch, stop)
            outcomes += map(self._outcome, replies)
        return outcomes

    def observe(self, case: Case, variation: int = 0, fresh: bool = True, stays: bool = False) -> Outcome:
        here = self._outcome(self._observation(self._connection(case), case, variation, fresh))
        if stays or not (variation and self._rehearses and (here.status == "ok" or here.broken)):
            return here
        there = self._rehearse(case, variation)
        if there.status == "ok":
            return here
        broken = tuple(sorted({*here.broken, *there.broken})) if there.broken else ()
        return replace(here, status=there.status, error=there.error, broken=broken)

    def glance(self, cases: Sequence[Case]) -> list[Outcome]:
        batches = (list(group) for _, group in groupby(cases, self._lane))
        replies = (self._ask(batch, lambda rest: Glance(op="glance", cases=rest), batch, never) for batch in batches)
        return [self._outcome(reply) for batch in replies for reply in batch]

    def kills(self, case: Case, mutants: Sequence[int]) -> dict[int, frozenset[int]]:
        replies = self._ask(mutants, lambda rest: Kills(op="kills", case=case, mutants=rest), [case], never)
        return {
            mutant: frozenset(outcome.broken)
            for mutant, outcome in zip(mutants, map(self._outcome, replies), strict=True)
            if outcome.status not in ("ok", "unsafe")  # outside the sandbox, nothing would stop an unsafe one
        }

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()
        self._known_members.clear()

    def _connection(self, case: Case, variation: int = 0) -> Connection:
        lane, stage = self._lane(case), self._stages.get(variation)
        if (lane, variation) not in self._connections:
            self._connections[lane, variation] = Connection(lambda: self._start_in(lane, stage), self._can_mend)
        return self._connections[lane, variation]

    def _note(self, contacts: Sequence[Contact]) -> None:
        self._rehearses = self._rehearses or any(map(safety.needs_rehearsal, contacts))

    def _ask(
        self,
        items: Sequence[T],
        request: Callable[[Sequence[T]], Mapping[str, object]],
        cases: Sequence[Case],
        stop: Stop,
    ) -> Iterator[Line]:
        return self._connection(cases[0]).ask(items, request, cases, self.run_seconds, stop)

    def _observation(self, connection: Connection, case: Case, variation: int, fresh: bool) -> Line:
        request = Observe(op="observe", case=case, variation=variation, fresh=fresh)
        (reply,) = connection.ask([case], lambda _: request, [case], self.run_seconds, never)
        return reply

    def _rehearse(self, case: Case, variation: int) -> Outcome:
        """Observes it as on another machine."""
        stage = self._stages.setdefault(variation, Stage(variation))
        connection = self._connection(case, variation)
        while True:
            reply = self._observation(connection, case, variation, True)
            outcome = self._outcome(reply)
            if outcome.status == "unsafe":
                outcome = replace(outcome, error=f"on another machine {outcome.error}")
                if any(map(safety.can_destroy, outcome.contacts)):
                    return outcome
            if not (reply.get("unloadable") and stage.spare(outcome.contacts, outcome.error)):
                return outcome
            connection.close()

    def _member(self, path: tuple[str, ...], goal: int | None) -> Member:
        if goal is None or goal >= len(self.goals.all):
            return Member(path)
        return Member(path, self.goals[goal].file, self.goals[goal].line)

    def _place(self, end: int | tuple[str, int] | None) -> tuple[str, int]:
        if isinstance(end, tuple):
            return end
        member = self._member((), end)
        return member.file, member.line

    def _members(self, members: Members) -> tuple[Member, ...]:
        if members not in self._known_members:  # the same few classes come back all the time
            self._known_members[members] = tuple(self._member(*member) for member in members)
        return self._known_members[members]

    def _result(self, ending: Ending) -> Result:
        located: Line = {
            "members": self._members(ending.members),
            "resolved_members": self._members(ending.resolved_members),
            "callee": None if ending.callee is None else self._member((), ending.callee),
        }
        return Result(**msgspec.structs.asdict(ending) | located)

    def _outcome(self, line: Line) -> Outcome:
        try:
            reply = msgspec.convert(line, Reply)
            snapshot = from_data(reply.snapshot, Snapshot) if reply.snapshot else Snapshot()
            contacts = tuple(Contact(*contact) for contact in reply.contacts)
            seams = tuple(from_data(seam, Seam) for seam in reply.seams)
        except (ValueError, TypeError) as error:  # the code under test shares the harness's process
            return Outcome("crashed", f"it garbles the harness's reply: {error}")
        received = (
            Hint("received", place, str(position), members=self._members(members))
            for place, position, members in reply.received
            if members
        )
        self._note(contacts)
        objection = safety.objection(contacts, "set_variable" in self.abilities.fixtures)
        outcome = Outcome(
            status="unsafe" if objection else reply.status,
            error=objection or reply.error,
            contacts=contacts,
            results=tuple(map(self._result, reply.results)),
            covered=reply.hits,
            infected=reply.infected,
            uses=reply.uses,
            hints=(*reply.hints, *received),
            seams=seams,
            cost=reply.cost,
            ended_at=self._place(reply.end),
            comparisons=reply.comparisons,
            snapshot=snapshot,
            broken=() if objection else reply.broken,
            output=reply.output,
            stateful=reply.stateful,
        )
        return replace(outcome, cause=cause) if (cause := cause_of(outcome.any_error)) else outcome
