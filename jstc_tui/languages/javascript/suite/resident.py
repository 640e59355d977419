"""A script of the harness that stays warm, since starting it costs far more than a question."""

import json
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from jstc_tui.domain.errors import Stop
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.sandbox import Worker

_SECONDS = 600
T = TypeVar("T")


class Resident:
    """`settings` gives what the script finds in the file that is its argument."""

    def __init__(self, host: Host, script: str, settings: Callable[[], object], readable: Sequence[Path] = ()) -> None:
        self._host, self._script, self._settings, self._readable = host, script, settings, readable
        self._worker: Worker | None = None
        self._lock = threading.RLock()  # a view may ask for changes while a step confirms

    def start(self) -> Worker:
        """Returns at once."""
        with self._lock:
            if self._worker is None:
                jail = self._host.jail(*self._readable)
                file = jail.scratch / "settings.json"
                file.write_text(json.dumps(self._settings(), default=str))
                self._worker = self._host.sandbox.start([self._host.node, HARNESS / self._script, file], jail)
            return self._worker

    def ask(self, request: object, kind: type[T], stop: Stop) -> T:
        """Raises WorkerLost."""
        with self._lock:
            worker = self.start()
            self._worker = None  # it is closed if it is lost or stopped
            worker.send(json.dumps(request).encode())
            reply = worker.receive(_SECONDS, stop)
            self._worker = worker
        return msgspec.convert(json.loads(reply), kind)

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()
