"""The fork server. It imports the project once and runs cases only in children, so each child starts clean.

A fork costs as much as ten runs, so a child that has changed nothing stays for the requests that only explore. It
speaks the format in languages/wire.py.
"""

from __future__ import annotations

import contextlib
import gc
import mmap
import os
import resource
import signal
import sys
import types
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from . import contacts, guard, hosts, inputs, machine, needs, probes, world
from .bare_host import Host
from .checks import broken_checks
from .contacts import Guard
from .definitions import MODULE
from .ending import comparisons, end_of
from .errors import error_text
from .execute import Execution, Halt
from .guard import Ended
from .inbox import Inbox
from .loader import Project
from .probes import Exhausted, State
from .seams import failed_seams, seams
from .snapshot import Camera
from .values import Node, Scope

Reply = dict[str, Any]

_PRIVATE = {"steps", "last", "moved"}  # the fields of a reply that only the server reads
_EXPLORING = ("probe", "glance")
STEP_LIMIT = 60_000
_LOAD_STEP_LIMIT = 20_000_000
_CPU_SECONDS, _WALL_SECONDS = 0.25, 2.0  # for what the step limit cannot see
_MEMORY = 600 << 20  # more than the server has
# Costs are rough microseconds. Unlike time, they are the same on every run.
_RUN_COST, _FORK_COST, _FILES_COST, _OBSERVE_COST, _STEP_COST = 200, 2500, 700, 500, 0.3


class _Job(NamedTuple):
    """One reply for each item. A child takes as many as it can if `together`, and otherwise one."""

    items: list[Any]
    run: Callable[[Any], Reply]
    together: bool = False


def _nodes_in(node: Any) -> Iterator[Node]:
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node:
        if isinstance(child, (dict, list)):
            yield from _nodes_in(child)


def _is_importing() -> bool:
    frame: Any = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _interrupt(*_: object) -> None:
    if not _is_importing():  # a library may take its time, once
        State.exhausted = State.interrupted = True
        raise Exhausted
    _alarms(True)


@contextlib.contextmanager
def _loading() -> Iterator[None]:
    probes.begin(_LOAD_STEP_LIMIT)
    world.reset()
    contacts.take()
    Guard.active = Guard.loading = True
    try:
        yield
    finally:
        Guard.active = Guard.loading = False
        gc.freeze()  # or each child would copy the pages that the collector looks at


def _cannot_load(cause: str, touched: list[contacts.Contact]) -> Reply:
    failure = {"status": "accident", "error": f"cannot load: {cause}", "unloadable": True}
    return {**failure, "contacts": touched, "cost": _RUN_COST}


def _alarms(on: bool) -> None:
    signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS * on, 0.05)
    signal.setitimer(signal.ITIMER_REAL, _WALL_SECONDS * on, 0.05)


