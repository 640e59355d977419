"""Loads modules in the sandbox, through harness/reflect.cjs."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from jstc_tui.domain.errors import Stop
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.sandbox import Worker, WorkerLost

LOAD_SECONDS = 15.0
_LOSSES = {
    "timeout": "never finishes loading: it was stopped after {seconds:g} s",
    "memory": "runs out of memory while loading",
    "output": "prints without end while loading",
    "processes": "starts too many processes while loading",
    "exited": "ends the process while loading",
}
# Failures that no module loaded earlier can have caused.
_OWN_FAULTS = (
    "does not parse",
    "is not installed",
    "never finishes",
    "is unsafe",
    "exits the process",
    "needs a browser",
)


@dataclass(frozen=True)
class Found:
    """A function that `path` leads to. The last step of a method or a getter is taken on an instance."""

    path: tuple[str, ...]
    identity: int  # the same for one function object, within one module's reflection
    file: str
    line: int
    column: int
    role: Literal["value", "method", "getter"] = "value"
    owner: int = 0  # the identity of a method's constructor
    constructs: bool = False
    inherited: bool = False
    function: str = ""  # its id, once it is matched with the source


@dataclass(frozen=True)
class Loaded:
    found: tuple[Found, ...] = ()
    exports: tuple[tuple[str, str], ...] = ()
    stays_open: bool = False
    problem: str = ""  # why it does not load, said of `file`, or of the module itself if that is empty
    file: str = ""
    line: int = 0


class Loader:
    """Starts its worker when it is first needed, and again whenever a module has spoiled it."""

    def __init__(self, host: Host, stop: Stop, *readable: Path, compiled: Callable[[], Path] | None = None) -> None:
        """`compiled` gives the list of compiled sources, for a project that has any."""
        self._compiled = compiled
        self._host = host
        self._stop = stop
        self._readable = readable
        self._worker: Worker | None = None
        self._loaded: list[Path] = []
        self.busy: set[Path] = set()  # files whose functions ran, or may have, while some module loaded
        self.unwatched: set[Path] = set()  # modules whose worker was lost before it could say which those were

    def load(self, file: Path, is_module: bool, fresh: bool = False, home: Path | None = None) -> Loaded:
        """`fresh` forgets the project's modules first. `home` holds the code of interest, if not the project."""
        request = {"file": str(file), "module": is_module, "fresh": fresh, "home": home and f"{home}/"}
        shared = self._worker is not None
        loaded = self._ask(file, request)
        if shared and loaded.problem and not any(fault in loaded.problem for fault in _OWN_FAULTS):
            self.close()
            loaded = self._ask(file, request)
        if loaded.stays_open:
            self.close()
        return loaded

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker is None:
            return
        try:
            worker.send(b"{}")
            self.busy.update(map(Path, msgspec.json.decode(worker.receive(LOAD_SECONDS, self._stop), type=list[str])))
        except (WorkerLost, msgspec.DecodeError):
            self.unwatched.update(self._loaded)
        finally:
            self._loaded = []
            worker.close()

    def _ask(self, file: Path, request: dict[str, object]) -> Loaded:
        if self._worker is None:
            command = [str(self._host.node), "--no-warnings", str(HARNESS / "reflect.cjs")]
            listed = [self._compiled()] if self._compiled else []
            jail = self._host.jail(*self._readable, *listed, env={"JSTC_COMPILED": "".join(map(str, listed))})
            self._worker = self._host.sandbox.start(command, jail)
        self._loaded.append(file)
        try:
            self._worker.send(json.dumps(request).encode())
            return msgspec.json.decode(self._worker.receive(LOAD_SECONDS, self._stop), type=Loaded)
        except WorkerLost as lost:
            problem = _LOSSES[lost.ended].format(seconds=LOAD_SECONDS)
        except msgspec.DecodeError:
            problem = "changes built-in objects so that its exports cannot be read"
        self.close()
        return Loaded(problem=problem)
