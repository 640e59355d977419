"""Loads modules in the sandbox, through harness/reflect.cjs."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from jstc_tui.domain.code import Clue
from jstc_tui.domain.errors import Stop
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.hosting import Hosting, NotHosted
from jstc_tui.sandbox import Worker, WorkerLost

LOAD_SECONDS = 15.0
_SLOWER_IN_A_RUNNER = 4  # its compiler may read the whole project first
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
    name: str = ""  # its own, where a runner has compiled it and so may have moved it
    function: str = ""  # its id, once it is matched with the source


@dataclass(frozen=True)
class Handler:
    found: Found
    inner: tuple[Found, ...]  # the functions around it that it names, each with that name as its `path`
    clues: tuple[Clue, ...]  # what the schemas that it names ask of the request


@dataclass(frozen=True)
class Route:
    """Of the Express application or router at `export`, or of the one that `maker` there returns."""

    export: tuple[str, ...]
    is_app: bool
    maker: Found | None
    method: str
    url: str
    takes_forms: bool  # and no JSON
    own: tuple[Handler, ...]
    others: tuple[Handler, ...]  # middleware and error handlers


@dataclass(frozen=True)
class Needs:
    """What a test supplies before it loads a module: variables, and a stand-in for the paths of logs."""

    settings: tuple[tuple[str, str], ...] = ()
    logs: tuple[str, ...] = ()

    def __or__(self, other: "Needs") -> "Needs":
        settings = dict(self.settings + other.settings)
        return Needs(tuple(sorted(settings.items())), tuple(sorted({*self.logs, *other.logs})))


@dataclass(frozen=True)
class Loaded:
    found: tuple[Found, ...] = ()
    routes: tuple[Route, ...] = ()
    exports: tuple[tuple[str, str], ...] = ()
    stays_open: bool = False
    has_page: bool = False  # the runner gives it a window and a document
    read: tuple[str, ...] = ()  # variables, by it and by whatever had not been loaded before
    needs: Needs = Needs()
    written: str = ""  # the path in the package that it was kept from writing
    unset: tuple[str, ...] = ()  # variables that it looked for in vain before it failed
    said: str = ""  # the error's whole message
    problem: str = ""  # why it does not load, said of `file`, or of the module itself if that is empty
    file: str = ""
    line: int = 0


_NOTHING = Needs()


class Loader:
    """Starts its worker when it is first needed, and again whenever a module has spoiled it."""

    def __init__(
        self,
        host: Host,
        stop: Stop,
        *readable: Path,
        compiled: Callable[[], Path] | None = None,
        hosting: Hosting | None = None,
    ) -> None:
        """`compiled` gives the list of compiled sources, for a project that has any."""
        self._compiled, self.hosting = compiled, hosting
        self._host = host
        self._stop = stop
        self._readable = readable
        self._worker: Worker | None = None
        self._project = 0  # of the runner's, that hosts the worker
        self._needs = Needs()  # under which it has loaded its modules
        self._loaded: list[Path] = []
        self._certain: set[str] = set()  # problems that a new worker has had too
        self.not_hosted = ""  # why the runner did not start
        self.busy: set[Path] = set()  # files whose functions ran, or may have, while some module loaded
        self.unwatched: set[Path] = set()  # modules whose worker was lost before it could say which those were

    def load(
        self,
        file: Path,
        is_module: bool,
        fresh: bool = False,
        home: Path | None = None,
        needs: Needs = _NOTHING,
        project: int = 0,
        express: Literal["imported", "reached", ""] = "",
    ) -> Loaded:
        """`fresh` forgets the project's modules first. `home` holds the code of interest, if not the project."""
        is_changed, forgets = needs != self._needs, self.hosting and self.hosting.runner != "mocha"
        if project != self._project or (is_changed and not forgets):  # Node never forgets an ES module
            self.close()
        self._project, self._needs = project, needs
        request = {"file": str(file), "module": is_module, "fresh": fresh or is_changed, "home": home and f"{home}/"}
        request |= {"settings": dict(needs.settings), "logs": needs.logs, "express": express}
        shared = self._worker is not None
        loaded = self._ask(file, request)
        is_certain = (forgets and loaded.problem in self._certain) or any(one in loaded.problem for one in _OWN_FAULTS)
        if shared and loaded.problem and not is_certain:
            self.close()
            loaded = self._ask(file, request)
        self._certain.add(loaded.problem)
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

    def _start(self) -> Worker:
        if self.hosting:
            try:
                return self.hosting.start("reflect.cjs", self.hosting.host.jail(), self._project)[0]
            except NotHosted as failure:
                runner, self.hosting = self.hosting.runner.title(), None
                self.not_hosted = f"{runner} does not start, so its settings are not used: {failure}"
        listed = [self._compiled()] if self._compiled else []
        jail = self._host.jail(*self._readable, *listed, env={"JSTC_COMPILED": "".join(map(str, listed))})
        return self._host.sandbox.start([str(self._host.node), "--no-warnings", str(HARNESS / "reflect.cjs")], jail)

    def _ask(self, file: Path, request: Mapping[str, object]) -> Loaded:
        self._worker = self._worker or self._start()
        seconds = LOAD_SECONDS * (_SLOWER_IN_A_RUNNER if self.hosting else 1)
        self._loaded.append(file)
        try:
            self._worker.send(json.dumps(request).encode())
            return msgspec.json.decode(self._worker.receive(seconds, self._stop), type=Loaded)
        except WorkerLost as lost:
            problem = _LOSSES[lost.ended].format(seconds=seconds)
        except msgspec.DecodeError:
            problem = "changes built-in objects so that its exports cannot be read"
        self.close()
        return Loaded(problem=problem)
