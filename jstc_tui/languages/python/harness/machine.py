"""Given JSTC_MACHINE (see languages/rehearsal.py), has the process answer as another machine would."""

from __future__ import annotations

import json
import os
import platform
import pwd
import socket
import sys
from collections import namedtuple
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .contacts import PROJECT, Guard, is_asked_by_code, is_project_file, loader, note
from .guard import intercept, unwatched

MACHINE: dict[str, Any] = {}
if "JSTC_MACHINE" in os.environ:
    with open(os.environ["JSTC_MACHINE"], encoding="utf-8") as _file:
        MACHINE = json.load(_file)

fixed: set[str] = set()  # the names in `sys` that the running test has set

_Version = namedtuple("_Version", "major minor micro releaselevel serial")


def _pretends(subject: str) -> bool:
    return bool(MACHINE) and subject not in MACHINE["spared"]


def tempting_value(name: str) -> str | None:
    """What a module that is loading finds in a variable that is not set."""
    if not (_pretends(name) and (loading := loader())):
        return None
    value: str | None = MACHINE["variables"].get(name, MACHINE["otherwise"] if loading == "project" else None)
    return value


def decoy_for(given: str, place: str, found: str | None, wants_content: bool) -> str | None:
    """The path that a loading module is shown in place of one that differs between machines, if any."""
    if not _pretends(given) or place == "installed" or not (loading := loader()):
        return None
    folder = MACHINE["folder"]
    if loading == "dependency" and place != "project":
        return None
    if found:
        return f"{folder}/absent" if (found, place) == ("file", "elsewhere") else None
    if MACHINE["sets_all"] and not wants_content:
        return f"{folder}/folder"
    return next(filter(os.path.exists, (f"{folder}/file{os.path.splitext(given)[1]}", f"{folder}/file")))


def _answering(subject: str, pretend: Callable[[Any], Any]) -> Callable[..., Any]:
    misleads_libraries = subject in ("isatty", "get_terminal_size")  # by the rest they choose their code

    def ask(original: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
        if not (Guard.active and is_asked_by_code() and (misleads_libraries or loader() != "dependency")):
            return original(*args, **keywords)
        note("asks for", subject)
        if not _pretends(subject):
            return original(*args, **keywords)
        try:
            real = unwatched(lambda: original(*args, **keywords))
        except (OSError, KeyError):
            real = None  # the sandbox has no terminal and no login
        return pretend(real)

    return ask


def _version() -> _Version:
    return _Version(3, sys.version_info[1] + MACHINE["newer"], 1, "final", 0)


def _release(_: object = None) -> str:
    return ".".join(map(str, _version()[:3]))


def _pretend_in_sys() -> None:
    """Only to the project, since libraries choose their code by these."""

    def constant(name: str, pretended: object) -> property:
        def get(module: ModuleType) -> object:
            if name not in vars(module):  # every module that is imported later has the class of `sys`
                raise AttributeError(name)
            if module is sys and name not in fixed and is_project_file(sys._getframe(1).f_code.co_filename):
                note("asks for", name)
                if _pretends(name):
                    return pretended
            return vars(module)[name]

        return property(get, lambda module, value: vars(module).update({name: value}), lambda one: vars(one).pop(name))

    values = {"platform": MACHINE["platform"], "version": f"{_release()} (main)", "version_info": _version()}
    sys.__class__ = type("module", (ModuleType,), {name: constant(name, value) for name, value in values.items()})


def install() -> None:
    if not MACHINE:
        return
    user, host, cores, columns = (MACHINE[key] for key in ("user", "host", "cores", "columns"))
    system = (MACHINE["platform"].title(), host, f"{cores}.0", f"#{cores}", MACHINE["architecture"])
    account = pwd.struct_passwd((user, "x", 500 + cores, 500 + cores, user, f"/home/{user}", "/bin/zsh"))
    facts: dict[Any, dict[str, Any]] = {
        os: {
            **dict.fromkeys(("getuid", "geteuid", "getgid", "getegid", "getpid", "getppid"), 500 + cores),
            **dict.fromkeys(("cpu_count", "process_cpu_count", "sysconf"), cores),
            "get_terminal_size": os.terminal_size((columns or 200, columns or 50)),
            "getloadavg": (float(cores),) * 3,
            "getlogin": user,
            "isatty": bool(columns),
            "sched_getaffinity": set(range(cores)),
            "uname": os.uname_result(system),
        },
        platform: {
            **dict(zip(("system", "node", "release", "version", "machine"), system)),
            **dict.fromkeys(("platform", "processor"), "-".join(system)),
            "python_version": _release(),
            "python_version_tuple": tuple(_release().split(".")),
            "uname": platform.uname_result(*system),
        },
        pwd: {"getpwuid": account},
        socket: {"gethostname": host, "getfqdn": host},
    }
    for module, answers in facts.items():
        for name, answer in answers.items():
            intercept(module, name, _answering(name, lambda _, answer=answer: answer))  # type: ignore[misc]
    checkout = f"{MACHINE['folder']}/checkout"
    intercept(os, "getcwd", _answering("getcwd", lambda real: checkout if real == PROJECT else real))
    _pretend_in_sys()


def has_terminal() -> bool:
    note("asks for", "the terminal")
    return _pretends("the terminal") and bool(MACHINE["columns"])