class Server:
    def __init__(self, project: Project, host: Host) -> None:
        self.project, self._host = project, host
        self._inbox = Inbox()
        self._unloadable: dict[str, Reply] = {}
        self._loaded: set[str] = set()
        self._imported = mmap.mmap(-1, 1 << 16)
        self._debt = 0  # cost that the next reply carries
        self._bounds: Node = {}

    def _read(self, request: Node) -> list[Node]:
        """Its cases, with the files and the fixtures that each needs."""
        self._bounds = request["bounds"]
        cases: list[Node] = request.get("cases") or [request["case"]]
        for case in cases:
            nodes = list(_nodes_in(case))
            asked = [[arg["value"] for arg in node["args"]] for node in nodes if node.get("kind") == "project_fixture"]
            case["files"] = {node["module"] for node in nodes if node.get("_") == "Export" and not node["external"]}
            case["files"] |= {file for _, file in asked if file in self.project.names}
            case["fixtures"] = [name for name, _ in asked]
        return cases

    def _load(self, case: Node) -> None:
        self._host.expect(case["fixtures"])
        for file in sorted(case["files"] - self._loaded):
            self._loaded.add(file)
            with self._host.loading():
                self._import(file)

    def _import(self, file: str) -> None:
        try:
            with _loading():
                self.project.load(file)
        except BaseException as error:
            self._unloadable[file] = _cannot_load(error_text(error), contacts.take())

    def _note_imports(self, known: int) -> None:
        """Tells the server which libraries this child had to import, so that no other has to."""
        if len(sys.modules) > known:
            names = (name for name in list(sys.modules)[known:] if name not in self.project.files)
            self._imported.seek(0)
            self._imported.write(" ".join(names).encode()[: len(self._imported) - 1] + b"\n")

    def _repeat_imports(self) -> None:
        self._imported.seek(0)
        if self._imported[0]:
            for name in self._imported.readline().decode(errors="replace").split():
                with contextlib.suppress(BaseException), _loading():
                    __import__(name)
            self._imported[0] = 0

    def _test(self, case: Node, run: Callable[[], Reply]) -> Reply:
        """Between the set-up and the tear-down that a saved test has."""
        if self._host.problem:
            return _cannot_load(self._host.problem, self.project.touched_by_set_up)
        replies: list[Reply] = []
        problem = self._host.run(lambda: replies.append(run()), case["fixtures"])
        reply: Reply = replies[0] if replies else {"status": "ok", "cost": _RUN_COST}
        reply["cost"] += self._host.cost
        if problem and reply["status"] == "ok":
            reply.update(status="accident", error=f"a fixture fails: {problem}", last=True)
        return reply

    def _run(self, case: Node, describe: bool = False, observe: bool = False, limit: int = STEP_LIMIT) -> Reply:
        if failure := next(filter(None, map(self._unloadable.get, case["files"])), None):
            return dict(failure)
        scope = Scope(self.project, world.reset(), self._host.fixtures)
        execution, shared = Execution(scope, case, observe), world.shared()
        contacts.take()
        contacts.own.difference_update([path for path in contacts.own if not os.path.lexists(path)])
        probes.begin(limit, tracing=State.mutant < 0 and not observe)
        reply: Reply = {"cost": _RUN_COST + _OBSERVE_COST * observe}

        def leaving(called: str, is_trivial: bool) -> None:
            if not reply.get("seams"):
                reply["seams"] = guard.unwatched(seams, self.project, called, is_trivial)

        Guard.active, Guard.leaving = True, leaving if State.looks else None
        try:
            try:
                _alarms(True)
                halt = execution.run()
                exhausted = State.exhausted
                self._measure(reply, scope)
                if Guard.leaving and not reply.get("seams") and execution.steps:
                    reply["seams"] = guard.unwatched(failed_seams, self.project, execution.steps[-1].error)
                cause = (execution.steps[-1].error if execution.steps else None) or halt
                reply["end"], reply["comparisons"] = end_of(cause, self.project.paths), comparisons()
                probes.begin(STEP_LIMIT)  # what looking at the results runs is not coverage
                reply["broken"] = [] if halt else broken_checks(case["checks"], execution, self._bounds["tolerance"])
                reply["results"] = execution.results(describe)
                if observe and not (halt or (world.World.variation and case["checks"])):
                    reply["snapshot"] = Camera(execution, self._bounds).snapshot()
                if observe:
                    reply["output"] = scope.screen.getvalue()[:2000].encode(errors="replace").decode()
                    reply["hits"] = list({*reply["hits"], *self.project.passed_loading(case["files"])} - {-1})
            finally:
                _alarms(False)
        except (Exhausted, Ended, Exception) as error:
            halt, exhausted = Halt("accident", error_text(error)), isinstance(error, Exhausted)
        Guard.leaving = None
        scope.clean_up()
        if world.shared() != shared:
            contacts.note("alters", "the environment, the working folder or the interpreter")
            reply["last"] = True
        reply["contacts"] = contacts.take() + (self.project.touched_loading(case["files"]) if observe else [])
        reply["moved"] = scope.has_moved
        if exhausted:
            halt, reply["last"] = Halt("timeout", "it runs too long"), True
            reply["cost"] += int(_CPU_SECONDS * 1e6) * State.interrupted
        status = halt.status if halt else "failed" if reply["broken"] else "ok"
        return {**reply, "status": status, "error": halt.error if halt else ""}

    @staticmethod
    def _measure(reply: Reply, scope: Scope) -> None:
        reply["steps"] = len(probes.hits)
        reply["cost"] += int(_STEP_COST * len(probes.hits)) + _FILES_COST * bool(scope.folder) + scope.cost
        reply["hits"], reply["infected"] = list(set(probes.hits) - {-1}), list(probes.infected)
        reply["uses"] = sorted(world.World.uses | State.trace.platform) + ["output"] * bool(scope.screen.getvalue())
        for path in State.trace.absent if scope.folder else ():
            State.trace.add("absent", (), os.path.relpath(path, scope.folder))
        reply["hints"] = [dict(zip(("kind", "place", "key", "type", "constants"), hint)) for hint in State.trace.hints]

    def _send(self, reply: Reply) -> None:
        reply["cost"], self._debt = reply["cost"] + self._debt, 0
        self._inbox.answer({key: reply[key] for key in reply.keys() - _PRIVATE})

    def _fork(self, work: Callable[[], object]) -> int:
        self._repeat_imports()
        self._host.get_ready()
        self._debt += _FORK_COST
        known = len(sys.modules)
        if child := os.fork():
            self._debt = 0
            return os.waitpid(child, 0)[1]
        try:
            with open("/proc/self/statm") as sizes:
                limit = int(sizes.read().split()[0]) * mmap.PAGESIZE + _MEMORY
            resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))
        except (OSError, ValueError):
            pass  # the sandbox has a limit too
        try:
            work()
            self._note_imports(known)
            self._host.leave()
        finally:
            guard.real_exit(0)

    def _answer(self, job: _Job) -> bool:
        """In a child: as many of its items as that can take. Whether it took them all, and could go on."""
        for item in job.items[self._inbox.answered :]:
            self._inbox.begin()
            self._send(reply := job.run(item))
            if reply.get("last") or not (job.together or self._inbox.answered == len(job.items)):
                return False
        self._inbox.finish()
        return True

    def _explore(self, request: Node) -> None:
        """In a child: this request and those after it, while a new child would be no cleaner."""
        clean = world.state_of(self.project.modules())
        while self._answer(self._job(request)) and clean is not None:
            if world.state_of(self.project.modules()) != clean or not (following := self._inbox.request()):
                return
            cases = self._read(request := following)
            if request["op"] not in _EXPLORING or any(one["fixtures"] or one["files"] - self._loaded for one in cases):
                return

    def _job(self, request: Node) -> _Job:
        cases, op = request.get("cases", []), request["op"]
        if op == "kills":
            return self._kills(request["case"], request["mutants"])
        if op == "observe":
            observe = partial(self._observe, request["case"], request["variation"], request["fresh"])
            return _Job([request["case"]], lambda case: self._test(case, observe))
        describes = op == "glance" or request["describe"]
        run = partial(self._run, describe=describes, observe=op == "glance")
        return _Job(cases, lambda case: self._test(case, partial(run, case)), op == "glance" or not describes)

    def _observe(self, case: Node, variation: int, fresh: bool) -> Reply:
        """`fresh`: the test imports its own copies of the modules, which no fixture has patched."""
        if fresh:
            self.project.forget()
            for file in sorted(case["files"]):
                self._import(file)
        if variation:
            reply = self._run(case, True, True)
            if reply.get("moved"):  # a second run shows whether the code remembers the first one's folder
                reply["contacts"] += self._run(case)["contacts"]
            return reply
        modules = self.project.modules()
        before = world.fingerprint(modules)
        reply = self._run(case, True, True)
        return {**reply, "stateful": world.fingerprint(modules) != before}

    def _kills(self, case: Node, mutants: list[int]) -> _Job:
        def rehearse() -> None:
            # Unless a second run goes the same way, state that one leaves would seem to kill the next mutant.
            first, second = (self._test(case, lambda: self._run(case)) for _ in range(2))
            repeats = second["status"] == "ok" and first.get("steps") == second.get("steps")
            self._inbox.note = 2 * first.get("steps", 0) + repeats

        def run(mutant: int) -> Reply:
            def mutated() -> Reply:
                State.mutant = mutant
                reply = self._run(case, limit=20 * steps + 2000)
                State.mutant = -1
                return reply

            reply = self._test(case, mutated)
            return {key: reply[key] for key in ("status", "broken", "cost", "contacts", "last") if key in reply}

        if not self._inbox.answered:
            self._inbox.note = 0
            self._fork(rehearse)
            self._debt += _FORK_COST
        steps, repeats = divmod(self._inbox.note, 2)
        return _Job(mutants, run, bool(repeats))

    def serve(self) -> None:
        while request := self._inbox.request():
            cases = self._read(request)
            if self._inbox.answered >= len(request.get("mutants", cases)):
                self._inbox.finish()
                continue
            for case in cases:
                self._load(case)
            stays = request["op"] in _EXPLORING and not any(case["fixtures"] for case in cases)
            work = partial(self._explore, request) if stays else partial(self._answer, self._job(request))
            self._inbox.begin()
            ending = self._fork(work)
            if self._inbox.is_running:
                cause = f"signal {os.WTERMSIG(ending)}" if os.WIFSIGNALED(ending) else "an error of its own"
                self._send({"status": "crashed", "error": f"it ended the process with {cause}", "cost": 20_000})


def main(variation: str) -> None:
    signal.signal(signal.SIGPROF, _interrupt)
    signal.signal(signal.SIGALRM, _interrupt)
    sys.modules[MODULE] = types.ModuleType(MODULE)
    project = Project()
    guard.install()
    inputs.install(project.top_modules)
    machine.install()
    if not project.pytest and any(writes for _, writes in project.needs.values()):
        needs.withhold_files()
    host = hosts.opened(project)
    world.install(int(variation))
    host(lambda started: Server(project, started).serve())
