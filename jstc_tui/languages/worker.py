"""Runs cases in warm workers, and reads their replies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from jstc_tui.domain import safety
from jstc_tui.domain.case import Case, Check, Raw, Value
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.language import never
from jstc_tui.domain.outcome import Goals, Hint, Member, Outcome, Result
from jstc_tui.domain.records import from_data
from jstc_tui.domain.safety import Contact
from jstc_tui.languages.connection import RUN_SECONDS, Connection, Reply
from jstc_tui.languages.rehearsal import Stage, Vocabulary
from jstc_tui.sandbox import Worker

T = TypeVar("T")


def raws(type: str, *sources: str) -> tuple[Value, ...]:
    return tuple(Raw(source, type) for source in sources)


class WorkerClient(ABC):
    """All of a Runner but `prepare`, which must set `goals`, `samples` and `vocabulary`."""

    run_seconds = RUN_SECONDS
    samples: dict[str, tuple[Value, ...]]
    vocabulary: Vocabulary

    def __init__(self) -> None:
        self._here = Connection(lambda: self._start(None))
        self._elsewhere: dict[int, tuple[Connection, Stage]] = {}  # by variation
        self._rehearses = False  # most libraries never give a reason to
        self._known_members: dict[str, tuple[Member, ...]] = {}
        self.goals = Goals()

    @abstractmethod
    def _start(self, stage: Stage | None) -> tuple[Worker, Path]:
        """A new worker, and the scratch folder to remove when it ends."""

    @property
    def cost(self) -> int:
        return self._here.cost + sum(connection.cost for connection, _ in self._elsewhere.values())

    def probe(self, cases: Sequence[Case], stop: Stop = never, describe: bool = False) -> list[Outcome]:
        replies = self._ask(cases, lambda rest: {"op": "probe", "cases": rest, "describe": describe}, cases, stop)
        return [self._outcome(reply) for reply in replies]

    def observe(self, case: Case, variation: int = 0, fresh: bool = True) -> Outcome:
        here = self._outcome(self._observation(self._here, case, variation, fresh))
        if not (variation and self._rehearses and (here.status == "ok" or here.broken)):
            return here
        there = self._rehearse(case, variation)
        if there.status == "ok":
            return here
        broken = tuple(sorted({*here.broken, *there.broken})) if there.broken else ()
        return replace(here, status=there.status, error=there.error, broken=broken)

    def kills(self, case: Case, mutants: Sequence[int]) -> dict[int, frozenset[int]]:
        replies = self._ask(mutants, lambda rest: {"op": "kills", "case": case, "mutants": rest}, [case], never)
        return {
            mutant: frozenset(outcome.broken)
            for mutant, outcome in zip(mutants, map(self._outcome, replies), strict=True)
            if outcome.status != "ok"
        }

    def close(self) -> None:
        self._here.close()
        for connection, _ in self._elsewhere.values():
            connection.close()
        self._known_members.clear()

    def _ask(
        self, items: Sequence[T], request: Callable[[Sequence[T]], object], cases: Sequence[Case], stop: Stop
    ) -> Iterator[Reply]:
        return self._here.ask(items, request, cases, self.run_seconds, stop)

    def _observation(self, connection: Connection, case: Case, variation: int, fresh: bool) -> Reply:
        request = {"op": "observe", "case": case, "variation": variation, "fresh": fresh}
        (reply,) = connection.ask([case], lambda _: request, [case], self.run_seconds, never)
        return reply

    def _rehearse(self, case: Case, variation: int) -> Outcome:
        """Observes it as on another machine."""
        if variation not in self._elsewhere:
            new = Stage(variation)
            self._elsewhere[variation] = Connection(lambda: self._start(new)), new
        connection, stage = self._elsewhere[variation]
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

    def _member(self, path: list[str], goal: int | None) -> Member:
        if goal is None or goal >= len(self.goals.all):
            return Member(tuple(path))
        return Member(tuple(path), self.goals[goal].file, self.goals[goal].line)

    def _members(self, members: list[Any]) -> tuple[Member, ...]:
        key = str(members)  # the same few classes come back all the time
        if key not in self._known_members:
            self._known_members[key] = tuple(self._member(*member) for member in members)
        return self._known_members[key]

    def _result(self, data: Reply) -> Result:
        brief = Result(
            data["how"],
            data["type"],
            data["text"],
            resolved_type=data.get("resolvedType", ""),
            garbled=data.get("garbled", False),
        )
        if "members" not in data:
            return brief
        return replace(
            brief,
            traits=tuple(data["traits"]),
            members=self._members(data["members"]),
            resolved_members=self._members(data["resolvedMembers"]),
            callee=self._member([], data["callee"]) if "callee" in data else None,
            spy=tuple(data["spy"]) if "spy" in data else None,
            busy=data.get("busy", False),
        )

    def _outcome(self, reply: Reply) -> Outcome:
        hints = [
            Hint(
                one["kind"], tuple(one.get("place", ())), one.get("key", ""), one.get("type", ""), (*one["constants"],)
            )
            for one in reply.get("hints", ())
        ]
        hints += (
            Hint("received", tuple(place), str(position), members=self._members(members))
            for place, position, members in reply.get("received", ())
            if members
        )
        contacts = tuple(Contact(*contact) for contact in reply.get("contacts", ()))
        self._rehearses = self._rehearses or any(map(safety.needs_rehearsal, contacts))
        objection = safety.objection(contacts, "(variables)" in self.samples)
        return Outcome(
            status="unsafe" if objection else reply["status"],
            error=objection or reply.get("error", ""),
            contacts=contacts,
            results=tuple(map(self._result, reply.get("results", ()))),
            covered=frozenset(reply.get("hits", ())),
            infected=frozenset(reply.get("infected", ())),
            uses=tuple(reply.get("uses", ())),
            hints=tuple(hints),
            cost=reply["cost"],
            observed=tuple(from_data(check, Check) for check in reply.get("observed", ())),
            broken=() if objection else tuple(reply.get("broken") or ()),
            output=reply.get("output", ""),
            stateful=reply.get("stateful", False),
        )
