"""The line to one warm worker, which speaks the format in wire.py."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from jstc_tui.domain.case import Case
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.records import dumps
from jstc_tui.languages.wire import BOUNDS
from jstc_tui.sandbox import Worker, WorkerLost
from jstc_tui.sandbox.scratch import remove

T = TypeVar("T")
Line = dict[str, Any]

# Loops in the project end by a step limit. These are for what that cannot see: dependencies, regular expressions.
RUN_SECONDS = 2.5
FIRST_LOAD_SECONDS = 30
RESTART_COST = 400_000
WIRE_COST = 450  # encoding a case and reading its outcome
_LIMITS = {
    "memory": "it uses too much memory",
    "output": "it prints or writes too much",
    "processes": "it forks too often",
}


class Connection:
    """The worker starts at the first request, and again when lost. `start` also gives its scratch folder.

    A worker may end with the reason why another should try `again`. That one does if `can_mend` the reason.
    """

    def __init__(self, start: Callable[[], tuple[Worker, Path]], can_mend: Callable[[str], bool] | None = None) -> None:
        self._start, self._can_mend = start, can_mend
        self._worker: Worker | None = None
        self._scratch: Path | None = None
        self._seen_modules: set[str] = set()
        self.cost = 0

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        if self._scratch:
            remove(self._scratch)
        self._worker = self._scratch = None
        self._seen_modules.clear()

    def ask(
        self,
        items: Sequence[T],
        request: Callable[[Sequence[T]], Mapping[str, object]],
        cases: Sequence[Case],
        seconds: float,
        stop: Stop,
    ) -> Iterator[Line]:
        """One reply for each item. When the worker is lost, a new one takes the items that are left."""
        needs = [set(case.modules) for case in cases]  # one for each item, or one for all
        done = 0
        while done < len(items):
            if self._worker is None:
                self._worker, self._scratch = self._start()
            worker = self._worker
            worker.send(dumps({**request(items[done:]), "bounds": BOUNDS}))
            while done < len(items) and self._worker:
                modules = needs[done % len(needs)]
                is_warm = modules and modules <= self._seen_modules
                self._seen_modules |= modules  # forgotten again if the worker is lost
                reply = self._receive(worker, seconds if is_warm else FIRST_LOAD_SECONDS, stop)
                self.cost += reply["cost"] + WIRE_COST
                if "again" in reply and self._can_mend and self._can_mend(reply["again"]):
                    break
                done += 1
                yield reply

    def _receive(self, worker: Worker, seconds: float, stop: Stop) -> Line:
        try:
            reply: Line = json.loads(worker.receive(seconds, stop))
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


def _cause(lost: WorkerLost) -> str:
    return _LIMITS.get(lost.ended, f"it ended the process. {lost.output_tail.strip()[-300:]}".strip())
