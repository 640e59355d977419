"""The record of what running code touched or tried. domain/safety.py defines a contact, and judges them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any, Optional

Contact = tuple[str, str, str, Optional[str], str]

PROJECT = os.getcwd()
HOME = os.path.realpath(os.environ.get("HOME", "/nowhere"))
TEMPORARY = os.path.realpath(os.environ.get("TMPDIR", "/tmp"))
HARNESS = os.path.dirname(__file__)
_LIBRARY = os.path.dirname(os.__file__)
_INSTALLED = [os.path.realpath(folder) for folder in (*filter(None, sys.path), "/usr/share/zoneinfo")]
_MAX_CONTACTS = 200
# Modules that look at files and variables for ends of their own, whatever the code under test does.
_BYSTANDERS = {"asyncio", "gettext", "inspect", "linecache", "logging", "sysconfig", "tempfile", "warnings", "zoneinfo"}
_FOR_THE_CODE = ("execute.py", "probes.py")  # the parts of the harness that act for it
_WATCHERS = ("contacts.py", "guard.py", "inputs.py", "machine.py", "needs.py")
# The frameworks, with what they and their test clients are made of. Two of their modules read the project's settings.
_FRAMEWORKS = {
    *("flask", "werkzeug", "jinja2", "click", "django", "rest_framework", "asgiref"),
    *("fastapi", "starlette", "anyio", "httpx", "httpx2", "_pytest", "pluggy", "pytest_django"),
}
_SETTINGS = ("flask.config", "starlette.config")


class Guard:
    active = False
    loading = False  # modules are being imported, and a dependency may do as it likes meanwhile
    lenient = False  # a conftest.py or a fixture imports them, as it does under the user's own command
    serving = False  # a framework handles a request, and what it looks at for itself is no input
    arranging = False  # one of the project's fixtures is being set up for a case
    vetting = False  # one of them runs under the guard, and what it has a framework look at is no input
    leaving: Callable[[str, bool], None] | None = None  # is told of each attempt to leave the process, as `seams` is


contacts: dict[Contact, None] = {}
own: set[str] = set()  # files and folders with random names, so that nobody else has them


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def is_project_file(path: str) -> bool:
    return within(path, PROJECT) and "site-packages" not in path


def is_project_class(cls: type) -> bool:
    return is_project_file(getattr(sys.modules.get(cls.__module__), "__file__", None) or "")


def place_of(real: str) -> str:
    if any(within(real, path) for path in own):
        return "own"
    if within(real, TEMPORARY):
        return "temporary"
    if within(real, HOME):
        return "home"
    if is_project_file(real):
        return "project"
    return "installed" if any(within(real, folder) for folder in _INSTALLED) else "elsewhere"


def loader() -> str:
    """Whose module is being imported, if any is."""
    frame: Any = sys._getframe()
    while frame and frame.f_back:
        if frame.f_code.co_name == "<module>" and frame.f_back.f_code.co_filename.startswith("<frozen importlib"):
            return "project" if is_project_file(frame.f_code.co_filename) else "dependency"
        frame = frame.f_back
    return ""


def is_asked_by_code() -> bool:
    """Whether the running call is made for the code under test, and not for Python itself or the harness."""
    frame: Any = sys._getframe(1)
    while frame:
        file, module = frame.f_code.co_filename, str(frame.f_globals.get("__name__"))
        if file.startswith(HARNESS):
            if not file.endswith(_WATCHERS):
                return bool(file.endswith(_FOR_THE_CODE))
        elif not (file.startswith("<frozen") or (file.startswith(_LIBRARY) and "-packages" not in file)):
            is_framework = module.partition(".")[0] in _FRAMEWORKS and module not in _SETTINGS
            if is_project_file(file) or not (is_framework and (Guard.serving or Guard.vetting)):
                return True
            if Guard.vetting:
                return False
        else:
            is_importing = file.startswith("<frozen importlib") or module.startswith("importlib.metadata")
            if is_importing or module.partition(".")[0] in _BYSTANDERS or frame.f_code.co_name == "realpath":
                return False
        frame = frame.f_back
    return False


def note(act: str, subject: str, place: str = "", found: str | None = None) -> None:
    loading = loader()
    # Loading may read much, and must not crowd out what it changes.
    if len(contacts) < _MAX_CONTACTS or not (loading and act in ("probes", "reads", "asks for")):
        contacts[act, subject, place, found, loading] = None


def take() -> list[Contact]:
    taken = list(contacts)
    contacts.clear()
    return taken


def machine_paths() -> list[str]:
    return [PROJECT, TEMPORARY, HOME, sys.prefix, sys.base_prefix, HARNESS]
