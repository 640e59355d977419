"""Imports each module, to learn whether that is safe and what it offers."""

from __future__ import annotations

import enum
import json
import os
import signal
import sys
import threading
from types import ModuleType
from typing import Any

from . import guard, hosts, needs, world
from .bare_host import Host
from .contacts import Guard, is_project_file
from .errors import error_text, message_of
from .kinds import kind_of
from .loader import Project
from .probes import Exhausted

_TICK = 0.25
_OWN_SECONDS, _ALL_SECONDS = 2.5, 40.0  # dependencies may take long to import


class _Patience:
    def __init__(self) -> None:
        self._own = self._all = 0.0

    def __call__(self, _: int, frame: Any) -> None:
        while frame and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        self._all += _TICK
        self._own += _TICK * (frame is not None and is_project_file(frame.f_code.co_filename))
        if self._own > _OWN_SECONDS or self._all > _ALL_SECONDS:
            raise Exhausted


def _cause(error: BaseException, project: Project) -> tuple[str, int]:
    step, where, line = error.__traceback__, "", 0
    while step:
        if step.tb_frame.f_code.co_filename in project.paths:
            where, line = os.path.relpath(step.tb_frame.f_code.co_filename), step.tb_lineno
        step = step.tb_next
    if isinstance(error, Exhausted):
        what = "does not finish"
    elif isinstance(error, SystemExit):
        what = f"calls sys.exit({error.code!r})"
    elif isinstance(error, EOFError):
        what = "waits for input()"
    else:
        what = f"raises {error_text(error)}"
    return f"{guard.faults[0] if guard.faults else what}{f' ({where}:{line})' * bool(where)}", line


def _exports(module: ModuleType, project: Project) -> list[dict[str, Any]]:
    found = []
    for name, value in list(vars(module).items()):
        if name.startswith("__") or isinstance(value, ModuleType):
            continue
        kind = kind_of(value)
        entry: dict[str, Any] = {"name": name, "kind": "function" if kind == "type" else kind}
        try:
            if hasattr(value, "__qualname__") and value.__module__ in project.files:
                entry["origin"] = f"{project.files[value.__module__]}:{value.__qualname__}"
            elif type(value).__module__ in project.files:
                entry["instance"] = True
            if isinstance(value, type) and issubclass(value, enum.Enum):
                entry["members"] = list(value.__members__)
        except Exception:
            pass  # a proxy that refuses to be looked at
        found.append(entry)
    return found


def _lacks(error: BaseException | None) -> dict[str, Any]:
    """What languages/load_settings.py needs to know of a failure."""
    return {"unset": list(needs.unset), "error": message_of(error)[:5000] if error else ""}


def _needs(file: str, project: Project, preloaded: set[str]) -> dict[str, Any]:
    """`preloaded` are the modules that a conftest.py imports: only a test with settings loads those again."""
    modules = project.imported_by({file}) & project.files.keys()
    needed = {name: needs.by_module.get(name, set()) for name in modules}
    offered = {**project.needs[file][0], **project.start_settings}
    read = offered.keys() & set().union(*needed.values())
    settings = {name: offered[name] for name in sorted(read) if os.environ.get(name, offered[name]) == offered[name]}
    writes = any(needs.WRITES in needed[name] for name in modules if settings or name not in preloaded)
    return {"settings": settings, "writes": writes}


def _examine(file: str, project: Project, preloaded: set[str]) -> dict[str, Any]:
    guard.faults.clear()
    needs.unset.clear()
    world.reset()
    world.World.may_sleep = _OWN_SECONDS
    signal.signal(signal.SIGALRM, _Patience())
    signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
    Guard.active = Guard.loading = True
    try:
        module = project.load(file)
    except BaseException as error:
        problem, line = _cause(error, project)
        return {"problem": problem, "line": line if file in problem else 0, **({} if guard.faults else _lacks(error))}
    finally:
        Guard.active = False
        signal.setitimer(signal.ITIMER_REAL, 0)
    if guard.faults:
        return {"problem": guard.faults[0]}
    if any(not thread.daemon for thread in threading.enumerate() if thread is not threading.main_thread()):
        return {"problem": "leaves a thread running, which would keep pytest from ending"}
    listed = getattr(module, "__all__", None)
    names = [name for name in listed if isinstance(name, str)] if isinstance(listed, (list, tuple)) else []
    return {"exports": _exports(module, project), "all": names, **_needs(file, project, preloaded)}


def _report(path: str, project: Project, host: Host) -> None:
    """One line for the host, then one for each module. A child goes on until one spoils or ends it."""
    files, preloaded = list(project.needs), set(sys.modules)
    with open(path, "a+", buffering=1, encoding="utf-8") as out:

        def done() -> int:
            out.seek(0)
            return len(out.readlines())

        while (start := done()) <= len(files):
            if child := os.fork():
                if os.waitpid(child, 0)[1]:
                    print(json.dumps({"problem": "crashes the interpreter"}), file=out)
                continue
            if not start:
                host.get_ready()
                print(json.dumps({"problem": host.problem, **_lacks(host.error)} if host.problem else {}), file=out)
                for _ in files if host.problem else ():
                    print(json.dumps({"problem": host.problem}), file=out)
            for file in files[start - 1 :] if start else ():
                with host.loading():
                    print(json.dumps(found := _examine(file, project, preloaded)), file=out)
                if "problem" in found and "ModuleNotFoundError" not in found["problem"]:
                    break
            guard.real_exit(0)


def main(report: str) -> None:
    """Examines the modules that the manifest lists with their `needs`."""
    project = Project()
    guard.install()
    needs.watch_variables()
    if not project.pytest:
        needs.withhold_files()
    host = hosts.opened(project)
    world.install()
    host(lambda started: _report(report, project, started))
