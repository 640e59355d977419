"""Runs cases in the warm Node worker (harness/worker.cjs)."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from jstc_tui.domain.case import Case, Check, Raw, Value
from jstc_tui.domain.code import Index
from jstc_tui.domain.language import Stop, never
from jstc_tui.domain.outcome import Goals, Hint, Member, Outcome, Result
from jstc_tui.domain.records import dumps, from_data
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.instrumenting import COMPILED_LIST, instrument_project
from jstc_tui.sandbox import Worker, WorkerLost

T = TypeVar("T")
Reply = dict[str, Any]

# Loops in the project end by a step limit. These are for what that cannot see: dependencies, regular expressions.
RUN_SECONDS = 2.5
FIRST_LOAD_SECONDS = 30
RESTART_COST = 400_000
WIRE_COST = 450  # encoding a case and reading its outcome


def _raws(type: str, *sources: str) -> tuple[Value, ...]:
    return tuple(Raw(source, type) for source in sources)


SAMPLES = {
    "undefined": _raws("undefined", "undefined"),
    "number": _raws("number", "NaN", "Infinity"),
    "bigint": _raws("bigint", "10n"),
    "error": _raws("error", "new Error('boom')", "new TypeError('wrong type')"),
    "date": _raws("date", "new Date('2020-01-15T10:30:00Z')", "new Date(0)"),
    "regexp": _raws("regexp", "/a/", "/\\.txt$/", "/^\\d+$/g", "/./"),
    "buffer": _raws("buffer", "Buffer.from('hello')", "new Uint8Array([1, 2, 3])", "new Uint8Array([1, 2]).buffer"),
    "promise": _raws("promise", "Promise.resolve(1)", "new Promise(() => {})"),
    "map": _raws("map", "new Map([['a', 1]])", "new Map()"),
    "set": _raws("set", "new Set(['a', 'b'])", "new Set()"),
    "function": _raws(
        "function",
        "(a, b) => a + b",
        "(n) => n > 1",
        "function* () { return yield Promise.resolve(1); }",
        "class Sample {}",
    ),
    "object": _raws("object", "Object.create(null)", "Symbol.iterator", "new String('text')", "new Number(1)"),
}


class JsRunner:
    samples = SAMPLES

    def __init__(self, host: Host) -> None:
        self._host = host
        self._worker: Worker | None = None
        self._scratch: Path | None = None
        self._seen_modules: set[str] = set()
        self._known_members: dict[str, tuple[Member, ...]] = {}
        self.goals = Goals()
        self.cost = 0
        self.instrumented = Path()  # the manifest, once prepared

    def prepare(self, index: Index, stop: Stop = never) -> None:
        self.close()
        self._known_members.clear()
        folder = Path(tempfile.mkdtemp(dir=self._host.scratch))
        self.goals = instrument_project(self._host, index, folder, stop)
        self.instrumented = folder / "manifest.json"

    def probe(self, cases: Sequence[Case], stop: Stop = never, describe: bool = False) -> list[Outcome]:
        replies = self._ask(cases, lambda rest: {"op": "probe", "cases": rest, "describe": describe}, cases, stop)
        return [self._outcome(reply) for reply in replies]

    def observe(self, case: Case, variation: int = 0, fresh: bool = True) -> Outcome:
        request = {"op": "observe", "case": case, "variation": variation, "fresh": fresh}
        (reply,) = self._ask([case], lambda _: request, [case], never)
        return self._outcome(reply)

    def kills(self, case: Case, mutants: Sequence[int]) -> dict[int, frozenset[int]]:
        replies = self._ask(mutants, lambda rest: {"op": "kills", "case": case, "mutants": rest}, [case], never)
        return {
            mutant: frozenset(reply.get("broken") or ())
            for mutant, reply in zip(mutants, replies, strict=True)
            if reply["status"] != "ok"
        }

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
        self._worker = self._scratch = None
        self._seen_modules.clear()

    def _start(self) -> Worker:
        env = {"JSTC_MANIFEST": str(self.instrumented)}
        if (compiled := self.instrumented.with_name(COMPILED_LIST)).exists():
            env["JSTC_COMPILED"] = str(compiled)
        jail = self._host.jail(self.instrumented.parent, env=env)
        self._scratch = jail.scratch
        return self._host.sandbox.start([str(self._host.node), "--no-warnings", str(HARNESS / "worker.cjs")], jail)

    def _ask(
        self, items: Sequence[T], request: Callable[[Sequence[T]], object], cases: Sequence[Case], stop: Stop
    ) -> Iterator[Reply]:
        """One reply for each item. When the worker is lost, a new one takes the items that are left."""
        modules = {module for case in cases for call in case.calls if (module := getattr(call.callee, "module", ""))}
        done = 0
        while done < len(items):
            worker = self._worker = self._worker or self._start()
            seconds = RUN_SECONDS if modules and modules <= self._seen_modules else FIRST_LOAD_SECONDS
            worker.send(dumps(request(items[done:])))
            while done < len(items) and self._worker:
                reply = self._receive(worker, seconds, stop)
                self.cost += reply["cost"] + WIRE_COST
                done += 1
                yield reply
            if self._worker:
                self._seen_modules |= modules

    def _receive(self, worker: Worker, seconds: float, stop: Stop) -> Reply:
        try:
            reply: Reply = json.loads(worker.receive(seconds, stop))
        except WorkerLost as lost:
            status, cause = ("timeout", "it runs too long") if lost.ended == "timeout" else ("crashed", _cause(lost))
            reply = {"status": status, "error": cause, "cost": int(RUN_SECONDS * 1e6), "spoiled": True}
        except BaseException:
            self.close()
            raise
        if reply.get("spoiled"):
            self.close()
            self.cost += RESTART_COST
        return reply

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
        if "members" not in data:
            return Result(data["how"], data["type"], data["text"], resolved_type=data.get("resolvedType", ""))
        return Result(
            how=data["how"],
            type=data["type"],
            text=data["text"],
            traits=tuple(data["traits"]),
            members=self._members(data["members"]),
            resolved_type=data.get("resolvedType", ""),
            resolved_members=self._members(data["resolvedMembers"]),
            callee=self._member([], data["callee"]) if "callee" in data else None,
            spy=tuple(data["spy"]) if "spy" in data else None,
            busy=data.get("busy", False),
        )

    def _outcome(self, reply: Reply) -> Outcome:
        hints = [
            Hint(
                hint["kind"],
                tuple(hint.get("place", ())),
                hint.get("key", ""),
                hint.get("type", ""),
                tuple(hint["constants"]),
            )
            for hint in reply.get("hints", ())
        ]
        hints += (
            Hint("received", tuple(place), str(position), members=self._members(members))
            for place, position, members in reply.get("received", ())
            if members
        )
        return Outcome(
            status=reply["status"],
            error=reply["error"],
            results=tuple(map(self._result, reply.get("results", ()))),
            covered=frozenset(reply.get("hits", ())),
            infected=frozenset(reply.get("infected", ())),
            uses=tuple(reply.get("uses", ())),
            hints=tuple(hints),
            cost=reply["cost"],
            observed=tuple(from_data(check, Check) for check in reply.get("observed", ())),
            broken=tuple(reply.get("broken", ())),
            output=reply.get("output", ""),
        )


def _cause(lost: WorkerLost) -> str:
    limits = {"memory": "it uses too much memory", "output": "it prints too much", "processes": "it forks too often"}
    return limits.get(lost.ended, f"it ended the process. {lost.output_tail.strip()[-300:]}".strip())
